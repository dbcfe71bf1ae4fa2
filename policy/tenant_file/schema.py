"""The shape of a tenant file."""

from typing import Annotated, Any, Literal

from iso4217 import Currency
from pydantic import AfterValidator, BeforeValidator, Field, StrictBool, model_validator

from connectors import registry
from policy.definitions import ActionDefinition, Budgets, Gate, Rule, Standing
from policy.fields import Definition, Email, Glob, Label, MinorUnits, Name, Zone, any_case, made_of, text
from policy.notifications import Notifications
from policy.routines.definitions import Routine


def _currency(code: str) -> str:
    try:
        return Currency(code.strip().upper()).code
    except ValueError:
        raise ValueError(f'"{code}" is not an ISO 4217 currency code, such as USD') from None


def _as_set(names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(sorted(set(names)))


FullName = Annotated[str, text(200)]
RoleName = Annotated[Literal["owner", "admin", "reviewer", "auditor"], any_case(str.lower)]


class TenantEntry(Definition):
    slug: Annotated[str, text(63), made_of(r"[a-z0-9][a-z0-9_-]*", "lower-case letters, digits, - and _")]
    name: FullName
    timezone: Zone = "UTC"
    currency: Annotated[str, AfterValidator(_currency)] = "USD"
    money_ref: Annotated[MinorUnits, Field(gt=0)] | None = None
    quorum_limit: MinorUnits | None = None
    security_contact: Email | None = None
    reauth_above: MinorUnits | None = None
    require_mfa: StrictBool = False
    retention_days: Annotated[int, Field(strict=True, ge=30, le=36_500)] | None = None


class PersonEntry(Definition):
    email: Email
    name: FullName
    roles: Annotated[tuple[RoleName, ...], AfterValidator(_as_set)] = ()
    groups: Annotated[tuple[Label, ...], AfterValidator(_as_set)] = ()
    team: FullName | None = None
    manager: Email | None = None
    timezone: Zone | None = None


class AgentEntry(Routine):
    name: Name
    charter: tuple[Glob, ...] = ()
    manager: Email | None = None


class TenantFile(Definition):
    format: Literal[1] = 1
    tenant: TenantEntry
    people: tuple[PersonEntry, ...] = ()
    agents: tuple[AgentEntry, ...] = ()
    connections: dict[Name, Annotated[Any, BeforeValidator(registry.parse_settings)]] = {}
    gates: dict[Name, Gate] = {}
    actions: dict[Name, ActionDefinition] = {}
    rules: tuple[Rule, ...] = ()
    standing: tuple[Standing, ...] = ()
    budgets: Budgets = Budgets()
    notifications: Notifications = Notifications()

    @model_validator(mode="before")
    @classmethod
    def _drop_empty_sections(cls, given: Any) -> Any:
        """YAML reads a heading with nothing under it as null."""
        if not isinstance(given, dict):
            raise ValueError("the file must be a mapping that starts with `tenant:`")
        return {name: section for name, section in given.items() if section is not None}

    def as_document(self) -> dict[str, Any]:
        """As it would be written, and fit to parse again. Its secrets are SecretStr objects, so it is not JSON."""
        document: dict[str, Any] = {
            name: list(section.values()) if name in ("people", "agents", "rules", "standing") else section
            for name, section in self.outline().items()
        }
        for name, settings in self.connections.items():
            document["connections"][name] |= settings.model_dump(include=settings.secret_fields, exclude_defaults=True)
        return document

    def outline(self) -> dict[str, Any]:
        """The file with entries keyed by name, defaults left out and secrets hidden: the form to compare."""
        return {
            "tenant": self.tenant.as_json(),
            "people": {person.email: person.as_json() for person in self.people},
            "agents": {agent.name: {"name": agent.name} | agent.as_json() for agent in self.agents},
            "connections": {name: registry.public(settings) for name, settings in self.connections.items()},
            "gates": {name: gate.as_json() for name, gate in self.gates.items()},
            "actions": {name: action.as_json() for name, action in self.actions.items()},
            "rules": {rule.id: rule.as_json() for rule in self.rules},
            "standing": {standing.id: standing.as_json() for standing in self.standing},
            "budgets": self.budgets.as_json(),
            "notifications": self.notifications.as_json(),
        }
