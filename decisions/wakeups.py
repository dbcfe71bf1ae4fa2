"""Tells the workers that something is due. The message carries nothing: if it is lost, the sweep finds the work."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress

import redis
from django.conf import settings
from django.db import transaction

CHANNEL = "sayso:due"
# However many decisions fall due in this time, they share one message.
SPACING_S = 0.005

log = logging.getLogger(__name__)
_wanted = threading.Event()
_started = threading.Lock()


def after_commit() -> None:
    if settings.REDIS_URL:
        transaction.on_commit(_request)


def _request() -> None:
    _wanted.set()
    if _started.acquire(blocking=False):
        # On a thread of its own, so that a slow or absent Redis never delays a request.
        threading.Thread(target=_publish, name="wakeups", daemon=True).start()


def _publish() -> None:
    client = redis.Redis.from_url(settings.REDIS_URL, socket_connect_timeout=1, socket_timeout=2)
    while _wanted.wait():
        _wanted.clear()
        try:
            client.publish(CHANNEL, "")
        except redis.RedisError as error:
            log.warning("A wake-up was not sent (%s). The sweep will find the work.", type(error).__name__)
            time.sleep(1)
        time.sleep(SPACING_S)


def listen(wake: Callable[[], object]) -> None:
    """Calls `wake`, which must return at once, for each message, for as long as the process lives."""
    while True:
        with suppress(redis.RedisError, OSError, RuntimeError):  # the last, once the worker is stopping
            client = redis.Redis.from_url(settings.REDIS_URL, socket_connect_timeout=1, socket_keepalive=True)
            with client, client.pubsub() as subscription:
                subscription.subscribe(CHANNEL)
                while True:
                    subscription.get_message(timeout=None)  # type: ignore[arg-type]
                    wake()
        time.sleep(1)
