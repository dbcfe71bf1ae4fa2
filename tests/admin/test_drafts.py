import pytest

from inbox.models import RulesetDraft
from tests.admin.pages import set_up

CEILING = "/admin/draft/rules/edit/ceiling"
EXAMPLE = {"examples-0-action": "order.refund", "examples-0-params": "cents: 5", "examples-0-matches": "yes"}


def drafted():
    return {rule["id"]: rule for rule in RulesetDraft.objects.get().rules}


def test_a_saved_rule_changes_the_draft_and_nothing_in_force(desk, admin):
    before = set_up(desk)

    page = admin.add_rule()

    assert "Draft v2 against active v1" in page.text and "Comes: Tag an order runs alone." in page.text
    assert (list(drafted()), set_up(desk)) == (["ceiling", "tags"], before)


def test_the_form_holds_every_obligation_and_gives_each_back(admin):
    obligations = {"quorum": "2", "route": "desk", "expiry": "90 min", "on_expiry": "expire", "always_ask": "on"}
    obligations |= {"window": "1 hour", "min_confidence": "0.8", "max_blast_radius": "0", "max_novelty": "0.5"}
    obligations |= {"quiet_hours__from": "21:00", "quiet_hours__until": "8:00", "quiet_hours__unless": "amount > 1"}
    obligations |= {"limit__count": "3", "limit__per": "P1D", "limit__each": "params.order_id"}
    admin.add_rule(**obligations | EXAMPLE | {"examples-0-matches": "no"})
    saved = drafted()["tags"]

    admin.save("/admin/draft/rules/edit/tags")

    assert drafted()["tags"] == saved
    assert saved == {
        **{"id": "tags", "actions": ["order.tag"], "class": "AUTONOMOUS", "reason": "Tags are routine."},
        **{"quorum": 2, "route": "desk", "expiry": "PT1H30M", "on_expiry": "expire", "always_ask": True},
        **{"window": "PT1H", "min_confidence": 0.8, "max_blast_radius": 0, "max_novelty": 0.5},
        "quiet_hours": {"from": "21:00:00", "until": "08:00:00", "unless": "amount > 1"},
        "limit": {"count": 3, "per": "P1D", "each": "params.order_id"},
        "examples": [{"action": "order.refund", "params": {"cents": 5}, "matches": False}],
    }


@pytest.mark.parametrize(
    ("typed", "field", "problem"),
    [
        ({"when": "amount >"}, "when", "Syntax error"),
        ({"when": "params.tga == 'x'"}, "when", 'no param "tga"'),
        ({"when": "amount + 1"}, "when", "true or false"),
        ({"actions": ["order.tga"]}, "actions", 'no action "order.tga"'),
        ({"outcome": ""}, "outcome", "Choose an outcome"),
        ({"id": "two words"}, "id", "no spaces"),
        ({"id": "ceiling"}, "id", "taken"),
        ({"quorum": "11"}, "quorum", "10"),
        ({"limit__count": "3"}, "limit__per", "required"),
        ({"quiet_hours__from": "25:00", "quiet_hours__until": "08:00"}, "quiet_hours__from", "24-hour clock"),
        (EXAMPLE | {"examples-0-params": "a: [1"}, "examples-0-params", "Line 1"),
        (EXAMPLE | {"examples-0-at": "noon"}, "examples-0-at", "datetime"),
    ],
)
def test_a_mistake_is_refused_at_its_field(admin, typed, field, problem):
    page = admin.add_rule(**typed)

    assert problem in page.error(field)
    assert page.form("Save").values["reason"] == ["Tags are routine."]
    assert not RulesetDraft.objects.exists()


def test_a_failing_example_is_saved_and_blocks_activation_until_it_is_removed(desk, admin):
    assert "Example 1 fails: the rule should match this" in admin.save(CEILING, when="amount > 9", **EXAMPLE).text
    assert not admin.replay().offers("Activate")
    seen = admin.open("/admin/draft").form("Discard").values["seen"]
    admin.client.post("/admin/draft/activate", {"seen": seen, "reason": "Anyway."})
    assert desk.tenant.revision == 1

    admin.save(CEILING, **{"examples-0-DELETE": "on"})

    assert "Rules v2 are active" in admin.activate().text


def test_a_rule_is_read_back_without_being_saved(admin):
    page = admin.open(CEILING).press("Read it back", when="amount >= 50")

    assert "is blocked when the amount is at least $0.50." in page.text
    assert not RulesetDraft.objects.exists()


def test_the_second_admin_to_save_a_rule_is_told_and_keeps_their_words(admin, owner):
    slow = owner.open(CEILING).form("Save")
    admin.save(CEILING, when="amount > 1")

    told = slow.submit(reason="Mine.")

    assert "someone changed this" in told.text and "Only whenamount > 1" in told.text
    assert (drafted()["ceiling"]["when"], told.form("Save").values["reason"]) == ("amount > 1", ["Mine."])
    told.press("Save")
    assert drafted()["ceiling"]["reason"] == "Mine."


def test_admins_who_edit_different_rules_both_succeed(admin, owner):
    slow = owner.open(CEILING).form("Save")
    admin.add_rule()

    slow.submit(reason="Mine.")

    assert (list(drafted()), drafted()["ceiling"]["reason"]) == (["ceiling", "tags"], "Mine.")


def test_editing_a_rule_that_was_just_removed_offers_to_add_it_back(admin, owner):
    slow = owner.open(CEILING).form("Save")
    admin.open("/admin/draft/rules/remove/ceiling").press("Remove")

    told = slow.submit(reason="Mine.")

    assert ("someone removed this" in told.text, drafted()) == (True, {})
    told.press("Save")
    assert drafted()["ceiling"]["reason"] == "Mine."


@pytest.mark.parametrize(
    ("path", "button"),
    [("/admin/draft", "Discard"), ("/admin/versions/1", "Replace"), ("/admin/draft/rules/remove/tags", "Remove")],
)
def test_nobody_throws_away_work_that_they_have_not_seen(admin, owner, path, button):
    admin.add_rule()
    slow = owner.open(path).form(button)
    admin.save("/admin/draft/rules/edit/tags", reason="Newer.")

    told = slow.submit()

    assert "Someone else changed this" in told.text and drafted()["tags"]["reason"] == "Newer."
    owner.open(path).press(button)
    assert not any(rule["id"] == "tags" for draft in RulesetDraft.objects.all() for rule in draft.rules)


@pytest.mark.parametrize("starter", ["Ask about everything", "Let routine work run alone"])
def test_a_tenant_with_no_rules_chooses_a_starter(desk, admin, starter):
    desk.file["rules"] = []
    desk.apply()
    empty = admin.open("/admin")
    assert "Choose a starter ruleset." in empty.text

    empty.press(starter)
    admin.activate()

    assert len(set_up(desk)["rules"]) == 1
