"""`sayso serve`: everything on one machine, under one supervisor."""

import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from http.client import HTTPConnection, HTTPException
from typing import NoReturn
from urllib.parse import urlsplit

from config import locks, startup
from config.console import progress
from config.demo import cast
from config.demo.isolation import isolate_demo
from config.demo.rounds import Round
from config.home import Home
from config.preparing import prepare_database
from config.services import postgres, valkey
from config.services.supervisor import Child, Supervisor, python_module

WORKER_GRACE_S = 30
DEMO_READY_WITHIN_S = 600


def serve(host: str, port: int, *, demo: bool) -> None:
    for each in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(each, _stop)
    if demo:
        isolate_demo(host)
    home, address = Home.from_environment(), startup.address_of(host, port)
    home.create()
    os.environ["SAYSO_URL"] = os.environ.get("SAYSO_URL") or address

    with ExitStack() as stack:
        with locks.turn(home):
            stack.enter_context(locks.serving(home))
            held = stack.enter_context(locks.services(home))
            startup.require_free_port(host, port)
            supervisor = stack.enter_context(Supervisor([held]))
            _start_services(home, supervisor)
            progress("Bringing the database up to date…")
            first_owners_link = prepare_database()
            startup.require_redis()
            startup.share(home)
        with _demo(supervisor) if demo else nullcontext():
            _start_roles(supervisor, host, port, address)
        _announce(first_owners_link, demo=demo)
        while True:
            time.sleep(0.5)
            supervisor.restart_dead()


def _stop(number: int, frame: object) -> NoReturn:
    # A second signal must not cut the orderly stop short.
    for each in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(each, signal.SIG_IGN)
    if number != signal.SIGHUP:  # there is no terminal left to write to
        progress("Stopping…")
    sys.exit(0)


def _start_services(home: Home, supervisor: Supervisor) -> None:
    if not os.environ.get("DATABASE_URL"):
        progress("Starting Postgres…")
        os.environ["DATABASE_URL"] = postgres.start(home, supervisor)
    if not os.environ.get("REDIS_URL"):
        progress("Starting Redis…")
        os.environ["REDIS_URL"] = valkey.start(home, supervisor)
    startup.complete_environment(home)


@contextmanager
def _demo(supervisor: Supervisor) -> Iterator[None]:
    """The fakes start before the worker, so that they stop after it."""
    progress("Setting up the demo…")
    children = {
        key: Child(f"The demo of {name}", python_module("config.demo", key)) for key, name in cast.NAMES.items()
    }
    for key, child in children.items():
        Round.current().ready(key).unlink(missing_ok=True)
        supervisor.start(child)
    yield
    # The company's history goes on filling behind the shop's inbox.
    supervisor.wait_until(
        lambda: Round.current().ready(cast.SHOP).exists(), *children.values(), timeout_s=DEMO_READY_WITHIN_S
    )


def _start_roles(supervisor: Supervisor, host: str, port: int, address: str) -> None:
    progress("Starting the worker, the scheduler and the web server…")
    children = [
        Child("The worker", python_module("config.roles", "worker"), grace_s=WORKER_GRACE_S),
        Child("The scheduler", python_module("config.roles", "scheduler")),
        Child("The web server", python_module("config.roles", "web", host, str(port))),
    ]
    for child in children:
        supervisor.start(child)
    supervisor.wait_until(lambda: _is_healthy(address), *children)


def _is_healthy(address: str) -> bool:
    connection = HTTPConnection(urlsplit(address).netloc, timeout=5)
    try:
        connection.request("GET", "/healthz")
        return connection.getresponse().status == 200
    except (OSError, HTTPException):
        return False
    finally:
        connection.close()


def _announce(first_owners_link: str, *, demo: bool) -> None:
    print(f"\nSayso is running at {os.environ['SAYSO_URL'].rstrip('/')}  (Ctrl-C stops it)", flush=True)
    if demo:
        print("This is the demo, and all in it is fictional. The address signs you in as a support lead.", flush=True)
    elif first_owners_link:
        print(f"Create the first owner with this one-time link, which lasts a day:\n{first_owners_link}", flush=True)
