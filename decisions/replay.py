"""Runs stored pre-checks again with no network: as they were (I7), or under other rules."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum
from itertools import islice
from typing import Any
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet

from decisions.models import Decision, Precheck
from decisions.snapshots import Snapshots
from decisions.stages.observe import ask_of
from org.models import Tenant
from policy import precheck, store
from policy.definitions import Rule
from policy.describe import Description
from policy.diff import Change, diff
from policy.facts import EDITION, Ask, Circumstances, World
from policy.rulebook import Rulebook
from policy.rules import Ruleset
from policy.verdict import Precheck as Result
from policy.verdict import Verdict

CHUNK = 500
_ASK_COLUMNS = (
    "action",
    "params",
    "created_at",
    "after",
    "proposal",
    "parent",
    "state",
    "reasons",
    "agent",
    "supplied",
)


@dataclass(frozen=True, slots=True)
class Stored:
    row: Precheck
    book: Rulebook
    ask: Ask
    world: World
    known: Circumstances


def prechecks_of(tenant: Tenant) -> QuerySet[Precheck]:
    """But for those from which an erasure has taken something."""
    whole = Precheck.objects.filter(decision__tenant=tenant, decision__erased_at=None)
    return whole.exclude(decision__struck_at__isnull=False, inputs__startswith='{"struck":')


def load(tenant: Tenant, rows: QuerySet[Precheck], *columns: str) -> Iterator[Stored]:
    stream = rows.only("decision", "at", "revision", "sources", "inputs", *columns).order_by("id").iterator(CHUNK)
    while chunk := list(islice(stream, CHUNK)):
        snapshots = Snapshots(row.sources for row in chunk)
        # Apart from the join, since a decision's pre-checks tend to fall in one chunk.
        decisions = Decision.objects.only(*_ASK_COLUMNS).in_bulk({row.decision_id for row in chunk})
        agents = tenant.agents.in_bulk({decision.agent_id for decision in decisions.values()})
        for decision in decisions.values():
            decision.agent = agents[decision.agent_id]
        for row in chunk:
            inputs, row.decision = row.inputs, decisions[row.decision_id]
            world = World(snapshots.records(row.sources), inputs["invalid"], inputs["unreadable"])
            book = store.rulebook(tenant.id, row.revision)
            if draft := inputs.get("draft"):
                whose = None if store.version(UUID(draft)).definition.connection else row.decision.agent.name
                book = replace(book, drafts={(whose, row.decision.action): store.draft(UUID(draft))})
            ask = ask_of(row.decision, lots_supplied=inputs.get("lots_supplied", 0))
            yield Stored(row, book, ask, world, Circumstances(**{"edition": 1} | inputs["known"]))


def recompute(tenant: Tenant, rows: QuerySet[Precheck]) -> Iterator[tuple[Precheck, list[Change]]]:
    """Each stored pre-check, with how today's answer from the same inputs differs from it."""
    for stored in load(tenant, rows, "result"):
        again = precheck.run(stored.book, stored.ask, stored.world, stored.row.at, stored.known).as_json()
        then = {name: value for name, value in stored.row.result.items() if name not in ("preview", "dry_run")}
        yield stored.row, [] if then == again else diff(then, again)


class Shift(StrEnum):
    LOOSER = "looser"
    STRICTER = "stricter"
    SAME = "same"
    UNKNOWN = "unknown"  # a fact that the draft needs was not recorded


@dataclass(frozen=True, slots=True)
class Treatment:
    """What a pre-check would do with a proposal."""

    verdict: Verdict
    quorum: int
    window_s: float
    gate: str

    @classmethod
    def of(cls, result: Result) -> "Treatment":
        asks = result.verdict is Verdict.ROUTE_PROPOSE
        goes = asks or result.verdict is Verdict.EXECUTE
        route = result.route
        return cls(
            result.verdict,
            result.quorum if asks else 0,
            route["window_s"] if goes else 0,
            route["gate"] if asks else "",
        )

    @property
    def strictness(self) -> tuple[Any, ...]:
        # A wait is stricter than running at once, and a change of gate alone counts as a tightening.
        return _ORDER.index(self.verdict), self.quorum, self.window_s


_ORDER = (
    Verdict.EXECUTE,
    Verdict.DEFER,
    Verdict.ROUTE_PROPOSE,
    Verdict.ROUTE_PACKET,
    Verdict.ANOMALY,
    Verdict.REJECT,
)


@dataclass(frozen=True, slots=True)
class Comparison:
    decision_id: UUID
    action: str
    at: datetime
    shift: Shift
    active: Treatment
    draft: Treatment
    state: str  # what really happened
    reasons: list[str]

    @property
    def skips_a_rejection(self) -> bool:
        """A person said no to this, or changed it, and the draft would run it alone."""
        was_overruled = self.state in ("rejected", "superseded")
        return was_overruled and self.shift is Shift.LOOSER and self.draft.verdict is Verdict.EXECUTE


def first_prechecks(tenant: Tenant, since: datetime) -> QuerySet[Precheck]:
    """For each agent's proposal since then, the first pre-check that reached the rules."""
    judged = Precheck.objects.exclude(digest="")
    earlier = judged.filter(decision=OuterRef("decision"), id__lt=OuterRef("id"))
    mine = prechecks_of(tenant).exclude(digest="").filter(decision__created_at__gte=since, decision__parent=None)
    return mine.exclude(Exists(earlier))


def compare(tenant: Tenant, rows: QuerySet[Precheck], rules: Sequence[Rule]) -> Iterator[Comparison]:
    """Each proposal under the active rules and under these, with its world and its counters as they were."""
    rulesets = (store.current(tenant).ruleset, Ruleset(rules))
    books: dict[int, list[Rulebook]] = {}
    for stored in load(tenant, rows):
        row, decision = stored.row, stored.row.decision
        if row.revision not in books:  # `judge` is given the action, so a draft needs no book of its own
            books[row.revision] = [replace(stored.book, ruleset=ruleset) for ruleset in rulesets]
        described = precheck.examine(stored.book, stored.ask, stored.world, row.at)
        if not isinstance(described, Description):
            continue
        known = on_trial(stored.known)
        active, draft = (
            precheck.judge(book, stored.ask, stored.world, row.at, described, known) for book in books[row.revision]
        )
        before, after = Treatment.of(active), Treatment.of(draft)
        shift = Shift.UNKNOWN if _lacks_a_fact(active, draft, known) else _shift(before, after)
        yield Comparison(decision.id, decision.action, row.at, shift, before, after, decision.state, decision.reasons)


def on_trial(known: Circumstances) -> Circumstances:
    """The rules are on trial, so a switch or a practice period of that day is left out."""
    graduation = "PROPOSE" if known.graduation == "SHADOW" else known.graduation
    return known._replace(switch="NORMAL", practice=False, graduation=graduation, floor="AUTONOMOUS", edition=EDITION)


def _lacks_a_fact(active: Result, draft: Result, known: Circumstances) -> bool:
    failed_anyway = {rule.when for rule, _, error in active.trace if error}
    counted_anyway = {draw.meter for draw in active.at_claim}
    return any(error and rule.when not in failed_anyway for rule, _, error in draft.trace) or any(
        draw.meter not in known.usage and draw.meter not in counted_anyway for draw in draft.at_claim
    )


def _shift(before: Treatment, after: Treatment) -> Shift:
    if before == after:
        return Shift.SAME
    return Shift.LOOSER if after.strictness < before.strictness else Shift.STRICTER
