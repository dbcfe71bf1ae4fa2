import re
from datetime import datetime
from pathlib import Path

import pytest

from policy import yaml_text
from policy.mistakes import BadFile
from policy.routines.cadence import latest_tick, tick_after
from policy.tenant_file import reading
from policy.tenant_file.current import current_file

BUILD, SHIFT = re.findall(r"```yaml\n(.*?)```", Path("docs/agents.md").read_text(), re.S)[:2]
ACTION = {"title": "A", "params": {}, "reversibility": 1.0, "visibility": "person", "compensator": "irreversible"}
ACTIONS = dict.fromkeys(("chase.internal", "hris.write", "shift.ask", "shift.callout.fill", "overtime.assign"), ACTION)


def documented(url, old="", new=""):
    assert old in BUILD + SHIFT
    text = (BUILD + SHIFT).replace("    manager: lead@acme.test\n", "").replace(old, new, 1)
    connections = {name: {"kind": "http", "base_url": url} for name in ("code", "sms", "schedule")}
    return yaml_text.loads(text) | {"connections": connections, "actions": ACTIONS}


def test_the_documented_agents_are_stored_with_the_set_up(desk):
    desk.apply(**documented(desk.shop.url))

    stored = {agent.name: agent for agent in current_file(desk.tenant).agents}
    assert stored["shift-agent"] == reading.parse(desk.file).agents[-1]
    assert list(stored["shift-agent"].reads) == ["shift", "pool"]
    assert desk.apply().changes == []


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("0 9 * * mon-fri", "0 25 * * *", "triggers[0].cadence: bad hour"),
        ("{message: sms,", "{message: sms, event: sms,", "exactly one of"),
        ("{message: sms,", "{message: smss,", 'did you mean "sms"'),
        ("trigger.sender", "trigger.from_", 'there is no field of `trigger` "from_"'),
        ("{trigger.sender}", "{world.pool.id}", 'reads.shift: there is no read "pool"'),
        ("code:/pulls", "/pulls", "CONNECTION:/path"),
        ("each: world.waiting.pulls", "each: '3'", "stall.each: it must give a list"),
        ("signal: stall", "signal: stal", 'did you mean "stall"'),
        ("charter: [chase.internal]", "charter: []", "outside this agent's charter"),
        ("action: chase.internal", "handoff: shift-agent", "has no `handoff` trigger that names build-agent"),
        ("item.waiting_on[0].email", "candidate.email", "undeclared reference to 'candidate"),
        ("item.waiting_on[0].email", "previous.id", "undeclared reference to 'previous"),
        ("- action: shift.ask", "- action: shift.ask\n            follows: true", "none to follow"),
    ],
)
def test_a_mistake_is_named_by_its_place(old, new, said):
    people = [{"email": "a@b.test", "name": "A", "roles": ["owner"]}]
    file = {"tenant": {"slug": "a", "name": "A"}, "people": people} | documented("https://a.example.com", old, new)

    with pytest.raises(BadFile, match=re.escape(said)):
        reading.parse(file)


@pytest.mark.parametrize(
    ("cron", "start", "ticks"),
    [
        ("0 9 * * *", "2027-03-13T00:00Z", ["03-13 14:00", "03-14 13:00"]),
        ("30 2 * * *", "2027-03-14T00:00Z", ["03-14 07:00", "03-15 06:30"]),
        ("30 1 * * *", "2027-11-07T00:00Z", ["11-07 05:30", "11-08 06:30"]),
        ("30 1 * * *", "2027-11-07T06:10Z", ["11-08 06:30"]),
        ("0 * * * *", "2027-11-07T04:30Z", ["11-07 05:00", "11-07 06:00", "11-07 07:00"]),
    ],
)
def test_a_cadence_follows_the_wall_clock_through_daylight_saving(cron, start, ticks):
    moment = datetime.fromisoformat(start)
    for expected in ticks:
        moment = tick_after(cron, "America/New_York", moment)
        assert f"{moment:%m-%d %H:%M}" == expected
        assert latest_tick(cron, "America/New_York", moment) == moment
