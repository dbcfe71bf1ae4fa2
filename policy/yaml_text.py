"""YAML that holds no more than JSON can."""

from io import StringIO
from typing import Any

import orjson
from ruamel.yaml import YAML
from ruamel.yaml.constructor import ConstructorError, SafeConstructor
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.representer import SafeRepresenter
from ruamel.yaml.scanner import Scanner, ScannerError

from policy import ijson

_TOO_DEEP = f"nested more than {ijson.DEEPEST} deep"


class _Scanner(Scanner):
    def fetch_flow_collection_start(self, TokenClass: Any, to_push: str) -> None:
        """Its look ahead costs the square of the open brackets, which is seconds by the time the parser sees them."""
        if self.flow_level > ijson.DEEPEST:
            raise ijson.UnfitJSON(_TOO_DEEP)
        super().fetch_flow_collection_start(TokenClass, to_push)

    def fetch_tag(self) -> None:
        """YAML would drop the `!` of `when: ! params.urgent` without a word, and so turn the condition round."""
        if self.reader.peek(1) != "!":
            raise ScannerError(None, None, "put quotes around a value that starts with `!`", self.reader.get_mark())
        super().fetch_tag()


class _ScannerOfNoAliases(_Scanner):
    def fetch_alias(self) -> None:
        raise ijson.UnfitJSON("write each value out, with no `*alias`")


class _Constructor(SafeConstructor):
    """Leaves dates as text, as JSON does."""

    def flatten_mapping(self, node: Any) -> None:
        """Beside a `<<`, the library would let the last of two equal keys win."""
        seen = set()
        written = () if node.merge else node.value  # one that is merged twice has been flattened already
        for key in (key for key, _ in written if isinstance(key.value, str)):
            if key.value in seen:
                raise ConstructorError(None, None, f'found duplicate key "{key.value}"', key.start_mark)
            seen.add(key.value)
        super().flatten_mapping(node)
        if node.merge:  # or forty lines that each merge the last one twice would fill the memory
            node.merge, node.value = _each_key_once(node.merge), _each_key_once(node.value)


def _each_key_once(pairs: list[tuple[Any, Any]]) -> list[tuple[Any, Any]]:
    return list({key.value if isinstance(key.value, str) else key: (key, value) for key, value in pairs}.values())


class _Representer(SafeRepresenter):
    def represent_text(self, text: str) -> Any:
        # Only double quotes bring every line break and control character back as it was.
        return self.represent_scalar("tag:yaml.org,2002:str", text, style=None if text.isprintable() else '"')


_Constructor.add_constructor("tag:yaml.org,2002:timestamp", SafeConstructor.construct_yaml_str)
_Representer.add_representer(str, _Representer.represent_text)


def loads(text: str, *, aliases: bool = True) -> Any:
    """Raises UnfitJSON. With `aliases`, a few lines can stand for gigabytes, so only the operator gets them."""
    parser = YAML(typ="safe", pure=True)
    parser.Scanner, parser.Constructor = _Scanner if aliases else _ScannerOfNoAliases, _Constructor
    try:
        value = parser.load(text)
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
