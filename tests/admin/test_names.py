"""Control characters in names, by each way in."""

import pytest

from org.models import Person
from policy.mistakes import BadFile
from policy.tenant_file import reading
from tests.admin.test_people_import import CLEAN, planned, upload
from tests.policy.test_tenant_file import changed

OVERRIDE, ISOLATE, ESCAPE = "\u202e", "\u2067", "\x1b"


@pytest.mark.parametrize("control", [OVERRIDE, ISOLATE, ESCAPE, "\n", "\t", "\x7f", "\x9b", "\u2028"], ids=ascii)
def test_a_tenant_file_is_refused_with_the_place(control):
    name = f"An{control}n"
    for key, value in (("name", name), ("team", name), ("groups", [name])):
        with pytest.raises(BadFile, match=rf"people\[1\].*\.{key}: character 3 is .* U\+{ord(control):04X}"):
            reading.parse(changed("people", 1, key, to=value))
    with pytest.raises(BadFile, match=r"tenant\.name: character 3"):
        reading.parse(changed("tenant", "name", to=name))


@pytest.mark.parametrize("key", ["name", "email"])
def test_the_refusal_does_not_send_the_character_to_the_terminal(key):
    with pytest.raises(BadFile, match="001B") as refusal:
        reading.parse(changed("people", 1, key, to=f"ann{ESCAPE}[2J@acme.test"))

    assert ESCAPE not in str(refusal.value)


@pytest.mark.parametrize(("cell", "column"), [("Zoë", "Name"), ("Support", "Team"), ("finance", "Groups")])
def test_an_import_names_the_row_and_the_column(cell, column):
    [error] = planned(CLEAN.replace(cell, OVERRIDE + cell)).errors

    assert error == (2, column, "character 1 is the control character U+202E; retype it")


def test_joiners_and_marks_that_names_need_are_kept():
    name = "علی\u200cرضا\u200f (Ali)"

    assert planned(CLEAN.replace("Zoë O'Neil", name)).additions[0].after.name == name


def test_names_that_are_stored_already_hold_up_no_other_change(desk, admin):
    for who in ("owner", "colleague"):
        Person.objects.filter(pk=desk.person(who).pk).update(name=f"{who}{OVERRIDE}")

    upload(admin, CLEAN).press("Import")
    refused = admin.save("/admin/people/edit/zoe@acme.test", name=f"Zoë{ESCAPE}")

    assert "U+001B" in refused.error("name")
    assert Person.objects.get(email="zoe@acme.test").name == "Zoë O'Neil"
