"""What a finished replay found."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from django.db.models import Count, OuterRef, Q, QuerySet, Subquery
from django.urls import reverse

from decisions import access
from decisions.models import Decision, Response
from decisions.replay import Shift
from inbox.display import money, wording
from inbox.models import Replay, ReplayDifference
from inbox.summaries import masked_row
from org.models import Person
from policy.actions import Action
from policy.masks import masked_text

FILTERS = {"overruled": Q(skips_a_rejection=True)} | {shift.value: Q(shift=shift) for shift in Shift}


class Tally(NamedTuple):
    shift: str
    total: int
    moves: list[tuple[str, str, int]]  # from, to and how many, commonest first
    overruled: int


class Row(NamedTuple):
    difference: ReplayDifference
    decision: Decision
    title: str
    amount: str
    happened: str
    said: str  # by the reviewer who rejected or edited it
    url: str


def tallies(replay: Replay) -> list[Tally]:
    grouped = replay.differences.values_list("shift", "active", "draft")
    groups = list(grouped.annotate(n=Count("id"), overruled=Count("id", FILTERS["overruled"])).order_by("-n"))
    found = []
    for shift in Shift:
        own = [group for group in groups if group[0] == shift]
        count = replay.done - sum(group[3] for group in groups) if shift is Shift.SAME else sum(each[3] for each in own)
        found.append(Tally(shift.value, count, [group[1:4] for group in own], sum(group[4] for group in own)))
    return found


def differences(person: Person, replay: Replay, only: str) -> QuerySet[ReplayDifference]:
    """Those that people said no to come first. The tallies also count those that this person may not see."""
    refusals = Response.objects.filter(
        decision=OuterRef("decision"), kind__in=(Response.Kind.REJECT, Response.Kind.EDIT)
    )
    shown = ("created_at", "action", "target", "amount", "currency", "state")
    return (
        access.but_withheld(replay.differences.filter(FILTERS.get(only, Q())), person, "decision")
        .select_related("decision")
        .only("replay", "shift", "active", "draft", "skips_a_rejection", *(f"decision__{name}" for name in shown))
        .annotate(said=Subquery(refusals.order_by("-at").values("reason")[:1]))
        .order_by("-skips_a_rejection", "-id")
    )


def rows(found: Iterable[ReplayDifference], actions: Mapping[str, Action]) -> Iterator[Row]:
    for each in found:
        action = actions.get(each.decision.action)
        decision = masked_row(each.decision, action)
        words = wording.STATES.get(decision.state)
        yield Row(
            difference=each,
            decision=decision,
            title=action.definition.title if action else decision.action,
            amount=money.formatted(decision.amount, decision.currency) if decision.amount else "",
            happened=words.label if words else decision.get_state_display(),
            said=masked_text(vars(each)["said"] or ""),
            url=reverse("decision", args=[decision.id]),
        )
