"""`python -m tests.upgrade.keep NAME` stores a small install as this version writes it, for later ones to open."""

import json
import shutil
import sys
from contextlib import closing
from pathlib import Path

from tests.support.install import Install
from tests.support.provider import Provider
from tests.support.tenant_file import tenant_file

STORED = Path(__file__).with_name("stored")
SECRET = "Bearer of-no-real-shop"


def fill(install, shop):
    """Returns the state of each decision, by its id."""
    setup = tenant_file("acme", shop.url)
    setup["connections"]["shop"]["headers"] = {"Authorization": SECRET}
    grant = {"id": "small", "actions": ["order.refund"], "when": "amount < 100", "count": 9, "per": "P1D"}
    setup["standing"] = [grant | {"until": "2099-12-31", "signed_by": ["owner@acme.test"]}]
    install.apply(setup)
    agent, lead = install.token("acme", "--agent", "bot"), install.token("acme", "--person", "lead@acme.test")
    states = {}
    for cents, answer, state in [
        (50, None, "verified"),
        (500, "approve", "verified"),
        (600, "reject", "rejected"),
        (3_000_000, None, "denied"),
        (700, None, "awaiting_human"),
    ]:
        params = {"order_id": shop.add_order(), "cents": cents}
        proposal = {"action": "order.refund", "params": params, "intent": "Refund Zoë’s lamp."}
        decision_id = install.call(agent, "POST", "/decisions", proposal, key=str(cents)).json()["id"]
        if answer:
            digest = install.decision(agent, decision_id, "awaiting_human")["digest"]
            response = {"response": answer, "digest": digest, "reason": "I looked."}
            assert install.call(lead, "POST", f"/decisions/{decision_id}/responses", response).status == 200
        states[decision_id] = install.decision(agent, decision_id, state)["state"]
    return {"token": agent, "states": states}


def keep(folder):
    with Install() as install, closing(Provider()) as shop:
        facts = fill(install.start(), shop)
        folder.mkdir(parents=True)
        (folder / "facts.json").write_text(json.dumps(facts, indent=1) + "\n")
        (folder / "public-key.txt").write_text(install.run("public_key").stdout)
        install.run("export", "acme", install.folder / "export")
        shutil.make_archive(str(folder / "export"), "zip", install.folder / "export")
        install.run("backup", folder / "backup.zip")


if __name__ == "__main__":
    keep(STORED / sys.argv[1])
