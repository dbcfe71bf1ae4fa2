import pytest

from decisions import settling
from receipts.reading import opened
from tests.support.desk import fresh


@pytest.fixture
def ready(desk):
    return desk.answer(desk.propose("script.run", {"name": "reindex"}))


def post(desk, decision, verb, **body):
    return desk.call("bot", "POST", f"/decisions/{decision.id}/{verb}", body)


def test_a_tool_is_granted_once_and_its_receipt_says_who_ran_it(desk, ready):
    granted = post(desk, ready, "claim")

    assert granted.json() == {"params": {"name": "reindex"}, "key": str(ready.id)}
    assert post(desk, ready, "claim").status_code == 409
    assert post(desk, ready, "report", result="applied").json()["state"] == "reported"
    assert post(desk, ready, "report", result="applied").status_code == 200
    assert post(desk, ready, "report", result="not_applied").status_code == 409
    assert opened(fresh(ready).receipt)["action"]["mode"] == "cooperative"


def test_nothing_is_granted_before_approval_or_for_an_enforced_action(desk):
    waiting = desk.propose("script.run", {"name": "x"})
    _, enforced = desk.refund()
    desk.respond(enforced, "approve")

    for decision in (waiting, enforced):
        assert post(desk, decision, "claim").status_code == 409
        assert post(desk, decision, "report", result="applied").status_code == 409


def test_a_lost_grant_is_given_again_only_to_the_same_claim_id(desk, ready):
    statuses = [
        post(desk, ready, "claim", claim_id=name).status_code for name in ("first-try", "first-try", "intruder")
    ]

    assert statuses == [200, 200, 409]


def test_a_claim_is_checked_again(desk, ready):
    desk.apply(rules=[{"id": "freeze", "actions": ["script.*"], "class": "DENY", "reason": "Audit."}])

    assert (post(desk, ready, "claim").status_code, fresh(ready).state) == (409, "withdrawn")


def test_an_unclaimed_approval_expires(desk, ready):
    desk.skip(hours=4)

    assert (post(desk, ready, "claim").status_code, fresh(ready).state) == (409, "awaiting_human")


def test_silence_is_unknown_and_a_late_report_still_counts(desk, ready):
    post(desk, ready, "claim")

    desk.wait(minutes=5)
    assert fresh(ready).state == "outcome_unknown"
    desk.wait(minutes=5)
    assert fresh(ready).state == "failed_safe"

    assert post(desk, ready, "report", result="applied").json()["state"] == "reported"
    assert not ready.escalations.filter(settled_at=None)


def test_one_tool_at_a_time_holds_a_target(desk, ready):
    desk.apply(actions={"script.stop": desk.file["actions"]["script.run"]})
    second = desk.answer(desk.propose("script.stop", {"name": "reindex"}))
    post(desk, ready, "claim")

    assert post(desk, second, "claim").status_code == 409
    post(desk, ready, "report", result="not_applied")
    assert post(desk, second, "claim").status_code == 200


@pytest.mark.parametrize(
    ("resolution", "state", "open_items"), [("check_again", "reported", 0), ("did_not_happen", "failed", 1)]
)
def test_a_report_that_crosses_with_a_persons_settlement_still_counts(desk, ready, resolution, state, open_items):
    post(desk, ready, "claim")
    desk.wait(minutes=10, steps=2)
    settling.settle(desk.person("lead"), ready.escalations.get(), settling.Resolution(resolution), "Looked.")

    assert post(desk, ready, "report", result="applied").json()["state"] == state
    assert ready.escalations.filter(settled_at=None).count() == open_items


def test_a_lost_grant_is_not_given_again_under_halt(desk, ready):
    post(desk, ready, "claim", claim_id="first-try")
    desk.switch("HALT")

    assert post(desk, ready, "claim", claim_id="first-try").status_code == 409


def test_a_repeat_shows_that_the_first_was_only_said_not_to_have_run(desk, ready):
    post(desk, ready, "claim")
    post(desk, ready, "report", result="not_applied")

    assert "was said not to have run" in desk.propose("script.run", ready.params).reasons[-1]
