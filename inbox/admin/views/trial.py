"""Tries a sample proposal on the active rules, and on the draft if there is one."""

from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils import timezone

from decisions.replay import Stored
from inbox.admin import drafts, trial, versions
from inbox.admin.forms.sample import SampleForm, sample_from
from inbox.admin.views.common import posted, shows_and_takes_a_form
from org.models import Person
from policy.tenant_file.current import current_file


@shows_and_takes_a_form
def try_a_proposal(request: HttpRequest, person: Person) -> HttpResponse:
    tenant = person.tenant
    file, source = current_file(tenant, with_people=False), _source(person, request.GET.get("decision", ""))
    form = SampleForm(posted(request), file=file, initial=sample_from(source, file))
    outcomes = {}
    if form.is_valid():
        rulesets = {"The draft": draft.rules} if (draft := drafts.find(tenant)) else {}
        rulesets["The active rules"] = versions.active_rules(tenant)
        outcomes = {
            title: trial.run(tenant, file, rules, form.sample(), source, timezone.now())
            for title, rules in rulesets.items()
        }
    context = {"form": form, "source": source, "recent": trial.recent_decisions(person), "outcomes": outcomes}
    return TemplateResponse(request, "admin/try.html", context)


def _source(person: Person, decision: str) -> Stored | None:
    if not decision:
        return None
    try:
        decision_id = UUID(decision)
    except ValueError:
        raise Http404 from None
    if (found := trial.past(person, decision_id)) is None:
        raise Http404
    return found
