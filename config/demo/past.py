"""Plays the made-up weeks through the real pipeline, with this process's clock turned back."""

import heapq
import itertools
import random
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

import time_machine
from django.db import transaction
from django.db.models import Min
from django.utils import timezone

from config.demo.organization import Organization
from decisions import responses, spot_checks
from decisions.engine import Engine
from decisions.loop import Loop
from decisions.models import Decision, Response, SpotCheck, Timetable
from decisions.runs.runner import Runner
from decisions.states import State
from org.models import Tenant
from receipts.checkpoints import sign_checkpoint

DAYS = 21
ZONE = ZoneInfo("America/New_York")
OPENING_TAKES = timedelta(minutes=2)


class _OnThisThread(Loop[Any]):
    """No other thread could see into the transaction."""

    def _send(self, call: Any) -> None:
        self._out.add(call)
        self._make(call)


class _Engine(_OnThisThread, Engine):
    pass


class _Runner(_OnThisThread, Runner):
    pass


def play(organization: Organization) -> None:
    """In one transaction, so that the worker, whose clock is right, sees none of it until it is over."""
    end = timezone.now().astimezone(ZONE) - OPENING_TAKES
    midnight = end.replace(hour=0, minute=0, second=0, microsecond=0)
    with transaction.atomic(), time_machine.travel((midnight - timedelta(days=DAYS)).timestamp()) as clock:
        organization.found()
        past = _Past(organization, clock)
        for scene in organization.history():
            past.plan(midnight + timedelta(days=-scene.days_ago, hours=scene.hour), scene.play)
        past.run_until(end)
        organization.open()
        past.work()
        past.do_spot_checks()


class _Past:
    def __init__(self, organization: Organization, clock: time_machine.Traveller) -> None:
        self._organization, self._clock = organization, clock
        self._tenant = Tenant.objects.get(slug=organization.slug)
        self._engine, self._runner = _Engine(), _Runner()
        self._agenda: list[tuple[datetime, int, Callable[[], object]]] = []
        self._order, self._chance = itertools.count(), random.Random(0)
        self._in_hand: set[UUID] = set()

    def plan(self, at: datetime, deed: Callable[[], object]) -> None:
        heapq.heappush(self._agenda, (at, next(self._order), deed))

    def run_until(self, end: datetime) -> None:
        self.work()
        while (moment := self._next_moment()) and moment < end:
            self._move_to(moment)
            while self._agenda and self._agenda[0][0] <= moment:
                heapq.heappop(self._agenda)[2]()
            self.work()
            self._hand_out()
            for delay, deed in self._organization.reactions():
                self.plan(timezone.now() + delay, deed)
        self._move_to(end)
        sign_checkpoint(self._tenant.id, now=end)

    def work(self) -> None:
        """Until nothing is due."""
        turns = None
        while turns != self._runner.turns_taken:
            turns = self._runner.turns_taken
            self._engine.wake()
            self._runner.wake()

    def _move_to(self, moment: datetime) -> None:
        self._clock.move_to(max(moment, timezone.now()).timestamp())

    def _next_moment(self) -> datetime | None:
        moments = [
            Decision.objects.filter(closed_at=None, tenant=self._tenant).aggregate(at=Min("next_action_at"))["at"],
            Timetable.objects.filter(tenant=self._tenant).aggregate(at=Min("next_at"))["at"],
            self._agenda[0][0] if self._agenda else None,
        ]
        return min(filter(None, moments), default=None)

    def _hand_out(self) -> None:
        """Someone comes to whatever has newly reached a gate, a little later."""
        waiting = Decision.objects.filter(tenant=self._tenant, state=State.AWAITING_HUMAN)
        at = timezone.now() + timedelta(minutes=self._chance.triangular(1, 50, 4))
        for decision_id in waiting.exclude(id__in=self._in_hand).order_by("id").values_list("id", flat=True):
            self._in_hand.add(decision_id)
            self.plan(at, partial(self._answer, decision_id))

    def _answer(self, decision_id: UUID) -> None:
        self._in_hand.remove(decision_id)
        decision = Decision.objects.get(pk=decision_id)
        if decision.state != State.AWAITING_HUMAN:
            return
        verdict = self._organization.verdict_on(decision)
        person = self._organization.person(verdict.email)
        responses.open_packets(person, [decision])
        self._move_to(timezone.now() + timedelta(seconds=self._chance.triangular(6, 70, 15)))
        channel, now = Response.Channel.BROWSER, timezone.now()
        answer = responses.Answer(verdict.kind, decision.digest, channel, verdict.reason, signed_in_at=now)
        responses.respond(person, decision.id, answer)

    def do_spot_checks(self) -> None:
        """All but the newest, which is left for the visitor."""
        for check in SpotCheck.objects.filter(tenant=self._tenant).order_by("-drawn_at")[1:]:
            person = self._organization.person(self._organization.verdict_on(check.decision).email)
            spot_checks.conclude(person, check, SpotCheck.Outcome.FINE, "")
