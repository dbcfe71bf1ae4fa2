import gzip
import logging
import tracemalloc
from base64 import b64encode

import orjson
import pytest

from connectors.http.exchange import MAX_REPLY_BYTES
from connectors.interface import Found, Missing, Request, Unreadable
from receipts.canonical import canonical
from tests.connectors.scripted import reply, then_hang_up


@pytest.mark.parametrize(
    ("answer", "value"),
    [
        (reply(200, '{"z": 5.0, "a": ["Zoë", null, true]}'.encode()), {"z": 5.0, "a": ["Zoë", None, True]}),
        (reply(204, b""), None),
        (reply(200, b"[9007199254740991, -9007199254740992]"), [2**53 - 1, "-9007199254740992"]),
        (reply(200, b"9" * 5_000), "9" * 5_000),
        (reply(200, rb'"\ud83d\ude00\u0000"'), "😀\ufffd"),
        (reply(200, gzip.compress(b"[1]"), Content_Encoding="gzip"), [1]),
        (b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\n[1\r\n1\r\n]\r\n0\r\n\r\n", [1]),
        (then_hang_up(b"HTTP/1.0 200 OK\r\n\r\n[1]"), [1]),
    ],
    ids=["json", "empty", "large", "huge", "escapes", "gzip", "chunked", "until-close"],
)
def test_what_is_found_can_be_hashed_and_stored(server, connect, answer, value):
    server.answer(answer)

    reading = connect().read("/a")

    assert repr(reading) == repr(Found(value))
    assert canonical(orjson.loads(orjson.dumps(reading.value))) == canonical(value)


UNREADABLE = {
    "html": (reply(200, b"<html>"), "not JSON", False),
    "latin-1": (reply(200, b'"\xe9"'), "not JSON", False),
    "surrogate": (reply(200, rb'["\ud800"]'), "not JSON", False),
    "surrogate-key": (reply(200, rb'{"\ud800": 1}'), "not JSON", False),
    "nan": (reply(200, b"[NaN]"), "NaN", False),
    "overflow": (reply(200, b"1e999"), "infinite", False),
    "deep": (reply(200, b"[" * 65 + b"]" * 65), "deeper than 64", False),
    "bottomless": (reply(200, b"[" * 100_000), "deeper than 64", False),
    "big": (reply(200, b" " * (MAX_REPLY_BYTES + 1)), "5 MiB", False),
    "bad-gzip": (reply(200, b"{}", Content_Encoding="gzip"), "decompressed", False),
    "redirect": (reply(302, Location="/b"), "302", False),
    "forbidden": (reply(403), "403", False),
    "throttled": (reply(429), "429", False),
    "down": (reply(503), "503", True),
    "cut-short": (then_hang_up(reply(200, b"12", Content_Length=3)), "broke", True),
    "dropped": (then_hang_up(), "broke", True),
}


@pytest.mark.parametrize(("answer", "reason", "outage"), UNREADABLE.values(), ids=UNREADABLE)
def test_an_answer_of_no_use_says_why(server, connect, answer, reason, outage):
    server.answer(answer)

    reading = connect().read("/a")

    assert reason in reading.reason
    assert reading.outage == outage
    assert len(server.arrivals) == 1


def test_a_small_reply_that_inflates_is_stopped_at_the_limit(server, connect):
    server.answer(reply(200, gzip.compress(b" " * 64 * 2**20), Content_Encoding="gzip"))
    connector = connect()

    tracemalloc.start()
    reading = connector.read("/a")
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()

    assert "5 MiB" in reading.reason
    assert peak_bytes < 3 * MAX_REPLY_BYTES


def test_a_lookup_goes_by_the_status_alone(server, connect):
    server.answer(reply(200, b"<html>"), reply(404, b"<html>"), reply(202))
    connector = connect()

    assert connector.look_up("/a") == Found(None)
    assert connector.look_up("/a") == Missing()
    assert connector.look_up("/a") == Unreadable("The provider answered 202.", outage=False)


@pytest.mark.parametrize(
    ("header", "echo"),
    [
        ("Bearer sk-live/123", '"sent Bearer sk-live/123"'),
        ("Bearer sk-live/123", r'{"sk-live\/123": ["\u0073k-live/123", "sk-live%2F123"]}'),
        ("Basic " + b64encode(b"user:sk-live/123").decode(), '"password sk-live/123"'),
        ("a=1; session=sk-live/123", '"session sk-live/123"'),
        ("123456789", "[123456789]"),
    ],
)
def test_an_echoed_secret_is_taken_out(server, connect, header, echo):
    server.answer(*[reply(status, echo.encode()) for status in (200, 200, 200, 401)])
    connector = connect(headers={"Authorization": header})
    request = Request("POST", "/a")

    results = [connector.read("/a"), connector.look_up("/a"), *(connector.write(request, key="k") for _ in "12")]

    for result in results:
        assert "[redacted]" in repr(result)
        assert "123" not in repr(result)


def test_a_short_or_descriptive_header_does_not_blank_out_records(server, connect):
    record = {"store": "uk", "placed": "2024-06-20"}
    server.answer(reply(200, orjson.dumps(record)), reply(401, b'"no key uk"'))
    connector = connect(headers={"X-Key": "uk", "Shop-Version": "2024-06-20"})

    assert connector.read("/a") == Found(record)
    assert connector.write(Request("POST", "/a"), key="k").reply == "no key [redacted]"


@pytest.mark.parametrize(
    "answer", [b"sk-live-123\r\n", b"HTTP/1.1 401 sk-live-123\r\nContent-Length: 0\r\nsk-live-123\r\n\r\n"]
)
def test_a_secret_in_a_malformed_answer_reaches_no_reason_or_log(server, connect, caplog, answer):
    caplog.set_level(logging.DEBUG)
    server.answer(answer)

    reading = connect(headers={"X-Key": "sk-live-123"}).read("/a")

    assert "sk-live" not in reading.reason + caplog.text
