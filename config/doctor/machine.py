"""Checks of this machine and its settings."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from django.conf import settings
from django.core import checks
from django.core.exceptions import ImproperlyConfigured

from config import health
from config.doctor.problems import Problem, advice
from config.home import Home
from connectors.smtp import operator

LEAST_FREE_BYTES = 2**30


def workers() -> Iterator[Problem]:
    if not settings.REDIS_URL:
        yield Problem("None is running from this home. Start `sayso serve`, or set REDIS_URL.")
    elif trouble := health.worker_trouble():
        yield Problem(f"{trouble} Run `sayso worker` and `sayso scheduler` with this REDIS_URL, and read their logs.")


def address() -> Iterator[Problem]:
    if not settings.SAYSO_URL.startswith("https://"):
        yield advice("It is plain HTTP. Put a TLS proxy in front, and set SAYSO_URL to its https:// address.")
        return
    if not settings.ALLAUTH_TRUSTED_PROXY_COUNT:
        yield Problem("Every visitor has the proxy's address, so one can lock out all. Set SAYSO_PROXY_COUNT.")
    for found in checks.run_checks(tags=[checks.Tags.security], include_deployment_checks=True):
        if found.id == "security.W009":
            yield Problem("SAYSO_SESSION_KEY is weak. Set it to 50 or more random characters.")
        elif not found.is_silenced():
            yield Problem(str(found.msg))


def mail() -> Iterator[Problem]:
    try:
        if not operator.mailer():
            yield advice("Sayso can't mail invitations or sign-in codes. Set SAYSO_MAIL_URL.")
    except ImproperlyConfigured as error:
        yield Problem(str(error))


def key_files() -> Iterator[Problem]:
    for path in sorted(Home.from_environment().keys.glob("*")):
        if path.stat().st_mode & 0o077:
            yield Problem(f"{path} is not private. Run `chmod 600` on it.")


def disk() -> Iterator[Problem]:
    """Of an outside Postgres's, nothing is known here."""
    cluster = Home.from_environment().cluster
    if cluster.exists() and shutil.disk_usage(cluster).free < LEAST_FREE_BYTES:
        yield Problem(f"Less than {LEAST_FREE_BYTES >> 30} GiB is free for {cluster}. Make room.")


def checkpoint_folder() -> Iterator[Problem]:
    if (folder := settings.SAYSO_CHECKPOINT_FOLDER) and not (Path(folder).is_dir() and os.access(folder, os.W_OK)):
        yield Problem(f"Sayso can't write to {folder}. Create or mount it, or unset SAYSO_CHECKPOINT_FOLDER.")
