"""A Valkey or Redis server. It carries wake-ups and rate limits, so nothing of it is saved."""

import secrets
import shutil
from pathlib import Path

import redis

from config.home import Home, write_private
from config.services import conda
from config.services.ports import LOOPBACK, free_port
from config.services.supervisor import Child, Supervisor

DOWNLOADED_MAJOR = 9


def start(home: Home, supervisor: Supervisor) -> str:
    """Start a server and return its URL."""
    port, password = free_port(), secrets.token_hex()
    # In a file, because anyone can read a command line.
    settings = home.path / "redis.conf"
    write_private(settings, f'bind {LOOPBACK}\nport {port}\nrequirepass {password}\nsave ""\n')
    child = Child("Redis", [_program(), settings], log=home.logs / "redis.log", popen_options={"cwd": home.path})
    supervisor.start(child)
    url = f"redis://:{password}@{LOOPBACK}:{port}/0"
    supervisor.wait_until(lambda: _answers(url), child)
    return url


def _program() -> Path:
    if found := shutil.which("valkey-server") or shutil.which("redis-server"):
        return Path(found).absolute()
    by_hand = "install a server with `apt install redis-server` or `brew install valkey`"
    return conda.installed("valkey-server", DOWNLOADED_MAJOR, by_hand=by_hand) / "valkey-server"


def _answers(url: str) -> bool:
    try:
        with redis.Redis.from_url(url, socket_timeout=1) as client:
            return bool(client.ping())
    except redis.RedisError:
        return False
