import pytest
from django.db import connection

from decisions import pulse


@pytest.mark.django_db
def test_healthy_only_once_a_worker_has_swept(client):
    before = client.get("/healthz")
    pulse.beat()

    assert (before.status_code, before.text) == (503, "No worker has run the sweep lately.\n")
    assert client.get("/healthz").status_code == 200


@pytest.mark.django_db
def test_ready_with_no_worker_but_not_on_a_database_that_takes_no_writes(client):
    assert client.get("/readyz", headers={"Host": "10.1.2.3"}).status_code == 200
    with connection.cursor() as cursor:
        cursor.execute("SET TRANSACTION READ ONLY")

    reply = client.get("/readyz")
    assert (reply.status_code, reply.text) == (503, "The database is read-only.\n")
