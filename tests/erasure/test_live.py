"""A real worker erases someone while it pays other people's refunds, and checks a provider by itself."""

import json
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from connectors.stripe.fake import FakeStripe
from tests.erasure.conftest import JANE
from tests.support.install import until
from tests.support.tenant_file import tenant_file

pytestmark = pytest.mark.thorough
PATIENCE_S = 240
# All but the erasing itself, which is left to the worker.
CONFIRM = f"""
from django.utils import timezone
from decisions.erasure import requesting, steps
from inbox.erasure.naming import whom_of
from inbox.erasure.tables import CATALOGUE
tenant, now = Tenant.objects.get(slug="leaving"), timezone.now()
job = requesting.preview(tenant, whom_of(tenant, ["{JANE}"]), by=None, now=now)
steps.work(job.id, CATALOGUE, patience_s=600)
requesting.confirm(tenant, job.id, "{JANE}", by=None, now=now)
"""
STATE = "print(Erasure.objects.get(tenant__slug='leaving').state)"


def exported(install, slug):
    install.run("export", slug, folder := install.folder / slug)
    assert install.run("verify", folder).returncode == 0
    return [(folder / f"{name}.jsonl").read_text() for name in ("receipts", "disclosures")]


def test_a_worker_erases_one_person_while_it_pays_others(install, shop):
    install.apply(tenant_file("leaving", shop.url))
    bot, lead = install.token("leaving", "--agent", "bot"), install.token("leaving", "--person", "lead@leaving.test")

    def refund(email):
        order = shop.add_order(customer={"email": email})
        proposal = {"action": "order.refund", "params": {"order_id": order, "cents": 100}, "intent": "It broke."}
        key = install.call(bot, "POST", "/decisions", proposal, key=order).json()["id"]
        answer = {"response": "approve", "digest": install.decision(bot, key, "awaiting_human", PATIENCE_S)["digest"]}
        assert install.call(lead, "POST", f"/decisions/{key}/responses", answer).status == 200
        install.decision(bot, key, "verified", PATIENCE_S)
        return order, key

    def keep_paying():
        return [refund("other@customer.test") for _ in iter(is_over.is_set, True)]

    hers, is_over = [refund(JANE) for _ in range(3)], Event()
    with ThreadPoolExecutor(2) as pool:
        paying = [pool.submit(keep_paying) for _ in range(2)]
        try:
            install.run("shell", "-c", CONFIRM)
            until(lambda: "done" in install.run("shell", "-c", STATE).stdout, PATIENCE_S)
        finally:
            is_over.set()
    others = [each for future in paying for each in future.result()]

    erased = [install.call(bot, "GET", f"/decisions/{key}").json()["erased"] for _, key in hers + others]
    assert others and erased == [True] * len(hers) + [False] * len(others)
    assert {len(shop.effects(order)) for order, _ in hers + others} == {1}
    values = exported(install, "leaving")[1]
    assert JANE not in values and "other@customer.test" in values
    assert "failed at a step" not in install.log and "deadlock" not in install.log


def test_a_worker_finds_a_refund_that_was_made_by_hand(install, shop):
    with FakeStripe() as stripe:
        file = tenant_file("books", shop.url)
        charge = stripe.add_charge(stripe.add_customer(JANE), 12_900)
        by_hand = stripe.refund(charge, 700)["id"]
        install.apply(file | {"connections": file["connections"] | {"payments": stripe.entry}})

        until(lambda: by_hand in exported(install, "books")[1], PATIENCE_S)

        bodies = [json.loads(line)["body"] for line in exported(install, "books")[0].splitlines()]
        assert [each["finding"] for each in bodies if each["kind"] == "discrepancy"] == ["no_receipt"]
        assert stripe.writes == []
        install.apply(file)  # the install outlives this server
