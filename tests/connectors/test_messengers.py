"""What notifications ask of Slack, Twilio and webhooks, each against its fake."""

from datetime import timedelta

import pytest
from django.utils import timezone
from pydantic import ValidationError

from connectors import kinds
from connectors.fakes.faults import Fault
from connectors.fakes.wire import Reply
from connectors.guard import Guard
from connectors.interface import Outcome
from connectors.registry import parse_settings
from connectors.slack.fake import FakeSlack

BLOCKS = [{"type": "section", "text": {"type": "plain_text", "text": "Hello"}}]
THROTTLED = Reply(429, {}, {"Retry-After": "120"})
SENDS = {
    "slack": lambda transport: transport.post(FakeSlack.user("lead@acme.test"), "Hello", BLOCKS),
    "twilio": lambda transport: transport.send("+15005550009", "Hello"),
    "receiver": lambda transport: transport.send({"type": "hello", "data": "é"}, key="k1", now=timezone.now()),
}
each_provider = pytest.mark.parametrize("name", SENDS)


def transport_to(fake, hosts=("127.0.0.1",), **changes):
    settings = parse_settings(fake.entry | changes)
    return kinds.named(settings.kind).connector(settings, Guard.allowing(hosts))


@each_provider
@pytest.mark.parametrize(
    ("fault", "outcome", "arrived"),
    [(Fault.LOSE_REPLY, Outcome.UNKNOWN, 1), (Reply(500), Outcome.UNKNOWN, 0), (THROTTLED, Outcome.NOT_APPLIED, 0)],
)
def test_a_fault_is_reported_and_never_retried(request, name, fault, outcome, arrived):
    fake = request.getfixturevalue(name)
    fake.fail_next(fault)

    written = SENDS[name](transport_to(fake))

    assert (written.outcome, len(fake.calls), len(fake.received)) == (outcome, 1, arrived)
    assert written.retry_after == (timedelta(minutes=2) if fault is THROTTLED else None)


@each_provider
def test_the_guard_refuses_an_unlisted_private_address(request, name):
    fake = request.getfixturevalue(name)

    assert "SAYSO_PRIVATE_HOSTS" in SENDS[name](transport_to(fake, hosts=())).detail
    assert fake.calls == []


@pytest.mark.parametrize(
    ("reply", "outcome", "retryable"),
    [
        ({"ok": False, "error": "channel_not_found"}, Outcome.NOT_APPLIED, False),
        ({"ok": False, "error": "ratelimited"}, Outcome.NOT_APPLIED, True),
        ({"ok": False, "error": "internal_error"}, Outcome.UNKNOWN, False),
        ([], Outcome.UNKNOWN, False),
    ],
)
def test_slacks_errors_come_inside_a_200(slack, reply, outcome, retryable):
    slack.fail_next(Reply(200, reply))

    written = SENDS["slack"](transport_to(slack))

    assert (written.outcome, written.retryable) == (outcome, retryable)


def test_slack_finds_a_member_then_posts_and_updates(slack):
    transport = transport_to(slack)

    where = transport.post(transport.find_user("lead@acme.test").value, "Old", BLOCKS).reply
    transport.update(where["channel"], where["ts"], "<!channel> & co", BLOCKS)

    assert [message["text"] for message in slack.to("lead@acme.test")] == ["&lt;!channel&gt; &amp; co"]
    assert transport_to(slack, token="revoked").find_user("lead@acme.test").detail == "Slack refused it (invalid_auth)."


def test_twilio_queues_a_message_or_names_its_error(twilio):
    assert SENDS["twilio"](transport_to(twilio)).outcome == Outcome.PENDING
    SENDS["twilio"](transport_to(twilio, sender="MG" + "1" * 32))
    refused = transport_to(twilio).send(twilio.NO_SUCH_NUMBER, "Hello")

    assert [set(message) - {"To", "Body"} for message in twilio.received] == [{"From"}, {"MessagingServiceSid"}]
    assert (refused.detail, refused.retryable) == ("Twilio refused it (error 21211).", False)


def test_the_reference_library_verifies_a_webhook(receiver):
    assert SENDS["receiver"](transport_to(receiver)).outcome == Outcome.APPLIED
    assert (len(receiver.calls), receiver.received) == (1, [{"type": "hello", "data": "é", "id": "k1"}])


def test_a_receiver_that_still_has_the_old_secret_is_served_while_that_is_kept(receiver):
    new, old = "whsec_" + "A" * 32, receiver.SECRET
    overlaps = [{"secret": new, "old_secret": old}, {"secret": old, "old_secret": new}, {"secret": new}]

    outcomes = [SENDS["receiver"](transport_to(receiver, **secrets)).outcome for secrets in overlaps]

    assert [each == Outcome.APPLIED for each in outcomes] == [True, True, False]


def test_a_webhook_may_be_tried_again_until_its_receiver_is_gone(receiver):
    receiver.fail_next(Reply(404), Reply(410))

    assert [SENDS["receiver"](transport_to(receiver)).retryable for _ in range(2)] == [True, False]


@pytest.mark.parametrize(
    ("entry", "place"),
    [
        ({"kind": "slack", "token": "hunter2\r\nX: y"}, "token"),
        ({"kind": "webhook", "url": "http://127.0.0.1/", "secret": "whsec_hunter2"}, "secret"),
        ({"kind": "twilio", "account_sid": "../hunter2", "auth_token": "t", "sender": "+15005550006"}, "account_sid"),
        ({"kind": "smtp", "url": "smtp://me:hunter2@127.0.0.1", "sender": "a@acme.test"}, "url"),
        ({"kind": "smtp", "url": "smtp://[1.2]", "sender": "a@acme.test"}, "url"),
        ({"kind": "smtp", "url": "smtp://127.0.0.1", "sender": "a@acme.test\nBcc: hunter2@acme.test"}, "sender"),
    ],
)
def test_a_bad_setting_is_named_and_not_quoted(entry, place):
    with pytest.raises(ValidationError) as error:
        parse_settings(entry)

    assert [found["loc"] for found in error.value.errors()] == [(place,)]
    assert "hunter2" not in str(error.value.errors())
