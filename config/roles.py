"""The three processes of an install. Whoever starts one has migrated and filled in the environment."""

import atexit
import os
import resource
import sys
import warnings
from contextlib import suppress
from pkgutil import resolve_name
from typing import Any

from config import logs

MOST_WEB_PROCESSES = 4
MOST_CONNECTIONS_PER_PROCESS = 10_000  # each waiting agent has one


def web(host: str, port: str) -> None:
    from granian import Granian
    from granian.constants import Interfaces
    from granian.log import LogLevels

    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):  # macOS refuses its own "unlimited"
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 2**16) if most_files > 0 else 10_240, most_files))
    Granian(
        "config.asgi:application",
        address=host,
        port=int(port),
        interface=Interfaces.ASGINL,
        # Half of the cores, which leaves the rest to the worker and Postgres.
        workers=min(max((os.cpu_count() or 1) // 2, 1), MOST_WEB_PROCESSES),
        backpressure=MOST_CONNECTIONS_PER_PROCESS,
        websockets=False,
        log_level=LogLevels.error,
        log_dictconfig=logs.CONFIG | {"loggers": {}},
        respawn_failed_workers=True,
        workers_kill_timeout=5,
    ).serve(target_loader=_load_in_a_serving_process)


def _load_in_a_serving_process(target: str) -> Any:
    # Granian's threads can panic while Python is torn down, so that is skipped. Granian ignores the exit status.
    # Registered first, this runs once the request threads and the application's own exit handlers have finished.
    atexit.register(os._exit, 0)
    return resolve_name(target)


def worker() -> None:
    import django

    from config.celery import app
    from config.startup import collect_garbage_less, keep_what_is_loaded

    collect_garbage_less()
    django.setup()
    _mind_the_other_machines()
    app.autodiscover_tasks(["inbox", "decisions", "receipts"])
    _take_on_helpers()
    keep_what_is_loaded()
    # The pool is threads and the messages are JSON, so Celery's warning about root does not apply.
    warnings.filterwarnings("ignore", "You're running the worker with superuser privileges")
    app.worker_main(["--quiet", "worker", "--without-gossip", "--without-mingle", "--without-heartbeat"])


def _mind_the_other_machines() -> None:
    from config import stalls
    from decisions.clock import clock

    stalls.end_after(stalls.WORKER_S)
    clock.is_watched = True


def _take_on_helpers() -> None:
    from celery.signals import worker_shutdown, worker_shutting_down

    from config import helpers
    from config.services.supervisor import python_module
    from decisions.due import Share
    from decisions.tasks import engine, on_wakeup

    hands = helpers.Helpers(python_module("config.roles", "helper"), helpers.wanted())
    # Takes only short lanes, so that a lone approval never waits for a batch of someone's backlog.
    express = helpers.Helpers(python_module("config.roles", "helper", Share.SHORT.name), 1)

    def after_pick(was_full: bool) -> None:
        hands.after_pick(was_full)
        express.after_pick(was_full)

    engine.after_pick, engine.share_when_rushed = after_pick, Share.BULK
    on_wakeup.append(lambda: express.nudge() if engine.is_rushed else None)
    for each in (hands, express):
        worker_shutting_down.connect(lambda each=each, **_: each.dismiss(), weak=False)
        worker_shutdown.connect(lambda each=each, **_: each.wait(), weak=False)


def helper(share: str = "ALL") -> None:
    import django

    from config import helpers
    from config.startup import collect_garbage_less

    collect_garbage_less()
    django.setup()
    _mind_the_other_machines()
    helpers.serve(share)


def scheduler() -> None:
    from config.celery import app

    app.Beat(quiet=True, loglevel="WARNING").run()


if __name__ == "__main__":
    logs.take_over()
    roles = {"web": web, "worker": worker, "helper": helper, "scheduler": scheduler}
    roles[sys.argv[1]](*sys.argv[2:])  # type: ignore[operator]
