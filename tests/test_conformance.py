"""The conformance page names, for every item, tests that exist and that a usual run includes."""

import re
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import pytest

PAGE = Path(__file__).parents[1] / "docs" / "conformance.md"
ITEMS = [
    *(f"I{n}" for n in range(1, 8)),
    *(f"G{n}" for n in range(1, 7)),
    *(f"T{n:02}" for n in range(1, 21)),
    *(f"EC-PIPE-{n:03}" for n in range(1, 10)),
]
LEAVES_OUT = {"thorough", "skip", "skipif", "xfail"}
LINK = r"\[(test_\w+)\]\(\.\./(tests/[\w/]*test_\w+)\.py\)"


def marks_on(holder):
    found = getattr(holder, "pytestmark", [])
    for mark in found if isinstance(found, list) else [found]:
        yield mark.name
        if mark.name == "parametrize":
            yield from (each.name for case in mark.args[1] for each in getattr(case, "marks", ()))


def runs(module, name):
    test = getattr(module, name, None)
    return callable(test) and LEAVES_OUT.isdisjoint([*marks_on(module), *marks_on(test)])


def test_every_item_names_tests_that_run():
    shown_by = dict(re.findall(r"^\| ([A-Z-]+\d+) \|.*\| (.*) \|$", PAGE.read_text("utf-8"), re.MULTILINE))

    assert list(shown_by) == ITEMS
    for item, links in shown_by.items():
        assert re.fullmatch(f"{LINK}(, {LINK})*", links), f"{item} needs links to its tests"
        for name, path in re.findall(LINK, links):
            assert runs(import_module(path.replace("/", ".")), name), f"{item}: {name} is missing or left out"


def test_a_test_that_is_missing_or_left_out_does_not_count():
    slow = pytest.mark.thorough

    def module(mark=lambda test: test, **more):
        def test():
            pass

        return SimpleNamespace(test=mark(test), **more)

    in_part = pytest.mark.parametrize("case", [1, pytest.param(2, marks=slow)])
    assert runs(module(), "test") and not runs(module(), "another")
    assert not any(runs(module(mark), "test") for mark in (slow, pytest.mark.skip, in_part))
    assert not runs(module(pytestmark=slow), "test")
