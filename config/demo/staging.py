"""Starts and resumes rounds, as an operator would with `sayso apply` and `sayso token`."""

import hashlib
import secrets
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from django.db import transaction
from django.utils import timezone

from config import locks, startup
from config.console import progress
from config.demo.rounds import LEAD, Round
from config.errors import SetupError
from config.home import Home
from config.services.ports import LOOPBACK, free_port
from org import roster, tokens
from org.models import Tenant
from policy.tenant_file import applying, reading

FOLDER = Path(__file__).parent
TENANT_FILE = FOLDER / "tenant.yaml"


def resume_or_start() -> Round:
    with suppress(FileNotFoundError):
        kept = Round.current()
        if _can_resume(kept):
            return kept
        progress("The demo can't go on where it stopped, so it starts afresh.")
    return _start(free_port())


def reset() -> Round:
    with locks.turn(Home.from_environment()):
        return _start(Round.current().shop_port)


def _can_resume(kept: Round) -> bool:
    try:
        # An approval is bound to the shop's address, so the shop can't move within a round.
        startup.require_free_port(LOOPBACK, kept.shop_port)
    except SetupError:
        return False
    return kept.edition == _edition() and tokens.authenticate(kept.agent_token, now=timezone.now()) is not None


def _edition() -> str:
    """The agent resumes by repeating its proposals, which works only while they stay the same."""
    script = [TENANT_FILE, FOLDER / "agent/cases.py", FOLDER / "agent/proposals.py"]
    return hashlib.sha256(b"".join(file.read_bytes() for file in script)).hexdigest()


def _start(shop_port: int) -> Round:
    now = timezone.now()
    with transaction.atomic():
        earlier = list(Tenant.objects.all())
        # With its people gone, no approval of an earlier round holds, and nothing more of it is sent.
        for tenant in earlier:
            roster.match_people(tenant, [])
            roster.match_agents(tenant, [])
        new = Round(f"lamps-{len(earlier) + 1}", _edition(), shop_port, secrets.token_hex(), "", "")
        variables = {"DEMO_TENANT": new.tenant, "DEMO_SHOP_URL": new.shop_url, "DEMO_SHOP_TOKEN": new.shop_token}
        applying.apply(reading.read(TENANT_FILE, variables), operator="the demo", now=now)
        tenant = Tenant.objects.get(slug=new.tenant)
        new = replace(
            new,
            agent_token=tokens.issue(tenant.agents.get(), now=now),
            lead_token=tokens.issue(tenant.people.get(email=LEAD), now=now),
        )
    new.save()
    return new
