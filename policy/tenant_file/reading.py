"""Turns a YAML or JSON file into a checked TenantFile."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from policy import ijson, yaml_text
from policy.mistakes import BadFile, Mistake, Place, from_validation
from policy.packs.including import with_packs
from policy.tenant_file.checks import mistakes_in
from policy.tenant_file.schema import TenantFile

LARGEST_FILE_BYTES = 16 * 2**20
# Actions and rules are shown to reviewers and sealed into receipts, so no secret may be expanded into them.
EXPANDED_SECTIONS = ("tenant", "people", "connections", "gates", "standing")
_VARIABLE = re.compile(r"\$\$\{|\$\{([A-Za-z_]\w*)\}")


def read(path: Path, environment: Mapping[str, str]) -> TenantFile:
    """Only the operator's command may call this: it reaches into the environment."""
    document = _load(path)
    if isinstance(document, dict):
        document = {
            name: _expand(section, (name,), environment, document) if name in EXPANDED_SECTIONS else section
            for name, section in document.items()
        }
    return parse(document)


def parse(document: Any, stored: TenantFile | None = None) -> TenantFile:
    if isinstance(document, dict) and "packs" in document:
        own = {name: section for name, section in document.items() if name != "packs"}
        document = with_packs(own, document["packs"] or {}, _shaped(own))
    file = _shaped(document)
    if mistakes := list(mistakes_in(file, stored)):
        raise BadFile(mistakes, document)
    return file


def _shaped(document: Any) -> TenantFile:
    try:
        return TenantFile.model_validate(document)
    except ValidationError as error:
        raise BadFile(from_validation(error), document) from None


def _load(path: Path) -> Any:
    try:
        with path.open("rb") as stream:
            data = stream.read(LARGEST_FILE_BYTES + 1)
        if len(data) > LARGEST_FILE_BYTES:
            raise BadFile([Mistake((), f"the file is larger than {LARGEST_FILE_BYTES // 2**20} MiB")])
        text = data.decode("utf-8-sig")
        return ijson.loads(text) if path.suffix.lower() == ".json" else yaml_text.loads(text)
    except OSError as error:
        problem = f"the file cannot be read: {error.strerror}"
    except UnicodeDecodeError:
        problem = "the file is not UTF-8; save it with that encoding"
    except ijson.UnfitJSON as error:
        raise BadFile([Mistake(error.path, str(error))]) from None
    raise BadFile([Mistake((), problem)])


def _expand(value: Any, place: Place, environment: Mapping[str, str], document: Any) -> Any:
    def fill(found: re.Match[str]) -> str:
        if (name := found[1]) is None:
            return "${"
        if not environment.get(name):
            raise BadFile([Mistake(place, f"the environment variable {name} is not set")], document)
        return environment[name]

    match value:
        case str():
            return _VARIABLE.sub(fill, value)
        case list():
            return [_expand(item, (*place, index), environment, document) for index, item in enumerate(value)]
        case dict():
            return {key: _expand(item, (*place, key), environment, document) for key, item in value.items()}
    return value
