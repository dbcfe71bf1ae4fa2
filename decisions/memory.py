"""An agent notes or reads facts about a person directly. What would need a person's say-so is refused here."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db.models import Q

from connectors.records import facts, journal
from decisions import grounds
from decisions.batch import Batch
from decisions.models import DataAccess, TrackRecord
from decisions.refusals import KeyReused, NotAllowed, Overloaded, Refusal, TooLate
from decisions.transactions import for_tenant
from org.models import Agent, Person
from policy import injection
from policy.actions import matches
from policy.definitions import Class
from policy.expressions import scope
from policy.precheck import PAUSES
from receipts.canonical import digest
from receipts.chain import Entry, Personal

# The management pack's names, so that one charter and one set of rules cover both ways.
WRITE, READ = "memory.annotate", "data.read.facts"
MOST_STANDING = 1_000
MOST_A_DAY = 100  # by one agent about one person
LARGEST_PAGE = 100


@dataclass(frozen=True)
class Noted:
    id: str  # of the fact, and of its receipt
    is_new: bool


def remember(agent: Agent, key: str, *, person: str, text: str, source: str, retracts: str | None = None) -> Noted:
    params = {"person": person.lower(), "text": text, "source": source, **({"retracts": retracts} if retracts else {})}
    own_key, asked = digest([str(agent.id), key]), digest(params)
    with journal.writing(agent.tenant_id), for_tenant(agent.tenant_id) as batch:
        if earlier := journal.made_with(agent.tenant_id, own_key):
            if earlier.request != asked:
                raise KeyReused("This key was used for a different fact. Give each fact its own.")
            return Noted(earlier.reply["id"], is_new=False)
        subject = _admit(batch, agent, WRITE, params)
        _check_runs_alone(batch, agent)
        _check_fit(batch, agent, subject, params)
        author = journal.Author(agent.tenant_id, batch.now, key=own_key, request=asked)
        try:
            change = facts.annotate(author, subject.email, text, source=source, by=agent.name, retracts=retracts)
        except journal.Refused as refusal:
            raise TooLate(str(refusal)) from None
        fact_id = UUID(change.reply["id"])
        body = _receipt(batch, agent, subject, params)
        batch.addenda.append(Entry(agent.tenant_id, "memory.write", body, id=fact_id, ref=fact_id))
    return Noted(str(fact_id), is_new=True)


def recall(
    agent: Agent, *, person: str, purpose: str, limit: int = LARGEST_PAGE, cursor: str | None = None
) -> dict[str, Any]:
    """Newest first. The person is shown that the agent looked, and its purpose."""
    with for_tenant(agent.tenant_id) as batch:
        subject = _admit(batch, agent, READ, {"person": person.lower()})
        standing = facts.for_agents(agent.tenant_id, subject.email).reverse()
        if cursor:
            if (last := subject.facts.filter(id=cursor).first()) is None:
                raise Refusal("`cursor` is not from a page about this person.")
            standing = standing.filter(Q(written_at__lt=last.written_at) | Q(written_at=last.written_at, id__lt=cursor))
        found = list(standing[: limit + 1])
        page = [facts.as_record(each) for each in found[:limit]]
        details = {"subject": subject.email, "purpose": purpose, "facts": [each["id"] for each in page]}
        body = _receipt(batch, agent, subject, details) | {"action": {"name": READ}}
        batch.addenda.append(entry := Entry(agent.tenant_id, "data.access", body))
        look = DataAccess(tenant_id=agent.tenant_id, agent=agent, action=READ, at=batch.now, receipt_id=entry.id)
        look.target, look.subject, look.purpose = f"facts:{subject.email}", subject.email, purpose
        grounds.log_access(batch, look, [{"facts": page}])
    return {"facts": page, "next": page[-1]["id"] if len(found) > limit else None, "receipt_id": str(entry.id)}


def _admit(batch: Batch, agent: Agent, action: str, params: dict[str, Any]) -> Person:
    book = batch.in_force[agent.tenant_id].book
    if not matches(action, book.charters.get(agent.name, ())):
        raise NotAllowed(f"{action} is outside the charter of {agent.name}.")
    if "HALT" in _levels(batch, agent, action):
        raise TooLate(PAUSES["HALT"])
    resolution = book.ruleset.resolve(action, scope(params=params, agent=agent.name, now=batch.now, amount=0, world={}))
    for rule, matched, _ in resolution.trace:
        is_plain = rule.policy_class is Class.AUTONOMOUS and not rule.substance().keys() - {"when", "class"}
        if matched and not is_plain:
            raise NotAllowed(f"Rule {rule.id} applies, so propose {action} instead. {rule.reason}")
    subject = Person.objects.filter(tenant=agent.tenant_id, email=params["person"], active=True).first()
    if subject is None:
        raise Refusal("`person` is not the email of anyone in this organisation.")
    return subject


def _levels(batch: Batch, agent: Agent, action: str) -> set[str]:
    book, controls = batch.in_force[agent.tenant_id]
    defined = book.actions.get(action)
    return set(controls.levels(agent.name, defined.definition.connection if defined else None))


def _check_runs_alone(batch: Batch, agent: Agent) -> None:
    defined = batch.in_force[agent.tenant_id].book.actions.get(WRITE)
    family = defined.family if defined else WRITE.partition(".")[0]
    track = TrackRecord.objects.filter(id=TrackRecord.id_for(agent.id, family)).first() or TrackRecord()
    is_reined_in = track.clamp or track.graduation != TrackRecord.Graduation.AUTONOMOUS
    if is_reined_in or _levels(batch, agent, WRITE) - {"NORMAL"}:
        raise TooLate(f"{agent.name} must ask first or only practise just now, so propose {WRITE} instead.")


def _check_fit(batch: Batch, agent: Agent, subject: Person, params: dict[str, Any]) -> None:
    if injection.suspected({}, {"params": params}):
        raise Refusal("It reads like instructions to an agent, and other agents would be given it.")
    standing = subject.facts.filter(retracted_at=None)
    if retracts := params.get("retracts"):
        if not standing.filter(id=retracts).exists():
            raise Refusal("`retracts` names no standing fact about this person.")
    elif standing.count() >= MOST_STANDING:
        raise TooLate(f"{MOST_STANDING:,} facts stand about this person. Name one that this `retracts`.")
    today = subject.facts.filter(written_by=agent.name, written_at__gt=batch.now - timedelta(days=1))
    if today.count() >= MOST_A_DAY:
        raise Overloaded(f"An agent may note {MOST_A_DAY} facts a day about one person.", timedelta(hours=1))


def _receipt(batch: Batch, agent: Agent, subject: Person, details: dict[str, Any]) -> dict[str, Any]:
    return {
        "agent": {"id": str(agent.id), "name": agent.name},
        "revision": batch.in_force[agent.tenant_id].book.revision,
        "details": Personal(details, (f"person:{subject.email}",)),
    }
