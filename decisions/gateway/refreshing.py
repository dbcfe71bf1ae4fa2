"""Keeps each MCP connection's catalog fresh. Workers do this, so that no page or request waits on a server."""

import logging
import threading
from collections.abc import Callable
from datetime import timedelta
from functools import partial

from django.db import connection as database
from django.utils import timezone

from connectors import registry
from connectors.interface import Unreadable
from connectors.mcp import running
from connectors.models import Connection
from connectors.vault import SecretsUnreadable
from decisions.gateway import importing
from decisions.logs import without_message
from decisions.models import Catalog
from org.compiled import Compiled

MOST_AT_ONCE = 16
AFTER_TROUBLE = timedelta(seconds=10)
LEASE_BEYOND_TIMEOUT = timedelta(seconds=30)

_catalogs = Compiled(lambda: Catalog.objects.select_related("connection__tenant").defer("tools", "pins", "skipped"))
_connections = Compiled(lambda: Connection.objects.filter(kind="mcp", active=True).select_related("tenant"))
log = logging.getLogger(__name__)
_turns = threading.BoundedSemaphore(MOST_AT_ONCE)
_looking = threading.Lock()


def _on_a_thread(job: Callable[[], None]) -> None:
    """A slow server must not hold one of Celery's few. With no turn free, the job is still due a second later."""

    def run() -> None:
        try:
            job()
        except Exception as error:
            log.error("Tools could not be imported. %s", without_message(error))
        finally:
            database.close()
            _turns.release()

    if _turns.acquire(blocking=False):
        threading.Thread(target=run, name="import", daemon=True).start()


def attend(start: Callable[[Callable[[], None]], None] = _on_a_thread) -> None:
    if _looking.acquire(blocking=False):
        try:
            _attend(start)
        finally:
            _looking.release()


def _attend(start: Callable[[Callable[[], None]], None]) -> None:
    unclaimed = {catalog.pk: catalog for catalog in _catalogs()}
    connections = _connections()
    running.keep_only([each.pk for each in connections])
    now = timezone.now()
    for connection in connections:
        catalog, tenant = unclaimed.pop(connection.pk, None), connection.tenant
        if catalog is None:
            catalog = Catalog.objects.get_or_create(connection=connection, defaults={"due_at": now})[0]
        if catalog.due_at <= now or catalog.revision != tenant.revision:
            start(partial(_refresh, connection, catalog))
        elif catalog.tried_at and catalog.stamp != tenant.stamp:
            importing.settle(tenant, connection.pk)
    for dropped in unclaimed.values():
        importing.forget(dropped)


def _refresh(connection: Connection, seen: Catalog) -> None:
    row, revision = Catalog.objects.filter(pk=connection.pk), connection.tenant.revision
    as_seen = row.filter(due_at=seen.due_at, revision=seen.revision)
    try:
        connector = registry.transport(connection)
    except SecretsUnreadable as error:
        now = timezone.now()
        as_seen.update(trouble=str(error), tried_at=now, due_at=now + AFTER_TROUBLE, revision=revision)
        return
    lease = timezone.now() + connector.timeout + LEASE_BEYOND_TIMEOUT
    if not as_seen.update(due_at=lease, revision=revision):
        return  # another worker has it
    found, period = connector.tools(), connector.settings.refresh_every
    now, still_ours = timezone.now(), row.filter(due_at=lease)
    if isinstance(found, Unreadable):
        if found.reason != seen.trouble:
            log.warning("The tools of %s/%s were not listed. %s", connection.tenant.slug, connection.name, found.reason)
        still_ours.update(trouble=found.reason, tried_at=now, due_at=now + min(period, AFTER_TROUBLE))
        return
    known = {entry["digest"]: entry for entry in seen.tools.values()}
    tools = {tool.name[:200]: known.get(tool.digest) or importing.entry_for(tool) for tool in found}
    changes = {} if tools == seen.tools else {"tools": tools, "stamp": None}
    if still_ours.update(trouble="", tried_at=now, due_at=now + period, **changes) and changes:
        importing.settle(connection.tenant, connection.pk)
