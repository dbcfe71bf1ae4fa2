"""What each answer of a server proves, and how a program is kept."""

import subprocess
import sys
from pathlib import Path
from uuid import uuid4

import pytest

from connectors import registry
from connectors.guard import Guard
from connectors.interface import Found, Outcome, Unreadable
from connectors.mcp.connector import McpConnector
from connectors.mcp.tools import call_of
from tests.gateway.scripted import PAID, PAY
from tests.gateway.shop import HttpShop
from tests.support import processes
from tests.support.install import until

UNRULY = {"kind": "mcp", "command": sys.executable, "args": ["-I", str(Path(__file__).with_name("unruly.py"))]}
ERROR = {"result": {"content": [], "isError": True}}
STREAM = {"Content_Type": "text/event-stream"}


@pytest.fixture
def connect():
    made = []

    def connector(entry, hosts=("127.0.0.1",), **settings):
        made.append(McpConnector(registry.parse_settings(entry | settings), Guard.allowing(hosts)))
        return made[-1]

    yield connector
    for each in made:
        each.close()


def write(connector, tool, **arguments):
    return connector.write(call_of(tool, None, arguments), key="key")


def stream_that_stays_open(handler):
    handler.send(200, b": ping\r\n\r\ndata: " + handler.wrapped(PAID) + b"\r\n\r\n", **STREAM)
    handler.rfile.read(1)


def error(code, status=200):
    return lambda handler: handler.reply({"error": {"code": code, "message": "No."}}, status)


ANSWERS = {
    "a result": (lambda handler: handler.reply(PAID), Outcome.APPLIED),
    "a stream that stays open": (stream_that_stays_open, Outcome.APPLIED),
    "401": (lambda handler: handler.send(401), Outcome.NOT_APPLIED),
    "a header mismatch": (error(-32020, 400), Outcome.NOT_APPLIED),
    "isError": (lambda handler: handler.reply(ERROR), Outcome.UNKNOWN),
    "invalid params": (error(-32602), Outcome.UNKNOWN),
    "a missing capability": (error(-32021, 400), Outcome.UNKNOWN),
    "a question": (lambda handler: handler.reply({"result": {"resultType": "input_required"}}), Outcome.UNKNOWN),
    "another's answer": (lambda handler: handler.reply(PAID | {"id": "other"}), Outcome.UNKNOWN),
    "202": (lambda handler: handler.send(202), Outcome.UNKNOWN),
    "500": (lambda handler: handler.send(500), Outcome.UNKNOWN),
    "a redirect": (lambda handler: handler.send(307, Location=handler.server.url), Outcome.UNKNOWN),
    "a hang-up": (lambda handler: None, Outcome.UNKNOWN),
    "a stream cut short": (lambda handler: handler.send(200, b"id: 1\ndata:\n\n", **STREAM), Outcome.UNKNOWN),
    "too much": (lambda handler: handler.reply(PAID | {"more": "x" * 6 * 2**20}), Outcome.UNKNOWN),
}


@pytest.mark.parametrize(("answer", "outcome"), ANSWERS.values(), ids=ANSWERS)
def test_a_call_is_sent_once_and_only_proof_makes_it_not_applied(connect, scripted, answer, outcome):
    scripted.answer = answer

    written = write(connect(scripted.entry), "pay", cents=5)

    assert (written.outcome, scripted.calls) == (outcome, [{"name": "pay", "arguments": {"cents": 5}}])


def test_an_admin_can_vouch_that_a_tools_errors_change_nothing(connect, scripted):
    scripted.answer = lambda handler: handler.reply(ERROR)

    assert write(connect(scripted.entry, fails_cleanly=["p*"]), "pay").outcome == Outcome.NOT_APPLIED


def test_a_name_that_resolves_to_a_private_address_is_never_connected_to(connect, scripted):
    written = write(connect(scripted.entry, hosts=(), url=scripted.url.replace("127.0.0.1", "localhost")), "pay")

    assert (written.outcome, written.retryable, scripted.requests) == (Outcome.NOT_APPLIED, False, 0)
    assert "SAYSO_PRIVATE_HOSTS" in written.detail


def test_too_many_tools_are_refused(connect, scripted):
    scripted.tools = [PAY | {"name": f"tool{number}"} for number in range(501)]

    assert "more than 500 tools" in connect(scripted.entry).tools().reason


def test_a_read_gives_numbers_as_numbers_and_takes_no_error_for_a_missing_record(connect, scripted):
    connector = connect(scripted.entry)
    scripted.answer = lambda handler: handler.reply({"result": {"content": [{"type": "text", "text": '{"a": 1}'}]}})

    assert connector.read("/pay?cents=5&note=5%265") == Found({"a": 1})
    assert scripted.calls[0]["arguments"] == {"cents": 5, "note": "5&5"}
    scripted.answer = lambda handler: handler.reply(ERROR)
    assert isinstance(connector.read("/pay"), Unreadable)


def test_a_server_with_no_handshake_is_reached(connect, ledger):
    order = uuid4().hex
    with HttpShop(ledger, stateless_only=True) as shop:
        written = write(connect(shop.entry), "refund", order_id=order, cents=5)

    assert (written.outcome, ledger.paid(order)) == (Outcome.APPLIED, [5])


def test_a_session_that_the_server_forgot_is_replaced(connect, http_shop):
    connector = connect(http_shop.entry)
    before = connector.tools()
    http_shop.server.session_manager._server_instances.clear()

    assert connector.tools() == before
    assert [tool.name for tool in before] == ["refund", "get_order"]


def test_a_program_gets_none_of_saysos_environment_and_cannot_echo_its_own_secrets(connect):
    seen = connect(UNRULY, env={"SHOP_TOKEN": "a-long-secret"}).read("/about").value["env"]

    assert seen["SHOP_TOKEN"] == "[redacted]"
    assert not [name for name in seen if name.startswith(("SAYSO_", "DATABASE_", "REDIS_", "PYTHON", "DJANGO_"))]


def test_a_program_is_reused_and_started_again_when_it_dies(connect):
    connector = connect(UNRULY)
    first = connector.read("/about").value["pid"]

    assert write(connector, "nan").outcome == Outcome.UNKNOWN
    assert connector.read("/about").value["pid"] == first
    assert write(connector, "die").outcome == Outcome.UNKNOWN
    assert connector.read("/about").value["pid"] != first


def test_a_programs_last_words_are_logged_only_if_it_has_had_no_call(connect, caplog):
    connect(UNRULY, args=["-I", "-c", "exit('No token is set.')"]).tools()
    write(connect(UNRULY), "die", name="Ada Quill")

    until(lambda: "No token is set." in caplog.text and "are left out" in caplog.text)
    assert "Ada Quill" not in caplog.text


def test_a_call_that_a_program_never_answers_is_unknown(connect):
    connector = connect(UNRULY, timeout="PT1S")
    until(lambda: isinstance(connector.tools(), list))

    assert write(connector, "hang").outcome == Outcome.UNKNOWN


def test_a_program_that_is_not_there_has_run_nothing(connect):
    written = write(connect(UNRULY, command="/nonexistent"), "about")

    assert (written.outcome, written.detail) == (
        Outcome.NOT_APPLIED,
        "The program could not be started: No such file or directory.",
    )


def test_a_program_does_not_outlive_a_sayso_that_is_killed():
    script = f"""
from connectors.mcp.connector import Guard, McpConnector, McpSettings
connector = McpConnector(McpSettings(**{UNRULY!r}), Guard.allowing([]))
print(connector.read("/about").value["pid"], flush=True)
input()
"""
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as sayso:
        program = int(sayso.stdout.readline())
        assert processes.survivors([program])
        sayso.kill()

    until(lambda: not processes.survivors([program]))
