"""What a reviewer is asked to decide. All of it comes from the decision's row and the pre-check that it names."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

from django.utils import timezone

from decisions import details, reveals
from decisions.models import Decision, Response
from decisions.related import responses_to
from decisions.runs import access as run_access
from decisions.snapshots import Snapshots, Sources
from decisions.states import AT_GATE, UNCLAIMED, Finding, State
from inbox.display import wording
from inbox.display.screen import Screen
from inbox.display.values import Difference, Field, Values, as_json
from inbox.packets import suspects
from inbox.summaries import amount_of
from org.models import Person
from policy import store
from policy.describe import KEY_PLACEHOLDER
from policy.masks import Mask, NoMask
from policy.precheck import PAUSES, Verdict


@dataclass(frozen=True)
class Request:
    line: str
    body: str

    @property
    def mentions_key(self) -> bool:
        return KEY_PLACEHOLDER in self.line or KEY_PLACEHOLDER in self.body


class Packet:
    def __init__(self, person: Person, decision: Decision) -> None:
        self.person, self.decision, self.now = person, decision, timezone.now()
        self.book = store.current(person.tenant)
        version_id = decision.action_version_id
        self.action = store.action(self.book, decision.action, version_id) if version_id else None
        self.checked: dict[str, Any] = decision.precheck.result if decision.precheck else {}
        self.basis: dict[str, Any] = self.checked.get("basis") or {}
        self.review: dict[str, Any] = self.checked.get("review", {})  # the first release stored none
        self.sources: Sources = decision.precheck.sources if decision.precheck else {}

    @cached_property
    def snapshots(self) -> Snapshots:
        return Snapshots(details.sources_of(self.decision))

    @cached_property
    def revealed_until(self) -> datetime | None:
        return reveals.in_force(self.person, [self.decision], self.now).get(self.decision.id)

    @cached_property
    def unrevealed(self) -> Mask:
        """The mask for someone who has not asked to see the details."""
        return details.mask_for(self.decision, self.action, self.snapshots)

    @cached_property
    def mask(self) -> Mask:
        return NoMask() if self.revealed_until else self.unrevealed

    @cached_property
    def values(self) -> Values:
        return Values(self.decision, self.action.definition if self.action else None, self.mask)

    @cached_property
    def run_id(self) -> str | None:
        """Of the run that proposed it, if this person may see that."""
        origin = self.decision.proposal.get("run")
        return origin["id"] if origin and run_access.visible(self.person).filter(pk=origin["id"]).exists() else None

    @cached_property
    def suspects(self) -> list[suspects.Suspect]:
        return suspects.suspects_of(self.decision, self.snapshots, self.mask)

    @cached_property
    def screen(self) -> Screen:
        return Screen(self.mask, [text for each in self.suspects for text in each.texts])

    @cached_property
    def responses(self) -> list[Response]:
        return responses_to(decisions=[self.decision.id])

    def has_had(self, *kinds: Response.Kind) -> bool:
        return any(each.kind in kinds for each in self.responses)

    def name_of(self, person: Person) -> str:
        return "you" if person == self.person else person.name

    @property
    def title(self) -> str:
        action = self.action or self.book.actions.get(self.decision.action)
        return action.definition.title if action else self.mask.text(self.decision.action)

    @property
    def amount(self) -> str:
        return amount_of(self.decision)

    @property
    def words(self) -> wording.Words:
        return wording.words_for(self.decision)

    @property
    def at_gate(self) -> bool:
        return self.decision.state in AT_GATE

    @property
    def awaits_answer(self) -> bool:
        return self.at_gate or self.decision.state == State.PACKET_PREPARED

    @property
    def is_human_only(self) -> bool:
        """Then nothing that the agent thinks or proposes is shown: only the request and the facts."""
        return self.decision.request_id is not None

    @property
    def is_saysos_own(self) -> bool:
        """A holding reply or a redraft, which no agent proposed."""
        return bool(self.decision.proposal.keys() & {"holding_for", "redrafted_from"})

    @property
    def is_partial(self) -> bool:
        signals = self.checked.get("scores", {}).get("signals", {})
        return signals.get("context_completeness", {}).get("status") == "PARTIAL"

    @property
    def is_practice(self) -> bool:
        return self.decision.state == State.SHADOWED

    @property
    def is_read(self) -> bool:
        return "read" in self.basis

    @property
    def is_paused(self) -> bool:
        connection = self.action.definition.connection if self.action else None
        return store.in_force(self.person.tenant).controls.level(self.decision.agent.name, connection) in PAUSES

    @property
    def window(self) -> timedelta:
        return timedelta(seconds=self.decision.route.get("window_s", 0))

    @property
    def authority(self) -> dict[str, Any]:
        """On whose word it goes with nobody asked. Empty if it takes an approval."""
        return self.checked.get("authority") or {}

    @property
    def is_unsent(self) -> bool:
        return self.decision.state in UNCLAIMED

    @property
    def is_cooperative(self) -> bool:
        return self.action is not None and self.action.is_cooperative

    @property
    def why(self) -> list[str]:
        """Away from the gate, a decision's own reasons are about what became of it."""
        if self.at_gate:
            return self.decision.reasons
        is_routed = self.checked.get("outcome") in (Verdict.ROUTE_PROPOSE, Verdict.ROUTE_PACKET)
        return self.checked["reasons"] if is_routed else []

    @cached_property
    def changed(self) -> list[Difference]:
        return self.values.differences(self.decision.changes)

    @cached_property
    def preview(self) -> list[Difference]:
        """The text of a message has a part of its own, and is not given twice."""
        text = self.decision.params.get(self.review.get("message", {}).get("param"))
        shown = self.mask.text(text) if isinstance(text, str) else None
        return [
            replace(row, sentence="Becomes the message.") if row.is_long and row.after == shown else row
            for row in self.values.differences(self.checked.get("preview", []))
        ]

    @property
    def dry_run_detail(self) -> str:
        return self.mask.text(self.checked["dry_run"]["detail"])

    @cached_property
    def dry_run_reply(self) -> list[Field]:
        if not (reply := self.checked.get("dry_run", {}).get("reply")):
            return []
        self.mask.learn(reply, ["dry_run"])
        return self.values.record("dry_run", reply)

    @cached_property
    def effects(self) -> list[Difference]:
        return self.values.effects(self.decision.verification.get("changes", []))

    @property
    def was_read_back(self) -> bool:
        return "changes" in self.decision.verification and self.decision.finding != Finding.UNKNOWN

    @cached_property
    def params(self) -> list[Field]:
        """But for the text of a message, which is shown as one."""
        in_message = self.review.get("message", {}).get("param")
        others = {name: value for name, value in self.decision.params.items() if name != in_message}
        return self.values.params(
            others if isinstance(self.decision.params.get(in_message), str) else self.decision.params
        )

    @cached_property
    def exact_params(self) -> str:
        return as_json(self.mask.value(self.basis["params"] if self.basis else self.decision.params, ("params",)))

    @cached_property
    def request(self) -> Request | None:
        if not (request := self.basis.get("request")):
            return None
        body = "" if request["body"] is None else as_json(self.mask.value(request["body"], ("params",)))
        return Request(f"{request['method']} {request['address'].rstrip('/')}{request['path']}", body)


def read_together(person: Person, decisions: Sequence[Decision], more: Iterable[Sources] = ()) -> list[Packet]:
    """For a page of many, which then reads their records and reveals once. `more` are other records that it shows."""
    packets = [Packet(person, each) for each in decisions]
    snapshots = Snapshots([*more, *(sources for each in decisions for sources in details.sources_of(each))])
    revealed = reveals.in_force(person, decisions, timezone.now())
    for each in packets:
        each.snapshots, each.revealed_until = snapshots, revealed.get(each.decision.id)
    return packets
