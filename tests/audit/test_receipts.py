import re

from django.db import connection
from django.utils import timezone

from decisions.models import Decision
from inbox.audit import search, upkeep
from inbox.audit.seen import seen_in
from receipts import erasure, terms
from receipts.models import Receipt
from receipts.reading import opened
from tests.audit.steps import download, found, look, upload
from tests.inbox import scenes
from tests.inbox.reading import NASTY, assert_inert, read, submit
from tests.receipts.chains import sealed, triggers_off
from tests.support.desk import fresh


def test_a_receipt_is_found_every_way_until_its_values_are_erased(desk, other_desk):
    desk.change_action("order.tag", subject=f'"{desk.email("employee")}"')
    order, refund = desk.refund(case="Ticket-77", intent="Refund order #5150, not order 4242 4242 4242 4242.")
    refund = str(desk.answer(refund).id)
    desk.skip(days=2)
    tag, today = str(desk.answer(desk.tag()[1], "reject", who="colleague").id), timezone.localdate()
    sealed(other_desk.tenant)
    number = Receipt.objects.get(pk=refund).seq

    for query, expected in {
        f"q=order:{order}": [refund],
        "q=ticket+77": [refund],
        "q=order+5150": [refund],
        "q=4242": [],
        f"q={refund}": [refund],
        f"q=%23{number}": [refund],
        "person=LEAD@acme.test&action=order.refund": [refund],
        "person=colle": [tag, str(desk.tenant.receipts.get(seq=1).id)],
        "person=employee&action=order.tag": [tag],
        "person=colleague&action=order.refund": [],
        f"first={today}": [tag],
        f"q=77&first={today}": [],
        f"q=order&last={today}": [tag, refund],
        f"q={other_desk.tenant.receipts.latest('seq').id}": [],
        "q=%25": [],
    }.items():
        assert found(desk, query) == expected, query
    for query in ("first=soon", "first=9999-12-31", "first=2030-01-02&last=2030-01-01", "q=%00", "before=-1"):
        assert "cannot be used" in read(desk, "auditor", f"/audit?{query}", 400).text

    assert erasure.erase(desk.tenant.id, [f"target:order:{order}"], now=timezone.now()) > 0
    assert (found(desk, "q=77"), found(desk, "action=order.refund")) == ([], [refund])
    page = look(desk, refund)
    assert ("were erased" in page.text, "Verifies" in page.text, order in page.text) == (True, True, False)
    assert "The export is intact" in upload(desk, download(desk))


def test_pages_meet_and_a_search_says_what_it_has_not_covered(desk, monkeypatch):
    notes = [str(sealed(desk.tenant).id) for _ in range(5)][::-1]
    monkeypatch.setattr(search, "PAGE_SIZE", 3)
    monkeypatch.setattr(terms, "PAGE", 2)

    assert "The newest 4 receipts can’t be found here" in read(desk, "auditor", "/audit?kind=note").text
    upkeep.run()
    for query in ("kind=note", "first=2030-01-01"):
        [older] = (link for link in read(desk, "auditor", f"/audit?{query}").links if "before=" in link)
        assert found(desk, query) + found(desk, older[1:]) == notes


def parts(page):
    """The words of each part of a packet, by its heading, without times that are told from now."""
    sections = re.findall(r'<h2 class="eyebrow">(.*?)</h2>(.*?)</section>', page.html, re.DOTALL)
    sections += [("Consequences", *re.findall(r'<ul class="consequences".*?</ul>', page.html, re.DOTALL))]
    return {
        heading: re.sub(r"Read by Sayso .*?:", "", " ".join(re.sub("<[^>]*>", " ", html).split()))
        for heading, html in sections
    }


def test_the_auditor_sees_what_the_approver_saw_and_is_logged(desk, django_assert_num_queries):
    refund = scenes.refund(desk, case=NASTY)
    order, first = scenes.order_of(desk, refund), refund.digest
    desk.answer(refund, "defer", who="colleague")
    order["refunded"] = 100
    read(desk, "lead", refund)
    desk.work()
    submit(desk, "lead", f"/decisions/{refund.id}/reveal")
    saw = parts(read(desk, "lead", refund))
    assert "still open" in read(desk, "auditor", "/audit/log").text
    order["customer"] = "Someone Else"
    assert desk.answer(fresh(refund)).state == "verified"
    desk.change_action("order.refund", title="Renamed", reversibility=0.9)

    closed = read(desk, "auditor", f"/audit/receipts/{refund.id}")
    page = look(desk, refund.id)

    assert not {"Maya", refund.target} & set(closed.text.split())
    compared = ("Consequences", "Changed since asked", "What changes", "Details", "Evidence", "Missing", "Agent’s view")
    assert {name: parts(page)[name] for name in (*compared, "Sayso’s checks")} == {
        name: saw[name] for name in (*compared, "Sayso’s checks")
    }
    assert "What Lead saw Matches the digest in their answer Refund an order $84.00" in page.text
    assert "They had opened this version. They had revealed" in page.text
    assert_inert(page)
    earlier = read(desk, "auditor", f"/audit/receipts/{refund.id}?answer=1")
    assert f"Digest {first}" in earlier.text
    assert "Changed since asked" not in parts(earlier)
    body = opened(Receipt.objects.get(pk=refund.id))
    with django_assert_num_queries(0):
        seen_in(body, "")

    assert "Maya" not in read(desk, "admin", f"/audit/receipts/{refund.id}").text
    look(desk, refund.id)
    log = read(desk, "admin", "/audit/log").text
    assert (log.count("Auditor Looked at the personal values"), log.count("Lead Revealed contact")) == (1, 1)
    desk.skip(minutes=11)
    assert "Maya" not in read(desk, "auditor", f"/audit/receipts/{refund.id}").text


def test_every_sort_of_receipt_opens_and_a_damaged_one_says_so(desk):
    for scene in ("superseded", "denied", "shadowed"):
        scenes.SCENES[scene](desk)
    desk.answer(scenes.packet_prepared(desk), "record", reason="Agreed.")
    desk.propose("order.unheard_of", {})
    desk.answer(scenes.reply(desk), "reject")
    desk.answer(scenes.suspect(desk), "reject")
    desk.answer(scenes.read_for_another_purpose(desk))

    pages = " ".join(look(desk, each.id).text for each in desk.tenant.receipts.exclude(kind="activation"))

    for words in (
        "Edited by Lead",
        "ended before",
        "The facts",
        "Nobody answered",
        "The message",
        "Would hand over",
    ):
        assert words in pages
    assert "Suspected instructions" in pages
    broken = Decision.objects.get(state="superseded").id
    with triggers_off():
        Receipt.objects.filter(pk=broken).update(text="{")
    assert str(broken) in found(desk, "") and found(desk, "q=order")
    assert "Does not verify" in look(desk, broken).text


def test_a_search_for_several_words_leaves_the_planner_as_it_was(desk):
    def planner():
        return connection.cursor().execute("SELECT name, setting FROM pg_settings ORDER BY 1").fetchall()

    decision, before = desk.answer(desk.tag(case="ticket-1")[1]), planner()

    found = desk.browser("owner").get("/audit?q=ticket+1&action=order.tag")

    assert str(decision.receipt_id) in found.content.decode()
    assert planner() == before
