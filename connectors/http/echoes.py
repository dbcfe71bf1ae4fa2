"""The parts of a connection's headers that a provider might send back."""

import re
from base64 import b64decode
from contextlib import suppress

from connectors.redaction import Redactor

# Rules are evaluated on records, so blanking every "2" or every "2024-06-20" in one would change decisions.
_SHORTEST_IN_A_RECORD = 8
_DESCRIBES_THE_REQUEST = re.compile(r"(?i)accept(-.*)?|content-type|user-agent|.*version").fullmatch


def redactor_for_errors(headers: dict[str, str]) -> Redactor:
    return Redactor(_secrets(headers))


def redactor_for_records(headers: dict[str, str]) -> Redactor:
    return Redactor(secret for secret in _secrets(headers) if len(secret) >= _SHORTEST_IN_A_RECORD)


def _secrets(headers: dict[str, str]) -> set[str]:
    return {part for name, value in headers.items() if not _DESCRIBES_THE_REQUEST(name) for part in _parts(value)}


def _parts(value: str) -> list[str]:
    """The value, the token in `Bearer TOKEN`, each value in `a=1; b="2"`, and what Basic encodes."""
    scheme, _, credentials = value.partition(" ")
    parts = [value, credentials.strip(), *re.findall(r'=\s*"?([^\s",;=][^\s",;]*)', value)]
    if scheme.lower() == "basic":
        with suppress(ValueError):
            pair = b64decode(credentials).decode()
            parts += [pair, *pair.split(":", 1)]
    return parts
