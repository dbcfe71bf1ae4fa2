"""Sets Django up on a throwaway Postgres and Redis with default settings, for benchmarks that need no server."""

import os
import tempfile
from contextlib import contextmanager
from pathlib import Path

from config import startup
from config.home import Home
from config.services import postgres, valkey
from config.services.supervisor import Supervisor


@contextmanager
def sayso():
    with tempfile.TemporaryDirectory(prefix="sayso-benchmark-") as folder, Supervisor() as supervisor:
        home = Home(Path(folder))
        home.path.chmod(0o711)
        home.create()
        os.environ |= {"DJANGO_SETTINGS_MODULE": "config.settings", "SAYSO_URL": "http://testserver"}
        os.environ |= {"SAYSO_PRIVATE_HOSTS": "127.0.0.1", "SAYSO_HOME": folder}
        os.environ |= {"DATABASE_URL": postgres.start(home, supervisor), "REDIS_URL": valkey.start(home, supervisor)}
        startup.set_up_django(home)
        startup.migrate()
        import config.celery  # noqa: F401

        yield
