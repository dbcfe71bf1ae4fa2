"""The key in a link that sets a password. The settings name this class."""

from typing import Any

from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.db.models import Max

from policy.models import Restore


class LinkKeys(PasswordResetTokenGenerator):
    def _make_hash_value(self, user: Any, timestamp: int) -> str:
        # A link dies when the password changes. A restore brings the old password back, and would bring the link too.
        restored_at = Restore.objects.aggregate(last=Max("at"))["last"]
        return f"{super()._make_hash_value(user, timestamp)}{restored_at or ''}"
