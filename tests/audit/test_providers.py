"""Reconciliation, against the fakes of Stripe and GitHub and the built-in ledger."""

from datetime import UTC, datetime
from uuid import uuid4

from connectors.github.fake import FakeGitHub
from connectors.interface import Effect
from connectors.records.models import LedgerEntry
from decisions.models import Discrepancy, Escalation, ProviderCheck
from decisions.provider_checks import reporting, schedule
from decisions.provider_checks.comparing import Said, Sent, compare
from receipts.models import Receipt
from tests.erasure.conftest import erase
from tests.inbox.reading import read, submit
from tests.packs.conftest import install
from tests.packs.support_case import case  # noqa: F401
from tests.support.desk import fresh

PAGE = "/audit/providers"


def findings():
    return sorted(Discrepancy.objects.values_list("kind", "decision", "effect"))


def test_each_way_in_which_the_records_can_differ():
    sent = {
        "paid": Sent(uuid4(), Said.STANDS, must_be_listed=True),
        "twice": Sent(uuid4(), Said.STANDS),
        "bounced": Sent(uuid4(), Said.STANDS),
        "deleted": Sent(uuid4(), Said.STANDS, must_be_listed=True),
        "too new": Sent(uuid4(), Said.STANDS),
        "failed": Sent(uuid4(), Said.NEVER_HAPPENED),
        "undone": Sent(uuid4(), Said.EITHER, must_be_listed=True),
    }
    keys = {each.id: key for key, each in sent.items()}
    at = datetime(2030, 1, 1, tzinfo=UTC)
    standing = {"a": "paid", "b": "twice", "c": "twice", "d": "failed", "e": None, "f": "unheard of"}
    effects = [Effect(name, key, at, "") for name, key in standing.items()]
    effects += [Effect("g", "bounced", at, "", stands=False), Effect("h", None, at, "", stands=False), effects[0]]
    effects += [Effect("i", "deleted", at, "", by_others=True)]

    found = {(each.kind, keys.get(each.decision_id), each.effect and each.effect.id) for each in compare(effects, sent)}

    assert found == {
        *(("no_receipt", None, "e"), ("no_receipt", None, "f"), ("repeated", "twice", "c")),
        *(("denied", "failed", "d"), ("gone", "bounced", "g"), ("gone", "deleted", None)),
    }


def test_a_refund_that_fails_weeks_later_and_one_made_by_hand_are_each_raised_once(case, monkeypatch):  # noqa: F811
    desk, stripe = case.desk, case.stripe
    refund = case.approve(case.pay())
    [paid] = stripe.refunds
    schedule.attend()
    assert (refund.state, findings(), ProviderCheck.objects.get().listed) == ("verified", [], 1)

    desk.skip(days=21)
    stripe.settle(paid, "failed")
    by_hand = stripe.refund(case.charge, 700)["id"]
    for _ in range(2):
        schedule.attend()
        desk.skip(hours=7)

    assert findings() == [("gone", refund.id, paid), ("no_receipt", None, by_hand)]
    assert (fresh(refund).state, len(stripe.writes)) == ("verified", 1)
    assert Receipt.objects.filter(kind="discrepancy").count() == 2
    assert "The provider’s records differ" in read(desk, "lead", refund).text
    for who, path in (("auditor", PAGE), ("owner", "/attention")):
        page = read(desk, who, path).text
        assert f"({paid}) has failed" in page and f"({by_hand}) is at payments, and no receipt" in page
    for item in Escalation.objects.filter(kind__in=("effect_gone", "no_receipt")):
        assert "reason" in read(desk, "admin", f"/attention/{item.id}").all("textarea", "name")
        submit(desk, "admin", f"/attention/{item.id}", resolution="dealt_with", reason="Paid by transfer.")
    assert read(desk, "auditor", PAGE).text.count("Admin: Paid by transfer.") == 2

    schedule.attend()
    assert "less than a minute ago" in submit(desk, "admin", PAGE, 409, connection="payments").text
    assert "cannot list" in submit(desk, "admin", PAGE, 400, connection="helpdesk").text
    monkeypatch.setattr(reporting, "MOST_ITEMS", 1)
    for _ in range(3):
        stripe.refund(case.charge, 1)
    desk.skip(minutes=2)
    schedule.attend()
    assert len(findings()) == 2
    assert "waiting for a worker" in submit(desk, "admin", PAGE, connection="payments").text
    schedule.attend()
    assert (len(findings()), Escalation.objects.filter(kind="no_receipt", settled_at=None).count()) == (5, 2)

    monkeypatch.setattr(stripe, "accepts", lambda call: False)
    desk.skip(hours=7)
    schedule.attend()
    assert len(findings()) == 5 and "Could not be checked" in read(desk, "auditor", PAGE).text


def test_a_deleted_comment_and_a_voided_entry_are_found_but_not_an_undo_nor_other_peoples_posts(desk):
    with FakeGitHub() as github:
        number = github.add_issue("Slow start")["number"]
        install(desk, records={"kind": "records"}, code=github.entry)
        envelope = {"name": "hosting", "title": "Hosting", "total": "900", "owner": desk.email("lead")}
        desk.browser("admin").post("/admin/ledger/new", {"tenant": desk.tenant.id, **envelope})

        def done(action, who, **params):
            decision = desk.answer(desk.propose(action, params), who=who)
            return desk.answer(decision, "now", who) if decision.state == "holding" else decision

        thread = {"repo": "acme/platform", "number": number}
        kept, undone, deleted = (done("code.comment", "lead", **thread, text=f"Ready {each}.") for each in "abc")
        booked, voided = (
            done("ledger.record", "accountant", envelope="hosting", cents=100, memo=each, reference=each)
            for each in ("Servers", "Disks")
        )
        assert {each.state for each in (kept, undone, deleted, booked, voided)} == {"verified"}
        desk.answer(undone, "undo")
        github.add_comment(
            number, f"Anyone can copy a marker. {github.comments[min(github.comments)]['body']}", author="x"
        )
        del github.comments[deleted.attempts.get().reply["id"]]
        LedgerEntry.objects.filter(approval_key=str(voided.id)).update(status="voided")
        desk.skip(minutes=10)

        schedule.attend()
        schedule.attend()

    assert list(ProviderCheck.objects.values_list("problem", flat=True)) == ["", ""]
    assert {each[:2] for each in findings()} == {("gone", deleted.id), ("gone", voided.id)}


def test_a_refund_that_fails_after_its_erasure_can_still_be_settled(case):  # noqa: F811
    desk, refund = case.desk, case.approve(case.pay())
    changed = read(desk, "lead", refund).text.partition("What changed")[2][:300]
    assert "Amount: $84.00" in changed and "Status: succeeded" in changed and '"status"' not in changed
    schedule.attend()
    erase(refund.subject)
    case.stripe.settle(*case.stripe.refunds, "failed")
    desk.skip(hours=7)
    schedule.attend()

    assert fresh(refund).erased_at and "has failed" in read(desk, "owner", "/attention").text
    item = Escalation.objects.get(kind="effect_gone")
    submit(desk, "owner", f"/attention/{item.id}", resolution="dealt_with", reason="Paid by transfer.")
    assert "Paid by transfer." in read(desk, "auditor", PAGE).text
