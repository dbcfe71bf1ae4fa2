"""What importing a sheet would do to the people as they stand. Nothing here saves."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

from pydantic import ValidationError

from inbox.admin.conflicts import fingerprint
from inbox.admin.people_csv.cells import BadCell, Vocabulary, check_new_email, plain
from inbox.admin.people_csv.columns import LABELS, NAME_PARTS
from inbox.admin.people_csv.export import as_text
from inbox.admin.people_csv.sheet import Row, Sheet
from inbox.display.spreadsheet import inert
from inbox.display.text import listed
from org.models import Person, Role
from policy.editing import overreach
from policy.mistakes import Mistake, from_validation
from policy.tenant_file.checks import mistakes_in
from policy.tenant_file.schema import PersonEntry, TenantFile

_OVERFLOW = "it has more cells than there are headers; put quotes around a value that holds a comma, or add a header"


class RowError(NamedTuple):
    row: int | None
    column: str
    cause: str


class Difference(NamedTuple):
    field: str
    was: str
    becomes: str

    @property
    def label(self) -> str:
        return LABELS[self.field]


class Outcome(NamedTuple):
    row: int
    before: PersonEntry | None
    after: PersonEntry

    @property
    def differences(self) -> list[Difference]:
        values = ((name, getattr(self.before, name, None), getattr(self.after, name)) for name in LABELS)
        return [Difference(name, as_text(old), as_text(new)) for name, old, new in values if (old or ()) != (new or ())]

    @property
    def gains_control(self) -> bool:
        gained = set(self.after.roles).difference(self.before.roles if self.before else ())
        return not gained.isdisjoint((Role.OWNER, Role.ADMIN))


@dataclass
class Plan:
    basis: str  # the fingerprint of the people that it was worked out from
    additions: list[Outcome] = field(default_factory=list)
    changes: list[Outcome] = field(default_factory=list)
    unchanged: list[Outcome] = field(default_factory=list)
    errors: list[RowError] = field(default_factory=list)
    repeats: int = 0
    emptied: int = 0  # empty cells where the person has a value

    @cached_property
    def entries(self) -> dict[str, dict[str, Any]]:
        """What there is to save, by email."""
        return {each.after.email: each.after.as_json() for each in self.additions + self.changes}

    @property
    def seen(self) -> str:
        return fingerprint([self.basis, self.entries])


def plan_for(sheet: Sheet, file: TenantFile, editor: Person, *, clear: bool) -> Plan:
    """With `clear`, an empty cell empties its field. Otherwise the field stays as it is."""
    return _Planner(sheet, file, clear).plan_for(editor)


class _Planner:
    def __init__(self, sheet: Sheet, file: TenantFile, clear: bool) -> None:
        self.sheet, self.file, self.clear = sheet, file, clear
        self.people = {person.email: person for person in file.people}
        self.plan = Plan(basis=fingerprint([person.as_json() for person in file.people]))
        self.rows = list(self._rows_with_an_email())
        names = {email: plain(name) for email, row in self.rows if (name := row.cells.get("name"))}
        everyone = {email: "" for email, _ in self.rows} | {each.email: each.name for each in file.people} | names
        self.vocabulary = Vocabulary(file, everyone)

    def plan_for(self, editor: Person) -> Plan:
        firsts: dict[str, Outcome] = {}
        for email, row in self.rows:
            if outcome := self._outcome(email, row):
                self._sort_in(outcome, firsts.setdefault(email, outcome))
        self._check_together(editor)
        self.plan.errors.sort(key=lambda error: error.row or 0)
        return self.plan

    def _rows_with_an_email(self) -> Iterator[tuple[str, Row]]:
        for row in self.sheet.rows:
            cells = dict(row.cells)
            written = plain(cells.pop("email", ""))
            email = written.lower()
            if parts := [cells.pop(part) for part in NAME_PARTS if part in cells]:
                cells["name"] = " ".join(map(plain, parts)).strip()
            try:
                if email not in self.people:
                    check_new_email(written)
            except BadCell as cause:
                self._fault(row.number, ["email"], str(cause))
            else:
                yield email, row._replace(cells=cells)

    def _outcome(self, email: str, row: Row) -> Outcome | None:
        if row.overflows:
            self._fault(row.number, [], _OVERFLOW)
            return None
        before, errors_so_far = self.people.get(email), len(self.plan.errors)
        if not (before or row.cells.get("name")):
            self._fault(row.number, ["name"], f"{email} is new, so they need a name")
            return None
        values = self._values(row, before)
        # A new person's name may have been at fault, and the other cells must still be checked.
        known = dict(before or {"email": email, "name": email})
        try:
            after = before if before and not values else PersonEntry(**known | values)
        except ValidationError as error:
            for mistake in from_validation(error):
                self._fault(row.number, [str(mistake.place[0])], mistake.problem)
        return Outcome(row.number, before, after) if len(self.plan.errors) == errors_so_far else None

    def _values(self, row: Row, before: PersonEntry | None) -> dict[str, Any]:
        values: dict[str, Any] = {}
        for name, cell in row.cells.items():
            held = as_text(getattr(before, name, None))
            # A download cannot spell every value so that it reads back alike.
            if cell == held or (held and cell == inert(held)):
                continue
            if cell:
                try:
                    values[name] = self.vocabulary.value(name, cell)
                except BadCell as cause:
                    self._fault(row.number, [name], str(cause))
            elif name != "name":
                self.plan.emptied += 1
                if self.clear:
                    values[name] = PersonEntry.model_fields[name].default
        return values

    def _sort_in(self, outcome: Outcome, first: Outcome) -> None:
        if outcome is not first:
            if differing := Outcome(outcome.row, first.after, outcome.after).differences:
                cause = f"row {first.row:,} is also for {first.after.email}, and says something else; keep one of them"
                self._fault(outcome.row, [each.field for each in differing], cause)
            else:
                self.plan.repeats += 1
        elif outcome.before is None:
            self.plan.additions.append(outcome)
        else:
            (self.plan.changes if outcome.differences else self.plan.unchanged).append(outcome)

    def _check_together(self, editor: Person) -> None:
        """By the checks that saving makes, so that a preview with no errors can be saved."""
        outcomes = {each.after.email: each for each in self.plan.additions + self.plan.changes}
        people = self.people | {email: each.after for email, each in outcomes.items()}
        # A manager who is missing by now has an error in their own row.
        entries = tuple(
            each.model_copy(update={"manager": None}) if each.manager and each.manager not in people else each
            for each in people.values()
        )
        after = self.file.model_copy(update={"people": entries})
        for mistake in chain(mistakes_in(after, self.file), overreach(editor, self.file, after)):
            blamed = list(_to_blame(mistake, after, outcomes))
            for outcome, names in blamed:
                self._fault(outcome.row, names, mistake.problem)
            if not blamed:
                self._fault(None, [], mistake.describe())
        faulty = {error.row for error in self.plan.errors}
        for sound in (self.plan.additions, self.plan.changes):
            sound[:] = [each for each in sound if each.row not in faulty]

    def _fault(self, row: int | None, names: list[str], cause: str) -> None:
        headers = [self.sheet.headers.get(name, LABELS[name]) for name in names]
        self.plan.errors.append(RowError(row, listed(headers, most=len(LABELS)), cause))


def _to_blame(mistake: Mistake, after: TenantFile, outcomes: dict[str, Outcome]) -> Iterator[tuple[Outcome, list[str]]]:
    """The rows that a mistake in the whole set-up comes from, each with its fields."""
    match mistake.place:
        case ("people", int(index), *within) if outcome := outcomes.get(after.people[index].email):
            yield outcome, [str(within[0])] if within else [each.field for each in outcome.differences]
        case ("people",) if mistake.problem.startswith("managers"):
            circle = outcomes.keys() & set(mistake.problem.split())
            yield from ((outcomes[email], ["manager"]) for email in circle)
        case ("people",):  # no owner is left
            yield from (
                (each, ["roles"]) for each in outcomes.values() if each.before and Role.OWNER in each.before.roles
            )
