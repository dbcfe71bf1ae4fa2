"""Checks that a tenant file's parts fit together."""

from collections.abc import Iterable, Iterator
from graphlib import CycleError, TopologicalSorter

from connectors import registry
from connectors.http.settings import HttpSettings
from policy.actions import matches
from policy.expressions import BEFORE_WRITE
from policy.linting import lint
from policy.mistakes import Mistake, Place, unknown
from policy.tenant_file.action_checks import action_mistakes
from policy.tenant_file.gate_checks import gate_mistakes
from policy.tenant_file.name_checks import name_mistakes
from policy.tenant_file.notification_checks import notification_mistakes
from policy.tenant_file.routine_checks import routine_mistakes
from policy.tenant_file.rule_checks import condition_mistakes, glob_mistakes, rule_mistakes
from policy.tenant_file.schema import TenantFile


def mistakes_in(file: TenantFile, stored: TenantFile | None = None) -> Iterator[Mistake]:
    """`stored` is the set-up that `file` is an edit of."""
    yield from name_mistakes(file, stored)
    yield from _repeats("people", "email", (person.email for person in file.people))
    yield from _repeats("agents", "name", (agent.name for agent in file.agents))
    yield from _repeats("rules", "id", (rule.id for rule in file.rules))
    yield from _repeats("standing", "id", (standing.id for standing in file.standing))
    yield from _people(file)
    for name, settings in file.connections.items():
        if refusal := registry.why_refused(settings):
            yield Mistake(("connections", name, settings.address_field), refusal)
    for name, gate in file.gates.items():
        yield from gate_mistakes(("gates", name), gate, file)
    for name, definition in file.actions.items():
        for place, problem in action_mistakes(definition, file):
            yield Mistake(("actions", name, *place), problem)
    for index, agent in enumerate(file.agents):
        for place, problem in routine_mistakes(agent, file):
            yield Mistake(("agents", index, *place), problem)
    for index, rule in enumerate(file.rules):
        yield from rule_mistakes(("rules", index), rule, file)
    for index, standing in enumerate(file.standing):
        yield from condition_mistakes(("standing", index), standing, file)
        if standing.total is None and standing.count is None:
            yield Mistake(("standing", index), "it needs a `total` or a `count`")
    yield from _budgets(file)
    yield from notification_mistakes(file)


def cautions_for(file: TenantFile) -> Iterator[str]:
    """What is allowed, and probably not meant."""
    staffed = {group for person in file.people if "reviewer" in person.roles for group in person.groups}
    for name, gate in file.gates.items():
        for group in filter(None, (*gate.first_groups, gate.backup)):
            if group not in staffed:
                yield f'gates.{name}: no reviewer is in the group "{group}", so only an owner can answer for it.'
    for name, action in file.actions.items():
        settings = file.connections.get(action.connection or "")
        # A provider's own connector puts the key where its lookup finds it.
        adds_no_key = isinstance(settings, HttpSettings) and not settings.idempotency
        if action.lookup and action.write and "key" not in f"{action.write.path} {action.write.body}" and adds_no_key:
            yield f"actions.{name}: its write never carries the key, so its `lookup` cannot find it."
    for standing in file.standing:
        for name, action in file.actions.items():
            if standing.total is not None and action.amount == "0" and matches(name, standing.actions):
                yield f"standing ({standing.id}): {name} declares no amount, so a `total` cannot cover it."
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
        *((("agents", index, "manager"), agent.manager) for index, agent in enumerate(file.agents)),
        (("tenant", "security_contact"), file.tenant.security_contact),
        *(
            (("gates", name, role), getattr(gate, role))
            for name, gate in file.gates.items()
            for role in ("adjudicator", "owner", "expert")
        ),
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


def _budgets(file: TenantFile) -> Iterator[Mistake]:
    for name, envelope in file.budgets.envelopes.items():
        yield from glob_mistakes(("budgets", "envelopes", name), envelope.actions, file)
    for name, quota in file.budgets.quotas.items():
        if name not in file.connections:
            yield Mistake(("budgets", "quotas", name), unknown("connection", name, file.connections))
        needed = max(((each.calls_to_read + each.calls_to_act)[name] for each in file.actions.values()), default=1)
        if quota.calls < needed:
            yield Mistake(("budgets", "quotas", name, "calls"), f"one decision alone needs {needed} calls")
    quiet, actions = file.budgets.quiet_hours, file.actions.values()
    if quiet and quiet.unless:
        schemas, reads_by_name = [each.params for each in actions], {name for each in actions for name in each.reads}
        if problem := lint(quiet.unless, BEFORE_WRITE, schemas=schemas, reads=reads_by_name, kind=bool):
            yield Mistake(("budgets", "quiet_hours", "unless"), problem)
