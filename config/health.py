"""`/healthz` answers 200 once a proposal would be processed."""

from django.db import Error, connection
from django.http import HttpRequest, HttpResponse
from redis import RedisError

from decisions import pulse


def healthz(request: HttpRequest) -> HttpResponse:
    trouble = _trouble()
    response = HttpResponse(
        f"{trouble or 'ok'}\n", "text/plain", 503 if trouble else 200, headers={"Cache-Control": "no-store"}
    )
    # Django would log an error for each poll while Sayso starts.
    response._has_been_logged = True  # type: ignore[attr-defined]
    return response


def _trouble() -> str | None:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
        return None if pulse.is_beating() else "No worker has run the sweep lately."
    except Error:
        return "The database does not answer."
    except RedisError:
        return "Redis does not answer."
