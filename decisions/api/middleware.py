from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.urls import resolve

Handler = Callable[[HttpRequest], HttpResponse]


def straight_to_the_api(rest_of_the_chain: Handler) -> Handler:
    """The API takes bearer tokens alone, so it has no use for sessions, CSRF or static files."""

    def handle(request: HttpRequest) -> HttpResponse:
        if not request.path_info.startswith("/api/"):
            return rest_of_the_chain(request)
        request.resolver_match = match = resolve(request.path_info)
        return match.func(request, **match.kwargs)

    return handle
