"""A person's reads and answers. Those that one person sends at once share their queries and their commit."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from decisions import access, looking, responses
from decisions.api import for_people
from decisions.api.base import NoSuchDecision
from decisions.api.render import as_json, in_full
from decisions.models import Decision, Response
from decisions.responses import Answer
from decisions.sharing import Shared
from decisions.snapshots import Snapshots
from org.models import Person

WithRecords = tuple[Decision, Snapshots]


def read(person: Person, decision_id: UUID, *, opens_packet: bool) -> tuple[Decision, dict[str, Any]]:
    decision, snapshots = _read_together(person.id, (person, decision_id, opens_packet))
    return decision, shown(person, decision, in_full(decision), snapshots)


def respond(person: Person, decision_id: UUID, answer: Answer) -> dict[str, Any]:
    if answer.kind == Response.Kind.APPROVE and answer.params is None:
        answered, snapshots = _approve_together(person.id, (person, decision_id, answer))
        return shown(person, answered, as_json(answered), snapshots)
    [decision] = _find(person, [decision_id])
    for_people.refuse_masks(answer.params, decision)
    answered = responses.respond(person, decision_id, answer)
    return shown(person, answered, as_json(answered))


def shown(
    person: Person, decision: Decision, rendered: dict[str, Any], snapshots: Snapshots | None = None
) -> dict[str, Any]:
    looking.note_decisions(person, [decision])
    return for_people.masked(person, [decision], [rendered], snapshots)[0]


@Shared
def _read_together(requests: Sequence[tuple[Person, UUID, bool]]) -> list[WithRecords]:
    person = requests[-1][0]
    found = _find(person, [decision_id for _, decision_id, _ in requests])
    responses.open_packets(person, [each for each, (*_, opens) in zip(found, requests, strict=True) if opens])
    return _with_records(found)


@Shared
def _approve_together(requests: Sequence[tuple[Person, UUID, Answer]]) -> list[WithRecords]:
    person = requests[-1][0]
    found = _find(person, [decision_id for _, decision_id, _ in requests])
    answered = responses.respond_together(person, [(decision_id, answer) for _, decision_id, answer in requests])
    for before, after in zip(found, answered, strict=True):
        if after.precheck_id == before.precheck_id:
            after.precheck = before.precheck  # which the mask would load again
    return _with_records(answered)


def _find(person: Person, ids: Sequence[UUID]) -> list[Decision]:
    found = {each.id: each for each in access.find_among(person, set(ids))}
    if not found.keys() >= set(ids):
        raise NoSuchDecision
    return [found[each] for each in ids]


def _with_records(decisions: Sequence[Decision]) -> list[WithRecords]:
    snapshots = for_people.snapshots_of(decisions)
    return [(each, snapshots) for each in decisions]
