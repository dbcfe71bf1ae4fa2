from functools import cache
from typing import Any

from django.http import HttpRequest, HttpResponse
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.generators import SchemaGenerator

from decisions.api.base import BearerToken, problem_reply, reply


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = BearerToken
    name = "token"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


@cache
def document() -> Any:
    return SchemaGenerator().get_schema(public=True)


def schema(request: HttpRequest) -> HttpResponse:
    return reply(document()) if request.method == "GET" else problem_reply(405, "Use GET.")
