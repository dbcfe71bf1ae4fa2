import psycopg
import pytest
from django.db import InternalError, connections
from django.db.backends.signals import connection_created

from config import stalls


@pytest.fixture
def connect(db):
    made = []

    def connect():
        made.append(connections.create_connection("default"))
        return made[-1].cursor()

    yield connect
    connection_created.disconnect(dispatch_uid=stalls.__name__)
    for each in made:
        each.close()


def test_a_process_that_goes_silent_in_a_transaction_loses_its_locks(connect):
    other = connect()
    other.execute("SET lock_timeout = '30s'")
    stalls.end_after(0.2)
    frozen = connect()
    frozen.execute("BEGIN; SELECT pg_advisory_xact_lock(7, 7)")

    other.execute("SELECT pg_advisory_xact_lock(7, 7)")

    with pytest.raises(InternalError) as woken:
        frozen.execute("COMMIT")
    assert isinstance(woken.value.__cause__, psycopg.errors.IdleInTransactionSessionTimeout)
