import socket
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from connectors.interface import Outcome, Request
from tests.connectors.scripted import reply, then_hang_up

REFUND = Request("POST", "/refunds", {"cents": 1})


def test_the_request_arrives_as_it_was_given(server, connect):
    connector = connect(
        base_url=f"{server.url}/v1/",
        headers={"Authorization": "Bearer token", "accept": "application/vnd.shop+json"},
        idempotency={"header": "X-Once", "lasts": "P1D"},
    )

    connector.write(Request("PATCH", "/orders/%23W1%2f%C3%A9/../x?a[]=%20&b=|", {"to": "Zoë"}), key="key-1")

    (arrival,) = server.arrivals
    assert arrival.line == "PATCH /v1/orders/%23W1%2f%C3%A9/../x?a[]=%20&b=| HTTP/1.1"
    assert arrival.body == '{"to":"Zoë"}'.encode()
    assert sorted(arrival.headers.items()) == [
        ("Accept-Encoding", "identity"),
        ("Authorization", "Bearer token"),
        ("Content-Length", "13"),
        ("Content-Type", "application/json"),
        ("Host", f"127.0.0.1:{server.port}"),
        ("User-Agent", "Sayso"),
        ("X-Once", "key-1"),
        ("accept", "application/vnd.shop+json"),
    ]


@pytest.mark.parametrize(
    ("statuses", "outcome", "retryable", "outage"),
    [
        ([200, 201, 204, 299], Outcome.APPLIED, False, False),
        ([202], Outcome.PENDING, False, False),
        ([400, 401, 403, 404, 422, 499], Outcome.NOT_APPLIED, False, False),
        ([408, 429], Outcome.NOT_APPLIED, True, False),
        ([103, 301, 303, 307, 308, 409], Outcome.UNKNOWN, False, False),
        ([500, 502, 503, 504], Outcome.UNKNOWN, False, True),
    ],
)
def test_the_status_decides_the_outcome(server, connect, statuses, outcome, retryable, outage):
    connector = connect()
    for status in statuses:
        server.answer(reply(status, b"", Location="/elsewhere", Retry_After=0))

        written = connector.write(REFUND, key="k")

        assert (written.status, written.outcome) == (status, outcome)
        assert (written.retryable, written.outage) == (retryable, outage)
    assert len(server.arrivals) == len(statuses)


@pytest.mark.parametrize(
    ("header", "wait"),
    [
        ("7", timedelta(seconds=7)),
        ("Wed, 21 Oct 2015 07:28:00 GMT", timedelta(0)),
        ("9" * 400, timedelta(hours=6)),
        ("9" * 5_000, None),
        ("Wed, 21 Oct 99999 07:28:00 GMT", None),
        ("-1", None),
        ("soon", None),
    ],
    ids=lambda value: str(value)[:20],
)
def test_retry_after_is_read_within_bounds(server, connect, header, wait):
    server.answer(reply(429, Retry_After=header))

    assert connect().write(REFUND, key="k").retry_after == wait


def test_retry_after_may_be_a_date(server, connect):
    in_a_minute = format_datetime(datetime.now(UTC) + timedelta(minutes=1), usegmt=True)
    server.answer(reply(429, Retry_After=in_a_minute))

    assert 50 < connect().write(REFUND, key="k").retry_after.total_seconds() <= 60


@pytest.mark.parametrize(
    "answer",
    [reply(200, b"<html>"), reply(200, b" " * 6 * 2**20), then_hang_up(reply(200, b"12", Content_Length=9))],
    ids=["not-json", "too-big", "lost"],
)
def test_a_success_stands_whatever_becomes_of_its_body(server, connect, answer):
    server.answer(answer)

    written = connect().write(REFUND, key="k")

    assert (written.outcome, written.reply) == (Outcome.APPLIED, None)


def test_an_answer_that_is_not_http_is_unknown(server, connect):
    server.answer(b"hello\r\n")

    assert connect().write(REFUND, key="k").outcome is Outcome.UNKNOWN


def test_a_write_that_cannot_connect_may_be_retried(connect):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))

        written = connect(base_url=f"http://127.0.0.1:{not_listening.getsockname()[1]}").write(REFUND, key="k")

    assert (written.outcome, written.retryable, written.outage) == (Outcome.NOT_APPLIED, True, True)


@pytest.mark.parametrize(
    ("request_", "key"),
    [
        (Request("POST", "refunds"), "k"),
        (Request("POST", "/a b"), "k"),
        (Request("POST", "/a\r\nX: 1"), "k"),
        (Request("POST", "/é"), "k"),
        (Request("POST", "/a#b"), "k"),
        (Request("PO ST", "/a"), "k"),
        (Request("POST", "/a", {"set": {1}}), "k"),
        (REFUND, "k\r\nX: 1"),
    ],
)
def test_a_request_that_cannot_be_written_is_not_sent(server, connect, request_, key):
    written = connect().write(request_, key=key)

    assert (written.outcome, written.retryable) == (Outcome.NOT_APPLIED, False)
    assert not server.sockets
