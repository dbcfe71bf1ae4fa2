"""Keeps an organization's fakes up through a round, and makes it anew for the next."""

import time
from typing import NoReturn

from django.db import transaction
from django.utils import timezone

from config.console import progress
from config.demo import cast, past, saving
from config.demo.organization import Organization
from config.demo.rounds import Round
from decisions.runs import timetable
from org.models import Tenant
from policy.tenant_file import applying, reading

LOOKS_EVERY_S = 0.3
CARETAKER = {"email": "nobody@demo.test", "name": "Nobody", "roles": ["owner"]}


def run(kind: type[Organization]) -> NoReturn:
    while True:
        this_round = Round.current()
        if not Tenant.objects.filter(slug=this_round.slug(kind.key)).exists():
            _retire(kind.key)
            if kind.key != cast.SHOP and not this_round.ready(cast.SHOP).exists():
                time.sleep(LOOKS_EVERY_S)  # the visitor is waiting for the shop, so it has the processor first
                continue
            organization = kind(this_round, ports={})
            past.play(organization)
            _host(organization)
        elif resumed := saving.resume(kind, this_round):
            _host(resumed)
        else:
            progress("The demo can't go on where it stopped, so it starts afresh.")
            this_round.end()


def _host(organization: Organization) -> None:
    this_round, fakes, writes_kept = organization.round, organization.fakes.values(), 0
    saving.save(organization)
    this_round.ready(organization.key).touch()
    try:
        while Round.current() == this_round:
            writes = sum(len(fake.writes) for fake in fakes)
            if organization.go_on() or writes != writes_kept:
                saving.save(organization)
                writes_kept = writes
            time.sleep(LOOKS_EVERY_S)
    except SystemExit:
        saving.save(organization)
        raise
    _retire(organization.key)  # first, so that nothing is sent to a fake that has gone
    for fake in fakes:
        fake.stop()


def _retire(key: str) -> None:
    """With its people, agents and connections gone, nothing more of an earlier round is proposed or sent."""
    for tenant in Tenant.objects.filter(slug__regex=rf"^{key}-\d+$").exclude(people__email=CARETAKER["email"]):
        empty = reading.parse({"tenant": {"slug": tenant.slug, "name": tenant.name}, "people": [CARETAKER]})
        with transaction.atomic():
            applying.apply(empty, operator="the demo", now=timezone.now(), force=True)
            timetable.attend()  # or a history would, and keep its timetable locked until that was over
