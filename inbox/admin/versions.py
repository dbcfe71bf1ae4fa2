"""The rulesets that a tenant has had."""

from django.db.models import F, Max, QuerySet, Window
from django.db.models.functions import Lag

from inbox.admin.forms.base import Entry
from org.models import Tenant
from policy import store
from policy.models import Activation, RulesetVersion


def active_number(tenant: Tenant) -> int:
    """0 until the tenant's first activation."""
    return store.current(tenant).ruleset.version


def rules_of(tenant: Tenant, number: int) -> list[Entry]:
    return RulesetVersion.objects.filter(tenant=tenant, version=number).values_list("rules", flat=True).first() or []


def active_rules(tenant: Tenant) -> list[Entry]:
    return [rule.as_json() for rule in store.current(tenant).ruleset.rules]


def number_for(tenant: Tenant, digest: str) -> int:
    """The version that these rules would be. Rules that the tenant has had before keep theirs."""
    versions = RulesetVersion.objects.filter(tenant=tenant)
    known = versions.filter(hash=digest).values_list("version", flat=True).first()
    return known or versions.aggregate(last=Max("version", default=0))["last"] + 1


def activations(tenant: Tenant) -> QuerySet[Activation]:
    """Newest first."""
    found = Activation.objects.filter(tenant=tenant).select_related("by", "receipt", "ruleset")
    return found.defer("setting", "file", "ruleset__rules").order_by("-revision")


def changes_of_rules(tenant: Tenant) -> QuerySet[Activation]:
    earlier = Window(Lag("ruleset_id", default=0), order_by="revision")
    changes = Activation.objects.filter(tenant=tenant).annotate(earlier=earlier).exclude(earlier=F("ruleset_id"))
    return activations(tenant).filter(pk__in=changes.values("pk"))


def previous_number(tenant: Tenant) -> int | None:
    others = activations(tenant).exclude(ruleset__version=active_number(tenant))
    return others.values_list("ruleset__version", flat=True).first()
