"""One company's records at 7shifts, as one call of the connector reads them."""

from datetime import UTC, datetime
from functools import cached_property
from typing import Any
from zoneinfo import ZoneInfo

import phonenumbers

from connectors.provider import Conversation
from connectors.routed import NotFound, Trouble
from connectors.sevenshifts.hours import Span, hours_within
from connectors.sevenshifts.settings import SevenShiftsSettings

PAGE_SIZE = 200
APPROVED = 1  # of time off

Record = dict[str, Any]


def span_of(shift: Record) -> Span:
    return Span(moment(shift["start"]), moment(shift["end"]))


def moment(text: str) -> datetime:
    return datetime.fromisoformat(text).astimezone(UTC)


def stamp(at: datetime) -> str:
    return at.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def holder_of(shift: Record) -> int | None:
    return None if shift["open"] else shift["user_id"] or None


class Company:
    def __init__(self, talk: Conversation, settings: SevenShiftsSettings) -> None:
        self._talk, self.settings = talk, settings
        self.path = f"/v2/company/{settings.company_id}"

    @cached_property
    def details(self) -> Record:
        return self._talk.get(f"/v2/companies/{self.settings.company_id}")["data"]

    def one(self, kind: str, number: int) -> Record:
        return self._talk.get(f"{self.path}/{kind}/{number}")["data"]

    def every(self, kind: str, query: Record) -> list[Record]:
        return [each for each in self._listed(f"{self.path}/{kind}", query) if not each.get("deleted")]

    def time_off(self, since: str) -> list[Record]:
        query = {"company_id": self.settings.company_id, "status": APPROVED, "to_date_gte": since}
        return self._listed("/v2/time_off", query)

    def people(self, **filters: int) -> list[Record]:
        return [self.person(user) for user in self.every("users", {"status": "active", **filters})]

    def person_with(self, field: str, value: str) -> Record:
        """7shifts can search by neither email nor phone."""
        found = [each for each in self.people() if each[field] == value.lower()]
        if len(found) > 1:
            raise Trouble(f"Several people have this {field} in 7shifts.")
        if not found:
            raise NotFound(f"Nobody active has this {field} in 7shifts.")
        return found[0]

    def person(self, user: Record) -> Record:
        return {
            "id": user["id"],
            "email": (user["email"] or "").lower() or None,
            "name": f"{user['first_name']} {user['last_name']}".strip(),
            "phone": self._dialable(user["mobile_number"] or ""),
        }

    def shift(self, number: int) -> Record:
        shift = self.one("shifts", number)
        if shift.get("deleted"):
            raise NotFound
        return shift

    def described(self, shift: Record) -> Record:
        location, span, holder = self.one("locations", shift["location_id"]), span_of(shift), holder_of(shift)
        role = self.one("roles", shift["role_id"])["name"] if shift["role_id"] else None
        start, end = (each.astimezone(ZoneInfo(location["timezone"])) for each in (span.start, span.end))
        assignee = self.person(self.one("users", holder)) if holder else {}
        when = f"{start:%a} {start.day} {start:%b %H:%M}-{end:%H:%M}"
        return {
            "id": shift["id"],
            "label": f"{role or 'a shift'} at {location['name']}, {when}",
            "role": role,
            "location": location["name"],
            "start": stamp(span.start),
            "end": stamp(span.end),
            "day": start.date().isoformat(),
            "hours": hours_within(span, [span]),
            "is_published": not shift["draft"],
            "assignee": assignee.get("email"),
            "assignee_name": assignee.get("name"),
            "assignee_phone": assignee.get("phone"),
            "is_open": holder is None,
        }

    def _listed(self, path: str, query: Record) -> list[Record]:
        def fetch(cursor: str | None) -> tuple[list[Record], str | None]:
            page = self._talk.get(path, query | {"limit": PAGE_SIZE, "cursor": cursor})
            return page["data"], page["meta"]["cursor"]["next"]

        return list(self._talk.pages(fetch))

    def _dialable(self, typed: str) -> str | None:
        try:
            number = phonenumbers.parse(typed, self.settings.country)
        except phonenumbers.NumberParseException:
            return None
        if phonenumbers.is_possible_number_with_reason(number) != phonenumbers.ValidationResult.IS_POSSIBLE:
            return None
        return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)
