"""Whom something is with, by name."""

from collections.abc import Iterable

from org.models import Person


def names_of(reader: Person, addressees: Iterable[str]) -> dict[str, str]:
    """Each is an email, a group, or blank for the owners."""
    wanted = set(addressees)
    names = {each: each if "@" in each else f"the group {each}" for each in wanted}
    emails = [each for each in wanted if "@" in each]
    names.update(Person.objects.filter(tenant=reader.tenant_id, email__in=emails).values_list("email", "name"))
    return names | {"": "the owners", reader.email: "you"}
