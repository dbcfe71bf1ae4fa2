"""All that `serve` needs Django for. It has a process of its own, so that the supervisor stays small."""

import subprocess
import sys

from config import startup
from config.errors import SetupError
from config.home import Home
from config.services.supervisor import python_module


def prepare_database() -> str:
    """Migrates it. Returns the first owner's link, if the install is empty."""
    done = subprocess.run(python_module(__name__), stdout=subprocess.PIPE, text=True)
    if done.returncode:
        raise SetupError(done.stdout.strip() or "Sayso can't set up its tables; the cause is above.")
    return done.stdout.strip()


def _main() -> int:
    try:
        startup.set_up_django(Home.from_environment())
        startup.migrate()
    except SetupError as error:
        print(error)
        return 1
    from org import first_owner

    print(first_owner.link() or "")
    return 0


if __name__ == "__main__":
    sys.exit(_main())
