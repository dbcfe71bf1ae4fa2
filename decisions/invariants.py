"""What the database refuses, whatever the code above it does."""

from collections.abc import Iterable

import pgtrigger
from django.db import models
from django.db.models import Q

from connectors.interface import Outcome
from decisions.states import CLOSED, NEXT, OPEN, STOPPED, STRIDES, UNCLAIMED, Block, Finding, State

# Every open decision. Said as `closed_at=None`, it would let Postgres walk the whole of any index of open ones, which
# it takes for empty until it has seen a burst.
MAY_HAVE_A_DUPLICATE = Q(receipt=None, fingerprint__gt="")

DECISION_CONSTRAINTS: list[models.BaseConstraint] = [
    models.UniqueConstraint(name="one_open_duplicate", fields=["fingerprint"], condition=MAY_HAVE_A_DUPLICATE),
    models.UniqueConstraint(name="one_reversal", fields=["parent"], condition=Q(parent__isnull=False, part="")),
]


def _in(column: str, values: Iterable[str]) -> str:
    return f"{column} = ANY('{{{','.join(values)}}}')"


_IS_CLOSED = _in("NEW.state", CLOSED)
# Postgres compiles a check constraint anew for each statement, which took a third of an update. It keeps a trigger.
_UNSOUND = {
    # I6
    "a_decision_closes_with_its_receipt": f"""CASE WHEN {_in("NEW.state", OPEN)}
        THEN num_nonnulls(NEW.receipt_id, NEW.closed_at) > 0
        ELSE num_nulls(NEW.receipt_id, NEW.closed_at) > 0 OR NOT {_IS_CLOSED} END""",
    # I5
    "only_a_read_back_verifies": f"NEW.state = '{State.VERIFIED}' AND NEW.finding <> '{Finding.VERIFIED}'",
    "the_unknown_is_never_forgotten": f"""NEW.uncertain AND (
        {_in("NEW.state", (*UNCLAIMED, *STOPPED, State.WITHDRAWN))}
        OR NEW.state = '{State.FAILED}' AND NEW.finding <> '{Finding.SAID_NOT_APPLIED}')""",
    "an_open_decision_is_always_due": (
        f"NEW.next_action_at IS NULL AND NEW.closed_at IS NULL AND NEW.state <> '{State.FAILED_SAFE}'"
    ),
    "only_a_closed_decision_is_erased": "NEW.closed_at IS NULL AND num_nonnulls(NEW.erased_at, NEW.struck_at) > 0",
}
_STEPS = [(source, target) for source in NEXT for target in sorted(NEXT[source])]
_MOVES = ", ".join(f"'{source}>{target}'" for source, target in (*_STEPS, *sorted(STRIDES)))
_RANK = "array_position(ARRAY['', 'AUTONOMOUS', 'PROPOSE_CONFIRM', 'HUMAN_ONLY', 'DENY'], {}.policy_class::text)"
# A restore made it uncertain, and no attempt did.
_ONLY_IN_DOUBT = f"""'{Block.RESTORED}' = ANY(OLD.blocked_by) AND NOT EXISTS (
    SELECT FROM decisions_attempt WHERE decision_id = OLD.id AND outcome <> '{Outcome.NOT_APPLIED}')"""


def _refusal(name: str, operation: pgtrigger.Operation, **refusals: str) -> pgtrigger.Trigger:
    checks = "".join(
        f"IF ({condition}) THEN RAISE EXCEPTION '{problem.replace('_', ' ')}' USING ERRCODE = 'check_violation'; "
        "END IF;\n"
        for problem, condition in refusals.items()
    )
    return pgtrigger.Trigger(name=name, when=pgtrigger.Before, operation=operation, func=f"{checks}RETURN NEW;")


_MENTION = """
    INSERT INTO decisions_mention (tenant_id, email, decision_id)
    SELECT DISTINCT NEW.tenant_id, email, NEW.id FROM unnest(NEW.named || NEW.subject) email WHERE email <> '';
    RETURN NULL;"""

DECISION_TRIGGERS = [
    _refusal("starts", pgtrigger.Insert, a_decision_starts_as_proposed="NEW.state <> 'proposed'", **_UNSOUND),
    _refusal(
        "moves",
        pgtrigger.Update,
        illegal_transition=f"NEW.state <> OLD.state AND OLD.state || '>' || NEW.state NOT IN ({_MOVES})",
        # I3
        the_class_may_only_rise=f"{_RANK.format('NEW')} < {_RANK.format('OLD')}",
        a_receipt_is_sealed_once="OLD.receipt_id <> NEW.receipt_id",
        an_unknown_attempt_stays_unknown=f"OLD.uncertain AND NOT NEW.uncertain AND NOT ({_ONLY_IN_DOUBT})",
        **_UNSOUND,
    ),
    pgtrigger.Trigger(
        name="mentions",
        when=pgtrigger.After,
        operation=pgtrigger.Insert,
        condition=pgtrigger.Condition("NEW.subject <> '' OR NEW.named <> '{}'"),
        func=_MENTION,
    ),
    pgtrigger.Trigger(
        name="mentions_anew",
        when=pgtrigger.After,
        operation=pgtrigger.Update,
        condition=pgtrigger.Condition("NEW.subject <> OLD.subject OR NEW.named <> OLD.named"),
        func=f"""
            DELETE FROM decisions_mention
            WHERE tenant_id = OLD.tenant_id AND email = ANY(OLD.named || OLD.subject) AND decision_id = OLD.id;
            {_MENTION}""",
    ),
]

_PRECHECK = "SELECT FROM decisions_precheck p WHERE p.id = NEW.precheck_id AND p.decision_id = NEW.decision_id"
_APPROVERS = """
    SELECT count(DISTINCT r.person_id) FROM decisions_response r
    WHERE r.decision_id = p.decision_id AND r.kind = 'approve' AND r.digest = p.digest
      AND r.used_at IS NOT NULL AND r.voided_at IS NULL"""

ATTEMPT_TRIGGERS = [
    _refusal(
        "authorized",
        pgtrigger.Insert,
        # I2
        only_a_person_does_this=f"EXISTS ({_PRECHECK} AND p.policy_class IN ('HUMAN_ONLY', 'DENY'))",
        # I3
        no_precheck_at_the_claim=f"NOT EXISTS ({_PRECHECK} AND p.at = NEW.started_at)",
        # I1
        not_authorized=f"""NOT EXISTS ({_PRECHECK} AND (
            p.verdict = 'EXECUTE'
            OR p.verdict = 'ROUTE_PROPOSE' AND ({_APPROVERS}) >= greatest(p.quorum, 1)))""",
    )
]
