"""What each role may do. Pages and the API both ask here; `decisions.access` narrows it to rows."""

from enum import Enum, auto

from org.models import Agent, Person, Role

Actor = Agent | Person


class Permission(Enum):
    USE_INBOX = auto()
    SEE_ATTENTION = auto()
    SEE_ACTIVITY = auto()
    OVERSEE = auto()  # totals, /audit, and the decisions that are not personal
    SEE_EVERY_DECISION = auto()
    SETTLE = auto()
    SEE_STATUS = auto()
    TIGHTEN = auto()  # raise the switch, lower an agent's graduation, revoke a standing authorization
    LOOSEN = auto()  # the reverse, and resetting a clamp
    SIGN_STANDING = auto()
    ADMINISTER = auto()
    ADMIT_OPERATORS = auto()  # open an incident


ROLES: dict[Permission, tuple[Role, ...]] = {
    Permission.USE_INBOX: (Role.OWNER, Role.REVIEWER),
    Permission.SEE_ATTENTION: (Role.OWNER, Role.REVIEWER, Role.ADMIN),
    Permission.SEE_ACTIVITY: (Role.OWNER, Role.REVIEWER, Role.ADMIN, Role.AUDITOR),
    Permission.OVERSEE: (Role.OWNER, Role.ADMIN, Role.AUDITOR),
    Permission.SEE_EVERY_DECISION: (Role.AUDITOR,),
    Permission.SETTLE: (Role.OWNER, Role.REVIEWER, Role.ADMIN),
    Permission.SEE_STATUS: (Role.OWNER, Role.REVIEWER, Role.ADMIN, Role.AUDITOR),
    Permission.TIGHTEN: (Role.OWNER, Role.REVIEWER, Role.ADMIN),
    Permission.LOOSEN: (Role.OWNER, Role.ADMIN),
    Permission.SIGN_STANDING: (Role.OWNER, Role.REVIEWER),
    Permission.ADMINISTER: (Role.OWNER, Role.ADMIN),
    Permission.ADMIT_OPERATORS: (Role.OWNER,),
}


def may(actor: Actor, permission: Permission) -> bool:
    return isinstance(actor, Person) and actor.has_role(*ROLES[permission])
