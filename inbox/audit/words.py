"""The words by which a receipt is found. None is of a masked detail, which guesses could then spell out."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any
from uuid import UUID

import orjson
from django.db.models import Min, TextField
from django.db.models.functions import Cast

from decisions import incidents, reveals
from decisions.models import Decision
from inbox.summaries import is_target_a_detail
from org.compiled import Compiled, among
from org.models import Person
from policy import store
from policy.actions import Action
from policy.masks import masked_text
from policy.models import ActionVersion
from policy.sensitive import is_sensitive
from receipts.models import Disclosure, Receipt
from receipts.openings import EXPORT, LOOK
from receipts.verifier.markers import MARKER

log = logging.getLogger(__name__)

IN_THE_LOG = "log:"
MOST_PARTS = 12
_PARTS = re.compile(r"[^\W_]+").findall
# An id from its first dash on. A pattern that begins with a fixed character is found much sooner.
_ID_ENDS = re.compile(r"-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12}").findall
_NAMES_A_RECORD = re.compile(r"(^|_)(id|order|ticket|number)$").search
_ORDERS = re.compile(r"(?i)\border\W{1,3}[\w-]*\d[\w-]*").findall

_THEIRS = among("receipt", "receipts")
_texts = Compiled(
    lambda: Disclosure.objects.filter(_THEIRS, among("hash", "hashes")).values_list(
        "id", "receipt", Cast("value", TextField())
    )
)
# Most of a receipt's values are about the same things, and the first one stands for them.
_labels = Compiled(
    lambda: (
        Disclosure.objects.filter(_THEIRS).values_list("receipt", "about").annotate(first=Min("id")).order_by("first")
    )
)


def parts_of(text: str) -> list[str]:
    """So that `1042`, `order 1042` and `order:1042` find the same."""
    return _PARTS(text)[:MOST_PARTS]


def read(receipts: Sequence[Receipt]) -> Iterator[tuple[Receipt, str, int | None]]:
    public, proposals, actions = {}, [], {}
    for receipt in receipts:
        try:
            body = orjson.loads(receipt.text)["body"]
            public[receipt], actions[receipt.id] = list(_public(receipt, body)), _action_in(body)
            if receipt.kind == "decision":
                proposals.append(body["proposal"][MARKER])
        except (ValueError, LookupError, TypeError):  # one damaged receipt must not hide all the later ones
            log.warning("Receipt %s has not the shape of its kind, so fewer words find it.", receipt.id)
    personal = _personal(receipts, proposals, _definitions(receipts, actions))
    people = Person.objects.filter(tenant__in={each.tenant_id for each in receipts}).values_list("id", flat=True)
    members = {each[8:]: each for each in map(str, people)}
    for receipt in receipts:
        named = (members[end] for end in members.keys() & _ID_ENDS(receipt.text))
        for word in {*public.get(receipt, ()), *(f"person:{each}" for each in named if each in receipt.text)}:
            yield receipt, word, None
        for word, source in personal[receipt.id].items():
            yield receipt, word, source


def _action_in(body: dict[str, Any]) -> str | None:
    match body.get("action"):
        case {"name": str(name)} | str(name):
            return name
    return None


def _definitions(receipts: Sequence[Receipt], actions: Mapping[UUID, str | None]) -> dict[UUID, list[Action]]:
    """By receipt, every version of its action that masks more than shapes and the names of fields do."""
    later = [each.ref for each in receipts if each.ref not in (None, each.id)]
    decided = dict(Decision.objects.filter(id__in=later).values_list("id", "action"))
    names = {each.id: actions.get(each.id) or decided.get(each.ref or each.id) for each in receipts}
    versions = ActionVersion.objects.filter(
        tenant__in={each.tenant_id for each in receipts}, name__in={*names.values()}
    )
    masking = defaultdict(list)
    for tenant_id, action in (
        (tenant_id, store.version(key)) for tenant_id, key in versions.values_list("tenant", "id")
    ):
        if action.definition.sensitive or is_target_a_detail(action):
            masking[tenant_id, action.name].append(action)
    return {each.id: masking.get((each.tenant_id, names[each.id] or ""), []) for each in receipts}


def _public(receipt: Receipt, body: dict[str, Any]) -> Iterator[str]:
    if name := _action_in(body):
        yield f"action:{name}"
    if receipt.kind != "decision":  # most are, so the plain list serves for those
        yield f"kind:{receipt.kind}"
    if receipt.kind in (LOOK, EXPORT, incidents.READ, "reveal") or f'"kind":"{reveals.EVENT}"' in receipt.text:
        yield IN_THE_LOG


def _personal(
    receipts: Sequence[Receipt], proposals: list[str], masking: Mapping[UUID, list[Action]]
) -> dict[UUID, dict[str, int]]:
    found: dict[UUID, dict[str, int]] = defaultdict(dict)
    ids = [each.id for each in receipts]
    for source, receipt_id, said in _texts(receipts=ids, hashes=proposals):
        globs = [glob for action in masking[receipt_id] for glob in action.definition.sensitive]
        with suppress(ValueError):
            found[receipt_id] |= dict.fromkeys(_said(orjson.loads(said), globs), source)
    for receipt_id, about, source in _labels(receipts=ids):
        for label in about:
            kind, _, name = label.partition(":")
            is_shown = kind == "target" and not any(map(is_target_a_detail, masking[receipt_id]))
            for word in parts_of(masked_text(name)) if is_shown else [label] if kind == "person" else ():
                found[receipt_id].setdefault(word, source)
    return found


def _said(proposal: Any, globs: Sequence[str]) -> Iterator[str]:
    match proposal:
        case {"case": str(case), "action": str(action), "params": dict(params)}:
            yield f"action:{action}"
            names = (name for name in params if _NAMES_A_RECORD(name) and not is_sensitive(("params", name), globs))
            ids = (masked_text(str(params[name])) for name in names if type(params[name]) in (str, int))
            yield from parts_of(masked_text(case))
            yield from parts_of(" ".join(ids))
            # A payment's order is often in no param. As in lists, an aim that may quote a sensitive field is left out.
            if not globs and _ORDERS(aim := str(proposal.get("intent", ""))):
                yield from parts_of(" ".join(_ORDERS(masked_text(aim))))
