"""Each fuzzer runs twice: briefly from a fixed seed, and at length from a new one."""

import pytest
from hypothesis import HealthCheck, Phase, settings


def quick_and_thorough(quick, thorough, **more):
    """Gives the test its Hypothesis settings, as `effort`."""
    usual = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck), **more}
    # Shrinking can take minutes, which CI does not have.
    brief = settings(max_examples=quick, derandomize=True, phases=[Phase.generate], **usual)
    at_length = settings(max_examples=thorough, derandomize=False, print_blob=True, **usual)
    cases = [pytest.param(brief, id="quick"), pytest.param(at_length, id="thorough", marks=pytest.mark.thorough)]
    return pytest.mark.parametrize("effort", cases)
