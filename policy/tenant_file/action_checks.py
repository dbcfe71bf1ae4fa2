"""Checks one action of a tenant file. Places are relative to the action."""

from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import Any

import orjson
import re2
from jsonschema import Draft202012Validator, SchemaError
from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from policy.definitions import ActionDefinition, Write
from policy.expressions import (
    AFTER_WRITE,
    ANY_NAME,
    AT_WRITE,
    BEFORE_WRITE,
    FOR_CORRECTION,
    FOR_RECIPIENT,
    READING_BACK,
    ExpressionError,
)
from policy.linting import lint
from policy.mistakes import Mistake, Place, unknown
from policy.paths import of_a_read_back, path_template
from policy.schemas import compiled_pattern
from policy.tenant_file.gate_checks import gate_of_kind, why_unfit_for_audit
from policy.tenant_file.route_checks import route_mistakes
from policy.tenant_file.schema import TenantFile
from policy.tenant_file.sequel_checks import sequel_mistakes

BEFORE_AMOUNT = tuple(name for name in BEFORE_WRITE if name != "amount")


def action_mistakes(action: ActionDefinition, file: TenantFile) -> Iterator[Mistake]:
    yield from _references(action, file)
    if mistakes := schema_mistakes(action.params):
        yield from mistakes
        return
    for place, source, names, kind in _expressions(action):
        reads = [*action.record_names, *(action.read_back if "after" in names else ())]
        if source and (problem := lint(source, names, schemas=[action.params], reads=reads, kind=kind)):
            yield Mistake(place, problem)
    for index, (name, path) in enumerate(action.reads.items()):
        yield from _path(("reads", name), path, action, earlier=list(action.reads)[:index])
    for name, path in action.read_back.items():
        yield from _path(("read_back", name), path, action, earlier=action.reads, names=READING_BACK)
    yield from route_mistakes(action, file)
    yield from sequel_mistakes(action, file)
    for key, part in (("write", action.write), ("dry_run", action.dry_run), ("lookup", action.lookup)):
        if part:
            yield from _path((key, "path"), part.path, action, earlier=action.reads)


def _references(action: ActionDefinition, file: TenantFile) -> Iterator[Mistake]:
    if action.gate and action.gate not in file.gates:
        yield Mistake(("gate",), unknown("gate", action.gate, file.gates))
    if action.connection is None:
        for key in ("reads", "write", "tool", "each", "lookup", "read_back", "expect", "outcome", "then", "purpose"):
            if getattr(action, key):
                yield Mistake((key,), "this needs a `connection`")
    elif action.connection not in file.connections:
        yield Mistake(("connection",), unknown("connection", action.connection, file.connections))
    elif action.purpose:
        yield from _as_a_read(action)
    elif action.each:
        for key in ("write", "tool", "lookup", "read_back", "expect", "then"):
            if getattr(action, key):
                yield Mistake((key,), "with `each`, this belongs to the action that reaches one recipient")
    elif file.connections[action.connection].kind == "mcp":
        yield from _as_a_tool(action)
    elif action.tool:
        yield Mistake(("tool",), "this needs a connection of the kind `mcp`")
    elif action.write is None:
        yield Mistake(("write",), "an action with a connection needs a `write`, or a `purpose` if it only reads")
    if action.compensator:
        reversal = file.actions.get(action.compensator.action)
        if reversal is None:
            yield Mistake(("compensator", "action"), unknown("action", action.compensator.action, file.actions))
        elif action.connection and not (reversal.write or reversal.tool or reversal.each):
            yield Mistake(
                ("compensator", "action"), "Sayso runs it by itself, so it needs a `connection` and a `write`"
            )
    if action.message and action.message.text not in action.params.get("properties", {}):
        yield Mistake(("message", "text"), unknown("param", action.message.text, action.params.get("properties", {})))
    if action.holding_reply and action.holding_reply.action not in file.actions:
        yield Mistake(("holding_reply", "action"), unknown("action", action.holding_reply.action, file.actions))
    if action.audit:
        yield from gate_of_kind(("audit",), action.audit, "G6", file)
        if unfit := why_unfit_for_audit(action, file):
            yield Mistake(("audit",), f"a spot check comes afterwards, so it is not for what {unfit}")
    for index, path in enumerate(action.may_change or ()):
        if (name := path.partition(".")[0]) not in (*action.reads, "*"):
            yield Mistake(("may_change", index), unknown("read", name, action.reads))
    if action.dry_run:
        yield from _as_a_dry_run(action, action.dry_run, file)
    if action.lookup and "key" not in action.lookup.path:
        yield Mistake(("lookup", "path"), "it must use `{key}`, or another write could pass for this one")


def _as_a_dry_run(action: ActionDefinition, dry_run: Write, file: TenantFile) -> Iterator[Mistake]:
    settings = file.connections.get(action.connection or "")
    if not (action.write and settings and settings.kind == "http"):
        yield Mistake(("dry_run",), "this needs a `write`, on a connection of the kind `http`")
    writes = [each.write for each in file.actions.values() if each.write and each.connection == action.connection]
    if _outline(dry_run.path) in {_outline(each.path) for each in writes}:
        why = "a provider that ignored the difference would act with nobody's approval"
        yield Mistake(("dry_run", "path"), f"it needs a path that no `write` has, before any `?`: {why}")


def _outline(path: str) -> str:
    try:
        parts = path_template(path).parts
    except ExpressionError:  # which is reported where the path is checked
        return path
    return "".join(part if isinstance(part, str) else "{}" for part in parts).partition("?")[0].rstrip("/")


def _as_a_tool(action: ActionDefinition) -> Iterator[Mistake]:
    if action.tool is None:
        yield Mistake(("tool",), "an action on an MCP server needs a `tool`, or a `purpose` if it only reads")
    for key in ("write", "lookup"):
        if getattr(action, key):
            yield Mistake((key,), "an action on an MCP server cannot have this")


def _as_a_read(action: ActionDefinition) -> Iterator[Mistake]:
    if not action.reads:
        yield Mistake(("reads",), "an action with a `purpose` is a read, so it needs `reads`")
    # A changed `depends_on` value is shown to the agent, which would hand it the record before any approval.
    for key in (
        "write",
        "tool",
        "each",
        "lookup",
        "read_back",
        "expect",
        "outcome",
        "then",
        "depends_on",
        "compensator",
    ):
        if getattr(action, key):
            yield Mistake((key,), "an action with a `purpose` is a read, which cannot have this")


def schema_mistakes(schema: dict[str, Any]) -> tuple[Mistake, ...]:
    return _schema_mistakes(orjson.dumps(schema))


@lru_cache(maxsize=1_024)
def _schema_mistakes(written: bytes) -> tuple[Mistake, ...]:
    """Every change of set-up checks every action, and this is most of what that costs."""
    return tuple(_schema(orjson.loads(written)))


def _schema(schema: dict[str, Any]) -> Iterator[Mistake]:
    try:
        Draft202012Validator.check_schema(schema)
    except SchemaError as error:
        yield Mistake(("params", *error.absolute_path), f"not valid JSON Schema: {error.message}")
        return
    except OverflowError:
        yield Mistake(("params",), "a `pattern` repeats something too many times")
        return
    pending = [root := DRAFT202012.create_resource(schema)]
    resolver = Registry().resolver_with_root(root)
    for part in pending:
        pending += part.subresources()
        keywords = part.contents if isinstance(part.contents, dict) else {}
        if "patternProperties" in keywords:  # the library matches it with a regex engine that can be made to hang
            yield Mistake(("params",), "use `propertyNames` and `additionalProperties` in place of `patternProperties`")
        try:
            compiled_pattern(keywords.get("pattern", ""))
        except re2.error:
            yield Mistake(("params",), f"`pattern: {keywords['pattern']}` must be RE2, which has no lookarounds")
        if reference := keywords.get("$ref"):
            try:
                resolver.lookup(reference)
            except (Unresolvable, TypeError, ValueError):  # the last two: a pointer into a number or a list
                yield Mistake(("params",), f'`$ref: "{reference}"` must point inside this schema')


def _expressions(
    action: ActionDefinition,
) -> Iterator[tuple[Place, str | None, tuple[str, ...], type | None]]:
    yield ("amount",), action.amount, BEFORE_AMOUNT, int
    yield ("people",), action.people, BEFORE_WRITE, None
    yield ("quiet_waiver",), action.quiet_waiver, BEFORE_WRITE, bool
    for index, evidence in enumerate(action.evidence):
        for key, kind in (("present", bool), ("supports", bool), ("as_of", None)):
            yield ("evidence", index, key), getattr(evidence, key), BEFORE_WRITE, kind
    for key in ("target", "currency", "subject"):
        yield (key,), getattr(action, key), BEFORE_WRITE, str
    for index, source in enumerate(action.depends_on):
        yield ("depends_on", index), source, BEFORE_WRITE, None
    for index, requirement in enumerate(action.require):
        yield ("require", index, "that"), requirement.that, BEFORE_WRITE, bool
        yield ("require", index, "unless"), requirement.unless, BEFORE_WRITE, bool
        if requirement.instead:
            yield ("require", index, "instead", "params"), requirement.instead.params, BEFORE_WRITE, dict
    yield ("hold_when",), action.hold_when, BEFORE_WRITE, bool
    for index, sequel in enumerate(action.then):
        yield ("then", index, "params"), sequel.params, ANY_NAME, dict
        yield ("then", index, "when"), sequel.when, ANY_NAME, bool
    if action.each:
        yield ("each", "of"), action.each.of, BEFORE_WRITE, None
        yield ("each", "params"), action.each.params, FOR_RECIPIENT, dict
        if action.each.correction:
            yield ("each", "correction", "params"), action.each.correction.params, FOR_CORRECTION, dict
    for index, source in enumerate(action.expect):
        yield ("expect", index), source, AFTER_WRITE, bool
    if action.write:
        yield ("write", "body"), action.write.body, AT_WRITE, None
    if action.dry_run:
        yield ("dry_run", "body"), action.dry_run.body, AT_WRITE, None
    if action.compensator:
        yield ("compensator", "params"), action.compensator.params, ANY_NAME, dict
    yield ("tags",), action.tags, BEFORE_WRITE, None
    if action.message:
        for key in ("to", "attachments", "draft", "customer_wrote"):
            yield ("message", key), getattr(action.message, key), BEFORE_WRITE, None
        for name, source in action.message.templates.items():
            yield ("message", "templates", name), source, BEFORE_WRITE, str
    if action.holding_reply:
        yield ("holding_reply", "params"), action.holding_reply.params, BEFORE_WRITE, dict
    if action.outcome:
        yield ("outcome", "that"), action.outcome.that, ANY_NAME, bool
        yield ("outcome", "at"), action.outcome.at, ANY_NAME, None


def _path(
    place: Place, path: str, action: ActionDefinition, earlier: Collection[str], names: tuple[str, ...] = AT_WRITE
) -> Iterator[Mistake]:
    try:
        parts = path_template(path, of_a_read_back).expressions
    except ExpressionError as error:
        yield Mistake(place, str(error))
        return
    for part in parts:
        if problem := lint(part.source, names, schemas=[action.params], reads=earlier):
            yield Mistake(place, problem)
