from argparse import ArgumentParser
from typing import Any
from uuid import UUID

from django.core.management import BaseCommand, CommandError
from tqdm import tqdm

from decisions import replay
from org.models import Tenant

MOST_SHOWN = 20


class Command(BaseCommand):
    help = "Run stored pre-checks again, with no call to any provider, and fail if an answer differs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("tenant", help="the tenant's slug")
        parser.add_argument("decisions", nargs="*", type=UUID, metavar="DECISION", help="default: every one")

    def handle(self, *args: Any, tenant: str, decisions: list[UUID], **options: Any) -> None:
        found = Tenant.objects.filter(slug=tenant).first()
        if found is None:
            raise CommandError(f'There is no tenant "{tenant}".')
        rows = replay.prechecks_of(found)
        if decisions:
            rows = rows.filter(decision__in=decisions)
            if absent := set(decisions) - set(rows.values_list("decision", flat=True)):
                raise CommandError(f"{tenant} has no pre-check of decision {min(absent)}, or it was erased.")

        replayed = different = 0
        # disable=None leaves the bar out when nobody is watching.
        for row, changes in tqdm(replay.recompute(found, rows), total=rows.count(), unit=" pre-checks", disable=None):
            replayed += 1
            different += bool(changes)
            if changes and different <= MOST_SHOWN:
                paths = ", ".join(".".join(change.path) for change in changes[:5])
                self.stderr.write(f"Decision {row.decision_id}, at {row.at:%Y-%m-%d %H:%M:%S} UTC, differs in {paths}.")
        if different:
            raise CommandError(f"{different:,} of {replayed:,} pre-checks gave another answer.")
        self.stdout.write(f"Replayed {replayed:,}, and every pre-check gave the same answer.")
