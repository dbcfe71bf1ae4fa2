"""The job that is measured, and the tenant file with which Sayso does it."""

from dataclasses import dataclass

from tests.support.tenant_file import params


@dataclass(frozen=True)
class Job:
    approved: bool = False
    batch: int = 50  # proposals a request
    delay_ms: int = 0  # of each call to the provider
    tenants: int = 1
    rules: int = 1
    note_bytes: int = 0
    one_target: bool = False
    one_cap: bool = False


def _action(title, compensator):
    return {
        "title": title,
        "connection": "shop",
        "gate": "desk",
        "params": params(**{name: {"type": "string"} for name in ("order", "ref", "note")}, cents={"type": "integer"}),
        "target": '"order:" + params.order',
        "amount": "params.cents",
        "reversibility": 0.3,
        "visibility": "person",
        "reads": {"order": "/orders/{params.order}"},
        "require": [{"that": 'world.order.status == "delivered"', "else": "The order was not delivered."}],
        "write": {"method": "POST", "path": "/orders/{params.order}/credits", "body": "params"},
        "expect": ["after.order.credited == before.order.credited + params.cents"],
        "may_change": ["order.credited"],
        "compensator": {"action": compensator, "params": "params"},
    }


def tenant_file(slug, shop_url, job):
    """The rules are spread over 50 actions, of which the job uses one."""
    names = ["order.credit", *(f"order.other{n}" for n in range(min(job.rules, 49)))]
    ceilings = [
        {"id": f"ceiling-{n}", "actions": [names[n % len(names)]], "when": f"amount > {100_000 + n}", "class": "DENY"}
        | {"reason": "Finance handles this."}
        for n in range(job.rules)
    ]
    file = {
        "tenant": {"slug": slug, "name": slug, "money_ref": 5_000_000},
        "people": [{"email": f"owner@{slug}.test", "name": "Owner", "roles": ["owner"]}],
        "agents": [{"name": "bot", "charter": ["order.*"]}],
        "connections": {"shop": {"kind": "http", "base_url": f"{shop_url}/{slug}/{job.delay_ms}"}},
        "gates": {"desk": {}},
        "actions": {name: _action("Credit an order", compensator=names[1]) for name in names},
        "rules": ceilings,
    }
    if job.one_cap:
        grant = {"id": "credits", "actions": ["order.credit"], "total": 10**12, "count": 10**9, "per": "P1D"}
        file["standing"] = [grant | {"until": "2099-12-31", "signed_by": [f"owner@{slug}.test"]}]
        file["budgets"] = {"envelopes": {"all": {"actions": ["order.*"], "total": 10**12, "per": "P30D", "hard": True}}}
    elif not job.approved:
        file["rules"].append(
            {"id": "routine", "actions": ["order.credit"], "class": "AUTONOMOUS", "reason": "Routine."}
        )
    return file
