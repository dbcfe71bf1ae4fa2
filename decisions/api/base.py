"""What every API route shares: bearer tokens, strict JSON in, and RFC 9457 problems out."""

import logging
from collections.abc import Sequence
from http import HTTPStatus
from typing import Any, TypeVar

import orjson
from django.core.exceptions import TooManyFieldsSent
from django.db import InterfaceError, OperationalError
from django.http import HttpResponse
from django.utils import timezone
from pydantic import BaseModel, ValidationError
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import APIException
from rest_framework.parsers import JSONParser
from rest_framework.request import Request
from rest_framework.views import APIView

from decisions.api import rate, recent_refusals
from decisions.logs import without_message
from decisions.refusals import Overloaded, Refusal
from decisions.sharing import Shared
from org import tokens
from org.access import Actor
from org.models import Agent, Token
from policy import ijson
from policy.mistakes import Mistake

LARGEST_BODY_BYTES = 2**20
MOST_MISTAKES = 10

log = logging.getLogger(__name__)
Shape = TypeVar("Shape", bound=BaseModel)


class Unauthenticated(Refusal):
    status = 401


class Suspended(Unauthenticated):
    def __init__(self) -> None:
        super().__init__(
            "This token is suspended, because Sayso was restored from a backup and it may have been revoked since."
            " Ask an owner or an admin to reinstate it at /connect/suspended, or use a new one."
        )


class NotFound(Refusal):
    status = 404


class NoSuchDecision(NotFound):
    def __init__(self) -> None:
        super().__init__("There is no such decision, or it is not yours to see.")


class TooLarge(Refusal):
    status = 413


class BearerToken(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[Any, None]:
        scheme, _, secret = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
        actor = _holder(secret.strip(), secret.strip()) if scheme.lower() == "bearer" else None
        if actor is None:
            rate.admit_unproven(request.META.get("REMOTE_ADDR", ""), request.META.get("HTTP_X_FORWARDED_FOR", ""))
            if tokens.is_suspended(secret.strip(), now=timezone.now()):
                raise Suspended
            _note_if_revoked(secret.strip())
            raise Unauthenticated("Send `Authorization: Bearer TOKEN`, with a token that is not revoked or expired.")
        return actor, None


@Shared
def _holder(same_secret: Sequence[str]) -> list[Actor | None]:
    """The query starts after each of the requests has arrived, so a revocation is in force for them all."""
    return [tokens.authenticate(same_secret[0], now=timezone.now())] * len(same_secret)


def _note_if_revoked(secret: str) -> None:
    if tokens.SECRET_SHAPE.fullmatch(secret):
        label = secret.rpartition("_")[0]
        revoked = Token.objects.filter(label=label, revoked_at__isnull=False)
        if agent_id := revoked.values_list("agent", flat=True).first():
            # The caller has proved nothing, so no word of theirs is kept.
            recent_refusals.note(agent_id, "", 401, f"The key {label} is revoked.")


class Route(APIView):
    authentication_classes = [BearerToken]
    permission_classes = []
    parser_classes = [JSONParser]  # for the document alone: `json_body` does the reading
    http_method_names = ["get", "head", "post", "put"]
    # The refusals that an agent's engineer should hear of. A 404 or a 409 is mostly part of a normal run.
    noted_statuses: tuple[int, ...] = (400, 403, 413, 422, 429)
    is_rate_limited = True
    actor: Actor

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        """Everything is JSON, so there is nothing to negotiate."""
        self.actor = request.user  # type: ignore[assignment]
        # Work that was let in can always be followed, answered and reported.
        if self.is_rate_limited and "decision_id" not in kwargs:
            rate.admit(self.actor.id)

    def note(self, refusal: Refusal) -> None:
        # A caller who is slowed for a bad token has no actor.
        if refusal.status in self.noted_statuses and isinstance(getattr(self, "actor", None), Agent):
            call = f"{self.request.method} {self.request.path}"
            recent_refusals.note(self.actor.id, call, refusal.status, str(refusal))

    def handle_exception(self, exc: Exception) -> HttpResponse:  # type: ignore[override]
        match exc:
            case Refusal():
                self.note(exc)
                return refusal_reply(exc)
            case APIException():
                return problem_reply(exc.status_code, str(exc.detail))
            case TooManyFieldsSent():
                return problem_reply(400, "The query has too many fields.")
            case OperationalError() | InterfaceError():
                log.warning("A request met %s.", type(exc).__name__)
                return problem_reply(503, "The database did not answer. Send the same request again.")
        log.error("A request failed. %s", without_message(exc))
        return problem_reply(500, "Sayso failed. The operator's log has the cause.")


def reply(body: Any, status: int = 200, content_type: str = "application/json") -> HttpResponse:
    return HttpResponse(orjson.dumps(body), content_type, status, headers={"Cache-Control": "no-store"})


def problem(status: int, detail: str) -> dict[str, Any]:
    return {"type": "about:blank", "title": HTTPStatus(status).phrase, "status": status, "detail": detail}


def refusal_as_problem(refusal: Refusal) -> dict[str, Any]:
    later = {"retry_after": refusal.retry_after_s} if isinstance(refusal, Overloaded) else {}
    return problem(refusal.status, str(refusal)) | later


def refusal_reply(refusal: Refusal) -> HttpResponse:
    response = reply(refusal_as_problem(refusal), refusal.status, "application/problem+json")
    if isinstance(refusal, Overloaded):
        response["Retry-After"] = refusal.retry_after_s
    if isinstance(refusal, Unauthenticated):
        response["WWW-Authenticate"] = "Bearer"
    return response


def problem_reply(status: int, detail: str) -> HttpResponse:
    return reply(problem(status, detail), status, "application/problem+json")


def json_body(request: Request) -> Any:
    try:
        data = request._request.read(LARGEST_BODY_BYTES + 1)
        if len(data) > LARGEST_BODY_BYTES:
            raise TooLarge("A body may hold at most 1 MiB.")
        return ijson.loads(data.decode()) if data else {}
    except UnicodeDecodeError:
        raise Refusal("The body is not UTF-8.") from None
    except ijson.UnfitJSON as error:
        raise Refusal(f"{Mistake(('body', *error.path), str(error)).describe()}.") from None


def shaped(shape: type[Shape], body: Any) -> Shape:
    if not isinstance(body, dict):
        raise Refusal("Send a JSON object.")
    try:
        return shape.model_validate(body)
    except ValidationError as error:
        mistakes = [
            Mistake(found["loc"], found["msg"].removeprefix("Value error, ")).describe()[:300]
            for found in error.errors(include_url=False, include_input=False)[:MOST_MISTAKES]
        ]
        raise Refusal("; ".join(mistakes) + ".") from None
