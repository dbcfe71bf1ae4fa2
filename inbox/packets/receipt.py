"""A closed decision's receipt, told from what was sealed and not from the rows beside it."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from connectors.interface import Outcome
from decisions import reveals
from decisions.erasure.changes import RESTATEMENT
from decisions.models import Decision, Response
from inbox.display import times, wording
from inbox.display.text import humanized
from inbox.packets import authority
from org.models import Person
from receipts.models import Receipt
from receipts.reading import is_intact, opened

CHANNELS: dict[str, str] = {
    Response.Channel.BROWSER: "in the browser",
    Response.Channel.API: "through the API",
    Response.Channel.SLACK: "in Slack",
}
OUTCOMES = {
    Outcome.APPLIED: "accepted",
    Outcome.PENDING: "accepted, to be done later",
    Outcome.NOT_APPLIED: "not carried out",
    Outcome.UNKNOWN: "no clear answer",
    "skipped_already_true": "not sent, because it was already so",
}
ERASED = "a person since erased"
ADDENDA = {
    "undo": "Undo requested",
    "settlement": "Marked as dealt with",
    "late_result": "A late answer arrived",
    "outcome": "Its outcome was checked",
    "shadow_agreement": "Compared with what people did",
    "hand_back": "Case handed back",
    "dispute": "A step in a dispute",
    "correction": "Corrected after a dispute",
    "spot_check": "Spot check",
    "discrepancy": "The provider’s records differ",
    "reveal": "Contact and payment details revealed",
}


@dataclass(frozen=True)
class Sealed:
    receipt: Receipt
    is_intact: bool
    addenda: list[tuple[str, Receipt]]
    mode: str = ""
    authority: tuple[str, ...] = ()
    answers: tuple[str, ...] = ()
    attempts: tuple[str, ...] = ()
    reveals: tuple[str, ...] = ()


def receipt_of(decision: Decision) -> Sealed | None:
    if not decision.receipt_id:
        return None
    receipt = Receipt.objects.prefetch_related("disclosures").get(pk=decision.receipt_id)
    later = Receipt.objects.filter(tenant=decision.tenant_id, ref=decision.id).exclude(pk=receipt.pk)
    later = later.exclude(kind=RESTATEMENT)
    addenda = [(ADDENDA.get(each.kind, humanized(each.kind)), each) for each in later.defer("text").order_by("seq")]
    if not is_intact(receipt):
        return Sealed(receipt, is_intact=False, addenda=addenda)
    body = opened(receipt)
    granted, responses = body["authority"], (body["human"] or {}).get("responses", [])
    revealed = [event for event in body["events"] if event["kind"] == reveals.EVENT]
    named = [*(each["person"] for each in revealed), *filter(None, (each.get("on_behalf_of") for each in responses))]
    people = Person.objects.filter(tenant=decision.tenant_id, id__in=named)
    names = {str(key): name for key, name in people.values_list("id", "name")}
    return Sealed(
        receipt,
        is_intact=True,
        addenda=addenda,
        mode=(body["action"] or {}).get("mode", ""),
        authority=(authority.in_words(granted, has_run=True), *authority.signers(granted)) if granted else (),
        answers=tuple(_answer(each, names) for each in responses),
        reveals=tuple(f"To {names.get(each['person'], ERASED)} {_at(each)}." for each in revealed),
        attempts=tuple(map(_attempt, body["attempts"])),
    )


def _attempt(attempt: dict[str, Any]) -> str:
    status = f" (HTTP {attempt['status']})" if attempt["status"] else ""
    when = times.clock(datetime.fromisoformat(attempt["started_at"]))
    return f"{when}: {OUTCOMES.get(attempt['outcome'], 'no answer')}{status}."


def _at(entry: dict[str, Any]) -> str:
    return times.at(datetime.fromisoformat(entry["at"]))


def _answer(response: dict[str, Any], names: dict[str, str]) -> str:
    who, when = response["who"].get("name", ERASED), _at(response)
    if absent := response.get("on_behalf_of"):
        who += f", for {names.get(absent, ERASED)},"
    void = " It no longer counted." if response["voided_at"] else ""
    return f"{wording.ANSWERS[response['response']]} by {who} {CHANNELS[response['channel']]} {when}.{void}"
