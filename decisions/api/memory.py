"""The routes for facts about people."""

from typing import Annotated
from uuid import UUID

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from pydantic import AwareDatetime, Field
from rest_framework.request import Request

from connectors.records.facts import LONGEST_SOURCE, LONGEST_TEXT
from decisions import memory
from decisions.api.base import Route, json_body, reply, shaped
from decisions.api.openapi import answers
from decisions.api.shapes import Id, Shape
from decisions.api.views import KEY, as_agent, idempotency_key

Email = Annotated[str, Field(min_length=1, max_length=254, description="The email of a member of the organisation.")]
NOT_BLANK = r"\S"


class NewFact(Shape):
    person: Email
    text: Annotated[str, Field(pattern=NOT_BLANK, max_length=LONGEST_TEXT)]
    source: Annotated[str, Field(pattern=NOT_BLANK, max_length=LONGEST_SOURCE, description="Where you learned it.")]
    retracts: Annotated[Id | None, Field(description="A fact that this one replaces.")] = None


class NotedFact(Shape):
    id: UUID
    receipt_id: UUID


class FactsWanted(Shape):
    person: Email
    purpose: Annotated[str, Field(pattern=NOT_BLANK, max_length=500, description="The person is shown this.")]
    limit: Annotated[int, Field(ge=1, le=memory.LARGEST_PAGE)] = memory.LARGEST_PAGE
    cursor: Id | None = None


class Fact(Shape):
    id: UUID
    text: str
    source: str
    by: str
    at: AwareDatetime


class Facts(Shape):
    facts: list[Fact]
    next: UUID | None
    receipt_id: UUID


class Remember(Route):
    @extend_schema(
        operation_id="remember",
        request=NewFact,
        parameters=[KEY],
        responses=answers(400, 403, 409, 413, 422, 429, on_200=NotedFact, on_201=NotedFact),
    )
    def post(self, request: Request) -> HttpResponse:
        """Note a fact about a person, with its source. They can always see it, and may dispute it."""
        agent, given = as_agent(self.actor), shaped(NewFact, json_body(request))
        given.retracts = given.retracts and given.retracts.lower()
        noted = memory.remember(agent, idempotency_key(request), **given.model_dump())
        return reply({"id": noted.id, "receipt_id": noted.id}, 201 if noted.is_new else 200)


class Recall(Route):
    @extend_schema(operation_id="recall", request=FactsWanted, responses=answers(400, 403, 409, 413, 429, on_200=Facts))
    def post(self, request: Request) -> HttpResponse:
        """Read the facts about a person that are neither retracted nor disputed. Pass `next` as `cursor` for more."""
        return reply(memory.recall(as_agent(self.actor), **shaped(FactsWanted, json_body(request)).model_dump()))
