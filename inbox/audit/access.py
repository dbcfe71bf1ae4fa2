"""Who may use /audit. `decisions.access.receipts` says which receipts they get."""

from org.access import Permission

AUDIT = Permission.OVERSEE
