"""Keeps connections' secrets unreadable without the install's keys."""

from typing import Any

import orjson
from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from django.conf import settings
from django.utils.crypto import salted_hmac
from pydantic import SecretStr


class SecretsUnreadable(Exception):
    def __init__(self) -> None:
        super().__init__(
            "None of this install's keys opens the connection's secrets."
            " Restore the old key, or apply the tenant file again."
        )


def encrypt(secrets: dict[str, Any]) -> str:
    return _keys().encrypt(orjson.dumps(secrets, default=SecretStr.get_secret_value)).decode()


def decrypt(token: str) -> dict[str, Any]:
    try:
        return orjson.loads(_keys().decrypt(token))
    except InvalidToken:
        raise SecretsUnreadable from None


def fingerprint(secret: SecretStr) -> str:
    """Shows whether a secret changed. It is keyed, so a guess can't be tested against it."""
    # Django's key signs it, so that rotating the encryption keys doesn't look like a change of every secret.
    mac = salted_hmac("connectors.fingerprint", secret.get_secret_value(), algorithm="sha256")
    return f"secret:{mac.hexdigest()[:16]}"


def _keys() -> MultiFernet:
    return MultiFernet([Fernet(key) for key in settings.SAYSO_SECRET_KEYS])
