"""Tells the web processes which decisions have moved, for those who wait on one. A lost message costs only time."""

import asyncio
import logging
import threading
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from queue import Empty, SimpleQueue
from uuid import UUID

import redis
import redis.asyncio
from django.conf import settings
from django.db import transaction

CHANNEL = "sayso:moved"
# While Redis is away, each waiter looks for itself this often.
LOOK_EVERY_S = 3

log = logging.getLogger(__name__)
_outgoing: SimpleQueue[Collection[UUID]] = SimpleQueue()
_started = threading.Lock()


def after_commit(moved: Collection[UUID]) -> None:
    if moved and settings.REDIS_URL:
        transaction.on_commit(partial(_queue, moved))


def _queue(moved: Collection[UUID]) -> None:
    _outgoing.put(moved)
    if _started.acquire(blocking=False):
        # On a thread of its own, so that a slow or absent Redis never delays a request or a worker.
        threading.Thread(target=_publish, name="news", daemon=True).start()


def _publish() -> None:
    client = redis.Redis.from_url(settings.REDIS_URL, socket_connect_timeout=1, socket_timeout=2)
    while True:
        ids = list(_outgoing.get())
        with suppress(Empty):
            while True:
                ids += _outgoing.get_nowait()
        try:
            client.publish(CHANNEL, " ".join(map(str, ids)))
        except redis.RedisError as error:
            log.warning("Waiting agents were not told of a change (%s).", type(error).__name__)


class Listener:
    """One subscription for all of an event loop's waiters."""

    def __init__(self) -> None:
        self._waiters: dict[str, set[asyncio.Event]] = defaultdict(set)
        self._task: asyncio.Task[None] | None = None
        self.is_ending = False

    def end_waits(self) -> None:
        """The process is stopping, so whoever waits is to be answered now."""
        self.is_ending = True
        self._wake(list(self._waiters))

    @contextmanager
    def watching(self, decision_id: UUID | str) -> Iterator[asyncio.Event]:
        """The event is set when the decision may have moved. Clear it, and only then read the decision."""
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._listen())
        key, event = str(decision_id), asyncio.Event()
        self._waiters[key].add(event)
        try:
            yield event
        finally:
            self._waiters[key].discard(event)
            if not self._waiters[key]:
                del self._waiters[key]

    async def _listen(self) -> None:
        while True:
            with suppress(redis.RedisError, OSError):
                client = redis.asyncio.from_url(settings.REDIS_URL, socket_connect_timeout=1, socket_keepalive=True)
                async with client, client.pubsub() as subscription:
                    await subscription.subscribe(CHANNEL)
                    while True:
                        if message := await subscription.get_message(timeout=None):
                            # On subscribing, everyone looks again for what they may have missed.
                            is_news = message["type"] == "message"
                            self._wake(message["data"].decode().split() if is_news else list(self._waiters))
            await asyncio.sleep(LOOK_EVERY_S)
            self._wake(list(self._waiters))

    def _wake(self, ids: list[str]) -> None:
        for each in ids:
            for event in self._waiters.get(each, ()):
                event.set()


listener = Listener()
