"""The quotas that connections have from their providers' own limits."""

from typing import Any

from connectors import kinds
from connectors.interface import Limit
from policy.definitions import Quota
from policy.tenant_file.schema import TenantFile

SHARE_OF_LIMIT = 0.8


def of_providers(file: TenantFile) -> dict[str, Any]:
    """As an activation stores them. A quota that the tenant sets replaces a connection's lanes too."""
    quotas, lanes = {}, {}
    for name, settings in file.connections.items():
        connector = kinds.named(settings.kind).connector
        if limit := getattr(connector, "quota", None):
            quotas[name] = _quota(limit)
        if name not in file.budgets.quotas:
            own = {f"{name} ({lane.name})": lane for lane in getattr(connector, "lanes", ())}
            quotas |= {meter: _quota(lane.limit) for meter, lane in own.items()}
            if own:
                lanes[name] = [[meter, lane.paths, lane.takes_rereads] for meter, lane in own.items()]
    return {"quotas": quotas, "lanes": lanes}


def _quota(limit: Limit) -> dict[str, Any]:
    return Quota(calls=int(limit.calls * SHARE_OF_LIMIT) or 1, per=limit.per).as_json()
