"""What the operator can put right gets one sentence, and never a traceback or a password."""

import os
import socket

import pytest

from config.services.ports import free_port
from tests.support.install import Install


def refusal(install, *arguments):
    done = install.run(*arguments, check=False)
    assert done.returncode != 0
    assert "Traceback" not in done.stderr
    assert "hunter2" not in done.stdout + done.stderr
    return done.stderr.splitlines()[-1]


def serve(*options, **environment):
    with Install(**environment) as install:
        return refusal(install, "serve", "--port", install.port, *options)


@pytest.fixture
def deaf_port():
    """Ours, so that no one else listens there, and it refuses connections."""
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield bound.getsockname()[1]


def test_busy_port():
    with socket.create_server(("127.0.0.1", 0), reuse_port=True) as busy:
        port = busy.getsockname()[1]
        assert f"can't listen on 127.0.0.1:{port}" in serve("--port", port)


def test_home_that_cannot_be_written(tmp_path):
    (tmp_path / "file").touch()
    assert "can't write to" in serve(SAYSO_HOME=str(tmp_path / "file/home"))


def test_private_home_is_never_loosened(tmp_path):
    tmp_path.chmod(0o700)
    with Install(SAYSO_HOME=str(tmp_path)) as install:
        if os.geteuid() == 0:
            assert "`nobody`, who can't enter" in refusal(install, "migrate")
        else:
            install.run("migrate")
    assert tmp_path.stat().st_mode & 0o777 == 0o700


def test_unreachable_database(deaf_port):
    assert "can't reach the database" in serve(DATABASE_URL=f"postgres://me:hunter2@127.0.0.1:{deaf_port}/sayso")


def test_unreachable_redis(deaf_port):
    assert "can't reach Redis" in serve(REDIS_URL=f"redis://:hunter2@127.0.0.1:{deaf_port}/0")


@pytest.mark.parametrize("ending", ["", "/sayso?colour=red", "x/sayso"])
def test_database_url_with_a_mistake(deaf_port, ending):
    assert serve(DATABASE_URL=f"postgres://me:hunter2@127.0.0.1:{deaf_port}{ending}").startswith("DATABASE_URL")


@pytest.mark.thorough
def test_redis_url_with_an_unknown_option(deaf_port):
    assert serve(REDIS_URL=f"redis://:hunter2@127.0.0.1:{deaf_port}/0?colour=red").startswith("REDIS_URL has an option")


@pytest.mark.parametrize(
    "name", ["DATABASE_URL", "REDIS_URL", "SAYSO_URL", "SAYSO_PROXY_COUNT", "SAYSO_SECRET_KEYS", "SAYSO_SIGNING_KEY"]
)
def test_malformed_setting_is_named(name):
    with Install(**{name: "hunter2"}) as install:
        assert refusal(install, "public_key").startswith(f"{name} must be")


def test_role_with_no_services():
    with Install() as install:
        assert "needs DATABASE_URL and REDIS_URL" in refusal(install, "web", "--port", free_port())


def test_commands_own_error(install):
    assert "no-such-tenant" in refusal(install, "token", "no-such-tenant", "--agent", "bot")


def test_demo_refuses_a_real_database(deaf_port):
    assert "unset DATABASE_URL" in serve("--demo", DATABASE_URL=f"postgres://me:hunter2@127.0.0.1:{deaf_port}/sayso")


def test_demo_refuses_another_address():
    assert "leave out --host" in serve("--demo", "--host", "127.0.0.2")


def test_verify_makes_no_home():
    with Install() as install:
        refusal(install, "verify", install.folder / "no-export")
        assert not (install.folder / "home").exists()
