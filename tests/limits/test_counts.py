"""Limits on how many there may be. Each is lowered to one, so that the second is refused."""

from datetime import timedelta
from uuid import uuid4

import pytest
from django.utils import timezone

from decisions import advice, asking
from decisions.disputes import actions as disputes
from decisions.erasure import requesting as erasing
from decisions.erasure.whom import Whom
from decisions.models import Decision, Run
from decisions.refusals import Refusal
from decisions.runs import requesting, starting
from inbox.audit import destinations
from tests.limits.caps import capped
from tests.me.conftest import Staff
from tests.runs.conftest import define, tagging  # noqa: F401
from tests.support.runs import run_now

DAY = timedelta(days=1)


@pytest.fixture
def only_one(monkeypatch):
    def check(module, limit, add, cause):
        monkeypatch.setattr(module, limit, 1)
        add("first")
        with pytest.raises(Refusal, match=cause), capped():
            add("second")

    return check


def test_what_an_employee_starts_is_limited(desk, only_one):
    desk.apply(rules=[{"id": "people", "actions": ["order.tag"], "class": "HUMAN_ONLY", "reason": "By hand."}])
    staff, person = Staff(desk), desk.person("employee")

    only_one(asking, "MOST_A_DAY", lambda text: asking.ask(person, "order.tag", text, timezone.now()), "requests a day")
    only_one(disputes, "MOST_A_DAY", lambda text: disputes.open_dispute(person, staff.note(text), "No."), "disputes a")
    dispute = disputes.Dispute.objects.get()
    only_one(disputes, "MOST_REPLIES", lambda text: disputes.reply(person, dispute, text), "times in one dispute")
    desk.skip(days=1)
    with pytest.raises(Refusal, match="4,000 characters"):
        asking.ask(person, "order.tag", "x" * 4_001, timezone.now())
    with pytest.raises(Refusal, match="4,000 characters"):
        disputes.open_dispute(person, staff.note("third"), "x" * 4_001)
    assert asking.ask(person, "order.tag", "x" * 4_000, timezone.now())


def test_what_an_owner_sets_going_is_limited(desk, only_one):
    owner, now = desk.person("owner"), timezone.now()

    def send_checkpoints(name):
        destinations.add(owner, destinations.Medium.MAIL, f"{name}@acme.test", DAY, now)

    def erase(name):
        erasing.preview(desk.tenant, Whom([f"{name}@customer.test"], [], name), by=owner, now=now)

    only_one(destinations, "MOST", send_checkpoints, "places at most")
    only_one(erasing, "MOST_UNFINISHED", erase, "unfinished erasures")


def test_questions_to_the_expert_are_limited(desk, monkeypatch):
    monkeypatch.setattr(advice, "MOST_QUESTIONS", 1)
    desk.apply(gates={"experts": {"kind": "G5", "reviewers": "leads"}})
    decision = desk.refund()[1]

    first, second = (desk.respond(decision, "consult", reason=text) for text in ("Why?", "How?"))

    assert (first.status_code, second.status_code, "up to 1 questions" in second.text) == (200, 400, True)


@pytest.mark.parametrize(
    ("module", "limit", "cause"), [(requesting, "MOST_AN_HOUR", "runs an hour"), (starting, "MOST_WAITING", "waiting")]
)
def test_runs_are_limited(desk, define, only_one, module, limit, cause):  # noqa: F811
    define()

    only_one(module, limit, lambda text: requesting.request(desk.person("lead"), "watcher", text, uuid4()), cause)


@pytest.mark.parametrize(("size", "cause"), [(5_001, "the most is 5,000"), (51, "the most is 50")])
def test_a_run_takes_only_so_many_items_and_candidates(desk, define, size, cause):  # noqa: F811
    signal = {"subject": '"all"'} | ({"each": "world.list.open"} if size > 5_000 else {})
    play = {"signal": "all", "candidates": "world.list.open", "steps": [tagging(order="string(candidate)")]}
    define(signals={"all": signal}, playbook=[play])
    desk.shop.orders["list"] = {"open": list(range(size))}

    with capped():
        run = run_now(desk, "watcher")

    assert cause in str(Run.objects.filter(pk=run.pk).values().get())
    assert not Decision.objects.exists()
