"""G5: a bounded question goes to the expert. The answer is advice, and the gate still decides."""

from collections.abc import Mapping, Sequence

from django.db.models import QuerySet

from decisions import access
from decisions.batch import Batch
from decisions.models import Decision, Question, Response
from decisions.refusals import AlreadyAnswered, Refusal, TooLate
from decisions.states import WITH_PEOPLE, Block
from decisions.transactions import on_request
from org.models import Person
from policy.rulebook import Rulebook

MOST_QUESTIONS = 20


def checkpoint_of(decision: Decision, book: Rulebook) -> str:
    return book.gate(decision.gate).consult or book.first_gate("G5") or ""


def waiting_for(person: Person) -> QuerySet[Question]:
    return access.questions(person).filter(answered_at=None, decision__closed_at=None).order_by("asked_at", "id")


def ask(batch: Batch, decision: Decision, response: Response) -> None:
    """A reviewer's question holds nothing up: they may decide without the answer."""
    asked = list(decision.questions.values_list("text", flat=True))
    if response.reason in asked:
        raise AlreadyAnswered("That question has already been asked.")
    if len(asked) >= MOST_QUESTIONS:
        raise Refusal(f"A decision can have up to {MOST_QUESTIONS} questions.")
    _open(batch, decision, checkpoint_of(decision, batch.book(decision)), response.reason, response.person)


def follow_rules(batch: Batch, decision: Decision, wanted: Sequence[Mapping[str, str]]) -> None:
    """Asks what the matching rules want asked. Nobody can approve while one of those is unanswered."""
    if not wanted and Block.ADVICE not in decision.blocked_by:
        return
    answered_at = dict(decision.questions.filter(asked_by=None).values_list("text", "answered_at"))
    for each in wanted:
        if each["question"] not in answered_at:
            answered_at[each["question"]] = None
            _open(batch, decision, each["gate"], each["question"], None)
            batch.note(decision, "advice.asked", each["question"])
    others = [each for each in decision.blocked_by if each != Block.ADVICE]
    is_waiting = any(answered_at[each["question"]] is None for each in wanted)
    decision.blocked_by = [*others, Block.ADVICE] if is_waiting else others


def _open(batch: Batch, decision: Decision, gate: str, text: str, by: Person | None) -> None:
    batch.insert(
        Question(
            tenant_id=decision.tenant_id, decision_id=decision.id, gate=gate, text=text, asked_by=by, asked_at=batch.now
        )
    )


def advise(person: Person, question: Question, answer: str, channel: Response.Channel) -> None:
    """`question` comes from `access.questions`. The decision is then checked again, and stays where it is."""
    if not answer.strip():
        raise Refusal("Write your advice first.")
    with on_request(question.decision_id) as (batch, decision):
        question = Question.objects.select_related("answered_by").get(pk=question.pk)
        if question.answered_by:
            is_repeat = (question.answered_by, question.answer) == (person, answer)
            raise (AlreadyAnswered if is_repeat else TooLate)(f"{question.answered_by.name} has already answered.")
        if decision.closed:
            raise TooLate("It was settled without your advice.")
        question.answered_by, question.answer, question.answered_at = person, answer, batch.now
        question.save()
        batch.responses.add(decision, Response.by(person, decision, Response.Kind.ADVISE, channel, answer, batch.now))
        batch.note(decision, "response.advise", answer, by=person)
        if not decision.questions.filter(asked_by=None, answered_at=None).exists():
            decision.blocked_by = [each for each in decision.blocked_by if each != Block.ADVICE]
        batch.save(decision)
        if decision.state in WITH_PEOPLE and not decision.lease:
            batch.wait(decision, batch.now)
