"""Celery's part: it wakes the courier. The task is safe to deliver twice, or never."""

from typing import Any

from celery import shared_task
from celery.signals import worker_shutting_down

from decisions.erasure import upkeep as erasures
from inbox.audit import upkeep
from inbox.erasure.tables import CATALOGUE
from inbox.insights import tallying
from inbox.notifications.courier import Courier

courier = Courier()


@shared_task(name="inbox.notify")
def notify() -> None:
    courier.wake()


@shared_task(name="inbox.audit")
def audit() -> None:
    upkeep.run()


@shared_task(name="inbox.tally")
def tally() -> None:
    tallying.follow(patience_s=3)


@shared_task(name="inbox.erase")
def erase() -> None:
    erasures.run(CATALOGUE)


@worker_shutting_down.connect
def finish_what_is_out(**_: Any) -> None:
    courier.stop()
