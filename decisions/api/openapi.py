"""The OpenAPI document, and the page on which to try it."""

from functools import cache
from http import HTTPStatus
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse
from pydantic import BaseModel

from decisions.api import shapes
from decisions.api.base import BearerToken, problem_reply, reply

ABOUT = (
    "Send a token as `Authorization: Bearer TOKEN`. A body is read as JSON in UTF-8 whatever its `Content-Type`, "
    "and every answer is JSON whatever the `Accept`, so there is no 406 or 415. A body must be I-JSON, with no NUL, "
    "nested at most 32 deep. An error is an RFC 9457 problem, whose `detail` names the cause."
)
MEANINGS = {
    400: "The request is malformed, or has a wrong or unknown field.",
    401: "The token is missing, revoked or expired.",
    403: "The token's holder may not do this.",
    404: "There is no such route or decision, or it is not yours to see.",
    405: "The route does not take this method.",
    409: "It cannot be done as things now stand.",
    413: "The body is over 1 MiB.",
    422: "The `Idempotency-Key` was used for a different proposal or fact.",
    429: "The reviewers are overloaded, or a limit on rate is reached. Nothing was stored.",
    500: "Sayso failed. The operator's log has the cause.",
    503: "The database, or the provider of a read, did not answer. Send the same request again.",
}
ON_EVERY_ROUTE = (401, 405, 429, 500, 503)
HEADERS = {
    401: ("WWW-Authenticate", "string", "`Bearer`."),
    405: ("Allow", "string", "The methods that it takes."),
    429: ("Retry-After", "integer", "Seconds until it is worth sending again."),
}
# Swagger UI draws its icons from data: addresses, and needs nothing else that the other pages are denied.
DOCS_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "form-action 'none'; base-uri 'none'; frame-ancestors 'none'"
)


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = BearerToken
    name = "token"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


def answers(*refusals: int, **bodies: type[BaseModel]) -> dict[Any, OpenApiResponse]:
    """As in `answers(400, on_200=Decision)`."""
    successes = {int(status.removeprefix("on_")): shape for status, shape in bodies.items()}
    return {status: OpenApiResponse(shape, HTTPStatus(status).phrase) for status, shape in successes.items()} | {
        (status, "application/problem+json"): OpenApiResponse(shapes.Problem, MEANINGS[status])
        for status in sorted({*refusals, *ON_EVERY_ROUTE})
    }


def query(shape: type[BaseModel]) -> list[OpenApiParameter]:
    """Its fields as query parameters, for which there is no null."""
    schema = shape.model_json_schema()
    parameters = []
    for name, field in schema["properties"].items():
        kind = field.get("anyOf", [field])[0]
        parameters.append(
            OpenApiParameter(name, schema["$defs"][kind["$ref"].rpartition("/")[2]] if "$ref" in kind else kind)
        )
    return parameters


@cache
def document() -> Any:
    whole = SchemaGenerator().get_schema(public=True)
    whole["info"]["description"] = ABOUT
    for operation in (each for path in whole["paths"].values() for each in path.values()):
        for status, (name, kind, about) in HEADERS.items():
            if response := operation["responses"].get(str(status)):
                response["headers"] = {name: {"description": about, "required": True, "schema": {"type": kind}}}
    return whole


def schema(request: HttpRequest) -> HttpResponse:
    return reply(document()) if request.method == "GET" else _use_get()


def docs(request: HttpRequest) -> HttpResponse:
    if request.method != "GET":
        return _use_get()
    return HttpResponse(render_to_string("api/docs.html"), headers={"Content-Security-Policy": DOCS_POLICY})


def _use_get() -> HttpResponse:
    response = problem_reply(405, "Use GET.")
    response["Allow"] = "GET"
    return response
