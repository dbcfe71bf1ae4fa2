"""Finds a row for whoever is signed in, in whichever of their tenants may see it."""

from collections.abc import Callable
from typing import TypeVar
from uuid import UUID

from django.db.models import Model, QuerySet
from django.http import Http404, HttpRequest

from decisions import access
from decisions.models import Decision
from decisions.refusals import Erased
from inbox.summaries import with_wording
from inbox.viewer import memberships, switch_tenant
from org.models import Person

Row = TypeVar("Row", bound=Model)


def find(
    request: HttpRequest, person: Person, rows: Callable[[Person], QuerySet[Row]], pk: UUID, *, switching: bool = True
) -> tuple[Person, Row]:
    """The row, and who the login is in its tenant. `viewer.page` answers for a decision that was erased."""
    for member in [person, *(other for other in memberships(request) if other != person)]:
        if row := rows(member).filter(pk=pk).first():
            if switching and member != person:
                switch_tenant(request, member.tenant_id)
            if isinstance(row, Decision) and row.erased_at:
                raise Erased(row.id)
            return member, row
    raise Http404


def whole_decisions(person: Person) -> QuerySet[Decision]:
    """Each with the pre-check that it points to, in one statement, so that all of it belongs to one digest."""
    return with_wording(access.visible(person)).select_related("agent", "precheck").defer("precheck__inputs")
