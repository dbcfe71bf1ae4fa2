"""Locks on work of a tenant's that has no row to lock."""

from uuid import UUID

from django.db import connection


def lock_for(topic: str, tenant_id: UUID) -> None:
    """Held until the caller's transaction ends."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(hashtext(%s), hashtext(%s))", [topic, str(tenant_id)])
