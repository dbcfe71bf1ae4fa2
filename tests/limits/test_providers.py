"""What a provider can make Sayso read. The limits of one reply are tested with the `http` connector."""

from types import SimpleNamespace

import pytest

from connectors.fakes.wire import Reply
from connectors.provider import Conversation, Trouble
from receipts.reading import opened
from tests.decisions.test_dry_runs import QUOTE
from tests.limits.caps import capped


def test_a_list_that_never_ends_is_given_up():
    conversation = SimpleNamespace(_connector=SimpleNamespace(name="The shop"))

    with pytest.raises(Trouble, match="longer than 50 pages"), capped():
        list(Conversation.pages(conversation, lambda cursor: (["an order"], "more")))


def test_of_a_long_dry_run_only_its_result_is_kept(desk):
    desk.change_action("order.refund", dry_run=QUOTE)
    desk.shop.fake.fail_next(Reply(200, {"terms": "x" * 2**16}), on="/quotes/")

    receipt = opened(desk.answer(desk.refund()[1], "reject", reason="No.").receipt)

    assert receipt["prechecks"][0]["details"]["dry_run"] == {"result": "accepted", "detail": "", "reply": None}
