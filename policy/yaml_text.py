"""YAML that holds no more than JSON can."""

from io import StringIO
from typing import Any

import orjson
from ruamel.yaml import YAML
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.events import AliasEvent
from ruamel.yaml.representer import SafeRepresenter
from ruamel.yaml.scanner import Scanner

from policy import ijson

_TOO_DEEP = f"nested more than {ijson.DEEPEST} deep"


class _Scanner(Scanner):
    """Its look ahead costs the square of the open brackets, which is seconds by the time the parser sees them."""

    def fetch_flow_collection_start(self, TokenClass: Any, to_push: str) -> None:
        if self.flow_level > ijson.DEEPEST:
            raise ijson.UnfitJSON(_TOO_DEEP)
        super().fetch_flow_collection_start(TokenClass, to_push)


class _Constructor(SafeConstructor):
    """Leaves dates as text, as JSON does."""


class _Representer(SafeRepresenter):
    def represent_text(self, text: str) -> Any:
        # Only double quotes bring every line break and control character back as it was.
        return self.represent_scalar("tag:yaml.org,2002:str", text, style=None if text.isprintable() else '"')


_Constructor.add_constructor("tag:yaml.org,2002:timestamp", SafeConstructor.construct_yaml_str)
_Representer.add_representer(str, _Representer.represent_text)


def _parser() -> YAML:
    parser = YAML(typ="safe", pure=True)
    parser.Scanner, parser.Constructor = _Scanner, _Constructor
    return parser


def loads(text: str, *, aliases: bool = True) -> Any:
    """Raises UnfitJSON. With `aliases`, a few lines can stand for gigabytes, so only the operator gets them."""
    try:
        if not aliases and any(isinstance(event, AliasEvent) for event in _parser().parse(text)):
            raise ijson.UnfitJSON("write each value out, with no `*alias`")
        value = _parser().load(text)
    except ijson.UnfitJSON:
        raise
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        # The parser's account of a repeated key quotes both values, which may be secrets.
        cause = str(error.problem or error.context).partition(" with value")[0]
        problem = f"line {mark.line + 1}, column {mark.column + 1}: {cause}"
    except RecursionError:
        problem = _TOO_DEEP
    # The last three escape the parser on `!!bool x`, `!!int ""`, `%YAML 1.9` and the like.
    except (YAMLError, ValueError, TypeError, LookupError, AssertionError, OverflowError) as error:
        problem = f"not valid YAML: {str(error).partition(chr(10))[0]}"
    else:
        ijson.check(value)
        return value
    raise ijson.UnfitJSON(problem)


def dumps(value: Any) -> str:
    """In the order given, with no aliases and no folded lines."""
    writer = YAML(typ="safe", pure=True)
    writer.Representer = _Representer
    writer.default_flow_style, writer.width = False, 2**31
    writer.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    writer.indent(mapping=2, sequence=4, offset=2)
    writer.dump(orjson.loads(orjson.dumps(value)), text := StringIO())
    return text.getvalue()
