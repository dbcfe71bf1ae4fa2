"""Asks the provider what a write would do, for the person who decides. It runs outside any transaction."""

from dataclasses import replace
from typing import Any
from uuid import UUID, uuid4

import orjson
from django.utils import timezone

from connectors.interface import Outcome, Rehearses, Written
from decisions.connections import Watched
from decisions.models import Decision
from decisions.stages.observe import Observation, observe
from policy.actions import Action, request_of
from policy.describe import amount_of
from policy.expressions import ExpressionError
from policy.facts import Ask

LARGEST_REPLY_BYTES = 64 * 2**10


def is_possible(decision: Decision, action: Action, connector: Watched) -> bool:
    """Nobody decides on a repair or a resend, and what a person asked for is theirs to do."""
    if decision.parent_id or decision.uncertain or decision.request_id:
        return False
    return bool(action.definition.dry_run or (action.definition.write and isinstance(connector.inner, Rehearses)))


def observe_and_try(tenant_id: UUID, action: Action, ask: Ask, connector: Watched) -> Observation:
    seen = observe(tenant_id, action, ask, connector)
    if seen.world.invalid or seen.world.unreadable:
        return seen
    try:
        written = _try(action, ask, dict(seen.world.records), connector)
    except ExpressionError as error:
        written = Written(Outcome.UNKNOWN, f"The request could not be worked out: {error}.")
    is_refused = written.outcome == Outcome.NOT_APPLIED and not written.retryable
    is_accepted = written.outcome in (Outcome.APPLIED, Outcome.PENDING)
    answer = {
        "result": "accepted" if is_accepted else "refused" if is_refused else "unanswered",
        "detail": "" if is_accepted else written.detail,
        "reply": written.reply if len(orjson.dumps(written.reply)) <= LARGEST_REPLY_BYTES else None,
    }
    return replace(seen, dry_run=answer, ended_at=timezone.now())


def _try(action: Action, ask: Ask, records: dict[str, Any], connector: Watched) -> Written:
    # With the effect key, the provider would drop the real write as a repeat of this.
    key, definition = str(uuid4()), action.definition
    values = replace(ask, key=key).scope(world=records, amount=amount_of(action, ask, records))
    if definition.dry_run:
        request = request_of(definition.dry_run, values)
        connector.extra_requests += 1
        return connector.write(request, key=key)
    assert definition.write and isinstance(connector.inner, Rehearses)
    return connector.inner.rehearse(request_of(definition.write, values))


def is_news(last: dict[str, Any] | None, latest: dict[str, Any] | None) -> bool:
    """A reply may hold a new id or time whenever it is asked for."""
    return latest is not None and (last is None or last["result"] != latest["result"])
