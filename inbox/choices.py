"""The long lists that forms offer."""

from functools import cache
from zoneinfo import available_timezones

from iso4217 import Currency


@cache  # finding them opens every file of the zone database
def time_zones() -> list[tuple[str, str]]:
    places = sorted(name for name in available_timezones() if "/" in name and not name.startswith("Etc/"))
    return [(name, name.replace("_", " ")) for name in ["UTC", *places]]


def currencies() -> list[tuple[str, str]]:
    # Gold and the testing codes have no minor unit to count amounts in.
    money = (currency for currency in Currency if currency.exponent is not None)
    return sorted({(currency.code, f"{currency.code} – {currency.currency_name}") for currency in money})
