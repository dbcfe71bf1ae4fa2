"""Checks of what the tenants have stored. They name tenants and connections, and never people."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from django.db.models import QuerySet

from config import key_fit
from config.doctor.problems import Problem, advice
from connectors import registry
from connectors.models import Connection
from connectors.vault import SecretsUnreadable
from org.models import Tenant
from policy.models import Restore
from receipts.models import Destination, Unsigned


def keys() -> Iterator[Problem]:
    yield from map(Problem, key_fit.misfits())


def connections() -> Iterator[Problem]:
    for each in Connection.objects.filter(active=True).select_related("tenant").order_by("id"):
        name = f"{each.tenant.slug}/{each.name}"
        try:
            with suppress(SecretsUnreadable):  # the check of the keys says so
                if refusal := registry.why_refused(registry.load_settings(each)):
                    yield Problem(f"{name} is out of reach. {refusal}")
        except ValueError:
            yield Problem(f"{name} can't be loaded. Install the package of its kind, or apply its tenant file again.")


def checkpoints() -> Iterator[Problem]:
    if slugs := _slugs(Unsigned.objects.all()):
        yield Problem(f"The chain of {slugs} is damaged, so it is not signed. /audit says where; restore a backup.")
    if slugs := _slugs(Destination.objects.filter(failures__gt=0)):
        yield Problem(f"Those of {slugs} are not getting out. Mend the place that /audit names.")
    if slugs := _slugs(Tenant.objects.exclude(id__in=Destination.objects.values("tenant")), "slug"):
        yield advice(f"Those of {slugs} go nowhere. Add a place on /audit, or set SAYSO_CHECKPOINT_FOLDER.")


def people() -> Iterator[Problem]:
    if not Tenant.objects.exists():
        yield advice("There is no tenant yet. Follow the link that `sayso first_owner` prints.")
    if slugs := _slugs(Tenant.objects.filter(require_mfa=False), "slug"):
        yield advice(f"Those of {slugs} need no second factor. Set `require_mfa`.")


def restores() -> Iterator[Problem]:
    if slugs := _slugs(Restore.objects.filter(reviewed_at=None)):
        yield advice(f"Nothing of {slugs} runs alone since the last. Have an owner settle it on /attention.")


def _slugs(rows: QuerySet[Any], field: str = "tenant__slug") -> str:
    return ", ".join(rows.order_by(field).values_list(field, flat=True).distinct())
