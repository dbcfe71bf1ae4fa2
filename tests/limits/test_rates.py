"""The limits that each web process counts by the minute. Each is lowered, so that a few requests reach it."""

from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from decisions.api import rate
from decisions.models import Noticed
from tests.limits.caps import capped
from tests.support.runs import post_event
from tests.support.signing import SECRET, signed


@pytest.fixture(autouse=True)
def a_quarter_past_a_new_minute(desk, time_machine, monkeypatch):
    time_machine.move_to(timezone.now().replace(second=15) + timedelta(minutes=1), tick=False)
    monkeypatch.setattr(rate._unproven, "_minute", 0)  # earlier tests came from the same address
    for name in ("MOST_POLLS", "MOST_UNPROVEN", "MOST_EVENTS"):
        monkeypatch.setattr(rate, name, 2)
    for connection in ("shop", "keyless"):
        desk.file["connections"][connection]["signing_secret"] = SECRET
    desk.apply()


def statuses(request, times=3):
    with capped():
        replies = [request() for _ in range(times)]
    assert {reply["Retry-After"] for reply in replies if reply.status_code == 429} <= {"45"}
    return [reply.status_code for reply in replies]


def with_a_bad_token(address="127.0.0.1", **headers):
    return Client(REMOTE_ADDR=address).get("/api/v1/decisions", headers={"Authorization": "Bearer no"} | headers)


def test_polling_one_decision_is_slowed_and_nothing_else_is(desk):
    polled, other = (desk.propose("script.run", {"name": name}) for name in "ab")

    assert statuses(lambda: desk.call("bot", "GET", f"/decisions/{polled.id}")) == [200, 200, 429]
    assert desk.call("bot", "GET", f"/decisions/{other.id}").status_code == 200
    assert desk.call("owner", "GET", f"/decisions/{polled.id}").status_code == 200
    assert desk.call("bot", "POST", f"/decisions/{polled.id}/withdraw").status_code == 200
    desk.skip(seconds=45)
    assert desk.call("bot", "GET", f"/decisions/{polled.id}").status_code == 200


def test_bad_tokens_and_signatures_share_a_count_and_lock_out_no_good_one(desk):
    body, headers = signed("order.late", {})

    assert statuses(with_a_bad_token) == [401, 401, 429]
    assert statuses(lambda: post_event(desk, "shop", body + " ", headers), times=1) == [429]
    assert with_a_bad_token("192.0.2.1").status_code == 401
    assert desk.call("bot", "GET", "/decisions").status_code == 200
    assert post_event(desk, "shop", body, headers).status_code == 200


@pytest.mark.parametrize(("proxies", "last"), [(0, 429), (1, 401)])
def test_a_forwarded_address_counts_only_behind_a_proxy(settings, proxies, last):
    settings.ALLAUTH_TRUSTED_PROXY_COUNT = proxies
    addresses = (f"198.51.100.7, 192.0.2.{n}" for n in range(3))

    assert statuses(lambda: with_a_bad_token(**{"X-Forwarded-For": next(addresses)})) == [401, 401, last]


def test_an_event_past_its_connections_rate_is_not_stored_and_can_be_sent_again(desk):
    late = signed("order.late", {})

    assert statuses(lambda: post_event(desk, "shop", *signed("order.late", {}))) == [200, 200, 429]
    assert (post_event(desk, "shop", *late).status_code, Noticed.objects.count()) == (429, 2)
    assert post_event(desk, "keyless", *signed("order.late", {})).status_code == 200
    desk.skip(seconds=45)
    assert (post_event(desk, "shop", *late).status_code, Noticed.objects.count()) == (200, 4)
