"""Takes in what a provider sends: checks its signature, and starts runs the first time that it comes."""

from uuid import uuid5

from connectors import kinds, registry
from connectors.events import MESSAGE, Delivery, Heard, Listener, Reply
from connectors.models import Connection
from connectors.vault import SecretsUnreadable
from decisions.api import rate
from decisions.models import Noticed
from decisions.refusals import Refusal
from decisions.runs import starting
from decisions.stages import waiting
from decisions.transactions import for_tenant
from policy import ijson
from policy.routines.occasions import Occasion

LARGEST_BYTES = 2**20


class Unsigned(Refusal):
    status = 401


def take(slug: str, name: str, delivery: Delivery) -> Reply:
    connection = Connection.objects.filter(tenant__slug=slug, name=name, active=True).first()
    listener = _listener(connection) if connection else None
    heard = listener.hear(delivery) if listener else None
    if connection is None or heard is None:
        # The same answer for an address that does not exist, so that none can be found by trying.
        raise Unsigned("The signature is missing, wrong or too old.")
    if isinstance(heard, Reply):
        return heard
    rate.admit_event(connection.pk)
    occasion = _occasion(name, heard, delivery)
    tenant_id = connection.tenant_id
    with for_tenant(tenant_id) as batch:
        book = batch.in_force[tenant_id].book
        _, is_new = Noticed.objects.get_or_create(id=uuid5(tenant_id, f"{name} {heard.id}"), defaults={"at": batch.now})
        if is_new:
            starting.announce(batch, book, occasion, book.routines)
    if is_new:
        waiting.nudge(tenant_id, name)
    return Reply()


def _listener(connection: Connection) -> Listener | None:
    try:
        return registry.transport(connection) if kinds.named(connection.kind).hears else None
    except SecretsUnreadable:
        return None


def _occasion(name: str, heard: Heard, delivery: Delivery) -> Occasion:
    occasion = Occasion("event", heard.id, delivery.at.isoformat(), name, heard.kind, data=heard.data)
    if heard.kind == MESSAGE:
        sender, text = (str(heard.data.get(key) or "") for key in ("from", "text"))
        occasion = occasion._replace(kind="message", sender=sender, text=text)
    try:
        ijson.check(occasion._asdict())
    except ijson.UnfitJSON as error:
        raise Refusal(f"The event cannot be stored: {error}.") from None
    return occasion
