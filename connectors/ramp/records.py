"""Ramp's records, cut down to what actions and reviewers need."""

from decimal import Decimal
from typing import Any

from iso4217 import Currency

Record = dict[str, Any]

# A state that isn't listed counts as disbursed, so one that Ramp adds is left to a person.
_STATUSES = {
    "INIT": "draft",
    "DRAFT": "draft",
    "PENDING": "pending",
    "REJECTED": "rejected",
    "CANCELED": "canceled",
    "DELETED": "canceled",
}
_NOT_YET_PAID = {"APPROVED", "AWAITING_EXPORT", "AWAITING_PAYMENT", "AWAITING_PUSH_PAYMENT", "MISSING_ACH"}
_REVIEWS = {"PENDING": "pending", "APPROVED": "approved", "COMPLETED": "approved", "REJECTED": "rejected"}


def minor_units(amount: float, currency: str) -> int:
    return round(Decimal(str(amount)).scaleb(Currency(currency).exponent or 0))


def request(found: Record) -> Record:
    """`amount` is None where Ramp states no total, as for a limit that renews for ever."""
    total = found.get("total_amount_details")
    if not total and (found.get("spend_frequency") or {}).get("frequency") == "TOTAL":
        total = found.get("amount_details")
    status = "deleted" if found["deleted_at"] else found["request_status"].lower()
    return {
        "id": found["id"],
        "name": found["name"] or "",
        "reason": found["reason"],
        "vendor": (found.get("payee") or {}).get("name"),
        "owner": found["owner"]["email"].lower(),
        "amount": minor_units(total["amount"], total["currency"]) if total else None,
        "currency": total["currency"] if total else None,
        "status": "pending" if status == "submitted" else status,
    }


def review(found: Record, service_key: str) -> str:
    """How the outside step with this key stands, once the workflow has reached it."""
    ours = [
        step
        for step in found.get("sanitized_approval_steps") or ()
        if (step.get("trigger_entity_metadata") or {}).get("service_key") == service_key
        and (step["is_current_step"] or step["status"] != "PENDING")
    ]
    return _REVIEWS.get(ours[-1]["status"], "none") if ours else "none"


def order(found: Record) -> Record:
    return {
        "id": found["id"],
        "number": found["purchase_order_number"],
        "is_archived": found["archived_at"] is not None,
        "is_disbursed": bool(found["bill_ids"] or found["transaction_ids"]),
    }


def reimbursement(found: Record) -> Record:
    state = found["state"]
    return {
        "id": found["id"],
        "person": found["user_email"].lower(),
        "is_owed_to_them": found["direction"] == "BUSINESS_TO_USER",
        "amount": minor_units(found["amount"] or 0, found["currency"]),
        "currency": found["currency"],
        "merchant": found["merchant"],
        "memo": found["memo"],
        "spent_on": found["transaction_date"],
        "receipts": len(found["receipts"]),
        "status": _STATUSES.get(state, "approved"),
        "has_failed": "FAILED" in state,
        "is_disbursed": state not in _STATUSES and state not in _NOT_YET_PAID,
    }
