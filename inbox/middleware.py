"""What a browser may do with our responses."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponseBase

Handler = Callable[[HttpRequest], HttpResponseBase]

# Pages quote text from agents and customers. If escaping ever slips, that text still can't run or call out.
CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


def browser_rules(get_response: Handler) -> Handler:
    """List this after WhiteNoise, so that static files stay cacheable."""

    def add_headers(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        response.setdefault("Content-Security-Policy", CONTENT_SECURITY_POLICY)
        # Signed in or not: an invitation's page shows an email, and a form holds a CSRF token.
        response.setdefault("Cache-Control", "no-store")
        # One-time links carry their secret in the path. `no-referrer` would null the Origin that CSRF checks.
        response["Referrer-Policy"] = "same-origin"
        return response

    return add_headers
