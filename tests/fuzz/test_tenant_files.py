import json
from pathlib import Path

import pytest
from django.db import transaction
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from org.models import Tenant
from policy import ijson, yaml_text
from policy.mistakes import BadFile
from policy.tenant_file import applying, reading
from policy.tenant_file.checks import cautions_for
from policy.tenant_file.current import current_file
from tests.fuzz.damage import changed, spliced
from tests.fuzz.runs import quick_and_thorough
from tests.runs.conftest import WATCHER
from tests.support.tenant_file import REFUND, REPLY, tenant_file

EXAMPLE = (Path(__file__).parents[2] / "docs" / "examples" / "tenant.yaml").read_bytes()
YAML_PIECES = [
    *(bytes([each]) for each in b"\t\n\r \"'#&*!|>%@`:,-?[]{}\\\0\xff"),
    *(b"&a ", b"*a", b"<<: ", b"? ", b"---\n", b"...\n", b"%YAML 1.1\n---\n", b"%TAG ! x\n", b"${", b"\xef\xbb\xbf"),
    *(b"!!%b " % tag for tag in b"set omap pairs binary int float bool null seq map timestamp python/name:x".split()),
    *(b'"\\UFFFFFFFF"', b'"\\ud800"', b".nan", b"0x", b"0o8", b"1_", b"9" * 5_000, b"\xc2\x85", b"\xe2\x80\xa8"),
]


def with_every_section():
    file = tenant_file("acme", "http://127.0.0.1")
    refund = REFUND | {
        "dry_run": {"method": "POST", "path": "/quotes", "body": "params"},
        "lookup": {"path": "/effects/{key}", "settles": "PT5M"},
        "outcome": {"after": "P1D", "that": "!world.order.disputed"},
        "evidence": [{"name": "Photo", "fresh_for": "P1D"}],
        "then": [{"action": "order.tag", "params": '{"order_id": params.order_id, "tag": "paid"}'}],
        "subject": '"lead@acme.test"',
        "sensitive": ["order.note"],
    }
    tags = {name: file["actions"][name] for name in ("order.tag", "order.untag")}
    example = {"action": "order.refund", "params": {"order_id": "1", "cents": 5}, "at": "2030-01-01T00:00:00Z"}
    shift = {"days": ["mon"], "from": "09:00", "until": "17:00", "timezone": "Europe/Dublin"}
    file["tenant"] |= {"timezone": "UTC", "currency": "EUR", "retention_days": 30, "reauth_above": 5}
    file["connections"]["keyless"] = {"kind": "records"}
    file["connections"]["shop"]["headers"] = {"Authorization": "Bearer x"}
    file["gates"] = {"desk": {"reviewers": "leads", "staffed": [shift], "limits": {"leads": 5}, "capacity": 9}}
    file["rules"][0] |= {"examples": [example | {"matches": False}]}
    file["rules"] += [{"id": "few", "actions": ["*"], "reason": "Few.", "limit": {"count": 1, "per": "P1D"}}]
    return file | {
        "people": [file["people"][0], file["people"][3], file["people"][-1]],
        "agents": [WATCHER],
        "actions": {"order.refund": refund, "order.reply": REPLY | {"gate": "desk", "message": {"text": "text"}}}
        | tags,
        "standing": [
            {"id": "small", "actions": ["order.refund"], "when": "amount < 5", "total": 50, "count": 5, "per": "P1D"}
            | {"until": "2099-12-31", "signed_by": ["owner@acme.test"]}
        ],
        "budgets": {
            "quiet_hours": {"from": "21:00", "until": "08:00"},
            "envelopes": {"all": {"actions": ["order.refund"], "total": 9, "per": "P1M"}},
            "quotas": {"shop": {"calls": 100, "per": "PT1M"}},
        },
    }


def read(path, data):
    """None if it is refused, as it must be, with a cause."""
    path.write_bytes(data)
    try:
        file = reading.read(path, {"SHOP_TOKEN": "hunter2"})
    except BadFile as refusal:
        assert refusal.lines and all(refusal.lines) and "hunter2" not in str(refusal)
        return None
    list(cautions_for(file))
    assert reading.parse(file.as_document()).outline() == file.outline()
    return file


@quick_and_thorough(40, 3_000)
def test_damaged_text_is_read_or_refused_with_a_cause(effort, tmp_path):
    assert read(tmp_path / "tenant.yaml", EXAMPLE)

    @effort
    @given(spliced(EXAMPLE, YAML_PIECES))
    def check(data):
        read(tmp_path / "tenant.yaml", data)

    check()


@quick_and_thorough(150, 20_000)
def test_any_yaml_gives_json_that_writes_back_alike_or_is_refused(effort):
    @effort
    @given(st.lists(st.sampled_from([*YAML_PIECES, *[b"a", b": ", b"- ", b"1"] * 8]), max_size=9), st.booleans())
    def check(pieces, aliases):
        try:
            value = yaml_text.loads(b"".join(pieces).decode(errors="replace"), aliases=aliases)
        except ijson.UnfitJSON as error:
            assert str(error)
        else:
            assert yaml_text.loads(yaml_text.dumps(value)) == value

    check()


@quick_and_thorough(60, 6_000)
def test_a_file_with_a_wrong_value_is_refused_or_stored_as_it_was_read(effort, db, tmp_path):
    sound = with_every_section()
    assert read(tmp_path / "tenant.json", json.dumps(sound).encode())

    @effort
    @given(changed(sound))
    def check(document):
        if not (file := read(tmp_path / "tenant.json", json.dumps(document).encode())):
            return
        with transaction.atomic():
            try:
                applying.apply(file, operator="test", now=timezone.now())
            except BadFile as refusal:
                assert refusal.lines and not Tenant.objects.exists()
            else:
                assert current_file(Tenant.objects.get()).outline() == file.outline()
            transaction.set_rollback(True)

    check()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("when: ! params.urgent", "line 1, column 7: put quotes around a value that starts with `!`"),
        ("when: !params.urgent", "put quotes around"),
        (
            "usual: &usual {per: P1D}\nsmall: {<<: *usual, total: 5, total: 500}",
            'line 2, column 31: found duplicate key "total"',
        ),
    ],
)
def test_what_yaml_would_drop_in_silence_is_refused(text, cause):
    with pytest.raises(ijson.UnfitJSON, match=cause):
        yaml_text.loads(text)


def test_a_merged_key_may_still_be_overridden():
    merged = yaml_text.loads("a: &a {x: 1}\nb: &b {<<: *a, x: 2}\nc: {<<: *b, y: 3}")

    assert merged == {"a": {"x": 1}, "b": {"x": 2}, "c": {"x": 2, "y": 3}}
