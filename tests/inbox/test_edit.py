import re
from html import unescape

import pytest

from decisions.models import Decision
from tests.inbox import scenes
from tests.inbox.reading import Page, read
from tests.queues.scenes import pair
from tests.support.desk import fresh

SCHEMA = {
    "type": "object",
    "required": ["name", "fee"],
    "properties": {
        "name": {"type": "string"},
        "fee": {"type": "integer", "maximum": 50_000, "description": "In cents."},
        "body": {"type": "string"},
        "ratio": {"type": "number"},
        "count": {"type": "integer"},
        "dry": {"type": "boolean"},
        "level": {"enum": [1, "1", None]},
        "tags": {"type": "array", "items": {"type": "string"}},
        "sizes": {"type": "array", "items": {"type": "integer"}},
        "ship": {"type": "object", "properties": {"city": {"type": "string"}}},
        "left out": {"type": "string"},
    },
}
PARAMS = {
    "name": " spaced\u200b ",
    "fee": 1_050,
    "body": "\nOne\r\nTwo\rThree\n",
    "ratio": 5.0,
    "count": 3,
    "dry": False,
    "level": "1",
    "tags": [" a", "b, c"],
    "sizes": [],
    "ship": {"city": "Oslo", "lines": [{"sku": 1}]},
    "odd": ["two\nlines", ""],
    "nothing": None,
}


@pytest.fixture
def script(desk):
    desk.change_action("script.run", params=SCHEMA, amount="params.fee")
    return desk.propose("script.run", PARAMS)


def as_a_browser_posts(page):
    inputs = [attrs for tag, attrs in page.elements if tag == "input" and attrs.get("type") != "checkbox"]
    form = {attrs["name"]: attrs.get("value", "") for attrs in inputs}
    for name, text in re.findall(r'<textarea name="(.*?)".*?>\n(.*?)</textarea>', page.html, re.S):
        form[name] = re.sub("\r\n?|\n", "\r\n", unescape(text))
    for name, value in re.findall(r'<select name="(.*?)".*?value="([^"]*)" selected', page.html, re.S):
        form[name] = unescape(value)
    return form


def save(desk, decision, who="owner", status=200, **typed):
    url = f"/decisions/{decision.id}/edit"
    form = as_a_browser_posts(read(desk, who, url)) | {f"params/{name}": text for name, text in typed.items()}
    return Page(desk.browser(who).post(url, form, follow=True), status)


def edited(decision):
    return fresh(decision).superseded_by


def test_an_edit_leads_to_the_new_decision_which_pays_only_the_new_amount(desk):
    decision = scenes.refund(desk)

    assert "Edited from" in save(desk, decision, "lead", cents="42.5").text
    desk.work()
    page = read(desk, "lead", f"/decisions/{decision.id}/edit?from=inbox")

    assert page.response.redirect_chain == [(f"/inbox/{edited(decision).id}", 302)]
    assert "Edited from Refund an order, $84.00" in page.text
    assert "Approve $42.50" in page.text
    desk.answer(edited(decision))
    assert scenes.order_of(desk, decision)["refunded"] == 4_250


def test_what_is_left_alone_comes_back_exactly(desk, script):
    save(desk, script, count="4")

    assert repr(edited(script).params) == repr(PARAMS | {"count": 4})


def test_money_is_typed_in_major_units_whatever_the_schema_tells_agents(desk, script):
    page = read(desk, "owner", f"/decisions/{script.id}/edit")

    assert as_a_browser_posts(page)["params/fee"] == "10.50"
    assert "In USD." in page.text and "In cents." not in page.text


def test_each_kind_of_field_gives_its_own_type(desk, script):
    typed = {"body": "A\r\nB", "ratio": "0.5", "dry": "true", "level": "1", "tags": "x\r\n\r\ny", "sizes": "1\r\n2"}
    save(desk, script, **typed, **{"fee": "7", "count": "", "ship/city": "Bergen", "left%20out": "in"})

    expected = {"body": "A\nB", "ratio": 0.5, "dry": True, "level": 1, "tags": ["x", "y"], "sizes": [1, 2], "fee": 700}
    expected |= {"ship": PARAMS["ship"] | {"city": "Bergen"}, "left out": "in"}
    assert edited(script).params == {name: value for name, value in (PARAMS | expected).items() if name != "count"}


@pytest.mark.parametrize(
    ("name", "typo", "advice"),
    [
        ("fee", "10.505", "Write an amount such as"),
        ("fee", "1,200", "Write an amount such as"),
        ("fee", "", "This needs a value."),
        ("fee", "600", "$600.00 is greater than the maximum of $500.00."),
        ("count", "3.0", "Write a whole number."),
        ("count", "9" * 16, "too large"),
        ("count", "9" * 5_000, "Write a whole number."),
        ("ratio", "1e999", "too large"),
        ("ratio", "NaN", "Write a number"),
        ("level", "2", "Choose one of the options."),
        ("sizes", "1\nx", "Write a whole number."),
        ("name", "a\0b", "cannot be stored"),
    ],
    ids=lambda value: ascii(value[:12]),
)
def test_a_typo_loses_nothing(desk, script, name, typo, advice):
    page = save(desk, script, status=400, body="Kept text.", **{name: typo})

    assert advice in page.text
    assert "Kept text." in page.text
    assert (fresh(script).state, Decision.objects.count()) == ("awaiting_human", 1)


def test_an_edit_that_changes_nothing_says_so(desk, script):
    assert "The edit changes nothing." in save(desk, script, status=400).text


def test_an_edit_of_a_stale_packet_shows_the_change_and_then_goes_through(desk):
    decision, owner = scenes.refund(desk), desk.browser("owner")
    url = f"/decisions/{decision.id}/edit"
    form = as_a_browser_posts(Page(owner.get(url)))
    scenes.order_of(desk, decision)["refunded"] = 500
    desk.answer(decision)

    typo = Page(owner.post(url, form | {"params/cents": "ten"}), 400)
    refused = Page(owner.post(url, as_a_browser_posts(typo) | {"params/cents": "10"}), 409)
    assert "This changed while you were reading" in refused.text
    assert "$0.00 → $5.00" in refused.text
    owner.post(url, as_a_browser_posts(refused))

    assert edited(decision).params["cents"] == 1_000


def test_under_separation_the_editor_is_told_that_someone_else_approves(desk):
    desk.apply(gates={"desk": {"reviewers": "leads", "separation": True}})

    page = read(desk, "lead", edited(scenes.superseded(desk)))

    assert "You edited this, so someone else must approve it. Colleague or Owner can decide." in page.text
    assert {"approve", "reject"} & set(page.buttons) == {"reject"}


def test_a_closed_decision_has_no_edit_form(desk):
    page = read(desk, "lead", f"/decisions/{desk.answer(scenes.refund(desk)).id}/edit", 409)

    assert "This cannot be edited" in page.text
    assert "Save" not in page.text


LINE = {"type": "object", "required": ["sku"], "properties": {"sku": {"type": "string"}, "n": {"type": "integer"}}}
NESTED = {
    "type": "object",
    "$defs": {"line": LINE},
    "properties": {
        "name": {"type": "string"},
        "lines": {"type": "array", "items": {"$ref": "#/$defs/line"}},
        "gift": {"anyOf": [{"type": "object", "properties": {"wrap": {"type": "boolean"}}}, {"type": "null"}]},
        "parts": {"type": "array", "items": {"$ref": "#"}},
    },
}
ORDER = {"name": "a", "lines": [{"sku": "lamp", "n": 1}, {"sku": "bulb"}], "extra": {"grid": [[1, 2], [3]], "none": {}}}


@pytest.fixture
def nested(desk):
    desk.change_action("script.run", params=NESTED)
    return desk.propose("script.run", ORDER)


def test_objects_and_lists_have_fields_of_their_own_and_no_json(desk, nested):
    page = read(desk, "lead", f"/decisions/{nested.id}/edit")
    assert not set('{}[]"') & set(page.text + "".join(page.all("input", "value")))

    typed = {"params/lines/1/n": "4", "params/lines/2/sku": "shade", "remove/lines/0": "on"}
    typed |= {"params/gift/wrap": "true", "params/extra/grid/1": "3\r\n4"}
    desk.browser("lead").post(f"/decisions/{nested.id}/edit", as_a_browser_posts(page) | typed)

    changes = {"lines": [{"sku": "bulb", "n": 4}, {"sku": "shade"}], "gift": {"wrap": True}}
    assert edited(nested).params == ORDER | changes | {"extra": {"grid": [[1, 2], [3, 4]], "none": {}}}


def test_half_a_new_item_is_refused(desk, nested):
    assert "Lines #3 SKU This needs a value." in save(desk, nested, status=400, **{"lines/2/n": "2"}).text


def start_from(desk, decision, label, **typed):
    [url] = re.findall(rf'href="([^"]*)">{label}<', read(desk, "lead", decision).html)
    page = read(desk, "lead", unescape(url))
    desk.browser("lead").post(unescape(url), as_a_browser_posts(page) | typed)
    return page.text


def test_a_money_action_offers_a_smaller_amount(desk):
    decision = scenes.refund(desk, alternatives=[])

    assert "Amount $84.00 → $42.00" in start_from(desk, decision, "A smaller amount")
    assert edited(decision).params["cents"] == 4_200


def test_the_agents_alternative_opens_the_form_filled_in(desk):
    others = [{"action": "order.refund", "params": {"cents": 1_500}}, {"action": "order.tag", "params": {"tag": "x"}}]
    decision = scenes.refund(desk, alternatives=others)

    start_from(desk, decision, "Start from this")

    assert edited(decision).params == decision.params | {"cents": 1_500}


def test_a_message_that_offers_credit_can_go_without_it(desk):
    decision = scenes.reply(desk)

    start_from(desk, decision, "The text without the credit")

    assert edited(decision).params["tag"] == scenes.REPLY.replace(" Here is $10 in store credit.", "")


@pytest.mark.parametrize(("label", "state"), [("A smaller amount", "superseded"), ("Your own version", "withdrawn")])
def test_an_edit_can_correct_an_assumption(desk, label, state):
    decision = scenes.refund(desk)

    start_from(desk, decision, label, corrects="on", reason="Only the shade broke.")
    desk.work()
    again = read(desk, "lead", f"/decisions/{decision.id}/edit")

    assert (fresh(decision).state, decision.responses.get().kind) == (state, "correct")
    assert ("Plan version 2" in again.text) == (state == "superseded")
    assert "Only the shade broke." in again.text


CONTACT = {"name": "a", "count": 1, "fee": 1, "email": "maya@example.com", "body": "Ring +44 20 7946 0958 today."}


@pytest.fixture
def contact(desk):
    desk.change_action("script.run", params=SCHEMA)
    return desk.propose("script.run", CONTACT)


def test_a_hidden_value_that_is_left_alone_is_kept(desk, contact):
    page = read(desk, "owner", f"/decisions/{contact.id}/edit")
    save(desk, contact, count="2")

    assert page.values("params/email") == ["m••••@example.com"]
    assert "Kept as they are Body Ring ••••0958 today." in page.text
    assert edited(contact).params == CONTACT | {"count": 2}


@pytest.mark.parametrize(
    "typed", [{"email": "m••••@example.org"}, {"email": "m•@example.com"}, {"name": "See ••••0958"}], ids=str
)
def test_a_mask_is_never_saved(desk, contact, typed):
    page = save(desk, contact, status=400, **typed)

    assert "cannot be saved" in page.text
    assert "maya@" not in page.html
    assert fresh(contact).state == "awaiting_human"


def test_once_revealed_the_text_around_a_detail_can_be_edited(desk, contact):
    url, owner = f"/decisions/{contact.id}/edit", desk.browser("owner")
    masked = as_a_browser_posts(read(desk, "owner", url))

    page = Page(owner.post(f"/decisions/{contact.id}/reveal", {"back": url}, follow=True))
    owner.post(url, masked | {"params/body": as_a_browser_posts(page)["params/body"].replace("today", "soon")})

    assert edited(contact).params == CONTACT | {"body": "Ring +44 20 7946 0958 soon."}


def test_a_text_that_was_being_edited_when_its_reveal_ended_is_saved(desk, contact):
    url, owner = f"/decisions/{contact.id}/edit", desk.browser("owner")
    form = as_a_browser_posts(Page(owner.post(f"/decisions/{contact.id}/reveal", {"back": url}, follow=True)))
    desk.skip(minutes=11)

    refused = Page(owner.post(url, form | {"params/body": "Ring.", "params/count": "x"}), 400)
    owner.post(url, form | {"params/body": "Ring +44 20 7946 0958 soon.", "params/count": "2"})

    assert refused.values("params/body") == ["Ring."] and "7946" not in refused.html
    assert edited(contact).params == CONTACT | {"body": "Ring +44 20 7946 0958 soon.", "count": 2}


def test_an_edit_that_comes_too_late_gives_its_note_back(desk, contact):
    desk.answer(contact, "reject")

    form = {"digest": contact.digest, "reason": "She rang about it."}
    page = Page(desk.browser("owner").post(f"/decisions/{contact.id}/edit", form), 409)

    assert "Your note, which was not saved: She rang about it." in page.text


def test_the_form_warns_that_what_follows_is_cancelled(desk):
    refund, reply = pair(desk)

    assert "Saving cancels what follows" in read(desk, "lead", f"/decisions/{refund.id}/edit").text
    assert "Saving cancels what follows" not in read(desk, "lead", f"/decisions/{reply.id}/edit").text
