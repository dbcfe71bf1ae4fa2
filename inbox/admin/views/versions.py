"""Past rulesets, and the way back to one."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.template.response import TemplateResponse
from django.utils import timezone
from django.views.decorators.http import require_safe

from decisions import rechecking
from inbox.admin import activation_receipts, drafts, releasing, rule_cards, versions
from inbox.admin.conflicts import Refused, fingerprint
from inbox.admin.forms.confirming import ReasonForm
from inbox.admin.views.common import page_of, posted, shows_and_takes_a_form, warn
from inbox.admin.views.records import to_receipt
from org.models import Person
from policy.mistakes import BadFile
from policy.models import RulesetVersion
from policy.tenant_file.current import current_file


@require_safe
def history(request: HttpRequest, person: Person) -> HttpResponse:
    page = page_of(request, activation_receipts.with_disclosures(versions.changes_of_rules(person.tenant)))
    context = {
        "page": page,
        "records": [activation_receipts.read(activation) for activation in page],
        "active_number": versions.active_number(person.tenant),
    }
    return TemplateResponse(request, "admin/versions.html", context)


@shows_and_takes_a_form
def show(request: HttpRequest, person: Person, number: int) -> HttpResponse:
    tenant = person.tenant
    version = get_object_or_404(RulesetVersion, tenant=tenant, version=number)
    form = ReasonForm(posted(request), initial={"reason": f"Roll back to v{number}."})
    if form.is_valid():
        try:
            revision = releasing.roll_back(person, number, **form.cleaned_data, now=timezone.now())
            return to_receipt(request, person, revision)
        except Refused as refusal:
            warn(request, str(refusal))
        except BadFile as error:
            warn(request, *(f"Not rolled back: {line}" for line in error.lines))
    file = current_file(tenant, with_people=False)
    active, draft = versions.active_rules(tenant), drafts.find(tenant)
    cards = rule_cards.cards(version.rules, file, check=True)
    context = {
        "number": number,
        "active_number": versions.active_number(tenant),
        "cards": cards,
        "failing": [card for card in cards if card.problems],
        "differences": rule_cards.differences(active, version.rules, file),
        "waiting": rechecking.waiting(tenant).count(),
        "form": form,
        "seen": fingerprint(active),
        "draft": draft,
        "draft_seen": fingerprint(draft.rules if draft else active),
    }
    return TemplateResponse(request, "admin/version.html", context)
