"""The count skips work during a rush, and comes to the same."""

from inbox.insights import gathering, tallying
from inbox.models import Measured
from inbox.notifications import following
from tests.insights.reading import table


def test_a_decision_is_measured_again_only_for_events_that_it_has_not_met(desk, monkeypatch):
    measured, stories = [], gathering.stories
    monkeypatch.setattr(gathering, "stories", lambda ids: measured.extend(ids) or stories(ids))
    monkeypatch.setattr(following, "MOST_EVENTS", 1)
    _, decision = desk.refund()
    assert decision.events.count() > 1

    tallying.catch_up(patience_s=60)
    assert measured == [decision.id]

    desk.answer(decision)
    tallying.catch_up(patience_s=60)
    assert measured == [decision.id] * 2
    assert table(desk.browser("owner"), "results")["shop"][0] == 1


def test_the_worker_lets_a_rush_move_on_before_it_counts(desk, monkeypatch):
    desk.refund()
    tallying.follow(patience_s=60)
    assert Measured.objects.count() == 1

    monkeypatch.setattr(following, "MOST_EVENTS", 2)
    for _ in range(3):
        desk.refund()
    tallying.follow(patience_s=60)
    assert Measured.objects.count() == 1

    desk.skip(seconds=tallying.BEHIND_A_RUSH.seconds)
    tallying.follow(patience_s=60)
    assert Measured.objects.count() == 4
