"""Moments and spans, in the reader's time zone."""

from datetime import datetime, timedelta

from django.utils import timezone

_UNITS = (("day", 86_400), ("hour", 3_600), ("minute", 60), ("second", 1))


def day(moment: datetime) -> str:
    """Empty for today."""
    local, today = timezone.localtime(moment), timezone.localdate()
    if local.date() == today:
        return ""
    return f"{local:%a} {local.day} {local:%b}" if local.year == today.year else f"{local.day} {local:%b %Y}"


def clock(moment: datetime) -> str:
    return ", ".join(filter(None, [day(moment), f"{timezone.localtime(moment):%H:%M}"]))


def at(moment: datetime) -> str:
    """For the end of a sentence: "at 14:05", or "on Fri 3 May at 14:05"."""
    time = f"at {timezone.localtime(moment):%H:%M}"
    return f"on {day(moment)} {time}" if day(moment) else time


def exactly(span: timedelta) -> str:
    """Never rounded, because a window is a promise."""
    left, parts = int(span.total_seconds()), []
    for unit, seconds in _UNITS:
        count, left = divmod(left, seconds)
        if count:
            parts.append(f"{count} {unit}{'s' if count > 1 else ''}")
    return " ".join(parts) or "a moment"


def period(span: timedelta) -> str:
    """A rolling period, as in "in the last hour". A day is given in hours, or it would read as a calendar day."""
    whole = {timedelta(minutes=1): "minute", timedelta(hours=1): "hour", timedelta(days=1): "24 hours"}
    return whole.get(span) or exactly(span)


def roughly(span: timedelta) -> str:
    minutes = int(span.total_seconds() // 60)
    if minutes < 60:
        return f"{minutes} min" if minutes > 0 else "under 1 min"
    if minutes < 48 * 60:
        return f"{minutes // 60} h {minutes % 60} min" if minutes < 600 and minutes % 60 else f"{minutes // 60} h"
    return f"{minutes // 1_440} days"


def ago(moment: datetime) -> str:
    age = timezone.now() - moment
    return "just now" if age < timedelta(minutes=1) else f"{roughly(age)} ago"
