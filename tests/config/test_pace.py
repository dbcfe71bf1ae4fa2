"""What keeps an idle install cheap, and a command quick."""

import subprocess
import sys

from config.celery import app
from config.scheduling import Scheduler
from config.ticking import Pace

SWEEP = "decisions.sweep"


def test_jobs_start_each_second_after_a_write_and_every_fourth_when_idle():
    pace = Pace()

    started = [second for second in range(32) if SWEEP in pace.due("first" if second < 28 else "next", second)]

    assert started == [*range(11), 14, 18, 22, 26, 28, 29, 30, 31]


def test_a_silent_database_is_not_taken_for_an_idle_one():
    pace = Pace()
    assert all(SWEEP in pace.due(None, second) for second in range(20))


def test_the_scheduler_sleeps_until_the_next_job_is_due(time_machine):
    time_machine.move_to("2030-01-30 10:00+00:00", tick=False)
    scheduler = Scheduler(app)
    time_machine.shift(0.25)

    assert scheduler.tick() == 0.75


def test_the_token_command_starts_without_the_heavy_libraries():
    code = "import django, sys; django.setup(); import org.management.commands.token; print(*sys.modules)"
    environment = {"DJANGO_SETTINGS_MODULE": "config.org_settings", "PYTHONPATH": ":".join(sys.path)}

    loaded = subprocess.check_output([sys.executable, "-P", "-c", code], env=environment, text=True).split()

    assert not {"pydantic", "jsonschema", "sklearn", "celery", "redis", "mcp"} & set(loaded)
