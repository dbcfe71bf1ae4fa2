from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

from config.health import healthz, readyz
from inbox.insights.prometheus import metrics

Handler = Callable[[HttpRequest], HttpResponse]

LARGEST_BODY_BYTES = 64 * 2**20  # over that of any upload, so that its own form can name the limit


def health_first(rest_of_the_chain: Handler) -> Handler:
    """A load balancer and Prometheus ask by address, which the check of the Host header would refuse."""
    direct: dict[str, Handler] = {"/healthz": healthz, "/readyz": readyz, "/metrics": metrics}
    return lambda request: direct.get(request.path_info, rest_of_the_chain)(request)


def bounded_body(rest_of_the_chain: Handler) -> Handler:
    """Django would write a file of any size to disk, before a view could ask who sent it."""

    def handle(request: HttpRequest) -> HttpResponse:
        if int(request.META.get("CONTENT_LENGTH") or 0) > LARGEST_BODY_BYTES:
            refusal = f"Nothing was read. A request may hold at most {LARGEST_BODY_BYTES >> 20} MiB."
            return HttpResponse(refusal, "text/plain; charset=utf-8", status=413)
        return rest_of_the_chain(request)

    return handle
