"""What the API lately refused each agent, for /connect. It lives in Redis, and losing it costs nothing."""

import logging
import re
import threading
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cache
from queue import Full, Queue
from typing import NamedTuple
from uuid import UUID

import orjson
import redis
from django.conf import settings
from django.utils import timezone

from policy import masks

MOST_KEPT = 20  # of one agent
KEPT_FOR = timedelta(days=1)
MOST_UNWRITTEN = 200
LONGEST_TEXT = 1_000
_SECRET = re.compile(r"(sayso_[0-9a-f]{12})_[0-9a-f]+")

log = logging.getLogger(__name__)


class Refused(NamedTuple):
    agent_id: UUID
    at: datetime
    call: str
    status: int
    detail: str


class Unreadable(Exception):
    pass


_unwritten: Queue[Refused] = Queue(MOST_UNWRITTEN)
_started = threading.Lock()


def note(agent_id: UUID, call: str, status: int, detail: str) -> None:
    """Returns at once. When Redis can't keep up, it is dropped."""
    with suppress(Full):
        # With room to spare, so that the final cut comes after masking.
        _unwritten.put_nowait(Refused(agent_id, timezone.now(), call, status, detail[: 4 * LONGEST_TEXT]))
    if _started.acquire(blocking=False):
        threading.Thread(target=_keep_writing, name="refusals", daemon=True).start()


def of(agent_ids: Sequence[UUID], now: datetime) -> list[Refused]:
    try:
        with _client(settings.REDIS_URL).pipeline(transaction=False) as commands:
            for agent_id in agent_ids:
                commands.zrangebyscore(_key(agent_id), (now - KEPT_FOR).timestamp(), "+inf", withscores=True)
            lists = commands.execute()
    except redis.RedisError:
        raise Unreadable from None
    return [
        Refused(agent_id, datetime.fromtimestamp(at, UTC), *orjson.loads(member))
        for agent_id, members in zip(agent_ids, lists, strict=True)
        for member, at in members
    ]


def discard(agent_ids: Sequence[UUID]) -> None:
    if agent_ids:
        _client(settings.REDIS_URL).delete(*map(_key, agent_ids))


def masked(text: str) -> str:
    return masks.masked_text(_SECRET.sub(rf"\1_{masks.HIDDEN}", text))[:LONGEST_TEXT]


def _keep_writing() -> None:
    while True:
        try:
            _write(_unwritten.get())
        except Exception as error:
            log.warning("A refusal was not kept for /connect (%s).", type(error).__name__)
        _unwritten.task_done()


def _write(refused: Refused) -> None:
    """A sorted set, so that an agent that repeats one mistake does not push out its others."""
    key, member = _key(refused.agent_id), orjson.dumps([masked(refused.call), refused.status, masked(refused.detail)])
    with _client(settings.REDIS_URL).pipeline() as commands:
        commands.zadd(key, {member: refused.at.timestamp()})
        commands.zremrangebyscore(key, "-inf", (refused.at - KEPT_FOR).timestamp())
        commands.zremrangebyrank(key, 0, -MOST_KEPT - 1)
        commands.expire(key, KEPT_FOR)
        commands.execute()


def _key(agent_id: UUID) -> str:
    return f"sayso:refusals:{agent_id}"


@cache
def _client(url: str) -> redis.Redis:
    return redis.Redis.from_url(url, socket_connect_timeout=1, socket_timeout=2)
