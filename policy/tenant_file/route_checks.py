"""Checks that each path names a connection that can serve it."""

from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import parse_qs

from connectors import kinds
from connectors.routes import LOOK_UP, READ, matching, routes_of
from policy.definitions import ActionDefinition
from policy.expressions import ExpressionError
from policy.mistakes import Mistake, Place, unknown
from policy.paths import of_a_read_back, path_template, split_connection
from policy.tenant_file.schema import TenantFile


def route_mistakes(action: ActionDefinition, file: TenantFile) -> Iterator[Mistake]:
    if action.connection not in file.connections:
        return
    for key in ("reads", "read_back"):
        for name, path in getattr(action, key).items():
            yield from _mistakes((key, name), READ, path, action.connection, file)
    for name in action.read_back.keys() & action.reads.keys():
        yield Mistake(("read_back", name), "one of `reads` has this name")
    for key, write in (("write", action.write), ("dry_run", action.dry_run)):
        if write:
            yield from _mistakes((key, "path"), write.method, write.path, action.connection, file)
    if action.lookup:
        yield from _mistakes(("lookup", "path"), LOOK_UP, action.lookup.path, action.connection, file)


def _mistakes(place: Place, verb: str, path: str, own: str, file: TenantFile) -> Iterator[Mistake]:
    named, rest = split_connection(path)
    settings = file.connections.get(named or own)
    if named and verb != READ:
        yield Mistake(place, "only a read can name a connection")
    elif settings is None:
        yield Mistake(place, unknown("connection", named or own, file.connections))
    elif named and not settings.runs_actions:
        yield Mistake(place, f'"{named}" is of the kind `{settings.kind}`, which cannot be read')
    else:
        with suppress(ExpressionError):  # which is reported where the path's expressions are checked
            outline = "".join(
                part if isinstance(part, str) else "x" for part in path_template(rest, of_a_read_back).parts
            )
            if problem := why_not_offered(settings.kind, verb, outline):
                yield Mistake(place, problem)


def why_not_offered(kind: str, verb: str, path: str) -> str | None:
    """A kind with no paths of its own takes any."""
    connector = kinds.named(kind).connector
    if not isinstance(connector, type) or not routes_of(connector):
        return None
    for route, blanks in matching(connector, verb, path):
        known = route.arguments.model_fields.keys() - {"body", *blanks}
        odd = parse_qs(path.partition("?")[2], keep_blank_values=True).keys() - known
        return unknown("query field", min(odd), known) if odd else None
    offered = sorted(route.path for route in routes_of(connector) if route.verb == verb)
    return f"`{kind}` has no such path to {verb}; it has {', '.join(offered) or 'none'}"
