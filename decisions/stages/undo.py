"""Undo after the fact: a compensator that holds the target anew, and stops if someone else has been there."""

from collections.abc import Callable, Sequence
from functools import partial
from uuid import UUID

from connectors.interface import Connector
from decisions.batch import Batch, Results
from decisions.learning import Lesson
from decisions.models import Decision
from decisions.snapshots import Snapshots
from decisions.stages import compensate, precheck, verify
from decisions.stages.observe import Observation, Sources, read_again
from org.models import Person
from policy.diff import diff


def start(batch: Batch, decision: Decision, person: Person) -> None:
    [expectation] = verify.expectations(batch, [decision])
    sources = decision.verification["sources"]
    values = expectation.scope(Snapshots([sources]).records(sources), verify.reply_of(batch, decision))
    compensate.open_compensator(batch, decision, values, by=person, undone_by=str(person.id))
    batch.lessons.append((decision, Lesson.WENT_WRONG))


def look(batch: Batch, undos: Sequence[Decision], then: Callable[[Batch, Results], None]) -> None:
    """As `precheck.look`, and also compares what the parent changed with how the parent left it."""
    if not undos:
        return
    parents = Decision.objects.in_bulk([undo.parent_id for undo in undos])
    snapshots = Snapshots(parent.verification["sources"] for parent in parents.values())
    for undo in undos:
        parent = parents[undo.parent_id]
        connector, sources = batch.connector(undo, batch.action(parent)), parent.verification["sources"]
        changed = [change["path"] for change in parent.verification["changes"]]
        read = partial(
            _observe_if_untouched,
            precheck.reader(batch, undo) or Observation,
            partial(_touched, parent.tenant_id, connector, sources, snapshots.records(sources), changed),
        )
        batch.call(undo, read, then)


def _observe_if_untouched(observe: Callable[[], Observation], touched: Callable[[], dict[str, str]]) -> Observation:
    why = touched()
    return observe().failing(**why) if why else observe()


def _touched(
    tenant_id: UUID, connector: Connector, sources: Sources, as_left: dict[str, object], changed: list[str]
) -> dict[str, str]:
    world = read_again(tenant_id, sources, connector).world
    if world.unreadable:
        return {"unreadable": world.unreadable}
    for change in diff(as_left, dict(world.records)):
        path = ".".join(change.path)
        if any(f"{path}.".startswith(f"{ours}.") or ours.startswith(f"{path}.") for ours in changed):
            return {"invalid": f"Someone has since changed {path}, so undoing could lose their work."}
    return {}
