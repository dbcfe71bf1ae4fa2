"""Each figure against decisions that went through the real engine."""

import html
import re
from collections import Counter

import pytest
from django.utils import timezone

from decisions import access, responses
from decisions.models import Decision
from decisions.stages import shadow
from inbox.insights import durations, tallying
from inbox.models import Measured, Tally, TallyPlace
from inbox.notifications.courier import Courier
from tests.erasure.conftest import JANE, erase, janes_order
from tests.inbox import scenes
from tests.insights.reading import ids, listed, table
from tests.support.desk import SURE, fresh
from tests.support.messengers import mail_server  # noqa: F401
from tests.support.provider import Fault


@pytest.fixture(autouse=True)
def on_a_wednesday(time_machine):
    time_machine.move_to("2030-01-30 10:00+00:00", tick=True)


def stored():
    columns = ("tenant", "gate", "timeouts", "monthly", "day", "mark", "count")
    return set(Tally.objects.exclude(count=0).values_list(*columns))


def test_the_charts_count_what_happened_and_follow_later_facts(desk, other_desk):
    owner, rule = desk.browser("owner"), {"actions": ["order.refund"], "class": "PROPOSE_CONFIRM", "reason": "Money."}
    assert "No decisions in this period." in owner.get("/insights").text
    scenes.refund(other_desk)
    desk.apply(rules=[rule | {"id": "refunds"}])
    desk.earn()
    alone = desk.tag(**SURE)[1]
    desk.answer(scenes.refund(desk))
    rejected = scenes.SCENES["rejected"](desk)
    scenes.superseded(desk)
    desk.answer(scenes.refund(desk, Fault.SIDE_EFFECT))
    scenes.SCENES["denied"](desk)
    scenes.reported(desk, "unknown")
    scenes.anomaly(desk)
    practised = scenes.shadowed(desk)

    assert table(owner, "alone")["2030-01-28"] == [1, 9, 1, 1]
    assert table(owner, "keeping-up")["2030-01-30"] == [9, 8, 0]
    assert table(owner, "rules") == {
        "refunds": [2, 1, 1],
        "Allowed, but a safeguard asked": [3, 0, 0],
        "No rule allows it": [1, 0, 0],
    }
    assert table(owner, "results") == {"shop": [5, 1, 0, 0, 0, 0], "The agent’s own tools": [0, 0, 1, 0, 0, 0]}
    assert table(owner, "confidence") == {"Said 90–100% sure": [None, None, 4]}
    assert table(owner, "practice") == {"tagger, order": [0, 0, 0, 1, None]}
    review = table(owner, "review")
    assert review["Override rate"] == [25, 2, 8]
    assert review["Defects after review"] == [16.7, 1, 6]
    assert review["Incidents after automation"] == [0, 0, 1]

    desk.skip(minutes=5)
    desk.answer(alone, "undo")
    shadow.mark(desk.person("lead"), practised.id, agrees=True)
    assert table(owner, "results")["shop"] == [4, 1, 0, 1, 0, 0]
    assert table(owner, "review")["Incidents after automation"] == [100, 1, 1]
    assert table(owner, "practice") == {"tagger, order": [1, 0, 0, 0, 100]}
    assert Tally.objects.get(mark="held:90", monthly=False, tenant=desk.tenant).count == 3
    assert table(owner, "alone")["2030-01-28"] == [1, 9, 1, 1]

    # Every number leads to just so many decisions.
    for name in ("rules", "results", "keeping-up"):
        links = re.findall(r'<td class="number"><a href="([^"]+)">(\d+)</a>', owner.get(f"/insights/{name}").text)
        assert links
        assert [len(listed(owner, html.unescape(url))) for url, _ in links] == [int(count) for _, count in links]
    assert listed(owner, "/activity?counted=rule:rejected:refunds") == ids(rejected)
    page = owner.get("/insights").text
    assert ("Sample: 9 arrivals" in page, page.count("<table"), page.count('class="legend')) == (True, 2, 7)
    assert owner.get(re.search(r'href="([^"]+/refunds)">Draft', page)[1]).status_code == 200

    # A reviewer counts their own queues and no more, and no tally names anyone or quotes anything.
    lead = desk.browser("lead")
    countable = ids(*access.summarised(desk.person("lead")))
    assert ids(rejected) < listed(lead, "/activity?counted=review:asked") <= countable
    assert "Draft a change" not in lead.get("/insights").text
    assert "No decisions in this period." in desk.browser("accountant").get("/insights").text
    assert table(other_desk.browser("owner"), "keeping-up")["2030-01-30"] == [1, 0, 0]
    kept = str([*stored(), *Measured.objects.values_list("marks", "timings")])
    people = [str(value) for each in desk.tenant.people.all() for value in (each.id, each.email)]
    assert not [each for each in (*people, "Maya", "lamp", "ticket", rejected.target) if each in kept]

    # An install that has never counted comes to the same.
    bit_by_bit = stored()
    for model in (Tally, Measured, TallyPlace):
        model.objects.all().delete()
    tallying.catch_up(patience_s=60)
    assert stored() == bit_by_bit


def test_delays_and_troubles_count_on_their_own_days(desk, mail_server, settings):  # noqa: F811
    settings.SAYSO_MAIL_URL = mail_server.url
    lead = desk.person("lead")
    desk.apply(gates={"experts": {"kind": "G5", "expert": desk.email("employee")}})
    held = scenes.refund(desk, action="order.refund_held")
    desk.skip(seconds=200)
    Courier().wake()
    desk.skip(seconds=305)
    responses.open_packets(lead, [held])
    desk.answer(fresh(held), "request_evidence", reason="A photo.")
    desk.skip(seconds=1_110)
    held = scenes.supply(desk, held, {"name": "Photo", "shows": "A crack"})
    desk.skip(seconds=91)
    desk.answer(held)
    desk.wait(minutes=65)
    assert fresh(held).state == "verified"

    owner = desk.browser("owner")
    delays = table(owner, "delays")
    assert delays["Acknowledgement"] == [550, 550, 1]
    assert delays["Verification"] == [1_200, 1_200, 1]
    assert delays["Deliberation"] == [100, 100, 1]
    assert delays["Time to decision"] == [1_800, 1_800, 1]
    assert delays["Access"] == [330, 330, 1]
    assert table(owner, "time")["Holding"] == [4_000, 4_000, 1]

    stale = scenes.refund(desk, case="stale")
    scenes.order_of(desk, stale)["refunded"] = 100
    responses.open_packets(lead, [stale])
    desk.work()
    reopened, disputed = scenes.changed(desk), scenes.on_hold(desk)
    consulted = desk.answer(scenes.refund(desk, case="unclear"), "consult", reason="Is a bulb covered?")
    desk.answer(scenes.refund(desk, case="twice"), "correct", reason="It was a gift.")
    again = desk.answer(scenes.refund(desk, case="twice"), "correct", reason="It was two lamps.")
    late = scenes.too_slow(desk)
    desk.skip(minutes=1)
    desk.answer(late)
    waiting = list(Decision.objects.filter(closed_at=None))
    desk.skip(days=2)
    desk.work()

    owner = desk.browser("owner")
    review = table(owner, "review")
    for label, mark, expected in (
        ("Stale on arrival", "stale", [stale]),
        ("Re-open rate", "reopened", [reopened]),
        ("Reviewer disagreement", "disputed", [disputed]),
        ("Expert handoffs", "consulted", [consulted]),
        ("Repeat corrections", "corrected_again", [again]),
        ("Missed decision windows", "missed_window", [late]),
        ("Timeout rate", "timed_out", waiting),
    ):
        assert (review[label][1], listed(owner, f"/activity?counted=review:{mark}")) == (len(expected), ids(*expected))
    flow = table(owner, "keeping-up")
    assert (flow["2030-01-30"], flow["2030-02-01"]) == ([8, 5, 0], [0, 0, 4])
    # Whole months are read from their own tallies.
    for query in ("first=2029-12-15&last=2030-02-10", "first=2030-01-01&last=2030-01-31", "first=2030-01-30"):
        assert table(owner, "review", query) == review
    assert table(owner, "review", "first=2030-01-31")["Review volume"] == [None, 0, 0]
    assert table(owner, "review", "last=2030-01-29")["Review volume"] == [None, 0, 0]


def test_confidence_is_shown_from_thirty_results_and_names_stay_text(desk):
    scope = {"tenant": desk.tenant, "gate": "desk", "timeouts": 0, "monthly": False, "day": timezone.localdate()}
    counts = {"claimed:90": 20, "claimed:96": 10, "band:90": 30, "held:90": 21, "claimed:55": 29, "band:50": 29}
    counts["result:confirmed:=1+<b>"] = 1
    Tally.objects.bulk_create(Tally(**scope, mark=mark, count=count) for mark, count in counts.items())
    owner = desk.browser("owner")

    assert table(owner, "confidence") == {"Said 50–69% sure": [None, None, 29], "Said 90–100% sure": [92, 70, 30]}
    assert list(table(owner, "results")) == ["'=1+<b>"]
    assert "=1+&lt;b&gt;" in owner.get("/insights").text
    for query, why in (
        ("first=soon", "Enter a valid date."),
        ("first=2030-01-02&last=2030-01-01", "This is before the first day."),
        ("first=2028-01-01", "Choose 366 days at most."),
        ("last=0001-01-01", "greater than or equal to"),
    ):
        page = owner.get(f"/insights?{query}")
        assert (page.status_code, why in page.text) == (400, True)
        assert owner.get(f"/insights/time.csv?{query}").status_code == 400
        assert owner.get(f"/activity?counted=arrived&{query}").status_code == 400
    assert owner.get("/activity?counted=%00").status_code == 400
    assert owner.get("/insights/people").status_code == owner.get("/insights/people.csv").status_code == 404


def test_an_erased_decision_keeps_its_figures_and_loses_its_words(desk):
    counted = desk.answer(desk.refund(order=janes_order(desk))[1])
    tallying.catch_up(patience_s=60)
    marks = Measured.objects.get().marks
    uncounted = desk.answer(desk.refund(order=janes_order(desk))[1], "reject")

    erase(JANE)

    assert table(desk.browser("owner"), "review")["Override rate"] == [50, 1, 2]
    assert (fresh(counted).measured.marks, fresh(counted).measured.words) == (marks, [])
    assert fresh(uncounted).measured.words == []


def test_a_percentile_is_never_low_and_at_most_an_eighth_high():
    taken = [round(1.07**power) for power in range(340)]
    steps = Counter(map(durations.step_of, taken))

    for share, exact in ((0.5, taken[169]), (0.95, taken[322])):
        assert exact <= durations.percentile_ms(steps, share) <= 1.125 * exact
    assert all(ms <= durations.step_of(ms) <= 1.125 * ms for ms in taken)
