"""The limits of a tenant file, and of the expressions in it."""

import json

import pytest
from django.core.exceptions import ValidationError

from inbox.admin.forms.fields import Yaml
from policy.mistakes import BadFile
from policy.tenant_file import reading
from tests.limits.caps import capped
from tests.support.tenant_file import tenant_file


def multiplying(line):
    """Each of forty lines holds the one before it twice."""
    return "a0: &a0 {x: 1}\n" + "".join(f"a{n}: &a{n} {line.replace('@', f'*a{n - 1}')}\n" for n in range(1, 40))


def with_a_condition(when):
    rule = {"id": "long", "actions": ["*"], "when": when, "class": "DENY", "reason": "No."}
    return json.dumps(tenant_file("acme", "http://127.0.0.1") | {"rules": [rule]})


FILES = {
    "size.yaml": (lambda: "#" * (16 * 2**20 + 1), "16 MiB"),
    "brackets.json": (lambda: "[" * 16 * 2**20, "32 deep"),
    "brackets.yaml": (lambda: "[" * 2**20, "32 deep"),
    "dashes.yaml": (lambda: "- " * 2**19, "32 deep"),
    "itself.yaml": (lambda: "&a [*a]", "32 deep"),
    "aliases.yaml": (lambda: "\n".join(multiplying("[@, @]").splitlines()[:28]), "2,000,000 values"),
    "merges.yaml": (lambda: multiplying("{<<: [@, @]}"), "tenant"),
    "long expression.json": (lambda: with_a_condition("true" + " && true" * 500), "4000 characters"),
    "deep expression.json": (lambda: with_a_condition("(" * 1_990 + "true" + ")" * 1_990), "rules"),
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_past_a_limit_is_refused(tmp_path, name):
    content, cause = FILES[name]
    (path := tmp_path / name).write_text(content())

    with pytest.raises(BadFile) as refusal, capped(cpu_s=15):
        reading.read(path, {})

    assert cause in refusal.value.mistakes[0].describe()


@pytest.mark.parametrize(
    ("text", "cause"),
    [("#" * 100_001, "100,000"), ("[" * 100_000, "32 deep"), (multiplying("{<<: [@, @]}"), "alias")],
    ids=["size", "depth", "aliases"],
)
def test_yaml_in_the_admin_past_a_limit_is_refused(text, cause):
    with pytest.raises(ValidationError, match=cause), capped():
        Yaml("Params").clean(text)
