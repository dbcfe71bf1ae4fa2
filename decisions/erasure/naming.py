"""Works out whom an admin means, from what they typed."""

import re
from collections.abc import Iterable
from secrets import token_hex

from decisions.erasure.whom import Whom, is_phone
from decisions.refusals import Refusal
from org.models import Person, Tenant

MOST_TERMS, LONGEST_TERM = 20, 254
_is_email = re.compile(r"[^@\s]+@[^@\s]+\.\w+").fullmatch
# A bare word or a short number would match records that are nobody's, or someone else's.
_is_id = re.compile(r"[\w.-]+:\w\S*|(?=\S*\d)\w\S{5,}").fullmatch


def whom_of(tenant: Tenant, identifiers: Iterable[str], names: Iterable[str] = ()) -> Whom:
    known, called = _cleaned(identifiers), _cleaned(names)
    if not known:
        raise Refusal("Give an email address, a phone number or an id.")
    for each in known:
        if not (_is_email(each) or is_phone(each) or _is_id(each)):
            raise Refusal(
                f"“{each}” could match other people’s records. Give an email address, a phone number, a target"
                " such as order:1042, or an id of six or more characters with a digit in it."
            )
    if too_short := next((each for each in called if len(re.findall(r"[^\W\d_]", each)) < 2), None):
        raise Refusal(f"“{too_short}” is too short to be a name.")
    known = [each.lower() if _is_email(each) else each for each in known]
    members = list(tenant.people.filter(email__in=known))
    if len(members) > 1:
        raise Refusal("Those are the addresses of different members. Name one person at a time.")
    called += [each.name for each in members if _is_distinctive(each) and each.name not in called]
    return Whom(known, called, f"erased-{token_hex(6)}", str(members[0].id) if members else None)


def _cleaned(terms: Iterable[str]) -> list[str]:
    cleaned = list(dict.fromkeys(filter(None, map(str.strip, terms))))
    if len(cleaned) > MOST_TERMS or any(len(each) > LONGEST_TERM or not each.isprintable() for each in cleaned):
        raise Refusal(f"Give up to {MOST_TERMS} lines of plain text, of up to {LONGEST_TERM} characters each.")
    return cleaned


def _is_distinctive(member: Person) -> bool:
    """Striking out “Bill” would spoil other people's records, and so would a name that a colleague shares."""
    is_shared = member.tenant.people.filter(name=member.name).exclude(pk=member.pk).exists()
    return not is_shared and (" " in member.name.strip() or not member.name.isascii())
