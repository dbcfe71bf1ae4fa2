"""Integers of minor units, as people read and type them."""

import re
from decimal import Decimal
from functools import lru_cache

from babel.numbers import format_currency
from iso4217 import Currency


def exponent(currency: str) -> int | None:
    """From ISO 4217, as providers count. Babel's own digits follow cash habits, and differ for IQD or RSD."""
    try:
        return Currency(currency).exponent
    except ValueError:
        return None


@lru_cache(maxsize=1_024)
def formatted(minor_units: int, currency: str) -> str:
    digits = exponent(currency)
    if digits is None:
        return f"{minor_units:,} minor units of {currency}"
    pattern = f"¤#,##0.{'0' * digits}".rstrip(".")
    text = format_currency(Decimal(minor_units).scaleb(-digits), currency, pattern, "en_US", currency_digits=False)
    return re.sub(r"(?<=[A-Za-z])(?=\d)", "\xa0", text)


def in_major_units(minor_units: int, currency: str) -> str:
    return f"{Decimal(minor_units).scaleb(-(exponent(currency) or 0)):f}"


def parse(text: str, currency: str) -> int:
    """Never rounds, and takes no comma: "1,200" is a different sum in different places."""
    digits = exponent(currency) or 0
    found = re.fullmatch(r"(-?[0-9]{1,16})(?:\.([0-9]{1,16}))?", text.strip())
    fraction = (found[2] or "").rstrip("0") if found else ""
    if not found or len(fraction) > digits:
        raise ValueError(f"Write an amount such as {in_major_units(1250 * 10**digits, currency)}.")
    return int(found[1] + fraction.ljust(digits, "0"))
