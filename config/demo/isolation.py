"""Keeps `serve --demo` apart from a real install, and from the network."""

import os

from config.errors import SetupError
from config.home import Home
from config.keys import KEYS


def isolate_demo(host: str) -> None:
    """Rewrites the environment, which everything started afterwards follows."""
    if host not in ("127.0.0.1", "localhost", "::1"):
        raise SetupError("The demo stays on this machine; leave out --host.")
    if os.environ.get("DATABASE_URL"):
        raise SetupError("The demo keeps a database of its own; unset DATABASE_URL.")
    for name in (
        "REDIS_URL",
        "SAYSO_URL",
        "SAYSO_MAIL_URL",
        "SAYSO_CHECKPOINT_FOLDER",
        *KEYS,
        *(name for name in os.environ if name.startswith("SAYSO_OIDC_")),
    ):
        os.environ.pop(name, None)
    home = Home.from_environment().path / "demo"
    os.environ |= {"SAYSO_HOME": str(home), "SAYSO_DEMO": "true", "SAYSO_PRIVATE_HOSTS": "127.0.0.1"}
