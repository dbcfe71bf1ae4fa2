"""A real `sayso serve` with default settings. This process joins its database, to set tenants up and to check them."""

import os
import time
from collections import defaultdict
from contextlib import contextmanager, redirect_stdout
from io import StringIO

import psutil

from config import startup
from config.home import Home
from tests.benchmarks.rig import meter, shop
from tests.benchmarks.rig.driver import Account, Driver
from tests.benchmarks.rig.job import tenant_file
from tests.support.install import Install

ROLES = ("web", "worker", "scheduler")
SUCCESSES_TO_RUN_ALONE = 3
PATIENCE_S = 300


def processes_of(install):
    serve = psutil.Process(install.process.pid)
    groups = defaultdict(list, serve=[serve])
    for child in serve.children():
        words = [*child.cmdline(), child.name().removesuffix("-server").replace("valkey", "redis")]
        groups[next((name for name in (*ROLES, "postgres", "redis") if name in words), "serve")] += meter.family(
            child.pid
        )
    return groups


@contextmanager
def serving():
    with Install() as install, shop.opened() as provider:
        install.environment["SAYSO_API_RATE"] = str(10**9)  # one agent stands for many
        install.start()
        for name in ("DATABASE_URL", "REDIS_URL"):
            os.environ.pop(name, None)
        os.environ |= install.environment | {"DJANGO_SETTINGS_MODULE": "config.settings"}
        home = Home.from_environment()
        startup.adopt_shared(home)
        startup.set_up_django(home)
        import config.celery  # noqa: F401

        sayso = Sayso(install, provider)
        assert sayso.sql("SHOW fsync") == sayso.sql("SHOW synchronous_commit") == [("on",)]
        yield sayso


class Sayso:
    def __init__(self, install, provider):
        self.install, self.shop = install, provider

    @staticmethod
    def sql(statement, values=None):
        from django.db import connection

        with connection.cursor() as cursor:
            cursor.execute(statement, values)
            return cursor.fetchall() if cursor.description else []

    def enrol(self, name, job):
        """Tenants that are ready for the job. One whose agent is to act alone has earned that."""
        from django.utils import timezone

        from org import tokens
        from org.models import Agent, Person, Tenant
        from policy.tenant_file import applying, reading

        accounts, now = [], timezone.now()
        for slug in (f"{name}-{n}" for n in range(job.tenants)):
            applying.apply(reading.parse(tenant_file(slug, self.shop.url, job)), operator="benchmark", now=now)
            tenant = Tenant.objects.get(slug=slug)
            issued = (tokens.issue(model.objects.get(tenant=tenant), now=now) for model in (Agent, Person))
            accounts.append(Account(tenant.id, slug, *issued))
        tenants = Tenants(self, f"{name}-", accounts, job)
        if not (job.approved or job.one_cap):
            tenants.run(SUCCESSES_TO_RUN_ALONE * job.tenants, approve=True)
        return tenants


class Tenants:
    """Those of one case."""

    def __init__(self, sayso, prefix, accounts, job):
        self.sayso, self.prefix, self.accounts, self.job = sayso, prefix, accounts, job
        self._ids, self._decisions = [account.id for account in accounts], 0

    def driver(self):
        return Driver(self.sayso.install.port, self.job)

    def run(self, count, approve=False):
        """Returns the seconds until the last decision had closed, and each one's delay until its write."""
        driver, started = self.driver(), time.monotonic()
        driver.run(self.accounts, count, approve or self.job.approved)
        self.wait_until_closed()
        return time.monotonic() - started, self.settle(driver)

    def settle(self, driver):
        self._decisions += len(driver.started_at)
        return self.sayso.shop.settle(self.prefix, driver.started_at)

    def wait_until_closed(self):
        open_ones = "FROM decisions_decision WHERE tenant_id = ANY(%s) AND closed_at IS NULL"
        before, changed_at = None, time.monotonic()
        while left := self.sayso.sql(f"SELECT count(*) {open_ones}", [self._ids])[0][0]:
            if left != before:
                before, changed_at = left, time.monotonic()
            if time.monotonic() - changed_at > PATIENCE_S:
                raise TimeoutError(self.sayso.sql(f"SELECT state, reasons {open_ones} LIMIT 3", [self._ids]))
            # Seldom while the end is far off, since each look costs Postgres something.
            time.sleep(min(0.02 + left / 5_000, 2))

    def check(self):
        """Every decision was verified and has its receipt, and each tenant's whole chain verifies."""
        from django.conf import settings
        from django.core.management import call_command

        from receipts.verifier import command

        ends = self.sayso.sql(
            "SELECT state, count(*) FROM decisions_decision d JOIN receipts_receipt r ON r.id = d.receipt_id"
            " WHERE d.tenant_id = ANY(%s) GROUP BY state",
            [self._ids],
        )
        assert ends == [("verified", self._decisions)], ends
        for account in self.accounts:
            folder = self.sayso.install.folder / account.slug
            with redirect_stdout(StringIO()):
                call_command("export", account.slug, folder)
                assert command.main([str(folder)], settings.SAYSO_SIGNING_KEY) == 0
