"""A cadence that writes to everyone, under the quota that a Slack connection has by default."""

from bisect import bisect_left
from collections import defaultdict

import pytest
from django.utils import timezone

from tests.connectors.contract import connector_to
from tests.support.messengers import slack  # noqa: F401
from tests.support.runs import run_now

PUBLISHED = {"/users.info": 100}  # calls a minute. Each of the others allows 50
BRIEF = {"action": "brief.send", "params": '{"to": item.item.email, "text": "Hello."}', "intent": '"Brief them."'}
BRIEFER = {
    "name": "briefer",
    "charter": ["brief.send"],
    "triggers": [{"cadence": "0 3 * * *"}],
    "reads": {"members": {"path": "chat:/people/{item.email}", "each": "people"}},
    "signals": {"due": {"each": "world.members", "when": "item.item.email != manager", "subject": "item.item.email"}},
    "playbook": [{"signal": "due", "steps": [BRIEF]}],
}


@pytest.mark.parametrize(("people", "minutes"), [(12, 1), pytest.param(150, 13, marks=pytest.mark.thorough)])
def test_each_method_keeps_to_its_own_limit(desk, time_machine, install_pack, slack, people, minutes):  # noqa: F811
    time_machine.move_to("2030-01-07T09:00:00Z", tick=True)
    desk.file["people"] += [{"email": f"p{n}@acme.test", "name": "P"} for n in range(people - len(desk.file["people"]))]
    install_pack(chat=slack.entry)
    desk.apply(agents=[BRIEFER])
    desk.grant("brief.send", count=people)
    seen, serve = defaultdict(list), slack.serve
    slack.serve = lambda call, *more, **how: (
        seen[call.path].append(timezone.now().timestamp()) or serve(call, *more, **how)
    )

    run_now(desk, "briefer")
    desk.wait(seconds=62 * minutes, steps=2 * minutes)

    assert len({message["channel"] for message in slack.received}) == len(slack.received) == people - 1
    for method, times in seen.items():
        busiest = max(bisect_left(times, start + 60) - place for place, start in enumerate(times))
        assert busiest <= PUBLISHED.get(method, 50), method


def test_a_remembered_id_is_dropped_once_its_member_has_another_address(slack):  # noqa: F811
    connector = connector_to(slack)
    connector._ids["ana@acme.test"] = slack.user("bo@acme.test")

    assert [connector.read("/people/ana@acme.test").value["id"] for _ in range(2)] == [slack.user("ana@acme.test")] * 2
    assert [call.path for call in slack.calls] == ["/users.info", "/users.lookupByEmail", "/users.info"]
