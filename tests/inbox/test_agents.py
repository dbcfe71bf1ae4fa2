import pytest

from decisions import learning
from decisions.models import TrackRecord
from tests.inbox import scenes
from tests.inbox.reading import read, submit
from tests.support.desk import SURE


def record(desk, **figures):
    [track] = learning.lock_tracks([learning.blank_track(desk.tenant.agents.get(name="bot"), "order")]).values()
    TrackRecord.objects.filter(pk=track.pk).update(**figures)
    return TrackRecord.objects.get(pk=track.pk)


def move(desk, who, track, to, /, status=200, **fields):
    return submit(desk, who, "/agents", status, **{"track": track.id, "seen": track.graduation, "move": to} | fields)


def test_a_track_record_shows_trust_and_approvals(desk):
    desk.earn()

    text = read(desk, "auditor", "/agents").text

    assert "bot Activity Order actions May run alone Trust 56 of 100 Approved unedited 3 of 3" in text
    assert "Suggestion" not in text


@pytest.mark.parametrize(("labels", "shown"), [(29, False), (30, True)])
def test_confidence_has_no_number_under_thirty_labels(desk, labels, shown):
    record(desk, labels=labels, curve_labels=labels, knots=[[0.5, 0.4], [0.9, 0.73]])

    text = read(desk, "lead", "/agents").text

    assert ("Right 73% of the time when it says 90%" in text, "%" in text) == (shown, shown)


def test_a_suggestion_comes_with_its_evidence_and_only_an_owner_or_admin_promotes(desk):
    track = record(desk, graduation="SHADOW", practised=20, agreed=17)
    assert "17 of 20 practice runs matched what people did. An owner or admin" in read(desk, "lead", "/agents").text
    assert "Only an owner or admin" in move(desk, "lead", track, "PROPOSE", 403).text
    assert "people did. Promote to “Ask first”" in read(desk, "admin", "/agents").text

    move(desk, "admin", track, "PROPOSE")

    assert scenes.tag(desk).state == "awaiting_human"


def test_a_suggestion_to_stop_asking_leads_to_a_filled_in_form(desk):
    scenes.reserve_pay(desk)
    record(desk, answered=30, approved=29)
    page = read(desk, "owner", "/agents")
    [link] = [each for each in page.links if each.startswith("/standing/new")]

    form = read(desk, "owner", link)

    chosen = {attrs["value"] for _, attrs in form.elements if "checked" in attrs or "selected" in attrs}
    assert {"bot", "order.refund", "order.tag"} <= chosen
    assert not {"script.run", "order.raise_pay"} & chosen
    assert ("Write a rule" in page.text, "Write a rule" in read(desk, "lead", "/agents").text) == (True, False)


def test_a_reviewer_lowers_an_agent_and_an_old_page_cannot_raise_it_again(desk):
    track = record(desk, trust=50)

    assert "bot now only practises in order actions." in move(desk, "lead", track, "SHADOW").text

    assert "This changed while you were reading" in move(desk, "owner", track, "PROPOSE", 409).text
    assert scenes.tag(desk).state == "shadowed"


def test_a_clamp_is_explained_and_reset(desk):
    desk.earn()
    track = record(desk, clamp="bad_labels")
    assert "last ten went wrong, so every one goes to a person. An owner" in read(desk, "lead", "/agents").text
    assert "1 held back by its results" in read(desk, "lead", "/status").text
    move(desk, "lead", track, "reset", 403)

    assert "Held back" not in move(desk, "admin", track, "reset").text
    assert desk.tag(**SURE)[1].state == "verified"


def test_a_bad_form_or_another_tenants_agent_changes_nothing(desk, other_desk):
    track, theirs = record(desk, trust=50), record(other_desk, trust=50)

    for fields in ({"move": "\0"}, {"track": "x"}, {"track": theirs.id}, {"seen": ""}):
        move(desk, "owner", track, "SHADOW", 400, **fields)

    assert set(TrackRecord.objects.values_list("graduation", flat=True)) == {"AUTONOMOUS"}
