"""One page of /me."""

from datetime import datetime
from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.http import QueryDict
from django.utils import timezone

from decisions import looking
from decisions.disputes.access import actions_about
from inbox.forms import StorableText
from inbox.me import actions, facts, records
from inbox.models import LastVisit
from org.models import Person

PAGE_SIZE = 20
MOST_WORDS = 8


class Search(forms.Form):
    q = StorableText(required=False, max_length=200)
    before = forms.UUIDField(required=False)
    until = forms.DateTimeField(required=False)
    facts = forms.IntegerField(required=False, min_value=1)


def overview(person: Person, query: QueryDict) -> dict[str, Any] | None:
    """None if the query is malformed."""
    search = Search(query)
    if not search.is_valid():
        return None
    asked = search.cleaned_data
    words = asked["q"].casefold().split()[:MOST_WORDS]
    fact_page = Paginator(facts.about(person, words), PAGE_SIZE).get_page(asked["facts"])
    fact_rows = facts.rows(person, list(fact_page))
    done = actions.page(person, PAGE_SIZE, asked["before"], words)
    log = looking.log(person, looking.MOST_FOLDED if words else PAGE_SIZE, asked["until"])
    looks = [line for line in log.lines if _has(words, line.who, line.why)]
    looked_at = actions_about(person).filter(id__in={line.decision_id for line in looks if line.decision_id})
    kept = [each for each in records.about(person) if _has(words, each.title, *(row.text for row in each.fields))]
    moments = [*(row.fact.written_at for row in fact_rows), *(each.decision.moved_at for each in done.actions)]
    return {
        "q": asked["q"],
        "is_filtered": any(asked.values()),
        "new": 0 if any(asked.values()) else _count_new(person, moments),
        "fact_page": fact_page,
        "facts": fact_rows,
        "agents": facts.allowed_agents(person),
        "actions": done.actions,
        "older_actions": done.older,
        "records": kept,
        "looks": looks,
        "openable": set(looked_at.values_list("id", flat=True)),
        "older_looks": log.older and log.older.isoformat(),
    }


def _has(words: list[str], *texts: str) -> bool:
    return all(word in " ".join(texts).casefold() for word in words)


def _count_new(person: Person, moments: list[datetime]) -> int:
    last = LastVisit.objects.filter(person=person).values_list("at", flat=True).first()
    visit = LastVisit(person=person, at=timezone.now())
    LastVisit.objects.bulk_create([visit], update_conflicts=True, update_fields=["at"], unique_fields=["person"])
    return sum(moment > last for moment in moments) if last else 0
