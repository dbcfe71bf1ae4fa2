import csv
import io

import pytest
from django.db import connection
from django.db.models.sql.compiler import SQLCompiler

from decisions.models import Decision
from inbox import activity_csv
from inbox.views import activity
from tests.inbox import scenes
from tests.inbox.reading import read


def listed(page, prefix):
    return list(dict.fromkeys(link.removeprefix(prefix)[:36] for link in page.links if link.startswith(prefix)))


def ids(*decisions):
    return [str(decision.id) for decision in decisions]


def test_empty_pages_say_so(desk):
    assert "Nothing needs you." in read(desk, "lead", "/").text
    assert "Nothing is stuck." in read(desk, "lead", "/attention").text
    assert "No actions yet. Connect an agent." in read(desk, "lead", "/activity").text


def test_activity_is_searched_and_filtered_from_the_url(desk):
    refund, done, tag = scenes.refund(desk), desk.answer(scenes.refund(desk)), scenes.tag(desk, who="tagger")

    def found(query):
        return set(listed(read(desk, "auditor", f"/activity?{query}"), "/decisions/"))

    assert found("q=LAMP+order-1") == found(f"q={refund.id}") == set(ids(refund))
    assert found("state=verified") == set(ids(done))
    assert found("agent=tagger") == found("action=order.tag") == found("q=tag+an") == set(ids(tag))
    assert "Nothing matches. Clear filters" in read(desk, "auditor", "/activity?q=%25&state=verified").text
    assert listed(read(desk, "accountant", "/activity"), "/decisions/") == []


def test_an_older_page_is_not_shifted_by_new_arrivals(desk, monkeypatch):
    monkeypatch.setattr(activity, "PAGE_SIZE", 2)
    oldest, middle, newest = (scenes.refund(desk) for _ in range(3))
    page = read(desk, "lead", "/activity?q=lamp")
    scenes.refund(desk)

    [older] = [link for link in page.links if "before=" in link]

    assert listed(page, "/decisions/") == ids(newest, middle)
    assert "q=lamp" in older
    assert listed(read(desk, "lead", f"/activity{older}"), "/decisions/") == ids(oldest)


def test_the_csv_streams_every_match_and_runs_no_formula(desk, other_desk, monkeypatch):
    monkeypatch.setattr(activity_csv, "CHUNK_SIZE", 2)
    cases = ["=SUM(A1)", " +1", "-1", "@x", 'plain, "quoted"\nline']
    for case in cases:
        scenes.refund(desk, case=case)
    scenes.tag(desk)
    scenes.refund(other_desk)

    response = desk.browser("auditor").get("/activity.csv?action=order.refund")
    rows = list(csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig"))))

    assert response.streaming
    assert [row["case"] for row in reversed(rows)] == [*(f"'{case}" for case in cases[:4]), cases[4]]
    assert {(row["amount"], row["currency"], row["state"]) for row in rows} == {("84.00", "USD", "awaiting_human")}


@pytest.mark.parametrize("value", ["%00", "9" * 5_000, "-1", "%ff%fe", "1e9", "%C2%B2"], ids=lambda text: text[:6])
def test_no_query_string_breaks_a_page(desk, value):
    decision, owner = scenes.on_hold(desk), desk.browser("owner")

    for path in ("/inbox", f"/inbox/{decision.id}", "/attention", f"/decisions/{decision.id}/edit"):
        assert owner.get(f"{path}?page={value}&from={value}").status_code == 200
    for name in ("q", "state", "action", "agent", "standing", "before"):
        assert b"Clear filters" in owner.get(f"/activity?{name}={value}").content
        assert owner.get(f"/activity.csv?{name}={value}").status_code in (200, 400)


def queries(browser, path):
    browser.get(path)  # the first visit also records the opening
    captured = []

    def note(execute, sql, *rest):
        captured.append(sql)
        return execute(sql, *rest)

    with connection.execute_wrapper(note):
        response = browser.get(path)
        assert response.status_code == 200 and response.getvalue()
    return [sql for sql in captured if "SAVEPOINT" not in sql]


def add_one_of_each(desk):
    for state in ("failed_safe", "repair_escalated", "awaiting_human", "on_hold", "holding", "compensated"):
        scenes.SCENES[state](desk)


@pytest.mark.parametrize("who", ["owner", "lead"])
def test_a_page_makes_a_fixed_number_of_queries(desk, who):
    add_one_of_each(desk)
    waiting, done = (Decision.objects.filter(state=state).first() for state in ("awaiting_human", "compensated"))
    checks = int(who == "owner")  # the lead audits no gate, so there is no query for spot checks
    audits = int(who == "owner")  # the header counts the faults on /audit
    narrows = int(who == "lead")  # a reviewer's list asks whether the history is long enough to need the index
    pinned = {
        "/inbox": 16 + checks + audits,
        "/inbox?q=lamp": 17 + checks + audits,
        "/attention": 15 + audits,
        "/activity": 10 + narrows + audits,
        "/activity.csv": 6 + 2 * narrows,
        f"/inbox/{waiting.id}": 20 + audits,
        f"/inbox/live?tenant={waiting.tenant_id}": 15 + checks + audits,
        f"/decisions/{done.id}": 25 + audits,
    }
    browser = desk.browser(who)

    few = {path: len(queries(browser, path)) for path in pinned}
    add_one_of_each(desk)
    add_one_of_each(desk)

    assert few == {path: len(queries(browser, path)) for path in pinned} == pinned


@pytest.mark.parametrize("path", ["/inbox", "/activity", "/activity.csv", "/attention"])
def test_lists_load_no_big_columns(desk, path):
    add_one_of_each(desk)
    big = ['"inputs"', '"reply"', 'intervention"."text"', 'humanrequest"."text"']
    if path != "/attention":  # which shows them, or masks by them
        big += ['"params"', '"proposal"', ', "decisions_decision"."intent"']
        big += ['"result"', '"verification"', ', "decisions_decision"."reasons"', '"value"']

    statements = " ".join(queries(desk.browser("owner"), path))

    assert "decisions_decision" in statements
    assert [column for column in big if column in statements] == []


def add_controls(desk, number):
    desk.apply(agents=[{"name": f"agent-{number}", "charter": ["*"]}])
    desk.switch("HALT", agent=f"agent-{number}")
    scenes.grant(desk, f"grant-{number}", signers=("lead", "owner"))
    desk.apply(
        budgets={"envelopes": {f"e{n}": {"actions": ["*"], "total": 10**6, "per": "P1D"} for n in range(number)}}
    )
    scenes.packet_prepared(desk)
    scenes.SCENES["verifying"](desk)


def test_the_pages_of_controls_make_a_fixed_number_of_queries(desk):
    pinned = {
        ("lead", "/status"): 19,
        ("lead", "/standing"): 13,
        ("lead", "/agents"): 11,
        ("lead", "/requests"): 14,
        ("employee", "/requests"): 12,
        ("lead", "/attention"): 18,
    }
    counts = []
    for numbers in ([1], [2, 3]):
        for number in numbers:
            add_controls(desk, number)
        counts.append({(who, path): len(queries(desk.browser(who), path)) for who, path in pinned})

    assert counts == [pinned, pinned]


def test_questions_make_a_fixed_number_of_queries(desk):
    desk.change_gate("policy", kind="G5", expert=desk.email("employee"))
    counts = set()
    for number in range(1, 4):
        desk.answer(scenes.refund(desk), "consult", reason="Is this covered?")
        assert desk.browser("employee").get("/questions").content.count(b"Is this covered?") == number
        counts.add(len(queries(desk.browser("employee"), "/questions")))

    assert len(counts) == 1


def test_a_second_visit_builds_no_query_for_the_header_or_the_queue(desk, monkeypatch):
    scenes.refund(desk)
    lead, built, as_sql = desk.browser("lead"), [], SQLCompiler.as_sql
    lead.get("/inbox")
    monkeypatch.setattr(
        SQLCompiler, "as_sql", lambda self, **how: built.append(self.query.model.__name__) or as_sql(self, **how)
    )

    assert lead.get("/inbox").status_code == 200
    assert built == ["Session", "Login", "Delivery"]


def test_reviewing_together_makes_a_fixed_number_of_queries(desk):
    lead, counts = desk.browser("lead"), []
    for number in (1, 2):
        for _ in range(number):
            scenes.tag(desk)
        counts.append(len(queries(lead, "/inbox/bulk")))

    assert lead.get("/inbox/bulk").text.count('name="chosen"') == 3
    assert counts == [14, 14]
