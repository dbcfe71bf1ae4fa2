from io import StringIO

import pytest
from django.core.management import call_command

from decisions.erasure import upkeep
from inbox.erasure.tables import CATALOGUE
from receipts.verifier.command import main as verify
from tests.notifications.conftest import mail, mail_server, post  # noqa: F401
from tests.thinking.conftest import model  # noqa: F401

JANE = "jane.okafor@customer.test"


def sayso(*arguments):
    call_command(*arguments, stdout=(printed := StringIO()))
    return printed.getvalue()


def erase(*known_by):
    return sayso("erase", "acme", *known_by, "--confirm", known_by[0])


def janes_order(desk):
    customer = {"email": JANE, "name": "Jane Okafor", "phone": "+1 (415) 555-0134"}
    return desk.shop.add_order(total=9_000_000, customer=customer, note="Leave it at 12 Alder Row")


@pytest.fixture
def worker(caplog, monkeypatch):
    monkeypatch.setattr(upkeep, "PATIENCE_S", 600)
    yield lambda: upkeep.run(CATALOGUE)
    assert not [each for each in caplog.get_records("call") if each.name == upkeep.__name__]


@pytest.fixture
def chain_verifies(tmp_path, settings):
    def check():
        sayso("export", "acme", str(tmp_path / "export"))
        return verify([str(tmp_path / "export")], settings.SAYSO_SIGNING_KEY) == 0

    return check
