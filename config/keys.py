"""An install's secrets: given by the environment, or else made once and kept in its home."""

import os
import secrets
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from cryptography.fernet import Fernet, MultiFernet
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from config.errors import SetupError
from config.home import Home
from receipts.verifier.signing import keyring

SIGNING_KEY_FILE = "signing-key.pem"


def _new_fernet_key() -> str:
    return Fernet.generate_key().decode()


def _new_signing_key() -> str:
    pem = Ed25519PrivateKey.generate().private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    return pem.decode()


KEYS: dict[str, tuple[str, Callable[[], str]]] = {
    "SAYSO_SESSION_KEY": ("session-key", lambda: secrets.token_urlsafe(48)),
    "SAYSO_SECRET_KEYS": ("secret-keys", _new_fernet_key),
    "SAYSO_SIGNING_KEY": (SIGNING_KEY_FILE, _new_signing_key),
}


def kept(path: Path, generate: Callable[[], str]) -> str:
    """The secret in `path`, made on first use. Processes that race to make it all get the same one."""
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=path.parent, encoding="utf-8") as draft:
            draft.write(generate())
            draft.flush()
            os.fsync(draft.fileno())
            with suppress(FileExistsError):
                path.hardlink_to(draft.name)
    return path.read_text(encoding="utf-8").strip()


def present(home: Home) -> dict[str, str]:
    """The keys that there are already, by their environment variables."""
    found = {name: os.environ[name] for name in KEYS if os.environ.get(name)}
    for name, (file, _) in KEYS.items():
        if name not in found:
            try:
                found[name] = (home.keys / file).read_text(encoding="utf-8").strip()
            except PermissionError:
                raise SetupError(f"Sayso can't read {home.keys}; run this as the user that Sayso runs as.") from None
            except (FileNotFoundError, NotADirectoryError):
                pass
    return found


def existing(home: Home) -> dict[str, str]:
    """As `load`, for a command to which a newly made key would be the wrong one."""
    if missing := KEYS.keys() - present(home).keys():
        raise SetupError(
            f"There is no {' or '.join(sorted(missing))}, in the environment or in {home.keys}; run this with the"
            " settings that the install runs with."
        )
    return load(home)


def load(home: Home) -> dict[str, str]:
    """Every key, by its environment variable. With all of them set, the home is left untouched."""
    keys = {name: os.environ.get(name, "") for name in KEYS}
    for name, (file, generate) in KEYS.items():
        if not keys[name]:
            home.create()
            keys[name] = kept(home.keys / file, generate)
    _require_usable(keys)
    return keys


def _require_usable(keys: dict[str, str]) -> None:
    """Said at the start, and not when the first secret is saved or the first checkpoint is signed."""
    try:
        MultiFernet(map(Fernet, keys["SAYSO_SECRET_KEYS"].replace(",", " ").split()))
    except ValueError:
        raise SetupError("SAYSO_SECRET_KEYS must be Fernet keys, newest first, with commas between.") from None
    with suppress(ValueError):
        keyring(keys["SAYSO_SIGNING_KEY"])
        return
    raise SetupError("SAYSO_SIGNING_KEY must be an Ed25519 private key, as PEM text with no password.")


def signing_key_if_any(home: Home) -> str | None:
    """Makes none, since a machine that only verifies has no home."""
    with suppress(FileNotFoundError, PermissionError, NotADirectoryError):
        return os.environ.get("SAYSO_SIGNING_KEY") or (home.keys / SIGNING_KEY_FILE).read_text(encoding="utf-8")
    return None
