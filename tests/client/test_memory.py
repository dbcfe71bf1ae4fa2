import asyncio

import pytest

from sayso_client import Sayso, SaysoError
from sayso_client.testing import FakeSayso

OWNER = "owner@office.test"


def walk(sayso):
    async def correct(old):
        await sayso.aremember(OWNER, "Works Fridays", source="Their message", retracts=old)
        found = await sayso.arecall(OWNER, purpose="To fill a shift")
        await sayso.aclose_loop()
        return found

    old = sayso.remember(OWNER, "Away on Fridays", source="The rota", key="one")
    assert sayso.remember(OWNER, "Away on Fridays", source="The rota", key="one") == old
    assert [fact["id"] for fact in sayso.recall(OWNER, purpose="To fill a shift")] == [old]
    assert [(fact["text"], fact["source"]) for fact in asyncio.run(correct(old))] == [
        ("Works Fridays", "Their message")
    ]


def test_facts_are_noted_and_read_with_and_without_asyncio(office):
    walk(office.sayso)

    with pytest.raises(SaysoError, match="not the email of anyone"):
        office.sayso.recall("nobody@office.test", purpose="To see")


def test_the_stand_in_keeps_facts_too():
    with FakeSayso():
        walk(Sayso())
