"""Celery's part: it wakes the engine and takes its measurements. Each task is safe to deliver twice, or never."""

import threading
from collections.abc import Callable
from typing import Any

from celery import shared_task
from celery.signals import worker_ready, worker_shutdown, worker_shutting_down

from decisions import calibration, pacing, pulse, wakeups
from decisions.clock import clock
from decisions.disputes.actions import attend_to_overdue
from decisions.engine import Engine, Waker
from decisions.gateway import refreshing
from decisions.provider_checks import schedule
from decisions.runs.runner import Runner

engine, runner = Engine(), Runner()
_waker = Waker(engine)
on_wakeup: list[Callable[[], None]] = [_waker.wake]


@worker_ready.connect
def listen_for_wakeups(**_: Any) -> None:
    threading.Thread(target=wakeups.listen, args=[_hear], name="wakeups", daemon=True).start()


def _hear() -> None:
    for wake in on_wakeup:
        wake()


@worker_shutdown.connect
def wait_for_the_engine(**_: Any) -> None:
    _waker.wait()


@shared_task(name="decisions.wake")
def wake() -> None:
    engine.wake()


@shared_task(name="decisions.sweep")
def sweep() -> None:
    if clock.is_right():
        pulse.beat()
        engine.wake()


@shared_task(name="decisions.run_agents")
def run_agents() -> None:
    runner.wake()


@shared_task(name="decisions.import_tools")
def import_tools() -> None:
    refreshing.attend()


@shared_task(name="decisions.disputes")
def disputes() -> None:
    attend_to_overdue()


@shared_task(name="decisions.check_providers")
def check_providers() -> None:
    schedule.attend()


@worker_shutting_down.connect
def finish_what_is_out(**_: Any) -> None:
    engine.stop()
    runner.stop()


@shared_task(name="decisions.calibrate")
def calibrate() -> None:
    calibration.fit_what_changed()
    pacing.measure_what_changed()
