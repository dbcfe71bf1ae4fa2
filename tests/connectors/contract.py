"""What every connector promises. Subclass ConnectorContract and give it a `rig` fixture."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import pytest

from connectors.interface import Connector, Found, Missing, Outcome, Request, Unreadable
from tests.support.provider import Fault


@dataclass
class Rig:
    connector: Connector  # with a timeout of about a second
    provider: Any  # a fake with Provider's `fail_next`, `requests`, `effects` and `unreadable`
    record: str  # the id of a record that it holds
    read_path: Callable[[str], str]  # from a record's id
    lookup_path: Callable[[str], str]  # from an effect key
    change: Request  # a write to `record`


class ConnectorContract:
    def test_a_write_is_applied_once_and_shows_in_a_read(self, rig):
        before = rig.connector.read(rig.read_path(rig.record))

        written = rig.connector.write(rig.change, key="key-1")

        after = rig.connector.read(rig.read_path(rig.record))
        assert written.outcome is Outcome.APPLIED
        assert len(rig.provider.effects(rig.record)) == 1
        assert isinstance(before, Found) and isinstance(after, Found) and before != after

    @pytest.mark.parametrize(
        ("fault", "outcome", "retryable", "effects"),
        [
            (Fault.LOSE_REPLY, Outcome.UNKNOWN, False, 1),
            (Fault.LOSE_REQUEST, Outcome.UNKNOWN, False, 0),
            (Fault.GATEWAY_TIMEOUT, Outcome.UNKNOWN, False, 1),
            (Fault.HANG, Outcome.UNKNOWN, False, 1),
            (Fault.LAND_LATE, Outcome.UNKNOWN, False, 0),
            (Fault.REFUSE, Outcome.NOT_APPLIED, False, 0),
            (Fault.THROTTLE, Outcome.NOT_APPLIED, True, 0),
            (Fault.ACCEPT_LATER, Outcome.PENDING, False, 0),
        ],
    )
    def test_a_failed_write_is_reported_and_never_sent_again(self, rig, fault, outcome, retryable, effects):
        rig.connector.read(rig.read_path(rig.record))  # clients tend to retry on a socket that they reused
        rig.provider.fail_next(rig.record, fault)

        written = rig.connector.write(rig.change, key="key-1")

        assert (written.outcome, written.retryable) == (outcome, retryable)
        assert written.outage == (outcome is Outcome.UNKNOWN)
        assert (len(rig.provider.requests(rig.record)), len(rig.provider.effects(rig.record))) == (1, effects)

    def test_a_repeat_is_dropped_only_where_the_connector_says_so(self, rig):
        rig.connector.write(rig.change, key="key-1")
        rig.connector.write(rig.change, key="key-1")

        assert len(rig.provider.effects(rig.record)) == (1 if rig.connector.key_lasts else 2)

    def test_a_lookup_finds_an_effect_once_it_is_made(self, rig):
        assert rig.connector.look_up(rig.lookup_path("key-1")) == Missing()

        rig.connector.write(rig.change, key="key-1")

        assert isinstance(rig.connector.look_up(rig.lookup_path("key-1")), Found)

    def test_an_outage_is_not_mistaken_for_a_missing_record(self, rig):
        rig.provider.unreadable.add(rig.record)

        reading = rig.connector.read(rig.read_path(rig.record))

        assert isinstance(reading, Unreadable) and reading.outage
        assert rig.connector.read(rig.read_path("unknown")) == Missing()

    def test_threads_share_a_connector(self, rig):
        with ThreadPoolExecutor(8) as pool:
            results = list(pool.map(lambda n: rig.connector.write(rig.change, key=f"key-{n}"), range(40)))

        assert {written.outcome for written in results} == {Outcome.APPLIED}
        assert len(rig.provider.effects(rig.record)) == 40
