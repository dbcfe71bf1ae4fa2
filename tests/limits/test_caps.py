import pytest

from tests.limits.caps import MEMORY_BYTES, capped


def test_the_cap_on_memory_stops_a_glutton():
    with pytest.raises(MemoryError), capped():
        bytearray(2 * MEMORY_BYTES)


def test_the_cap_on_time_stops_an_endless_loop():
    with pytest.raises(pytest.fail.Exception, match="processor time"), capped(cpu_s=0.05):
        while True:
            pass
