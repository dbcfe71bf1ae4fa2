from argparse import ArgumentParser
from typing import Any
from uuid import UUID

import orjson
from django.core.management import BaseCommand, CommandError
from django.utils import timezone

from decisions import incidents
from decisions.looking import Operator
from decisions.refusals import Refusal
from org.models import Tenant
from receipts.models import Receipt

MOST = 200


class Command(BaseCommand):
    help = "Print a tenant's receipts, one a line, newest first. Personal values are left out, but for an incident."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", metavar="TENANT", help="the tenant's slug")
        parser.add_argument("ids", nargs="*", type=UUID, metavar="ID", help="of a receipt or its decision")
        parser.add_argument("--last", type=int, default=20, metavar="N", help="how many, with no ID (default: 20)")
        parser.add_argument("--incident", type=UUID, metavar="ID", help="show what it covers in full. This is logged")

    def handle(self, *, slug: str, ids: list[UUID], last: int, incident: UUID | None, **options: Any) -> None:
        tenant = Tenant.objects.filter(slug=slug).first()
        if tenant is None:
            raise CommandError(f"There is no tenant {slug!r}.")
        if not 0 < (len(ids) or last) <= MOST:
            raise CommandError(f"Ask for 1 to {MOST} receipts at a time.")
        receipts = Receipt.objects.filter(tenant=tenant).order_by("-seq")
        found = list(receipts.filter(id__in=ids) if ids else receipts[:last])
        if absent := set(ids) - {each.id for each in found}:
            raise CommandError(f"{slug} has no receipt {min(absent)}. A decision gets one when it closes.")
        if incident is None:
            shown = [(each, each.body) for each in found]
        else:
            try:
                shown = incidents.read(Operator(tenant), incident, ids, last, timezone.now())
            except Refusal as refusal:
                raise CommandError(str(refusal)) from None
        for receipt, body in shown:
            self.stdout.write(orjson.dumps({"seq": receipt.seq, "hash": receipt.hash, "body": body}).decode())
