"""An export to the browser. Each holds one of the server's threads, so a tenant has one at a time."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple
from uuid import UUID

from django.core.cache import cache
from django.db.models import Q
from django.utils import timezone
from redis import RedisError

from decisions import access, looking
from decisions.refusals import NotAllowed, Refusal, TooLate
from org.models import Person
from receipts import openings, spans
from receipts.archives import zipped
from receipts.checkpoints import CannotSign

SILENT_FOR_S = 60  # after which a download counts as given up
SHOWN_FOR_S = 600


class Progress(NamedTuple):
    began: int  # in milliseconds. It tells one export from the next
    done: int
    total: int
    state: str  # running, finished or stopped


def progress_of(person: Person) -> Progress | None:
    with suppress(RedisError):
        if stored := cache.get(f"export:{person.id}"):
            return Progress(*stored)
    return None


def begin(person: Person, period: Q, through: int | None = None) -> tuple[spans.Span, Iterator[bytes]]:
    """Raises a Refusal. The export is on the chain before its first byte goes out."""
    now = timezone.now()
    try:
        span = spans.signed_span(person.tenant_id, period, now=now, through=through)
    except (CannotSign, spans.EmptyPeriod) as error:
        raise Refusal(f"Nothing was exported. {error}") from None
    if not access.may_export(person, span):
        raise NotAllowed(
            "Nothing was exported. This period holds decisions about members of staff, or disputes, that were not"
            " routed to you, so it takes someone with the auditor role."
        )
    take_turn(person.tenant_id)
    openings.record_export(person, span, now=now)
    looking.note_export(person)

    def report(done: int, state: str = "running") -> None:
        _report(person, Progress(int(now.timestamp() * 1_000), done, span.count, state))

    def chunks() -> Iterator[bytes]:
        state = "stopped"
        try:
            yield from zipped(span, now=now, progress=report)
            state = "finished"
        finally:
            report(span.count, state)
            end_turn(person.tenant_id)

    report(0)
    return span, chunks()


def take_turn(tenant_id: UUID) -> None:
    with suppress(RedisError):
        if not cache.add(f"exporting:{tenant_id}", True, SILENT_FOR_S):
            raise TooLate("Another export is being made or checked. Try again when it has finished.")


def end_turn(tenant_id: UUID) -> None:
    with suppress(RedisError):
        cache.delete(f"exporting:{tenant_id}")


def _report(person: Person, progress: Progress) -> None:
    with suppress(RedisError):
        cache.set(f"export:{person.id}", list(progress), SILENT_FOR_S if progress.state == "running" else SHOWN_FOR_S)
        cache.touch(f"exporting:{person.tenant_id}", SILENT_FOR_S)
