"""The switches, signatures and absences in force, which change more often than the rulebook and apart from it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from org.models import Person
from policy.actions import Action
from policy.models import Restore, Revocation, Signature, Switch

LEVELS: list[str] = list(Switch.Level.values)


@dataclass(frozen=True)
class Controls:
    switches: Mapping[tuple[str, str], str]
    signatures: Mapping[str, Sequence[Signature]]  # of the authorizations that are neither revoked nor lapsed
    away: Sequence[Person]  # those who have named a stand-in, whatever the dates
    restore: Restore | None = None  # the latest

    @classmethod
    def load(cls, tenant_id: UUID) -> "Controls":
        revoked = Revocation.objects.filter(tenant=tenant_id).values("standing")
        live = Signature.objects.filter(tenant=tenant_id, ended_at=None).exclude(standing__in=revoked)
        signatures = defaultdict(list)
        for signature in live.select_related("person").order_by("id"):
            signatures[signature.standing].append(signature)
        return cls(
            {(row.scope, row.name): row.level for row in Switch.objects.filter(tenant=tenant_id)},
            {name: signed for name, signed in signatures.items() if not any(each.lapsed for each in signed)},
            list(Person.objects.filter(tenant=tenant_id, stand_in__isnull=False).order_by("id")),
            Restore.objects.filter(tenant=tenant_id).order_by("id").last(),
        )

    def level(self, agent: str, connection: str | None) -> str:
        """The highest of the switches that bear on a decision."""
        return max(self.levels(agent, connection), key=LEVELS.index)

    def levels(self, agent: str, connection: str | None) -> list[str]:
        scopes = ((Switch.Scope.TENANT, ""), (Switch.Scope.AGENT, agent), (Switch.Scope.CONNECTION, connection or ""))
        return [self.switches.get(scope, LEVELS[0]) for scope in scopes]

    def signers(self, action: Action, subject: str | None) -> dict[str, list[dict[str, Any]]]:
        """By authorization, those who signed for this version of the action and whom it is not about."""
        found = {
            name: [
                {
                    "person": str(each.person_id),
                    "owner": each.as_owner,
                    "groups": each.groups,
                    "attested": each.attested,
                }
                for each in signed
                if each.pinned.get(action.name) == action.version and each.person.email != subject
            ]
            for name, signed in self.signatures.items()
        }
        return {name: signers for name, signers in found.items() if signers}
