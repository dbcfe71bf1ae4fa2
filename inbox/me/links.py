"""A message links to /decisions/ID, which is a packet for reviewers and the reason for the person it is about."""

from uuid import UUID

from django.db.models import Q
from django.http import HttpRequest

from decisions.disputes.access import actions_about
from decisions.states import Part
from inbox.viewer import memberships


def own_action(request: HttpRequest, decision_id: UUID) -> UUID | None:
    """That decision if it is about whoever is signed in, or their own copy of it if it is a group message."""
    named = Q(id=decision_id) | Q(parent=decision_id, part=Part.MEMBER)
    found = (actions_about(each).filter(named).values_list("id", flat=True)[:1] for each in memberships(request))
    return next((ids[0] for ids in map(list, found) if ids), None)
