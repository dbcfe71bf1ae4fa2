import pytest

from tests.admin.pages import Admin
from tests.support.browser import open_tab, tab  # noqa: F401
from tests.support.desk import SURE


@pytest.fixture
def admin(desk):
    return Admin(desk.person("admin"))


@pytest.fixture
def owner(desk):
    return Admin(desk.person("owner"))


@pytest.fixture
def rejected_tag(desk):
    """Three tags that a person approved, so that the next could run alone, and one that they rejected."""
    for _ in range(3):
        desk.answer(desk.tag(**SURE)[1])
    return desk.answer(desk.tag(**SURE)[1], "reject", reason="=wrong customer")
