from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

from config.health import healthz

Handler = Callable[[HttpRequest], HttpResponse]


def health_first(rest_of_the_chain: Handler) -> Handler:
    """A load balancer asks by address, which the check of the Host header would refuse."""
    return lambda request: healthz(request) if request.path_info == "/healthz" else rest_of_the_chain(request)
