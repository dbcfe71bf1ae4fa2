import re

from django.db.models import TextField, Value
from hypothesis import given
from hypothesis import strategies as st

from inbox.findable import without_details
from org.models import Tenant
from policy.masks import HIDDEN, masked_text
from policy.sensitive import CLUES_FOR_POSTGRES, SHAPES_FOR_POSTGRES
from tests.audit.steps import found
from tests.support.tenant_file import TOOL, params

PAYOUT = {"email": "marisol@example.com", "address": "Rose Cottage 7", "badge": "zq-5521"}
AIM = "Pay marisol@example.com for the lamp, or ring +44 20 7946 0958."


def payout(desk, **fields):
    schema = params(**{name: {"type": "string"} for name in PAYOUT})
    desk.apply(actions={"script.pay": TOOL | {"params": schema, "target": '"payee:" + params.email'} | fields})
    return desk.propose(
        "script.pay", PAYOUT, intent=AIM + " " + "and so on " * 30 + "Cottage", case="call 555-123-4567"
    )


def finds(desk, decision, word):
    browser = desk.browser("lead")
    paths = ("/inbox", "/activity", "/activity.csv")
    [answer] = {str(decision.id).encode() in browser.get(path, {"q": word}).getvalue() for path in paths}
    return answer


def test_search_and_csv_give_away_no_more_than_a_row_shows(desk):
    decision = payout(desk)
    words = ("LAMP", "call", "marisol", "7946", "555-123", "Cottage")
    assert [word for word in words if finds(desk, decision, word)] == ["LAMP", "call"]
    sheet = desk.browser("lead").get("/activity.csv").getvalue().decode()
    assert HIDDEN in sheet and "marisol" not in sheet and "555-123" not in sheet

    marked = payout(desk, sensitive=["params.badge"], target='"badge:" + params.badge')
    assert [word for word in ("call", "5521", "lamp") if finds(desk, marked, word)] == ["call"]


def test_postgres_hides_every_shape_that_a_mask_does(desk):
    details = (
        "zoë.o'neil+x@exämple.co.uk|zoe%40example.com|DE89 3704 0044 0532 0130 00|+1 (415) 555-0132|(415) 555-0132|"
        "020 7946 0958|4242424242424242|4242-4242-4242-4242|078-05-1120|221B Éamon Baker Street|%2B14155550132"
    )
    for detail in details.split("|"):
        text = f"see {detail} order 1042"
        assert detail not in masked_text(text)
        left = Tenant.objects.values_list(without_details(Value(text, TextField())), flat=True).get()
        assert left.split() == ["see", "order", "1042"], detail


def test_the_api_masks_for_a_person_until_they_reveal_and_never_saves_a_mask(desk):
    decision = payout(desk, sensitive=["params.badge"])
    path = f"/decisions/{decision.id}"

    shown = desk.call("lead", "GET", path)
    for reply in (shown, desk.call("lead", "GET", "/decisions"), desk.respond(decision, "defer")):
        assert reply.status_code == 200
        assert not [each for each in (*PAYOUT.values(), "555-123") if each in reply.text]
    assert desk.call("bot", "GET", path).json()["params"] == PAYOUT

    refused = desk.respond(decision, "edit", params=shown.json()["params"] | {"badge": "new"})
    assert (refused.status_code, "masked value" in refused.text) == (400, True)

    assert desk.call("lead", "POST", f"{path}/reveal").json()["params"] == PAYOUT
    assert decision.events.filter(kind="details.revealed").count() == 1
    assert desk.call("lead", "GET", "/decisions").json()["results"][0]["params"] == PAYOUT
    assert desk.call("colleague", "GET", path).json()["params"] != PAYOUT
    desk.skip(minutes=11)
    assert desk.call("lead", "GET", path).json()["params"] != PAYOUT


def test_audit_finds_a_receipt_by_no_word_that_is_masked(desk):
    given = {"order_id": "o-1042", "card_number": "7001-2233", "badge_id": "zq-5521"}
    schema = params(**{name: {"type": "string"} for name in given})
    listed = TOOL | {"params": schema, "sensitive": ["params.badge_id"], "target": '"badge:" + params.badge_id'}
    desk.apply(actions={"script.scan": listed})
    for decision in (desk.propose("script.scan", given), payout(desk)):
        desk.answer(decision, "reject", reason="No.")
        desk.call("lead", "POST", f"/decisions/{decision.id}/reveal")

    words = ("1042", "call", "marisol", "555", "2233", "5521")
    assert [word for word in words if found(desk, f"q={word}", "admin")] == ["1042", "call"]


@given(st.from_regex(re.compile(SHAPES_FOR_POSTGRES.replace(r"\y", ""), re.ASCII), fullmatch=True))
def test_no_shape_gets_past_the_clues_by_which_postgres_skips_a_text(detail):
    assert re.search(CLUES_FOR_POSTGRES, detail, re.ASCII)
