import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from decisions import incidents, looking
from decisions.models import Incident
from receipts.models import Receipt
from tests.inbox.reading import NASTY, assert_inert, read, submit
from tests.privacy.staff import make_tags_personal

PAGE = "/audit/incidents"


def receipts(*arguments, slug="acme"):
    call_command("receipts", slug, *map(str, arguments), stdout=(printed := StringIO()))
    return [json.loads(line)["body"] for line in printed.getvalue().splitlines()]


def open_incident(desk, status=200, **scope):
    page = submit(desk, "owner", PAGE, status, **{"reason": "A tag went astray.", "lasts": 1} | scope)
    return Incident.objects.latest("id") if status == 200 else page.text


def test_an_operator_reads_values_only_within_an_open_incident_and_everyone_is_told(desk, other_desk):
    make_tags_personal(desk)
    inside, outside = desk.answer(desk.tag(tag="tardy", case="7")[1]), desk.answer(desk.refund()[1])

    redacted = receipts()
    assert [each["state"] for each in redacted if each["kind"] == "decision"] == ["verified"] * 2
    assert "tardy" not in str(redacted) and "@acme.test" not in str(redacted)

    incident = open_incident(desk, case="7", reason=NASTY)
    assert f"sayso receipts acme --incident {incident.id}" in read(desk, "owner", PAGE).text
    with pytest.raises(CommandError, match=f"does not cover receipt {outside.id}"):
        receipts(inside.id, outside.id, "--incident", incident.id)
    with pytest.raises(CommandError, match="No such incident"):
        receipts("--incident", incident.id, slug="globex")
    assert not Receipt.objects.filter(kind=incidents.READ)

    [body] = receipts("--incident", incident.id)

    assert body["proposal"]["params"]["tag"] == "tardy"
    told = looking.log(desk.person("employee"), 9).lines[0]
    assert (told.who.startswith("An operator"), told.why, told.decision_id) == (True, incidents.WHY, inside.id)
    for path in (PAGE, "/audit/log"):
        assert f"Read receipt {inside.receipt.seq} in full" in read(desk, "auditor", path).text
    assert_inert(read(desk, "admin", PAGE))

    desk.skip(minutes=61)
    with pytest.raises(CommandError, match="No such incident"):
        receipts("--incident", incident.id)
    ended = open_incident(desk, decisions=f"https://sayso.test/decisions/{outside.id}?from=inbox")
    assert receipts(outside.id, "--incident", ended.id)[0]["details"]["amount"] == 4_000
    assert "Ended." in submit(desk, "owner", f"{PAGE}/end", incident=ended.id).text
    with pytest.raises(CommandError, match="No such incident"):
        receipts("--incident", ended.id)


def test_an_incident_must_be_bounded_and_all_of_its_scope_must_fit(desk):
    make_tags_personal(desk)
    tag, refund = desk.answer(desk.tag()[1]), desk.answer(desk.refund()[1])
    today = timezone.localdate()

    for scope in ({}, {"first": today}, {"first": "2020-01-01", "last": "2020-03-01"}):
        assert "or else a period of up to a month" in open_incident(desk, 400, **scope)
    assert "neither a decision’s id" in open_incident(desk, 400, decisions="order-1")
    assert "There is no decision" in open_incident(desk, 400, decisions=desk.tenant.id)

    def covered(**scope):
        return set(incidents.covered_by(open_incident(desk, **scope)).filter(kind="decision"))

    assert covered(first=today, last=today) == {tag.receipt, refund.receipt}
    assert covered(subject=desk.email("Employee")) == {tag.receipt}
    assert covered(subject=desk.email("employee"), last="2020-01-01") == set()
