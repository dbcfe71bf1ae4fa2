import re
from html import unescape

import pytest

from decisions.models import Decision
from tests.inbox import scenes
from tests.inbox.reading import Page, read
from tests.support.desk import fresh

SCHEMA = {
    "type": "object",
    "required": ["name", "fee"],
    "properties": {
        "name": {"type": "string"},
        "fee": {"type": "integer", "maximum": 50_000},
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
    inputs = [attrs for tag, attrs in page.elements if tag == "input"]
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
    assert page.buttons == ["reject"]


def test_a_closed_decision_has_no_edit_form(desk):
    page = read(desk, "lead", f"/decisions/{desk.answer(scenes.refund(desk)).id}/edit", 409)

    assert "This cannot be edited" in page.text
    assert "Save" not in page.text
