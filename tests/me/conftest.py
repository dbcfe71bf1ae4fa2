from html import unescape
from uuid import uuid4

import pytest
from django.utils.html import strip_tags

from decisions.models import Dispute
from org.models import Fact
from tests.inbox.conftest import visit  # noqa: F401
from tests.support.browser import open_tab  # noqa: F401
from tests.support.tenant_file import TAG

EMPLOYEE = "employee@acme.test"
FRIDAYS = "Unavailable on Fridays"
ABOUT_SOMEONE = TAG | {
    "params": {"type": "object"},
    "subject": "has(params.to) ? params.to : ''",
    "people": "has(params.rows) ? params.rows.map(row, row.person) : dyn(1)",
    "write": TAG["write"] | {"body": '{"order_id": params.order_id, "tag": params.tag}'},
    "compensator": {"action": "order.untag", "params": '{"order_id": params.order_id, "tag": params.tag}'},
}
READ_FACTS = {
    "title": "Read facts",
    "purpose": "To plan",
    "connection": "records",
    "gate": "desk",
    "params": {"type": "object"},
    "reads": {"noted": "/people/{params.person}/facts"},
}


class Staff:
    """An agent that keeps facts about the desk's people, and acts on them."""

    def __init__(self, desk):
        self.desk = desk
        desk.file["agents"][0]["charter"] += ["memory.annotate", "data.read.*", "feedback.*"]
        held = ABOUT_SOMEONE | {"title": "Change a shift", "reversibility": 1.0, "compensator": "irreversible"}
        actions = {"order.remind": ABOUT_SOMEONE | {"title": "Send a reminder"}, "order.shift": held}
        actions |= {"feedback.concern": ABOUT_SOMEONE | {"title": "Raise a concern"}, "data.read.notes": READ_FACTS}
        desk.apply(connections={"records": {"kind": "records"}}, actions=actions)

    def write(self, text=FRIDAYS, who="bot", key=None, **fields):
        body = {"person": EMPLOYEE, "text": text, "source": "Schedule import", **fields}
        return self.desk.call(who, "POST", "/facts", body, key=key or str(uuid4()))

    def note(self, text=FRIDAYS, **fields):
        return Fact.objects.get(id=self.write(text, **fields).json()["id"])

    def read(self, who="bot", **fields):
        return self.desk.call(who, "POST", "/facts/read", {"person": EMPLOYEE, "purpose": "To fill a shift", **fields})

    def recall(self):
        return [fact["text"] for fact in self.read().json()["facts"]]

    def propose(self, action="order.remind", params=None, **fields):
        usual = {"order_id": self.desk.shop.add_order(), "tag": "late", "to": EMPLOYEE}
        given = {name: value for name, value in (usual | (params or {})).items() if value}
        return self.desk.propose(action, given, **{"intent": "It blocks TP-881."} | fields)

    def act(self, *args, **fields):
        return self.desk.answer(self.propose(*args, **fields))

    def dispute(self, matter, who="employee"):
        kind = "facts" if isinstance(matter, Fact) else "actions"
        sent = self.desk.browser(who).post(f"/me/{kind}/{matter.id}/dispute", {"text": "That changed in May."})
        assert sent.status_code == 302, text_of(sent)
        return Dispute.objects.get(id=sent.url.rpartition("/")[2])

    def step(self, dispute, who, do, text="I checked.", **fields):
        sent = self.desk.browser(who).post(f"/disputes/{dispute.id}", {"do": do, "text": text, **fields})
        dispute.refresh_from_db()
        return sent

    def sees(self, path="/me", who="employee", **query):
        return text_of(self.desk.browser(who).get(path, query, follow=True))


def text_of(response):
    return " ".join(unescape(strip_tags(response.content.decode().partition("<main")[2].partition(">")[2])).split())


@pytest.fixture
def staff(desk):
    return Staff(desk)
