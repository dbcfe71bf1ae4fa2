"""G6: a reviewer looks at something that ran alone, and says whether it was right."""

from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from decisions import access, looking, spot_checks
from decisions.models import SpotCheck
from decisions.refusals import AlreadyAnswered, Refusal
from decisions.responses import LONGEST_REASON
from inbox.accounts import kept_notes
from inbox.finding import find, whole_decisions
from inbox.forms import StorableText
from inbox.packets.contents import contents_context
from inbox.packets.packet import Packet
from inbox.viewer import page
from org.access import Permission
from org.models import Person


class OutcomeForm(forms.Form):
    outcome = forms.TypedChoiceField(choices=SpotCheck.Outcome.choices, coerce=SpotCheck.Outcome)
    reason = StorableText(
        label="Note",
        help_text="If it was wrong, say why. That counts against the agent, and changes no rule.",
        required=False,
        max_length=LONGEST_REASON,
        widget=forms.Textarea({"rows": 2}),
    )


@require_http_methods(["GET", "HEAD", "POST"])
@page(Permission.USE_INBOX)
def spot_check(request: HttpRequest, person: Person, decision_id: UUID) -> HttpResponse:
    person, check = find(request, person, access.spot_checks, decision_id)
    kept = kept_notes.as_initial(request, decision_id, "reason")
    form, status = OutcomeForm(request.POST if request.method == "POST" else None, initial=kept), 200
    if form.is_bound:
        if (status := _conclude(person, check, form)) == 200:
            messages.success(request, f"Recorded: it was {form.cleaned_data['outcome']}.")
            if form.cleaned_data["outcome"] == SpotCheck.Outcome.WRONG:
                return redirect("decision", decision_id)  # where it can be undone
            following = spot_checks.waiting_for(person).values_list("decision", flat=True).first()
            return redirect("spot_check", following) if following else redirect("inbox")
        check.refresh_from_db()
    packet = Packet(*find(request, person, whole_decisions, decision_id))
    looking.note_decisions(person, [packet.decision])
    context = {"packet": packet, "decision": packet.decision, "check": check, "form": form}
    context |= {"waiting": spot_checks.waiting_for(person).count()} | contents_context(packet)
    return render(request, "questions/spot_check.html", context, status=status)


def _conclude(person: Person, check: SpotCheck, form: OutcomeForm) -> int:
    if not form.is_valid():
        return 400
    outcome = form.cleaned_data["outcome"]
    try:
        spot_checks.conclude(person, check, outcome, form.cleaned_data["reason"])
    except Refusal as refusal:
        is_own = SpotCheck.objects.filter(pk=check.pk, person=person, outcome=outcome)
        if not (isinstance(refusal, AlreadyAnswered) and is_own.exists()):  # else, a double tap
            form.add_error(None, f"Not recorded. {refusal}")
            return refusal.status
    return 200
