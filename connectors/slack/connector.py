"""The `slack` connector, which carries notifications too."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from itertools import takewhile
from operator import itemgetter
from typing import Annotated, Any, Literal

import orjson
from django.conf import settings as install
from pydantic import AwareDatetime, Field

from connectors import events as inbound
from connectors.guard import Guard
from connectors.interface import Found, Lane, Limit, Missing, Outcome, Unreadable, Written
from connectors.provider import Conversation, ProviderConnector, Reply
from connectors.routed import NotFound, Trouble
from connectors.routes import looks_up, reads, writes
from connectors.settings import StrictModel
from connectors.slack import blocks, errors, events, records
from connectors.slack.blocks import Blocks
from connectors.slack.records import Record
from connectors.slack.settings import SlackSettings

PAGE_SIZE = 200
TIER_3, TIER_4 = Limit(50, timedelta(minutes=1)), Limit(100, timedelta(minutes=1))
RETRACTED = "Retracted. This message no longer stands:"

# Slack would otherwise turn addresses in the text into links, and fetch them.
_AS_WRITTEN = {"mrkdwn": False, "unfurl_links": False, "unfurl_media": False}
_NOTIFICATION = "notification"  # in place of an effect key

Stamp = Annotated[str, Field(pattern=f"^{records.STAMP.pattern}$")]
Thread = Stamp | Literal[""]  # a path can't leave a field out


class Wording(StrictModel):
    text: Annotated[str, Field(min_length=1)]


class NewMessage(Wording):
    thread: Thread = ""
    receipt: Annotated[str, Field(pattern=r"^(/[\w-]+)+$")] | None = None  # a page of Sayso's, to link to


class Slack(ProviderConnector):
    name = "Slack"
    quota = Limit(300, timedelta(minutes=1))  # Slack takes "several hundred" posts a minute
    # Each method has its own limit. Those that are not here are called no more often than `conversations.replies`.
    lanes = (
        Lane("users.lookupByEmail", TIER_3, "/people/", takes_rereads=False),
        Lane("users.info", TIER_4, "/people/|/members/"),
        Lane("conversations.replies", TIER_3, "/channels/.*/messages/"),
        Lane("conversations.info", TIER_3, "/channels/(?!.*/messages/)"),
    )

    def __init__(self, settings: SlackSettings, guard: Guard) -> None:
        super().__init__(settings, guard, {"Authorization": f"Bearer {settings.token.get_secret_value()}"})
        self._signing_secret = settings.signing_secret
        self._ids: dict[str, str] = {}  # of the members who have been looked up, by address

    def introduce(self, talk: Conversation) -> str:
        found = talk.get("/auth.test")
        return f"Connected to {found['team']} as {found['user']}."

    @reads("/people/{email}")
    def person(self, talk: Conversation, email: str) -> Record:
        """Always read afresh, and by id where that is known, since Slack allows twice as many of those calls."""
        if known := self._ids.get(email.lower()):
            with suppress(NotFound):
                if (member := self.member(talk, known))["email"] == email.lower() and member["active"]:
                    return member
        member = records.member(talk.get("/users.lookupByEmail", {"email": email})["user"])
        self._ids[email.lower()] = member["id"]
        return member

    @reads("/members/{member}")
    def member(self, talk: Conversation, member: str) -> Record:
        return records.member(talk.get("/users.info", {"user": member})["user"])

    @reads("/channels/{channel}")
    def channel_info(self, talk: Conversation, channel: str) -> Record:
        found = talk.get("/conversations.info", {"channel": channel, "include_num_members": True})["channel"]
        if found["is_im"]:
            raise NotFound
        return records.channel(found)

    @writes("POST", "/channels/{channel}/messages")
    def send(self, talk: Conversation, channel: str, body: NewMessage) -> Written:
        """A member's id is a channel too."""
        text = _inert(body.text)
        receipt = [blocks.link(install.SAYSO_URL + body.receipt, "See the receipt")] if body.receipt else []
        shown = [blocks.paragraph(text), *receipt]
        return _post(
            talk, channel, text, shown, thread_ts=body.thread or None, metadata=_json(records.metadata(talk.key))
        )

    @looks_up("/channels/{channel}/sent/{key}")
    def sent(
        self,
        talk: Conversation,
        channel: str,
        key: str,
        since: AwareDatetime | None = None,
        thread: Thread = "",
    ) -> Record:
        if channel.startswith(("U", "W")):
            channel = talk.ask("POST", "/conversations.open", form={"users": channel}).json["channel"]["id"]
        oldest = int((since - inbound.MOST_DRIFT).timestamp()) if since else None
        for message in _messages(talk, channel, thread=thread, oldest=oldest):
            if records.key_of(message) == key:
                return {"channel": channel, "ts": message["ts"]}
        raise NotFound

    @reads("/channels/{channel}/messages/{ts}")
    def message(self, talk: Conversation, channel: str, ts: Stamp) -> Record:
        return records.sent(_own(_messages(talk, channel, thread=ts), ts))

    @reads("/channels/{channel}/messages/{ts}/response")
    def response(self, talk: Conversation, channel: str, ts: Stamp) -> Record:
        thread = list(_messages(talk, channel, thread=ts))
        message, later = _own(iter(thread), ts), [each for each in thread if each["ts"] > ts]
        if channel.startswith("D"):
            # In a direct message people seldom use the thread. What follows the app's next message answers that one.
            following = sorted(_messages(talk, channel, oldest=ts), key=itemgetter("ts"))
            later += takewhile(lambda each: not each.get("bot_id"), following)
        replies = {each["ts"]: records.said(each) for each in later if records.is_by_a_person(each)}
        in_order = [replies[stamp] for stamp in sorted(replies)]
        return records.sent(message) | records.reactions(message) | {"replies": in_order}

    @writes("PUT", "/channels/{channel}/messages/{ts}")
    def reword(self, talk: Conversation, channel: str, ts: Stamp, body: Wording) -> Written:
        text, was = _inert(body.text), self.message(talk, channel, ts)
        return _update(talk, channel, ts, text, [blocks.paragraph(text)], metadata=_json(records.metadata(was["key"])))

    @writes("POST", "/channels/{channel}/messages/{ts}/retraction")
    def retract(self, talk: Conversation, channel: str, ts: Stamp) -> Written:
        """What was said stays in sight, under a line that takes it back."""
        was = self.message(talk, channel, ts)
        if was["retracted"]:
            raise Trouble("It has already been retracted.")
        shown = [blocks.paragraph(RETRACTED), blocks.paragraph(was["text"])]
        marked = _json(records.metadata(was["key"], retracted=True))
        return _update(talk, channel, ts, f"{RETRACTED}\n{was['text']}", shown, metadata=marked)

    @writes("DELETE", "/channels/{channel}/messages/{ts}")
    def delete(self, talk: Conversation, channel: str, ts: Stamp) -> Written:
        self.message(talk, channel, ts)
        return talk.send("POST", "/chat.delete", form={"channel": channel, "ts": ts}, result=_place)

    def hear(self, delivery: inbound.Delivery) -> inbound.Heard | inbound.Reply | None:
        return events.understand(delivery) if self.has_signed(delivery) else None

    def has_signed(self, delivery: inbound.Delivery) -> bool:
        return events.is_signed(delivery, self._signing_secret)

    @property
    def takes_presses(self) -> bool:
        return self._signing_secret is not None

    def find_user(self, email: str) -> Found | Written:
        """The id of the workspace's member with this address. A failure is never UNKNOWN, since this only reads."""
        match self.reading(lambda talk: self.person(talk, email)["id"]):
            case Missing():
                return Written(Outcome.NOT_APPLIED, "Nobody in the Slack workspace has this email address.")
            case Unreadable(reason, outage, wait):
                return Written(Outcome.NOT_APPLIED, reason, retryable=outage or bool(wait), retry_after=wait)
            case found:
                return found

    def post(self, channel: str, text: str, shown: Blocks) -> Written:
        """A notification. It has no metadata, so no action can read, change or delete it."""
        return self.writing(lambda talk: _post(talk, channel, text, shown), key=_NOTIFICATION)

    def update(self, channel: str, ts: str, text: str, shown: Blocks) -> Written:
        return self.writing(lambda talk: _update(talk, channel, ts, text, shown), key=_NOTIFICATION)

    def check(self, reply: Reply) -> None:
        if reply.status == 404:  # Slack itself names what is missing inside a 200
            raise Trouble("Slack was not found at this address.")
        super().check(reply)
        match reply.json:
            case {"ok": True}:
                return
            case {"error": str(error)} if error in errors.NO_SUCH_RECORD:
                raise NotFound(errors.refused(error))
            case {"error": str(error)} if error in errors.TRY_LATER:
                raise self.throttled(None)
            case {"error": str(error)} if error in errors.REFUSALS:
                raise Trouble(errors.refused(error))
        raise Trouble("Slack is not answering as it should.", outage=True)

    def judge(self, reply: Reply, usual: Written) -> Written:
        if usual.outcome not in (Outcome.APPLIED, Outcome.PENDING):
            return usual
        match usual.reply:
            case {"ok": True}:
                return replace(usual, outcome=Outcome.APPLIED, detail="Slack accepted it.")
            case {"error": str(error)} if error in errors.TRY_LATER | errors.REFUSALS:
                is_passing = error in errors.TRY_LATER
                return replace(usual, outcome=Outcome.NOT_APPLIED, detail=errors.refused(error), retryable=is_passing)
        return replace(usual, outcome=Outcome.UNKNOWN, detail="Slack did not say whether it took effect.")


def _messages(
    talk: Conversation, channel: str, *, thread: str = "", oldest: int | str | None = None
) -> Iterator[Record]:
    method = "/conversations.replies" if thread else "/conversations.history"
    query = {
        "channel": channel,
        "ts": thread or None,
        "oldest": oldest,
        "limit": PAGE_SIZE,
        "include_all_metadata": True,
    }

    def fetch(cursor: str | None) -> tuple[list[Record], str | None]:
        page = talk.get(method, query | {"cursor": cursor})
        return page["messages"], page.get("response_metadata", {}).get("next_cursor")

    return talk.pages(fetch)


def _own(messages: Iterator[Record], ts: str) -> Record:
    message = next((each for each in messages if each["ts"] == ts), None)
    if message is None or records.key_of(message) is None:
        raise NotFound("Slack has no such message from an action of Sayso's.")
    return message


def _inert(text: str) -> str:
    if not blocks.fits(text := blocks.unlinked(text)):
        raise Trouble(f"A Slack message holds {blocks.LONGEST_SECTION:,} characters, and this one is longer.")
    return text


def _post(talk: Conversation, channel: str, text: str, shown: Blocks, **more: Any) -> Written:
    form = _content(channel, text, shown) | _AS_WRITTEN | more
    return talk.send("POST", "/chat.postMessage", form=form, result=_place)


def _update(talk: Conversation, channel: str, ts: str, text: str, shown: Blocks, **more: Any) -> Written:
    return talk.send("POST", "/chat.update", form=_content(channel, text, shown) | {"ts": ts} | more, result=_place)


def _content(channel: str, text: str, shown: Blocks) -> Record:
    return {"channel": channel, "text": blocks.escaped(text), "blocks": _json(shown), "parse": "none"}


def _place(reply: Reply) -> Record:
    return {"channel": reply.json["channel"], "ts": reply.json["ts"]}


def _json(value: Any) -> str:
    return orjson.dumps(value).decode()
