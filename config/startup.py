"""The steps that every command takes between reading its arguments and doing its work."""

import gc
import json
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

from config import keys
from config.errors import SetupError
from config.home import Home, write_private

SHARED_WITH_COMMANDS = ("DATABASE_URL", "REDIS_URL", "SAYSO_URL", "SAYSO_PRIVATE_HOSTS")
MIGRATION_LOCK = (0, 1)


def share(home: Home) -> None:
    """Tells other commands of this home where `serve` has its services."""
    write_private(home.services, json.dumps({name: os.environ.get(name, "") for name in SHARED_WITH_COMMANDS}))


def adopt_shared(home: Home) -> None:
    for name, value in json.loads(home.services.read_text(encoding="utf-8")).items():
        os.environ[name] = os.environ.get(name) or value


def require_free_port(host: str, port: int) -> None:
    """The web server shares a port with its like without complaint, so it can't be left to find out."""
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise SetupError(f"Sayso can't listen on {host}:{port} ({cause}); choose another --port or --host.") from error


def address_of(host: str, port: int) -> str:
    shown = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{shown}]:{port}" if ":" in shown else f"http://{shown}:{port}"


def set_up_django(home: Home) -> None:
    import django

    complete_environment(home)
    collect_garbage_less()
    django.setup()


def complete_environment(home: Home) -> None:
    _require_url("DATABASE_URL", "postgres://user:password@host:5432/name", "postgres", "postgresql")
    _require_url("REDIS_URL", "redis://:password@host:6379/0", "redis", "rediss")
    _require_url("SAYSO_URL", "https://sayso.example.com", "https", "http")
    if not os.environ.get("SAYSO_PROXY_COUNT", "0").isdecimal():
        raise SetupError("SAYSO_PROXY_COUNT must be a whole number.")
    os.environ |= keys.load(home)


def _require_url(name: str, example: str, *schemes: str) -> None:
    if not os.environ.get(name):
        os.environ.pop(name, None)
        return
    try:
        parts = urlsplit(os.environ[name])
        is_sound = parts.scheme in schemes and parts.port != 0
        # Postgres may be reached by a Unix socket, which has no host.
        is_sound &= bool(parts.path.strip("/") if name == "DATABASE_URL" else parts.hostname)
    except ValueError:
        is_sound = False
    if not is_sound:
        raise SetupError(f"{name} must be an address such as {example}.")


def require_database() -> None:
    from django.db import OperationalError, ProgrammingError, connection

    try:
        connection.ensure_connection()
    except ProgrammingError:
        raise SetupError("DATABASE_URL has an option after its `?` that Postgres doesn't take.") from None
    except OperationalError as error:
        cause = str(error).splitlines()[0].rpartition("failed: ")[2].removeprefix("FATAL:").strip()
        where = f"{connection.settings_dict['HOST']}:{connection.settings_dict['PORT'] or 5432}"
        raise SetupError(f"Sayso can't reach the database at {where} ({cause}); check DATABASE_URL.") from None


def require_redis() -> None:
    import redis

    try:
        with redis.Redis.from_url(os.environ["REDIS_URL"], socket_timeout=3, socket_connect_timeout=3) as client:
            client.ping()
    except (TypeError, ValueError):
        raise SetupError("REDIS_URL has an option after its `?` that Redis doesn't take.") from None
    except redis.RedisError as error:
        raise SetupError(f"Sayso can't reach Redis ({str(error).rstrip('.')}); check REDIS_URL.") from None


@contextmanager
def migration_lock() -> Iterator[None]:
    """So that several roles can start together, and none while a backup is being loaded."""
    from django.db import DatabaseError, connection

    require_database()
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_lock(%s, %s)", MIGRATION_LOCK)
        yield
    except DatabaseError as error:
        raise SetupError(f"Sayso can't set up its tables ({str(error).splitlines()[0]}).") from None
    finally:
        connection.close()


def migrate(*, is_restoring: bool = False) -> None:
    from django.core.management import call_command
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    from config.backup import latch

    with migration_lock():
        if not is_restoring:
            latch.require_none()
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0)


def collect_garbage_less() -> None:
    """A batch makes thousands of short-lived objects, and by default every 700 start a collection."""
    gc.set_threshold(50_000)


def keep_what_is_loaded() -> None:
    """Each full collection would walk through every module again, and stop the process for a tenth of a second."""
    gc.freeze()
