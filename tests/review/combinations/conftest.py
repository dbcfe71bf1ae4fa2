import pytest

from tests.support.desk import fresh
from tests.support.tenant_file import REFUND

TEXT = {"type": "string"}
OFFER = "Sorry about the lamp. We have added store credit to your account."


def look(desk, decision, who="lead"):
    desk.call(who, "GET", f"/decisions/{decision.id}")
    desk.work()
    return fresh(decision)


@pytest.fixture
def credit(desk):
    desk.add_replies()
    desk.apply(
        gates={"credit": {"kind": "G2", "reviewers": "leads"}}, actions={"order.credit": REFUND | {"gate": "credit"}}
    )
