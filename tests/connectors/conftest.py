import pytest

from connectors.guard import Guard
from connectors.http.connector import HttpConnector
from connectors.registry import parse_settings
from tests.connectors.scripted import ScriptedServer


@pytest.fixture
def server():
    with ScriptedServer() as server:
        yield server


@pytest.fixture
def connect(server):
    """Makes an http connector, to `server` unless told otherwise."""

    def connect(private_hosts=("127.0.0.1",), **entry):
        settings = parse_settings({"kind": "http", "base_url": server.url} | entry)
        return HttpConnector(settings, Guard.allowing(private_hosts))

    return connect
