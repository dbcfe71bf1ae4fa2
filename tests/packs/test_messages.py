"""The management pack's messages to colleagues, through the engine to the fakes of Slack and Twilio."""

import re

import pytest

from connectors.fakes.faults import Fault
from decisions.models import Decision, Escalation
from org.models import Fact
from tests.support.desk import SURE, fresh, reversal_of
from tests.support.messengers import slack, twilio  # noqa: F401

EMPLOYEE, PHONE = "employee@acme.test", "+15005550009"
FIVE = [f"{name}@acme.test" for name in ("accountant", "admin", "auditor", "colleague", "employee")]
RETRACTED, APOLOGY = "Retracted. This message no longer stands:\n", "Please ignore that message. It was my mistake."


@pytest.fixture
def chat(desk, time_machine, install_pack, slack):  # noqa: F811
    time_machine.move_to("2030-01-07T09:00:00Z", tick=True)
    desk.file["budgets"] = {"quotas": {"chat": {"calls": 1_000, "per": "PT1M"}}}
    install_pack(chat=slack.entry, records={"kind": "records"})
    return slack


def sent(desk, action, to=EMPLOYEE, text="How is it going?", **fields):
    return desk.answer(desk.propose(action, {"to": to, "text": text}, **fields))


def texts(chat, where=EMPLOYEE):
    return [message["text"] for message in chat.to(where)]


@pytest.mark.spec_row("brief.send", "checkin.ask", "chase.internal")
def test_a_message_is_sent_once_then_retracted_in_sight_and_corrected(desk, chat, settings):
    for action, to in zip(("brief.send", "checkin.ask", "chase.internal", "notice.chat"), FIVE, strict=False):
        chat.fail_next(Fault.LOSE_REPLY, None, Fault.LOSE_REPLY)  # the message, its retraction, and the correction
        decision = sent(desk, action, to)
        assert (decision.state, texts(chat, to)) == ("verified", ["How is it going?"])
        assert chat.to(to)[0].words.endswith(f"/decisions/{decision.id}|See the receipt>")
        chat.say(to, "Why do you ask?")

        desk.answer(decision, "undo")

        message, correction = chat.to(to)
        assert (reversal_of(decision).state, message.words) == ("verified", RETRACTED + "How is it going?")
        assert correction["thread_ts"] == message["ts"]
        assert correction.words == f"{APOLOGY}\n<{settings.SAYSO_URL}/decisions/{decision.id}|See the receipt>"
    assert [effect.kind for effect in chat.effects] == ["message", "update", "message"] * 4


def test_chases_earn_their_way_keep_to_their_limits_and_are_judged_by_the_response(desk, chat):
    answered, disliked, ignored = (sent(desk, "chase.internal", to, **SURE) for to in FIVE[:3])
    chat.say(FIVE[0], "On it")
    chat.react(FIVE[1], chat.to(FIVE[1])[0], "-1")

    alone = [desk.propose("chase.internal", {"to": FIVE[3], "text": f"PR {n}?"}, **SURE).state for n in range(4)]
    assert (alone, len(chat.to(FIVE[3]))) == (["verified"] * 3 + ["deferred"], 3)

    chat.guests.add("guest@host.test"), chat.deactivated.add(EMPLOYEE), chat.strangers.add("nobody@acme.test")
    for to in ("guest@host.test", EMPLOYEE, "nobody@acme.test"):
        assert desk.propose("chase.internal", {"to": to, "text": "Well?"}, **SURE).state == "denied"
    assert len(chat.received) == 6

    desk.wait(days=1, minutes=1)
    assert [fresh(each).outcome for each in (answered, disliked, ignored)] == ["positive", "negative", "unknown"]


@pytest.mark.spec_row("feedback.concern", "feedback.praise")
def test_retracted_feedback_stays_in_sight_in_slack_and_among_the_facts(desk, chat):
    for action, to in (("feedback.concern", FIVE[0]), ("feedback.praise", FIVE[1])):
        decision = sent(desk, action, to, "About last week")
        noted = Decision.objects.get(action="memory.annotate", subject=to)
        assert (noted if noted.closed else desk.answer(noted)).state == "verified"

        desk.answer(decision, "undo")

        assert texts(chat, to) == [RETRACTED + "About last week", APOLOGY]
        assert Fact.objects.get(person__email=to, text="About last week").retracted_at


def test_a_concern_needs_more_confidence_than_praise_to_go_alone(desk, chat):
    desk.apply(budgets={"outreach": {"per_person_day": 10}})
    states = {}
    for action in ("feedback.praise", "feedback.concern"):
        for number in range(3):
            sent(desk, action, text=f"Note {number}", **SURE)
        states[action] = desk.propose(action, {"to": EMPLOYEE, "text": "Note"}, **SURE | {"self_confidence": 0.8})

    assert [each.state for each in states.values()] == ["verified", "awaiting_human"]
    assert "The agent is less sure than a rule asks." in states["feedback.concern"].reasons


def test_a_text_is_found_after_a_lost_reply_and_corrected_and_a_lost_one_goes_to_a_person(desk, install_pack, twilio):  # noqa: F811
    install_pack(sms=twilio.entry)
    twilio.fail_next(Fault.LOSE_REPLY, None, Fault.LOSE_REQUEST)
    decision = sent(desk, "notice.sms", PHONE, "You are on at 7.")
    desk.answer(decision, "undo")

    lost = sent(desk, "notice.sms", PHONE, "You are on at 7.")
    desk.wait(minutes=6, steps=2)

    assert [each.state for each in (decision, reversal_of(decision), fresh(lost))] == [*["verified"] * 2, "failed_safe"]
    assert [each["Body"].partition("\nRef ")[0] for each in twilio.received] == [
        "You are on at 7.",
        "Please ignore this earlier text, which was my mistake: You are on at 7.",
    ]


@pytest.mark.spec_row("announcement.post")
def test_an_announcement_is_held_and_is_deleted_and_corrected_if_outsiders_came_in(desk, chat):
    def announce(text):
        return desk.propose("announcement.post", {"channel": channel, "text": text})

    channel = chat.add_channel("team")
    good = desk.answer(announce("We ship on Friday."))
    assert (good.state, chat.received) == ("holding", [])
    assert desk.answer(good, "now").state == "verified"

    chat.fail_next(Fault.SIDE_EFFECT)
    leaked = desk.answer(desk.answer(announce("Prices rise in May.")), "now")

    assert leaked.state == "compensated"
    assert [effect.kind for effect in chat.effects] == ["message", "message", "delete", "message"]
    assert chat.made("delete") == chat.made("message")[1:2]
    assert texts(chat, channel)[2].startswith("I removed an announcement")
    assert announce("Anything").reasons == ["The channel is shared with another organisation."]


@pytest.mark.spec_row("message.group.announce")
def test_a_group_message_that_reaches_three_of_five_is_retried_corrected_and_deferred(desk, chat):
    """EC-PIPE-008."""
    chat.errors_for = dict.fromkeys(FIVE[3:], "messages_tab_disabled")
    urgency = {"deadline": "2030-01-07T12:00:00Z"}
    group = desk.answer(sent(desk, "message.group.announce", FIVE, "We close at noon.", urgency=urgency), "now")
    assert (group.state, len(chat.writes), len(chat.received)) == ("verifying", 5, 3)

    desk.wait(minutes=3, steps=3)

    correction = texts(chat, FIVE[0])[1]
    assert re.fullmatch(r"This has not reached (colleague, employee|employee, colleague), so .*", correction)
    assert fresh(group).state == "compensated"
    assert [texts(chat, to) for to in FIVE] == [["We close at noon.", correction]] * 3 + [[]] * 2
    assert len(chat.writes) == 5 + 2 + 3
    waiting = Decision.objects.filter(closed_at=None)
    assert sorted((each.params["to"], each.state) for each in waiting) == [(to, "deferred") for to in FIVE[3:]]
    assert Escalation.objects.get(decision=group, settled_at=None).level == "E1"

    chat.errors_for.clear()
    desk.wait(hours=1)
    assert [texts(chat, to) for to in FIVE[3:]] == [["We close at noon."]] * 2
    assert len(chat.received) == 8

    desk.wait(days=1, minutes=1)
    assert [each.outcome for each in Decision.objects.filter(action="notice.chat", state="verified")] == [
        "positive"
    ] * 5
