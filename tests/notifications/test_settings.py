"""/settings/notifications."""

import re
import threading
from contextlib import suppress
from functools import partial

import pytest
from django.utils import timezone

from inbox import restoring
from inbox.models import Delivery, NotificationPreferences
from inbox.notifications import phones
from inbox.notifications.preferences import TooMany
from inbox.notifications.reach import Reach
from tests.notifications.conftest import SETTINGS
from tests.org.people import PASSWORD
from tests.support.browser import assert_accessible, assert_no_sideways_scroll, sign_in
from tests.support.racing import race

NUMBER = "+15005550009"


def code_at(twilio):
    return re.search(r"\d{6}", twilio.received[-1]["Body"])[0]


def test_a_number_is_texted_only_once_its_code_comes_back(desk, post, twilio):
    post.use("sms", twilio)
    post.choose("lead")
    post.submit("lead", "phone", number="+1 (500) 555-0009")
    desk.refund()
    post.deliver()
    assert [message["To"] for message in twilio.received] == [NUMBER]

    assert "That code has expired" in post.submit("colleague", "code", code=code_at(twilio)).text
    assert "Your number is confirmed" in post.submit("lead", "code", code=code_at(twilio)).text
    order, decision = desk.refund(cents=500)
    post.deliver()

    [text] = [message["Body"] for message in twilio.received[1:]]
    assert text.startswith("Sayso: Needs a decision: Refund an order, $5.00. Due ") and text.endswith(str(decision.id))
    assert order not in text

    post.submit("lead", "forget")
    desk.refund()
    post.deliver()
    assert len(twilio.received) == 2


@pytest.mark.parametrize(("guesses", "minutes"), [(5, 0), (0, 11)])
def test_a_code_lasts_ten_minutes_and_five_guesses(desk, post, twilio, guesses, minutes):
    post.use("sms", twilio)
    post.submit("lead", "phone", number=NUMBER)
    post.deliver()
    for _ in range(guesses):
        assert "That is not the code" in post.submit("lead", "code", code="nope").text
    desk.skip(minutes=minutes)

    assert post.submit("lead", "code", code=code_at(twilio)).status_code == 400
    assert NotificationPreferences.objects.get().phone == ""


def test_a_restore_ends_a_code(post, twilio):
    post.use("sms", twilio)
    post.submit("lead", "phone", number=NUMBER)
    post.deliver()

    restoring.quarantine(timezone.now())

    assert "That code has expired" in post.submit("lead", "code", code=code_at(twilio)).text


def test_codes_are_limited_for_a_number_and_for_a_person(post, twilio):
    post.use("sms", twilio)

    to_one = [post.submit(who, "phone", number=NUMBER).status_code for who in ("lead", "lead", "owner", "admin")]
    by_one = [post.submit("lead", "phone", number=f"+1500555010{last}").status_code for last in range(4)]
    post.deliver()

    assert to_one == by_one == [200, 200, 200, 429]
    assert len(twilio.received) == 6


def test_a_tenant_is_texted_a_hundred_codes_a_day(desk, other_desk, post, twilio):
    post.use("sms", twilio)
    for tenant, count in ((desk.tenant, 99), (other_desk.tenant, 100)):
        earlier = {"tenant": tenant, "medium": "sms", "purpose": Delivery.Purpose.CODE, "created_at": timezone.now()}
        Delivery.objects.bulk_create(Delivery(address=f"+1500555{n:04}0", **earlier) for n in range(count))

    last, refused = (post.submit(who, "phone", number=NUMBER) for who in ("lead", "owner"))
    post.deliver()

    assert (last.status_code, refused.status_code, len(twilio.received)) == (200, 429, 1)
    assert "Too many codes" in refused.text
    desk.skip(days=1, seconds=1)
    assert post.submit("owner", "phone", number=NUMBER).status_code == 200


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(("locked", "codes"), [(True, 1), (False, 2)], ids=["locked", "control"])
def test_two_people_cannot_both_have_the_last_code(desk, post, twilio, monkeypatch, locked, codes):
    post.use("sms", twilio)
    counted, queue = threading.Barrier(2), Reach.queue

    def queue_together(*args, **kwargs):
        with suppress(threading.BrokenBarrierError):
            counted.wait(0.7 if locked else 20)
        return queue(*args, **kwargs)

    def ask(person):
        with suppress(TooMany):
            phones.send_code(person, NUMBER, timezone.now())

    monkeypatch.setattr(phones, "MOST_CODES_PER_TENANT", 1)
    monkeypatch.setattr(Reach, "queue", queue_together)
    if not locked:
        monkeypatch.setattr(phones, "lock_for", lambda topic, tenant_id: None)

    race(*(partial(ask, desk.person(who)) for who in ("lead", "owner")))

    assert Delivery.objects.count() == codes


def test_a_test_goes_to_each_channel_and_is_limited(desk, post, mail, slack):
    post.use("slack", slack)

    statuses = [post.submit("employee", "test").status_code for _ in range(6)]
    post.deliver()

    assert statuses == [200] * 5 + [429]
    assert (len(mail.to("employee@acme.test")), len(slack.to("employee@acme.test"))) == (5, 5)


@pytest.mark.parametrize(
    ("do", "fields", "complaint"),
    [
        ("habits", {"digest": 0, "remind_before": 0, "quiet_from": "21:00"}, "Give both times"),
        ("habits", {"digest": 0, "remind_before": 0, "quiet_from": "9:00", "quiet_until": "09:00"}, "another time"),
        ("habits", {"digest": 7, "remind_before": 0}, "Select a valid choice"),
        ("habits", {"digest": 0, "remind_before": 0, "tenant": "other"}, "another organisation"),
        ("phone", {"number": "555 0009"}, "with a plus and the country code"),
        ("test", {}, "nothing to test"),
        ("dance", {}, ""),
    ],
)
def test_bad_input_is_explained_and_changes_nothing(post, twilio, do, fields, complaint):
    post.use("sms", twilio)

    response = post.submit("lead", do, **fields)

    assert (response.status_code, complaint in response.text) == (400, True)
    assert not NotificationPreferences.objects.exists()


def test_a_person_sets_it_all_up_on_a_phone(desk, post, mail, twilio, open_tab):
    post.use("sms", twilio)
    login = desk.person("lead").login
    login.set_password(PASSWORD)
    login.save()
    tab = open_tab(viewport={"width": 375, "height": 740})
    sign_in(tab, "lead@acme.test", PASSWORD)
    tab.goto(SETTINGS)

    tab.get_by_label("Mobile number").fill(NUMBER)
    tab.get_by_role("button", name="Send a code").click()
    tab.get_by_label("Code", exact=True).wait_for()
    post.deliver()
    for scheme in ("light", "dark"):
        tab.emulate_media(color_scheme=scheme, reduced_motion="reduce")
        assert_accessible(tab)
    assert_no_sideways_scroll(tab)
    tab.get_by_label("Code", exact=True).fill(code_at(twilio))
    tab.get_by_role("button", name="Confirm").click()
    tab.get_by_label(f"To {NUMBER}").check()
    tab.get_by_role("button", name="Save").click()
    tab.get_by_text("Saved.").wait_for()
    tab.get_by_role("button", name="Send a test").click()
    tab.get_by_text("A test is on its way").wait_for()
    post.deliver()

    tab.get_by_text("Accepted").nth(2).wait_for()
    assert (len(mail.received), len(twilio.received)) == (1, 2)
