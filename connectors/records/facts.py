"""Facts about people. One that turns out wrong is retracted, and stays for its subject to see."""

from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet, TextField
from django.db.models.functions import Cast

from connectors.records.journal import Author, Refused
from connectors.records.models import RecordChange
from org.models import Fact

LONGEST_TEXT, LONGEST_SOURCE = 5_000, 200


def about(tenant_id: UUID, email: str) -> QuerySet[Fact]:
    return Fact.objects.filter(tenant=tenant_id, person__email=email).order_by("written_at", "id")


def for_agents(tenant_id: UUID, email: str) -> QuerySet[Fact]:
    return about(tenant_id, email).filter(retracted_at=None, withheld=False)


def named_by(tenant_id: UUID, email: str, key: str) -> QuerySet[Fact]:
    """The fact with this id, or those that the decision with this id wrote or is the source of."""
    return about(tenant_id, email).alias(name=Cast("id", TextField())).filter(Q(name=key) | Q(key=key) | Q(source=key))


def as_record(fact: Fact) -> dict[str, Any]:
    written = {"by": fact.written_by, "at": fact.written_at.isoformat()}
    return {"id": str(fact.id), "text": fact.text, "source": fact.source, **written}


def retract(author: Author, facts: QuerySet[Fact], note: str) -> int:
    standing = facts.filter(retracted_at=None)
    return standing.update(retracted_at=author.at, retraction_note=note, retraction_key=author.key)


def annotate(author: Author, email: str, text: str, *, source: str, by: str, retracts: str | None) -> RecordChange:
    """With `retracts`, the text is also the note on what it names."""
    person = author.member(email)
    if person.facts.filter(withheld=True, text__iexact=text).exists():
        raise Refused("The person has disputed this, so it cannot be noted again.")
    contested = person.disputes.filter(state__in=("open", "corrected"), fact=None).values_list("decision", flat=True)
    if source.lower() in map(str, contested):
        raise Refused("The person has disputed that action, so nothing more can be noted from it.")
    retracted = retract(author, named_by(author.tenant_id, email, retracts), text) if retracts else 0
    fact = Fact.objects.create(
        tenant_id=author.tenant_id,
        person=person,
        text=text,
        source=source,
        written_by=by,
        written_at=author.at,
        key=author.key,
    )
    summary = "Retracted a fact" if retracted else "Noted a fact"
    return author.note(f"facts/{person.id}", summary, {"id": str(fact.id), "retracted": retracted})
