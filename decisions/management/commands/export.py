from argparse import ArgumentParser
from datetime import date
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from django.core.management.base import BaseCommand, CommandError
from django.utils import timezone
from tqdm import tqdm

from decisions import looking
from org.models import Tenant
from receipts import openings, spans
from receipts.checkpoints import CannotSign, ChainContradicted
from receipts.folders import export_to


def day(text: str) -> date:
    if not spans.FIRST_DAY <= (given := date.fromisoformat(text)) <= spans.LAST_DAY:
        raise ValueError
    return given


def number(text: str) -> int:
    if (given := int(text)) < 1:
        raise ValueError
    return given


class Command(BaseCommand):
    help = "Signs a checkpoint and writes a tenant's receipts to a folder."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", metavar="TENANT", help="the tenant's slug")
        parser.add_argument("folder", metavar="DIR", type=Path, help="created if it doesn't exist")
        parser.add_argument("--from", dest="first", metavar="YYYY-MM-DD", type=day, help="in the tenant's time zone")
        parser.add_argument("--to", dest="last", metavar="YYYY-MM-DD", type=day, help="this day included")
        parser.add_argument("--through", metavar="RECEIPT", type=number, help="end at this checkpoint instead")

    def handle(self, *, slug: str, folder: Path, first: date | None, last: date | None, **options: Any) -> None:
        tenant = Tenant.objects.filter(slug=slug).first()
        if tenant is None:
            raise CommandError(f"There is no tenant {slug!r}.")
        now, period = timezone.now(), spans.sealed_between(first, last, ZoneInfo(tenant.timezone))
        try:
            span = spans.signed_span(tenant.id, period, now=now, through=options["through"])
            openings.record_export(None, span, now=now)
            looking.note_export(looking.Operator(tenant))
            with tqdm(total=span.count, unit=" receipts", disable=None, leave=False, delay=1) as bar:
                export_to(folder, span, now=now, progress=lambda done: bar.update(done - bar.n))
        except OSError as error:
            raise CommandError(f"Can't export to {folder}: {error.strerror or error}.") from None
        except ChainContradicted as error:
            raise CommandError(f"Nothing was exported, as the chain of {slug} is damaged. {error}") from None
        except (CannotSign, spans.EmptyPeriod) as error:
            raise CommandError(f"Nothing was exported. {error}") from None
        self.stdout.write(f"Exported {span.count:,} receipt{'' if span.count == 1 else 's'} to {folder}.")
