import pytest

from decisions import pulse


@pytest.mark.django_db
def test_healthy_only_once_a_worker_has_swept(client):
    before = client.get("/healthz")
    pulse.beat()

    assert (before.status_code, before.text) == (503, "No worker has run the sweep lately.\n")
    assert client.get("/healthz").status_code == 200
