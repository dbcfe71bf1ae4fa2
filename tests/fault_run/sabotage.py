"""The controls. Each takes one guard out of the workers, and a run that then passes proves nothing."""

import os

GUARD = "FAULT_RUN_WITHOUT"


def _without_the_claim():
    """A write leaves before its attempt is committed, so nothing tells the next worker that it has gone."""
    from decisions.stages import send

    dispatch = send.dispatch

    def send_at_once(batch, *arguments):
        dispatch(batch, *arguments)
        sent = batch.calls[-1].run()
        batch.calls[-1].run = lambda: sent

    send.dispatch = send_at_once


def _without_reconciliation():
    """A write with no answer is taken for one that failed, and is tried again."""
    from connectors.interface import Outcome, Written
    from decisions.stages import send

    end = send.end

    def end_as_failed(batch, attempt, written, **how):
        if written.outcome == Outcome.UNKNOWN:
            written = Written(Outcome.NOT_APPLIED, written.detail, retryable=True)
        end(batch, attempt, written, **how)

    send.end = end_as_failed


GUARDS = {"claim": _without_the_claim, "reconciliation": _without_reconciliation}


def commit():
    """In a process of Sayso's, once its modules can be imported."""
    if guard := os.environ.get(GUARD):
        import django

        set_up = django.setup

        def set_up_and_sabotage(*arguments, **options):
            django.setup = set_up
            set_up(*arguments, **options)
            GUARDS[guard]()

        django.setup = set_up_and_sabotage
