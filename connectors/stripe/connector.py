"""The `stripe` connector."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any

from pydantic import Field, StrictInt

from connectors.events import Delivery, Heard
from connectors.events import Reply as EventReply
from connectors.guard import Guard
from connectors.interface import Effect, Limit, Outcome, Reading, Written
from connectors.provider import Conversation, ProviderConnector, Reply, segment
from connectors.routed import NotFound, Trouble
from connectors.routes import looks_up, reads, writes
from connectors.settings import StrictModel
from connectors.stripe import events, records
from connectors.stripe.amounts import to_stripe
from connectors.stripe.records import Record
from connectors.stripe.settings import StripeSettings

API_VERSION = "2023-08-16"  # or the account's own would decide the shape of each answer
EVENTS_ARE_KEPT = timedelta(days=30)
DEPENDENCY_FAILED = 424


class Money(StrictModel):
    amount: StrictInt = Field(gt=0)
    currency: str = Field(pattern="^[A-Z]{3}$")
    reference: str = Field("", max_length=500)  # such as a ticket's number. Stripe's events bring it back


class StripeConnector(ProviderConnector):
    name = "Stripe"
    credential = "secret key"
    quota = Limit(25, timedelta(seconds=1))
    key_lasts = timedelta(hours=24)

    def __init__(self, settings: StripeSettings, guard: Guard) -> None:
        bearer = f"Bearer {settings.secret_key.get_secret_value()}"
        super().__init__(settings, guard, {"Authorization": bearer, "Stripe-Version": API_VERSION})
        self._signing_secret = settings.signing_secret
        self._is_live = "_live_" in bearer

    def introduce(self, talk: Conversation) -> str:
        if talk.get("/v1/refunds", {"limit": 1})["object"] != "list":
            raise NotFound
        return f"Connected to Stripe, in {'live' if self._is_live else 'test'} mode."

    def hear(self, delivery: Delivery) -> Heard | EventReply | None:
        return events.hear(delivery, self._signing_secret.get_secret_value()) if self._signing_secret else None

    @reads("/charges/{charge}")
    def charge(self, talk: Conversation, charge: str) -> Record:
        given = talk.get(f"/v1/charges/{segment(charge)}", {"expand[]": "customer"})
        return records.with_refunds(records.charge(given, given.get("customer")), _refunds(talk, charge))

    @reads("/payers/{email}")
    def payer(self, talk: Conversation, email: str, days: Annotated[int, Field(ge=1, le=730)] = 90) -> Record:
        """The recent charges of every customer with exactly this address, newest first."""
        since = int((datetime.now(UTC) - timedelta(days=days)).timestamp())
        charges = [
            records.charge(given, customer)
            for customer in _listed(talk, "/v1/customers", {"email": email})
            for given in _listed(talk, "/v1/charges", {"customer": customer["id"], "created[gt]": since})
        ]
        return {"charges": sorted(charges, key=lambda charge: charge["at"], reverse=True)}

    @reads("/customers/{customer}")
    def customer(self, talk: Conversation, customer: str) -> Record:
        given = talk.get(f"/v1/customers/{segment(customer)}")
        if given.get("deleted"):
            raise NotFound
        return records.customer(given) | {"entries": _entries(talk, customer)}

    @reads("/customers/{customer}/credits/{entry}")
    def given_credit(self, talk: Conversation, customer: str, entry: str) -> Record:
        return _credit(_entries(talk, customer), entry)

    @writes("POST", "/charges/{charge}/refunds")
    def refund(self, talk: Conversation, charge: str, body: Money) -> Written:
        # A refund names no currency, so a wrong one would pay another sum than was approved.
        if talk.get(f"/v1/charges/{segment(charge)}")["currency"].upper() != body.currency:
            raise Trouble(f"The charge is not in {body.currency}.")
        form = {"charge": charge, "amount": to_stripe(body.amount, body.currency)}
        written = _post(talk, "/v1/refunds", form, {records.REFERENCE: body.reference}, records.refund)
        if written.outcome is not Outcome.APPLIED or written.reply["status"] == "succeeded":
            return written
        if written.reply["status"] in records.UNPAID:
            return replace(written, outcome=Outcome.NOT_APPLIED, detail="Stripe could not pay the refund.")
        return replace(written, outcome=Outcome.PENDING, detail="Stripe has the refund, and has not paid it yet.")

    @looks_up("/charges/{charge}/refunds/{key}")
    def find_refund(self, talk: Conversation, charge: str, key: str) -> Record:
        return _one(_refunds(talk, charge), "key", key)

    @writes("POST", "/customers/{customer}/credits")
    def credit(self, talk: Conversation, customer: str, body: Money) -> Written:
        return _enter(talk, customer, body.amount, body.currency, {records.REFERENCE: body.reference})

    @writes("POST", "/customers/{customer}/credits/{entry}/reversal")
    def reverse_credit(self, talk: Conversation, customer: str, entry: str) -> Written:
        """An entry can't be changed, so this makes the opposite one."""
        entries = _entries(talk, customer)
        credit = _credit(entries, entry)
        if any(each["reverses"] == entry and each["key"] != talk.key for each in entries):
            raise Trouble("That credit has already been taken back.")
        return _enter(talk, customer, -credit["amount"], credit["currency"], {records.REVERSES: entry})

    @looks_up("/customers/{customer}/entries/{key}")
    def find_entry(self, talk: Conversation, customer: str, key: str) -> Record:
        return _one(_entries(talk, customer), "key", key)

    def lists(self, method: str, path: str) -> bool:
        return method == "POST"

    def effects(self, since: datetime, until: datetime) -> Reading:
        return self.reading(lambda talk: _effects(talk, since, until))

    def judge(self, reply: Reply, usual: Written) -> Written:
        if usual.outcome is not Outcome.NOT_APPLIED:
            return usual
        error = (reply.json_if_any or {}).get("error") or {}
        # The first means that an earlier request with this key got through.
        if error.get("type") == "idempotency_error" or reply.status == DEPENDENCY_FAILED:
            return replace(usual, outcome=Outcome.UNKNOWN, detail="Stripe's answer doesn't say whether it took effect.")
        retryable = {"true": True, "false": False}.get(reply.headers.get("stripe-should-retry", ""), usual.retryable)
        detail = f"Stripe refused it ({reply.status}, {error['code']:.60})." if error.get("code") else usual.detail
        return replace(usual, detail=detail, retryable=retryable)


def _listed(talk: Conversation, path: str, query: dict[str, Any]) -> Iterator[Record]:
    def fetch(after: str | None) -> tuple[list[Record], str | None]:
        page = talk.get(path, query | {"limit": 100, "starting_after": after})
        return page["data"], page["data"][-1]["id"] if page["has_more"] else None

    return talk.pages(fetch)


def _refunds(talk: Conversation, charge: str) -> list[Record]:
    return [records.refund(each) for each in _listed(talk, "/v1/refunds", {"charge": charge})]


def _ledger_of(customer: str) -> str:
    return f"/v1/customers/{segment(customer)}/balance_transactions"


def _entries(talk: Conversation, customer: str) -> list[Record]:
    return [records.entry(each) for each in _listed(talk, _ledger_of(customer), {})]


def _one(among: Iterable[Record], field: str, value: str) -> Record:
    if found := next((each for each in among if each[field] == value), None):
        return found
    raise NotFound


def _credit(entries: list[Record], entry: str) -> Record:
    """One that somebody gave, as against one that an invoice left."""
    return _one((each for each in entries if each["amount"] > 0 and each["type"] == "adjustment"), "id", entry)


def _enter(talk: Conversation, customer: str, credit: int, currency: str, notes: dict[str, str]) -> Written:
    form = {"amount": -to_stripe(credit, currency), "currency": currency.lower()}
    return _post(talk, _ledger_of(customer), form, notes, records.entry)


def _post(talk: Conversation, path: str, form: Record, notes: dict[str, str], shape: Callable[..., Record]) -> Written:
    metadata = {f"metadata[{name}]": value for name, value in (notes | {records.KEY: talk.key}).items() if value}
    keyed = {"Idempotency-Key": talk.key}
    return talk.send("POST", path, form=form | metadata, headers=keyed, result=lambda reply: shape(reply.json))


def _effects(talk: Conversation, since: datetime, until: datetime) -> list[Effect]:
    if since < datetime.now(UTC) - EVENTS_ARE_KEPT:
        raise Trouble(f"Stripe can list credits for the last {EVENTS_ARE_KEPT.days} days only.")
    # Stripe counts whole seconds, and writes an event a moment after its cause.
    start = since.replace(microsecond=0)
    period = {"created[gte]": int(start.timestamp()), "created[lte]": int(until.timestamp()) + 60}
    made = [("Refund", records.refund(each)) for each in _listed(talk, "/v1/refunds", period)]

    # No list holds all customers' entries, so the events say whose balance has changed.
    updates = (event["data"] for event in _listed(talk, "/v1/events", period | {"type": "customer.updated"}))
    for customer in {each["object"]["id"] for each in updates if "balance" in each.get("previous_attributes", ())}:
        adjustments = (entry for entry in _entries(talk, customer) if entry["type"] == "adjustment")
        made += [("Credit" if entry["amount"] > 0 else "Debit", entry) for entry in adjustments]

    effects = (_effect(what, record) for what, record in made)
    return sorted((each for each in effects if start <= each.at < until), key=lambda each: (each.at, each.id))


def _effect(what: str, record: Record) -> Effect:
    summary = f"{what} of {abs(record['amount'])} minor units of {record['currency']}"
    stands = record.get("status") not in records.UNPAID
    return Effect(record["id"], record["key"] or None, datetime.fromisoformat(record["at"]), summary, stands)
