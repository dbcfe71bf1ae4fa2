"""The `github` connector. GitHub drops no repeat, so what Sayso posts ends in a hidden marker with the effect key."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Annotated, Any

from pydantic import Field

from connectors.events import Delivery, Heard
from connectors.events import Reply as EventReply
from connectors.github import events, records
from connectors.github.records import Record
from connectors.github.settings import GitHubSettings
from connectors.guard import Guard
from connectors.http.statuses import USUAL_WAIT, wait_asked, wait_until
from connectors.interface import Effect, Limit, Outcome, Reading, Written
from connectors.provider import Conversation, ProviderConnector, Reply, segment
from connectors.routed import NotFound, Trouble
from connectors.routes import looks_up, reads, writes
from connectors.settings import StrictModel

API_VERSION = "2022-11-28"

Text = Annotated[str, Field(min_length=1, max_length=65_000)]  # GitHub takes 65,536, the marker included


class Comment(StrictModel):
    text: Text


class Post(StrictModel):
    title: Annotated[str, Field(min_length=1, max_length=256)]
    text: Text


class GitHub(ProviderConnector):
    name = "GitHub"
    quota = Limit(5_000, timedelta(hours=1))

    def __init__(self, settings: GitHubSettings, guard: Guard) -> None:
        headers = {
            "Authorization": f"Bearer {settings.token.get_secret_value()}",
            "Accept": "application/vnd.github+json",
            "X-GitHub-Api-Version": API_VERSION,
        }
        super().__init__(settings, guard, headers)
        self._settings = settings

    def introduce(self, talk: Conversation) -> str:
        login = self._own_login(talk)
        for repo in self._settings.repositories:
            self._must_see(talk, repo)
        return f"Connected to GitHub as {login}."

    def hear(self, delivery: Delivery) -> Heard | EventReply | None:
        return events.hear(self._settings, delivery)

    def check(self, reply: Reply) -> None:
        if (wait := _throttled_for(reply)) is not None:
            raise self.throttled(wait)
        if reply.status == 410:  # a deleted issue
            raise NotFound
        super().check(reply)

    def judge(self, reply: Reply, usual: Written) -> Written:
        if (wait := _throttled_for(reply)) is not None:
            detail = f"GitHub asked to be called less often ({reply.status})."
            return replace(usual, outcome=Outcome.NOT_APPLIED, detail=detail, retryable=True, retry_after=wait)
        if reply.status == 404:
            return replace(usual, detail="GitHub has no such record, or the token may not change it (404).")
        return usual

    @reads("/people/{login}")
    def person(self, talk: Conversation, login: str) -> Record:
        if login.lower() not in self._settings.people:
            raise NotFound
        return {"login": login.lower(), "email": self._settings.people[login.lower()]}

    @reads("/pulls")
    def open_pulls(self, talk: Conversation, waiting: bool = False) -> Record:
        pulls = [
            self._pull(talk, repo, found)
            for repo in self._settings.repositories
            for found in self._list(talk, repo, "/pulls", state="open", direction="asc")
            if not waiting or records.is_up_for_review(found)
        ]
        return {"pulls": [each for each in pulls if not waiting or each["waiting_on"]]}

    @reads("/repos/{repo}/pulls/{number}")
    def pull(self, talk: Conversation, repo: str, number: int) -> Record:
        return self._pull(talk, repo.lower(), self._get(talk, repo, f"/pulls/{number}"))

    @reads("/repos/{repo}/issues/{number}")
    def issue(self, talk: Conversation, repo: str, number: int) -> Record:
        return records.issue(repo.lower(), self._get(talk, repo, f"/issues/{number}"))

    @writes("POST", "/repos/{repo}/issues")
    def open_issue(self, talk: Conversation, repo: str, body: Post) -> Written:
        sent = {"title": body.title, "body": records.marked(body.text, talk.key)}
        return talk.send("POST", f"{self._root(repo)}/issues", json=sent, result=lambda reply: _number(reply.json))

    @looks_up("/repos/{repo}/opened/{key}")
    def find_issue(self, talk: Conversation, repo: str, key: str) -> Record:
        own = self._list(talk, repo, "/issues", state="all", creator=self._own_login(talk))
        return _number(_first(each for each in own if records.key_of(each) == key))

    @reads("/repos/{repo}/issues/{number}/comments")
    def comments(self, talk: Conversation, repo: str, number: int) -> Record:
        found = self._list(talk, repo, f"/issues/{number}/comments")
        return {"comments": [records.comment(repo.lower(), each) for each in found]}

    @writes("POST", "/repos/{repo}/issues/{number}/comments")
    def add_comment(self, talk: Conversation, repo: str, number: int, body: Comment) -> Written:
        path, sent = f"{self._root(repo)}/issues/{number}/comments", {"body": records.marked(body.text, talk.key)}
        return talk.send("POST", path, json=sent, result=lambda reply: _id(reply.json))

    @looks_up("/repos/{repo}/issues/{number}/commented/{key}")
    def find_comment(self, talk: Conversation, repo: str, number: int, key: str) -> Record:
        found = self._list(talk, repo, f"/issues/{number}/comments")
        return _id(_first(each for each in found if records.key_of(each) == key and self._is_own(talk, each["user"])))

    @reads("/repos/{repo}/comments/{comment}")
    def comment(self, talk: Conversation, repo: str, comment: int) -> Record:
        return records.comment(repo.lower(), self._get(talk, repo, f"/issues/comments/{comment}"))

    @writes("PATCH", "/repos/{repo}/comments/{comment}")
    def edit_comment(self, talk: Conversation, repo: str, comment: int, body: Comment) -> Written:
        sent = {"body": records.marked(body.text, self._key_of_own_comment(talk, repo, comment))}
        path = f"{self._root(repo)}/issues/comments/{comment}"
        return talk.send("PATCH", path, json=sent, result=lambda _: {"id": comment})

    @writes("DELETE", "/repos/{repo}/comments/{comment}")
    def delete_comment(self, talk: Conversation, repo: str, comment: int) -> Written:
        self._key_of_own_comment(talk, repo, comment)
        return talk.send("DELETE", f"{self._root(repo)}/issues/comments/{comment}", result=lambda _: {"id": comment})

    @reads("/repos/{repo}/tags/{tag}")
    def tag(self, talk: Conversation, repo: str, tag: str) -> Record:
        named = {"repo": repo.lower(), "name": tag, "sha": self._sha(talk, repo, tag)}
        try:
            return named | records.release(self._published(talk, repo, tag))
        except NotFound:
            return named | records.release(None)

    @writes("POST", "/repos/{repo}/tags/{tag}/release")
    def publish(self, talk: Conversation, repo: str, tag: str, body: Post) -> Written:
        # Given a tag that doesn't exist, GitHub would make one at whatever the default branch holds by then.
        self._sha(talk, repo, tag)
        sent = {"tag_name": tag, "name": body.title, "body": records.marked(body.text, talk.key)}
        return talk.send("POST", f"{self._root(repo)}/releases", json=sent, result=lambda reply: _id(reply.json))

    @looks_up("/repos/{repo}/published/{key}")
    def find_release(self, talk: Conversation, repo: str, key: str) -> Record:
        found = self._list(talk, repo, "/releases")
        return _id(_first(each for each in found if records.key_of(each) == key and self._is_own(talk, each["author"])))

    @writes("DELETE", "/repos/{repo}/tags/{tag}/release")
    def unpublish(self, talk: Conversation, repo: str, tag: str) -> Written:
        """It becomes a draft, so its notes and files are kept."""
        release = self._published(talk, repo, tag)
        path = f"{self._root(repo)}/releases/{segment(release['id'])}"
        return talk.send("PATCH", path, json={"draft": True, "tag_name": tag}, result=lambda _: _id(release))

    def lists(self, method: str, path: str) -> bool:
        return method == "POST"

    def effects(self, since: datetime, until: datetime) -> Reading:
        def made(talk: Conversation) -> Iterator[Effect]:
            changed, own = since.isoformat(timespec="seconds"), self._own_login(talk)
            for repo in self._settings.repositories:
                for each in self._list(talk, repo, "/issues/comments", since=changed):
                    yield _effect(each, own, each["created_at"], f"A comment in {repo}")
                for each in self._list(talk, repo, "/issues", state="all", since=changed):
                    yield _effect(each, own, each["created_at"], f"{repo}#{each['number']}")
                for each in self._list(talk, repo, "/releases"):
                    at = each["published_at"] or each["created_at"]
                    yield replace(
                        _effect(each, own, at, f"Release {each['tag_name']} of {repo}"), stands=not each["draft"]
                    )

        return self.reading(lambda talk: [each for each in made(talk) if since <= each.at < until])

    def _pull(self, talk: Conversation, repo: str, found: Record) -> Record:
        number = segment(found["number"])
        reviews = list(self._list(talk, repo, f"/pulls/{number}/reviews"))
        history = list(self._list(talk, repo, f"/issues/{number}/events")) if found["requested_reviewers"] else []
        return records.pull(repo, found, reviews, history, self._settings.people)

    def _sha(self, talk: Conversation, repo: str, tag: str) -> str:
        return self._get(talk, repo, f"/git/ref/tags/{segment(tag)}")["object"]["sha"]

    def _published(self, talk: Conversation, repo: str, tag: str) -> Record:
        return talk.get(f"{self._root(repo)}/releases/tags/{segment(tag)}")

    def _key_of_own_comment(self, talk: Conversation, repo: str, comment: int) -> str:
        found = self._get(talk, repo, f"/issues/comments/{comment}")
        if not (key := records.key_of(found)) or not self._is_own(talk, found["user"]):
            raise Trouble("Sayso changes only comments that it wrote.")
        return key

    def _own_login(self, talk: Conversation) -> str:
        return talk.get("/user")["login"].lower()

    def _is_own(self, talk: Conversation, author: Record | None) -> bool:
        """Anyone can copy a marker."""
        return records.login_of(author) == self._own_login(talk)

    def _root(self, repo: str) -> str:
        if repo.lower() not in self._settings.repositories:
            raise NotFound("That is not one of this connection's repositories.")
        return f"/repos/{repo.lower()}"

    def _must_see(self, talk: Conversation, repo: str) -> None:
        try:
            talk.get(self._root(repo))
        except NotFound:
            raise Trouble(f"The token can't see {repo}, or it no longer exists (404).") from None

    def _ask(self, talk: Conversation, repo: str, path: str, **query: Any) -> Reply:
        """GitHub also answers 404 for what the token may not see, which must not pass for "it is not there"."""
        root = self._root(repo)
        try:
            return talk.ask("GET", root + path, query=query)
        except NotFound:
            self._must_see(talk, repo)
            raise

    def _get(self, talk: Conversation, repo: str, path: str) -> Record:
        return self._ask(talk, repo, path).json

    def _list(self, talk: Conversation, repo: str, path: str, **query: Any) -> Iterator[Record]:
        def fetch(cursor: int | None) -> tuple[list[Record], int | None]:
            page = cursor or 1
            reply = self._ask(talk, repo, path, **query, per_page=100, page=page)
            if not isinstance(reply.json, list):
                raise TypeError
            return reply.json, page + 1 if 'rel="next"' in reply.headers.get("Link", "") else None

        return talk.pages(fetch)


def _throttled_for(reply: Reply) -> timedelta | None:
    """A 403 is a rate limit only if its headers or its message say so."""
    if reply.status not in (403, 429):
        return None
    if (asked := wait_asked(reply.headers)) is not None:
        return asked
    reset = reply.headers.get("X-RateLimit-Reset", "")
    if reply.headers.get("X-RateLimit-Remaining") == "0" and reset.isdecimal():
        return wait_until(int(reset))
    return USUAL_WAIT if reply.status == 429 or "rate limit" in str(reply.json_if_any).lower() else None


def _first(found: Iterable[Record]) -> Record:
    for each in found:
        return each
    raise NotFound


def _id(found: Record) -> Record:
    return {"id": found["id"]}


def _number(found: Record) -> Record:
    return {"number": found["number"]}


def _effect(post: Record, own: str, at: str, summary: str) -> Effect:
    by_others = records.login_of(post.get("user") or post.get("author")) != own
    return Effect(str(post["id"]), records.key_of(post), datetime.fromisoformat(at), summary, by_others=by_others)
