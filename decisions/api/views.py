from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from uuid import UUID, uuid4

from django.conf import settings
from django.db.models import Q
from django.http import HttpResponse
from django.utils import timezone
from django.utils.module_loading import import_string
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request

from decisions import access, asking, cooperative, looking, reading, registering, responses, reveals, switching
from decisions.api import for_people, rate, reviewing, shapes
from decisions.api.base import NoSuchDecision, Route, json_body, refusal_as_problem, reply, shaped
from decisions.api.openapi import answers, query
from decisions.api.render import as_json, grant_of, in_full, is_worth_waiting_for
from decisions.api.serving import WOULD_WAIT
from decisions.models import Decision, Response
from decisions.refusals import NotAllowed, Refusal
from decisions.stages import disclose, gather
from decisions.stages.propose import propose
from decisions.states import State
from decisions.withdrawing import withdraw
from org.access import Actor
from org.models import Agent, Person
from policy import drafts

KEY = OpenApiParameter(
    "Idempotency-Key",
    {"type": "string", "minLength": 1, "maxLength": 255},
    OpenApiParameter.HEADER,
    required=True,
    description="Names this proposal or fact, so that sending it again does nothing twice.",
)

# Always true. It lets Postgres find a rare state or action in `decision_open` and `decision_ended`.
_OPEN_OR_ENDED = Q(closed_at=None) | Q(closed_at__isnull=False, state__in=State.values)


def _find(actor: Actor, decision_id: UUID) -> Decision:
    if decision := access.find(actor, decision_id):
        return decision
    raise NoSuchDecision


def as_agent(actor: Actor) -> Agent:
    if isinstance(actor, Agent):
        return actor
    raise NotAllowed("This takes an agent's token.")


def idempotency_key(request: Request) -> str:
    key = request.META.get("HTTP_IDEMPOTENCY_KEY", "")
    if not 0 < len(key) <= 255 or "\0" in key:
        raise Refusal("Send an `Idempotency-Key` header of 1 to 255 characters.")
    return key


def _person(actor: Actor) -> Person:
    if isinstance(actor, Person):
        return actor
    raise NotAllowed("Only a person may do this.")


@contextmanager
def _if_it_is_theirs(actor: Actor, decision_id: UUID) -> Iterator[None]:
    """Whatever else is wrong with a request for what is not theirs, the answer is 404."""
    try:
        yield
    except Refusal:
        _find(actor, decision_id)
        raise


def _propose(
    agent: Agent, proposals: list[tuple[str, dict[str, Any]]]
) -> Iterator[tuple[int, dict[str, Any]] | Refusal]:
    granted: set[UUID] = set()  # a twin in the same batch is no retry, though it may have the same `claim_id`
    for (_, proposal), answer in zip(proposals, propose(agent, proposals, cooperative.check_and_claim), strict=True):
        if isinstance(answer, Refusal):
            yield answer
            continue
        decision, claim_id = answer.decision, proposal.get("claim_id")
        is_granted = answer.is_new and decision.state == State.EXECUTING
        is_claimable = decision.state in (State.READY, State.EXECUTING) and decision.id not in granted
        if claim_id and not answer.is_new and is_claimable:
            try:
                decision, is_granted = cooperative.try_to_claim(decision.id, claim_id, proposal.get("observed"))
            except Refusal as refusal:
                yield refusal
                continue
        if is_granted:
            granted.add(decision.id)
        grant = {"grant": grant_of(decision) if is_granted else None} if claim_id else {}
        yield 201 if answer.is_new else 200, in_full(decision) | grant


class Decisions(Route):
    @extend_schema(
        operation_id="list", parameters=query(shapes.Listing), responses=answers(400, 429, on_200=shapes.Decisions)
    )
    def get(self, request: Request) -> HttpResponse:
        """The decisions that you may see, newest first. Pass `next` as `cursor` for more."""
        wanted = shaped(shapes.Listing, request.query_params.dict())
        rows = access.visible(self.actor).filter(
            **wanted.model_dump(include={"state", "action", "case"}, exclude_none=True)
        )
        if wanted.closed is not None:
            rows = rows.filter(closed_at__isnull=not wanted.closed)
        if wanted.state or wanted.action:
            rows = rows.filter(_OPEN_OR_ENDED)
        if wanted.cursor:
            rows = rows.filter(id__lt=wanted.cursor)
        person = self.actor if isinstance(self.actor, Person) else None
        rows = rows.prefetch_related("precheck") if person else rows.defer("verification")
        rows, count = rows.defer("supplied", "observed").order_by("-id"), wanted.limit + 1
        found = import_string(settings.LIST_FOR_A_PERSON)(person, rows, wanted, count) if person else list(rows[:count])
        page = found[: wanted.limit]
        results = list(map(as_json, page))
        if person:
            whom = (email for each in page for email in looking.concerned_by(each))
            looking.note(person, whom, "listed decisions about you through the API")
            results = for_people.masked(person, page, results)
        return reply({"results": results, "next": page[-1].id if found != page else None})

    @extend_schema(
        operation_id="propose",
        request=shapes.Proposal,
        parameters=[KEY],
        responses=answers(400, 403, 413, 422, 429, on_200=shapes.Decision, on_201=shapes.Decision),
    )
    def post(self, request: Request) -> HttpResponse:
        """Propose an action. A repeat, or a duplicate that is still open, gets the same decision."""
        agent, body = as_agent(self.actor), json_body(request)
        shaped(shapes.Proposal, body)
        [answer] = _propose(agent, [(idempotency_key(request), body)])
        if isinstance(answer, Refusal):
            raise answer
        return reply(answer[1], answer[0])


class ProposeMany(Route):
    @extend_schema(
        operation_id="propose_many",
        request=shapes.Proposals,
        responses=answers(400, 403, 413, 429, on_200=shapes.Results),
    )
    def post(self, request: Request) -> HttpResponse:
        """Propose up to 100 actions. Each gets a decision or a problem, in order."""
        agent = as_agent(self.actor)
        items = [self._keyed(item) for item in shaped(shapes.UncheckedProposals, json_body(request)).proposals]
        accepted = _propose(agent, [item for item in items if not isinstance(item, Refusal)])
        return reply(
            {"results": [self._result(item if isinstance(item, Refusal) else next(accepted)) for item in items]}
        )

    def _result(self, answer: tuple[int, dict[str, Any]] | Refusal) -> dict[str, Any]:
        if isinstance(answer, Refusal):
            self.note(answer)
            return refusal_as_problem(answer)
        return answer[1]

    @staticmethod
    def _keyed(item: Any) -> tuple[str, dict[str, Any]] | Refusal:
        try:
            shaped(shapes.KeyedProposal, item)
        except Refusal as refusal:
            return refusal
        return item.pop("key"), item


class Read(Route):
    @extend_schema(
        operation_id="read", parameters=query(shapes.Wait), responses=answers(400, 404, on_200=shapes.Decision)
    )
    def get(self, request: Request, decision_id: UUID) -> HttpResponse:
        """Read a decision. With `wait`, the answer comes when it is your turn or its `version` is no longer `since`."""
        rate.admit_poll((self.actor.id, decision_id))
        with _if_it_is_theirs(self.actor, decision_id):
            given = {name: text for name, text in request.query_params.items() if name in shapes.Wait.model_fields}
            asked = shaped(shapes.Wait, given)
        if isinstance(self.actor, Person):
            decision, shown = reviewing.read(self.actor, decision_id, opens_packet=not asked.wait)
        else:
            shown = in_full(decision := _find(self.actor, decision_id))
        response = reply(shown)
        if asked.wait and is_worth_waiting_for(decision, asked.since):
            response[WOULD_WAIT] = str(asked.wait)
        return response


class Withdraw(Route):
    @extend_schema(
        operation_id="withdraw",
        request=shapes.Withdrawal,
        responses=answers(400, 403, 404, 409, 413, on_200=shapes.Decision),
    )
    def post(self, request: Request, decision_id: UUID) -> HttpResponse:
        """Take back a proposal that has not been claimed."""
        _find(self.actor, decision_id)
        as_agent(self.actor)
        return reply(as_json(withdraw(decision_id, shaped(shapes.Withdrawal, json_body(request)).reason or "")))


class Register(Route):
    noted_statuses = (*Route.noted_statuses, 409)

    @extend_schema(
        operation_id="register",
        request=shapes.Tool,
        responses=answers(400, 403, 404, 409, 413, 429, on_200=shapes.Action),
    )
    def put(self, request: Request, name: str) -> HttpResponse:
        """Describe one of your own tools. It becomes a draft, unless an admin has defined an action of that name."""
        agent, tool = as_agent(self.actor), shaped(shapes.Tool, json_body(request))
        written = drafts.for_tool(tool.title, tool.params, amount=tool.amount, target=tool.target)
        action = registering.register(agent, name, written | {"description": (tool.description or "").strip() or None})
        mode = "cooperative" if action.is_cooperative else "enforced"
        known = {"name": name, "version": action.version, "draft": action.is_draft, "mode": mode}
        return reply(known | {"params": action.definition.params})


class Respond(Route):
    @extend_schema(
        operation_id="respond",
        request=shapes.Answer,
        responses=answers(400, 403, 404, 409, 413, on_200=shapes.Decision),
    )
    def post(self, request: Request, decision_id: UUID) -> HttpResponse:
        """Answer a decision, quoting the digest that you saw."""
        with _if_it_is_theirs(self.actor, decision_id):
            person, given = _person(self.actor), shaped(shapes.Answer, json_body(request))
        kind = Response.Kind(given.response)
        answer = responses.Answer(kind, given.digest, Response.Channel.API, given.reason or "", given.params)
        return reply(reviewing.respond(person, decision_id, answer))


class Reveal(Route):
    @extend_schema(operation_id="reveal", request=None, responses=answers(403, 404, on_200=shapes.Decision))
    def post(self, request: Request, decision_id: UUID) -> HttpResponse:
        """Unmask a decision's contact and payment details, for you, for ten minutes. This is logged."""
        _find(self.actor, decision_id)
        reveals.reveal(person := _person(self.actor), decision_id)
        decision = _find(self.actor, decision_id)
        return reply(reviewing.shown(person, decision, in_full(decision)))


class SupplyEvidence(Route):
    @extend_schema(
        operation_id="supply_evidence",
        request=shapes.Supply,
        responses=answers(400, 403, 404, 409, 413, on_200=shapes.Decision),
    )
    def post(self, request: Request, decision_id: UUID) -> HttpResponse:
        """Answer a request for evidence. If any is out of date, none is used and the request stands."""
        _find(self.actor, decision_id)
        as_agent(self.actor)
        return reply(as_json(gather.supply(decision_id, shaped(shapes.Supply, json_body(request)).evidence)))


class Claim(Route):
    @extend_schema(
        operation_id="claim",
        request=shapes.Claim,
        responses=answers(400, 403, 404, 409, 413, on_200=shapes.Grant),
    )
    def post(self, request: Request, decision_id: UUID) -> HttpResponse:
        """Take the one right to run a cooperative action. Run it with the params in the answer."""
        _find(self.actor, decision_id)
        as_agent(self.actor)
        given = shaped(shapes.Claim, json_body(request))
        return reply(grant_of(cooperative.claim_tool(decision_id, given.claim_id, given.observed)))


class Report(Route):
    @extend_schema(
        operation_id="report",
        request=shapes.Report,
        responses=answers(400, 403, 404, 409, 413, on_200=shapes.Decision),
    )
    def post(self, request: Request, decision_id: UUID) -> HttpResponse:
        """Say what became of a claimed action."""
        _find(self.actor, decision_id)
        as_agent(self.actor)
        given = shaped(shapes.Report, body := json_body(request))
        told = {name: body[name] for name in shapes.Told.model_fields if name in body}
        return reply(as_json(cooperative.report(decision_id, cooperative.Report(given.result, told, given.claim_id))))


class ReadRecords(Route):
    @extend_schema(
        operation_id="read_records",
        request=shapes.ReadRequest,
        responses=answers(400, 403, 409, 413, 429, 503, on_200=shapes.Records, on_202=shapes.Decision),
    )
    def post(self, request: Request) -> HttpResponse:
        """Read records through Sayso. One that needs a person becomes a decision, with 202."""
        agent, body = as_agent(self.actor), json_body(request)
        wanted = shaped(shapes.ReadRequest, body)
        if found := reading.read(agent, wanted.action, wanted.params, wanted.purpose):
            return reply({"records": found.records, "receipt_id": found.receipt_id})
        [answer] = propose(agent, [(str(uuid4()), body | {"intent": wanted.purpose or "Read these records."})])
        if isinstance(answer, Refusal):
            raise answer
        return reply(as_json(answer.decision), 202)


class CollectRecords(Route):
    @extend_schema(operation_id="collect_records", responses=answers(403, 404, 409, on_200=shapes.Records))
    def get(self, request: Request, decision_id: UUID) -> HttpResponse:
        """Collect the records of a read that was authorized."""
        decision = _find(self.actor, decision_id)
        as_agent(self.actor)
        return reply({"records": disclose.records_of(decision), "receipt_id": decision.receipt_id})


class Requests(Route):
    @extend_schema(operation_id="requests", responses=answers(403, 429, on_200=shapes.OpenRequests))
    def get(self, request: Request) -> HttpResponse:
        """The oldest 100 matters, within your charter, on which a person has asked for the facts."""
        waiting = [
            {"action": each.action, "text": each.text, "at": each.at, "email": each.person.email}
            | {"requested_by_human": {"person_id": each.person_id, "message_ref": each.id}}
            for each in asking.open_to(as_agent(self.actor), timezone.now())[:100]
        ]
        return reply({"requests": waiting})


class Switch(Route):
    is_rate_limited = False

    @extend_schema(operation_id="switch", request=shapes.Switch, responses=answers(400, 403, 413, on_200=shapes.Switch))
    def put(self, request: Request) -> HttpResponse:
        """Set the switch for the tenant, or for one agent or connection. It is in force when this returns."""
        person, given = _person(self.actor), shaped(shapes.Switch, json_body(request))
        scope = "agent" if given.agent else "connection" if given.connection else "tenant"
        name = given.agent or given.connection or ""
        switching.set_switch(person, switching.Level(given.level), switching.Scope(scope), name, given.reason or "")
        return reply(given.model_dump())
