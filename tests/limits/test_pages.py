"""The limits of what a browser can send."""

import io
import zipfile

import pytest

from inbox.admin.conflicts import Refused
from inbox.admin.people_csv import sheet
from receipts.verifier.lines import Lines
from tests.audit.steps import upload
from tests.limits.caps import capped

MB = 10**6
SHEETS = {
    "size": (lambda: b"x" * (25 * MB + 1), "25 MB"),
    "rows": (lambda: b"Email\n" + b"a\n" * 12 * MB, "50,000 rows"),
    "columns": (lambda: b"Email" + b",x" * 1_000, "1,000 columns"),
    "cells": (lambda: b"Email,Name\na@acme.test" + b",xy" * 8 * MB, "far too long"),
    "cells on many lines": (lambda: b"Email,Name\na@acme.test" + b',"x\n"' * 4 * MB, "far too long"),
    "empty rows": (lambda: b"Email\n" + b"\n" * 24 * MB, "empty ones"),
    "one cell": (lambda: b'Email\n"' + b"x" * 24 * MB, "far too long"),
}


@pytest.mark.parametrize("name", SHEETS)
def test_a_file_of_people_past_a_limit_is_refused(name):
    content, cause = SHEETS[name]
    file = io.BytesIO(content())

    with pytest.raises(Refused, match=cause), capped(cpu_s=10):
        sheet.read(file)


def test_a_form_past_a_limit_is_refused(client, db):
    for body in ("login=" + "x" * (5 * 2**19), "a=1&" * 1_001):
        with capped():
            assert client.post("/login", body, "application/x-www-form-urlencoded").status_code == 400


def test_a_small_export_that_unpacks_to_a_huge_one_is_refused(desk):
    with (
        zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("receipts.jsonl", "w") as lines,
    ):
        for _ in range(251):
            lines.write(bytes(MB))

    with capped():
        assert "unpacks to more than" in upload(desk, packed.getvalue(), status=400)


def test_the_verifier_reads_only_so_much_of_a_line(tmp_path):
    with (tmp_path / "receipts.jsonl").open("w+b") as file:
        file.truncate(2**30)

        with pytest.raises(ValueError, match="over 64 MiB"), capped():
            Lines(file, "receipts.jsonl").text()
