import pytest
from django.test import Client
from pytest_django.asserts import assertContains, assertNotContains

pytestmark = pytest.mark.usefixtures("samples")


@pytest.mark.parametrize("path", ["/", "/password", "/setup/old", "/invite/1-old", "/missing"])
def test_no_page_is_stored_runs_inline_code_or_leaks_its_address(client, ada, path):
    client.force_login(ada.login)

    response = client.get(path)

    assert "no-store" in response["Cache-Control"]
    assert response["Referrer-Policy"] == "same-origin"
    assert "default-src 'none'" in response["Content-Security-Policy"]
    assert "unsafe" not in response["Content-Security-Policy"]


def test_static_files_may_be_cached(client):
    response = client.get("/static/css/theme.css")

    assert b"--accent" in response.getvalue()
    assert "no-store" not in response["Cache-Control"]


def test_an_unknown_host_gets_a_styled_400(client):
    assertContains(client.get("/", headers={"Host": "elsewhere.test"}), "SAYSO_URL", status_code=400)


def test_a_missing_page_keeps_the_header(client, ada):
    client.force_login(ada.login)

    response = client.get("/missing")

    assertContains(response, "Not found, or not yours to see.", status_code=404)
    assertContains(response, "Sign out", status_code=404)


def test_a_form_without_its_token_is_refused_in_plain_words(ada):
    client = Client(enforce_csrf_checks=True)
    client.force_login(ada.login)

    assertContains(client.post("/tenant", {"tenant": ada.tenant_id}), "That form has expired", status_code=403)


def test_the_500_page_needs_no_database_and_shows_no_detail():
    response = Client(raise_request_exception=False).get("/sample/broken")

    assertContains(response, "Something went wrong on our side", status_code=500)
    assertNotContains(response, "a detail for the log", status_code=500)
