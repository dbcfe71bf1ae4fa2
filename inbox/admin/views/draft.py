"""The draft as a whole."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from inbox.admin import drafts, replays, rule_cards, starters, versions
from inbox.admin.conflicts import Refused, fingerprint
from inbox.admin.forms.base import Entry
from inbox.admin.views.common import warn
from inbox.models import RulesetDraft
from org.models import Person, Tenant
from policy import store
from policy.models import RulesetVersion
from policy.tenant_file.current import current_file


def standing_of(draft: RulesetDraft, tenant: Tenant) -> dict[str, Any]:
    """What the draft's page and the replay's both show."""
    file = current_file(tenant, with_people=False)
    cards = rule_cards.cards(draft.rules, file, check=True)
    return {
        "draft": draft,
        "seen": fingerprint(draft.rules),
        "number": versions.number_for(tenant, draft.digest),
        "active_number": versions.active_number(tenant),
        "is_outdated": drafts.is_outdated(draft, tenant),
        "cards": cards,
        "failing": [card for card in cards if card.problems],
        "differences": rule_cards.differences(versions.active_rules(tenant), draft.rules, file),
        "replay": replays.current(draft, tenant),
        "usual_days": replays.USUAL_DAYS,
    }


@require_safe
def show(request: HttpRequest, person: Person) -> HttpResponse:
    draft = drafts.find(person.tenant)
    if draft is None:
        return redirect("admin:index")
    return TemplateResponse(request, "admin/draft.html", standing_of(draft, person.tenant))


@require_POST
def start(request: HttpRequest, person: Person) -> HttpResponse:
    rules = _rules_named(person.tenant, request.POST.get("from", "active"))
    try:
        drafts.start(person, rules, seen=request.POST.get("seen", ""), now=timezone.now())
    except Refused as refusal:
        warn(request, str(refusal))
    return redirect("admin:draft")


def _rules_named(tenant: Tenant, source: str) -> list[Entry]:
    """The active rules, a starter's or a version's."""
    if source == "active":
        return versions.active_rules(tenant)
    if starter := starters.for_book(store.current(tenant)).get(source):
        return starter.rules
    if source not in map(str, RulesetVersion.objects.filter(tenant=tenant).values_list("version", flat=True)):
        raise Http404
    return versions.rules_of(tenant, int(source))


@require_POST
def restart(request: HttpRequest, person: Person) -> HttpResponse:
    lost = drafts.restart(person, now=timezone.now())
    messages.success(request, "The draft now starts from the active rules.")
    if lost:
        warn(request, f"These were changed in both, and now stand as they do in the active rules: {', '.join(lost)}.")
    return redirect("admin:draft")


@require_POST
def discard(request: HttpRequest, person: Person) -> HttpResponse:
    try:
        drafts.discard(person, seen=request.POST.get("seen", ""))
    except Refused as refusal:
        warn(request, str(refusal))
        return redirect("admin:draft")
    messages.success(request, "The draft is discarded.")
    return redirect("admin:index")
