"""One version of an action, compiled: everything that the server derives and never takes from an agent."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from fnmatch import fnmatchcase
from functools import cached_property
from hashlib import blake2b
from itertools import islice
from typing import Any
from uuid import UUID

from connectors.interface import Request
from connectors.mcp.tools import call_of
from policy.definitions import ActionDefinition, Write
from policy.expressions import AT_WRITE, Scope, expression
from policy.paths import path_template
from policy.schemas import limited_steps, validator_for

CLEAN_REVERSAL = 0.3
MOST_ERRORS = 5
MOST_REMEMBERED = 2_048


def matches(name: str, globs: tuple[str, ...] | list[str]) -> bool:
    return any(fnmatchcase(name, glob) for glob in globs)


def matching(names: Iterable[str], globs: tuple[str, ...] | list[str]) -> list[str]:
    """Those that `matches`. Most globs are plain names, which are much quicker to compare."""
    are_plain = set("*?[").isdisjoint("".join(globs))
    return [name for name in names if (name in globs if are_plain else matches(name, globs))]


def request_of(write: Write, values: Scope) -> Request:
    body = expression(write.body, AT_WRITE).value(values) if write.body else None
    return Request(write.method, path_template(write.path).render(values), body)


@dataclass(frozen=True)
class Action:
    id: UUID
    name: str
    version: int
    definition: ActionDefinition
    is_draft: bool = False

    @property
    def family(self) -> str:
        return self.definition.family or self.name.partition(".")[0]

    @property
    def is_cooperative(self) -> bool:
        return self.definition.connection is None

    @property
    def is_read(self) -> bool:
        return self.definition.purpose is not None

    @property
    def may_wait(self) -> bool:
        return any(requirement.wait for requirement in self.definition.require)

    @property
    def declares_amount(self) -> bool:
        return self.definition.amount != "0"

    @property
    def holds_before(self) -> bool:
        """Whether a window delays the write. Otherwise it is the time in which to undo it."""
        undoable = self.definition.compensator is not None and not self.is_cooperative
        return self.definition.reversibility > CLEAN_REVERSAL or not undoable

    def hold(self, route: dict[str, Any]) -> timedelta:
        """How long it is held back before it is sent, by a pre-check's route."""
        return timedelta(seconds=route.get("window_s", 0) if self.holds_before else route.get("hold_s", 0))

    @cached_property
    def _validator(self) -> Any:
        return validator_for(self.definition.params)

    @cached_property
    def _found_valid(self) -> set[bytes]:
        """Hashes of params. A decision's are checked before each read and after it, and neither side can change."""
        return set()

    def param_errors(self, params: Any) -> list[str]:
        try:
            if (mark := blake2b(repr(params).encode(), digest_size=16).digest()) in self._found_valid:
                return []
            with limited_steps():
                errors = list(islice(self._param_errors(params), MOST_ERRORS))
        except Exception:  # an agent may have written it, and a `$ref` can lead the library anywhere
            return [f"The params schema of {self.name} cannot be applied. An admin must correct it."]
        if not errors:
            if len(self._found_valid) >= MOST_REMEMBERED:
                self._found_valid.clear()
            self._found_valid.add(mark)
        return errors

    def _param_errors(self, params: Any) -> Iterator[str]:
        for error in self._validator.iter_errors(params):
            message = error.message
            if len(message) > 200:  # it quotes the value, which may be huge, and ends with the cause
                message = f"{message[:80]} … {message[-110:]}"
            yield f"params{error.json_path.removeprefix('$')}: {message}."

    def request(self, values: Scope) -> Request | None:
        write = self.definition.write
        if tool := self.definition.tool:
            return call_of(tool, self.definition.tool_digest, expression("params").value(values))
        return request_of(write, values) if write else None

    def lookup_path(self, values: Scope) -> str | None:
        lookup = self.definition.lookup
        return path_template(lookup.path).render(values) if lookup else None
