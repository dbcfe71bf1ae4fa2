"""Facts about a person, with where each came from and where it has gone."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Count, Q, QuerySet

from decisions import memory
from decisions.disputes.access import actions_about
from decisions.grounds import LIST_PATH_ENDS
from decisions.models import Dispute, FactReader, FactUse
from decisions.states import State
from org.models import Fact, Person
from policy import store
from policy.actions import matches


@dataclass(frozen=True)
class Row:
    fact: Fact
    source_action: UUID | None  # if its source is an action about them
    readers: list[str]
    uses: int
    dispute: Dispute | None  # of it, or of the action that it came from


def about(person: Person, words: Iterable[str] = ()) -> QuerySet[Fact]:
    columns = ("text", "source", "written_by", "retraction_note")
    found = [Q(*((f"{column}__icontains", word) for column in columns), _connector=Q.OR) for word in words]
    return Fact.objects.filter(*found, person=person).order_by("-written_at", "-id")


def rows(person: Person, facts: list[Fact]) -> list[Row]:
    readers = defaultdict(list)
    given = FactReader.objects.filter(fact__in=facts).order_by("agent__name")
    for fact_id, agent in given.values_list("fact", "agent__name"):
        readers[fact_id].append(agent)
    real = FactUse.objects.filter(fact__in=facts, decision__practice=False).exclude(decision__state=State.SHADOWED)
    uses = dict(real.values_list("fact").annotate(Count("decision")))
    origins = {fact.id: _as_ids(fact.id, fact.key, fact.source) for fact in facts}
    named = {each for ids in origins.values() for each in ids}
    actions = {str(each): each for each in actions_about(person).filter(id__in=named).values_list("id", flat=True)}
    disputes = Dispute.objects.filter(Q(fact__in=facts) | Q(decision__in=named), person=person)
    by_matter = {
        each.fact_id or each.decision_id: each
        for each in disputes.exclude(state=Dispute.State.WITHDRAWN).select_related("resolver")
    }
    return [
        Row(
            fact,
            actions.get(fact.source),
            readers[fact.id],
            uses.get(fact.id, 0),
            _foremost([by_matter[each] for each in origins[fact.id] if each in by_matter]),
        )
        for fact in facts
    ]


def allowed_agents(person: Person) -> list[str]:
    """Those that may ask for facts, or whose runs or other actions read them."""
    book = store.current(person.tenant)
    reading = [name for name, action in book.actions.items() if _reads_facts(action.definition.reads.values())]
    by_charter = (
        agent for agent, globs in book.charters.items() if any(matches(name, globs) for name in (memory.READ, *reading))
    )
    by_run = (agent for agent, each in book.routines.items() if _reads_facts(read.path for read in each.reads.values()))
    return sorted({*by_charter, *by_run})


def _reads_facts(paths: Iterable[str | None]) -> bool:
    return any(path and path.endswith(LIST_PATH_ENDS) for path in paths)


def _foremost(disputes: list[Dispute]) -> Dispute | None:
    return min(disputes, key=lambda each: each.state == Dispute.State.STANDS, default=None)


def _as_ids(*names: object) -> list[UUID]:
    ids = []
    for name in names:
        with suppress(ValueError):
            ids.append(UUID(str(name)))
    return ids
