"""The base of the commands that take a tenant and one of its people."""

from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from org.management.lookups import active_person, tenant_named
from org.models import Person


class PersonCommand(BaseCommand):
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("tenant", metavar="TENANT", help="the tenant's slug")
        parser.add_argument("email", metavar="EMAIL", help="a person of that tenant")

    def handle(self, *args: Any, **options: Any) -> None:
        self.handle_person(active_person(tenant_named(options["tenant"]), options["email"]))

    def handle_person(self, person: Person) -> None:
        raise NotImplementedError
