"""The run as its command, with its controls. Each has a Postgres, a Redis and seven processes of its own."""

import re
import subprocess
import sys

import pytest

from decisions import faults
from tests.support.install import CHECKOUT


def fault_run(*options):
    """Its status, each figure of its report, and all that it said."""
    done = subprocess.run([sys.executable, "-m", "tests.fault_run", *options], cwd=CHECKOUT, capture_output=True)
    said = (done.stdout + done.stderr).decode()
    figures = {name: int(n.replace(",", "")) for name, n in re.findall(r"^ *(.+): ([\d,]+)$", said, re.MULTILINE)}
    return done.returncode, figures, said


@pytest.mark.parametrize(
    "form",
    [["--short"], pytest.param(["--decisions", "1000"], marks=pytest.mark.thorough)],
    ids=["short", "all faults"],
)
def test_nothing_is_doubled_unauthorized_or_lost_while_everything_is_broken(form):
    status, figures, said = fault_run(*form)

    assert status == 0, said
    struck = [f"killed at {point}" for point in faults.POINTS] + ["Postgres crashed", "tasks delivered twice"]
    assert all(figures.get(name) for name in (*struck, "reply lost", "a rule", "a cap", "an approval")), said


@pytest.mark.parametrize(
    ("guard", "form"),
    [
        ("reconciliation", ["--calm", "--decisions", "60", "--seed", "2"]),
        pytest.param("claim", [], marks=pytest.mark.thorough),
    ],
    ids=["reconciliation", "claim"],
)
def test_the_run_fails_with_a_guard_taken_out(guard, form):
    status, figures, said = fault_run("--short", "--without", guard, *form)

    assert status == 1 and figures.get("Effects twice"), said
