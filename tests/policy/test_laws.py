"""What holds for every ruleset, action and history."""

from hypothesis import Phase, find, given, settings
from hypothesis import strategies as st

from policy.definitions import STRICTNESS, Class, Rule
from policy.verdict import Verdict
from tests.policy.cases import BROKEN, cases, rules

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=300)
FIRST_FOUND = settings(SEEDED, phases=[Phase.generate])
FREEDOM = {Verdict.EXECUTE: 2, Verdict.ROUTE_PROPOSE: 1}


def is_no_looser(result, than):
    if STRICTNESS[result.policy_class] < STRICTNESS[than.policy_class]:
        return False
    if result.verdict != than.verdict:
        return FREEDOM.get(result.verdict, 0) <= FREEDOM.get(than.verdict, 0)
    return result.quorum >= than.quorum and result.route["window_s"] >= than.route["window_s"]


def test_the_cases_reach_every_way_of_being_authorized():
    for kind in ("rule", "standing"):
        case = find(
            cases, lambda case, kind=kind: (case.run().authority or {}).get("kind") == kind, settings=FIRST_FOUND
        )

        assert case.run().verdict is Verdict.EXECUTE


@SEEDED
@given(cases, st.randoms())
def test_neither_the_order_nor_the_names_of_rules_matter(case, random):
    names = random.sample(range(len(case.rules)), len(case.rules))
    renamed = [rule.model_copy(update={"id": f"r{name}"}) for rule, name in zip(case.rules, names, strict=True)]

    first, shuffled, other = (
        each.run() for each in (case, case.but(rules=tuple(reversed(case.rules))), case.but(rules=tuple(renamed)))
    )

    assert first.as_json() == shuffled.as_json()
    for name in ("verdict", "policy_class", "quorum", "route"):
        assert getattr(first, name) == getattr(other, name)


@SEEDED
@given(cases, st.sampled_from([None, "true", BROKEN]))
def test_deny_wins(case, when):
    deny = Rule.model_validate({"id": "no", "actions": ["*"], "class": "DENY", "when": when, "reason": "No."})

    assert case.but(rules=(*case.rules, deny)).run().verdict is Verdict.REJECT


@SEEDED
@given(cases)
def test_scores_never_loosen_what_the_rules_say(case):
    result = case.run()

    matched = [rule.policy_class for rule, matched, _ in result.trace if matched and rule.policy_class]
    for floor in (*(matched or [Class.PROPOSE_CONFIRM]), Class(case.known.floor)):
        assert STRICTNESS[result.policy_class] >= STRICTNESS[floor]


@SEEDED
@given(cases)
def test_worse_scores_never_loosen(case):
    worse = [case.but(self_confidence=0.0), case.but(known=case.known._replace(successes=0))]

    assert all(is_no_looser(each.run(), than=case.run()) for each in worse)


@SEEDED
@given(cases, rules("extra"), st.sampled_from(["true", "false"]))
def test_a_rule_that_errors_is_no_looser_than_either_answer(case, rule, answer):
    def with_condition(when):
        return case.but(rules=(*case.rules, rule.model_copy(update={"when": when}))).run()

    assert is_no_looser(with_condition(BROKEN), than=with_condition(answer))


@SEEDED
@given(cases, st.sampled_from([{"compensator": None}, {"reversibility": 1.0}]))
def test_an_irreversible_write_never_runs_without_a_persons_word(case, irreversible):
    result = case.but(definition=case.definition.model_copy(update=irreversible)).run()

    assert result.policy_class is not Class.AUTONOMOUS
    if result.verdict is Verdict.EXECUTE:
        assert result.authority["kind"] == "standing"
        assert case.known.signers
    elif result.verdict is Verdict.ROUTE_PROPOSE:
        assert result.quorum >= 1
