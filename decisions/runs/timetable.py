"""Starts the runs that nobody calls for: those of a cadence, and those that follow an escalation."""

import logging
from datetime import datetime
from uuid import UUID

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from decisions.batch import Batch
from decisions.logs import without_message
from decisions.models import Decision, Escalation, Noticed, Run, Timetable
from decisions.runs import alerts, starting
from decisions.transactions import for_tenant
from decisions.turns import DATABASE_TROUBLE
from org.compiled import Compiled, Given
from org.models import Agent, Tenant
from policy.models import Activation
from policy.routines.cadence import latest_tick, tick_after
from policy.routines.definitions import Trigger
from policy.routines.occasions import Occasion
from policy.rulebook import Rulebook
from receipts.chain import Entry

ESCALATIONS_AT_ONCE = 100
TIES = ("follows", "holding_for", "redrafted_from")  # in a proposal of Sayso's own, to the decision that led to it

log = logging.getLogger(__name__)


def attend() -> None:
    """One query, unless something is due."""
    for (tenant_id,) in _with_something_due(now=timezone.now()):
        try:
            _attend(tenant_id)
        except DATABASE_TROUBLE:
            raise
        except Exception as error:
            log.error("The triggers of tenant %s were set aside. %s", tenant_id, without_message(error))


@Compiled
def _with_something_due() -> QuerySet[Tenant, tuple[UUID]]:
    unnoticed = _unnoticed().filter(tenant=OuterRef("pk"), opened_at__gte=OuterRef("timetable__escalations_since"))
    is_due = Q(timetable=None) | Q(timetable__revision__lt=F("revision")) | Q(timetable__next_at__lte=Given("now"))
    return Tenant.objects.filter(is_due | Exists(unnoticed)).values_list("id")


def _unnoticed() -> QuerySet[Escalation]:
    items = Escalation.objects.filter(settled_at=None).exclude(kind=Escalation.Kind.HUMAN_REQUEST)
    return items.exclude(Exists(Noticed.objects.filter(id=OuterRef("pk"))))


def _attend(tenant_id: UUID) -> None:
    with for_tenant(tenant_id) as batch:
        book = batch.in_force[tenant_id].book
        Timetable.objects.get_or_create(tenant_id=tenant_id)
        table = Timetable.objects.select_for_update().get(tenant=tenant_id)
        # What was added counts from then, even if no worker was running.
        activation = Activation.objects.filter(tenant=tenant_id, revision=book.revision)
        changed_at = activation.values_list("at", flat=True).first() or batch.now
        _follow_cadences(batch, book, table, changed_at)
        listens = any(each.escalation for routine in book.routines.values() for each in routine.triggers)
        table.escalations_since = (table.escalations_since or changed_at) if listens else None
        if table.escalations_since:
            _follow_escalations(batch, book, table.escalations_since)
        table.revision = book.revision
        table.save()


def _follow_cadences(batch: Batch, book: Rulebook, table: Timetable, changed_at: datetime) -> None:
    ticks: dict[str, datetime] = {}
    for name, routine in book.routines.items():
        for trigger in routine.triggers:
            zone = trigger.timezone or book.timezone
            if not trigger.cadence or (key := f"{name} {trigger.cadence} {zone}") in ticks:
                continue
            known = table.ticks.get(key)
            due = datetime.fromisoformat(known) if known else tick_after(trigger.cadence, zone, changed_at)
            if due and due <= batch.now:
                _tick(batch, book, name, trigger, due, latest_tick(trigger.cadence, zone, batch.now) or due)
                due = tick_after(trigger.cadence, zone, batch.now)
            if due:
                ticks[key] = due
    table.ticks = {key: due.isoformat() for key, due in ticks.items()}
    table.next_at = min(ticks.values(), default=None)


def _tick(batch: Batch, book: Rulebook, name: str, trigger: Trigger, due: datetime, latest: datetime) -> None:
    def missed(first: datetime, cause: str, why: str, run_id: UUID | None = None) -> None:
        summary = f"{name} missed its run of {book.local_time(first)}. {why}".strip()
        alerts.tell(batch, book, name, Escalation.Kind.MISSED_CADENCE, name, summary, run_id=run_id)
        # One item on /attention stands for many misses, and can be dismissed. The chain keeps each.
        agent = {"id": str(Agent.objects.get(tenant=book.tenant_id, name=name).id), "name": name}
        ticks = {"cadence": trigger.cadence, "first_due": due.isoformat(), "last_due": latest.isoformat()}
        body = {"agent": agent, **ticks, "cause": cause, "run_id": str(run_id) if run_id else None}
        batch.addenda.append(Entry(book.tenant_id, "cadence.skip", body))

    assert trigger.cadence
    occasion = Occasion(
        "cadence", f"{trigger.cadence} at {latest.isoformat()}", latest.isoformat(), type=trigger.cadence
    )
    before = starting.not_yet_acting(book, name).filter(kind="cadence")
    earlier = next((run for run in before if run.trigger["type"] == trigger.cadence), None)
    if earlier:
        missed(latest, "overlap", f"The run before it is not finished. {earlier.reason}", earlier.id)
        return
    try:
        runs = starting.announce(batch, book, occasion, [name])
    except starting.Backlog as backlog:
        missed(latest, "backlog", str(backlog))
        return
    if latest > due or batch.now - due > trigger.grace:
        why = "No worker was running." + (" It runs now, once." if runs else "")
        missed(due, "no_worker", why, runs[0].id if runs else None)


def _follow_escalations(batch: Batch, book: Rulebook, since: datetime) -> None:
    items = _unnoticed().filter(tenant=book.tenant_id, opened_at__gte=since).select_related("decision", "run")
    for item in items.order_by("opened_at")[:ESCALATIONS_AT_ONCE]:
        Noticed.objects.create(id=item.id, at=batch.now)
        if (item.decision and item.decision.request_id) or (item.run and item.run.confidential):
            continue
        data = {"level": item.level, "decision": str(item.decision_id or "")}
        data |= {name: getattr(item.decision, name, "") for name in ("action", "case", "subject")}
        at = item.opened_at.isoformat()
        occasion = Occasion("escalation", str(item.id), at, type=item.kind, text=item.summary, data=data)
        for name in book.routines:
            try:
                starting.announce(batch, book, occasion, [name], cause=_cause_of(item))
            except starting.Backlog as backlog:
                alerts.trouble(batch, book, name, f"An escalation started no run. {backlog}")


def _cause_of(item: Escalation) -> Run | None:
    """The run that proposed its decision, or the one because of which Sayso proposed that."""
    decision = item.decision
    while decision and "run" not in decision.proposal:
        earlier = decision.parent_id or next(filter(None, map(decision.proposal.get, TIES)), None)
        decision = Decision.objects.filter(pk=earlier).first() if earlier else None
    return Run.objects.get(pk=decision.proposal["run"]["id"]) if decision else item.run
