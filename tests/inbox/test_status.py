import pytest
from redis import ConnectionError

from decisions import pulse
from policy.models import Switch
from tests.inbox import scenes
from tests.inbox.reading import NASTY, assert_inert, read, submit
from tests.support.desk import fresh


def switch(desk, who, level, status=200, **fields):
    form = {"scope": "tenant", "name": "", "seen": "NORMAL", "level": level} | fields
    return submit(desk, who, "/status/switch", status, **form)


def test_pausing_says_who_and_why_lists_what_is_in_flight_and_loses_nothing(desk, time_machine):
    time_machine.move_to("2031-05-05 12:00:00+00:00")
    sent, unsent = scenes.SCENES["verifying"](desk), scenes.refund(desk)

    page = switch(desk, "lead", "HALT", reason="Refunds look doubled")

    assert "Set by Lead at 12:00: Refunds look doubled" in page.text
    assert [f"/decisions/{each.id}" in page.links for each in (sent, unsent)] == [True, False]
    assert "as soon as it is approved, once Sayso resumes." in read(desk, "lead", unsent).text
    assert "Paused. Not sent." in read(desk, "lead", desk.answer(unsent)).text
    assert "$84.00 Paused" in read(desk, "lead", "/activity").text
    assert "1 action is waiting" in read(desk, "lead", "/status").text
    switch(desk, "admin", "NORMAL", seen="HALT")
    desk.work()
    assert fresh(unsent).state == "verified"


def test_what_is_in_flight_for_another_gate_is_counted_and_not_shown(desk):
    scenes.SCENES["verifying"](desk)

    text = read(desk, "accountant", "/status/pause").text

    assert ("1 in flight, not listed here." in text, "order-1" in text) == (True, False)


def test_every_page_says_so_while_a_switch_is_raised_and_only_staff_see_why(desk):
    switch(desk, "lead", "SHADOW", scope="agent", name="tagger", reason="It loops")

    for path, status in (("/inbox", 200), ("/standing", 200), ("/logout", 200), ("/missing", 404)):
        assert "Agent tagger is in practice mode. Set by Lead: It loops" in read(desk, "owner", path, status).text
    text = read(desk, "employee", "/requests").text
    assert ("Agent tagger is in practice mode." in text, "It loops" in text) == (True, False)
    switch(desk, "owner", "NORMAL", scope="agent", name="tagger", seen="SHADOW")
    assert "practice mode" not in read(desk, "owner", "/inbox").text


def test_only_those_who_may_are_offered_pause_and_resume(desk):
    offered = [who for who in ("lead", "auditor", "employee") if "/status/pause" in read(desk, who, "/").links]
    switch(desk, "lead", "HALT")

    assert offered == ["lead"]
    assert ["NORMAL" in read(desk, who, "/status").values("level") for who in ("lead", "admin")] == [False, True]
    assert "Only an owner or admin may lower" in switch(desk, "lead", "NORMAL", 403, seen="HALT").text


def test_an_old_page_cannot_lift_a_colleagues_pause(desk):
    switch(desk, "lead", "HALT")

    assert "This changed while you were reading" in switch(desk, "owner", "CONFIRM_ALL", 409).text
    assert Switch.objects.get().level == "HALT"


def test_a_page_from_another_tenant_changes_nothing(desk, other_desk):
    assert "another organisation" in switch(desk, "owner", "HALT", 409, tenant=other_desk.tenant.id).text
    assert not Switch.objects.exists()


def test_the_switch_of_a_dropped_agent_can_still_be_lowered(desk):
    switch(desk, "lead", "HALT", scope="agent", name="tagger")
    desk.file["agents"].pop()
    desk.apply()

    switch(desk, "owner", "NORMAL", scope="agent", name="tagger", seen="HALT")

    assert not Switch.objects.exists()


@pytest.mark.parametrize(
    ("fields", "status"),
    [
        ({"level": "OFF"}, 400),
        ({"seen": ""}, 400),
        ({"reason": "a\0b"}, 400),
        ({"reason": "x" * 501}, 400),
        ({"scope": "\0"}, 404),
        ({"scope": "agent", "name": "nobody"}, 404),
    ],
)
def test_a_bad_form_moves_no_switch(desk, fields, status):
    switch(desk, "owner", status=status, **{"level": "HALT"} | fields)

    assert not Switch.objects.exists()


def test_a_reason_stays_text(desk):
    assert_inert(switch(desk, "lead", "HALT", reason=NASTY))


def test_the_worker_is_running_stopped_or_out_of_reach_and_pausing_works_regardless(desk, monkeypatch):
    assert "No worker is running. Approved actions wait." in read(desk, "auditor", "/status").text
    pulse.beat()
    assert "Sayso is running." in read(desk, "auditor", "/status").text

    def refuse():
        raise ConnectionError

    monkeypatch.setattr(pulse, "is_beating", refuse)

    assert "Redis does not answer" in switch(desk, "lead", "HALT").text
    assert Switch.objects.exists()


def test_a_connection_shows_its_failures_and_then_its_breaker(desk):
    scenes.deferred(desk)
    assert "shop Failing 1 failure in a row." in read(desk, "lead", "/status").text

    for _ in range(4):
        scenes.deferred(desk)

    assert "shop Down 5 failures in a row." in read(desk, "lead", "/status").text


def test_each_budget_shows_its_use(desk, time_machine):
    time_machine.move_to("2031-05-05 12:00:00+00:00")
    desk.change_action("order.refund", outreach=True)
    desk.apply(
        rules=[{"id": "few", "actions": ["order.*"], "limit": {"count": 1, "per": "PT1H"}, "reason": "Few."}],
        budgets={
            "envelopes": {"refunds": {"actions": ["order.refund"], "total": 9_000, "per": "P30D"}},
            "model": {"per_day": 500},
            "quotas": {"shop": {"calls": 100, "per": "PT1M"}},
        },
    )
    desk.answer(scenes.refund(desk, model_cost=25))

    text = read(desk, "auditor", "/status").text

    assert "Spending on refunds Nearly used $84.00 of $90.00 in the last 30 days" in text
    assert "Model spend $0.25 of $5.00 in the last 24 hours" in text
    assert "Outreach 1 of 28 messages" in text
    assert "Rule few Used up 1 of 1 actions in the last hour" in text
    assert "of 100 calls in the last minute" in text


@pytest.mark.parametrize("path", ["/status", "/status/pause", "/standing", "/standing/new", "/agents", "/requests"])
def test_a_tenant_with_nothing_set_up_has_every_page(client, ada, path):
    type(ada).objects.update(roles=["owner"])
    client.force_login(ada.login)

    assert client.get(path).status_code == 200
