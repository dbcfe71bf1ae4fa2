from typing import Any
from uuid import UUID

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.utils import timezone

from decisions.erasure import legal_holds
from decisions.models import LegalHold
from decisions.refusals import Refusal
from inbox.erasure.naming import whom_of
from org.management.lookups import tenant_named


class Command(BaseCommand):
    help = "List a tenant's legal holds, after placing or releasing one if asked."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("tenant", metavar="TENANT", help="the tenant's slug")
        change = parser.add_mutually_exclusive_group()
        change.add_argument("--person", nargs="+", metavar="WHO", help="hold what is known by these addresses or ids")
        change.add_argument("--everything", action="store_true", help="hold the whole tenant")
        change.add_argument("--release", type=UUID, metavar="HOLD")
        parser.add_argument("--reason", default="", help="it goes on the receipt")

    def handle(self, *args: Any, person: list[str] | None, reason: str, **options: Any) -> None:
        tenant, now = tenant_named(options["tenant"]), timezone.now()
        try:
            if options["release"]:
                legal_holds.release(tenant, options["release"], reason, by=None, now=now)
            elif person or options["everything"]:
                legal_holds.place(tenant, whom_of(tenant, person) if person else None, reason, by=None, now=now)
        except Refusal as refusal:
            raise CommandError(str(refusal)) from None
        holds = LegalHold.objects.filter(tenant=tenant).order_by("id")
        for hold in holds:
            whom = ", ".join(hold.whom["identifiers"]) if hold.whom else "everything"
            self.stdout.write(f"{hold.id}  {hold.at:%Y-%m-%d}  {whom}  {hold.reason!r}")
        if not holds:
            self.stdout.write(f"{tenant.slug} has no legal hold.")
