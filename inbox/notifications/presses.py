"""A press on a card's button. It makes no call, so that Slack has its answer within three seconds."""

from datetime import datetime
from typing import Annotated, Literal
from uuid import UUID, uuid5

from django.db import OperationalError, connection, transaction
from pydantic import BaseModel, BeforeValidator, Field

from decisions import responses
from decisions.models import Response
from decisions.refusals import AlreadyAnswered, NotAllowed, Refusal, Unavailable
from inbox.models import Delivery, Handled
from inbox.notifications import blocks, cards, outbox
from org.models import Tenant
from policy import masks
from policy.notifications import Medium

LONGEST_WAIT_FOR_A_LOCK = "1500ms"


class _User(BaseModel):
    id: Annotated[str, Field(pattern=r"^[A-Z0-9]{1,100}$")]


class _Button(BaseModel):
    action_id: Literal["approve", "reject"]
    value: Annotated[tuple[UUID, str], BeforeValidator(lambda given: str(given).split())]  # the card and the digest


class Press(BaseModel):
    type: Literal["block_actions"]
    user: _User
    actions: tuple[_Button]


def take(tenant: Tenant, name: str, stamp: str, press: Press, signature: str, now: datetime) -> None:
    """The caller has checked that the connection of that name and stamp signed it."""
    with transaction.atomic():
        # Or a copy of the request could bring back an approval that was revoked meanwhile.
        if not Handled.objects.get_or_create(id=uuid5(tenant.id, signature), defaults={"at": now})[1]:
            return
        card = Delivery.objects.filter(
            pk=press.actions[0].value[0], tenant=tenant, purpose=Delivery.Purpose.CARD, connection=name, stamp=stamp
        ).first()
        try:
            _respond(card, press)
        except Refusal as refusal:
            # After a double tap, "Not recorded" would send someone off to pay by hand.
            said = str(refusal) if isinstance(refusal, AlreadyAnswered) else f"Not recorded. {refusal}"
            if card:
                outbox.outdate(Delivery.objects.filter(pk=card.pk), now)
            Delivery.objects.create(
                tenant=tenant,
                purpose=Delivery.Purpose.REPLY,
                medium=Medium.SLACK,
                connection=name,
                address=press.user.id,
                content={"text": blocks.inert(masks.masked_text(said))},
                created_at=now,
                due_at=now,
            )


def _respond(card: Delivery | None, press: Press) -> None:
    if card is None or card.person is None or card.decision_id is None:
        raise Refusal("That card is out of date. Open the request in Sayso.")
    if card.address != press.user.id:
        raise NotAllowed("That card was sent to someone else.")
    shown = cards.card_for(card.person, card.decision_id)
    if shown is None:
        raise NotAllowed(cards.NOT_THEIRS)
    [button] = press.actions
    kind = Response.Kind(button.action_id)
    if kind == Response.Kind.APPROVE and shown.why_not_here:
        raise NotAllowed(shown.why_not_here)
    try:
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SELECT set_config('lock_timeout', %s, true)", [LONGEST_WAIT_FOR_A_LOCK])
            responses.respond(
                card.person, card.decision_id, responses.Answer(kind, button.value[1], Response.Channel.SLACK)
            )
    except OperationalError:
        raise Unavailable("Sayso is busy with this one. Press again.") from None
