"""A stand-in for the server, for unit tests of an agent. It has no rules: the test says what the reviewer does."""

import json
from collections import defaultdict, deque
from dataclasses import dataclass
from typing import Any, Self
from uuid import uuid4

import httpx2

from sayso_client.client import Sayso
from sayso_client.drivers import Driver

URL = "http://sayso.invalid"
_OPEN = ("awaiting_human", "ready", "executing", "outcome_unknown")
_AFTER_REPORT = {"applied": "reported", "not_applied": "failed", "unknown": "outcome_unknown"}


@dataclass
class Proposal:
    id: str
    action: str
    params: dict[str, Any]
    case: str | None
    state: str = "awaiting_human"
    reason: str = ""
    report: dict[str, Any] | None = None
    superseded_by: str | None = None
    claim_id: str | None = None


@dataclass(frozen=True)
class _Answer:
    state: str
    reason: str = ""
    changes: dict[str, Any] | None = None


class FakeSayso:
    """Inside its `with` block, every client talks to it. A call that has no answer yet is pending, and never blocks.

    Each answer goes to the oldest waiting call of that action, or else to the next one that comes.
    """

    def __init__(self, *, approve_all: bool = False) -> None:
        self.proposals: list[Proposal] = []
        self.facts: dict[str, dict[str, Any]] = {}  # as they were sent, by key
        self.is_down = False
        self._approves_all = approve_all
        self._answers: dict[str, deque[_Answer]] = defaultdict(deque)
        self._keys: dict[str, Proposal] = {}
        self._earlier: Driver | None = None

    def __enter__(self) -> Self:
        self._earlier, Sayso.stand_in = Sayso.stand_in, Driver(URL, "fake", 1, httpx2.MockTransport(self._handle))
        return self

    def __exit__(self, *_: object) -> None:
        Sayso.stand_in = self._earlier

    def approve(self, action: str) -> None:
        self._give(action, _Answer("ready"))

    def edit(self, action: str, /, **changes: Any) -> None:
        """Changes these params, and approves the result."""
        self._give(action, _Answer("superseded", changes=changes))

    def reject(self, action: str, reason: str = "No.") -> None:
        self._give(action, _Answer("rejected", f"Rejected by a reviewer: {reason}"))

    def deny(self, action: str, reason: str = "A rule forbids it.") -> None:
        self._give(action, _Answer("denied", reason))

    def expire(self, action: str) -> None:
        self._give(action, _Answer("expired", "Nobody decided in time. Nothing was sent."))

    def _give(self, action: str, answer: _Answer) -> None:
        if waiting := [each for each in self.proposals if (each.action, each.state) == (action, "awaiting_human")]:
            self._apply(waiting[0], answer)
        else:
            self._answers[action].append(answer)

    def _apply(self, proposal: Proposal, answer: _Answer) -> None:
        proposal.state, proposal.reason = answer.state, answer.reason
        if answer.changes is not None:
            proposal.superseded_by = str(uuid4())
            params = proposal.params | answer.changes
            self.proposals.append(Proposal(proposal.superseded_by, proposal.action, params, proposal.case, "ready"))

    def _handle(self, request: httpx2.Request) -> httpx2.Response:
        if self.is_down:
            raise httpx2.ConnectError("The fake is down.")
        body = json.loads(request.content or "{}")
        match request.url.path.split("/")[3:]:
            case ["actions", _]:
                return httpx2.Response(200, json={})
            case ["facts"]:
                fact = self.facts.setdefault(request.headers["Idempotency-Key"], body | {"id": str(uuid4())})
                return httpx2.Response(200, json={"id": fact["id"]})
            case ["facts", "read"]:
                return httpx2.Response(200, json={"facts": self._standing(body["person"]), "next": None})
            case ["decisions"] if request.method == "POST":
                return self._propose(request.headers["Idempotency-Key"], body)
            case ["decisions", decision_id, *verb]:
                return self._act(next(each for each in self.proposals if each.id == decision_id), verb, body)
        return _problem(404, "The fake has no such route.")

    def _standing(self, person: str) -> list[dict[str, Any]]:
        retracted = {fact["retracts"] for fact in self.facts.values()}
        theirs = (fact for fact in reversed(self.facts.values()) if fact["person"] == person)
        shown = ("id", "text", "source")
        return [{name: fact[name] for name in shown} for fact in theirs if fact["id"] not in retracted]

    def _propose(self, key: str, body: dict[str, Any]) -> httpx2.Response:
        asked = (body["action"], body["params"], body.get("case"))
        same = (each for each in self.proposals if (each.action, each.params, each.case) == asked)
        proposal = self._keys.get(key) or next((each for each in same if each.state in _OPEN), None)
        if proposal is None:
            self.proposals.append(proposal := Proposal(str(uuid4()), *asked))
            if (answers := self._answers[proposal.action]) or self._approves_all:
                self._apply(proposal, answers.popleft() if answers else _Answer("ready"))
        elif (proposal.action, proposal.params, proposal.case) != asked:
            return _problem(422, "This key was used for a different proposal.")
        self._keys[key] = proposal
        return _decision(proposal)

    def _act(self, proposal: Proposal, verb: list[str], body: dict[str, Any]) -> httpx2.Response:
        match verb:
            case ["claim"] if proposal.state == "ready":
                proposal.state, proposal.claim_id = "executing", body.get("claim_id")
                return httpx2.Response(200, json={"params": proposal.params, "key": proposal.id})
            case ["report"]:
                proposal.state, proposal.report = _AFTER_REPORT[body.pop("result")], body
            case ["withdraw"] if proposal.state in ("awaiting_human", "ready"):
                proposal.state = "withdrawn"
            case [_]:
                return _problem(409, f"It is {proposal.state}.")
        return _decision(proposal)


def _decision(proposal: Proposal) -> httpx2.Response:
    shown = {"url": f"{URL}/decisions/{proposal.id}", "closed": proposal.state not in _OPEN, "mode": "cooperative"}
    shown |= {"version": proposal.state, "reasons": [proposal.reason] if proposal.reason else []}
    return httpx2.Response(200, json=vars(proposal) | shown)


def _problem(status: int, detail: str) -> httpx2.Response:
    return httpx2.Response(status, json={"status": status, "detail": detail})
