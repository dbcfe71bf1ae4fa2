from decisions.models import Decision

ORDER = "order: {status: delivered, refunded: 0, total: 9000000, tags: []}"
REFUND = {"action": "order.refund", "agent": "bot", "params": "{order_id: a, cents: 3000000}", "world": ORDER}


def test_a_typed_proposal_shows_its_outcome_reasons_and_candidates(admin):
    admin.save("/admin/draft/rules/edit/ceiling", when="amount > 5000000")

    draft, _, active = admin.open("/admin/try").press("Try it", **REFUND).text.partition("The active rules")

    assert "Ask first, 2 approvals" in draft and "ceiling Does not match" in draft
    assert active.startswith("Blocked by a rule Finance handles large refunds.") and "ceiling Matches" in active
    assert not Decision.objects.exists()


def test_an_invalid_proposal_says_why(admin):
    page = admin.open("/admin/try").press("Try it", **REFUND | {"params": "order_id: a"})

    assert "Refused before any rule" in page.text and "'cents' is a required property" in page.text


def test_a_past_decision_lends_its_params_world_and_record(desk, admin, rejected_tag):
    admin.add_rule(when='world.order.status == "delivered"')
    desk.shop.close()
    form = admin.open(f"/admin/try?decision={rejected_tag.id}").form("Try it")

    assert "The draftRuns alone" in form.submit().text
    assert "The agent is not sure" in form.submit(self_confidence="0.1").text
    assert "Cannot tell, so it allows nothing" in form.submit(world="order: {}").text
