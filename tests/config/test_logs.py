"""The log is JSON, and says where a thing failed without saying whose it was."""

import io
import json
import logging
import subprocess
import sys

import pytest
from django.db import IntegrityError, connection

from config import logs
from config.celery import app
from tests.support.install import until

PRIVATE = "Ada Quill"


@pytest.fixture
def logged():
    """Returns the lines that the product's own formatter has written."""
    handler = logging.StreamHandler(stream := io.StringIO())
    handler.setFormatter(logging.getLogger().handlers[0].formatter)
    logging.getLogger().addHandler(handler)
    yield lambda: entries(stream.getvalue())
    logging.getLogger().removeHandler(handler)


def entries(text):
    assert PRIVATE not in text and "ada@" not in text
    return [json.loads(line) for line in text.splitlines()]


def fail_in_the_database(*_, **__):
    with connection.cursor() as cursor:
        cursor.execute("SELECT %s::int", [PRIVATE])


def test_a_page_that_fails_is_named_by_its_route_and_not_its_path(db, client, logged, caplog, monkeypatch):
    monkeypatch.setattr("org.first_owner.accepts", fail_in_the_database)
    client.raise_request_exception = False

    assert client.get("/setup/one-time-link").status_code == 500

    [entry] = logged()
    assert (entry["level"], entry["error"], entry["route"][:8]) == ("ERROR", "DataError", "/setup/<")
    assert "fail_in_the_database" in entry["traceback"] and "after InvalidTextRepresentation" in entry["traceback"]
    assert "one-time-link" not in str(entry)
    assert PRIVATE in caplog.text and "one-time-link" in caplog.text  # as a plain formatter would have it


def test_a_task_that_fails_is_logged_without_its_error_message(logged, caplog, monkeypatch):
    monkeypatch.setattr("config.celery.close_old_connections", lambda: None)

    @app.task(shared=False)
    def fail():
        int(PRIVATE)

    fail.apply(throw=False)

    assert [entry["error"] for entry in logged()] == ["ValueError"]
    assert PRIVATE in caplog.text


def test_other_libraries_keep_only_their_templates_and_nobody_an_email_address(logged):
    logging.getLogger("urllib3").warning("Retrying %s", PRIVATE)
    logging.getLogger("organizer").warning(f"Retrying {PRIVATE}")
    logging.getLogger("_granian").error(f"It raised\nValueError: {PRIVATE}")
    logging.getLogger("inbox.audit").warning("Mail to %s failed\ntwice.", "ada@acme.test")

    messages = [entry["message"] for entry in logged()]
    assert messages == ["Retrying %s", logs.WITHHELD, "It raised", "Mail to …@… failed\ntwice."]


def test_warnings_and_errors_that_nothing_catches_go_the_same_way(tmp_path):
    script = tmp_path / "role.py"
    script.write_text(
        "import sys, threading, warnings, config.logs\n"
        "config.logs.take_over()\n"
        "warnings.warn(sys.argv[1])\n"
        "(thread := threading.Thread(target=int, args=sys.argv[1:])).start()\n"
        "thread.join()\n"
        "{}[sys.argv[1]]\n"
    )

    done = subprocess.run([sys.executable, script, PRIVATE], capture_output=True, text=True)

    assert [entry.get("error") for entry in entries(done.stderr)] == [None, "ValueError", "KeyError"]
    assert done.returncode == 1


def test_the_embedded_postgres_logs_neither_a_failed_statement_nor_its_row(db, sayso_home):
    with pytest.raises(IntegrityError, match="Bob Ink"), connection.cursor() as cursor:
        cursor.execute("CREATE TEMP TABLE twice (name text UNIQUE); INSERT INTO twice VALUES ('Bob Ink'), ('Bob Ink')")

    until(lambda: "twice_name_key" in (sayso_home.logs / "postgres.log").read_text())
    assert "Bob Ink" not in (sayso_home.logs / "postgres.log").read_text()
