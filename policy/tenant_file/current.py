"""A tenant as it stands, in the shape of its file."""

from connectors import registry
from connectors.models import Connection
from org.models import Tenant
from policy import store
from policy.tenant_file.schema import AgentEntry, PersonEntry, TenantEntry, TenantFile


def current_file(tenant: Tenant) -> TenantFile:
    book = store.current(tenant)
    people = tenant.people.filter(active=True).select_related("team", "manager").order_by("email")
    connections = Connection.objects.filter(tenant=tenant, active=True).order_by("name")
    return TenantFile.model_construct(
        tenant=TenantEntry.model_validate(tenant, from_attributes=True),
        people=tuple(
            PersonEntry.model_construct(
                email=person.email,
                name=person.name,
                roles=tuple(sorted(person.roles)),
                groups=tuple(sorted(person.groups)),
                team=person.team and person.team.name,
                manager=person.manager and person.manager.email,
                timezone=person.timezone or None,
            )
            for person in people
        ),
        agents=tuple(
            AgentEntry.model_validate(agent, from_attributes=True)
            for agent in tenant.agents.filter(active=True).order_by("name")
        ),
        connections={connection.name: registry.load_settings(connection) for connection in connections},
        gates=dict(book.gates),
        actions={name: action.definition for name, action in sorted(book.actions.items())},
        rules=tuple(book.ruleset.rules),
        standing=book.standing,
    )
