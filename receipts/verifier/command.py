"""`sayso verify`. It exits with 0 for a sound export, 1 for a damaged one and 2 when it could not check."""

import argparse
import sys
from pathlib import Path

from tqdm import tqdm

from . import signing
from .chain import Verified, verify
from .kept import statements_at
from .lines import Damaged, Uncheckable


def main(argv: list[str], home_key: str | None, name: str = "sayso verify") -> int:
    """`home_key` is the install's keys as PEM. They are trusted when there is no --key."""
    try:
        arguments = _parser(name).parse_args(argv)
    except SystemExit as stop:  # argparse has printed the help or the mistake
        return 2 if stop.code else 0

    try:
        kept = [each for path in arguments.checkpoint for each in statements_at(path)]
        trusted = set(arguments.key) or _home_keys(home_key) | {each.public_key for each in kept} or None
        with tqdm(unit=" receipts", disable=None, leave=False, delay=1) as progress:
            verified = verify(
                arguments.export, trusted, kept, accepts_restores=arguments.accept_restores, on_receipt=progress.update
            )
    except Damaged as error:
        return _fail(f"The export is damaged. {error}", 1)
    except Uncheckable as error:
        return _fail(str(error), 2)
    except OSError as error:
        return _fail(f"Can't read {error.filename or arguments.export}: {error.strerror}.", 2)
    print("\n".join(summary(verified)))
    if trusted is None:
        print("The signer is unchecked: anyone could have made this export. Give --key to check it.")
    return 0


def summary(verified: Verified) -> list[str]:
    end, keys, kept = verified.closing, ", ".join(sorted(verified.signers)), verified.last_kept
    lines = [
        f"The export is intact. Receipts: {verified.count:,}. Erased values: {verified.erased:,}.",
        f"Tenant {end.tenant_id}, exported at {end.signed_at}, signed by key {keys}.",
    ]
    if verified.is_period:
        lines.append(f"It is of a period, from the checkpoint at {verified.start.seq:,} to receipt {end.head.seq:,}.")
    if verified.erased_later:
        lines.append(f"Values erased after its end, on the signer's word: {verified.erased_later:,}.")
    lines += [f"Receipt {seq:,} says that the install was restored from a backup." for seq in verified.restores]
    if verified.set_aside:
        lines.append(
            f"Kept checkpoints that were set aside, as being of the history that was lost: {verified.set_aside:,}."
        )
    if kept is None:
        lines.append("It was not compared with a checkpoint kept elsewhere.")
    else:
        rest = " Nothing kept vouches for the later ones." * (kept < end.head.seq)
        lines.append(f"It matches what was kept elsewhere, up to receipt {kept:,}.{rest}")
    if verified.furthest_kept > end.head.seq:
        beyond = f"Receipts {end.head.seq + 1:,} to {verified.furthest_kept:,}"
        lines.append(f"{beyond} are signed in what was kept, and lie past this export. They were not checked.")
    return lines


def _parser(name: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=name, description="Checks an export, with no database.")
    parser.add_argument("export", metavar="DIR", type=Path, help="a folder from `sayso export`, or a zip from /audit")
    parser.add_argument(
        "--key",
        metavar="FILE",
        type=_public_key,
        action="append",
        default=[],
        help="a public key to trust in place of the install's own; may be repeated",
    )
    parser.add_argument(
        "--checkpoint",
        metavar="FILE",
        type=Path,
        action="append",
        default=[],
        help="a checkpoint kept elsewhere, or a folder of them, to hold the export to; may be repeated",
    )
    parser.add_argument(
        "--accept-restores",
        action="store_true",
        help="set aside kept checkpoints of history that a restore from a backup lost",
    )
    return parser


def _public_key(path: str) -> bytes:
    try:
        return signing.public_key(Path(path).read_bytes())
    except OSError as error:
        raise argparse.ArgumentTypeError(f"can't read {path}: {error.strerror}") from None
    except ValueError:
        raise argparse.ArgumentTypeError(f"{path} is not an Ed25519 public key in PEM form") from None


def _home_keys(pems: str | None) -> set[bytes]:
    try:
        return signing.keyring(pems).public if pems else set()
    except ValueError as error:
        raise Uncheckable(str(error)) from None


def _fail(message: str, status: int) -> int:
    print(message, file=sys.stderr)
    return status
