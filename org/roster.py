"""Makes a tenant's people and agents match a list. What the list drops is deactivated, never deleted."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from django.db.models import Q

from org.members import login_for
from org.models import Agent, Person, Team, Tenant, Token

PERSON_FIELDS = ("name", "roles", "groups", "team", "manager", "timezone", "active")


def match_people(tenant: Tenant, entries: Sequence[Mapping[str, Any]]) -> None:
    names = {entry["team"] for entry in entries if entry["team"]}
    Team.objects.bulk_create([Team(tenant=tenant, name=name) for name in sorted(names)], ignore_conflicts=True)
    teams = {team.name: team for team in tenant.teams.all()}
    logins = login_for(entry["email"] for entry in entries)
    ids = dict(tenant.people.values_list("email", "id"))
    people = {email: Person(tenant=tenant, email=email, login=login) for email, login in logins.items()}
    for email in ids.keys() & people.keys():
        people[email].id = ids[email]
    for entry in entries:
        person = people[entry["email"]]
        person.name, person.timezone = entry["name"], entry["timezone"] or ""
        person.roles, person.groups = list(entry["roles"]), list(entry["groups"])
        person.team = teams.get(entry["team"])
        person.manager_id = people[entry["manager"]].id if entry["manager"] else None
    tenant.people.filter(email__in=ids.keys() - people.keys()).update(active=False)
    Person.objects.bulk_create(
        people.values(),
        batch_size=1_000,
        update_conflicts=True,
        unique_fields=["id"],
        update_fields=PERSON_FIELDS,
    )


def match_agents(tenant: Tenant, entries: Sequence[Mapping[str, Any]]) -> None:
    managers = dict(tenant.people.filter(email__in=[entry["manager"] for entry in entries]).values_list("email", "id"))
    agents = [
        Agent(
            tenant=tenant, name=entry["name"], charter=list(entry["charter"]), manager_id=managers.get(entry["manager"])
        )
        for entry in entries
    ]
    tenant.agents.exclude(name__in=[agent.name for agent in agents]).update(active=False)
    Agent.objects.bulk_create(
        agents, update_conflicts=True, unique_fields=["tenant", "name"], update_fields=["charter", "manager", "active"]
    )


def revoke_tokens_of_the_departed(tenant: Tenant, now: datetime) -> None:
    """So that an old token doesn't come back to life when its holder's name is used again."""
    departed = Q(agent__tenant=tenant, agent__active=False) | Q(person__tenant=tenant, person__active=False)
    Token.objects.filter(departed, revoked_at=None).update(revoked_at=now)
