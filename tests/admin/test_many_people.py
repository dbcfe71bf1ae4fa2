import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from inbox.admin.forms.fields import MOST_PEOPLE_LISTED
from tests.admin.pages import set_up

GATE = "/admin/gates/edit/desk"
NOT_ABOUT_PEOPLE = ("", "/draft", "/draft/rules/new", "/try", "/versions/1", "/budgets", "/actions", "/actions/new")


@pytest.fixture
def crowd(desk):
    desk.apply(people=[{"email": desk.email(f"p{n}"), "name": f"Person {n}"} for n in range(MOST_PEOPLE_LISTED)])


def test_a_few_people_are_chosen_from_a_list(desk, owner):
    assert f'<option value="{desk.email("lead")}"' in owner.open(GATE).html


def test_one_of_many_people_is_named_by_email(desk, owner, crowd):
    assert desk.email("p7") not in owner.open(GATE).html
    assert (
        owner.save(GATE, adjudicator="no@acme.test").error("adjudicator") == "Nobody here has the email no@acme.test."
    )

    owner.save(GATE, adjudicator=" P7@Acme.test")

    assert set_up(desk)["gates"]["desk"]["adjudicator"] == desk.email("p7")
    assert "Nothing had changed." in owner.save(GATE).text


def test_pages_that_name_nobody_do_not_load_everybody(desk, owner):
    def loads_everybody(path):
        with CaptureQueriesContext(connection) as sent:
            assert owner.open(f"/admin{path}").status == 200
        return any('"org_team"."name"' in (each["sql"] or "") for each in sent)

    owner.add_rule()

    assert list(filter(loads_everybody, ("/people", *NOT_ABOUT_PEOPLE))) == ["/people"]
