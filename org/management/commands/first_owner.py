from typing import Any

from django.core.management.base import BaseCommand, CommandError

from org import first_owner


class Command(BaseCommand):
    help = "Prints the one-time link that creates an empty install's first tenant and owner. It lasts a day."

    def handle(self, **options: Any) -> None:
        if not (link := first_owner.link()):
            raise CommandError("This install has a tenant already; use `sayso invite`.")
        self.stdout.write(link)
