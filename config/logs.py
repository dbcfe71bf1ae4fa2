"""The log: a JSON object a line, or plain text on a terminal. Neither holds a value from a request or a record."""

import json
import logging
import logging.config
import re
import sys
import threading
from datetime import UTC, datetime
from typing import Any

from decisions.logs import without_message

# Sayso's own messages quote no record, and the queue's can't, since a wake-up carries nothing.
OWN = ("config", "inbox", "decisions", "policy", "connectors", "receipts", "org")
QUEUE = ("celery.beat", "celery.worker.consumer", "kombu")
WITHHELD = "Its words are left out, since they may quote a record."
_EMAIL = re.compile(r"[\w.+'%-]{1,64}@[\w-]+(\.[\w-]+)+")

CONFIG: dict[str, Any] = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"private": {"()": "config.logs.Formatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "private"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    # A refused request is the caller's business.
    "loggers": {"django": {"handlers": [], "level": "ERROR"}, "config": {"level": "INFO"}},
}


class Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "message": _EMAIL.sub("…@…", _message(record)),
            "at": f"{record.filename}:{record.lineno}",
            "pid": record.process,
        }
        # Its pattern, since the path itself may hold a one-time link or an email address.
        if match := getattr(getattr(record, "request", None), "resolver_match", None):
            entry["route"] = f"/{match.route}"
        if record.exc_info and (error := record.exc_info[1]):
            entry |= {"error": type(error).__name__, "traceback": _traceback(error)}
        if not sys.stderr.isatty():
            return json.dumps(entry)
        return f"{'{time} {level} {logger}: {message}'.format(**entry)}\n{entry.get('traceback', '')}".rstrip()


def _message(record: logging.LogRecord) -> str:
    """Of another library, only the words that are in its source: a template, with the blanks left unfilled."""
    if f"{record.name}.".startswith(tuple(f"{name}." for name in (*OWN, *QUEUE))):
        return record.getMessage()
    if record.name == "django.request":
        return "A request failed."
    if record.name == "_granian":  # a traceback follows its first line
        return record.getMessage().partition("\n")[0]
    return record.msg if record.args and isinstance(record.msg, str) and record.msg != "%s" else WITHHELD


def _traceback(error: BaseException) -> str:
    causes = [error]
    while (cause := causes[-1].__cause__ or causes[-1].__context__) and cause not in causes:
        causes.append(cause)
    return f"Traceback of {'after '.join(map(without_message, causes))}"


def take_over() -> None:
    """For a process that serves. Python would print a warning, or an error that nothing caught, with its message."""

    def uncaught(error: BaseException | None) -> None:
        if not isinstance(error, SystemExit):
            logging.getLogger(__name__).error("An error was not caught.", exc_info=error)

    logging.config.dictConfig(CONFIG)
    logging.captureWarnings(True)
    sys.excepthook = lambda _, error, __: uncaught(error)
    sys.unraisablehook = lambda raised: uncaught(raised.exc_value)
    threading.excepthook = lambda raised: uncaught(raised.exc_value)
