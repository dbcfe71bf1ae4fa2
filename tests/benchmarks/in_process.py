"""Sets Django up on a Postgres and Redis of its own with default settings, for benchmarks that need no server."""

import os
import tempfile
import time
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path

from config import startup
from config.home import Home
from config.services import postgres, valkey
from config.services.supervisor import Supervisor
from tests.support.provider import Provider

KEEP = {"type": Path, "metavar": "FOLDER", "help": "keep the database there, and seed it only the first time"}
# Only while seeding.
_IN_A_HURRY = {"max_wal_size": "'4GB'", "fsync": "off", "full_page_writes": "off", "autovacuum": "off"}


@contextmanager
def sayso(keep=None):
    place = nullcontext(keep.resolve()) if keep else tempfile.TemporaryDirectory(prefix="sayso-benchmark-")
    with place as folder, Supervisor() as supervisor:
        home = Home(Path(folder))
        home.create()
        home.path.chmod(0o711)
        os.environ |= {"DJANGO_SETTINGS_MODULE": "config.settings", "SAYSO_URL": "http://testserver"}
        os.environ |= {"SAYSO_PRIVATE_HOSTS": "127.0.0.1", "SAYSO_HOME": str(folder)}
        os.environ |= {"DATABASE_URL": postgres.start(home, supervisor), "REDIS_URL": valkey.start(home, supervisor)}
        startup.set_up_django(home)
        startup.migrate()
        import config.celery
        import config.urls  # noqa: F401

        # As the web server and the worker do.
        startup.collect_garbage_less()
        startup.keep_what_is_loaded()
        yield


def seeded(slug, seed):
    """The tenant's desk, to read pages with. `seed(desk)` is called unless a kept database has the tenant."""
    from org.models import Tenant
    from tests.support.desk import Desk

    class Kept(Desk):
        def __init__(self):
            self.slug, self._tokens = slug, {}

    if not Tenant.objects.filter(slug=slug).exists():
        started = time.perf_counter()
        _configure(*(f"ALTER SYSTEM SET {name} = {value}" for name, value in _IN_A_HURRY.items()))
        with closing(Provider()) as shop:
            seed(Desk(slug, shop, clock=None))
        _configure("CHECKPOINT", "ALTER SYSTEM RESET ALL")
        print(f"seeded {slug} in {time.perf_counter() - started:.0f} s", flush=True)
    return Kept()


def _configure(*statements):
    from django.db import connection

    for statement in (*statements, "SELECT pg_reload_conf()"):
        connection.cursor().execute(statement)
