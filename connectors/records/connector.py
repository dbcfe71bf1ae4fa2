"""The paths of one tenant's built-in records."""

from collections.abc import Callable
from copy import copy
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Annotated, Any, Self, TypeVar
from uuid import UUID, uuid4

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Model, QuerySet
from django.utils import timezone
from pydantic import Field, StringConstraints

from connectors.guard import Guard
from connectors.interface import Effect, Outcome, Reading, Request, Written
from connectors.records import database, facts, journal, ledger, versions
from connectors.records.journal import Author, Refused
from connectors.records.models import LedgerEntry, RecordChange
from connectors.records.settings import RecordsSettings
from connectors.records.shapes import SHAPES, Cents, Hours, Line, Text
from connectors.routed import NotFound, RoutedConnector, Trouble, Turn
from connectors.routes import looks_up, reads, writes
from connectors.settings import StrictModel
from org.models import Person
from receipts.canonical import digest

LONGEST_LIST = 5_000

Row = TypeVar("Row", bound=Model)
Record = dict[str, Any]
Version = Annotated[int, Field(ge=0, lt=2**31)]
Key = Annotated[str, StringConstraints(min_length=1, max_length=100)]


class Update(StrictModel):
    replaces: Version
    fields: Record


class Assignment(StrictModel):
    replaces: Version
    hours: Hours


class Restoration(StrictModel):
    replaces: Version
    version: Version
    reason: Text
    decision: Key | None = None


class Approval(StrictModel):
    cents: Cents


class Booking(Approval):
    memo: Annotated[str, StringConstraints(min_length=1, max_length=500)]
    reference: Line


class Voiding(StrictModel):
    reason: Text


class Annotation(StrictModel):
    text: Annotated[str, StringConstraints(min_length=1, max_length=facts.LONGEST_TEXT)]
    source: Line
    by: Line
    retracts: Key | None = None


class Visit(Turn):
    author: Author  # in a write


class RecordsConnector(RoutedConnector[Visit]):
    """A write's handler returns its entry in the journal."""

    name = "Sayso's records"
    address = "records:"
    verify_timeout = timedelta(seconds=5)  # a write has committed before it returns
    key_lasts = timedelta(days=3_650)  # the journal is never trimmed

    tenant_id: UUID

    def __init__(self, settings: RecordsSettings, guard: Guard) -> None:
        self.timeout = settings.timeout

    def for_tenant(self, tenant_id: UUID) -> Self:
        """Tenants whose settings are alike share this one, so each gets a copy."""
        own = copy(self)
        own.tenant_id = tenant_id
        return own

    def begin(self, key: str = "") -> Visit:
        return Visit(self.timeout, key)

    def introduce(self, talk: Visit) -> str:
        return f"The records are in Sayso's own database. The org model is at version {self.model(talk)['version']}."

    def write(self, request: Request, *, key: str) -> Written:
        return self.writing(lambda talk: self._write_once(talk, request), key=key)

    def rehearse(self, request: Request) -> Written:
        def and_take_back(talk: Visit) -> Written:
            written = self._write_once(talk, request)
            transaction.set_rollback(True)
            return replace(written, reply=None)  # its ids and versions will never exist

        return self.writing(and_take_back, key=str(uuid4()))

    def _write_once(self, talk: Visit, request: Request) -> Written:
        asked = digest([request.method, request.path, request.body])
        try:
            with journal.writing(self.tenant_id):
                change = journal.made_with(self.tenant_id, talk.key)
                if change is None:
                    talk.author = Author(self.tenant_id, timezone.now(), key=talk.key, request=asked)
                    change = self._handle(talk, request.method, request.path, request.body)
                elif change.request != asked:
                    raise Refused("This key was used for a different write.")
        except Refused as refusal:
            return Written(Outcome.NOT_APPLIED, str(refusal))
        talk.has_sent = True  # all that is left is the commit
        return Written(Outcome.APPLIED, f"{change.summary}.", reply=change.reply)

    def _checked(self, call: Callable[[Visit], Any], talk: Visit) -> Any:
        talk.requests, checked = 1, super()._checked
        return database.run(lambda: checked(call, talk), talk)

    @looks_up("/effects/{key}")
    def effect(self, talk: Visit, key: str) -> Record:
        if change := journal.made_with(self.tenant_id, key):
            return change.reply
        raise NotFound

    def lists(self, method: str, path: str) -> bool:
        return method == "POST" and path.endswith(("/approve", "/entries"))

    def effects(self, since: datetime, until: datetime) -> Reading:
        """The ledger's approvals."""

        def listed(talk: Visit) -> list[Effect]:
            found = ledger.entries(self.tenant_id).filter(approved_at__gte=since, approved_at__lt=until)
            return [_as_effect(entry) for entry in _all(found)]

        return self.reading(listed)

    @reads("/model")
    def model(self, talk: Visit) -> Record:
        return {"version": versions.current_version(self.tenant_id)}

    @reads("/model/{collection}")
    def collection(self, talk: Visit, collection: str, as_of: Version | None = None) -> Record:
        rows = versions.listed(self.tenant_id, _known(collection), as_of).exclude(fields=None)
        return {"records": [versions.as_record(row) for row in _all(rows)]}

    @reads("/model/{collection}/{name}")
    def record(
        self, talk: Visit, collection: str, name: str, as_of: Version | None = None, or_blank: bool = False
    ) -> Record:
        row = versions.latest(self.tenant_id, _known(collection), name, as_of)
        if not (row.fields or or_blank):
            raise NotFound
        return versions.as_record(row)

    @reads("/model/{collection}/{name}/versions/{version}")
    def past_record(self, talk: Visit, collection: str, name: str, version: Version) -> Record:
        if not version:
            return self.record(talk, collection, name, as_of=0, or_blank=True)
        return versions.as_record(_one(versions.history(self.tenant_id, _known(collection), name), version=version))

    @writes("PATCH", "/model/{collection}/{name}")
    def update(self, talk: Visit, collection: str, name: str, body: Update) -> RecordChange:
        return versions.update(talk.author, _known(collection), name, body.fields, replaces=body.replaces)

    @writes("PUT", "/model/capacity/{person}/assignments/{project}")
    def assign(self, talk: Visit, person: str, project: str, body: Assignment) -> RecordChange:
        assigned = self.record(talk, "capacity", person)["assignments"] | {project: body.hours}
        changes = {"assignments": {name: hours for name, hours in assigned.items() if hours}}
        return versions.update(talk.author, "capacity", person, changes, replaces=body.replaces)

    @writes("POST", "/model/{collection}/{name}/restore")
    def restore(self, talk: Visit, collection: str, name: str, body: Restoration) -> RecordChange:
        return versions.restore(
            talk.author,
            _known(collection),
            name,
            body.version,
            replaces=body.replaces,
            reason=body.reason,
            undoes=body.decision or "",
        )

    @reads("/envelopes")
    def envelopes(self, talk: Visit) -> Record:
        return {"envelopes": [ledger.envelope_record(each) for each in _all(ledger.envelopes(self.tenant_id))]}

    @reads("/envelopes/{name}")
    def envelope(self, talk: Visit, name: str) -> Record:
        return ledger.envelope_record(_one(ledger.envelopes(self.tenant_id), name=name))

    @reads("/envelopes/{name}/entries")
    def referenced(self, talk: Visit, name: str, reference: str) -> Record:
        return self._entries(envelope__name=name, reference=reference, status=ledger.Status.APPROVED)

    @reads("/entries")
    def entries(self, talk: Visit, status: ledger.Status) -> Record:
        return self._entries(status=status)

    @reads("/entries/{entry}")
    def entry(self, talk: Visit, entry: str) -> Record:
        return ledger.entry_record(self._entry(entry))

    @writes("POST", "/entries/{entry}/approve")
    def approve(self, talk: Visit, entry: str, body: Approval) -> RecordChange:
        return ledger.approve(talk.author, self._entry(entry), body.cents)

    @writes("POST", "/envelopes/{name}/entries")
    def book(self, talk: Visit, name: str, body: Booking) -> RecordChange:
        envelope = _one(ledger.envelopes(self.tenant_id), name=name)
        entry = LedgerEntry(envelope=envelope, created_at=talk.author.at, **body.model_dump())
        return ledger.approve(talk.author, entry, body.cents)

    @writes("POST", "/entries/{entry}/void")
    def void(self, talk: Visit, entry: str, body: Voiding) -> RecordChange:
        return ledger.void(talk.author, self._entry(entry), body.reason)

    def _entry(self, entry: str) -> LedgerEntry:
        return _one(ledger.entries(self.tenant_id), pk=entry)

    def _entries(self, **matching: str) -> Record:
        found = _all(ledger.entries(self.tenant_id).filter(**matching))
        return {"entries": [ledger.entry_record(each) for each in found]}

    @reads("/people/{email}")
    def person(self, talk: Visit, email: str) -> Record:
        members = Person.objects.filter(tenant=self.tenant_id, active=True).select_related("team", "manager")
        person = _one(members, email=email.lower())
        return {
            "email": person.email,
            "name": person.name,
            "team": person.team.name if person.team else None,
            "manager": person.manager.email if person.manager else None,
        }

    @reads("/people/{email}/facts")
    def standing_facts(self, talk: Visit, email: str) -> Record:
        standing = facts.for_agents(self.tenant_id, email.lower())
        return {"facts": [facts.as_record(fact) for fact in _all(standing)]}

    @reads("/people/{email}/facts/{key}")
    def fact(self, talk: Visit, email: str, key: str) -> Record:
        """What became of the fact that one decision writes. It answers before the write too."""
        found = facts.about(self.tenant_id, email.lower()).filter(key=key).first()
        text = found.text if found and not found.withheld else None
        return {"text": text, "retracted": bool(found and found.retracted_at)}

    @writes("POST", "/people/{email}/facts")
    def annotate(self, talk: Visit, email: str, body: Annotation) -> RecordChange:
        return facts.annotate(talk.author, email.lower(), **body.model_dump())


def _known(collection: str) -> str:
    if collection not in SHAPES:
        raise NotFound
    return collection


def _one(rows: QuerySet[Row], **matching: Any) -> Row:
    try:
        found = rows.filter(**matching).first()
    except ValidationError:  # it is not a UUID, so it names nothing
        found = None
    if found is None:
        raise NotFound
    return found


def _all(rows: QuerySet[Row]) -> list[Row]:
    if len(found := list(rows[: LONGEST_LIST + 1])) > LONGEST_LIST:
        raise Trouble(f"The list has more than {LONGEST_LIST:,} records.")
    return found


def _as_effect(entry: LedgerEntry) -> Effect:
    assert entry.approved_at
    summary = f"An entry approved in the envelope {entry.envelope.name}"
    stands = entry.status == ledger.Status.APPROVED
    return Effect(str(entry.id), entry.approval_key, entry.approved_at, summary, stands)
