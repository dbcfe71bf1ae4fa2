"""What the demo's banner shows: who the visitor is, and how far along the tour."""

from typing import Any

from django.http import HttpRequest
from django.utils.functional import SimpleLazyObject

from config.demo import cast, tour
from config.demo.rounds import Round
from inbox.viewer import viewer_of


def banner_context(request: HttpRequest) -> dict[str, object]:
    return {"demo": SimpleLazyObject(lambda: banner(request))}


def banner(request: HttpRequest) -> dict[str, Any]:
    roles = {
        name: [role for role in cast.ROLES.values() if role.organization == key] for key, name in cast.NAMES.items()
    }
    viewer, this_round = viewer_of(request), Round.current()
    if viewer is None or not this_round.ready(cast.SHOP).exists():
        return {"roles": roles}
    steps = tour.steps(this_round)
    return {
        "roles": roles,
        "role": cast.ROLES.get(viewer.person.email),
        "steps": steps,
        "done": sum(step.is_done for step in steps),
        "ticks": "".join(str(int(task.is_done)) for step in steps for task in step.tasks),
        "next": next((step.next_task for step in steps if not step.is_done), tour.last_task()),
        "last": tour.last_task(),
    }
