"""G5: the expert sees a question with its scenario and precedent, and nothing else of the packet."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from decisions import access, advice, looking
from decisions.models import Question, Response
from decisions.refusals import AlreadyAnswered, Refusal
from decisions.responses import LONGEST_REASON
from inbox.accounts import kept_notes
from inbox.finding import find
from inbox.forms import StorableText
from inbox.packets.packet import Packet, read_together
from inbox.summaries import amount_of
from inbox.viewer import page
from org.models import Person

PAGE_SIZE = 25
MOST_PRECEDENTS = 5


class AdviceForm(forms.Form):
    answer = StorableText(label="Your advice", max_length=LONGEST_REASON, widget=forms.Textarea({"rows": 4}))


@dataclass(frozen=True)
class Shown:
    question: Question
    title: str
    amount: str
    text: str
    answer: str


def _all_shown(person: Person, questions: Sequence[Question]) -> list[Shown]:
    return list(map(_shown, questions, read_together(person, [each.decision for each in questions])))


def _shown(question: Question, packet: Packet) -> Shown:
    action = packet.book.actions.get(question.decision.action)
    title = action.definition.title if action else question.decision.action
    hide = packet.unrevealed.text
    return Shown(question, title, amount_of(question.decision), hide(question.text), hide(question.answer))


def _whole(questions: QuerySet[Question]) -> QuerySet[Question]:
    return questions.select_related("decision__precheck", "asked_by", "answered_by")


@require_safe
@page()
def questions(request: HttpRequest, person: Person) -> HttpResponse:
    shown = Paginator(_whole(advice.waiting_for(person)), PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "questions/questions.html", {"page": shown, "rows": _all_shown(person, list(shown))})


@require_http_methods(["GET", "HEAD", "POST"])
@page()
def question(request: HttpRequest, person: Person, question_id: UUID) -> HttpResponse:
    person, asked = find(request, person, lambda member: _whole(access.questions(member)), question_id)
    kept = kept_notes.as_initial(request, question_id, "answer")
    form, status = AdviceForm(request.POST if request.method == "POST" else None, initial=kept), 200
    if form.is_bound:
        if (status := _advise(person, asked, form)) == 200:
            messages.success(request, "Recorded as advice. It approves nothing.")
            return redirect("questions")
        asked = _whole(access.questions(person)).get(pk=question_id)
    looking.note_decisions(person, [asked.decision], "was asked for advice on a decision about you")
    earlier = access.questions(person).filter(gate=asked.gate, decision__action=asked.decision.action)
    precedents = _whole(earlier).exclude(answered_at=None).exclude(pk=asked.pk).order_by("-id")[:MOST_PRECEDENTS]
    packet = Packet(person, asked.decision)
    context = {
        "shown": _shown(asked, packet),
        "aim": packet.unrevealed.text(asked.decision.intent),
        "is_open": asked.answered_at is None and not asked.decision.closed,
        "sees_packet": access.visible(person).filter(pk=asked.decision_id).exists(),
        "precedents": _all_shown(person, list(precedents)),
        "form": form,
    }
    return render(request, "questions/question.html", context, status=status)


def _advise(person: Person, asked: Question, form: AdviceForm) -> int:
    if not form.is_valid():
        return 400
    try:
        advice.advise(person, asked, form.cleaned_data["answer"], Response.Channel.BROWSER)
    except AlreadyAnswered:
        pass
    except Refusal as refusal:
        form.add_error(None, f"Not recorded. {refusal}")
        return refusal.status
    return 200
