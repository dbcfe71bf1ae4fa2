"""The build agent's chase of a stalled review, from the cadence tick to the outcome label."""

from datetime import timedelta
from types import SimpleNamespace

import pytest

from connectors.github.fake import FakeGitHub
from connectors.linear.fake import FakeLinear
from connectors.slack.fake import FakeSlack
from decisions.models import Decision, Escalation
from policy import yaml_text
from policy.mistakes import BadFile
from tests.runs.test_definitions import BUILD
from tests.support.desk import SURE, fresh, reversal_of
from tests.support.runs import proposed_by, run_now

PRIYA, TOM, REPO = "colleague@acme.test", "accountant@acme.test", "acme/platform"
PULL = f"https://github.com/{REPO}/pull/412"


@pytest.fixture
def world(desk, time_machine):
    """Ten to nine on a Tuesday. By nine, #412 will have waited 26 hours for Priya."""
    time_machine.move_to("2030-01-08T08:50:00Z", tick=True)
    with FakeGitHub(people={"priya": PRIYA, "tom": TOM}) as code, FakeLinear() as work, FakeSlack() as chat:
        code.add_pull(412, "Retry uploads", author="tom", reviewers=["priya"], ago=timedelta(hours=25, minutes=55))
        work.add_issue("Launch uploads", number=881)
        work.add_issue("Retry uploads", number=870, blocks=["TP-881"], attachments=[PULL])
        yield SimpleNamespace(code=code, work=work, chat=chat)


def chase(desk, number, reviewer, **fields):
    return desk.propose(
        "chase.review", {"repo": REPO, "number": number, "reviewer": reviewer, "text": "Well?"}, **fields
    )


def texts(world, to=PRIYA):
    return [message["text"] for message in world.chat.to(to)]


def by_the_agent():
    return Decision.objects.filter(agent__name="build-agent")


def test_the_morning_run_chases_a_stalled_review_alone_and_learns_that_it_worked(desk, world, install_pack):
    install_pack(code=world.code.entry, work=world.work.entry, chat=world.chat.entry)
    earlier = []
    for number in (401, 402, 403):  # the first three in a team are confirmed by a person
        world.code.add_pull(number, "Tidy up", author="priya", reviewers=["tom"], ago=timedelta(hours=2))
        earlier.append(desk.answer(chase(desk, number, "tom", **SURE)))
    world.code.add_pull(413, "Nobody knows this reviewer", author="tom", reviewers=["stranger"], ago=timedelta(days=3))

    desk.wait(minutes=11)

    [decision] = by_the_agent()
    assert (decision.state, decision.subject, decision.policy_class) == ("verified", PRIYA, "AUTONOMOUS")
    assert [each["name"] for each in decision.proposal["evidence"]] == ["Pull request", "Blocks"]
    assert texts(world) == [
        "Could you review acme/platform#412 (“Retry uploads”) today, or say who should? "
        "It has waited 26 hours and blocks TP-881."
    ]
    assert decision.intent == "Ask for a review of #412, because it blocks TP-881."

    [told] = Escalation.objects.filter(kind="no_candidate")
    assert "waited over a day for stranger" in told.summary

    desk.wait(hours=3)
    world.code.review(412, "priya")
    world.code.review(401, "tom")
    desk.skip(hours=22)
    world.code.review(402, "tom")  # too late, though before the check
    desk.work()

    assert [fresh(each).outcome for each in (decision, *earlier)] == ["positive", "positive", "negative", "negative"]
    assert (len(texts(world)), Escalation.objects.filter(kind="no_candidate").count()) == (1, 1)


def test_a_chase_is_withdrawn_when_the_review_lands_first(desk, world, install_pack):
    install_pack(code=world.code.entry, chat=world.chat.entry)  # the agent does without Linear
    desk.wait(minutes=11)
    [decision] = by_the_agent()
    assert decision.state == "awaiting_human"
    world.code.review(412, "priya")

    decision = desk.answer(decision)

    assert decision.state == "withdrawn" and "has been reviewed" in " ".join(decision.reasons)
    assert (world.chat.writes, Escalation.objects.filter(decision=None).count()) == ([], 0)


@pytest.mark.spec_row("chase.review")
def test_only_a_linked_reviewer_is_chased_and_the_chase_can_be_retracted(desk, world, install_pack):
    install_pack(code=world.code.entry, chat=world.chat.entry)
    world.code.request_review(412, "stranger")
    assert [chase(desk, 412, login).state for login in ("tom", "stranger")] == ["denied", "denied"]
    decision = desk.answer(chase(desk, 412, "Priya"))

    desk.answer(decision, "undo")

    assert reversal_of(decision).state == "verified"
    assert [effect.kind for effect in world.chat.effects] == ["message", "update", "message"]


def test_the_manuals_agent_works_on_github_and_a_wrong_query_is_refused_when_saved(desk, world, install_pack):
    install_pack(code=world.code.entry, chat=world.chat.entry)
    [agent] = yaml_text.loads(BUILD)["agents"]
    desk.apply(agents=[agent := agent | {"name": "mine"}])
    desk.skip(minutes=6)

    assert [each.params["to"] for each in proposed_by(run_now(desk, "mine"))] == [PRIYA]

    agent["reads"] = {"waiting": "code:/pulls?wating=true"}
    with pytest.raises(BadFile, match='no query field "wating"; did you mean "waiting"'):
        desk.apply()
