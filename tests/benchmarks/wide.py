"""Every page, read of the API and command, in a tenant of the usual size and in one ten times as large."""

import argparse
from functools import partial

from tests.benchmarks import everything, in_process, pages
from tests.benchmarks.timing import measure

SIZES = {"usual": 1, "tenfold": 10}
PEOPLE, RULES, OPEN, ACTIONS, FEW = 1_000, 100, 1_000, 20, 10  # the usual. FEW: of everything else
TENANTS, ROWS = 20, 200  # that one person belongs to; of 100 bytes, in one proposal's params
REQUESTS = 3


def set_up(desk, times):
    from tests.runs.conftest import WATCHER
    from tests.support.tenant_file import TAG

    few, lead = range(FEW * times), desk.email("lead")
    desk.file["agents"][0]["charter"] += ["memory.annotate", "data.read.facts"]
    staff = [
        {"email": desk.email(f"person-{n}"), "name": f"Person {n}", "team": f"Team {n // 10}", "manager": lead}
        | ({"roles": ["reviewer"], "groups": ["leads"]} if n % 20 == 0 else {})
        for n in range(PEOPLE * times)
    ]
    rules = [
        {"id": f"rule-{n}", "actions": [f"job.{n % (ACTIONS * times)}"], "class": "DENY", "reason": "Too large."}
        | {"when": f"amount > {n}"}
        for n in range(RULES * times)
    ]
    terms = {"count": 9, "per": "P1D", "until": "2099-12-31", "signed_by": [lead]}
    desk.apply(
        people=staff,
        rules=rules,
        actions={f"job.{n}": TAG | {"title": f"Job {n}"} for n in range(ACTIONS * times)}
        | {"order.remind": TAG | {"title": "Send a reminder", "subject": f'"{desk.email("employee")}"'}},
        agents=[WATCHER | {"manager": lead}, *({"name": f"agent-{n}", "charter": ["job.*"]} for n in few)],
        gates={f"gate-{n}": {"reviewers": "finance"} for n in few} | {"policy": {"kind": "G5", "expert": lead}},
        connections={"records": {"kind": "records"}},
        standing=[terms | {"id": f"grant-{n}", "actions": [f"job.{n}"]} for n in few],
        budgets={"envelopes": {f"budget-{n}": {"actions": [f"job.{n}"], "total": 900, "per": "P1D"} for n in few}},
    )


def live_a_little(desk, times):
    """What the pages other than the inbox list."""
    from django.utils import timezone

    from decisions import asking
    from tests.admin.pages import Admin
    from tests.inbox import scenes
    from tests.support.runs import run_now

    admin, employee, lead = Admin(desk.person("admin")), desk.browser("employee"), desk.email("lead")
    scenes.reserve_pay(desk)
    desk.shop.orders["list"] = {"open": []}
    desk.call("bot", "PUT", "/actions/script.new", {"title": "A new tool", "params": {}})
    admin.save("/admin/ledger/new", name="hosting", title="Hosting", total="9000", owner=lead)
    for n in range(FEW * times):
        scenes.suspect(desk, case=f"suspect-{n}")
        desk.answer(scenes.refund(desk, case=f"taken-{n}"), "take_over", reason="I will ring her.")
        desk.answer(scenes.refund(desk, case=f"asked-{n}"), "consult", reason="Is this covered?")
        desk.answer(scenes.refund(desk, case=f"refused-{n}"), "reject", reason="Already replaced.")
        desk.answer(desk.propose("order.remind", {"order_id": desk.shop.add_order(), "tag": "review"}))
        asking.ask(desk.person(f"person-{n}"), "order.raise_pay", "May we discuss my pay?", timezone.now())
        scenes.answer_request(desk)
        fact = {"person": desk.email("employee"), "text": f"Works shift {n}.", "source": "The rota"}
        fact_id = desk.call("bot", "POST", "/facts", fact, key=f"fact-{n}").json()["id"]
        if n:
            employee.post(f"/me/facts/{fact_id}/dispute", {"text": "That changed in May."})
        run_now(desk, "watcher", "Please look.", who=f"person-{20 * n}")
        admin.save("/admin/model/plans/new", name=f"plan-{n}", title=f"Plan {n}")
        admin.open("/admin/ledger/envelopes/hosting").press("Enter", memo=f"Server {n}", cents="1", requested_by=lead)
    admin.add_rule()
    admin.replay()


def propose_much(desk, times):
    from tests.support.tenant_file import TAG, params

    schema = params(order_id={"type": "string"}, tag={"type": "string"}, rows={"type": "array"})
    desk.apply(actions={"order.itemize": TAG | {"title": "List an order's items", "params": schema}})
    rows = [
        {"sku": f"lamp-{n}", "count": n, "note": "Packed with care in a box of its own. " + 18 * "x"}
        for n in range(ROWS * times)
    ]
    for case in ("large-waiting", "large-done"):
        given = {"order_id": desk.shop.add_order(), "tag": "listed", "rows": rows}
        decision = desk.propose("order.itemize", given, case=case)
    desk.answer(decision)


def join_many(desk, times):
    from django.utils import timezone

    from policy.tenant_file import applying, reading

    roamer = {"email": desk.email("roamer"), "name": "Roamer", "roles": ["owner"]}
    desk.apply(people=[roamer])
    for n in range(1, TENANTS * times):
        file = {"tenant": {"slug": f"{desk.slug}-{n}", "name": f"Branch {n}"}, "people": [roamer]}
        applying.apply(reading.parse(file), operator="benchmark", now=timezone.now())


def seed(times, desk):
    from django.db import connection

    from inbox.audit import words
    from inbox.insights import tallying
    from receipts import terms

    set_up(desk, times)
    join_many(desk, times)
    pages.fill(desk, OPEN * times)
    propose_much(desk, times)
    live_a_little(desk, times)
    tallying.catch_up(patience_s=600)
    while terms.catch_up(desk.tenant.id, words.read):
        pass
    connection.cursor().execute("VACUUM ANALYZE")


def examples(desk):
    """By name, one address of each route that takes an argument."""
    from decisions.models import Decision, Dispute, Escalation, Question, Run
    from org.models import Agent, Fact
    from policy.models import DraftAction

    def first(model, **where):
        return model.objects.filter(tenant=desk.tenant, **where).order_by("pk").first().pk

    given = {
        "waiting": first(Decision, action="order.refund_held", closed_at=None),
        "done": first(Decision, action="order.remind"),
        "refused": first(Decision, case="refused-0"),
        "large": first(Decision, case="large-waiting"),
        "large_done": first(Decision, case="large-done"),
        "fact": Fact.objects.get(person=desk.person("employee"), text="Works shift 0.").pk,
        **{model.__name__.lower(): first(model) for model in (Agent, Dispute, DraftAction, Escalation, Question, Run)},
        "tenant": desk.tenant.id,
        "email": desk.email("employee"),
        "revision": desk.tenant.revision,
    }
    return {each: each.format(**given) for each in EXAMPLES}


EXAMPLES = (
    *("/inbox/{waiting}", "/inbox/live?tenant={tenant}", "/decisions/{waiting}/edit", "/decisions/{done}"),
    *("/attention/{escalation}", "/questions/{question}", "/runs/{run}", "/runs/{run}/reads/list"),
    *("/me/actions/{done}", "/me/actions/{done}/dispute", "/me/facts/{fact}/dispute", "/disputes/{dispute}"),
    *("/standing/grant-1/terms", "/standing/grant-1/revoke", "/connect/{agent}", "/audit/receipts/{done}"),
    *("/insights/rules", "/insights/rules.csv", "/admin/people?q=person-77", "/admin/people/edit/{email}"),
    *("/admin/people/remove/{email}", "/admin/actions/edit/job.1", "/admin/actions/remove/job.1"),
    *(
        "/admin/gates/edit/desk",
        "/admin/agents/edit/bot",
        "/admin/connections/edit/shop",
        "/admin/connections/new/http",
    ),
    *("/admin/budgets/envelopes/edit/budget-1", "/admin/draft/rules/edit/rule-1", "/admin/draft/rules/remove/rule-1"),
    *("/admin/draft/rules/from/{refused}", "/admin/draft-actions/{draftaction}/adopt", "/admin/versions/2"),
    *("/admin/receipts/2", "/admin/receipts/{revision}", "/admin/packs/support", "/admin/model/plans"),
    *("/admin/model/plans/new", "/admin/model/plans/edit/plan-1", "/admin/ledger/envelopes/hosting"),
    *("/admin/ledger/edit/hosting", "/api/v1/decisions/{waiting}", "/api/v1/decisions/{large}", "/inbox/{large}"),
    *("/decisions/{large}/edit", "/decisions/{large_done}", "/audit/receipts/{large_done}"),
)


def timings(desk, starts, requests):
    def is_wanted(name):
        return name.startswith(starts)

    yield from everything.pages(desk, examples(desk), is_wanted, requests)
    yield from everything.commands(desk, is_wanted)
    if is_wanted("/inbox"):
        yield "/inbox, for a member of every tenant", measure(desk.browser("roamer"), "/inbox", requests)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("starts", nargs="*", default=[""], help="how the addresses or commands to time begin")
    parser.add_argument("--requests", type=int, default=REQUESTS, help="for each page")
    parser.add_argument("--keep", **in_process.KEEP)
    options = parser.parse_args()
    with in_process.sayso(options.keep):
        desks = [in_process.seeded(slug, partial(seed, times)) for slug, times in SIZES.items()]
        print("At the usual size, and at ten times that:")
        everything.report(*(dict(timings(desk, tuple(options.starts), options.requests)) for desk in desks))


if __name__ == "__main__":
    main()
