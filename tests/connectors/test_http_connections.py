"""Deadlines, kept-alive sockets, TLS and the guard, each against a server of the test's own."""

import select
import socket
import ssl
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from connectors.http import channel as http
from connectors.http import pool
from connectors.interface import Found, Outcome, Request
from tests.connectors.scripted import ScriptedServer, reply, then_drip, then_hang_up

REFUND = Request("POST", "/refunds", {"cents": 1})


@pytest.fixture
def server(request, certificate, monkeypatch):
    tls = None
    if getattr(request, "param", "http") == "https":
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(certificate)
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    with ScriptedServer(tls) as server:
        yield server


both_schemes = pytest.mark.parametrize("server", ["http", "https"], indirect=True)
over_tls = pytest.mark.parametrize("server", ["https"], indirect=True)


@pytest.fixture
def shop_url(server, monkeypatch):
    """The server's address under a name, with no real DNS behind it."""
    found = socket.getaddrinfo("127.0.0.1", server.port, type=socket.SOCK_STREAM)
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: found)
    return server.url.replace("127.0.0.1", "shop.test")


def connections_used(server):
    return [arrival.connection for arrival in server.arrivals]


@both_schemes
@pytest.mark.parametrize(
    ("sent", "outcome"),
    [(b"HTTP/1.1 200 OK\r\nX-Slow: ", Outcome.UNKNOWN), (reply(200, b"", Content_Length=999), Outcome.APPLIED)],
    ids=["headers", "body"],
)
def test_a_provider_that_drips_is_cut_off_at_the_deadline(server, connect, sent, outcome):
    server.answer(then_drip(sent), then_drip(sent))
    connector = connect(timeout="PT0.5S")
    started = time.monotonic()

    written, reading = connector.write(REFUND, key="k"), connector.read("/a")

    assert 1 <= time.monotonic() - started < 3
    assert written.outcome is outcome
    assert "in time" in reading.reason and reading.outage


@pytest.mark.parametrize(("scheme", "outcome"), [("http", Outcome.UNKNOWN), ("https", Outcome.NOT_APPLIED)])
def test_a_provider_that_takes_nothing_in_is_given_up_on(connect, scheme, outcome):
    with socket.create_server(("127.0.0.1", 0)) as deaf:
        connector = connect(base_url=f"{scheme}://127.0.0.1:{deaf.getsockname()[1]}", timeout="PT0.5S")
        started = time.monotonic()

        written = connector.write(Request("POST", "/a", "a" * 2**24), key="k")

    assert time.monotonic() - started < 2
    assert written.outcome is outcome


def test_the_deadline_covers_dns(connect, monkeypatch):
    done = threading.Event()
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: done.wait(10))

    written = connect(base_url="http://shop.test", timeout="PT0.1S").write(REFUND, key="k")

    done.set()
    assert (written.outcome, written.retryable) == (Outcome.NOT_APPLIED, True)
    assert "could not be resolved" in written.detail


@both_schemes
def test_calls_share_a_socket_and_each_has_its_own_deadline(server, connect, monkeypatch):
    monkeypatch.setattr(http, "WRITE_MAX_IDLE_S", 30)
    connector = connect(timeout="PT0.5S")
    connector.read("/a")
    time.sleep(0.6)

    assert connector.write(REFUND, key="k").outcome is Outcome.APPLIED
    assert connections_used(server) == [1, 1]


def test_a_write_avoids_a_socket_that_has_been_idle(server, connect):
    connector = connect()
    connector.read("/a")
    time.sleep(http.WRITE_MAX_IDLE_S)

    connector.write(REFUND, key="k")

    assert connections_used(server) == [1, 2]


@both_schemes
def test_a_write_avoids_a_socket_that_the_provider_has_closed(server, connect):
    connector = connect()
    connector.read("/a")
    server.hang_up()

    assert connector.write(REFUND, key="k").outcome is Outcome.APPLIED


def test_a_read_on_a_stale_socket_is_tried_again_on_a_fresh_one(server, connect):
    server.answer(reply(), then_hang_up(), reply(200, b"2"))
    connector = connect()
    connector.read("/a")

    assert connector.read("/a") == Found(2)
    assert connections_used(server) == [1, 1, 2]


@pytest.mark.parametrize("unfinished", [b"", reply(103, b""), reply(200, b"", Content_Length=1)])
def test_a_late_answer_is_never_taken_for_the_next_calls(server, connect, unfinished):
    server.answer(unfinished)
    connector = connect(timeout="PT0.3S")

    connector.write(REFUND, key="k"), connector.write(REFUND, key="k")

    assert connections_used(server) == [1, 2]


def test_sixty_four_calls_run_at_once(server, connect):
    all_arrived = threading.Barrier(64, timeout=9)
    server.answer(*[lambda sock: (all_arrived.wait(), sock.sendall(reply()))] * 64)
    connector = connect()

    with ThreadPoolExecutor(64) as threads:
        assert list(threads.map(connector.read, ["/a"] * 64)) == [Found({})] * 64


def test_a_write_that_gets_no_turn_is_not_sent(server, connect, monkeypatch):
    monkeypatch.setattr(pool, "MAX_CALLS", 1)
    arrived = threading.Event()
    server.answer(lambda _: arrived.set())
    connector = connect(timeout="PT2S")

    with ThreadPoolExecutor(1) as threads:
        threads.submit(connector.read, "/a")
        arrived.wait(2)
        written = connector.write(REFUND, key="k")

    assert (written.outcome, written.retryable) == (Outcome.NOT_APPLIED, True)
    assert len(server.arrivals) == 1


@over_tls
def test_an_untrusted_certificate_stops_the_write(server, connect, monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE")

    written = connect().write(REFUND, key="k")

    assert (written.outcome, written.retryable, server.arrivals) == (Outcome.NOT_APPLIED, True, [])
    assert "certificate of 127.0.0.1 was not accepted" in written.detail


@over_tls
def test_a_certificate_for_another_name_stops_the_write(server, connect, shop_url):
    written = connect(base_url=shop_url).write(REFUND, key="k")

    assert (written.outcome, server.arrivals) == (Outcome.NOT_APPLIED, [])
    assert "mismatch" in written.detail


@pytest.mark.parametrize("host", ["127.0.0.1", "shop.test"])
def test_an_unlisted_private_address_is_refused_before_connecting(server, connect, shop_url, host):
    connector = connect(base_url=f"http://{host}:{server.port}", private_hosts=["other.test"])

    written, reading = connector.write(REFUND, key="k"), connector.read("/a")

    assert (written.outcome, written.retryable, written.outage) == (Outcome.NOT_APPLIED, False, False)
    assert "SAYSO_PRIVATE_HOSTS" in written.detail
    assert (reading.reason, reading.outage) == (written.detail, False)
    assert not server.sockets


@pytest.mark.parametrize("listed", ["shop.test", "127.0.0.1"])
def test_a_listed_name_or_address_is_reached(connect, shop_url, listed):
    assert connect(base_url=shop_url, private_hosts=[listed]).read("/a") == Found({})


def test_the_address_that_was_judged_is_the_one_connected_to(server, connect, monkeypatch):
    answers = [socket.getaddrinfo("127.0.0.1", server.port, type=socket.SOCK_STREAM), []]
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: answers.pop(0))

    assert connect(base_url=f"http://shop.test:{server.port}").read("/a") == Found({})
    assert answers == [[]]


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
def test_a_redirect_reaches_nothing_even_on_a_listed_host(server, connect, status):
    with ScriptedServer() as inside:
        server.answer(*[reply(status, Location=inside.url)] * 2)

        written, reading = connect().write(REFUND, key="k"), connect().read("/a")

        assert (written.status, str(status) in reading.reason, inside.arrivals) == (status, True, [])


def test_a_name_that_later_resolves_to_an_unlisted_address_is_refused(server, connect, shop_url, monkeypatch):
    connector = connect(base_url=shop_url, private_hosts=["127.0.0.1"])
    server.answer(reply(200, b"{}", Connection="close"))
    assert connector.read("/a") == Found({})

    with socket.create_server(("127.0.0.2", 0)) as inside:
        moved = [(socket.AF_INET, socket.SOCK_STREAM, 6, "", inside.getsockname())]
        monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: moved)

        assert "SAYSO_PRIVATE_HOSTS" in connector.read("/a").reason
        assert select.select([inside], [], [], 0)[0] == []


def test_proxy_variables_are_ignored(server, connect, monkeypatch):
    with ScriptedServer() as proxy:
        for name in ("http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"):
            monkeypatch.setenv(name, proxy.url)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)

        connect().read("/a")

        assert (len(server.arrivals), proxy.sockets) == (1, [])
