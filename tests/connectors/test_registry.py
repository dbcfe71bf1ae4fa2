import pytest
from cryptography.fernet import Fernet

from connectors.interface import Found
from connectors.models import Connection
from connectors.registry import build, load_settings, parse_settings, public, store, why_refused
from connectors.vault import SecretsUnreadable
from org.models import Tenant


def shop(token="hunter2", **more):
    return parse_settings({"kind": "http", "base_url": "https://shop.test", "headers": {"X-Key": token}} | more)


@pytest.fixture
def tenant(db):
    return Tenant.objects.create(slug="acme", name="Acme")


def test_settings_come_back_and_their_secrets_are_stored_encrypted(tenant):
    given = shop(timeout="PT2.5S", idempotency={"header": "X-Once", "lasts": "PT24H"})

    store(tenant, "shop", given)

    assert load_settings(Connection.objects.get()) == given
    assert "hunter2" not in f"{Connection.objects.values().get()} {given!r} {given.model_dump_json()}"


def test_storing_again_updates_and_activates(tenant):
    store(tenant, "shop", shop())
    Connection.objects.update(active=False)

    store(tenant, "shop", shop("new"))

    assert load_settings(Connection.objects.get(active=True)) == shop("new")


def test_secrets_stay_readable_while_their_key_is_listed(tenant, settings):
    connection = store(tenant, "shop", shop())
    shown = public(shop())

    settings.SAYSO_SECRET_KEYS = [Fernet.generate_key().decode(), *settings.SAYSO_SECRET_KEYS]
    assert public(load_settings(connection)) == shown

    settings.SAYSO_SECRET_KEYS = settings.SAYSO_SECRET_KEYS[:1]
    with pytest.raises(SecretsUnreadable):
        load_settings(connection)


def test_the_public_form_leaves_out_defaults():
    shown = public(shop(headers={}, timeout="PT10S", verify_timeout="PT120S"))

    assert shown == {"kind": "http", "base_url": "https://shop.test", "verify_timeout": "PT2M"}


def test_a_fingerprint_changes_with_the_secret_and_with_the_install(settings):
    shown = public(shop())

    assert "hunter2" not in str(shown)
    assert shown == public(shop()) != public(shop("other"))
    settings.SECRET_KEY = "another install"
    assert shown != public(shop())


def test_a_connector_is_reused_until_its_connection_changes(tenant, server):
    first = build(store(tenant, "shop", shop(base_url=server.url)))
    assert build(Connection.objects.get()) is build(Connection.objects.get())

    second = build(store(tenant, "shop", shop("new", base_url=server.url)))

    assert first.read("/a") == second.read("/a") == Found({})
    assert [arrival.headers["X-Key"] for arrival in server.arrivals] == ["hunter2", "new"]


@pytest.mark.parametrize(
    ("host", "listed", "refused"),
    [
        ("127.0.0.1", [], True),
        ("2130706433", [], True),
        ("[::ffff:10.0.0.1]", [], True),
        ("localhost", [], True),
        ("shop.localhost.", [], True),
        ("10.0.0.1", ["127.0.0.1"], True),
        ("localhost", ["localhost"], False),
        ("localhost", ["127.0.0.1"], False),
        ("[::1]", ["::1"], False),
        ("shop.test", [], False),
    ],
)
def test_an_unlisted_private_address_is_known_without_connecting(settings, host, listed, refused):
    settings.SAYSO_PRIVATE_HOSTS = listed

    sentence = why_refused(shop(base_url=f"http://{host}:8080"))

    assert "SAYSO_PRIVATE_HOSTS" in sentence if refused else sentence is None
