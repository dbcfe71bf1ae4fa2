"""Filters for outside text and for times."""

from datetime import datetime, timedelta

from django import template
from django.utils import timezone
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

from inbox.display import text, times

FOLD_AT_LENGTH, START_LENGTH = 1_200, 320
FOLD_AT_LINES, START_LINES = 24, 8
FEWEST_FOLDED_ROWS = 3
MOST_HIGHLIGHTS = 200
DUE_SOON = timedelta(hours=1)

register = template.Library()
register.filter("revealed", text.revealed)
register.filter("at", times.at)
register.filter("ago", times.ago)
register.filter("exactly", times.exactly)


@register.filter
def outside(value: object) -> SafeString:
    """Text that Sayso did not write: escaped, with nothing invisible in it, and never a link."""
    escaped = escape(text.revealed(str(value)))
    return mark_safe(text.MARKER.sub(r'<mark class="unseen">\g<0></mark>', escaped, count=MOST_HIGHLIGHTS))


@register.filter
def folded(value: str) -> SafeString:
    """As `outside`, keeping its spacing. A long text shows its start, and all of it on request."""
    if len(value) <= FOLD_AT_LENGTH and value.count("\n") < FOLD_AT_LINES:
        return format_html('<div class="text">{}</div>', outside(value))
    start = "\n".join(value[:START_LENGTH].split("\n")[:START_LINES])
    return format_html(
        '<div class="long"><div class="text long-start">{}…</div><details class="fold">'
        '<summary>All {} characters</summary><div class="text long-whole" tabindex="0">{}</div></details></div>',
        outside(start),
        f"{len(value):,}",
        outside(value),
    )


@register.filter
def first_rows(rows: list[object], count: int) -> list[object]:
    return rows[:count] if len(rows) >= count + FEWEST_FOLDED_ROWS else rows


@register.filter
def other_rows(rows: list[object], count: int) -> list[object]:
    return rows[len(first_rows(rows, count)) :]


@register.filter
def clock(moment: datetime) -> SafeString:
    local = timezone.localtime(moment)
    whole = f"{local.day} {local:%B %Y, %H:%M:%S %Z}"
    return format_html(
        '<time datetime="{}" title="{}">{}</time>', local.isoformat(timespec="seconds"), whole, times.clock(moment)
    )


@register.filter
def time_left(deadline: datetime) -> str:
    return times.roughly(deadline - timezone.now())


@register.filter
def is_soon(deadline: datetime) -> bool:
    return deadline - timezone.now() < DUE_SOON
