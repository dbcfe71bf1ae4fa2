"""Times whatever can be read in a tenant: its pages, the API's reads and the commands that change nothing."""

import io
import tempfile
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from unittest import mock

from tests.benchmarks.timing import measure, timed

READERS = ("owner", "lead", "employee", "bot")  # each address is timed for the first that it answers
NOT_PAGES = ("/login", "/logout")
LISTS = [f"/api/v1/decisions?{query}" for query in ("closed=false", "state=failed_safe", "case=none", "action=none")]


def pages(desk, examples, is_wanted, requests):
    """The examples, and each route that takes no argument."""
    from django.test import Client
    from django.urls import get_resolver

    from tests.test_access import routes

    readers = {who: Client() if who == "bot" else desk.browser(who) for who in READERS}
    for who, reader in readers.items():
        reader.defaults["HTTP_AUTHORIZATION"] = f"Bearer {desk.token(who)}"
    plain = [f"/{route}" for route in routes(get_resolver()) if not {"<", "$", "^"} & set(route)]
    for name, address in ({each: each for each in plain + LISTS} | examples).items():
        if is_wanted(name) and not name.startswith(NOT_PAGES):
            tried = ["employee"] if name.startswith("/me") else READERS
            who = next((who for who in tried if readers[who].get(address).status_code == 200), None)
            assert who or name in plain, f"Nobody may read {name}"
            if who:
                yield name, measure(readers[who], address, requests, warm_up=False)
            # What a reviewer or an agent may see takes other queries.
            for other in ("lead", "bot") if who == "owner" else ():
                if readers[other].get(address).status_code == 200:
                    yield f"{name}, for {other}", measure(readers[other], address, requests, warm_up=False)


def commands(desk, is_wanted):
    """Once each, in this process, so without the time that any command takes to start."""
    from decisions.models import Decision

    slug, one = desk.slug, Decision.objects.filter(tenant=desk.tenant).exclude(precheck=None).latest("id").id
    with tempfile.NamedTemporaryFile(suffix=".yaml") as file:
        lines = {
            "dump": [slug],
            "apply": [file.name, "--check"],
            "token": [slug, "--list"],
            "receipts": [slug],
            "erase": [slug, "customer@example.com"],
            "hold": [slug],
            "replay": [slug, str(one)],
            "tools": [slug],
        }
        for name, arguments in lines.items():
            if is_wanted(f"sayso {name}"):
                if name == "apply":
                    Path(file.name).write_text(_output("dump", slug))
                yield f"sayso {name}", timed(partial(_output, name, *arguments), 1)


def _output(*line):
    from django.core.management import call_command

    with redirect_stdout(io.StringIO()) as printed, mock.patch("sys.stdin", io.StringIO()):  # so that nothing asks
        call_command(*line)
    return printed.getvalue()


def report(*columns):
    """Each column is timings by name. The slowest of the last come first."""
    figures = {"median": "median ms", "cpu": "CPU ms", "queries": "queries", "kilobytes": "KB sent"}
    print(f"{len(columns[-1]):<48}" + "".join(f"{title:>{10 * len(columns)}}" for title in figures.values()))
    for name in sorted(columns[-1], key=lambda name: -columns[-1][name].cpu):
        print(f"{name:48}" + "".join(f"{getattr(each[name], figure):10.0f}" for figure in figures for each in columns))
