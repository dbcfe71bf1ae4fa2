"""Takes an erasure, or its preview, forward one transaction at a time. A step that is lost is simply taken again."""

import time
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from functools import partial
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from connectors.records import journal
from decisions.disputes import contested
from decisions.erasure import legal_holds, of_decisions, of_runs, sweeping
from decisions.erasure.changes import ERASED, Changes, Obstacle
from decisions.erasure.places import Catalogue
from decisions.erasure.scope import Scope
from decisions.erasure.whom import Whom
from decisions.models import Erasure
from org.members import login_for
from org.models import Person, Tenant
from policy import store
from policy.tenant_file.current import current_file

State = Erasure.State
Phase = Callable[[Scope, Changes, str], str]

MOST_OBSTACLES = 20
TRY_AGAIN = timedelta(minutes=1)
TIDY_EVERY = timedelta(days=1)
PREVIEW_LASTS = timedelta(days=1)
ERASED_NAME = "A person since erased"


def work(job_id: UUID, catalogue: Catalogue, *, patience_s: float) -> None:
    """Until it is finished, has to wait, or has had its time."""
    until = time.monotonic() + patience_s
    while advance(job_id, catalogue) and time.monotonic() < until:
        pass


@transaction.atomic
def advance(job_id: UUID, catalogue: Catalogue) -> bool:
    """Whether there is more to do at once."""
    jobs = Erasure.objects.filter(pk=job_id, state__in=(State.COUNTING, State.ERASING)).select_related("tenant")
    for tenant_id in jobs.values_list("tenant", flat=True):
        legal_holds.lock(tenant_id)
    if (job := jobs.first()) is None:
        return False
    if job.days and job.phase != "snapshots":
        journal.lock(job.tenant_id)  # so that no dispute is opened during the step
    now = timezone.now()
    scope, changes = _scope(job, catalogue, now), Changes(job, now)
    phases = _phases(scope)
    name = job.phase if job.phase in phases else next(iter(phases))
    if not scope.is_preview and (stoppers := stopping(job, is_thorough=name in ("decisions", "account"))):
        return _wait(job, stoppers, now)
    cursor = phases[name](scope, changes, job.cursor if name == job.phase else "")
    if scope.whom and changes.obstacles and not scope.is_preview:
        return _wait(job, changes.obstacles, now)

    for (noun, how), count in (+changes.counts).items():
        tally = job.counts.setdefault(noun, {})
        tally[how] = tally.get(how, 0) + count
    # Retention passes over what is unsettled or held, and comes back to it the next day.
    met = [*map(tuple, job.obstacles), *changes.obstacles] if scope.is_preview else []
    job.obstacles = list(map(list, dict.fromkeys(met)))[:MOST_OBSTACLES]
    names = [*phases, ""]
    job.phase, job.cursor, job.due_at = name if cursor else names[names.index(name) + 1], cursor, now
    if not job.phase and scope.is_preview:
        job.state, job.due_at = State.PREVIEWED, now + PREVIEW_LASTS
    elif not job.phase:
        Erasure.objects.filter(tenant=job.tenant, state=State.DONE).update(due_at=None)
        job.state, job.whom, job.finished_at, job.due_at = State.DONE, {}, now, now + TIDY_EVERY
    job.save()
    if not scope.is_preview:
        changes.write(is_last=not job.phase and bool(scope.whom or job.counts))
    return bool(job.phase)


def stopping(job: Erasure, *, is_thorough: bool = True) -> list[Obstacle]:
    """What stops it as a whole. Reading the set-up is too slow to do at every step."""
    whom = Whom(**job.whom) if job.whom else None
    remedies = [legal_holds.STOPS] if legal_holds.stops(job.tenant, whom) else []
    if whom and is_thorough:
        remedies += _in_the_set_up(job.tenant, whom)
    return [Obstacle(remedy) for remedy in remedies]


def _in_the_set_up(tenant: Tenant, whom: Whom) -> Iterator[str]:
    for section, entries in current_file(tenant).outline().items():
        for name, entry in entries.items():
            if section == "people" and whom.is_(name):
                yield "They are still a member. Remove them under People, and from the tenant file if you keep one."
            elif whom.is_in([name, entry]):
                yield f"The set-up still names them, in {section}: {name}. Change that, or leave the name out here."


def _wait(job: Erasure, obstacles: list[Obstacle], now: datetime) -> bool:
    job.obstacles, job.due_at = list(map(list, dict.fromkeys(obstacles)))[:MOST_OBSTACLES], now + TRY_AGAIN
    job.save()
    return False


def _scope(job: Erasure, catalogue: Catalogue, now: datetime) -> Scope:
    whom = Whom(**job.whom) if job.whom else None
    before = job.started_at - timedelta(days=job.days) if job.days else None
    held = [each for each in legal_holds.people(job.tenant) if not (whom and legal_holds.is_same(each, whom))]
    disputed = set() if whom else contested.ids(job.tenant_id, now)
    return Scope(job.tenant, catalogue, whom, before, held, job.started_at, job.state == State.COUNTING, disputed)


def _phases(scope: Scope) -> dict[str, Phase]:
    alone = (place for place in scope.catalogue.places if place.noun and (scope.whom or place.aged))
    return {
        "decisions": of_decisions.step,
        "runs": of_runs.step,
        **{place.model._meta.label: partial(sweeping.rows_of, place) for place in alone},
        "receipts": sweeping.sealed_values,
        **({"latest decisions": of_decisions.catch_up} if scope.whom and not scope.is_preview else {}),
        **({} if scope.is_preview else {"snapshots": sweeping.snapshots}),
        **({"account": _account} if scope.whom else {}),
    }


def _account(scope: Scope, changes: Changes, cursor: str) -> str:
    """Receipts refer to a member by id, so the row stays, with nothing of them in it."""
    whom = scope.whom
    assert whom
    changes.counts["Account", ERASED] += bool(whom.member)
    if scope.is_preview:
        return ""
    store.lock_for_change(scope.tenant)
    if Person.objects.filter(pk__in=whom.members, active=True).exists():
        changes.obstacles.append(Obstacle("They have been made a member again. Remove them under People."))
        return ""
    scope.catalogue.forget(scope.tenant, whom)
    if member := Person.objects.select_related("login").filter(pk__in=whom.members).first():
        login, nobody = member.login, login_for([whom.alias])[whom.alias]
        nobody.is_active = False
        nobody.save()
        left = Person(pk=member.pk, tenant=scope.tenant, login=nobody, email=whom.alias, name=ERASED_NAME, active=False)
        left.save(force_update=True)
        member.tokens.all().delete()
        if not login.people.exists():
            login.delete()
    return ""
