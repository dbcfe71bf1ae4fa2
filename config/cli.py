"""The `sayso` command. Each branch imports what it needs, so that the quick commands stay quick."""

import argparse
import io
import os
import sys
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from config.errors import SetupError
from config.home import Home

# These are Django management commands, which read their own arguments.
MANAGED = {
    "apply": "make a tenant match a YAML or JSON file",
    "dump": "print a tenant as the file that apply reads",
    "token": "print, list, revoke or reinstate API tokens",
    "first_owner": "print the link that creates an empty install's first owner",
    "invite": "print a link with which a person sets their password",
    "clear_mfa": "remove a person's lost passkeys, authenticator app and recovery codes",
    "export": "sign a checkpoint and write a tenant's receipts",
    "receipts": "print a tenant's receipts, without personal values unless an incident allows them",
    "erase": "erase a person's values, after a preview",
    "hold": "place, list or release legal holds",
    "replay": "run stored pre-checks again, and fail if an answer differs",
    "tools": "show the tools of a tenant's MCP servers, and where each stands",
    "public_key": "print the key that checks this install's checkpoints",
    "migrate": "bring the database up to date",
    "makemigrations": "write migrations for changed models",
    "shell": "open Python, connected to the database",
}


def _port(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) < 65_536):
        raise argparse.ArgumentTypeError("a port is a number from 1 to 65535")
    return int(text)


def _moment(text: str) -> datetime:
    with suppress(ValueError):
        if (moment := datetime.fromisoformat(text)).tzinfo:
            return moment
    raise argparse.ArgumentTypeError("give a time with its zone, such as 2030-01-31T03:00Z")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="sayso", description="Agents ask. You decide. Sayso keeps the receipt.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    serve = commands.add_parser("serve", help="run everything on this machine")
    serve.add_argument("--demo", action="store_true", help="with two fictional organisations, in a home of its own")
    for listener in (serve, commands.add_parser("web", help="serve the pages and the API")):
        listener.add_argument("--host", default="127.0.0.1")
        listener.add_argument("--port", type=_port, default=8000)
    commands.add_parser("worker", help="run the pipeline")
    commands.add_parser("scheduler", help="start the sweep and the checkpoints on time")
    bridge = commands.add_parser("mcp", help="be an agent's stdio MCP server, given SAYSO_URL and SAYSO_TOKEN")
    bridge.add_argument("connection", nargs="?", help="offer only this one's tools, under their own names")
    bridge.add_argument("--wait", type=int, choices=range(61), metavar="SECONDS", help="before a call is pending")
    commands.add_parser("rotate_key", help="make a new key to sign checkpoints with")
    commands.add_parser("doctor", help="check the install, and say how to mend what is wrong")
    backup = commands.add_parser("backup", help="write the database and the keys to one private file")
    backup.add_argument("file", type=Path, metavar="FILE")
    restore = commands.add_parser("restore", help="load a backup into an empty install, which starts under HALT")
    source = restore.add_mutually_exclusive_group(required=True)
    source.add_argument("file", type=Path, nargs="?", metavar="FILE")
    source.add_argument("--as-of", type=_moment, metavar="TIME", help="the database was turned back by other means")
    for name, summary in {**MANAGED, "verify": "check an export, with no database"}.items():
        commands.add_parser(name, help=summary)
    return parser


def _verify(arguments: list[str]) -> int:
    from config.keys import signing_key_if_any
    from receipts.verifier import command

    return command.main(arguments, signing_key_if_any(Home.from_environment()))


def _run(arguments: list[str]) -> int:
    name = arguments[0] if arguments else ""
    if name == "verify":
        return _verify(arguments[1:])
    os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
    # It lets anyone in with no password, so nothing but `serve --demo` may set it.
    os.environ.pop("SAYSO_DEMO", None)
    if name in MANAGED:
        from config.one_off import run_managed

        run_managed(Home.from_environment(), name, arguments[1:])
        return 0
    given = _parser().parse_args(arguments)
    if given.command == "serve":
        from config.serve import serve

        serve(given.host, given.port, demo=given.demo)
    elif given.command == "rotate_key":
        from config.rotation import rotate_signing_key

        rotate_signing_key(Home.from_environment())
    elif given.command == "doctor":
        from config.doctor.command import doctor

        return doctor(Home.from_environment())
    elif given.command == "backup":
        from config.backup.taking import back_up

        back_up(Home.from_environment(), given.file)
    elif given.command == "restore":
        from config.backup.restoring import adopt, restore

        if given.as_of:
            adopt(Home.from_environment(), given.as_of)
        else:
            restore(Home.from_environment(), given.file)
    elif given.command == "mcp":
        from config import mcp_bridge

        mcp_bridge.run(given.connection, given.wait)
    else:
        from config.one_off import run_role

        run_role(Home.from_environment(), given.command, vars(given))
    return 0


def main() -> int:
    # Dumps and receipts are saved from here, and are read back as UTF-8 whatever the locale.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors=sys.stdout.errors)
    try:
        return _run(sys.argv[1:])
    except SetupError as error:
        print(error, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
