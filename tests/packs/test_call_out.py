"""The shift agent's fill of a call-out, from the text message to the outcome label."""

import pytest

from decisions.models import Decision, Escalation
from inbox.models import NotificationPreferences
from inbox.notifications.courier import Courier
from tests.packs.kitchen import DANA, LABEL, LUIS, MARCO, PHONES, january, kitchen  # noqa: F401
from tests.support.desk import SURE, fresh
from tests.support.runs import deliver, event_url

SAM, SAMS_PHONE, MANAGERS_PHONE = "sam@acme.test", "+14165550104", "+14165550105"
QUESTION = f"Can you cover {LABEL}? Reply YES 601 or NO. We will confirm by text."


def text(kitchen, phone, words):  # noqa: F811
    body, headers = kitchen.sms.event(kitchen.sms.reply(phone, words), event_url(kitchen.desk, "sms"))
    assert deliver(kitchen.desk, "sms", body, headers).status_code < 300


def by_the_agent(action):
    return list(Decision.objects.filter(agent__name="shift-agent", action=action).order_by("id"))


def earn(kitchen, *, fills):  # noqa: F811
    """A manager confirms the first three of each kind."""
    desk = kitchen.desk
    kitchen.schedule.add_user(SAM, "Sam Park", SAMS_PHONE, role="Server")
    for hour in (11, 13, 15):
        offer = {"shift": kitchen.schedule.add_shift(None, january(11, hour), 1, role="Server"), "to": SAM}
        assert desk.answer(desk.propose("shift.callout.ask", offer, **SURE)).state == "verified"
        if fills:
            kitchen.sms.reply(SAMS_PHONE, "yes")
            desk.answer(desk.propose("shift.callout.fill", offer, **SURE))
    kitchen.schedule.effects.clear()


def test_dana_says_yes_gets_the_shift_with_nobody_asked_and_clocks_in(desk, kitchen):  # noqa: F811
    desk.grant("hris.write.sick", "notice.sms")
    earn(kitchen, fills=True)

    text(kitchen, PHONES[MARCO], "can't make the 7am, sick")

    [fill], [sick] = by_the_agent("shift.callout.fill"), by_the_agent("hris.write.sick")
    assert (kitchen.texts(DANA), fill.state, sick.state, kitchen.assignee) == ([QUESTION], "deferred", "holding", MARCO)

    kitchen.wait_until(january(11, 5, 47))
    text(kitchen, PHONES[DANA], "yes")
    assert (fresh(fill).state, fresh(fill).policy_class) == ("holding", "AUTONOMOUS")
    desk.wait(minutes=2, seconds=1)

    assert (fresh(fill).state, fresh(fill).scores["blast_radius"]["band"]) == ("verified", "medium")
    assert kitchen.schedule.made("assignment") == [{"shift": kitchen.shift, "email": DANA}]
    assert kitchen.texts(DANA) == [QUESTION, f"You are now on {LABEL}."]
    assert (kitchen.texts(MARCO), kitchen.texts(LUIS)) == ([f"You are off {LABEL}. Dana Lee has it."], [])

    kitchen.schedule.add_punch(DANA, january(11, 6, 58))
    kitchen.wait_until(january(11, 7, 14))
    assert fresh(fill).outcome == ""
    assert [(each["day"], each["amount"]) for each in kitchen.hris.made("time_off")] == [("2030-01-11", 8)]
    kitchen.wait_until(january(11, 7, 16))
    assert fresh(fill).outcome == "positive"

    desk.wait(days=1)
    assert (fresh(sick).state, fresh(sick).outcome) == ("verified", "positive")
    assert not Decision.objects.filter(agent__name="shift-agent", asked=True).exists()


@pytest.mark.parametrize(("dana_says", "luis_clocks_in"), [("Sorry, no", True), (None, False)])
def test_without_dana_luis_would_be_in_overtime_so_the_manager_decides(desk, kitchen, dana_says, luis_clocks_in):  # noqa: F811
    earn(kitchen, fills=False)
    NotificationPreferences.objects.create(person=desk.person("lead"), phone=MANAGERS_PHONE)
    desk.file["notifications"] = {"sms": "sms", "defaults": {"channels": ["sms"]}}
    desk.grant("overtime.assign")  # which can't stand in for the manager
    courier = Courier()
    courier.wake()

    text(kitchen, PHONES[MARCO], "I can't come in today")
    if dana_says:
        text(kitchen, PHONES[DANA], dana_says)
    else:
        desk.wait(minutes=9)
        assert kitchen.texts(LUIS) == []
        desk.wait(minutes=1, seconds=1)
    assert ([each.state for each in by_the_agent("shift.callout.fill")], kitchen.texts(LUIS)) == (
        ["withdrawn"],
        [QUESTION],
    )
    text(kitchen, PHONES[LUIS], "Yes 601")
    courier.wake()

    [overtime] = by_the_agent("overtime.assign")
    assert (overtime.state, overtime.gate, overtime.route["expiry_s"]) == ("awaiting_human", "managers", 4 * 3_600)
    assert "3.5 hours of overtime" in overtime.intent and kitchen.schedule.writes == []
    [to_manager] = kitchen.sms.to(MANAGERS_PHONE)
    assert to_manager["Body"].endswith(f"/decisions/{overtime.id}")

    desk.answer(desk.answer(overtime), "now")
    assert kitchen.schedule.made("assignment") == [{"shift": kitchen.shift, "email": LUIS}]
    if luis_clocks_in:
        kitchen.schedule.add_punch(LUIS, january(11, 7, 2))
    kitchen.wait_until(january(11, 7, 16))
    assert fresh(overtime).outcome == ("positive" if luis_clocks_in else "negative")
    assert kitchen.hris.writes == []


def test_a_text_in_doubt_and_a_shift_that_nobody_takes_go_to_the_manager(desk, kitchen):  # noqa: F811
    earn(kitchen, fills=False)
    kitchen.schedule.add_shift(DANA, january(11, 18), 2)
    text(kitchen, "+14165550199", "sick")  # a stranger
    text(kitchen, PHONES[MARCO], "Not sick any more, see you at 7")
    assert by_the_agent("shift.callout.ask") == []

    text(kitchen, PHONES[MARCO], "Calling out after all")
    text(kitchen, PHONES[DANA], "can't make it")  # which is no call-out from her own shift
    desk.wait(minutes=10, seconds=1)
    text(kitchen, PHONES[LUIS], "no")

    assert [each.params["shift"] for each in by_the_agent("shift.callout.ask")] == [kitchen.shift] * 2
    told = [each.summary for each in Escalation.objects.filter(kind="no_candidate").order_by("opened_at")]
    assert [line.split(" Line cook")[0] for line in told] == [
        "Marco Bianchi may be calling out of",
        "Dana Lee may be calling out of",
        "Nobody has taken",
    ]
    assert (kitchen.assignee, kitchen.schedule.writes) == (MARCO, [])
