"""Each test run gets a home, a Redis and, once a test asks for it, a Postgres of its own."""

import gc
import os
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from django.conf import settings
from django.core.cache import caches
from django.test import client

from config.celery import app as celery_app
from config.home import Home
from config.services import postgres, valkey
from config.services.supervisor import Supervisor
from config.startup import collect_garbage_less

pytest_plugins = ["tests.support.desk", "tests.support.install", "tests.support.office"]


@pytest.fixture(scope="session", autouse=True)
def sayso_home():
    # Not under tmp_path, which `nobody` can't enter when root runs Postgres.
    with tempfile.TemporaryDirectory(prefix="sayso-test-") as folder:
        home = Home(Path(folder))
        home.path.chmod(0o711)
        home.create()
        os.environ["SAYSO_HOME"] = folder
        yield home


@pytest.fixture(scope="session")
def supervisor(sayso_home):
    with Supervisor() as supervisor:
        yield supervisor


@pytest.fixture(scope="session", autouse=True)
def redis_url(sayso_home, supervisor):
    url = valkey.start(sayso_home, supervisor)
    os.environ["REDIS_URL"] = settings.REDIS_URL = settings.CACHES["default"]["LOCATION"] = url
    settings.CELERY_BROKER_URL = celery_app.conf.broker_url = url
    # Collecting a test module that imports `cache` has already built one, with the old address.
    caches["default"] = caches.create_connection("default")
    return url


@pytest.fixture(scope="session")
def postgres_url(sayso_home, supervisor):
    return postgres.start(sayso_home, supervisor, ["fsync=off"])


@pytest.fixture(scope="session")
def django_db_modify_db_settings(postgres_url):
    server = urlsplit(postgres_url)
    settings.DATABASES["default"].update(HOST=server.hostname, PORT=server.port, PASSWORD=server.password)


@pytest.fixture(scope="session")
def django_db_keepdb():
    """The whole cluster is thrown away, so there is no need to drop its test database first."""
    return True


@pytest.fixture(autouse=True)
def empty_redis(redis_url):
    """No test inherits another's rate limits or wake-ups."""
    caches["default"].clear()


def pytest_collection_finish():
    """Two of the run's largest costs that test nothing: collecting garbage, and copying every widget's context."""
    gc.freeze()
    collect_garbage_less()
    store = client.store_rendered_templates
    client.store_rendered_templates = lambda kept, **sent: None if "templates" in kept else store(kept, **sent)


def pytest_sessionfinish(session):
    """In CI, a test that was skipped, or excused for failing, has not passed."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") and reporter and any(map(reporter.stats.get, ("skipped", "xfailed"))):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
