import pytest

from org.members import login_for
from tests.org.people import PASSWORD, make_person, make_tenant

pytestmark = pytest.mark.django_db


def test_a_new_login_is_lower_case_and_has_no_password():
    logins = login_for(["Ada@Acme.test", "ada@acme.test"])

    assert list(logins) == ["ada@acme.test"]
    assert not logins["ada@acme.test"].has_usable_password()


def test_an_existing_login_keeps_its_password():
    ada = make_person(make_tenant(), password=PASSWORD)

    login = login_for(["ADA@acme.test", "new@acme.test"])["ada@acme.test"]

    assert login == ada.login
    assert login.check_password(PASSWORD)


def test_any_number_of_logins_takes_three_queries(django_assert_num_queries):
    with django_assert_num_queries(3):
        logins = login_for(f"person{n}@acme.test" for n in range(200))

    assert len({login.pk for login in logins.values()}) == 200
