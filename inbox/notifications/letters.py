"""The words of a mail, a text message or a list in Slack: titles, amounts, times and links, and no personal data."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.db.models import Case, QuerySet, When
from django.db.models.functions import Coalesce
from django.utils import timezone

from decisions.models import Decision, Dispute, Escalation
from decisions.states import State
from inbox.display.troubles import TROUBLES
from inbox.models import Notice
from inbox.notifications import links
from inbox.notifications.relevance import still_relevant
from inbox.summaries import amount_of
from org.models import Person
from policy import store

MOST_LINES = 10
LONGEST_SMS_HEADLINE = 200

Kind = Notice.Kind
_OPENINGS: dict[str, str] = {
    Kind.WAITING: "Needs a decision",
    Kind.OVERDUE: "Overdue",
    Kind.RULING: "Reviewers disagree",
    Kind.REMINDER: "Due soon",
    Kind.QUESTION: "Your advice is asked",
}


@dataclass(frozen=True)
class Line:
    headline: str
    detail: str
    link: str


@dataclass(frozen=True)
class Letter:
    subject: str
    link: str
    lines: Sequence[Line]
    unlisted: int = 0

    @classmethod
    def saying(cls, line: Line) -> "Letter":
        return cls(line.headline, line.link, [line])

    def as_mail(self, organisation: str) -> str:
        parts = ["\n".join(filter(None, (line.headline, line.detail, line.link))) for line in self.lines]
        if self.unlisted:
            parts.append(f"And {self.unlisted:,} more.\n{self.link}")
        parts.append(
            f"-- \nFrom Sayso, for {organisation}. Opening a link decides nothing, and neither does a reply.\n"
            f"Choose what you are sent: {links.to('notification_settings')}\n"
        )
        return "\n\n".join(parts)

    def as_sms(self) -> str:
        words = f"{self.subject}. {self.lines[0].detail}" if len(self.lines) == 1 else f"{self.subject}."
        cut = words if len(words) <= LONGEST_SMS_HEADLINE else f"{words[:LONGEST_SMS_HEADLINE]}..."
        return f"Sayso: {cut.strip()} {self.link}"


def a_test() -> Letter:
    return Letter.saying(Line("A test from Sayso", "Notifications reach you here.", links.to("notification_settings")))


def of_round(person: Person, round_id: UUID, now: datetime) -> Letter | None:
    """None if none of it matters any more."""
    notices = _one_for_each_matter(still_relevant(person, Notice.objects.filter(round=round_id), now))
    if not notices:
        return None
    listed = Notice.objects.select_related("decision", "escalation").in_bulk(notices[:MOST_LINES])
    lines = [_line(person, listed[each]) for each in notices[:MOST_LINES]]
    if len(lines) == 1:
        return Letter.saying(lines[0])
    urgent = "urgent " if listed[notices[0]].urgent else ""
    return Letter(f"{len(notices):,} {urgent}items for you", links.to("home"), lines, len(notices) - len(lines))


def _one_for_each_matter(notices: QuerySet[Notice]) -> list[int]:
    """That an approval came to nothing goes first, and stands for the request to approve again."""
    first = Case(When(kind=Kind.VOIDED, then=0), When(kind=Kind.ESCALATION, then=1), default=2)
    ordered = notices.annotate(matter=Coalesce("escalation", "question", "decision", "entry__dispute")).order_by(
        first, "decision__deadline", "-id"
    )
    chosen: dict[UUID, int] = {}
    for matter, notice_id in ordered.values_list("matter", "id"):
        chosen.setdefault(matter, notice_id)
    return list(chosen.values())


def _line(person: Person, notice: Notice) -> Line:
    if notice.entry:
        return _of_dispute(person, notice.entry.dispute)
    decision, item = notice.decision, notice.escalation
    what = title_of(person, decision) if decision else ""
    if item:
        trouble = TROUBLES[item.kind]
        is_a_request = item.kind == Escalation.Kind.HUMAN_REQUEST
        link = links.to("decision", item.decision_id) if is_a_request else links.to("attention_item", item.id)
        # Even the title of what was asked in confidence says too much.
        headline = f"{trouble.label}: {what}" if what and not is_a_request else trouble.label
        return Line(headline, trouble.next_step, link)
    assert decision
    link = links.to("question", notice.question_id) if notice.question_id else links.to("decision", decision.id)
    if notice.kind == Kind.VOIDED:
        opening = "Cancelled after you approved it" if decision.state == State.WITHDRAWN else "Your approval is void"
        return Line(f"{opening}: {what}", notice.reason, link)
    return Line(f"{_OPENINGS[notice.kind]}: {what}", when_due(decision), link)


def _of_dispute(person: Person, dispute: Dispute) -> Line:
    link, is_own = links.to("dispute", dispute.id), dispute.person_id == person.id
    if not dispute.is_open:
        return Line("Your dispute has an answer" if is_own else "A dispute has closed", "", link)
    return Line("News of your dispute" if is_own else "A dispute needs your answer", _due(dispute.due_at), link)


def when_due(decision: Decision) -> str:
    return _due(decision.deadline) if decision.deadline else ""


def _due(deadline: datetime) -> str:
    """With its day, since a message may be read tomorrow."""
    local = timezone.localtime(deadline)
    return f"Due {local:%a} {local.day} {local:%b} at {local:%H:%M %Z}."


def title_of(person: Person, decision: Decision) -> str:
    """The name of an action that is not registered is the agent's own text."""
    action = store.current(person.tenant).actions.get(decision.action)
    title = " ".join(action.definition.title.split()) if action else "An action"
    return ", ".join(filter(None, [title, amount_of(decision)]))
