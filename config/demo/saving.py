"""Keeps the fakes' records across a restart, since Sayso's own outlive it."""

import pickle
from hashlib import sha256
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from config import startup
from config.demo.organization import Organization
from config.demo.rounds import Round, replace_whole
from config.errors import SetupError
from config.services.ports import LOOPBACK
from connectors.fakes.fake import Fake

_OF_THE_PROCESS = {*vars(Fake()), "_server"}


class _Count(NamedTuple):
    """`itertools.count` can't be pickled from Python 3.14 on."""

    next: int


def save(organization: Organization) -> None:
    pickled = {}
    for name, fake in organization.fakes.items():
        with fake.lock:
            pickled[name] = pickle.dumps(_records(fake))
    replace_whole(_file(type(organization), organization.round), pickle.dumps(pickled))
    organization.publish()


def resume(kind: type[Organization], this_round: Round) -> Organization | None:
    if not (file := _file(kind, this_round)).exists():
        return None
    saved = {name: pickle.loads(records) for name, records in pickle.loads(file.read_bytes()).items()}
    ports = {name: urlsplit(records["url"]).port for name, records in saved.items()}
    try:
        # An approval is bound to its provider's address, so no fake can move within a round.
        for port in ports.values():
            startup.require_free_port(LOOPBACK, port)
    except SetupError:
        return None
    organization = kind(this_round, ports)
    for name, fake in organization.fakes.items():
        for field, value in saved[name].items():
            setattr(fake, field, count(value.next) if isinstance(value, _Count) else value)
    return organization


def _records(fake: Fake) -> dict[str, Any]:
    own = {field: value for field, value in vars(fake).items() if field not in _OF_THE_PROCESS}
    return {field: _Count(next(value)) if isinstance(value, count) else value for field, value in own.items()}


def _file(kind: type[Organization], this_round: Round) -> Path:
    """Named for the organization's source, so that an upgrade which changes it finds nothing to go on with."""
    source = [*sorted(kind.tenant_file.parent.glob("*.py")), kind.tenant_file]
    edition = sha256(b"".join(file.read_bytes() for file in source)).hexdigest()[:12]
    return this_round.file(f"{kind.key}-{edition}.pickle")
