"""Pages that stand in the shell, for its tests."""

from datetime import UTC, datetime
from pathlib import Path

from django.http import Http404, HttpResponse
from django.template import engines
from django.template.response import TemplateResponse
from django.urls import include, path

from inbox.navigation import Destination
from inbox.viewer import page, switch_tenant
from org.access import Permission

DESTINATIONS = (
    Destination("Queue", "queue", Permission.USE_INBOX, count=lambda person: 12),
    Destination("History", "history", Permission.SEE_ACTIVITY),
)


def show(request, source, **context):
    return TemplateResponse(request, engines["django"].from_string(source), context)


def components(request, person):
    return show(request, Path(__file__).with_name("components.html").read_text())


@page()
def whoami(request, person, tenant_id=None):
    if tenant_id and not (person := switch_tenant(request, tenant_id)):
        raise Http404
    noon = datetime(2030, 1, 1, 12, tzinfo=UTC)
    return show(request, "{{ person.tenant.slug }} {{ noon|date:'H:i' }}", person=person, noon=noon)


def broken(request):
    raise RuntimeError("a detail for the log alone")


urlpatterns = [
    path("sample/queue", page(Permission.USE_INBOX)(components), name="queue"),
    path("sample/history", page(Permission.SEE_ACTIVITY)(components), name="history"),
    path("sample/whoami", whoami),
    path("sample/whoami/<uuid:tenant_id>", whoami),
    path("sample/broken", broken),
    path("sample/unavailable", lambda request: HttpResponse(status=503)),
    path("", include("inbox.urls")),
]
