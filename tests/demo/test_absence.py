"""Outside `serve --demo`, nothing of the demo exists. Inside it, its people reach no other tenant."""

import os

import pytest
from django.urls import Resolver404, resolve

from config import cli, serve
from config.demo import cast, urls
from config.demo.isolation import isolate_demo
from config.demo.rounds import Round
from config.keys import KEYS
from tests.support.desk import Desk

OWN_PATHS = [f"/{route.pattern}" for route in urls.urlpatterns if str(route.pattern).startswith("demo/")]


@pytest.mark.parametrize("path", OWN_PATHS)
def test_route_is_not_in_the_usual_urlconf(path):
    with pytest.raises(Resolver404):
        resolve(path)


def test_the_environment_cannot_turn_the_demo_on(monkeypatch):
    seen = []
    monkeypatch.setattr(os, "environ", {**os.environ, "SAYSO_DEMO": "true"})
    monkeypatch.setattr(serve, "serve", lambda *_, demo: seen.append((demo, os.environ.get("SAYSO_DEMO"))))

    cli._run(["serve"])

    assert seen == [(False, None)]


def test_the_switcher_becomes_only_someone_who_is_in_this_round_alone(desk, client, settings, monkeypatch, tmp_path):
    settings.ROOT_URLCONF = "config.demo.urls"
    monkeypatch.setenv("SAYSO_HOME", str(tmp_path))
    Round.current().ready(cast.SHOP).touch()
    lead = {"email": cast.LEAD.email, "name": "Maya"}

    def become(email):
        return client.post("/demo/role", {"email": email, "next": "//example.com"})

    Desk("lamps-1", desk.shop, clock=None).apply(people=[lead])
    assert become(desk.email("owner")).status_code == 404
    assert become(cast.LEAD.email).url == "/"

    desk.apply(people=[lead])
    assert become(cast.LEAD.email).status_code == 403


def test_the_demo_takes_none_of_a_real_installs_keys_or_places(monkeypatch, tmp_path):
    real = [*KEYS, "REDIS_URL", "SAYSO_URL", "SAYSO_MAIL_URL", "SAYSO_CHECKPOINT_FOLDER", "SAYSO_OIDC_ISSUER"]
    monkeypatch.setattr(os, "environ", dict.fromkeys(real, "real") | {"SAYSO_HOME": str(tmp_path)})

    isolate_demo("127.0.0.1")

    assert "real" not in os.environ.values()
    assert os.environ["SAYSO_HOME"] == str(tmp_path / "demo")
