"""Whether this process's keys are the ones that the database was written with."""

from connectors import vault
from connectors.models import Connection
from receipts import keys
from receipts.models import Checkpoint
from receipts.verifier.signing import key_id


def misfits() -> list[str]:
    """It reads only columns that every version has, since a backup may come before the migrations."""
    found = []
    try:
        for secrets in Connection.objects.filter(active=True).exclude(secrets="").values_list("secrets", flat=True):
            vault.decrypt(secrets)
    except vault.SecretsUnreadable:
        found.append("SAYSO_SECRET_KEYS does not open every connection's secrets; put the old key after the new.")
    signer = Checkpoint.objects.order_by("-id").values_list("key_id", flat=True).first()
    if signer and signer not in map(key_id, keys.ring().public):
        found.append("SAYSO_SIGNING_KEY lacks the key of the last checkpoint; put the old key after the new.")
    return found
