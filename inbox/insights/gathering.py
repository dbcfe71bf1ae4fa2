"""Loads the stories of many decisions in a few statements. Plain rows, since models would cost most of the time."""

from collections import defaultdict, namedtuple
from collections.abc import Collection
from typing import Any
from uuid import UUID

from django.db.models import Count, OuterRef, Subquery

from decisions.models import Decision, Event, Precheck
from decisions.states import SUCCEEDED, Part
from inbox.insights.story import Happening, Story
from inbox.models import Delivery, Measured, Notice
from org.compiled import Compiled, among
from policy import store
from policy.definitions import Class

COLUMNS = (
    *("id", "tenant_id", "tenant__timezone", "agent__name", "created_at", "closed_at", "parent_id", "request_id"),
    *("action", "action_version_id", "target", "case", "intent", "editors", "gate", "timeouts", "quorum"),
    *("state", "policy_class", "asked", "uncertain", "finding", "outcome", "safe_at", "scores", "review"),
    *("label__raw", "label__value", "erased_at", "assignee", "personal", "spot_check__gate"),
)
Row = namedtuple("Row", COLUMNS)  # type: ignore[misc]

_THEIRS = among("decision", "ids")
_SENT = Delivery.objects.filter(round=OuterRef("round"), state=Delivery.State.SENT).order_by("created_at")
_concerned = Compiled(lambda: Event.objects.filter(among("id", "ids")).values_list("decision"))
_parents = Compiled(lambda: Decision.objects.filter(among("id", "ids")).values_list("id", "parent"))
_event_counts = Compiled(lambda: Event.objects.filter(_THEIRS).values_list("decision").annotate(Count("id")))
_measured_with = Compiled(lambda: Measured.objects.filter(_THEIRS).values_list("decision", "events"))
_decisions = Compiled(lambda: Decision.objects.filter(among("id", "ids")).values_list(*COLUMNS))
_events = Compiled(lambda: Event.objects.filter(_THEIRS).order_by("id").values_list("decision", *Happening._fields))
_prechecks = Compiled(
    lambda: Precheck.objects.filter(_THEIRS).order_by("at", "id").values_list("decision", "at", "result")
)
_reversed = Compiled(
    lambda: Decision.objects.filter(among("parent", "ids"), part=Part.REVERSAL, state__in=SUCCEEDED).values_list(
        "parent"
    )
)
_told = Compiled(
    lambda: (
        Notice.objects.filter(_THEIRS, kind__in=Notice.ASKING)
        .order_by("-due_at")
        .values_list("decision", "person", Subquery(_SENT.values("created_at")[:1]))
    )
)


def with_news_in(event_ids: Collection[int]) -> set[UUID]:
    """Leaves out those that were measured after their latest event. What becomes of an undo is news of its parent."""
    parents = dict(_parents(ids={key for (key,) in _concerned(ids=event_ids)}))
    counts = dict(_event_counts(ids=parents))
    unchanged = {key for key, events in _measured_with(ids=parents) if events == counts[key]}
    return (parents.keys() - unchanged) | set(filter(None, parents.values()))


def stories(ids: Collection[UUID]) -> list[Story]:
    # Events first, so that a story is never older than its last event.
    events = defaultdict(list)
    for decision_id, *happening in _events(ids=ids):
        events[decision_id].append(Happening(*happening))
    found = {
        row.id: Story(row, row.action_version_id and store.version(row.action_version_id), events[row.id])
        for row in _rows(ids)
    }
    asked = [key for key, story in found.items() if story.decision.asked]
    granted = [key for key, story in found.items() if _may_be_granted(story)]
    for decision_id, at, result in _prechecks(ids=asked + granted):
        found[decision_id].prechecks.append((at, result))
    for decision_id, person_id, at in _told(ids=asked):
        if at:
            found[decision_id].told_at[person_id] = at
    for (parent_id,) in _reversed(ids=[key for key, story in found.items() if "response.undo" in story.kinds]):
        found[parent_id].is_undone = True
    return list(found.values())


def _rows(ids: Collection[UUID]) -> list[Any]:
    return list(map(Row._make, _decisions(ids=ids)))


def _may_be_granted(story: Story) -> bool:
    return not story.decision.quorum and story.decision.policy_class == Class.PROPOSE_CONFIRM
