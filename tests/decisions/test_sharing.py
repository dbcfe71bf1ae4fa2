"""Requests that share a transaction each get their own answer, and one's refusal is nobody else's."""

import time
from contextlib import contextmanager
from functools import partial

import pytest
from django.db import OperationalError, connection

from decisions import faults
from decisions.api import reviewing
from decisions.models import Decision, Event, Response
from decisions.sharing import Shared
from decisions.stages import propose
from tests.support.racing import Pause, in_thread

pytestmark = pytest.mark.django_db(transaction=True)


@contextmanager
def behind(shared, point, first, others):
    """Holds `first` at the point until the others wait in line, and gives the futures of those."""
    with faults.armed(point, pause := Pause()):
        leader = in_thread(first)
        pause.wait_until_reached()
        waiting = []
        for count, other in enumerate(others, 1):
            waiting.append(in_thread(other))
            while sum(map(len, shared._lines.values())) < count:
                time.sleep(0.005)
        pause.resume()
        leader.result(timeout=30)
        yield waiting


def transactions_of(model):
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT count(DISTINCT xmin::text) FROM {model._meta.db_table}")
        return cursor.fetchone()[0]


def test_proposals_and_approvals_that_wait_share_one_commit_and_keep_their_own_answers(desk):
    def send(name, key):
        body = {"action": "script.run", "params": {"name": name}, "intent": "Run it."}
        return partial(desk.call, "bot", "POST", "/decisions", body, key)

    desk.token("bot"), desk.token("lead")
    others = [send("b", "2"), send("b", "2"), send("c", "2"), send("d", "3")]
    with behind(propose._propose_together, "propose.looked", send("a", "1"), others) as waiting:
        replies = [each.result(timeout=30) for each in waiting]

    assert [each.status_code for each in replies] == [201, 200, 422, 201]
    assert [replies[n].json()["params"]["name"] for n in (0, 1, 3)] == ["b", "b", "d"]
    assert (Decision.objects.count(), transactions_of(Decision)) == (3, 2)

    first, *rest = (partial(desk.respond, desk.refund()[1], "approve") for _ in range(3))
    with behind(reviewing._approve_together, "respond.checked", first, rest) as waiting:
        assert [each.result(timeout=30).json()["state"] for each in waiting] == ["ready"] * 2
    assert (Response.objects.count(), transactions_of(Response)) == (3, 2)

    first, twice, other = (partial(desk.respond, desk.refund()[1], "approve") for _ in range(3))
    with behind(reviewing._approve_together, "respond.checked", first, [twice, twice, other]) as waiting:
        statuses = [each.result(timeout=30).status_code for each in waiting]
    assert (sorted(statuses[:2]), statuses[2], Response.objects.count()) == ([200, 409], 200, 6)


def test_reads_that_wait_each_get_their_own_decision_or_their_own_refusal(desk, other_desk):
    desk.token("lead")
    ids = [each.refund()[1].id for each in (desk, desk, desk, other_desk)]
    first, *rest = (partial(desk.call, "lead", "GET", f"/decisions/{each}") for each in ids)

    for others, expected in ((rest[:2], [200, 200]), (rest, [200, 200, 404])):
        with behind(reviewing._read_together, "batch.flushed", first, others) as waiting:
            replies = [each.result(timeout=30) for each in waiting]
        assert [each.status_code for each in replies] == expected
        assert [each.json()["id"] for each in replies[:2]] == [str(each) for each in ids[1:3]]

    assert sorted(Event.objects.filter(kind="packet.opened").values_list("decision", flat=True)) == sorted(ids[:3])


def test_what_may_have_committed_is_not_tried_again():
    groups = []

    @Shared
    def work(items):
        groups.append(items)
        faults.reach("propose.looked")
        if len(items) > 1:
            raise OperationalError
        return items

    with behind(work, "propose.looked", partial(work, "k", 1), [partial(work, "k", n) for n in (2, 3)]) as waiting:
        assert all(isinstance(each.exception(timeout=30), OperationalError) for each in waiting)

    assert groups == [[1], [2, 3]]
    assert (work("k", 4), work._lines) == (4, {})
