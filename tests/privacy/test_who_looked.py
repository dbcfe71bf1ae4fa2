from datetime import timedelta

from django.core.management import call_command
from django.utils import timezone

from decisions import access, looking
from decisions.models import DataAccess, Look
from tests.privacy.staff import make_tags_personal


def told(desk, who="employee"):
    return [f"{line.who} {line.why}" for line in looking.log(desk.person(who), 50).lines]


def test_each_way_of_looking_is_logged_once_however_often_it_is_repeated(desk, tmp_path):
    desk.skip(minutes=60 - timezone.now().minute)  # so that the hour does not turn meanwhile
    make_tags_personal(desk, people=f'["{desk.email("employee")}", "{desk.email("admin")}", "x@outside.test"]')
    decision = desk.answer(desk.tag()[1], who="colleague")
    assert list(access.about(desk.person("admin"))) == [decision]
    lead, auditor = desk.browser("lead"), desk.browser("auditor")

    for _ in range(2):
        lead.get(f"/inbox/{decision.id}")
        lead.get(f"/decisions/{decision.id}")
        lead.post(f"/decisions/{decision.id}/reveal")
        desk.call("owner", "GET", f"/decisions/{decision.id}")
        desk.call("owner", "GET", "/decisions")
        desk.call("bot", "GET", f"/decisions/{decision.id}")
        desk.browser("accountant").get(f"/decisions/{decision.id}")
        auditor.get("/audit", {"person": "Employee"})
        auditor.post(f"/audit/receipts/{decision.id}")
    call_command("export", "acme", tmp_path)

    export, *others = told(desk)
    assert export.startswith("An operator") and "exported receipts" in export
    assert others == [
        "Auditor opened a receipt about you, with its personal values",
        "Auditor searched the receipts for you",
        "Owner listed decisions about you through the API",
        "Owner opened a decision about you",
        "Lead revealed contact and payment details in a decision about you",
        "Lead opened a decision about you",
        "Colleague opened a decision about you",
    ]
    assert Look.objects.filter(subject=desk.email("employee")).count() == len(others)
    assert "Lead opened a decision about you" in told(desk, "admin")
    assert told(desk, "accountant") == [export] and not Look.objects.filter(subject="x@outside.test")


def test_agents_reads_join_the_log_and_a_days_repeats_are_one_line(desk, django_assert_num_queries):
    decision, employee = desk.answer(desk.refund()[1]), desk.person("employee")
    noon = timezone.now().replace(hour=12) - timedelta(days=2)
    read = {"tenant": desk.tenant, "agent": decision.agent, "receipt": decision.receipt, "subject": employee.email}
    moments = [noon, noon, noon, noon - timedelta(days=1)]
    DataAccess.objects.bulk_create(DataAccess(**read, purpose="To fill a shift.", at=each) for each in moments)
    looking.note(employee, [employee.email], "read their own page")
    looking.note(desk.person("lead"), [employee.email], "read a dispute")

    with django_assert_num_queries(2):
        first = looking.log(employee, 2)
    rest = looking.log(employee, 2, first.older)

    assert [(line.who, line.times) for line in first.lines] == [("Lead", 1), ("bot", 3)]
    assert "To fill a shift." in first.lines[1].why
    assert ([line.at for line in rest.lines], rest.older) == (moments[-1:], None)
