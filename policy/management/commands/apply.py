import json
import os
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError
from django.utils import timezone

from org.operators import account_name
from policy.diff import Change
from policy.mistakes import BadFile
from policy.tenant_file import applying, reading
from policy.tenant_file.checks import cautions_for

MOST_MISTAKES_SHOWN = 30


class Command(BaseCommand):
    help = "Make a tenant match a YAML or JSON file, all or nothing."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--check", action="store_true", help="show what would change, and change nothing")
        parser.add_argument("--force", action="store_true", help="overwrite changes made in the browser")

    def handle(self, *args: Any, file: Path, check: bool, force: bool, **options: Any) -> None:
        try:
            parsed = reading.read(file, os.environ)
            if check:
                plan = applying.plan_for(parsed)
            else:
                plan = applying.apply(parsed, operator=account_name(), now=timezone.now(), force=force)
        except BadFile as error:
            shown, rest = error.lines[:MOST_MISTAKES_SHOWN], error.lines[MOST_MISTAKES_SHOWN:]
            lines = [*shown, f"and {len(rest)} more"] if rest else shown
            raise CommandError("\n  ".join([f"{file} was not applied:", *lines])) from None
        except applying.WouldOverwrite as refusal:
            heading = f"{file} was not applied. It would overwrite these changes, made in the browser:"
            advice = "Put them in the file, or pass --force."
            raise CommandError("\n  ".join([heading, *map(_line, refusal.plan.overwritten), advice])) from None

        for change in plan.changes:
            self.stdout.write(_line(change))
        if check and plan.overwritten:
            self.stdout.write("\n  ".join(["It would overwrite, from the browser:", *map(_line, plan.overwritten)]))
        for caution in cautions_for(parsed):
            self.stderr.write(f"Note: {caution}")
        count = f"{len(plan.changes)} change{'' if len(plan.changes) == 1 else 's'}"
        self.stdout.write(f"{parsed.tenant.slug}: {count} {'to apply' if check else 'applied'}.")


def _line(change: Change) -> str:
    place = ".".join(change.path)
    if change.after is None:
        return f"- {place}"
    if change.before is None:
        is_whole_entry = isinstance(change.after, dict) and len(change.path) == 2
        return f"+ {place}" if is_whole_entry else f"+ {place}: {_shown(change.after)}"
    return f"~ {place}: {_shown(change.before)} -> {_shown(change.after)}"


def _shown(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
