"""Decisions about a member of staff."""

from tests.support.desk import SURE


def make_tags_personal(desk, **fields):
    desk.change_action("order.tag", subject=f'"{desk.email("employee")}"', **fields)


def asked_and_alone(desk):
    """Two about `employee`: a lead approved the first, and the second ran alone, with no window."""
    make_tags_personal(desk, window=None)
    asked = desk.answer(desk.tag()[1])
    desk.grant("order.tag")
    alone = desk.tag(**SURE)[1]
    assert (asked.state, alone.state, alone.asked) == ("verified", "verified", False)
    return asked, alone
