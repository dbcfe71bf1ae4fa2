"""Makes a tenant's people and agents match a list. What the list drops is deactivated, never deleted."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any
from uuid import uuid4

import orjson
from django.db import connection
from django.db.models import Q

from org.members import login_for
from org.models import Agent, Person, Team, Tenant, Token

MATCHED = ("name", "roles", "groups", "team_id", "manager_id", "timezone", "active")


def match_people(tenant: Tenant, entries: Sequence[Mapping[str, Any]]) -> None:
    """Writes only the people who differ."""
    names = {entry["team"] for entry in entries if entry["team"]}
    Team.objects.bulk_create([Team(tenant=tenant, name=name) for name in sorted(names)], ignore_conflicts=True)
    teams = dict(tenant.teams.values_list("name", "id"))
    stored = {row["email"]: row for row in tenant.people.values("id", "tenant_id", "login_id", "email", *MATCHED)}
    emails = {entry["email"] for entry in entries}
    rows = stored | {
        email: {"id": uuid4(), "tenant_id": tenant.id, "login_id": login.id, "email": email}
        for email, login in login_for(emails - stored.keys()).items()
    }
    wanted = (
        rows[entry["email"]]
        | {
            "name": entry["name"],
            "roles": list(entry["roles"]),
            "groups": list(entry["groups"]),
            "team_id": teams.get(entry["team"]),
            "manager_id": rows[entry["manager"]]["id"] if entry["manager"] else None,
            "timezone": entry["timezone"] or "",
            "active": True,
        }
        for entry in entries
    )
    _upsert_people([row for row in wanted if row != stored.get(row["email"])])
    tenant.people.filter(email__in=stored.keys() - emails, active=True).update(active=False)


def _upsert_people(rows: list[dict[str, Any]]) -> None:
    """As one JSON array: the ORM's placeholder for each value would keep a large tenant locked for seconds more."""
    if not rows:
        return
    table, blank = Person._meta.db_table, Person()
    defaults = {field.attname: getattr(blank, field.attname) for field in Person._meta.concrete_fields}
    changes = ", ".join(f'"{column}" = excluded."{column}"' for column in MATCHED)
    changes += f", joined_at = CASE WHEN {table}.active THEN {table}.joined_at ELSE excluded.joined_at END"
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {table} SELECT * FROM json_populate_recordset(NULL::{table}, %s)"
            f" ON CONFLICT (id) DO UPDATE SET {changes}",
            [orjson.dumps([defaults | row for row in rows]).decode()],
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
