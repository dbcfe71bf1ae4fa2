"""I1 to I7, and at most once, after every step of made-up histories. Each control takes out a guard, and must fail."""

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis.stateful import run_state_machine_as_test

from tests.machine.machine import Tenant
from tests.support.provider import Fault

USUAL = settings(deadline=None, database=None, suppress_health_check=list(HealthCheck), print_blob=True)
# With no shrinking, which can take minutes. A failure prints its steps.
SEEDED = settings(USUAL, derandomize=True, phases=[Phase.generate])


def explore(clock, effort):
    """Says how many decisions reached the provider."""
    witnesses = []

    def tenant():
        witnesses.append((made := Tenant(clock)).witness)
        return made

    run_state_machine_as_test(tenant, settings=effort)
    return sum(len(each.sent) for each in witnesses)


def test_the_invariants_hold_after_every_step(db, time_machine):
    assert explore(time_machine, settings(SEEDED, max_examples=10, stateful_step_count=25)) > 0


@pytest.mark.thorough
def test_the_invariants_hold_after_every_step_of_many_new_histories(db, time_machine):
    assert explore(time_machine, settings(USUAL, derandomize=False, max_examples=100, stateful_step_count=50)) > 200


def lose_a_reply(tenant):
    tenant.propose("order.refund_keyless", 0, 10, [Fault.LAND_LATE], ["lead"], "works")
    tenant.change_the_world(0, "recovers", "works")


def lose_a_role(tenant):
    tenant.propose("order.refund", 0, 10, [], ["lead"], "is away")
    tenant.give_or_take_a_role("works")


def halt(tenant):
    tenant.propose("order.refund", 0, 10, [], ["lead"], "is away")
    tenant.switch("HALT", "works")


def get_an_empty_yes(tenant):
    tenant.propose("order.refund", 0, 10, [Fault.ACK_ONLY], ["lead"], "works")


# The guard, what stands in for it, a history that needs it, and the complaint.
CONTROLS = {
    "resending": ("decisions.stages.reconcile._is_safe_to_resend", True, lose_a_reply, "at most once"),
    "approvals": ("decisions.approvals.lapse", None, lose_a_role, "I1"),
    "the switch": ("decisions.stages.route._is_paused", False, halt, "I3"),
    "reading back": ("policy.effects.Expectation.unmet", [], get_an_empty_yes, "I5"),
}


@pytest.mark.parametrize("name", CONTROLS)
def test_the_machine_objects_when_a_guard_is_taken_out(db, time_machine, monkeypatch, name):
    guard, answer, history, complaint = CONTROLS[name]
    monkeypatch.setattr(guard, lambda *_: answer)
    tenant = Tenant(time_machine)

    with pytest.raises(AssertionError, match=complaint):
        try:
            history(tenant)
            tenant.holds()
        finally:
            tenant.teardown()


@pytest.mark.thorough
@pytest.mark.parametrize("name", CONTROLS)
def test_the_machine_finds_a_missing_guard_by_itself(db, time_machine, monkeypatch, name):
    guard, answer, _, complaint = CONTROLS[name]
    monkeypatch.setattr(guard, lambda *_: answer)

    with pytest.raises(AssertionError, match=complaint):
        explore(time_machine, settings(SEEDED, max_examples=200, stateful_step_count=30))
