"""Retention leaves what a dispute has yet to be judged by."""

from org.models import Fact
from receipts.models import Disclosure
from tests.erasure.conftest import JANE, erase
from tests.me.conftest import staff  # noqa: F401
from tests.support.desk import fresh


def test_retention_waits_until_a_dispute_is_over_and_cannot_be_appealed(staff, desk, worker):  # noqa: F811
    origin, action = staff.act(), staff.act()
    fact = staff.note("Disputed", source=str(origin.id))
    staff.note("From the action", source=str(action.id))
    staff.note("Undisputed")
    desk.apply(tenant={"retention_days": 30})
    desk.skip(days=40)
    disputes = [staff.dispute(each) for each in (fact, action)]

    def left_after(days):
        worker()
        desk.skip(days=days, minutes=2)
        worker()
        sealed = Disclosure.objects.filter(receipt__kind="memory.write")
        texts = {each.text for each in facts.all()}
        assert {each.value["text"] for each in sealed} == texts
        return texts, [each for each in (origin, action) if not fresh(each).erased_at]

    facts = Fact.objects.exclude(text__contains="erased")
    assert left_after(1) == ({"Disputed", "From the action"}, [origin, action])
    for each in disputes:
        staff.step(each, "lead", "stand")
    assert {each.state for each in disputes} == {"stands"}
    assert left_after(1) == ({"Disputed", "From the action"}, [origin, action])
    assert left_after(14) == (set(), [])


def test_someone_erased_is_struck_out_of_a_fact_that_another_disputes(staff):  # noqa: F811
    staff.dispute(fact := staff.note(f"Was short with {JANE}"))

    erase(JANE)

    assert JANE not in Fact.objects.get(pk=fact.pk).text
