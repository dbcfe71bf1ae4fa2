"""Filters for the admin's pages."""

import re
from typing import Any

from django import template
from django.forms import BoundField
from django.urls import reverse
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe
from django.utils.text import capfirst

register = template.Library()


@register.filter
def with_code(text: str) -> SafeString:
    """Help and mistakes put code between backticks."""
    return mark_safe(re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text)))


@register.filter
def mistake(text: str) -> SafeString:
    """The checks word a mistake to follow its place. Here it stands alone."""
    starts_with_a_place = re.match(r"[\w.\[\]-]+( \(\S+\)[\w.\[\]]*)?: ", text)
    return with_code((text if starts_with_a_place else capfirst(text)) + ("" if text.endswith((".", "?")) else "."))


@register.filter
def thousands(number: int) -> str:
    return f"{number:,}"


@register.filter
def patterns(field: BoundField) -> str:
    """Of an Actions field, what no checkbox stands for."""
    return " ".join(glob for glob in field.value() or () if glob not in vars(field.field)["titles"])


@register.simple_tag
def section_url(section: Any, page: str, *key: str) -> str:
    return reverse(f"admin:{section.slug}_{page}", args=key)


@register.filter
def under(cells: tuple[str, ...], headings: tuple[str, ...]) -> list[tuple[str, str]]:
    return list(zip(headings, cells, strict=True))
