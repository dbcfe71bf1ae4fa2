"""Pre-check: gathers the inputs, asks policy and keeps the answer. `route` acts on it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import Any
from uuid import UUID

from decisions import privacy, rationing
from decisions.batch import Batch, Results
from decisions.circumstances import Records
from decisions.models import Decision, Escalation, Precheck
from decisions.stages import dry_run
from decisions.stages.observe import Observation, as_reported, ask_of, observe
from decisions.states import State
from policy import precheck, verdict
from policy.actions import Action
from policy.definitions import Class, strictest
from policy.describe import Description, validate
from policy.diff import diff
from policy.effects import Expectation
from policy.facts import Ask, Circumstances, World
from policy.priorities import URGENT

# A worker that paused between its read and its transaction reads again.
OLDEST_READ = timedelta(seconds=10)
UNEXAMINED = Circumstances()
Reader = Callable[[], Observation]


@dataclass(frozen=True)
class Checked:
    decision: Decision
    ask: Ask
    observation: Observation
    known: Circumstances
    result: verdict.Precheck
    preview: list[dict[str, Any]]

    @property
    def is_confidential(self) -> bool:
        return bool(self.known.requested_by) and self.result.policy_class in (Class.HUMAN_ONLY, Class.DENY)


def look(batch: Batch, decisions: Sequence[Decision], then: Callable[[Batch, Results], None]) -> None:
    """Reads the world for each, and hands the observations to `then`. An invalid proposal reads nothing."""
    read_with(batch, [(decision, reader(batch, decision)) for decision in decisions], then)


def read_with(
    batch: Batch, readers: Sequence[tuple[Decision, Reader | None]], then: Callable[[Batch, Results], None]
) -> None:
    rationing.prepare(batch, [decision for decision, read in readers if read])
    unread = []
    for decision, read in readers:
        if read is None:
            action = batch.book(decision).action(decision.action, decision.agent.name)
            # What Sayso sends itself never rests on the agent's account of the world.
            unread.append((decision, as_reported(decision) if action and action.is_cooperative else Observation()))
        elif delay := rationing.before_reading(batch, decision):
            unread.append((decision, Observation(World(unreadable=delay.reason), retry_at=delay.until)))
        else:
            batch.call(decision, read, then)
    if unread:
        then(batch, unread)


def reader(batch: Batch, decision: Decision) -> Reader | None:
    ask = ask_of(decision)
    action = validate(batch.book(decision), ask)
    if not isinstance(action, Action) or not (action.definition.reads or action.definition.dry_run):
        return None
    connector = batch.connector(decision, action)
    is_for_people = (
        decision.asked or decision.state == State.HOLDING or not batch.book(decision).may_run_alone(action.name)
    )
    if is_for_people and dry_run.is_possible(decision, action, connector):
        return partial(dry_run.observe_and_try, decision.tenant_id, action, ask, connector)
    return partial(observe, decision.tenant_id, action, ask, connector)


def check(batch: Batch, observed: Results) -> Iterator[Checked]:
    """Runs the pre-check on each fresh observation. A decision whose observation is stale is made due again.

    One that draws on a meter is judged only when it is asked for, to see what the caller reserved for the one
    before. All else goes a step at a time for the whole batch, which keeps that step in the processor's cache.
    """
    fresh = []
    for decision, observation in observed:
        if _is_stale(batch, decision, observation):
            batch.wait(decision, batch.now)
        else:
            fresh.append((decision, ask_of(decision), observation))
    found = {each.id: precheck.examine(batch.book(each), ask, seen.world, batch.now) for each, ask, seen in fresh}
    described = {
        each.id: (each, ask, seen.world, what)
        for each, ask, seen in fresh
        if isinstance(what := found[each.id], Description)
    }
    records = Records(batch, list(described.values()))
    known = {key: records.circumstances(*case) for key, case in described.items()}
    previews = {key: _preview(batch, *case[1:]) for key, case in described.items()}

    def judge(key: UUID) -> verdict.Precheck:
        decision, ask, world, what = described[key]
        return precheck.judge(batch.book(decision), ask, world, batch.now, what, known[key])

    found |= {key: judge(key) for key in described if not known[key].usage}
    for decision, ask, observation in fresh:
        if isinstance(result := found[key := decision.id], Description):
            known[key] = known[key]._replace(usage=records.usage(decision))
            result = judge(key)
        if key in described:
            _count(batch, decision, result, known[key])
        yield Checked(decision, ask, observation, known.get(key, UNEXAMINED), result, previews.get(key, []))


def _count(batch: Batch, decision: Decision, result: verdict.Precheck, known: Circumstances) -> None:
    batch.meters.charge(decision.tenant_id, result.at_once)
    for alert in result.alerts:
        batch.alert(decision.tenant_id, *alert)
    if known.is_first and known.successes_everywhere == 0:
        summary = f"An agent proposed a form of {decision.action} that no tenant has yet run."
        batch.alert(decision.tenant_id, Escalation.Kind.NEW_SHAPE, result.scores["novelty"]["shape_hash"], summary)


def _is_stale(batch: Batch, decision: Decision, observation: Observation) -> bool:
    action = batch.book(decision).action(decision.action, decision.agent.name)
    if action is None or observation.action_id is None:
        return False
    age = batch.now - observation.ended_at
    return observation.action_id != action.id or age > OLDEST_READ


def store(batch: Batch, checked: Checked) -> Precheck:
    """Keeps the pre-check with every input, so that it can be run again with no network (I7)."""
    decision, result, world = checked.decision, checked.result, checked.observation.world
    for snapshot in checked.observation.snapshots(decision.tenant_id):
        batch.insert(snapshot)
    action = batch.book(decision).action(decision.action, decision.agent.name)
    row = Precheck(
        decision_id=decision.id,
        at=batch.now,
        revision=batch.book(decision).revision,
        verdict=result.verdict,
        policy_class=result.policy_class or "",
        digest=result.digest or "",
        quorum=result.quorum,
        sources=checked.observation.sources,
        inputs={
            "invalid": world.invalid,
            "unreadable": world.unreadable,
            "lots_supplied": len(decision.supplied),
            **({"draft": str(action.id)} if action and action.is_draft else {}),
            "known": checked.known._asdict(),
        },
        result=result.as_json() | {"preview": checked.preview},
    )
    if checked.observation.dry_run:
        row.result["dry_run"] = checked.observation.dry_run
    batch.prechecks.add(decision, row)
    return row


def is_news(batch: Batch, checked: Checked) -> bool:
    """Whether it differs from the last one kept. Opening a packet ten times stores nothing ten times."""
    if checked.decision.state == State.PROPOSED:
        return True
    last, result = batch.prechecks.of(checked.decision)[-1], checked.result
    then = (last.verdict, last.digest, last.quorum, last.result["reasons"], last.result["paused"])
    now = (result.verdict, result.digest or "", result.quorum, result.reasons, result.paused)
    return (
        then != now
        or last.result.get("review", {}) != result.review
        or dry_run.is_news(last.result.get("dry_run"), checked.observation.dry_run)
        or _contents(last.sources) != _contents(checked.observation.sources)
    )


def _contents(sources: dict[str, Any]) -> list[str]:
    return [source["hash"] for source in sources.values()]


def _preview(batch: Batch, ask: Ask, world: World, described: Description) -> list[dict[str, Any]]:
    expectation = Expectation(described.action, ask, described.amount, dict(world.records), batch.now)
    return [change.as_json() for change in expectation.preview()]


def adopt(batch: Batch, checked: Checked, row: Precheck | None) -> None:
    """Makes this pre-check the one that the decision shows."""
    decision, result = checked.decision, checked.result
    if result.policy_class:
        decision.policy_class = strictest(result.policy_class, Class(decision.policy_class or Class.AUTONOMOUS))
    if not decision.action_version_id and (action := batch.book(decision).action(decision.action, decision.agent.name)):
        decision.action_version_id = action.id
        decision.gate = "" if decision.proposal.get("requested_by_human") else action.definition.gate or ""
        decision.personal = privacy.is_personal(action.definition, None, ())
    if described := result.description:
        assert result.digest
        if decision.admitted and decision.digest != result.digest:
            first = next(earlier for earlier in batch.prechecks.of(decision) if earlier.digest)
            decision.changes = _changes(first.result["basis"], result.basis)
        decision.action_version_id, decision.digest = described.action.id, result.digest
        decision.target, decision.subject = described.target, described.subject or ""
        decision.named = privacy.named_in(decision, described)
        members = batch.book(decision).directory.people
        decision.personal = privacy.is_personal(described.action.definition, decision.subject, members)
        decision.amount, decision.currency = described.amount, described.currency
        decision.quorum, decision.needs_owner, decision.scores = (
            result.quorum,
            result.needs_owner,
            result.scores,
        )
        # What a person asked about in confidence is no business of the gate's reviewers.
        decision.gate = "" if checked.is_confidential else result.route["gate"]
        decision.route = result.route | {"shadow": result.shadow or decision.route.get("shadow", False)}
        # An agent may still be practising with the switch down. What a person asked for is real all the same.
        decision.practice |= result.shadow and result.verdict is not verdict.Verdict.ROUTE_PACKET
        decision.priority, decision.review = result.review.get("priority", URGENT), _outline(result)
        decision.read_at = checked.observation.ended_at
        decision.precheck_id = row.id if row else decision.precheck_id
    batch.save(decision)


def _outline(result: verdict.Precheck) -> dict[str, Any]:
    """What lists and the API show, with no need to load the pre-check."""
    outline = {
        "tier": result.review.get("message", {}).get("tier"),
        "is_suspect": "suspected" in result.review,
        "is_partial": result.scores["signals"]["context_completeness"]["status"] == "PARTIAL",
        "missing": result.evidence["missing"],
        "corrections": result.review.get("corrections"),
    }
    return {name: value for name, value in outline.items() if value}


def _changes(first: Any, latest: Any) -> list[dict[str, Any]]:
    rows = [change.as_json() for change in diff(first, latest)]
    return [row | {"path": row["path"].removeprefix("depends_on.")} for row in rows]
