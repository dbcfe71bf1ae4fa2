"""The active rules, and the form for one rule. Saving a rule changes only the draft."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils import timezone
from django.views.decorators.http import require_safe
from pydantic import ValidationError

from decisions import access
from inbox.admin import corrections, drafts, rule_cards, starters, versions
from inbox.admin.conflicts import ChangedMeanwhile, Refused, fingerprint
from inbox.admin.forms.base import Entry
from inbox.admin.forms.rule import RuleForm
from inbox.admin.sections import RULES
from inbox.admin.views.common import posted, shows_and_takes_a_form, warn
from org.models import Person
from policy import store
from policy.definitions import Rule
from policy.mistakes import BadFile
from policy.tenant_file.current import current_file


@require_safe
def to_index(request: HttpRequest, person: Person) -> HttpResponse:
    return redirect("admin:index")


@require_safe
def active(request: HttpRequest, person: Person) -> HttpResponse:
    tenant = person.tenant
    rules = versions.active_rules(tenant)
    context = {
        "cards": rule_cards.cards(rules, current_file(tenant, with_people=False)),
        "activation": versions.changes_of_rules(tenant).first(),
        "previous": versions.previous_number(tenant),
        "draft": drafts.find(tenant),
        "starters": starters.for_book(store.current(tenant)),
        "seen": fingerprint(rules),
    }
    return TemplateResponse(request, "admin/rules.html", context)


@shows_and_takes_a_form
def edit(request: HttpRequest, person: Person, key: str | None = None) -> HttpResponse:
    stored = RULES.find({"rules": drafts.working_rules(person.tenant)}, key)
    if key is not None and stored is None and request.method != "POST":
        raise Http404
    form = RuleForm(posted(request), file=current_file(person.tenant, with_people=False), stored=stored, name=key)
    return _form_page(request, person, form, key=key)


@shows_and_takes_a_form
def from_decision(request: HttpRequest, person: Person, decision_id: UUID) -> HttpResponse:
    """The form of a new rule, filled in to ask a person about the decision's action."""
    if (decision := access.find(person, decision_id)) is None:
        raise Http404
    file, start = current_file(person.tenant, with_people=False), corrections.starting_rule(decision)
    form = RuleForm(posted(request), file=file, stored=None)
    if not form.is_bound:
        if decision.action not in file.actions:
            warn(request, "That decision’s action is not registered, so it is blocked already and needs no rule.")
            return redirect("admin:corrections")
        if RULES.find({"rules": drafts.working_rules(person.tenant)}, start["id"]):
            messages.info(request, "This rule was already drafted from that decision.")
            return redirect("admin:rules_edit", start["id"])
        form.initial.update(form.shown(start))
    return _form_page(request, person, form, start, source=decision)


def _form_page(
    request: HttpRequest, person: Person, form: RuleForm, start: Entry | None = None, **context: Any
) -> HttpResponse:
    is_valid = form.is_valid()
    reading = _reading(form, start or form.stored or {})
    if request.headers.get("HX-Target") == "reading":
        return TemplateResponse(request, "admin/parts/reading.html", {"reading": reading})
    if is_valid and "only_read" not in request.POST and _saved(request, person, form):
        return redirect("admin:draft")
    context |= {"section": RULES, "form": form, "reading": reading}
    return TemplateResponse(request, "admin/rule.html", context)


def _reading(form: RuleForm, start: Entry) -> rule_cards.Card | None:
    """The rule as far as it has been written."""
    try:
        entry = form.entry() if form.is_bound else start
        rule = Rule.model_validate({"id": "unnamed", "reason": "None yet."} | entry)
    except ValidationError:
        return None
    mistakes = [each for each in drafts.mistakes_in(rule, form.file) if each.place != ("class",)]
    return rule_cards.card(rule, form.file, mistakes)


def _saved(request: HttpRequest, person: Person, form: RuleForm) -> bool:
    try:
        rule = drafts.checked(form.storable_entry(), form.file)
        drafts.save_rule(person, rule.id, rule, seen=form.cleaned_data["seen"], now=timezone.now())
    except ChangedMeanwhile as conflict:
        form.show_conflict(conflict.current)
        return False
    except BadFile as error:
        form.show_mistakes(error)
        return False
    messages.success(request, f"Saved {rule.id} to the draft. Nothing changes until you activate it.")
    return True


@shows_and_takes_a_form
def remove(request: HttpRequest, person: Person, key: str) -> HttpResponse:
    stored = RULES.find({"rules": drafts.working_rules(person.tenant)}, key)
    if stored is None:
        raise Http404
    if request.method == "POST":
        try:
            drafts.save_rule(person, key, None, seen=request.POST.get("seen", ""), now=timezone.now())
        except Refused as refusal:
            warn(request, str(refusal))
        else:
            messages.success(request, f"Removed {key} from the draft.")
            return redirect("admin:draft")
    cards = rule_cards.cards([stored], current_file(person.tenant, with_people=False))
    context = {"section": RULES, "key": key, "seen": fingerprint(stored), "cards": cards}
    return TemplateResponse(request, "admin/remove.html", context)
