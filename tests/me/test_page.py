import json

from django.utils import timezone

from connectors.records import journal, versions
from decisions import asking, learning
from decisions.models import Label
from inbox.me import actions
from org.models import Agent
from tests.me.conftest import EMPLOYEE, FRIDAYS
from tests.support.desk import fresh

COLLEAGUE = "colleague@acme.test"


def download(desk, who="employee"):
    response = desk.browser(who).get("/me/data.json")
    assert response.streaming
    return response.getvalue().decode()


def test_a_person_sees_facts_actions_and_looks_but_no_practice_run(staff, desk):
    assert "Sayso holds nothing about you beyond your account." in staff.sees("/")
    old = staff.note("<b>Late</b> on Mondays")
    staff.note("That was someone else.", retracts=str(old.id))
    staff.note()
    staff.recall()
    reminder, concern = staff.act(), staff.act("feedback.concern", intent="A late review.")
    desk.answer(concern, "undo")
    waiting = staff.propose(intent="Still waiting.")
    desk.switch("SHADOW")
    practice = staff.propose(intent="Only practising.")
    with journal.writing(desk.tenant.id):
        author = journal.Author(desk.tenant.id, timezone.now())
        versions.update(author, "capacity", EMPLOYEE, {"weekly_hours": 32}, replaces=0)
        rows = [{"item": who, "person": f"{who}@acme.test", "due": "2031-01-01"} for who in ("employee", "colleague")]
        versions.update(author, "plans", "launch", {"title": "Launch", "rows": rows}, replaces=0)

    page, data = staff.sees(), download(desk)

    for shown in (
        "5 new since your last visit.",
        f"{FRIDAYS} Source: Schedule import. Noted by bot",
        "Seen by bot. Used in 3 decisions.",
        "<b>Late</b> on Mondays",
        "Send a reminder Done and confirmed It blocks TP-881.",
        "Raise a concern Retracted A late review.",
        "bot read records about you. Its purpose: To fill a shift",
        "Agents that may read them: bot.",
        "employee, due 2031-01-01",
    ):
        assert shown in page
    for hidden in ("Only practising", "Still waiting", "colleague", str(practice.id)):
        assert hidden not in page + data
    held = json.loads(data)
    assert [each["retraction_note"] for each in held["facts"]] == ["That was someone else.", "", ""]
    assert held["actions"][1]["receipt"]["hash"] == reminder.receipt.hash
    assert {"kind": "Capacity", "weekly_hours": 32, "assignments": {}} in held["records"]
    assert FRIDAYS not in staff.sees(who="lead") + download(desk, "lead")

    reason = staff.sees(f"/decisions/{reminder.id}")
    assert all(each in reason for each in ("It blocks TP-881.", "Verifies", "Approved by Lead", FRIDAYS))
    for unseen in (waiting, practice):
        assert desk.browser("employee").get(f"/decisions/{unseen.id}", follow=True).status_code == 404

    found = staff.sees(q="tp-881 reminder")
    assert "Send a reminder" in found and "Raise a concern" not in found and FRIDAYS not in found
    assert FRIDAYS in staff.sees(q="fridays") and "Clear filters" in staff.sees(q="%")
    assert desk.browser("employee").get("/me", {"before": "soon"}).status_code == 400


def test_other_people_are_hidden_from_the_page_the_search_and_the_download(staff, desk):
    next(each for each in desk.file["people"] if each["email"] == COLLEAGUE)["name"] = "Priya Raman"
    desk.apply()
    rows = [{"person": EMPLOYEE, "shift": "Early"}, {"person": COLLEAGUE, "shift": "Graveyard"}]
    shared = staff.act(params={"to": None, "rows": rows}, intent="Swap with Priya Raman, +44 20 7946 0958.")
    theirs = staff.act(params={"to": COLLEAGUE, "rows": rows, "why": "Migraine"}, intent="She has a migraine.")
    claimed = staff.act(intent="In the open.", requested_by_human={"person_id": "x", "message_ref": "y"})

    pages = [staff.sees(f"/me/actions/{each.id}") for each in (shared, theirs, claimed)]
    everything = " ".join([*pages, staff.sees(), download(desk)]).lower()

    assert "Swap with [someone else]," in pages[0] and "Early" in pages[0] and "Early" in pages[1]
    assert "In the open." in pages[2]
    for secret in ("priya", "raman", "7946", "graveyard", "migraine", COLLEAGUE):
        assert secret not in everything
        assert "No action matches" in staff.sees(q=secret)


def test_a_long_history_is_paged_and_downloaded_whole(staff, desk, monkeypatch):
    monkeypatch.setattr(actions, "MOST_SEARCHED", 2)
    ids = [desk.answer(staff.propose(intent=f"Number {n}."), "reject", reason="No.").id for n in range(3)]
    person = desk.person("employee")

    found, older = actions.page(person, 20, words=["0."])
    assert (found, older) == ([], ids[1])
    assert [each.decision.id for each in actions.page(person, 20, older, ["0."]).actions] == ids[:1]
    assert [each["id"] for each in json.loads(download(desk))["actions"]] == [str(each) for each in reversed(ids)]


def test_useful_or_not_is_the_outcome_label_of_feedback_alone(staff, desk):
    liked, disliked, reminder = staff.act("feedback.concern"), staff.act("feedback.concern"), staff.act()
    assert staff.sees().count("Was this feedback useful?") == 2

    for decision, said in ((liked, "yes"), (disliked, "no"), (disliked, "yes"), (disliked, "no"), (reminder, "no")):
        desk.browser("employee").post(f"/me/actions/{decision.id}/mark", {"useful": said})

    assert [fresh(each).outcome for each in (liked, disliked, reminder)] == ["positive", "negative", ""]
    assert [Label.objects.get(decision=each).value for each in (liked, disliked, reminder)] == [1, 0, 1]
    assert disliked.events.filter(kind__startswith="outcome.").count() == 1
    page = staff.sees()
    assert "Marked not useful" in page and "Was this feedback useful?" not in page


def test_a_colleagues_confidential_request_appears_once_decided_and_without_their_words(staff, desk):
    rule = {"id": "people-only", "actions": ["order.shift"], "class": "HUMAN_ONLY", "reason": "For a person."}
    desk.apply(rules=[rule])
    lead = desk.person("lead")
    asked = asking.ask(lead, "order.shift", "They are rude.", timezone.now())
    behind = {"person_id": str(lead.id), "message_ref": str(asked.id)}
    packet = staff.propose("order.shift", {"why": "Rude"}, intent="They are rude.", requested_by_human=behind)
    assert "Change a shift" not in staff.sees() and "Goes to Lead" in staff.sees("/requests")

    desk.answer(packet, "record", reason="Rude, so moved.")

    everything = staff.sees() + staff.sees(f"/me/actions/{packet.id}") + download(desk)
    assert actions.IN_CONFIDENCE in everything and "rude" not in everything.lower()


def test_an_agent_that_is_still_practising_leaves_no_trace_even_when_refused(staff, desk):
    desk.apply(rules=[{"id": "never", "actions": ["order.shift"], "class": "DENY", "reason": "No."}])
    track = learning.blank_track(Agent.objects.get(name="bot"), "order")
    track.graduation = "SHADOW"
    track.save()
    practised = [staff.propose(), staff.propose("order.shift")]
    assert [each.state for each in practised] == ["shadowed", "denied"]
    for each in practised:
        assert desk.browser("lead").get(f"/decisions/{each.id}").status_code == 200

    held = json.loads(download(desk))
    assert (held["actions"], held["looks"]) == ([], [])
