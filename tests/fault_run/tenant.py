"""The tenant file of the run. Its waits are short, and Sayso's own leases are as they ship."""

from tests.fault_run.workload import DENIED_ABOVE, PROVIDERS, credit
from tests.support.signing import SECRET
from tests.support.tenant_file import params

SLUG, OWNER, AGENT, LISTENER = "acme", "owner@acme.test", "bot", "listener"
TIMEOUT_S, VERIFY_TIMEOUT_S, SETTLES_S = 2, 8, 8
PATIENT = "patient"  # a provider that may take its time
TICK = "tick-"


def _action(provider, verb, **fields):
    action = {
        "title": verb.title(),
        "connection": provider,
        "family": f"{provider}_{verb}",
        "gate": "desk",
        "params": params(
            ref={"type": "string"}, order={"type": "string"}, cents={"type": "integer"}, fund={"type": "integer"}
        ),
        "target": '"order:" + params.order',
        "amount": "params.cents",
        "reads": {"order": "/orders/{params.order}"},
        "write": {"method": "POST", "path": "/orders/{params.order}", "body": "params"},
        "expect": ["after.order.paid == before.order.paid + params.cents"],
        **fields,
    }
    if provider == "searchable":
        action["write"]["path"] += "/{key}"
        action["lookup"] = {"path": "/effects/{key}", "settles": f"PT{SETTLES_S}S"}
    return action


def _actions(provider):
    undone = {"action": f"{provider}.refund", "params": "params"}
    for_good = {"reversibility": 1.0, "visibility": "external", "compensator": "irreversible"}
    return {
        f"{provider}.credit": _action(provider, "credit", reversibility=0.3, visibility="person", compensator=undone),
        f"{provider}.voucher": _action(provider, "voucher", **for_good),
        f"{provider}.refund": _action(provider, "refund", **for_good),
    }


def _inside_agent(name, trigger, subject, steps):
    said = {"intent": '"Make up for the delay."', "confidence": 0.9, "wrong_if": "It came on time."}
    return {
        "name": name,
        "charter": ["*.credit"],
        "triggers": [trigger],
        "signals": {"delay": {"subject": subject}},
        "playbook": [{"signal": "delay", "steps": [step | said for step in steps]}],
    }


def _listener():
    steps = [
        {"action": f"{provider}.credit", "when": f'trigger.type == "{provider}"', "params": "trigger.data"}
        for provider in PROVIDERS
    ]
    return _inside_agent(LISTENER, {"event": "keyed"}, "trigger.ref", steps)


def _timekeeper():
    """Its subject is new in each run, so nothing but the timetable keeps one minute from being paid twice."""
    ref, cents = f'"{TICK}" + string(int(timestamp(trigger.at)))', credit(TICK, "keyless").cents
    step = {"action": "keyless.credit", "params": f'{{"ref": {ref}, "order": {ref}, "cents": {cents}, "fund": 0}}'}
    return _inside_agent("timekeeper", {"cadence": "* * * * *"}, "run.id", [step])


def tenant_file(provider_url, caps, *, keeps_time=True):
    waits = {"timeout": f"PT{TIMEOUT_S}S", "verify_timeout": f"PT{VERIFY_TIMEOUT_S}S"}
    connections = {
        name: {"kind": "http", "base_url": f"{provider_url}/{name}", **waits} for name in (*PROVIDERS, PATIENT)
    }
    connections["keyed"] |= {"idempotency": {"header": "Idempotency-Key", "lasts": "PT24H"}, "signing_secret": SECRET}
    connections[PATIENT]["timeout"] = "PT1M"
    timekeeper = _timekeeper() if keeps_time else {"name": "timekeeper", "charter": ["*.credit"]}
    return {
        "tenant": {"slug": SLUG, "name": "Acme", "money_ref": 5_000_000},
        "people": [{"email": OWNER, "name": "Owner", "roles": ["owner"]}],
        "agents": [{"name": AGENT, "charter": ["*"]}, _listener(), timekeeper],
        "connections": connections,
        "gates": {"desk": {}},
        "actions": {name: action for provider in connections for name, action in _actions(provider).items()},
        "rules": [
            {"id": "routine", "actions": ["*.credit"], "class": "AUTONOMOUS", "reason": "Routine."},
            {"id": "ceiling", "actions": ["*"], "when": f"amount > {DENIED_ABOVE}", "class": "DENY", "reason": "No."},
        ],
        "standing": [
            {"id": f"fund-{fund}", "actions": ["*.voucher"], "total": total, "per": "P1D", "until": "2099-12-31"}
            | {"when": f"params.fund == {fund}", "signed_by": [OWNER]}
            for fund, total in caps.items()
        ],
    }
