"""Lists, edits and removes the entries of a section. Each change is in force when it is saved."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils import timezone
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_safe

from connectors import kinds
from inbox.accounts.views.guards import detour_to_confirm
from inbox.admin import changing, sections, tables
from inbox.admin.conflicts import ChangedMeanwhile, Refused, fingerprint
from inbox.admin.forms.base import Entry
from inbox.admin.forms.entry import EntryForm
from inbox.admin.sections import Section
from inbox.admin.views.common import page_of, posted, shows_and_takes_a_form, warn
from org.access import Permission, may
from org.models import Person
from policy.mistakes import BadFile
from policy.tenant_file.checks import cautions_for
from policy.tenant_file.current import UNREADABLE, current_file, left_out
from policy.tenant_file.schema import TenantFile


@require_safe
def listing(request: HttpRequest, person: Person, section: Section) -> HttpResponse:
    assert section.table
    file = current_file(person.tenant, with_people=section is sections.PEOPLE)
    whole, search = section.table(file), request.GET.get("q", "").strip()
    if section is sections.CONNECTIONS:
        warn(request, *(UNREADABLE.format(name=each.name) for each in left_out(person.tenant, file)))
    page = page_of(request, whole.containing(search).rows)
    context = {"section": section, "whole": whole, "page": page, "search": search}
    return TemplateResponse(request, "admin/listing.html", context)


@require_safe
def budgets(request: HttpRequest, person: Person) -> HttpResponse:
    file = current_file(person.tenant, with_people=False)
    lists = [(section, section.table(file)) for section in sections.OF_BUDGETS if section.table]
    return TemplateResponse(request, "admin/budgets.html", {"limits": tables.limits(file), "lists": lists})


@shows_and_takes_a_form
@sensitive_post_parameters()
def edit(request: HttpRequest, person: Person, section: Section, key: str | None = None) -> HttpResponse:
    file, stored = _file_and_entry(request, person, section, key)
    if key is not None and stored is None and request.method != "POST":
        raise Http404
    if key is not None and stored is None and section.form_of_kind:
        # It was removed while its form was open, which alone still knows its kind.
        if (kind := request.POST.get("kind")) not in kinds.names():
            raise Http404
        section = section.for_entry({"kind": kind})
    section = section.for_entry(stored)
    form = section.form(posted(request), file=file, stored=stored, name=key)
    if form.is_valid() and form.weakens_sign_in() and (detour := detour_to_confirm(request)):
        return detour
    if form.is_valid() and _saved(request, person, section, form):
        return back_to(person, section)
    return TemplateResponse(request, "admin/entry.html", {"section": section, "form": form, "key": key})


def _file_and_entry(
    request: HttpRequest, person: Person, section: Section, key: str | None
) -> tuple[TenantFile, Entry | None]:
    file = current_file(person.tenant, with_people=request.method == "POST" or section.form.offers_people())
    only_them = file.model_copy(update={"people": tuple(each for each in file.people if each.email == key)})
    return file, section.find(only_them.as_document(), key)


def _saved(request: HttpRequest, person: Person, section: Section, form: EntryForm) -> bool:
    name, seen, why = form.entry_name, form.cleaned_data["seen"], form.cleaned_data["why"] or ""
    try:
        entry = form.storable_entry()
        revision = changing.save_entry(person, section, name, entry, seen=seen, reason=why, now=timezone.now())
    except ChangedMeanwhile as conflict:
        form.show_conflict(conflict.current)
        return False
    except BadFile as error:
        form.show_mistakes(error, section.place(error.document, name) if error.document else ())
        return False
    report_saving(
        request, person, form.file, revision, f"Saved {name or 'the ' + section.noun}. It is in force now.", form
    )
    return True


@shows_and_takes_a_form
def remove(request: HttpRequest, person: Person, section: Section, key: str) -> HttpResponse:
    file, stored = _file_and_entry(request, person, section, key)
    if stored is None:
        raise Http404
    context: dict[str, Any] = {"section": section, "key": key, "seen": fingerprint(stored)}
    if request.method == "POST":
        seen = request.POST.get("seen", "")
        try:
            revision = changing.save_entry(person, section, key, None, seen=seen, reason="", now=timezone.now())
        except Refused as refusal:
            warn(request, str(refusal))
        except BadFile as error:
            context["obstacles"] = error.lines
        else:
            report_saving(request, person, file, revision, f"Removed {key}. Its history is kept.")
            return back_to(person, section)
    return TemplateResponse(request, "admin/remove.html", context)


def report_saving(
    request: HttpRequest,
    person: Person,
    was: TenantFile,
    revision: int | None,
    done: str,
    form: EntryForm | None = None,
) -> None:
    if revision is None:
        messages.info(request, "Nothing had changed.")
        return
    file, known = current_file(person.tenant), set(cautions_for(was))
    messages.success(request, done)
    warn(request, form.note_after_saving(file) if form else "")
    warn(request, *(caution for caution in cautions_for(file) if caution not in known))


def back_to(person: Person, section: Section) -> HttpResponse:
    person.refresh_from_db(fields=["roles", "active"])  # they may just have given up their own role
    return redirect(section.home if may(person, Permission.ADMINISTER) else "home")
