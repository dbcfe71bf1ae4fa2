"""The Celery app. A message is only a wake-up: Postgres holds what is to be done."""

from typing import Any

from celery import Celery
from celery.signals import setup_logging, task_prerun
from django.db import close_old_connections

# The sender's clock says when a message expires, and a worker's whether it has. They may be 10 seconds apart.
SOON_STALE_S = 15

# Celery's own Django support reconnects to the database for every task.
app = Celery("sayso", fixups=[])
# The current app is per thread, and requests publish from many.
app.set_default()
app.config_from_object("django.conf:settings", namespace="CELERY")
app.conf.update(
    accept_content=["json"],
    task_serializer="json",
    task_ignore_result=True,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    worker_pool="threads",
    worker_concurrency=6,
    # With a limit, the thread pool stops fetching for a second or two whenever it is reached.
    worker_prefetch_multiplier=0,
    # No task is acknowledged late, so this cancels nothing. Unset, it warns at each lost connection.
    worker_cancel_long_running_tasks_on_connection_loss=True,
    worker_enable_remote_control=False,
    imports=["config.ticking"],
    beat_scheduler="config.scheduling:Scheduler",
    beat_schedule={
        "tick": {"task": "config.tick", "schedule": 1, "options": {"expires": SOON_STALE_S}},
        "calibrate": {"task": "decisions.calibrate", "schedule": 15, "options": {"expires": SOON_STALE_S}},
        "disputes": {"task": "decisions.disputes", "schedule": 60, "options": {"expires": 60}},
        "check_providers": {"task": "decisions.check_providers", "schedule": 10, "options": {"expires": SOON_STALE_S}},
        "checkpoint": {"task": "receipts.checkpoint", "schedule": 300, "options": {"expires": 300}},
    },
)


@setup_logging.connect
def keep_our_own_log(**_: Any) -> None:
    """With no receiver, Celery adds handlers of its own, which print errors' messages."""


@task_prerun.connect
def replace_a_broken_connection(**_: Any) -> None:
    close_old_connections()
