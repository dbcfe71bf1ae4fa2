"""When each connection is checked, and the making of one check."""

import logging
from datetime import datetime, timedelta
from typing import cast

from django.db import transaction
from django.db.models import Exists, Min, OuterRef, QuerySet
from django.utils import timezone

from connectors import kinds, registry
from connectors.interface import Found, ListsEffects, Unreadable
from connectors.models import Connection
from decisions.logs import without_message
from decisions.models import ProviderCheck
from decisions.provider_checks import reporting, sent
from decisions.provider_checks.comparing import compare
from decisions.refusals import NotAllowed, Refusal, TooLate
from decisions.transactions import for_tenant
from org.access import Permission, may
from org.models import Person

log = logging.getLogger(__name__)

EVERY = timedelta(hours=6)
RETRY_AFTER = timedelta(minutes=30)
SHORTEST_GAP = timedelta(minutes=1)
REACH = timedelta(days=29, hours=23)  # Stripe keeps its events for 30 days


def active() -> QuerySet[ProviderCheck]:
    connections = Connection.objects.filter(tenant=OuterRef("tenant"), name=OuterRef("connection"))
    return ProviderCheck.objects.filter(Exists(connections.filter(active=True, kind__in=_listing_kinds())))


def attend() -> None:
    """Checks the connection that is longest due. Safe to run in several workers at once."""
    now = timezone.now()
    _enrol(now)
    with transaction.atomic():
        check = active().filter(due_at__lte=now).order_by("due_at").select_for_update(skip_locked=True).first()
        if check is None:
            return
        # If this worker dies, the check comes round again as after any failure.
        _update(check, due_at=now + RETRY_AFTER, tried_at=now)
    try:
        _run(check, now)
    except Exception as error:
        log.error("The check of connection %s failed. %s", check.connection, without_message(error))
        _update(check, problem="Sayso met an error of its own. The operator will find it in the worker's log.")


def request(person: Person, connection: str, now: datetime) -> None:
    if not may(person, Permission.ADMINISTER):
        raise NotAllowed("An owner or an admin starts a check.")
    check = active().filter(tenant=person.tenant_id, connection=connection).first()
    if check is None:
        raise Refusal("That connection cannot list what was done through it.")
    if check.tried_at and now < check.tried_at + SHORTEST_GAP:
        raise TooLate("It was checked less than a minute ago. Try again shortly.")
    _update(check, due_at=min(now, check.due_at))


def _listing_kinds() -> list[str]:
    in_use = set(Connection.objects.filter(active=True).values_list("kind", flat=True).distinct())
    return [name for name in in_use.intersection(kinds.names()) if kinds.named(name).lists_effects]


def _enrol(now: datetime) -> None:
    known = ProviderCheck.objects.filter(tenant=OuterRef("tenant"), connection=OuterRef("name"))
    for each in Connection.objects.filter(~Exists(known), active=True, kind__in=_listing_kinds()):
        used = sent.closed_since(each.tenant_id, sent.actions_on(each.tenant_id, each.name), now - REACH)
        start = {"watched_from": used.aggregate(at=Min("created_at"))["at"] or now, "due_at": now}
        ProviderCheck.objects.get_or_create(tenant_id=each.tenant_id, connection=each.name, defaults=start)


def _run(check: ProviderCheck, now: datetime) -> None:
    since = max(check.watched_from, now - REACH)
    lister = cast(ListsEffects, registry.build(Connection.objects.get(tenant=check.tenant_id, name=check.connection)))
    listing = lister.effects(since - sent.LAG, now + sent.LAG)
    if not isinstance(listing, Found):
        _update(check, problem=listing.reason if isinstance(listing, Unreadable) else "The provider has no such list.")
        return
    decisions = sent.by_key(check.tenant_id, check.connection, lister, listing.value, since, now)
    with for_tenant(check.tenant_id) as batch:
        _update(check, due_at=now + EVERY, problem="", since=since, until=now, listed=len(listing.value))
        reporting.report(batch, check, compare(listing.value, decisions))


def _update(check: ProviderCheck, **fields: object) -> None:
    ProviderCheck.objects.filter(pk=check.pk).update(**fields)
