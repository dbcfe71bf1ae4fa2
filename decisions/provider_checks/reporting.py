"""Keeps each new finding, seals it on the chain and puts it on /attention."""

from collections.abc import Iterable

from decisions import attention
from decisions.batch import Batch
from decisions.models import Decision, Discrepancy, Escalation, ProviderCheck
from decisions.provider_checks.comparing import Finding
from decisions.stages import record
from receipts.chain import Entry, Personal

Kind = Discrepancy.Kind
RECEIPT_KIND = "discrepancy"
MOST_ITEMS = 50  # from one check. The rest share one
WORDS = {
    Kind.NO_RECEIPT: "{effect} is at {connection}, and no receipt accounts for it.",
    Kind.REPEATED: "{effect} is a second effect at {connection} that names this decision.",
    Kind.DENIED: "{effect} is at {connection}, though the receipt says that it did not happen.",
    Kind.GONE: "{effect} has failed or been removed at {connection} since its receipt was sealed.",
}


def report(batch: Batch, check: ProviderCheck, findings: Iterable[Finding]) -> None:
    """The caller has locked `check`."""
    where = {"tenant_id": check.tenant_id, "connection": check.connection}
    named = {(each.kind, each.name): each for each in findings}
    known = Discrepancy.objects.filter(**where, name__in={name for _, name in named}).values_list("kind", "name")
    seen = set(known)
    new = [
        Discrepancy(**where, **_described(each, check.connection), found_at=batch.now)
        for key, each in sorted(named.items(), key=lambda item: item[1].decision_id is None)
        if key not in seen
    ]
    Discrepancy.objects.bulk_create(new)
    decisions = Decision.objects.select_related("agent").in_bulk({each.decision_id for each in new} - {None})
    for place, found in enumerate(new):
        decision = decisions.get(found.decision_id)
        batch.addenda.append(_entry(found, decision))
        if place < MOST_ITEMS:
            _alert(batch, found, decision)
    if (more := len(new) - MOST_ITEMS) > 0:
        summary = f"{more:,} more of the records at {check.connection} differ from the receipts."
        batch.alert(check.tenant_id, Escalation.Kind.NO_RECEIPT, f"more/{new[MOST_ITEMS].id}", summary)


def _described(finding: Finding, connection: str) -> dict[str, object]:
    effect = finding.effect
    what = f"{effect.summary} ({effect.id})" if effect else "What this made"
    return {
        "kind": finding.kind,
        "name": finding.name,
        "effect": effect.id if effect else "",
        "decision_id": finding.decision_id,
        "summary": WORDS[finding.kind].format(effect=what, connection=connection),
    }


def _entry(found: Discrepancy, decision: Decision | None) -> Entry:
    facts = {"finding": str(found.kind), "connection": found.connection}
    private = {"effect": found.effect, "summary": found.summary}
    if decision:
        return record.addendum(decision, RECEIPT_KIND, facts, private=private)
    return Entry(found.tenant_id, RECEIPT_KIND, facts | {"details": Personal(private, ())})


def _alert(batch: Batch, found: Discrepancy, decision: Decision | None) -> None:
    kind = Escalation.Kind.EFFECT_GONE if found.kind == Kind.GONE else Escalation.Kind.NO_RECEIPT
    # An item about an open decision would end with its next move, and an erased one can't be acted on.
    if decision and decision.closed and not decision.erased_at:
        addressee = attention.addressee(batch.book(decision), decision, kind)
        batch.alert(found.tenant_id, kind, str(found.id), found.summary, decision_id=decision.id, addressee=addressee)
    else:
        batch.alert(found.tenant_id, kind, str(found.id), found.summary)
