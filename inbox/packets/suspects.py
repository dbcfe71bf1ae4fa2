"""The passages that look like instructions, and where each stands."""

from itertools import pairwise
from typing import Any, NamedTuple

from decisions.models import Decision
from decisions.screening import MOST_SHOWN
from decisions.snapshots import Snapshots
from decisions.states import Block
from inbox.display.text import humanized
from policy import injection
from policy.leaves import keys_in, texts_in
from policy.masks import Mask

LONGEST_PATH = 200  # that the detector stores
PLACES = {
    "world": "a record that Sayso read",
    "params": "the request’s details",
    "evidence": "the agent’s evidence",
    "case": "the name of the case",
}


class Suspect(NamedTuple):
    where: str  # a dotted path
    place: str
    passages: list[str]  # none, if a mask covers them
    texts: list[str]  # the whole of each text that holds one
    is_gone: bool
    is_repeat: bool = False  # the place before it has the same passages


def suspects_of(decision: Decision, snapshots: Snapshots, mask: Mask) -> list[Suspect]:
    check = decision.precheck
    is_gone = bool(check and Block.SECURITY in decision.blocked_by and not _found_by(check.result))
    if is_gone:  # whoever clears it must still see what the agent may have read
        check = next((each for each in decision.prechecks.order_by("-at", "-id") if _found_by(each.result)), None)
        snapshots = Snapshots([check.sources] if check else [])
    if not (check and (found := _found_by(check.result))):
        return []
    records = snapshots.records(check.sources)
    mask.learn(records)
    said = {"params": decision.params, "intent": decision.intent, "case": decision.case}
    searched = decision.proposal | said | {"evidence": check.result["basis"]["evidence"], "world": records}
    # A stored passage may start or end in the middle of a detail, so it is cut again from the masked text.
    masked: dict[str, list[str]] = {each["where"]: [] for each in found}
    for path, text in (*texts_in(searched), *keys_in(searched)):
        if (where := ".".join(path)[:LONGEST_PATH]) in masked:
            masked[where].append(mask.value(text, path))
    suspects = [_suspect(where, texts, is_gone=is_gone) for where, texts in masked.items()]
    return suspects[:1] + [
        each._replace(is_repeat=bool(each.passages) and each.passages == before.passages)
        for before, each in pairwise(suspects)
    ]


def _found_by(result: dict[str, Any]) -> list[dict[str, str]]:
    return result.get("review", {}).get("suspected", [])


def _suspect(where: str, texts: list[str], *, is_gone: bool) -> Suspect:
    found = {text: [each["text"] for each in injection.suspected({}, {"text": text})] for text in texts}
    root, _, field = where.partition(".")
    place = PLACES.get(root, "the agent’s own words")
    if root in ("world", "params"):
        place += f" ({humanized(field) if field.replace('.', '_').isidentifier() else field})"
    cut = dict.fromkeys(passage for each in found.values() for passage in each)
    passages = [each for each in cut if not any(each in other for other in cut if other != each)][:MOST_SHOWN]
    return Suspect(where, place, passages, [text for text in found if found[text]], is_gone)
