import csv
import io
import zipfile

import pytest
from django.core.cache import cache
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from inbox.admin import activation_receipts
from inbox.admin.conflicts import Refused
from inbox.admin.people_csv import saving, sheet
from inbox.admin.people_csv.plan import plan_for
from policy.models import Activation
from policy.tenant_file import reading
from policy.tenant_file.current import current_file
from receipts.reading import is_intact
from tests.admin.pages import Admin, set_up
from tests.support.tenant_file import tenant_file

CLEAN = (
    "Email,Name,Roles,Groups,Team,Manager,Time zone\n"
    "zoe@acme.test,Zoë O'Neil,reviewer,leads|finance,Support,lead@acme.test,America/Los_Angeles\n"
    "employee@acme.test,Employee,,,Billing,zoe@acme.test,\n"
    "lead@acme.test,Lead,reviewer,leads,,,\n"
)
ZOE = {
    "email": "zoe@acme.test",
    "name": "Zoë O'Neil",
    "roles": ["reviewer"],
    "groups": ["finance", "leads"],
    "team": "Support",
    "manager": "lead@acme.test",
    "timezone": "America/Los_Angeles",
}
EMPLOYEE = {"email": "employee@acme.test", "name": "Employee", "team": "Billing", "manager": "zoe@acme.test"}
HEADER, _, BODY = CLEAN.partition("\n")


def planned(text, editor="admin"):
    """With no database."""
    file = reading.parse(tenant_file("acme", "http://127.0.0.1"))
    person = next(each for each in file.people if each.email == f"{editor}@acme.test")
    return plan_for(sheet.read(io.BytesIO(text.encode())), file, person, clear=False)


def upload(admin, content):
    file = SimpleUploadedFile("staff.csv", content.encode() if isinstance(content, str) else content)
    return admin.open("/admin/people/import").press("Preview", file=file)


def workbook():
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("xl/workbook.xml", CLEAN)
    return data.getvalue()


AS_PEOPLE_SAVE_IT = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "BOM and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "sep line": "\ufeffsep=;\r\n" + CLEAN.replace(",", ";"),
    "title": 'Staff, by "email"\nEmail\n,,,\n' + CLEAN,
    "spaces": CLEAN.replace(",", " ,\xa0 "),
    "empty rows": CLEAN.replace("\n", "\n\n , ,,\n"),
    "twice over": CLEAN + CLEAN,
    "short rows": CLEAN.replace(",,,\n", "\n"),
    "line breaks": CLEAN.replace("leads|finance", '"leads\r\nfinance"').replace("Zoë O'Neil", '"Zoë\nO\'Neil"'),
    "commas in a list": CLEAN.replace("leads|finance", '"leads, finance"'),
    "letter case": HEADER.upper()
    + "\nZoe@Acme.test,Zoë O'Neil,Reviewer,LEADS|Finance,support,LEAD@acme.test,america/los angeles\n"
    + BODY.partition("\n")[2],
    "Windows zone": CLEAN.replace("America/Los_Angeles", "Pacific Standard Time"),
    "managers by name": CLEAN.replace(",zoe@acme.test", ',"O’NEIL, Zoe\u0308"').replace(",lead@acme.test", ",Lead"),
    "HR export": (
        "Employee #,Last Name,first_name,Email,Work E-mail,Role,Groups,Department,Manager,Manager Email,TimeZone\n"
        "1,O'Neil,Zoë,z@home.test,zoe@acme.test,reviewer,leads;finance,Support,L,lead@acme.test,America/Los_Angeles\n"
        "2,,Employee,e@home.test,employee@acme.test,,,Billing,Z,zoe@acme.test,\n"
        "3,,Lead,l@home.test,lead@acme.test,,,,,,\n"
    ),
}


@pytest.mark.parametrize("how", AS_PEOPLE_SAVE_IT)
def test_a_file_as_people_save_it_reads_as_a_clean_one(how):
    plan = planned(AS_PEOPLE_SAVE_IT[how])

    assert plan.errors == []
    assert plan.entries == {"zoe@acme.test": ZOE, "employee@acme.test": EMPLOYEE}
    assert [each.after.email for each in plan.unchanged] == ["lead@acme.test"]


UNREADABLE = {
    "xlsx": (workbook(), "CSV UTF-8"),
    "UTF-16": (CLEAN.encode("utf-16"), "CSV UTF-8"),
    "UTF-16 with no mark": (HEADER.encode("utf-16-le"), "CSV UTF-8"),
    "Windows-1252": (CLEAN.encode("cp1252"), "CSV UTF-8"),
    "no header": (BODY.encode(), "No column is headed “Email”"),
    "only a header": (HEADER.encode(), "no people under the header in row 1"),
    "two emails": (b"Email,E-mail address\na@b.test,c@d.test", "“Email” and “E-mail address”"),
    "half a name": (b"Email,Name,Surname\na@b.test,Ann,Lee", "“Surname” holds only part of a name"),
    "open quote": (b'Email,Name\na@b.test,A\nc@b.test,"C\nd@b.test,D', "Row 3 has a quotation mark"),
    "too many rows": (b"Email\n" + b"a@b.test\n" * 50_001, "up to 50,000 rows"),
    "too many columns": (b"Email" + b",x" * 1_000, "up to 1,000 columns"),
    "too large": (b"x" * 25_000_001, "up to 25 MB"),
}


@pytest.mark.parametrize("what", UNREADABLE)
def test_a_file_that_cannot_be_read_for_sure_is_refused_with_the_cause(what):
    content, cause = UNREADABLE[what]
    with pytest.raises(Refused, match=cause):
        sheet.read(io.BytesIO(content))


@pytest.mark.parametrize(
    ("row", "column", "cause"),
    [
        (",Ann", "Email", "needs an email"),
        ("ann at acme.test,Ann", "Email", "not an email address"),
        ("ann@acme.test\u200b,Ann", "Email", "not an email address"),
        ("ann@acme.test", "Name", "they need a name"),
        ("ann@acme.test,Ren\ufffd", "Name", "was lost"),
        ("ann@acme.test," + "n" * 201, "Name", "at most 200"),
        ("ann@acme.test,Ann,Engineer", "Roles", "job titles"),
        ("ann@acme.test,Ann,,,,nobody@acme.test", "Manager", "not the email or name of anyone"),
        ("ann@acme.test,Lead,,,,Lead", "Manager", "could be ann@acme.test or lead@acme.test"),
        ("ann@acme.test,Ann,,,,,Mars/Olympus", "Time zone", "not a time zone"),
        ("ann@acme.test,Lee, Ann,,,,,UTC", "", "more cells than there are headers"),
        ("bo@acme.test,Bo Ek,,,Sales", "Team", "row 3 is also for bo@acme.test"),
        ("lead@acme.test,,,,,employee@acme.test", "Manager", "in a circle"),
        ("admin@acme.test,,admin|reviewer", "Roles", "someone else must add to your own roles"),
        ("admin@acme.test,,,leads", "Groups", "someone else must add to your own groups"),
        ("ann@acme.test,Ann,owner", "Roles", "only an owner may make someone an owner"),
        ("owner@acme.test,,,,Sales", "Team", "only an owner may change an owner"),
    ],
    ids=lambda value: value[:30],
)
def test_a_row_error_names_the_spreadsheets_row_the_column_and_the_cause(row, column, cause):
    plan = planned(f'sep=,\nStaff\n{HEADER}\nbo@acme.test,"Bo\nEk"\n\n{row}\n')

    [error] = plan.errors
    assert (error.row, error.column) == (5, column)
    assert cause in error.cause
    assert list(plan.entries) == ["bo@acme.test"]


def test_the_last_owner_stays_one():
    [error] = planned("Email,Roles\nowner@acme.test,admin", editor="owner").errors

    assert error == (2, "Roles", "at least one person needs the role `owner`")


def test_an_error_in_a_managers_row_is_not_repeated_for_their_reports():
    plan = planned("Email,Name,Manager,Roles\na@acme.test,A,b@acme.test,\nb@acme.test,B,,chief")

    assert [error.row for error in plan.errors] == [3]


def test_a_preview_saves_nothing_and_the_import_is_one_change_with_a_receipt(desk, admin):
    before = set_up(desk)
    page = upload(admin, CLEAN.replace("Time zone", "Time zone,Salary").replace("Angeles", "Angeles,91234"))

    assert "Errors 0 Changes 1 Additions 1 Unchanged 1" in page.text
    assert "Team: Support →becomes Billing Manager: lead@acme.test →becomes zoe@acme.test" in page.text
    assert "Columns ignoredSalary" in page.text
    assert "Groups: finance; leads" in admin.open(f"{page.path}?show=additions").text
    assert "91234" not in repr(cache.get(f"people-upload:{desk.person('admin').id}")["sheet"]["rows"])
    assert set_up(desk) == before

    assert "Imported: 1 added and 1 changed" in page.press("Import", why="New starters.").text

    assert set_up(desk) == before | {"people": before["people"] | {each["email"]: each for each in (ZOE, EMPLOYEE)}}
    record = activation_receipts.read(Activation.objects.get(revision__gt=1))
    assert (record.by, record.reason, len(record.changes)) == ("Admin", "New starters.", 3)
    assert is_intact(record.activation.receipt)


def test_an_empty_cell_clears_a_field_only_when_asked_and_a_missing_column_never(desk, admin):
    page = upload(admin, "Email,Name,Groups\nlead@acme.test,,\ncolleague@acme.test")
    assert "1 field will be kept" in page.text
    assert not page.offers("Import")

    admin.open(f"{page.path}?clear=1").press("Import")

    lead = desk.person("lead")
    assert (lead.name, lead.roles, lead.groups, desk.person("colleague").groups) == (
        "Lead",
        ["reviewer"],
        [],
        ["leads"],
    )


def test_a_second_press_is_the_same_import(desk, admin):
    form = upload(admin, CLEAN).form("Import")
    form.submit()
    admin.save("/admin/people/edit/employee@acme.test", team="Support")

    assert "staff.csv is imported" in form.submit().text
    assert (desk.tenant.revision, desk.person("employee").team.name) == (3, "Support")


def test_of_two_presses_at_once_the_one_that_waited_changes_nothing(desk):
    editor = desk.person("admin")
    plan = plan_for(sheet.read(io.BytesIO(CLEAN.encode())), current_file(desk.tenant), editor, clear=False)

    saved = [saving.save(editor, plan, seen=plan.seen, reason="", now=timezone.now()) for _ in range(2)]

    assert saved == [2, None]


def test_an_import_is_refused_and_previewed_again_if_the_people_changed(desk, admin):
    stale = upload(admin, CLEAN)
    admin.save("/admin/people/edit/lead@acme.test", name="Lee")

    page = stale.press("Import", why="New starters.")

    assert "the people changed after your preview" in page.text
    assert "Name: Lee →becomes Lead" in page.text
    assert "zoe@acme.test" not in set_up(desk)["people"]
    assert "1 added and 2 changed" in page.press("Import").text


def test_a_file_with_an_error_cannot_be_imported(desk, admin):
    page = upload(admin, CLEAN + "<b>ann</b>,Ann\n")
    assert "Row 5Email“<b>ann</b>” is not an email address" in page.text
    assert not page.offers("Import")

    admin.client.post(page.path, {"seen": planned(CLEAN).seen})

    assert desk.tenant.revision == 1


def test_an_unreadable_file_is_refused_on_the_page(admin):
    assert "CSV UTF-8" in upload(admin, workbook()).error("file")
    assert "empty" in upload(admin, b"").error("file")


def test_a_preview_is_its_uploaders_own_and_ends_with_their_next_upload(desk, admin, owner, other_desk):
    first = upload(admin, CLEAN)
    for other in (owner, Admin(other_desk.person("admin"))):
        assert "That preview is gone" in other.open(first.path).text
    upload(admin, "Email,Name\nann@acme.test,Ann")

    assert "That preview is gone" in first.press("Import").text
    assert desk.tenant.revision == 1


def test_with_redis_away_an_import_stops_and_says_so(desk, admin, settings, tmp_path):
    preview = upload(admin, CLEAN)
    settings.CACHES = {"default": settings.CACHES["default"] | {"LOCATION": f"unix://{tmp_path}/gone"}}

    assert "That preview is gone" in preview.press("Import").text
    assert "cannot reach Redis" in upload(admin, CLEAN).error("file")
    assert desk.tenant.revision == 1


def test_a_long_preview_is_paged_and_still_names_each_new_admin(admin):
    rows = "".join(f"p{number}@acme.test,P,\n" for number in range(120))
    page = upload(admin, f"Email,Name,Roles\n{rows}last@acme.test,Last,admin")

    assert "1–50 of 121" in page.text
    assert "p50@acme.test" not in page.text
    assert "gives the owner or admin role to last@acme.test" in page.text


def test_someone_who_was_removed_comes_back_as_the_same_person_with_only_what_the_file_gives(desk, admin):
    was = desk.person("accountant")
    admin.open("/admin/people/remove/accountant@acme.test").press("Remove")

    upload(admin, "Email,Name\naccountant@acme.test,Back").press("Import")

    now = desk.person("accountant")
    assert (now.id, now.active, now.roles, now.groups) == (was.id, True, [], [])


def test_the_download_runs_no_formula_and_imports_back_unchanged(desk, admin):
    desk.apply(
        people=[
            {"email": "+a@acme.test", "name": "=1+1", "groups": ["-x", "a; b", "c, d"], "team": "@home"},
            {"email": "b@acme.test", "name": "Mina", "manager": "+a@acme.test", "timezone": "EST"},
        ]
    )
    # As an earlier version could store it.
    desk.tenant.people.filter(email="b@acme.test").update(name='Mi\u200cna  "M"\nLee')
    content = admin.client.get("/admin/people.csv").content

    rows = list(csv.reader(io.StringIO(content.decode("utf-8-sig"))))
    assert ["'+a@acme.test", "'=1+1", "", "'-x; a; b; c, d", "'@home", "", ""] in rows
    page = admin.open(upload(admin, content).path + "?clear=1")
    assert "Errors 0 Changes 0 Additions 0 Unchanged 9" in page.text
