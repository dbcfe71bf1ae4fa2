"""Lists, adopts and removes draft actions."""

from dataclasses import replace

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils import timezone
from django.views.decorators.http import require_safe

from inbox.admin import draft_actions
from inbox.admin.conflicts import Refused
from inbox.admin.draft_actions import Changed, Draft, Gone, NeedsReview
from inbox.admin.forms.action import ActionForm
from inbox.admin.sections import ACTIONS
from inbox.admin.views.common import page_of, posted, shows_and_takes_a_form, warn
from inbox.admin.views.entries import report_saving
from org.models import Person
from policy.mistakes import BadFile
from policy.tenant_file.current import current_file

LIST = "admin:draft_actions"


@require_safe
def listing(request: HttpRequest, person: Person) -> HttpResponse:
    page = page_of(request, draft_actions.rows(person))
    context = {"page": page, "drafts": [draft_actions.read(person, row) for row in page]}
    return TemplateResponse(request, "admin/draft_actions/list.html", context)


@shows_and_takes_a_form
def adopt(request: HttpRequest, person: Person, draft_id: int) -> HttpResponse:
    if (draft := draft_actions.find(person, draft_id)) is None:
        return _gone(request)
    name, file = draft.row.name, current_file(person.tenant, with_people=request.method == "POST")
    form = ActionForm(posted(request), file=file, stored=draft.offered, name=name)
    form.initial["seen"] = draft.seen
    if form.is_valid():
        seen, why = form.cleaned_data["seen"], form.cleaned_data["why"] or ""
        try:
            draft_actions.adopt(person, draft_id, form.storable_entry(), seen=seen, reason=why, now=timezone.now())
        except Gone:
            return _gone(request)
        except Changed as change:
            draft = change.draft
            _show_change(form, draft)
        except BadFile as error:
            form.show_mistakes(error, ACTIONS.place(error.document, name) if error.document else ())
        else:
            report_saving(request, person, file, person.tenant.revision, f"Adopted {name}. It is in force now.")
            return redirect(LIST)
    context = {"draft": draft, "form": form, "section": replace(ACTIONS, noun=f"adopt {name}", home=LIST)}
    return TemplateResponse(request, "admin/draft_actions/adopt.html", context)


def _show_change(form: ActionForm, draft: Draft) -> None:
    form.show_conflict(draft.offered)
    form.data["seen"] = draft.seen  # type: ignore[index]


@shows_and_takes_a_form
def remove(request: HttpRequest, person: Person, draft_id: int) -> HttpResponse:
    if (draft := draft_actions.find(person, draft_id)) is None:
        return _gone(request)
    if request.method != "POST":
        if not draft.is_removable:
            warn(request, str(NeedsReview()))
            return redirect(LIST)
        return TemplateResponse(request, "admin/draft_actions/remove.html", {"draft": draft})
    try:
        draft_actions.remove(person, draft_id, seen=request.POST.get("seen", ""), now=timezone.now())
    except Refused as refusal:
        warn(request, str(refusal))
    else:
        messages.success(request, f"Removed the draft {draft.row.name}.")
    return redirect(LIST)


def _gone(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        raise Http404
    warn(request, str(Gone()))
    return redirect(LIST)
