"""Real work about a member and a customer, then a search of all that Postgres and Redis hold."""

import base64
import os
import subprocess
from hashlib import sha256
from urllib.parse import quote

import orjson
import redis
from allauth.account.models import EmailAddress
from django.contrib.sessions.models import Session
from django.db import connection
from django.db.models import Q

from config.services import postgres_programs
from connectors.model.fake import Turn
from decisions import memory
from decisions.disputes import actions as disputes
from decisions.models import Decision, Precheck, Run, RunRead
from inbox.audit import upkeep
from inbox.models import NotificationPreferences
from org.models import Agent, Fact
from receipts.models import Receipt
from receipts.reading import opened
from tests.admin.pages import Admin
from tests.decisions.test_reads import LOOK
from tests.erasure.conftest import JANE, erase, janes_order, sayso
from tests.runs.conftest import WATCHER
from tests.support.desk import fresh
from tests.support.runs import proposed_by, run_now
from tests.support.tenant_file import REPLY, params

PRIYA = "priya.raman@acme.test"
NUDGE = REPLY | {
    "params": params(order_id={"type": "string"}, text={"type": "string"}, who={"type": "string"}),
    "subject": "params.who",
    "gate": "desk",
}
CHASE = '{"order_id": item.id, "text": item.why, "who": item.email}'
CHASER = WATCHER | {
    "signals": {"stall": WATCHER["signals"]["stall"] | {"about": "item.email"}},
    "playbook": [{"signal": "stall", "steps": [{"action": "order.nudge", "params": CHASE, "intent": '"Chase it."'}]}],
}
THINKER = {"name": "triage", "charter": ["order.*"], "triggers": [{"request": "everyone"}]}
HERS = [PRIYA, "Priya Raman", "14155550199", "is struggling", "has been struggling", "missed the stand-up"]
HERS += ["prefers mornings", "I never said so", "public speaking", "my knee surgery", "needs a lighter week"]
JANES = [JANE, "Jane Okafor", "555-0134", "Alder Row", "arrived broken", "refund-for-okafor"]


def everything_stored(settings):
    database, major = connection.settings_dict, connection.pg_version // 10_000
    place = ["-h", database["HOST"], "-p", str(database["PORT"]), "-U", database["USER"] or "postgres"]
    command = [postgres_programs.find(major) / "pg_dump", "--data-only", *place, database["NAME"]]
    dump = subprocess.run(
        command, env=os.environ | {"PGPASSWORD": database["PASSWORD"]}, capture_output=True, check=True
    )
    sessions = [each.get_decoded() for each in Session.objects.all()]  # they are compressed
    with redis.Redis.from_url(settings.REDIS_URL) as client:
        cached = [key + (client.dump(key) or b"") for key in client.scan_iter()]
    return b"\n".join([dump.stdout, orjson.dumps(sessions), *cached]).decode("latin-1").lower()


def found_in(stored, values):
    def forms(value):
        raw = value.encode()
        shifted = (base64.b64encode(b" " * shift + raw).decode()[4:-4] for shift in range(3))
        return [value, quote(value), raw.hex(), sha256(raw).hexdigest()[:32], *(each for each in shifted if each[7:])]

    return [value for value in values if any(form.lower() in stored for form in forms(value))]


def hashes_of(decisions):
    checks = Precheck.objects.filter(decision__in=decisions)
    snapshots = [source["hash"] for check in checks for source in check.sources.values()]
    own = [each for decision in decisions for each in (decision.digest, decision.repeat_hash, decision.fingerprint)]
    return sorted({*own, *snapshots})


def work_about_priya(desk, model):
    order, other = desk.shop.add_order(note="hers"), desk.shop.add_order(note="his")
    nudge = desk.propose("order.nudge", {"order_id": order, "text": "Priya Raman is struggling", "who": PRIYA})
    desk.browser("lead").get(f"/decisions/{nudge.id}")
    edited = desk.answer(nudge, "edit", params=nudge.params | {"text": "She has been struggling"}).superseded_by
    assert desk.answer(edited).state == "verified"

    late = [(order, PRIYA, "missed the stand-up"), (other, desk.email("employee"), "forgot the report")]
    desk.shop.orders["list"] = {"open": [{"id": id_, "late": True, "email": to, "why": why} for id_, to, why in late]}
    chase = run_now(desk, "watcher")
    assert [desk.answer(each).state for each in proposed_by(chase)] == ["verified", "verified"]
    model.will_say(Turn(calls=[("order_look_1", {"order_id": order})]), {"proposals": []})
    run_now(desk, "triage", "Plan around my knee surgery", who="priya.raman")

    priya, bot = desk.person("priya.raman"), Agent.objects.get(name="bot")
    memory.remember(bot, "one", person=PRIYA, text="She prefers mornings", source="A chat")
    memory.remember(bot, "two", person=desk.email("employee"), text="Pairs well with Priya Raman", source="A chat")
    memory.recall(bot, person=PRIYA, purpose="To see if she needs a lighter week")
    dispute = disputes.open_dispute(priya, Fact.objects.get(person=priya), "I never said so")
    disputes.correct(desk.person("lead"), dispute, "Agreed with Priya Raman.")
    plan = {"name": PRIYA, "focus": "Her public speaking", "review_on": "2030-05-01"}
    Admin(desk.person("admin")).save("/admin/model/growth_plans/new", **plan)
    NotificationPreferences.objects.create(person=priya, phone="+14155550199")
    EmailAddress.objects.create(user=priya.login, email=PRIYA)
    desk.browser("priya.raman").get("/inbox")
    return chase


def work_about_jane(desk):
    order = janes_order(desk)
    body = {"action": "order.refund", "params": {"order_id": order, "cents": 500}, "intent": "It arrived broken."}
    reply = desk.call("bot", "POST", "/decisions", body, key="refund-for-okafor")
    desk.work()
    return desk.answer(Decision.objects.get(pk=reply.json()["id"]), who="priya.raman", reason="Sorry, Jane Okafor.")


def test_nothing_of_an_erased_person_is_left(transactional_db, desk, post, mail, model, settings, chain_verifies):
    desk.file["agents"][0]["charter"] = ["*"]
    priya = {"email": PRIYA, "name": "Priya Raman", "roles": ["reviewer"], "groups": ["leads"]}
    thinker = THINKER | {"model": {"connection": "brain", "instructions": "Help.", "tools": ["order.look"]}}
    desk.apply(
        people=[priya | {"manager": desk.email("lead")}],
        connections={"brain": model.entry},
        actions={"order.nudge": NUDGE, "order.look": LOOK},
        agents=[CHASER, thinker],
    )
    post.deliver()
    chase, refund = work_about_priya(desk, model), work_about_jane(desk)
    plain = desk.answer(desk.refund()[1], who="priya.raman")
    waiting = desk.refund(order=desk.shop.add_order(note=f"Same flat as {JANE}; ring twice"))[1]
    post.wait(hours=1, minutes=1)
    neighbours = desk.answer(waiting)
    upkeep.run()
    assert PRIYA in [each.recipients[0] for each in mail.received]

    gone = list(Decision.objects.filter(Q(subject=PRIYA) | Q(pk=refund.pk)))
    values = [*HERS, *JANES, *hashes_of(gone), *RunRead.objects.values_list("hash", flat=True)]
    assert (len(gone), found_in(everything_stored(settings), values)) == (4, values)

    desk.file["people"].pop()
    desk.apply()
    erase(PRIYA)
    sayso("erase", "acme", JANE, "+14155550134", "--name", "Jane Okafor", "--confirm", JANE)

    stored = everything_stored(settings)
    assert found_in(stored, values) == []
    assert chain_verifies()

    # Other people's records are whole, but for her name.
    assert found_in(stored, kept := ["forgot the report", "Pairs well with (erased)", "ring twice"]) == kept
    assert all(each.erased_at for each in map(fresh, gone))
    assert [fresh(each).params for each in (plain, neighbours)] == [plain.params, neighbours.params]
    assert opened(plain.receipt)["proposal"]["params"] == plain.params
    assert "every pre-check gave the same answer" in sayso("replay", "acme")
    assert "Replayed" in sayso("replay", "acme", str(plain.id))
    assert "forgot the report" in desk.browser("auditor").get(f"/runs/{chase.id}").text

    auditor, owner = desk.browser("auditor"), desk.browser("owner")
    pages = ["/activity", "/activity.csv", "/audit", "/runs?all", *(f"/runs/{each.id}" for each in Run.objects.all())]
    pages += [f"/decisions/{each.id}" for each in (refund, plain, neighbours)]
    assert {page: auditor.get(page).status_code for page in pages} == dict.fromkeys(pages, 200)
    pages = ["/inbox", "/attention", "/status", "/connect", "/admin/receipts", "/admin/model/growth_plans"]
    pages += ["/admin/corrections", "/admin/try", "/admin/erasure", "/admin/people"]
    assert {page: owner.get(page).status_code for page in pages} == dict.fromkeys(pages, 200)
    for receipt in (refund.receipt, neighbours.receipt, *Receipt.objects.order_by("kind").distinct("kind")):
        assert auditor.post(f"/audit/receipts/{receipt.id}", follow=True).status_code == 200, receipt.kind
