"""Commands other than `serve`. They use its services, or the ones that the environment names."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from config import keys, locks, startup
from config.errors import SetupError
from config.home import Home

NEED_NO_DATABASE = ("public_key",)
NEED_ONLY_ORG = ("token",)


def run_managed(home: Home, name: str, arguments: list[str]) -> None:
    from django.core.management import CommandError, get_commands, load_command_class
    from django.db import OperationalError, ProgrammingError

    needs_database = name not in NEED_NO_DATABASE and not {"-h", "--help"} & set(arguments)
    with connected(home, name) if needs_database else ExitStack():
        startup.set_up_django(home)
        command = load_command_class(get_commands()[name], name)
        command.requires_system_checks = []
        # So that a wrong argument prints the usage.
        command._called_from_command_line = True  # type: ignore[attr-defined]
        options = vars(command.create_parser("sayso", name).parse_args(arguments))
        try:
            command.execute(*options.pop("args", ()), **options | {"skip_checks": True})
        except CommandError as error:
            raise SetupError(str(error)) from None
        except OperationalError:
            raise SetupError("The database stopped answering, so nothing was changed.") from None
        except ProgrammingError:
            raise SetupError("The database's tables are not up to date; run `sayso migrate`.") from None


@contextmanager
def connected(home: Home, command: str, *, migrates: bool = True) -> Iterator[None]:
    """With no `serve` running, the home's Postgres is started for as long as the command takes."""
    with ExitStack() as stack:
        if not os.environ.get("DATABASE_URL") and not _adopt(home, stack):
            from config.services import postgres
            from config.services.supervisor import Supervisor

            supervisor = stack.enter_context(Supervisor([stack.enter_context(locks.services(home))]))
            os.environ["DATABASE_URL"] = postgres.start(home, supervisor)
            if migrates:
                startup.set_up_django(home)
                startup.migrate()
        elif command in NEED_ONLY_ORG:
            os.environ["DJANGO_SETTINGS_MODULE"] = "config.org_settings"
        startup.set_up_django(home)
        startup.require_database()
        yield


@contextmanager
def connected_as_it_is(home: Home, command: str) -> Iterator[None]:
    """It makes no database, key or table."""
    if not (os.environ.get("DATABASE_URL") or home.cluster.exists() or home.services.exists()):
        raise SetupError(f"There is no install in {home.path}; set SAYSO_HOME, or DATABASE_URL and the keys.")
    keys.existing(home)
    with connected(home, command, migrates=False):
        yield


def _adopt(home: Home, stack: ExitStack) -> bool:
    """Whether `serve` is running. If it is not, the turn stays taken, so that it can't start meanwhile."""
    home.create()
    with ExitStack() as turn:
        turn.enter_context(locks.turn(home))
        if locks.is_served(home):
            startup.adopt_shared(home)
            return True
        stack.push(turn.pop_all())
        return False


def run_role(home: Home, role: str, options: dict[str, Any]) -> None:
    from config.services.supervisor import python_module

    arguments = [role]
    if role == "web":
        startup.require_free_port(options["host"], options["port"])
        arguments += [options["host"], str(options["port"])]
    if not (os.environ.get("DATABASE_URL") and os.environ.get("REDIS_URL")):
        with ExitStack() as stack:
            if not _adopt(home, stack):
                raise SetupError(f"`sayso {role}` needs DATABASE_URL and REDIS_URL, or a running `sayso serve`.")
    if role == "web":
        os.environ.setdefault("SAYSO_URL", startup.address_of(options["host"], options["port"]))
    startup.set_up_django(home)
    startup.migrate()
    startup.require_redis()
    logging.getLogger(__name__).info("The %s role is starting.", role)
    os.execv(sys.executable, python_module("config.roles", *arguments))
