"""What the pages say of deliveries."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID

from django.core.exceptions import ImproperlyConfigured
from django.db.models import Count, Q, QuerySet

from connectors.smtp import operator
from decisions.models import Decision
from inbox.display.wording import Words
from inbox.models import Delivery, Notice
from inbox.notifications import words
from inbox.notifications.news import UNREAD
from inbox.notifications.reach import served
from org.models import Person, Tenant
from policy import store
from policy.notifications import Medium

MOST_RECENT = 15
MOST_FOR_A_PACKET = 5
TROUBLE_SHOWS_FOR = timedelta(days=1)
_UNREAD_NEWS = Q(purpose=Delivery.Purpose.NEWS)


@dataclass(frozen=True)
class Report:
    delivery: Delivery

    @property
    def medium(self) -> str:
        return words.MEDIA[self.delivery.medium]

    @property
    def purpose(self) -> str:
        return words.PURPOSES[self.delivery.purpose]

    @property
    def words(self) -> Words:
        is_plain = self.delivery.state == Delivery.State.SENT
        return words.STATES[self.delivery.state]._replace(sentence="" if is_plain else self.delivery.detail)


def recent(person: Person) -> list[Report]:
    return [Report(each) for each in Delivery.objects.filter(person=person).order_by("-created_at", "id")[:MOST_RECENT]]


def failed_for(decision: Decision) -> list[Report]:
    """The messages about it that may not have reached someone."""
    rounds = Notice.objects.filter(decision=decision, round__isnull=False).values("round")
    sent = Q(Q(decision=None) | Q(decision=decision), round__in=rounds)
    about_it = _troubled(decision.tenant_id).filter(sent | Q(_UNREAD_NEWS, decision=decision))
    return [Report(each) for each in about_it.filter(posted__isnull=True).select_related("person")[:MOST_FOR_A_PACKET]]


def last_failed(person: Person, now: datetime) -> Report | None:
    """Unless that medium has reached them since."""
    own = Delivery.objects.filter(person=person, round__isnull=False, created_at__gt=now - TROUBLE_SHOWS_FOR)
    tried = own.exclude(state__in=(Delivery.State.QUEUED, Delivery.State.DROPPED))
    latest = tried.order_by("medium", "-created_at").distinct("medium")
    return next((Report(each) for each in latest if each.state in Delivery.TROUBLED and not each.posted), None)


def has_mail(tenant: Tenant) -> bool:
    return Medium.MAIL in served(store.current(tenant).notifications)


def health(tenant: Tenant, now: datetime) -> list[tuple[str, Words]]:
    """Of each medium and each webhook."""
    section = store.current(tenant).notifications
    troubled = _troubled(tenant.id)
    lately = troubled.filter(~_UNREAD_NEWS, Q(created_at__gt=now - TROUBLE_SHOWS_FOR) | Q(due_at__isnull=False))
    counts = dict(lately.order_by().values_list("connection").annotate(Count("id")))

    def of_line(name: str) -> Words:
        if not (count := counts.get(name)):
            return Words("No failures", "neutral", "")
        detail = lately.filter(connection=name).values_list("detail", flat=True).first()
        return Words(
            "Failing", "warning", f"{count:,} message{'s' if count > 1 else ''} lately did not go through. {detail}"
        )

    def of_medium(medium: Medium) -> Words:
        if medium not in served(section):
            return Words("Not set up", "neutral", words.NO_MAIL_SERVER if medium == Medium.MAIL else "")
        name = section.connection(medium)
        return of_line(name) if name else _operators_mistake() or of_line("")

    media = [(words.MEDIA[medium], of_medium(medium)) for medium in Medium]
    webhooks = [(f"Webhook {each.connection}", of_line(each.connection)) for each in section.webhooks]
    return [*_unread_news(troubled), *media, *webhooks]


def _unread_news(troubled: QuerySet[Delivery]) -> Iterator[tuple[str, Words]]:
    """For as long as it is kept, since nobody else knows that they were not told."""
    for state, count in troubled.filter(_UNREAD_NEWS).order_by("state").values_list("state").annotate(Count("id")):
        sentence = f"Nobody was told of {count:,} item{'s' if count > 1 else ''}. {UNREAD.detail}"
        yield "Making notifications", words.STATES[state]._replace(sentence=sentence)


def _operators_mistake() -> Words | None:
    try:
        operator.mailer()
    except ImproperlyConfigured as error:
        return Words("Set up wrongly", "failure", str(error))
    return None


def _troubled(tenant_id: UUID) -> QuerySet[Delivery]:
    return Delivery.objects.filter(tenant=tenant_id, state__in=Delivery.TROUBLED).order_by("-created_at")
