"""The public address for a connection's events. The provider's signature is the only credential."""

from django.conf import settings
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from connectors.events import Delivery
from decisions.api import rate
from decisions.refusals import Overloaded, Refusal
from decisions.runs import hearing

PLAIN = "text/plain; charset=utf-8"


def address(slug: str, connection: str) -> str:
    return settings.SAYSO_URL + reverse("provider_event", args=[slug, connection])


@csrf_exempt
@require_POST
def receive(request: HttpRequest, slug: str, connection: str) -> HttpResponse:
    body = request.read(hearing.LARGEST_BYTES + 1)
    if len(body) > hearing.LARGEST_BYTES:
        return HttpResponse(f"An event may have up to {hearing.LARGEST_BYTES // 2**20} MiB.", PLAIN, status=413)
    # Some providers sign the address that they were given, which a proxy may have rewritten since.
    query = request.META.get("QUERY_STRING")
    url = address(slug, connection) + (f"?{query}" if query else "")
    headers = {name.lower(): value for name, value in request.headers.items()}
    try:
        try:
            reply = hearing.take(slug, connection, Delivery(url, headers, body, timezone.now()))
        except hearing.Unsigned:
            rate.admit_unproven(request.META.get("REMOTE_ADDR", ""), headers.get("x-forwarded-for", ""))
            raise
    except Refusal as refusal:
        later = {"Retry-After": str(refusal.retry_after_s)} if isinstance(refusal, Overloaded) else {}
        return HttpResponse(str(refusal), PLAIN, status=refusal.status, headers=later)
    except (OperationalError, InterfaceError):
        return HttpResponse("The database did not answer. Send the same event again.", PLAIN, status=503)
    return HttpResponse(reply.text, PLAIN)
