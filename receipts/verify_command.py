"""`sayso verify`. It exits with 0 for a sound export, 1 for a damaged one and 2 when it could not check."""

import argparse
import sys
from pathlib import Path

from receipts import signing
from receipts.verifier.chain import Verified, verify
from receipts.verifier.lines import Damaged


def main(argv: list[str], home_key: str | None) -> int:
    """`home_key` is the install's private key as PEM. Its public half is trusted when there is no --key."""
    try:
        arguments = _parser().parse_args(argv)
    except SystemExit as stop:  # argparse has printed the help or the mistake
        return 2 if stop.code else 0

    try:
        trusted = _trusted_keys(arguments.key, home_key)
    except ValueError as error:
        return _fail(str(error), 2)

    try:
        verified = verify(arguments.folder, trusted)
    except Damaged as error:
        return _fail(f"The export is damaged. {error}", 1)
    except OSError as error:
        return _fail(f"Can't read {error.filename or arguments.folder}: {error.strerror}.", 2)
    print(_summary(verified, signer_checked=trusted is not None))
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="sayso verify", description="Checks an export, with no database.")
    parser.add_argument("folder", metavar="DIR", type=Path, help="a folder that `sayso export` wrote")
    parser.add_argument(
        "--key",
        metavar="FILE",
        type=_public_key,
        action="append",
        help="a public key to trust in place of the one in SAYSO_HOME; may be repeated",
    )
    return parser


def _public_key(path: str) -> bytes:
    try:
        return signing.public_key(Path(path).read_bytes())
    except OSError as error:
        raise argparse.ArgumentTypeError(f"can't read {path}: {error.strerror}") from None
    except ValueError:
        raise argparse.ArgumentTypeError(f"{path} is not an Ed25519 public key in PEM form") from None


def _trusted_keys(given: list[bytes] | None, home_key: str | None) -> set[bytes] | None:
    if given:
        return set(given)
    return {signing.private_key(home_key).public_key().public_bytes_raw()} if home_key else None


def _summary(verified: Verified, *, signer_checked: bool) -> str:
    end, keys = verified.closing, ", ".join(sorted(verified.signers))
    lines = [
        f"The export is intact. Receipts: {end.head.seq:,}. Erased values: {verified.erased:,}.",
        f"Tenant {end.tenant_id}, exported at {end.signed_at}, signed by key {keys}.",
    ]
    if not signer_checked:
        lines.append("The signer is unchecked: anyone could have made this export. Give --key to check it.")
    return "\n".join(lines)


def _fail(message: str, status: int) -> int:
    print(message, file=sys.stderr)
    return status
