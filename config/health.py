"""`/healthz` answers 200 once a proposal would be processed, and `/readyz` once this process would store one."""

from django.db import Error, connection
from django.http import HttpRequest, HttpResponse
from redis import RedisError

from decisions import pulse


def healthz(request: HttpRequest) -> HttpResponse:
    return _answer(database_trouble() or worker_trouble())


def readyz(request: HttpRequest) -> HttpResponse:
    """It ignores the workers, or losing them would take away the pages on which people answer and halt."""
    return _answer(database_trouble())


def database_trouble() -> str | None:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SHOW transaction_read_only")
            is_read_only = cursor.fetchone()[0] == "on"
    except Error:
        return "The database does not answer."
    return "The database is read-only." if is_read_only else None


def worker_trouble() -> str | None:
    try:
        return None if pulse.is_beating() else "No worker has run the sweep lately."
    except RedisError:
        return "Redis does not answer."


def _answer(trouble: str | None) -> HttpResponse:
    response = HttpResponse(
        f"{trouble or 'ok'}\n", "text/plain", 503 if trouble else 200, headers={"Cache-Control": "no-store"}
    )
    # Django would log an error for each poll while Sayso starts.
    response._has_been_logged = True  # type: ignore[attr-defined]
    return response
