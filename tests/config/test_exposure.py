"""What faces the network: Django's own checks for a deployment, and the limits on rate and size."""

import runpy
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone

from decisions.gateway import door
from decisions.models import Decision
from decisions.refusals import Overloaded


def test_the_deployment_check_is_clean_at_an_https_address(monkeypatch, settings, client):
    monkeypatch.setenv("SAYSO_URL", "https://sayso.acme.test")
    for name, value in runpy.run_path(str(settings.PACKAGE / "settings.py")).items():
        if "SECURE" in name or name == "ALLOWED_HOSTS":
            setattr(settings, name, value)

    call_command("check", deploy=True, fail_level="WARNING")

    reply = client.get("/api/v1/docs", headers={"Host": "sayso.acme.test", "X-Forwarded-Proto": "https"})
    assert reply["Strict-Transport-Security"] == "max-age=31536000"


def test_past_its_rate_a_caller_starts_nothing_new_and_can_finish_what_it_began(
    desk, settings, time_machine, monkeypatch
):
    settings.SAYSO_API_RATE = 1
    time_machine.move_to(timezone.now().replace(second=15) + timedelta(minutes=1), tick=False)
    monkeypatch.setattr(door, "close_old_connections", lambda: None)
    body = {"action": "script.run", "params": {"name": "reindex"}, "intent": "Rebuild the index."}
    first, second = (desk.call("bot", "POST", "/decisions", body | {"case": key}, key) for key in "ab")

    assert (first.status_code, second.status_code, Decision.objects.count()) == (201, 429, 1)
    assert (second["Retry-After"], second.json()["retry_after"]) == ("45", 45)
    with pytest.raises(Overloaded):
        door._admit({"method": "POST", "headers": [(b"authorization", f"Bearer {desk.token('bot')}".encode())]}, None)
    assert desk.call("bot", "POST", f"/decisions/{first.json()['id']}/withdraw").status_code == 200
    assert [desk.call("owner", "GET", "/decisions").status_code for _ in range(2)] == [200, 429]
    assert desk.switch("HALT").status_code == 200
    desk.skip(seconds=45)
    assert desk.call("bot", "GET", "/decisions").status_code == 200


def test_an_upload_that_is_too_large_is_refused_unread(client):
    reply = client.post("/login", {"login": "ada@acme.test"}, CONTENT_LENGTH=str(64 * 2**20 + 1))

    assert (reply.status_code, "64 MiB" in reply.text) == (413, True)
