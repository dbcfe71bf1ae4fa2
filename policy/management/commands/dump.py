from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from org.management.lookups import tenant_named
from policy.tenant_file.dumping import dump


class Command(BaseCommand):
    help = "Print a tenant as the file that `apply` reads, with a placeholder for each secret."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("tenant", metavar="TENANT", help="the tenant's slug")

    def handle(self, *args: Any, tenant: str, **options: Any) -> None:
        self.stdout.write(dump(tenant_named(tenant)))
