import pytest
from django.utils import timezone
from pytest_django.asserts import assertContains, assertNotContains

from org import roster
from org.models import Login, Person
from tests.org.people import make_person, make_tenant

pytestmark = pytest.mark.usefixtures("samples")


@pytest.fixture(autouse=True)
def signed_in(client, ada):
    client.force_login(ada.login)


@pytest.fixture
def at_globex(ada):
    return make_person(make_tenant("globex", timezone="Asia/Tokyo"), ada.email, roles=["reviewer"])


def whoami(client):
    return client.get("/sample/whoami").text


def test_a_page_costs_a_query_each_for_session_login_and_person(client, at_globex, django_assert_num_queries):
    client.post("/tenant", {"tenant": at_globex.tenant_id})
    client.get("/sample/queue")  # a process loads the tenant's switches once

    with django_assert_num_queries(3):
        assertContains(client.get("/sample/queue"), "Switch to Acme")


def test_times_are_in_the_tenants_zone_for_that_request_only(client):
    assert whoami(client) == "acme 07:00"
    assert timezone.get_current_timezone_name() == "UTC"


def test_a_persons_own_zone_wins(client):
    Person.objects.update(timezone="Europe/Paris")

    assert whoami(client) == "acme 13:00"


def test_being_added_to_another_tenant_never_changes_where_one_lands(client, ada):
    entry = {"email": ada.email, "name": "Ada", "roles": [], "groups": [], "team": None, "manager": None}
    first_by_name, entries = make_tenant("aaa"), [entry | {"timezone": None}]
    roster.match_people(first_by_name, entries)
    assert whoami(client) == "acme 07:00"

    roster.match_people(first_by_name, [])
    first_by_name.people.update(joined_at="2001-01-01T00:00Z")
    roster.match_people(first_by_name, entries)
    assert whoami(client) == "acme 07:00"


def test_a_role_counts_only_in_its_own_tenant(client, at_globex):
    assertContains(client.get("/sample/queue"), "ask an owner of Acme", status_code=403)

    client.post("/tenant", {"tenant": at_globex.tenant_id})

    assert client.get("/sample/queue").status_code == 200


def test_a_link_into_another_of_ones_tenants_moves_there(client, at_globex):
    assert client.get(f"/sample/whoami/{at_globex.tenant_id}").text == "globex 21:00"
    assert timezone.get_current_timezone_name() == "UTC"
    assert whoami(client) == "globex 21:00"


def test_nobody_switches_to_a_tenant_they_are_not_active_in(client, ada):
    strangers = make_person(make_tenant("globex"), "bob@globex.test").tenant_id
    former = make_person(make_tenant("initech"), ada.email, active=False).tenant_id

    for tenant in (strangers, former, "junk\x00", ""):
        assert client.post("/tenant", {"tenant": tenant}).status_code == 404
    assert whoami(client) == "acme 07:00"


def test_the_switch_route_refuses_a_get(client, at_globex):
    assert client.get("/tenant", {"tenant": at_globex.tenant_id}).status_code == 405


def test_losing_the_chosen_membership_falls_back_to_another(client, at_globex):
    client.post("/tenant", {"tenant": at_globex.tenant_id})

    Person.objects.filter(pk=at_globex.pk).update(active=False)

    assert whoami(client) == "acme 07:00"


def test_a_login_with_no_membership_is_told_so(client):
    Person.objects.update(active=False)

    assertContains(client.get("/"), "You are in no organisation", status_code=403)


def test_deactivating_a_login_ends_its_session(client):
    Login.objects.update(is_active=False)

    assert client.get("/sample/whoami?page=2").url == "/login?next=/sample/whoami%3Fpage%3D2"


@pytest.mark.parametrize(
    ("was_on", "back_to"),
    [
        ("http://testserver/sample/queue?page=2", "/sample/queue%3Fpage%3D2"),
        ("https://elsewhere.test/x", "/"),
    ],
)
def test_an_expired_login_returns_to_the_page_not_the_forms_target(client, was_on, back_to):
    client.logout()

    by_htmx = client.post("/sample/whoami", headers={"HX-Request": "true", "HX-Current-URL": was_on})
    by_form = client.post("/sample/whoami", headers={"Referer": was_on})

    assert by_htmx.status_code == 200
    assert by_htmx["HX-Redirect"] == by_form.url == f"/login?next={back_to}"
    assertContains(client.get(by_form.url), "Not recorded")


@pytest.mark.parametrize(("role", "landing"), [("reviewer", "/sample/queue"), ("auditor", "/sample/history")])
def test_home_leads_to_the_first_permitted_page(client, role, landing):
    Person.objects.update(roles=[role])

    assert client.get("/").url == landing


def test_someone_with_no_role_lands_on_their_own_page_with_their_name_as_text(client):
    Person.objects.update(name="<b>Ada</b>")

    response = client.get("/", follow=True)

    assert response.redirect_chain == [("/me", 302)]
    assertContains(response, "about you, &lt;b&gt;Ada&lt;/b&gt;")
    assertNotContains(response, "<b>")
    assertNotContains(response, "<nav")


@pytest.mark.parametrize(
    ("role", "shown"),
    [("owner", [("Queue", 12, False), ("History", 0, True)]), ("auditor", [("History", 0, True)])],
)
def test_navigation_shows_only_permitted_pages(client, role, shown):
    Person.objects.update(roles=[role])

    links = client.get("/sample/history").context["navigation"]

    assert [(link.label, link.count, link.current) for link in links] == shown
