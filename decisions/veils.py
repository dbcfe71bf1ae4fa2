"""What stands in for an erased value while a guard against acting twice still has to recognise it."""

from hashlib import sha256
from uuid import UUID

from django.utils.crypto import salted_hmac

MARK = "erased:"


def veiled(value: str) -> str:
    """Keyed, so that the database alone confirms no guess. It is kept only as long as its guard remembers."""
    if value.startswith(MARK):
        return value
    return MARK + salted_hmac("sayso.erased", value, algorithm="sha256").hexdigest()[:32]


def spent(agent_id: UUID, key: str) -> str:
    """An idempotency key holds for good, so this rests on no secret that could be changed or lost."""
    return f"{MARK}{sha256(agent_id.bytes + key.encode(errors='surrogatepass')).hexdigest()}"
