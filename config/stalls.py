"""Has Postgres end the transaction of a process that has gone silent in it.

One that is frozen, or whose machine has dropped off the network, would keep its locks, and so stop its whole tenant.
"""

from typing import Any

from django.db.backends.signals import connection_created

# A worker's is less than a lease. A page may think for longer, as over a large tenant file.
WORKER_S, WEB_S = 20, 60


def end_after(seconds: float) -> None:
    def limit(connection: Any, **_: Any) -> None:
        with connection.cursor() as cursor:
            cursor.execute(f"SET idle_in_transaction_session_timeout = {round(seconds * 1_000)}")

    connection_created.connect(limit, weak=False, dispatch_uid=__name__)
