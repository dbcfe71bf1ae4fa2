"""Filters for outside text and for times, and the tag that masks a decision's details."""

import html
import re
from datetime import datetime, timedelta

from django import template
from django.template.base import FilterExpression, Parser, Token
from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString

from inbox.display import money, screen, text, times
from policy.masks import Mask

FOLD_AT_LENGTH, START_LENGTH = 1_200, 320
FOLD_AT_LINES, START_LINES = 24, 8
FEWEST_FOLDED_ROWS = 3
MOST_HIGHLIGHTS = 200
DUE_SOON = timedelta(hours=1)

register = template.Library()
register.filter("revealed", text.revealed)
register.filter("money", money.formatted)
register.filter("at", times.at)
register.filter("ago", times.ago)
register.filter("exactly", times.exactly)


class Screened(template.Node):
    def __init__(self, packet: FilterExpression, inside: template.NodeList) -> None:
        self.packet, self.nodelist = packet, inside

    def render(self, context: template.Context) -> str:
        packet = self.packet.resolve(context)
        with screen.behind(packet.screen if packet else screen.Screen(Mask())):
            return self.nodelist.render(context)


@register.tag
def screened(parser: Parser, token: Token) -> Screened:
    """Inside `{% screened packet %}`, `outside` and `folded` hide that decision's details, unless revealed."""
    _, packet = token.split_contents()
    inside = parser.parse(("endscreened",))
    parser.delete_first_token()
    return Screened(parser.compile_filter(packet), inside)


@register.filter
def outside(value: object) -> SafeString:
    """Text that Sayso did not write: escaped, with nothing invisible in it, and never a link."""
    active = screen.current()
    return _inert(active.mask.text(str(value)) if active else str(value))


def _inert(value: str) -> SafeString:
    escaped = html.escape(text.revealed(value))
    return SafeString(text.MARKER.sub(_highlighted, escaped, count=MOST_HIGHLIGHTS))


def _highlighted(marker: re.Match[str]) -> str:
    return f'<mark class="unseen">{marker[0]}</mark>'


@register.filter
def folded(value: str, room: int = 1) -> SafeString:
    """As `outside`, keeping its spacing, and masked on every page. `room` multiplies how much stays unfolded."""
    active = screen.current() or screen.Screen(Mask())
    value = active.mask.text(value)
    shown = _fold(value, room)
    if any(each in value for each in active.flagged):
        return format_html('<div class="flagged"><strong class="flag">Suspected instructions</strong>{}</div>', shown)
    return shown


def _fold(value: str, room: int) -> SafeString:
    if len(value) <= FOLD_AT_LENGTH * room and value.count("\n") < FOLD_AT_LINES * room:
        return format_html('<div class="text">{}</div>', _inert(value))
    start = "\n".join(value[: START_LENGTH * room].split("\n")[: START_LINES * room])
    return format_html(
        '<div class="long"><div class="text long-start">{}…</div><details class="fold">'
        '<summary>All {} characters</summary><div class="text long-whole" tabindex="0">{}</div></details></div>',
        _inert(start),
        f"{len(value):,}",
        _inert(value),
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
