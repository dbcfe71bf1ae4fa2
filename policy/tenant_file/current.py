"""A tenant as it stands, in the shape of its file."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from connectors import registry
from connectors.models import Connection
from connectors.settings import ConnectionSettings
from connectors.vault import SecretsUnreadable
from org.models import Tenant
from policy import store
from policy.tenant_file.schema import AgentEntry, PersonEntry, TenantEntry, TenantFile

UNREADABLE = (
    "None of this install's keys opens the secrets of the connection {name}."
    " The operator can restore the old key, or apply a tenant file that has them."
)


def current_file(tenant: Tenant, *, with_people: bool = True) -> TenantFile:
    """People can be most of it. One without them is only for showing the rest, and must never be applied."""
    book = store.current(tenant)
    columns = ("email", "name", "roles", "groups", "team__name", "manager__email", "timezone")
    people = tenant.people.filter(active=True).order_by("email").values_list(*columns)
    connections = Connection.objects.filter(tenant=tenant, active=True).order_by("name")
    return TenantFile.model_construct(
        tenant=TenantEntry.model_validate(tenant, from_attributes=True),
        people=tuple(
            PersonEntry.model_construct(
                email=email,
                name=name,
                roles=tuple(sorted(roles)),
                groups=tuple(sorted(groups)),
                team=team,
                manager=manager,
                timezone=zone or None,
            )
            for email, name, roles, groups, team, manager, zone in (people if with_people else ())
        ),
        agents=tuple(
            AgentEntry(
                name=agent.name,
                charter=tuple(agent.charter),
                manager=agent.manager.email if agent.manager else None,
                **dict(book.routines.get(agent.name, ())),
            )
            for agent in tenant.agents.filter(active=True).select_related("manager").order_by("name")
        ),
        connections=dict(_readable(connections)),
        gates=dict(book.gates),
        actions={name: action.definition for name, action in sorted(book.actions.items())},
        rules=tuple(book.ruleset.rules),
        standing=book.standing,
        budgets=book.budgets,
        notifications=book.notifications,
    )


def left_out(tenant: Tenant, file: TenantFile) -> list[Connection]:
    """The connections that `current_file` lacks, since none of the install's keys opens their secrets."""
    return list(
        Connection.objects.filter(tenant=tenant, active=True).exclude(name__in=file.connections).order_by("name")
    )


def _readable(connections: Iterable[Connection]) -> Iterator[tuple[str, ConnectionSettings]]:
    for connection in connections:
        # Applying a file is how secrets are replaced once their key is lost, so that must still work.
        with suppress(SecretsUnreadable):
            yield connection.name, registry.load_settings(connection)
