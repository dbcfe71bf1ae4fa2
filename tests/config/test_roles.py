"""The roles as separate commands, the way several machines run them."""

import json
import subprocess
from contextlib import ExitStack

from config.keys import KEYS
from tests.support.install import SAYSO, Install, until


def test_roles_start_together_on_an_empty_outside_database(postgres_url, redis_url, capfd):
    keys = {name: generate() for name, (_, generate) in KEYS.items()}
    with Install(DATABASE_URL=postgres_url, REDIS_URL=redis_url, **keys) as install, ExitStack() as stack:
        roles = []
        for role in (["web", "--port", str(install.port)], ["worker"], ["scheduler"]):
            roles.append(stack.enter_context(subprocess.Popen([*SAYSO, *role], env=install.environment)))
            stack.callback(roles[-1].terminate)

        until(lambda: install.health() == (200, "ok"), seconds=90)

        assert [role.poll() for role in roles] == [None, None, None]
        assert not (install.folder / "home").exists()
    logged = [json.loads(line)["message"] for line in capfd.readouterr().err.splitlines()]
    assert {f"The {role} role is starting." for role in ("web", "worker", "scheduler")} <= set(logged)
