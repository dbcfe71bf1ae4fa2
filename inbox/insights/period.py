"""The days that /insights is asked about."""

from calendar import monthrange
from dataclasses import dataclass
from datetime import date, timedelta
from zoneinfo import ZoneInfo

from django.db.models import Q
from django.http import QueryDict
from django.utils import timezone

from inbox.audit.forms import Period
from org.models import Tenant

USUAL_DAYS, MOST_DAYS = 30, 366
DAY = timedelta(days=1)


@dataclass(frozen=True)
class Days:
    """Both count."""

    first: date
    last: date

    @property
    def each(self) -> list[date]:
        return [self.first + DAY * step for step in range((self.last - self.first).days + 1)]

    @property
    def weeks(self) -> list["Days"]:
        """From Monday to Sunday, but for the ends."""
        starts = [day for day in self.each if day == self.first or day.weekday() == 0]
        return [Days(day, min(day + DAY * (6 - day.weekday()), self.last)) for day in starts]

    @property
    def in_fewest_tallies(self) -> Q:
        months = [day for day in self.each if day.day == 1 and _end_of_month(day) <= self.last]
        if not months:
            return Q(monthly=False, day__range=(self.first, self.last))
        before = Q(monthly=False, day__gte=self.first, day__lt=months[0])
        after = Q(monthly=False, day__gt=_end_of_month(months[-1]), day__lte=self.last)
        return before | Q(monthly=True, day__range=(months[0], months[-1])) | after


def _end_of_month(day: date) -> date:
    return day.replace(day=monthrange(day.year, day.month)[1])


def ending(last: date, count: int) -> Days:
    return Days(last - DAY * (count - 1), last)


class DaysForm(Period):
    """A day that is left out is today, or a month before the last."""

    def __init__(self, tenant: Tenant, query: QueryDict) -> None:
        super().__init__(query.dict())
        self.today = timezone.localdate(timezone=ZoneInfo(tenant.timezone))

    def clean(self) -> None:
        if self.errors:
            return
        given = self.cleaned_data
        given["last"] = given["last"] or self.today
        given["first"] = given["first"] or ending(given["last"], USUAL_DAYS).first
        self.data = {name: given[name].isoformat() for name in self.fields}
        super().clean()
        if not self.errors and (given["last"] - given["first"]).days >= MOST_DAYS:
            self.add_error("first", f"Choose {MOST_DAYS} days at most.")

    @property
    def days(self) -> Days:
        return Days(self.cleaned_data["first"], self.cleaned_data["last"])
