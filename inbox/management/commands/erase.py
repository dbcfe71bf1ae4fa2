import sys
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.utils import timezone
from tqdm import tqdm

from decisions.erasure import requesting, steps
from decisions.erasure.changes import ERASED, STRUCK_OUT
from decisions.models import Erasure
from decisions.refusals import Refusal
from inbox.erasure.naming import whom_of
from inbox.erasure.tables import CATALOGUE
from org.management.lookups import tenant_named
from org.models import Tenant


class Command(BaseCommand):
    help = "Show what erasing a person would remove and, once that is confirmed, erase it for good."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("tenant", metavar="TENANT", help="the tenant's slug")
        parser.add_argument("known_by", nargs="+", metavar="WHO", help="their email addresses, phone numbers and ids")
        parser.add_argument("--name", action="append", default=[], help="a name to strike out; may be repeated")
        parser.add_argument("--confirm", metavar="WHO", help="the first WHO again, instead of being asked for it")

    def handle(self, *args: Any, **options: Any) -> None:
        tenant = tenant_named(options["tenant"])
        try:
            whom = whom_of(tenant, options["known_by"], options["name"])
            job = requesting.preview(tenant, whom, by=None, now=timezone.now())
            if job.state != Erasure.State.ERASING and not self._confirm(tenant, job, options["confirm"]):
                return
        except Refusal as refusal:
            raise CommandError(str(refusal)) from None
        self._work(job, "Erased")
        if job.state != Erasure.State.DONE:
            raise CommandError("It waits for that to be settled, and a worker then carries on.")

    def _confirm(self, tenant: Tenant, job: Erasure, typed: str | None) -> bool:
        try:
            self.stdout.write(f"Looking for: {', '.join((*job.whom['identifiers'], *job.whom['names']))}")
            self._work(job, "Would erase")
            if typed is None and not requesting.obstacles(job):
                if not sys.stdin.isatty():
                    self.stdout.write("Nothing was erased. To go ahead, add --confirm with the first WHO.")
                    return False
                typed = input(f"This can't be undone. To go ahead, type {job.whom['identifiers'][0]}: ")
            requesting.confirm(tenant, job.id, typed or "", by=None, now=timezone.now())
            return True
        finally:
            Erasure.objects.filter(pk=job.pk, state__in=requesting.UNCONFIRMED).delete()

    def _work(self, job: Erasure, heading: str) -> None:
        # disable=None leaves the count out when nobody is watching.
        for _ in tqdm(iter(lambda: steps.advance(job.id, CATALOGUE), False), unit=" steps", disable=None, leave=False):
            pass
        job.refresh_from_db()
        self.stdout.write(f"{heading}:" if job.counts else f"{heading}: nothing.")
        for noun, tally in job.counts.items():
            self.stdout.write(f"  {noun}: {tally.get(ERASED, 0):,} whole, {tally.get(STRUCK_OUT, 0):,} struck out")
        for remedy, kind, key in requesting.obstacles(job):
            self.stdout.write(f"Settle first: {f'{kind} {key}. ' if kind else ''}{remedy}")
