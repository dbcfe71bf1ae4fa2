from datetime import datetime
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import transaction
from django.utils import timezone

from org import tokens
from org.management.lookups import active_agent, active_person, tenant_named
from org.models import Tenant, Token


class Command(BaseCommand):
    help = "Issue, list, revoke or reinstate a tenant's API tokens. A new token is printed once, alone."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("tenant", metavar="TENANT", help="the tenant's slug")
        job = parser.add_mutually_exclusive_group(required=True)
        job.add_argument("--agent", metavar="NAME", help="issue a token that lasts until it is revoked")
        job.add_argument(
            "--person", metavar="EMAIL", help=f"issue a token that lasts {tokens.PERSON_TOKEN_LIFE.days} days"
        )
        job.add_argument("--list", action="store_true", help="show each token's label, holder and state")
        job.add_argument("--revoke", metavar="LABEL", help="end the token with this label")
        job.add_argument(
            "--reinstate", metavar="LABEL", nargs="+", help="let tokens that a restore suspended work again"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        tenant = tenant_named(options["tenant"])
        now = timezone.now()
        if options["agent"] is not None:
            self.stdout.write(tokens.issue(active_agent(tenant, options["agent"]), now=now))
        elif options["person"] is not None:
            self.stdout.write(tokens.issue(active_person(tenant, options["person"]), now=now))
        elif options["list"]:
            self._list(tenant, now)
        elif options["reinstate"]:
            self._reinstate(tenant, list(dict.fromkeys(options["reinstate"])), now)
        elif tokens.revoke(tenant, options["revoke"], now=now):
            self.stdout.write(f"Revoked {options['revoke']}.")
        else:
            # The argument isn't repeated: it may be a whole secret, pasted by mistake.
            raise CommandError(f"{tenant.slug} has no token with that label. --list shows the labels.")

    @transaction.atomic
    def _reinstate(self, tenant: Tenant, labels: list[str], now: datetime) -> None:
        for place, label in enumerate(labels, 1):
            if not tokens.reinstate(tenant, label, now=now):
                raise CommandError(
                    f"Label number {place} is not that of a suspended token of {tenant.slug}, so none was reinstated."
                    " --list shows the labels."
                )
        self.stdout.write(f"Reinstated {', '.join(labels)}.")

    def _list(self, tenant: Tenant, now: datetime) -> None:
        found = tokens.of_tenant(tenant).select_related("agent", "person__login").order_by("created_at", "pk")
        if not found:
            self.stdout.write(f"{tenant.slug} has no tokens.")
        width = max((len(_holder(token)) for token in found), default=0)
        for token in found:
            issued = f"issued {token.created_at:%Y-%m-%d}"
            self.stdout.write(f"{token.label}  {_holder(token):{width}}  {issued}  {_state(token, now)}")


def _holder(token: Token) -> str:
    return f"person {token.person.email}" if token.person else f"agent {token.agent}"


def _state(token: Token, now: datetime) -> str:
    if token.revoked_at:
        return f"revoked {token.revoked_at:%Y-%m-%d}"
    if token.expires_at and token.expires_at <= now:
        return f"expired {token.expires_at:%Y-%m-%d}"
    if not _holder_is_active(token):
        return "holder deactivated"
    if token.suspended_at:
        return f"suspended by a restore {token.suspended_at:%Y-%m-%d}"
    return f"expires {token.expires_at:%Y-%m-%d}" if token.expires_at else "active"


def _holder_is_active(token: Token) -> bool:
    if token.person:
        return token.person.active and token.person.login.is_active
    return token.agent is not None and token.agent.active
