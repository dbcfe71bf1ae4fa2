"""Tokens and links after a restore, which has forgotten what was revoked or used."""

from urllib.parse import urlsplit

import pytest
from django.core.management import CommandError, call_command
from django.test import Client
from django.utils import timezone
from playwright.sync_api import expect

from decisions.api.base import Suspended
from decisions.gateway import door
from inbox import restoring
from inbox.accounts import invitations
from org import tokens
from receipts.models import Receipt
from receipts.reading import opened
from tests.connect.conftest import just_signed_in
from tests.connect.test_keys import status_with
from tests.decisions.test_restore import forgotten, review
from tests.org.people import PASSWORD
from tests.support.browser import assert_accessible, assert_no_sideways_scroll, sign_in

PAGE = "/connect/suspended"


def label(secret):
    return secret.rpartition("_")[0]


def restore():
    return restoring.quarantine(timezone.now())


def test_a_token_that_was_revoked_after_the_backup_does_not_work_again(desk, monkeypatch):
    monkeypatch.setattr(door, "close_old_connections", lambda: None)
    secret = desk.token("bot")
    with forgotten(desk, quarantine=False):
        call_command("token", "acme", "--revoke", label(secret))
    assert status_with(secret) == 200

    restore()
    review(desk)

    refused = desk.call("bot", "GET", "/decisions")
    assert (refused.status_code, refused["WWW-Authenticate"]) == (401, "Bearer")
    assert "restored from a backup" in refused.json()["detail"] and PAGE in refused.json()["detail"]
    with pytest.raises(Suspended):
        door._admit({"method": "POST", "headers": [(b"authorization", f"Bearer {secret}".encode())]}, None)
    only_its_label = {"Authorization": f"Bearer {label(secret)}_{'0' * 64}"}
    assert "suspended" not in Client().get("/api/v1/decisions", headers=only_its_label).text
    assert status_with(tokens.issue(desk.person("lead"), now=timezone.now())) == 200


def test_an_admin_chooses_which_work_again(desk, other_desk, admin):
    secrets = kept, leaked, undecided = [desk.token(holder) for holder in ("bot", "lead", "tagger")]
    theirs = other_desk.token("bot")
    restore()
    admin.client = just_signed_in(desk.person("admin"))
    assert PAGE in admin.open("/attention").html and "3 tokens are suspended" in admin.open("/connect").text
    assert "Suspended by a restore" in desk.browser("lead").get("/settings/security").text
    page = admin.open(PAGE)
    assert label(theirs) not in page.text and "Tick at least one" in page.press("Reinstate").text

    assert "1 token revoked" in page.press("Revoke", chosen=label(leaked)).text
    for unfit in (label(leaked), label(theirs), "\0"):
        assert page.press("Reinstate", chosen=[label(undecided), unfit]).status == 400
    assert "1 token reinstated" in page.press("Reinstate", chosen=label(kept)).text

    assert list(map(status_with, [*secrets, theirs])) == [200, 401, 401, 401]
    assert opened(Receipt.objects.get(kind="key_reinstated"))["label"] == label(kept)
    assert opened(Receipt.objects.get(kind="key_revoked"))["person"] == str(desk.person("lead").id)
    desk.skip(minutes=6)
    late = page.form("Reinstate").values | {"chosen": label(undecided), "verdict": "reinstated"}
    assert "Confirm it’s you" in admin.client.post(PAGE, late, follow=True).text
    assert status_with(undecided) == 401
    restore()
    assert status_with(kept) == 401


def test_the_operator_reinstates_all_that_they_name_or_none(desk, other_desk, capsys):
    agents, persons, theirs = desk.token("bot"), desk.token("lead"), other_desk.token("bot")
    restore()
    call_command("token", "acme", "--list")
    assert capsys.readouterr().out.count("suspended by a restore") == 2

    with pytest.raises(CommandError, match="number 2 is not"):
        call_command("token", "acme", "--reinstate", label(agents), label(theirs))
    call_command("token", "acme", "--reinstate", label(persons))

    assert list(map(status_with, (agents, persons, theirs))) == [401, 200, 401]


def test_an_invitation_that_was_used_after_the_backup_does_not_work_again(desk):
    def opens(link):
        return 'name="password1"' in Client().get(urlsplit(link).path, follow=True).text

    link = invitations.link(desk.person("lead").login)
    assert opens(link)

    restore()

    assert not opens(link) and opens(invitations.link(desk.person("lead").login))


def test_the_item_leads_to_the_list_on_a_phone(desk, open_tab):
    secret, _ = desk.token("bot"), desk.token("lead")
    just_signed_in(desk.person("owner"))
    restore()
    tab = open_tab(viewport={"width": 375, "height": 800})
    sign_in(tab, "owner@acme.test", PASSWORD)

    tab.goto("/attention")
    tab.get_by_role("link", name="Review suspended tokens").click()
    tab.get_by_label(label(secret)).check()
    assert_accessible(tab)
    assert_no_sideways_scroll(tab)
    tab.get_by_role("button", name="Reinstate ticked").click()

    expect(tab.get_by_text("1 token reinstated.")).to_be_visible()
    assert status_with(secret) == 200
