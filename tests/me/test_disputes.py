from decisions.disputes.actions import attend_to_overdue
from decisions.models import Decision, Label, Look, Run
from inbox.notifications.courier import Courier
from org.models import Fact
from policy.review import RESTS_ON_DISPUTED
from receipts.models import Receipt
from receipts.reading import is_intact
from tests.erasure.conftest import erase
from tests.me.conftest import ABOUT_SOMEONE, EMPLOYEE, FRIDAYS, text_of
from tests.notifications.conftest import mail, told  # noqa: F401
from tests.support.desk import fresh
from tests.support.messengers import mail_server  # noqa: F401
from tests.support.runs import run_now

READ = {"action": "data.read.notes", "params": {"person": EMPLOYEE}}


def test_a_disputed_fact_reaches_no_agent_by_any_way(staff, desk):
    fact, _ = staff.note(), staff.note("Prefers mornings")
    asked = desk.call("bot", "POST", "/reads", READ | {"purpose": "Something unusual"}).json()
    desk.work()
    approved_read = desk.answer(Decision.objects.get(id=asked["id"]))
    step = {"action": "order.tag", "params": '{"order_id": "order-1", "tag": "x"}', "intent": "item.text"}
    planner = {"name": "planner", "charter": ["order.*"], "triggers": [{"cadence": "0 9 1 1 *"}]}
    planner |= {"reads": {"noted": f"records:/people/{EMPLOYEE}/facts"}, "playbook": [{"signal": "s", "steps": [step]}]}
    desk.shop.add_order()
    desk.apply(agents=[planner | {"signals": {"s": {"each": "world.noted.facts", "subject": "item.id"}}}])
    run = run_now(desk, "planner")
    assert (run.state, set(fact.readers.values_list("agent__name", flat=True))) == ("acting", {"bot", "planner"})

    staff.dispute(fact)

    desk.answer(Decision.objects.filter(state="awaiting_human").first(), "reject", reason="No.")
    assert "since been disputed" in Run.objects.get(id=run.id).reason
    ways = [staff.read(), desk.call("bot", "POST", "/reads", READ)]
    ways.append(desk.call("bot", "GET", f"/decisions/{approved_read.id}/records"))
    for response in ways:
        assert b"Prefers mornings" in response.content and FRIDAYS.encode() not in response.content
    desk.change_action("data.read.notes", reads={"one": f"/people/{EMPLOYEE}/facts/{fact.key}"})
    assert desk.call("bot", "POST", "/reads", READ).json()["records"]["one"]["text"] is None
    assert staff.write(FRIDAYS.upper()).status_code == 409


def test_a_dispute_voids_the_approvals_that_rest_on_the_fact_and_no_other(staff, desk):
    fact = staff.note()
    unrelated = staff.act("order.shift")
    citing = staff.act("order.shift", {"to": None}, evidence=[{"name": "Availability", "fact": str(fact.id)}])
    staff.recall()
    swayed = staff.act("order.shift")
    reading = {"reads": desk.file["actions"]["order.shift"]["reads"] | {"noted": f"records:/people/{EMPLOYEE}/facts"}}
    desk.apply(actions={"order.plan": desk.file["actions"]["order.shift"] | reading | {"depends_on": ["world.noted"]}})
    planned = staff.act("order.plan", {"to": None})
    desk.grant("order.remind")
    assert [each.state for each in (unrelated, citing, swayed)] == ["holding"] * 3

    staff.dispute(fact)

    assert [fresh(each).state for each in (unrelated, citing, swayed)] == ["holding", *["awaiting_human"] * 2]
    desk.wait(hours=1, minutes=1)
    assert [fresh(each).state for each in (unrelated, citing, swayed)] == ["verified", *["awaiting_human"] * 2]
    assert [bool(each.attempts.count()) for each in (unrelated, citing, swayed)] == [True, False, False]
    told_of_it = desk.call("bot", "GET", f"/decisions/{planned.id}")
    assert told_of_it.json()["state"] == "awaiting_human" and FRIDAYS.encode() not in told_of_it.content
    assert desk.respond(swayed, "approve").status_code == 409
    assert RESTS_ON_DISPUTED in fresh(swayed).reasons and swayed.responses.get().voided_at
    assert RESTS_ON_DISPUTED in staff.sees(f"/decisions/{swayed.id}", "lead")
    assert staff.propose().state == "awaiting_human"
    assert staff.propose(params={"to": "admin@acme.test"}).state == "verified"


def test_a_dispute_is_answered_appealed_and_corrected_with_everyone_told(staff, desk, mail):  # noqa: F811
    def mailed():
        courier.wake()
        desk.skip(hours=2)
        courier.wake()
        assert not any(FRIDAYS in str(each) or "in May" in str(each) for each in mail.received)
        return told(mail)

    desk.file["notifications"] = {}
    desk.apply()
    courier, fact = Courier(), staff.note()
    courier.wake()
    dispute = staff.dispute(fact)
    assert staff.dispute(fact) == dispute and dispute.resolver.name == "Lead"
    assert mailed() == {"lead": ["A dispute needs your answer"]}
    assert "Disputed Agents cannot use it. Lead answers by" in staff.sees()

    assert [staff.step(dispute, "employee", do).status_code for do in ("correct", "stand", "appeal")] == [403, 403, 409]
    assert staff.step(dispute, "lead", "stand", " ").status_code == 400 and staff.recall() == []
    staff.step(dispute, "lead", "reply", "Since when?")
    staff.step(dispute, "lead", "stand")
    assert staff.recall() == [FRIDAYS] and mailed() == {"employee": ["Your dispute has an answer"]}
    assert "My long reply" in text_of(staff.step(dispute, "employee", "reply", "My long reply"))
    assert Look.objects.filter(subject=EMPLOYEE, viewer__name="Lead").exists()

    staff.step(dispute, "employee", "appeal")
    assert staff.recall() == [] and mailed() == {"owner": ["A dispute needs your answer"]}
    staff.step(dispute, "owner", "correct", "The import was old.", replacement="Works Fridays")

    assert staff.recall() == ["Works Fridays"] and staff.step(dispute, "employee", "appeal").status_code == 409
    assert FRIDAYS in staff.sees() and "The import was old." in staff.sees()
    sealed = Receipt.objects.filter(ref=fact.id).order_by("seq")
    assert [each.kind for each in sealed] == ["memory.write", *["dispute"] * 4, "correction"]
    assert all(is_intact(each) and "import" not in each.text and EMPLOYEE not in each.text for each in sealed)


def test_a_missed_deadline_goes_to_an_owner_and_a_second_goes_the_persons_way(staff, desk):
    dispute, owners = staff.dispute(staff.note()), staff.dispute(staff.note(person="owner@acme.test"), "owner")
    assert owners.resolver.name == "Admin"
    staff.step(owners, "owner", "withdraw", "")
    steps = []
    for days in (6, 2, 6, 2):
        desk.skip(days=days)
        attend_to_overdue()
        dispute.refresh_from_db()
        steps.append((dispute.state, dispute.resolver.name))

    assert steps == [("open", "Lead"), ("open", "Owner"), ("open", "Owner"), ("corrected", "Owner")]
    assert Fact.objects.get(id=dispute.fact_id).retracted_at and not Fact.objects.get(id=owners.fact_id).withheld


def test_a_disputed_action_takes_its_facts_and_follow_ups_with_it(staff, desk):
    sequel = {"action": "order.remind", "params": '{"order_id": params.order_id, "tag": "noted", "to": params.to}'}
    desk.apply(actions={"feedback.concern": ABOUT_SOMEONE | {"then": [sequel]}})
    concern = staff.act("feedback.concern")
    fact = staff.note("Reviews late", source=str(concern.id))
    own = staff.dispute(fact)

    dispute = staff.dispute(concern)
    staff.step(own, "employee", "withdraw")

    assert staff.recall() == [] and Decision.objects.get(action="order.remind").state == "withdrawn"
    staff.step(dispute, "lead", "correct", "It was on time.")
    fact.refresh_from_db()
    assert (fact.retraction_note, fresh(concern).outcome) == ("It was on time.", "negative")
    assert Label.objects.get(decision=concern).value == 0
    assert "Corrected after a dispute" in staff.sees(f"/me/actions/{concern.id}")


def test_nothing_more_is_noted_from_a_disputed_action(staff):
    concern = staff.act("feedback.concern")
    dispute = staff.dispute(concern)
    assert (staff.write(source=str(concern.id)).status_code, staff.recall()) == (409, [])
    staff.step(dispute, "lead", "stand")
    assert staff.write(source=str(concern.id)).status_code == 201


def test_a_dispute_can_be_answered_once_its_action_has_been_erased(staff, desk):
    shared = staff.act(params={"to": "jane@customer.test", "rows": [{"person": EMPLOYEE}]})
    dispute = staff.dispute(shared)
    erase("jane@customer.test")
    assert fresh(shared).erased_at and "That changed in May." in staff.sees(f"/disputes/{dispute.id}", "lead")
    staff.step(dispute, "lead", "correct")
    assert dispute.state == "corrected"


def test_audit_opens_a_dispute_only_to_its_parties_and_to_auditors(staff, desk):
    dispute = staff.dispute(staff.note())

    def may_open(who):
        return desk.browser(who).post(f"/audit/receipts/{dispute.entries.first().receipt_id}").status_code != 404

    assert [may_open(who) for who in ("owner", "admin", "auditor")] == [False, False, True]
    assert desk.browser("admin").post("/audit/export", {"tenant": desk.tenant.id}).status_code == 403
    staff.step(dispute, "lead", "stand")
    staff.step(dispute, "employee", "appeal")
    assert [may_open(who) for who in ("owner", "admin")] == [True, False]
