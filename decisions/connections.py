"""The connectors of a tenant's revision, built once a process so that their sockets are reused."""

from functools import lru_cache
from uuid import UUID

from connectors import registry
from connectors.interface import Connector
from connectors.models import Connection
from policy.actions import Action
from policy.rulebook import Rulebook


def connector_for(book: Rulebook, action: Action) -> Connector | None:
    name = action.definition.connection
    return _connector(book.tenant_id, book.revision, name) if name else None


@lru_cache(maxsize=1_024)
def _connector(tenant_id: UUID, revision: int, name: str) -> Connector:
    # A dropped connection is included: what was sent through it must still be read back.
    return registry.build(Connection.objects.get(tenant=tenant_id, name=name))
