import pytest

from decisions.models import HumanRequest
from tests.inbox import scenes
from tests.inbox.reading import NASTY, assert_inert, press, read, submit
from tests.support.desk import fresh

OPINIONS = ("$84", "8400", "lamp that arrived", "30-day", "replacement", "after delivery", "money back", "0.87", "sure")


def ask(desk, who="employee", status=200, **fields):
    scenes.reserve_pay(desk)
    return submit(desk, who, "/requests", status, **{"matter": "order.raise_pay", "text": "May we talk?"} | fields)


def test_an_employee_asks_and_a_manager_with_no_role_finds_it_and_records_a_decision(desk):
    desk.change_person("lead", roles=[])
    page = ask(desk)
    assert "Your request is in. Goes to Lead." in page.text
    assert "Gathering the facts May we talk?" in page.text

    packet = scenes.answer_request(desk)
    theirs, own = read(desk, "lead", "/requests"), read(desk, "employee", "/requests")
    assert ("Requests 1" in theirs.text, f"/decisions/{packet.id}" in theirs.links) == (True, True)
    assert ("It is with Lead." in own.text, str(packet.id) in own.html) == (True, False)
    read(desk, "employee", packet, 404)

    done = press(desk, "lead", packet, "record", reason="Agreed 4%, entered in payroll.")

    assert "A person decided. Sayso sent nothing. Decision recorded by you" in done.text
    text = read(desk, "employee", "/requests").text
    assert ("Decided" in text, "4%" in text, desk.shop.requests("order-1")) == (True, False, [])


def test_the_packet_has_the_request_and_the_facts_and_no_recommendation_anywhere(desk):
    packet = scenes.packet_prepared(desk)
    page = read(desk, "lead", packet)
    scenes.order_of(desk, packet)["note"] = "Read again."
    desk.work()

    assert "The request I have led the night shift" in page.text
    assert "Customer Maya Okafor" in page.text
    assert page.buttons == ["record"]
    others = [read(desk, "lead", path) for path in (page.poll, "/activity", "/attention", "/requests")]
    for shown in (page, *others, press(desk, "lead", packet, "record", reason="No.")):
        assert [words for words in OPINIONS if words in shown.text] == []


def test_a_record_needs_words_and_the_facts_that_were_seen(desk):
    packet = scenes.packet_prepared(desk)
    assert "Say what you decided." in press(desk, "lead", packet, "record", 400, reason=" ").text
    scenes.order_of(desk, packet)["refunded"] = 1_500
    read(desk, "lead", packet)
    desk.work()

    page = press(desk, "lead", packet, "record", 409, reason="Agreed.")

    assert "This changed while you were reading" in page.text
    assert (page.text.count("Agreed."), fresh(packet).state) == (1, "packet_prepared")


def test_others_are_told_whom_it_is_with_and_practice_mode_is_marked(desk):
    desk.switch("SHADOW")

    page = read(desk, "auditor", scenes.packet_prepared(desk))

    assert "The agent was in practice mode" in page.text
    assert ("It is with Lead" in page.text, page.buttons) == (True, [])


def test_with_no_manager_it_goes_to_the_owners(desk):
    assert "Goes to the owners." in ask(desk, "auditor").text

    link = f"/decisions/{scenes.answer_request(desk).id}"

    assert [link in read(desk, who, "/requests").links for who in ("owner", "lead")] == [True, False]
    assert "Goes to you, or to the owners if it is about you." in read(desk, "lead", "/requests").text


def test_a_matter_that_no_agent_covers_says_so_and_its_request_lapses(desk):
    desk.file["agents"][0]["charter"] = ["script.*"]
    assert "so speak to Lead directly." in ask(desk).text

    desk.skip(days=8)

    assert "Lapsed" in read(desk, "employee", "/requests").text


def test_a_double_tap_is_one_request(desk):
    ask(desk)
    ask(desk)

    assert HumanRequest.objects.count() == 1


@pytest.mark.parametrize(
    ("fields", "advice"),
    [
        ({"matter": ""}, "Choose what it is about."),
        ({"matter": "order.refund"}, "Choose one of the matters"),
        ({"matter": "\0"}, "cannot be stored"),
        ({"text": " "}, "required"),
        ({"text": "a\0b"}, "cannot be stored"),
        ({"text": "x" * 4_001}, "at most 4000"),
    ],
    ids=["none", "other", "nul-matter", "blank", "nul", "long"],
)
def test_a_bad_form_asks_nothing(desk, fields, advice):
    assert advice in ask(desk, status=400, **fields).text
    assert not HumanRequest.objects.exists()


def test_a_request_stays_text(desk):
    packet = scenes.packet_prepared(desk, NASTY)

    assert_inert(read(desk, "employee", "/requests?page=%00"))
    assert_inert(read(desk, "lead", packet))
