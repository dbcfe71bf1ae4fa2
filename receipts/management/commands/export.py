from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.utils import timezone

from org.models import Tenant
from receipts.checkpoints import ChainContradicted
from receipts.export import export


class Command(BaseCommand):
    help = "Signs a checkpoint and writes a tenant's receipts to a folder."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", metavar="TENANT", help="the tenant's slug")
        parser.add_argument("folder", metavar="DIR", type=Path, help="created if it doesn't exist")

    def handle(self, *, slug: str, folder: Path, **options: Any) -> None:
        tenant = Tenant.objects.filter(slug=slug).first()
        if tenant is None:
            raise CommandError(f"There is no tenant {slug!r}.")
        try:
            head = export(tenant.id, folder, now=timezone.now())
        except OSError as error:
            raise CommandError(f"Can't export to {folder}: {error.strerror or error}.") from None
        except ChainContradicted as error:
            raise CommandError(f"Nothing was exported, as the chain of {slug} is damaged. {error}") from None
        self.stdout.write(f"Exported {head.seq:,} receipt{'' if head.seq == 1 else 's'} to {folder}.")
