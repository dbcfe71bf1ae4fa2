"""The operator's commands, run in this process to save starting Django for each."""

import json
import os
from contextlib import closing, redirect_stdout
from io import StringIO

from config import startup
from config.home import Home
from tests.fault_run.tenant import AGENT, LISTENER, OWNER, SLUG


class Commands:
    def __init__(self, cluster):
        os.environ |= cluster.environment
        startup.set_up_django(Home.from_environment())
        self._folder = cluster.folder

    def _run(self, *arguments):
        from django.core.management import call_command
        from django.db import connection

        try:
            with redirect_stdout(StringIO()) as said:
                call_command(*map(str, arguments))
            return said.getvalue().strip()
        finally:
            connection.close()  # Postgres may have crashed by the next

    def migrate(self):
        startup.migrate()

    def apply(self, file):
        path = self._folder / "tenant.json"
        path.write_text(json.dumps(file))
        self._run("apply", path)

    def tokens(self):
        return self._run("token", SLUG, "--agent", AGENT), self._run("token", SLUG, "--person", OWNER)

    def count_proposed_on_events(self):
        from django.db import connection

        from decisions.models import Decision

        with closing(connection):
            return Decision.objects.filter(agent__name=LISTENER).count()

    def owners_cookie(self):
        from django.conf import settings
        from django.contrib.auth import get_user_model
        from django.test import Client

        browser = Client()
        browser.force_login(get_user_model().objects.get(email=OWNER))
        return f"{settings.SESSION_COOKIE_NAME}={browser.cookies[settings.SESSION_COOKIE_NAME].value}"

    def export(self):
        """Whether `sayso verify` accepts the export, and the body of each receipt in it."""
        from receipts.verifier import command

        folder = self._folder / "export"
        self._run("export", SLUG, folder)
        with redirect_stdout(StringIO()):
            is_whole = command.main([str(folder)], os.environ["SAYSO_SIGNING_KEY"]) == 0
        with (folder / "receipts.jsonl").open() as lines:
            return is_whole, [json.loads(line)["body"] for line in lines]
