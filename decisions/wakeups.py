"""Tells a worker that something is due. The message carries nothing: if it is lost, the sweep finds the work."""

import logging
import threading
import time

from celery import current_app
from django.db import transaction

# However many decisions fall due in this time, they share one message.
SPACING_S = 0.01

log = logging.getLogger(__name__)
_wanted = threading.Event()
_started = threading.Lock()


def after_commit() -> None:
    transaction.on_commit(_request)


def _request() -> None:
    _wanted.set()
    if _started.acquire(blocking=False):
        # On a thread of its own, so that a slow or absent Redis never delays a request.
        threading.Thread(target=_publish, name="wakeups", daemon=True).start()


def _publish() -> None:
    while _wanted.wait():
        _wanted.clear()
        try:
            current_app.send_task("decisions.wake", expires=5, retry=False, ignore_result=True)
        except Exception as error:
            log.warning("A wake-up was not sent (%s). The sweep will find the work.", type(error).__name__)
            time.sleep(1)
        time.sleep(SPACING_S)
