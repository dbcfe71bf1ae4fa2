import pytest

from decisions import authorizing
from inbox.controls import conditions
from inbox.controls.conditions import Condition
from policy import store
from tests.inbox import scenes
from tests.inbox.reading import NASTY, assert_inert, read, submit

SMALL = {"id": "small", "actions": ["order.refund"], "most": "20", "total": "50.00", "per": "P1D"}
SMALL |= {"until": "2099-12-31"}


def write(desk, who="lead", status=200, **fields):
    return submit(desk, who, "/standing/new", status, **SMALL | fields)


def state_of(desk, cents):
    return scenes.refund(desk, cents=cents).state


def test_a_reviewer_writes_signs_and_revokes_one(desk):
    terms = write(desk, agent="bot")
    assert (
        "Agent bot may run “Refund an order” without asking: up to $20.00 each, and at most $50.00 in any 24 hours."
        in terms.text
    )
    assert '"amount": "params.cents"' in terms.text
    assert state_of(desk, 2_000) == "awaiting_human"

    signed = submit(desk, "lead", "/standing/small/terms", digest=terms.digest)
    assert "In force" in signed.text and "Lead In the browser" in signed.text
    assert [state_of(desk, 2_000), state_of(desk, 2_001)] == ["verified", "awaiting_human"]
    assert "$20.00 of $50.00 in the last 24 hours Last day 31 Dec 2099" in read(desk, "auditor", "/standing").text

    assert "Revoke small?" in read(desk, "colleague", "/standing/small/revoke").text
    assert state_of(desk, 1) == "verified"
    assert "Revoked by Colleague" in submit(desk, "colleague", "/standing/small/revoke").text
    assert state_of(desk, 1) == "awaiting_human"


def test_a_signature_from_a_file_is_marked_and_each_status_says_why(desk):
    scenes.grant(desk)
    assert "Lead Attested by the operator" in read(desk, "auditor", "/standing").text
    assert read(desk, "lead", "/standing/small-refunds/terms").values("digest") == []

    desk.change_action("order.refund", title="Pay money back")
    assert "Needs signing again" in read(desk, "auditor", "/standing").text
    assert read(desk, "lead", "/standing/small-refunds/terms").digest
    desk.change_person("lead", groups=[])
    assert "Has since lost the role" in read(desk, "auditor", "/standing").text
    desk.skip(days=365 * 80)
    assert "Ended Any agent could run" in read(desk, "auditor", "/standing").text


def test_a_signature_is_refused_if_an_action_changed_while_reading(desk):
    scenes.grant(desk, "small", signers=())
    seen = read(desk, "lead", "/standing/small/terms").digest
    desk.change_action("order.refund", amount="params.cents / 100")

    page = submit(desk, "lead", "/standing/small/terms", 409, digest=seen)

    assert "changed while you were reading" in page.text
    assert (page.digest != seen, state_of(desk, 1)) == (True, "awaiting_human")


def test_a_reviewer_of_another_gate_neither_writes_nor_signs(desk):
    assert "You do not review any of those actions." in write(desk, "accountant", 403).text
    seen = write(desk).digest

    assert read(desk, "accountant", "/standing/small/terms").values("digest") == []
    assert (
        "Only someone who could approve" in submit(desk, "accountant", "/standing/small/terms", 403, digest=seen).text
    )


def test_its_link_leads_to_the_decisions_that_it_covered_and_no_others(desk):
    scenes.grant(desk)
    scenes.grant(desk, "small", actions=["order.tag"], total=None, count=9)
    desk.change_action("order.tag", depends_on=["world.order.note"])
    covered, _ = scenes.refund(desk, cents=500), scenes.refund(desk)
    scenes.tag(desk, order=desk.shop.add_order(note="a\0b"))
    [link] = [each for each in read(desk, "lead", "/standing").links if each.endswith("standing=small-refunds")]

    assert [each for each in read(desk, "lead", link).links if "/decisions/" in each] == [f"/decisions/{covered.id}"]


MISTAKES = [
    ({"id": "two words"}, "id"),
    ({"id": "a\0"}, "id"),
    ({"id": "small-refunds"}, "id"),
    ({"agent": "nobody"}, "agent"),
    ({"most": "1,200"}, "most"),
    ({"most": "0.001"}, "most"),
    ({"total": "-5"}, "total"),
    ({"total": "9" * 16}, "total"),
    ({"total": ""}, "total"),
    ({"actions": ["order.tag"], "most": ""}, "total"),
    ({"count": "0"}, "count"),
    ({"count": "9" * 5_000}, "count"),
    ({"when": "params.cents <"}, "when"),
    ({"when": "params.colour == 1"}, "when"),
    ({"when": "amount", "most": ""}, "when"),
    ({"when": "true) || (true"}, "when"),
    ({"when": "\0"}, "when"),
    ({"per": "P0D"}, "per"),
    ({"until": "2001-01-01"}, "until"),
    ({"until": "31/12/2099"}, "until"),
]


def test_each_mistake_is_marked_on_its_field_and_nothing_is_saved(desk):
    scenes.grant(desk)

    for fields, marked in MISTAKES:
        page = write(desk, status=400, **fields)
        assert [attrs["name"] for _, attrs in page.elements if "aria-invalid" in attrs] == [marked], fields

    assert "Choose at least one action." in write(desk, status=400, actions=[]).text
    assert "Select a valid choice" in write(desk, status=400, actions=["*"]).text
    assert len(store.current(desk.tenant).standing) == 1


def test_a_revoked_name_cannot_be_used_again(desk):
    scenes.grant(desk, "small")
    authorizing.revoke(desk.person("lead"), "small")
    desk.file["standing"] = []
    desk.apply()

    assert "was revoked" in write(desk, status=400).text


def test_a_further_condition_cannot_widen_the_largest_amount(desk):
    seen = write(desk, when="false || true").digest
    submit(desk, "lead", "/standing/small/terms", digest=seen)

    assert [state_of(desk, 2_000), state_of(desk, 2_001)] == ["verified", "awaiting_human"]


@pytest.mark.parametrize(
    ("source", "read_as"),
    [
        ('agent == "bot" && amount <= 5 && (a || b)', Condition("bot", 5, "(a || b)")),
        ('amount <= 5 && params.tag == "a|b"', Condition("", 5, 'params.tag == "a|b"')),
        ("amount <= 5 && a || b", None),
        ("amount <= 5 && a ? b : c", None),
        ("amount <= 5 && a // (\n || b", None),
        ("amount <= 5 * 100", None),
    ],
)
def test_words_never_promise_more_than_the_condition(source, read_as):
    assert conditions.read(source) == (read_as or Condition(rest=source))


def test_titles_and_conditions_stay_text(desk):
    desk.change_action("order.refund", title=NASTY)
    scenes.grant(desk, when=f"params.order_id != '{NASTY}'")

    for path in ("", "/new", "/small-refunds/terms", "/small-refunds/revoke"):
        assert_inert(read(desk, "owner", f"/standing{path}"))


def test_an_action_that_is_always_kept_for_a_person_is_not_offered(desk):
    scenes.reserve_pay(desk)

    offered = read(desk, "lead", "/standing/new").text

    assert ("Refund an order" in offered, "Discuss a raise" in offered) == (True, False)
    write(desk, status=400, actions=["order.raise_pay"])
