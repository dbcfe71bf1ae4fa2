"""What the company's people do. Its agents hear of it from the providers, or find it on their rounds."""

import re
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from uuid import uuid4

from django.utils import timezone

from config.demo import cast
from config.demo.organization import Organization, Scene, Verdict
from config.demo.past import ZONE
from connectors.bamboohr.fake import FakeBambooHr
from connectors.caldav.fake import FakeCalDav
from connectors.github.fake import FakeGitHub
from connectors.linear.fake import FakeLinear
from connectors.ramp.fake import FakeRamp
from connectors.records import ledger
from connectors.records.journal import Author
from connectors.records.models import Envelope, LedgerEntry
from connectors.sevenshifts.fake import FakeSevenShifts
from connectors.slack.fake import FakeSlack
from connectors.twilio.fake import FakeTwilio
from decisions.models import Decision, Response
from decisions.runs import requesting
from inbox.admin import drafts, versions
from policy.definitions import Rule
from policy.packs.entries import Document

DANA, MARCO, LUIS = (f"{name}@fernhill.test" for name in ("dana", "marco", "luis"))
TOM, WEN, FELIX = (f"{name}@fernhill.test" for name in ("tom", "wen", "felix"))
PHONES = {DANA: "+12125550101", MARCO: "+12125550102", LUIS: "+12125550103"}
REPOSITORY = "fernhill/app"
SHIFT_HOURS = 7
SWAP_RULE = "swaps-with-notice"


class Company(Organization):
    key, pack, tenant_file = cast.COMPANY, "management", Path(__file__).with_name("tenant.yaml")
    providers = {
        "chat": FakeSlack,
        "sms": FakeTwilio,
        "code": partial(FakeGitHub, repo=REPOSITORY, people={"tom": TOM, "wen": WEN}),
        "work": FakeLinear,
        "calendar": partial(FakeCalDav, organizer="sayso@fernhill.test"),
        "hris": FakeBambooHr,
        "schedule": partial(FakeSevenShifts, timezone=ZONE.key),
        "spend": FakeRamp,
    }

    def found(self) -> None:
        super().found()
        self._rejections: dict[str, str] = {}  # by target
        for email, phone in PHONES.items():
            name = self.person(email).name
            self.fakes["schedule"].add_user(email, name, phone)
            self.fakes["hris"].add_employee(email, name)
        owner = self.person(cast.MANAGER.email)
        self._envelope = Envelope(
            tenant=owner.tenant, name="equipment", title="Kitchen equipment", owner=owner, currency="USD", total=600_000
        )
        ledger.save_envelope(self._admin(), self._envelope)

    def history(self) -> list[Scene]:
        swap, note = self._swap, self._note
        return [
            Scene(20, 9.5, partial(note, "Dana: Prefers morning shifts.")),
            Scene(20, 11, partial(swap, MARCO, DANA, days=3)),
            Scene(19, 10, partial(swap, DANA, LUIS, days=4)),
            Scene(19, 15, partial(self._ask_for_review, 398, "Show allergens on the menu", by="wen", of="tom")),
            Scene(18, 12, partial(swap, LUIS, MARCO, days=1)),
            Scene(17, 14, partial(self._claim, TOM, 42.10)),
            Scene(16, 10.5, partial(self._request_equipment, 89_000, "A second stand mixer")),
            Scene(15, 11, partial(swap, MARCO, LUIS, days=1, rejection="No keyholder would be in to close.")),
            Scene(14, 16, partial(note, "Luis: Has a food safety certificate until next June.")),
            Scene(13, 10, partial(swap, LUIS, DANA, days=3)),
            Scene(12, 13, partial(self._spend, WEN, 640, "Two test phones")),
            Scene(11, 15, partial(self._ask_for_review, 405, "Let customers skip a week", by="tom", of="wen")),
            Scene(10, 12, partial(swap, DANA, MARCO, days=1, rejection="Marco would close and then open.")),
            Scene(9, 9.5, partial(note, "Dana: Unavailable on Fridays.")),
            Scene(8, 9, self._call_out),
            Scene(7, 11, partial(swap, MARCO, DANA, days=1)),
            Scene(6, 14, partial(self._claim, WEN, 18.50)),
            Scene(5, 10, partial(self._request_equipment, 124_000, "Shelving for the cold room")),
            Scene(4, 12, partial(swap, DANA, LUIS, days=1, rejection="Luis has not been trained on the new ovens.")),
            Scene(4, 15, partial(self._ask_for_review, 412, "Retry failed card payments", by="wen", of="tom")),
            Scene(2, 10, partial(swap, LUIS, MARCO, days=4)),
        ]

    def verdict_on(self, decision: Decision) -> Verdict:
        if reason := self._rejections.get(decision.target):
            return Verdict(cast.MANAGER.email, Response.Kind.REJECT, reason)
        return Verdict({"finance": FELIX, "owners": cast.COMPANY_OWNER.email}.get(decision.gate, cast.MANAGER.email))

    def reactions(self) -> Iterator[tuple[timedelta, Callable[[], object]]]:
        texts, chats = self.fakes["sms"].received, self.fakes["chat"].received
        schedule = self.fakes["schedule"]
        while schedule.effects:
            given = schedule.effects.pop().details
            start = datetime.fromisoformat(schedule.records["shifts"][given["shift"]]["start"])
            yield start - timezone.now(), partial(schedule.add_punch, given["email"], start, SHIFT_HOURS)
        while texts:
            if (text := texts.pop())["Body"].startswith("Can you cover"):
                yield timedelta(minutes=4), partial(self._agree_to_cover, text["To"])
        while chats:
            if chased := re.search(r"review \S+#(\d+)", chats.pop()["text"]):
                yield timedelta(hours=3), partial(self._review, int(chased[1]))

    def open(self) -> None:
        self._spend(TOM, 4_200, "A year of hosting")
        self._swap(MARCO, DANA, days=1)
        self._draft_a_looser_rule()

    def _admin(self) -> Author:
        admin = self.person(cast.ADMIN.email)
        return Author(admin.tenant_id, timezone.now(), admin)

    def _text(self, sender: str, words: str) -> None:
        sms = self.fakes["sms"]
        body, headers = sms.event(sms.reply(PHONES[sender], words), self.address("sms"))
        self.deliver("sms", body.encode(), headers)

    def _note(self, words: str) -> None:
        requesting.request(self.person(cast.MANAGER.email), "notes-agent", words, uuid4())

    def _swap(self, giver: str, taker: str, *, days: int, rejection: str = "") -> None:
        shift = self.fakes["schedule"].add_shift(giver, _evening(days), SHIFT_HOURS)
        if rejection:
            self._rejections[f"shift:{shift}"] = rejection
        self._text(giver, f"Swap {shift} to {self.person(taker).name.split()[0]}, please. We have agreed on it.")

    def _call_out(self) -> None:
        self.fakes["schedule"].add_shift(MARCO, _evening(days=0), SHIFT_HOURS)
        self._text(MARCO, "I have a fever and can't make it tonight.")

    def _agree_to_cover(self, phone: str) -> None:
        [email] = (email for email in PHONES if PHONES[email] == phone)
        self._text(email, "Yes")

    def _review(self, number: int) -> None:
        for reviewer in list(self.fakes["code"].pulls[number]["requested_reviewers"]):
            self.fakes["code"].review(number, reviewer["login"])

    def _ask_for_review(self, number: int, title: str, *, by: str, of: str) -> None:
        pull = self.fakes["code"].add_pull(number, title, author=by, reviewers=[of])
        release = self.fakes["work"].add_issue(f"Release: {title}")
        self.fakes["work"].add_issue(title, blocks=[release["identifier"]], attachments=[pull["html_url"]])

    def _spend(self, email: str, dollars: float, name: str) -> None:
        ramp = self.fakes["spend"]
        headers, body = ramp.review_wanted(ramp.add_request(email, dollars, name))
        self.deliver("spend", body, headers)

    def _claim(self, email: str, dollars: float) -> None:
        ramp = self.fakes["spend"]
        headers, body = ramp.event("reimbursements.ready_for_review", ramp.add_reimbursement(email, dollars))
        self.deliver("spend", body, headers)

    def _request_equipment(self, cents: int, memo: str) -> None:
        asker = self.person(cast.MANAGER.email)
        entry = LedgerEntry(envelope=self._envelope, cents=cents, memo=memo, requested_by=asker)
        entry.created_at = timezone.now()
        ledger.request(self._admin(), entry)

    def _draft_a_looser_rule(self) -> None:
        admin = self.person(cast.ADMIN.email)
        active: Document = next(rule for rule in versions.active_rules(admin.tenant) if rule["id"] == SWAP_RULE)
        looser = active | {name: active[name].replace("48", "24") for name in ("when", "reason")}
        drafts.add_rules(admin, [Rule.model_validate(looser).as_json()], now=timezone.now())


def _evening(days: int) -> datetime:
    """When the shift starts, that many days from now."""
    return timezone.now().astimezone(ZONE).replace(hour=16, minute=0, second=0, microsecond=0) + timedelta(days)
