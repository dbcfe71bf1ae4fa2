"""A number is used only once its holder has typed in a code that was sent to it."""

from datetime import datetime, timedelta

from django.db import transaction
from django.utils.crypto import constant_time_compare, salted_hmac

from decisions.refusals import Refusal
from inbox.models import Delivery, NotificationPreferences
from inbox.notifications.preferences import TooMany, own_preferences
from inbox.notifications.reach import Reach
from org.locks import lock_for
from org.models import Person
from policy.notifications import Medium

CODE_LASTS = timedelta(minutes=10)
MOST_GUESSES = 5
# In a day. The code is the one text that can reach a stranger.
MOST_CODES_PER_PERSON, MOST_CODES_PER_NUMBER, MOST_CODES_PER_TENANT = 5, 3, 100


def send_code(person: Person, number: str, now: datetime) -> None:
    reach = Reach.of(person)
    if not reach.section.sms:
        raise Refusal("Text messages are not set up here.")
    with transaction.atomic():
        lock_for("texted codes", person.tenant_id)  # two of the limits are shared between people
        own = own_preferences(person.id)
        today = Delivery.objects.filter(
            tenant=person.tenant_id, purpose=Delivery.Purpose.CODE, created_at__gt=now - timedelta(days=1)
        )
        if (
            today.filter(person=person).count() >= MOST_CODES_PER_PERSON
            or today.filter(address=number).count() >= MOST_CODES_PER_NUMBER
            or today.count() >= MOST_CODES_PER_TENANT
        ):
            raise TooMany("Too many codes have been sent in the last 24 hours. Try again tomorrow.")
        own.challenge, own.guesses = reach.queue(Medium.SMS, Delivery.Purpose.CODE, now, address=number), 0
        own.save()


def open_challenge(own: NotificationPreferences, now: datetime) -> Delivery | None:
    is_open = own.challenge and now - own.challenge.created_at <= CODE_LASTS and own.guesses < MOST_GUESSES
    return own.challenge if is_open else None


def confirm(person: Person, code: str, now: datetime) -> None:
    with transaction.atomic():
        own = own_preferences(person.id)
        challenge = open_challenge(own, now)
        if challenge is None:
            raise Refusal("That code has expired. Ask for a new one.")
        own.guesses += 1
        if is_right := constant_time_compare(code, _code(challenge)):
            own.phone, own.challenge = challenge.address, None
        own.save()
    if not is_right:
        raise Refusal("That is not the code." + ("" if open_challenge(own, now) else " Ask for a new one."))


def forget(person: Person) -> None:
    NotificationPreferences.objects.filter(person=person).update(phone="", challenge=None)


def message_with_code(challenge: Delivery) -> str:
    return f"Your Sayso code is {_code(challenge)}. If you did not ask for it, ignore this."


def _code(challenge: Delivery) -> str:
    """Worked out from the install's key, so that the database never holds it."""
    mac = salted_hmac("inbox.phone", str(challenge.id), algorithm="sha256")
    return f"{int.from_bytes(mac.digest()) % 10**6:06}"
