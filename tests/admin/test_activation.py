import csv
import io

import pytest

from decisions import rechecking
from decisions.models import Decision
from inbox.admin import replays
from inbox.admin.views import replay as replay_views
from inbox.models import Replay, RulesetDraft
from policy.models import Activation
from receipts.reading import opened
from tests.admin.pages import set_up
from tests.support.desk import SURE, fresh

BLOCK = {"id": "block", "actions": ["order.refund"], "outcome": "DENY", "when": "amount > 500", "reason": "Too much."}


def test_a_replay_counts_each_shift_and_names_the_rejections_that_it_would_skip(desk, other_desk, admin, rejected_tag):
    other_desk.refund()
    desk.refund(cents=900), desk.refund(cents=100), desk.refund(action="order.refund_held")
    admin.add_rule()
    admin.add_rule(**BLOCK | {"id": "two", "outcome": "", "quorum": "2"})
    admin.add_rule(**BLOCK | {"actions": ["order.refund_held"], "when": "world.order.vip == true"})

    page = admin.replay()

    for words in (
        "7 decisions replayed",
        "looser 1 looser Ask first → Runs alone People rejected or edited 1 that would now run alone",
        "stricter 1 stricter Ask first, 1 approval → Ask first, 2 approvals",
        "same 4",
        "unknown 1 unknown A fact the draft needs was not recorded",
        "Rejected “=wrong customer”",
        "Activating rechecks 3 waiting items",
    ):
        assert words in page.text
    overruled = admin.open("/admin/draft/replay?only=overruled")
    assert overruled.html.count('href="/decisions/') == overruled.html.count(f"/decisions/{rejected_tag.id}") == 1


def test_the_csv_holds_no_formula(admin, rejected_tag):
    admin.add_rule()
    admin.replay()

    text = b"".join(admin.client.get("/admin/draft/replay.csv").streaming_content).decode("utf-8-sig")

    [row] = csv.DictReader(io.StringIO(text))
    assert (row["decision"], row["skips_a_rejection"]) == (str(rejected_tag.id), "yes")
    assert row["reviewer_said"] == "'=wrong customer"


def test_a_replay_covers_only_its_period(desk, admin):
    desk.refund()
    desk.skip(days=8)
    desk.refund()
    admin.add_rule()

    assert "1 decision replayed" in admin.replay(days=7).text
    assert "2 decisions replayed" in admin.replay(days=30).text


def test_a_long_replay_goes_on_in_steps_and_cannot_be_activated_early(desk, admin, rejected_tag, monkeypatch):
    monkeypatch.setattr(replays, "CHUNK", 3)
    monkeypatch.setattr(replay_views, "STEP_S", 0)
    admin.add_rule()
    seen = admin.open("/admin/draft").form("Discard").values["seen"]

    page = admin.replay()
    assert "3 of 4 decisions replayed" in page.text
    early = admin.client.post("/admin/draft/activate", {"seen": seen, "reason": "Early."})
    assert b"replay the draft as it now stands" in early.content
    desk.tag()

    assert "4 decisions replayed" in page.press("Continue").text
    page.press("Continue")
    assert (Replay.objects.get().done, Replay.objects.get().differences.count()) == (4, 1)


def test_activation_seals_a_receipt_and_rechecks_what_waits(desk, other_desk, admin):
    large, small, theirs = desk.refund(cents=900)[1], desk.refund(cents=100)[1], other_desk.refund(cents=900)[1]
    admin.add_rule(**BLOCK)

    page = admin.activate("Finance asked.")
    desk.work()

    activation = Activation.objects.get(tenant=desk.tenant, revision=2)
    assert (page.path, activation.by) == ("/admin/receipts/2", desk.person("admin"))
    assert activation.receipt.hash in page.text and opened(activation.receipt)["reason"] == "Finance asked."
    assert (fresh(large).state, fresh(small).state) == ("withdrawn", "awaiting_human")
    assert fresh(theirs).next_action_at == theirs.next_action_at
    assert not RulesetDraft.objects.exists()


def test_a_leased_decision_is_not_made_due(desk):
    decision = desk.refund()[1]
    Decision.objects.update(lease=decision.id)

    rechecking.make_due(desk.tenant, decision.created_at)

    assert fresh(decision).next_action_at == decision.next_action_at


def test_activation_needs_a_reason(desk, admin):
    admin.add_rule()

    assert "Say why" in admin.activate(reason=" ").error("reason")
    assert desk.tenant.revision == 1


@pytest.mark.parametrize("replayed_again", [False, True])
def test_a_draft_that_changed_after_the_page_was_opened_is_not_activated(desk, admin, owner, replayed_again):
    admin.add_rule()
    form = admin.replay().form("Activate")
    owner.add_rule(**BLOCK)
    if replayed_again:
        owner.replay()

    told = form.submit(reason="Routine.")

    assert "someone changed the draft" in told.text and desk.tenant.revision == 1
    assert told.offers("Activate") == replayed_again


def test_a_draft_on_outdated_rules_is_refused_and_can_start_again(desk, admin):
    admin.add_rule()
    admin.save("/admin/draft/rules/edit/ceiling", when="amount > 1")
    form = admin.replay().form("Activate")
    desk.file["rules"][0]["when"] = "amount > 2"
    desk.apply(rules=[{"id": "filed", "actions": ["script.run"], "class": "DENY", "reason": "No."}])

    told = form.submit(reason="Routine.")
    assert "the active rules changed" in told.text and "tags" not in set_up(desk)["rules"]
    assert "as they do in the active rules: ceiling" in told.press("Start again from v2").text
    admin.activate()

    rules = set_up(desk)["rules"]
    assert (list(rules), rules["ceiling"]["when"]) == (["ceiling", "filed", "tags"], "amount > 2")


def test_a_second_tap_on_activate_changes_nothing(desk, admin):
    admin.add_rule()
    form = admin.replay().form("Activate")

    form.submit(reason="Once.")

    assert "no draft now" in form.submit(reason="Twice.").text
    assert desk.tenant.revision == 2


def test_rollback_restores_the_version_and_shows_in_the_history(desk, admin, rejected_tag):
    before = set_up(desk)
    admin.add_rule()
    admin.activate()
    admin.save("/admin/gates/new", name="unrelated")

    assert "Rules v1 are active" in admin.open("/admin/versions/1").press("Roll back").text

    assert set_up(desk)["rules"] == before["rules"] and desk.tag(**SURE)[1].state == "awaiting_human"
    assert admin.open("/admin/versions").html.count("<strong>Rules v") == 3
    admin.open("/admin/versions/2").press("Start a draft")
    assert "Draft v2 against active v1" in admin.open("/admin/draft").text


def test_rollback_is_refused_if_the_rules_changed_since_the_page_was_opened(desk, admin):
    admin.add_rule()
    admin.activate()
    form = admin.open("/admin/versions/1").form("Roll back")
    admin.add_rule(**BLOCK)
    admin.activate()

    assert "Someone else changed this" in form.submit().text
    assert "block" in set_up(desk)["rules"]
