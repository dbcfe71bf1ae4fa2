"""The index passes over what a reader may not see, and never over what they may."""

from importlib import import_module

import pytest
from django.db import connection
from django.db.models import F, Func
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from decisions import access
from decisions.models import Decision, Escalation, Event
from inbox.insights import index, listing, marking, tallying
from inbox.models import Measured, TallyPlace
from org.models import Person
from tests.erasure.conftest import JANE, erase, janes_order
from tests.insights.reading import ids, listed, table
from tests.privacy.staff import asked_and_alone, make_tags_personal
from tests.queues.scenes import go_away

READERS = ("owner", "admin", "auditor", "lead", "accountant", "employee")


@pytest.fixture(autouse=True)
def short_stretches(monkeypatch):
    monkeypatch.setattr(index, "READ_DIRECTLY", 0)
    monkeypatch.setattr(index, "NEAR", 1)


def leave_to_the_index(desk):
    desk.skip(minutes=1)
    desk.refund()
    tallying.catch_up(patience_s=60)


def paged(desk, who, query=""):
    found, cursor = [], ""
    while True:
        page = desk.call(who, "GET", f"/decisions?limit=2{query}{cursor}").json()
        found += [each["id"] for each in page["results"]]
        if not page["next"]:
            return found
        cursor = f"&cursor={page['next']}"


def assert_lists_agree_with_access(desk):
    for who in READERS:
        theirs = access.visible(desk.person(who)).order_by("-id")
        tags = theirs.filter(action="order.tag")
        assert paged(desk, who) == [str(each.id) for each in theirs], who
        done = [str(each.id) for each in tags.filter(state="verified")]
        assert paged(desk, who, "&action=order.tag&state=verified") == done, who
        if who != "employee":
            assert listed(desk.browser(who), "/activity") == ids(*theirs), who
            assert listed(desk.browser(who), "/activity?q=tag") == ids(*tags), who


def within_reach(desk, who):
    return {each.pk for each in Measured.objects.filter(index.within_reach(desk.person(who)))}


def reads_of_decisions(request):
    with CaptureQueriesContext(connection) as queries:
        assert request().status_code == 200
    return [each["sql"] for each in queries if '"decisions_decision"."intent"' in (each["sql"] or "")]


def test_an_admins_search_reads_no_personal_decision_that_is_withheld(desk):
    refund = desk.answer(desk.refund()[1])
    asked, alone = asked_and_alone(desk)
    leave_to_the_index(desk)

    def looks_up(who, decision):
        queries = reads_of_decisions(lambda: desk.browser(who).get("/activity?action=order.tag"))
        return any(decision.id.hex in sql for sql in queries)

    assert looks_up("owner", alone) and not looks_up("admin", alone)
    assert within_reach(desk, "admin") & {refund.id, asked.id, alone.id} == {refund.id}
    assert_lists_agree_with_access(desk)


@pytest.mark.parametrize("how", ["reviewer", "adjudicator", "stand-in", "assignee", "fault with no event"])
def test_an_admin_still_finds_a_personal_decision_that_reached_them(desk, how):
    make_tags_personal(desk, window=None)
    admin = Person.objects.filter(pk=desk.person("admin").pk)
    if how == "stand-in":
        admin.update(roles=["admin", "reviewer"])
        go_away(desk, "lead", "admin")
    decision = desk.answer(desk.tag()[1], who="colleague")
    if how == "assignee":
        Decision.objects.update(assignee=desk.email("admin"))
    desk.answer(desk.refund()[1], who="colleague")
    leave_to_the_index(desk)

    if how == "reviewer":
        admin.update(roles=["admin", "reviewer"], groups=["leads"])
    elif how == "adjudicator":
        desk.change_gate("desk", adjudicator=desk.email("admin"))
    elif how == "fault with no event":
        Escalation.objects.create(kind="effect_gone", tenant=desk.tenant, decision=decision, opened_at=timezone.now())

    assert listed(desk.browser("admin"), "/activity?q=tag") == ids(decision)
    assert_lists_agree_with_access(desk)


def test_the_api_walks_no_history_for_someone_who_may_see_none(desk, monkeypatch):
    for _ in range(3):
        desk.answer(desk.refund()[1])
    leave_to_the_index(desk)

    def walks(who):
        queries = reads_of_decisions(lambda: desk.call(who, "GET", "/decisions"))
        return any('"id" >=' not in sql and '"id" IN' not in sql for sql in queries)

    assert not walks("employee") and not walks("accountant") and not walks("lead")
    monkeypatch.setattr(listing, "FEW", 1)
    assert walks("lead")
    assert_lists_agree_with_access(desk)


@pytest.mark.parametrize("lag", ["not counted yet", "committed late"])
def test_the_api_lists_what_the_index_has_not_caught_up_with(desk, lag):
    decision = desk.refund()[1]
    leave_to_the_index(desk)
    desk.answer(decision)
    if lag == "committed late":
        place, last = TallyPlace.objects.get(), Event.objects.latest("id").id
        place.gaps, place.last_event = [[place.last_event + 1, last, 0, 0]], last
        place.save()

    assert paged(desk, "lead", "&state=verified") == [str(decision.id)]


def test_the_api_lists_what_was_brought_to_someone_with_no_event(desk):
    closed, waiting = desk.answer(desk.refund()[1]), desk.refund()[1]
    leave_to_the_index(desk)
    email = desk.email("employee")

    Decision.objects.filter(id__in=[closed.id, waiting.id]).update(assignee=email)
    Escalation.objects.create(
        kind="repair", tenant=desk.tenant, decision=closed, addressee=email, opened_at=timezone.now()
    )

    assert paged(desk, "employee") == [str(waiting.id), str(closed.id)]


def test_the_upgrade_marks_old_rows_as_counting_would(desk):
    make_tags_personal(desk, window=None)
    desk.answer(desk.tag()[1])
    desk.tag()
    desk.answer(desk.refund()[1])
    leave_to_the_index(desk)
    counted = {each.pk: sorted(each.marks) for each in Measured.objects.all()}
    for mark in ("is:overseen", "is:personal:desk"):
        assert Measured.objects.filter(marks__contains=[mark]).update(
            marks=Func(F("marks"), template=f"array_remove(%(expressions)s, '{mark}')")
        )

    connection.cursor().execute(import_module("inbox.migrations.0008_marks_for_admins").MARK)

    assert {each.pk: sorted(each.marks) for each in Measured.objects.all()} == counted


def test_a_decision_that_is_erased_before_its_end_was_counted_is_listed_by_that_end(desk):
    _, decision = desk.refund(order=janes_order(desk))
    tallying.catch_up(patience_s=60)
    desk.answer(decision, "reject")

    erase(JANE)

    leave_to_the_index(desk)
    assert [paged(desk, who, "&state=rejected") for who in ("lead", "admin")] == [[str(decision.id)]] * 2
    assert table(desk.browser("owner"), "review")["Override rate"] == [100, 1, 1]


def test_a_decision_that_cannot_be_counted_is_listed_all_the_same(desk, monkeypatch):
    decision = desk.answer(desk.refund()[1])
    monkeypatch.setattr(marking, "marks_of", lambda story, zone: {}["odd"])

    leave_to_the_index(desk)

    assert [paged(desk, who, "&state=verified") for who in ("lead", "admin")] == [[str(decision.id)]] * 2
