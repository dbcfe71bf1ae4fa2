"""/activity past the newest decisions, where it searches through the index."""

from inbox.insights import index, tallying
from tests.inbox import scenes
from tests.insights.reading import ids, listed


def test_older_decisions_are_found_before_and_after_they_are_indexed(desk, monkeypatch):
    monkeypatch.setattr(index, "READ_DIRECTLY", 1)
    monkeypatch.setattr(index, "NEAR", 1)
    scenes.grant(desk)
    granted = scenes.refund(desk, cents=500, case="Ärger-17", intent="Pay for the vase.")
    rejected = scenes.SCENES["rejected"](desk)
    tagged = scenes.tag(desk, who="tagger")
    desk.skip(minutes=1)
    newest = [scenes.refund(desk) for _ in range(2)]
    searches = {
        "q=ärger-17": [granted],
        f"q={rejected.target}+LAMP": [rejected],
        f"q={granted.id}": [granted],
        "q=lamp": [rejected, *newest],
        f"q=lamp&before={newest[0].id}": [rejected],
        "q=tagg": [tagged],
        "q=vase+lamp": [],
        "q=vas": [],
        "q=amp": [],
        "q=efund+vase": [granted],
        "q=%3F%3F": [],
        "state=rejected": [rejected],
        "action=order.tag&agent=tagger": [tagged],
        "standing=small-refunds": [granted],
    }
    owner, accountant = desk.browser("owner"), desk.browser("accountant")

    for _ in ("not yet indexed", "indexed"):
        assert {query: listed(owner, f"/activity?{query}") for query in searches} == {
            query: ids(*found) for query, found in searches.items()
        }
        tallying.catch_up(patience_s=60)
    assert listed(accountant, "/activity?q=lamp") == set()
    assert listed(desk.browser("lead"), "/activity") == ids(granted, rejected, tagged, *newest)
    assert b"".join(owner.get("/activity.csv?q=lamp")).count(b"/decisions/") == 3
