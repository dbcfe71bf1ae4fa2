import pytest

from inbox import navigation
from tests.inbox import sample_pages
from tests.org.people import PASSWORD, make_person, make_tenant
from tests.support.browser import open_tab, tab  # noqa: F401


@pytest.fixture
def ada(db):
    """A person with a password and no role."""
    return make_person(make_tenant(timezone="America/New_York"), password=PASSWORD)


@pytest.fixture
def samples(settings, monkeypatch):
    """Test the shell with pages of its own, so that changing a real page breaks none of its tests."""
    settings.ROOT_URLCONF = sample_pages.__name__
    monkeypatch.setattr(navigation, "DESTINATIONS", sample_pages.DESTINATIONS)


@pytest.fixture
def visit(desk, open_tab, live_server):  # noqa: F811
    def visit(path, who="lead", **options):
        opened = open_tab(**options)
        session = desk.browser(who).cookies["sessionid"].value
        opened.context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
        opened.goto(path)
        return opened

    return visit
