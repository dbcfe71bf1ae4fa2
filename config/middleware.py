from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

from config.health import healthz
from inbox.insights.prometheus import metrics

Handler = Callable[[HttpRequest], HttpResponse]


def health_first(rest_of_the_chain: Handler) -> Handler:
    """A load balancer and Prometheus ask by address, which the check of the Host header would refuse."""
    direct: dict[str, Handler] = {"/healthz": healthz, "/metrics": metrics}
    return lambda request: direct.get(request.path_info, rest_of_the_chain)(request)
