"""Checks that a tenant file's parts fit together."""

from collections.abc import Iterable, Iterator
from graphlib import CycleError, TopologicalSorter

from connectors import registry
from policy.actions import matches
from policy.definitions import Rule, Standing
from policy.expressions import BEFORE_WRITE
from policy.linting import lint
from policy.mistakes import Mistake, Place, unknown
from policy.tenant_file.action_checks import action_mistakes
from policy.tenant_file.schema import TenantFile


def mistakes_in(file: TenantFile) -> Iterator[Mistake]:
    yield from _repeats("people", "email", (person.email for person in file.people))
    yield from _repeats("agents", "name", (agent.name for agent in file.agents))
    yield from _repeats("rules", "id", (rule.id for rule in file.rules))
    yield from _repeats("standing", "id", (standing.id for standing in file.standing))
    yield from _people(file)
    for name, settings in file.connections.items():
        if refusal := registry.why_refused(settings):
            yield Mistake(("connections", name, "base_url"), refusal)
    for name, definition in file.actions.items():
        for place, problem in action_mistakes(definition, file):
            yield Mistake(("actions", name, *place), problem)
    for index, rule in enumerate(file.rules):
        yield from _condition(("rules", index), rule, file)
    for index, standing in enumerate(file.standing):
        yield from _condition(("standing", index), standing, file)
        if standing.total is None and standing.count is None:
            yield Mistake(("standing", index), "it needs a `total` or a `count`")


def cautions_for(file: TenantFile) -> Iterator[str]:
    """What is allowed, and probably not meant."""
    staffed = {group for person in file.people if "reviewer" in person.roles for group in person.groups}
    for name, gate in file.gates.items():
        for group in filter(None, (gate.reviewers, gate.backup)):
            if group not in staffed:
                yield f'gates.{name}: no reviewer is in the group "{group}", so only an owner can answer for it.'
    if file.tenant.money_ref is None and any(action.amount != "0" for action in file.actions.values()):
        yield "tenant.money_ref is not set, so every amount counts as critical and needs two approvals."


def _repeats(section: str, key: str, names: Iterable[str]) -> Iterator[Mistake]:
    first: dict[str, int] = {}
    for index, name in enumerate(names):
        if first.setdefault(name, index) != index:
            yield Mistake((section, index, key), f"{section}[{first[name]}] already has this {key}")


def _people(file: TenantFile) -> Iterator[Mistake]:
    emails = {person.email for person in file.people}
    named: list[tuple[Place, str | None]] = [
        *((("people", index, "manager"), person.manager) for index, person in enumerate(file.people)),
        *((("gates", name, "adjudicator"), gate.adjudicator) for name, gate in file.gates.items()),
        *(
            (("standing", index, "signed_by"), email)
            for index, standing in enumerate(file.standing)
            for email in standing.signed_by
        ),
    ]
    for place, email in named:
        if email and email not in emails:
            yield Mistake(place, unknown("person", email, emails))
    if not any("owner" in person.roles for person in file.people):
        yield Mistake(("people",), "at least one person needs the role `owner`")
    try:
        TopologicalSorter({person.email: [person.manager] for person in file.people if person.manager}).prepare()
    except CycleError as error:
        yield Mistake(("people",), f"managers go round in a circle: {' → '.join(error.args[1])}")


def _condition(place: Place, entry: Rule | Standing, file: TenantFile) -> Iterator[Mistake]:
    for index, glob in enumerate(entry.actions):
        if glob not in file.actions and not any(matches(name, (glob,)) for name in file.actions):
            yield Mistake((*place, "actions", index), unknown("action", glob, file.actions))
    covered = [action for name, action in file.actions.items() if matches(name, entry.actions)]
    if entry.when and covered:
        schemas = [action.params for action in covered]
        reads = {name for action in covered for name in action.reads}
        if problem := lint(entry.when, BEFORE_WRITE, schemas=schemas, reads=reads, kind=bool, certain=True):
            yield Mistake((*place, "when"), problem)
