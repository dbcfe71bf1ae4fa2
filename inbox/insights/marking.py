"""The marks of one decision. Every figure counts marks, and links to the decisions that have them.

A mark names only what the tenant set up, such as a rule or a connection, and never a person or an agent's text.
"""

from collections.abc import Iterator
from datetime import date, tzinfo

from decisions.states import AT_GATE, STOPPED, SUCCEEDED, Finding, State
from inbox.insights.story import Story
from policy.confidence import FEWEST_LABELS_TO_SHOW
from policy.definitions import Class

# These count on the day that they happen, and all others on the day of the proposal.
DATED = ("arrived", "decided", "missed")
NO_RULE, SAFEGUARD = "(none)", "(safeguard)"
BANDS = (0, 50, 70, 80, 90)  # each from this claimed percentage up to the next
_AUTHORIZED = (State.HOLDING, State.READY, State.EXECUTING)
_ANSWERS = {State.REJECTED: "rejected", State.SUPERSEDED: "edited"}


def on(day: date, mark: str) -> str:
    return f"{mark}@{day}"


def band_of(percent: int) -> int:
    return max(each for each in BANDS if each <= percent)


def marks_of(story: Story, zone: tzinfo) -> Iterator[str]:
    decision = story.decision
    if decision.state == State.SHADOWED and story.action:
        yield f"practice:{decision.outcome or 'pending'}:{decision.agent__name}, {story.action.family}"
    elif route := _route(story):
        yield f"route:{route}"
        yield from _of_the_result(story, route)
    if decision.closed_at:
        yield f"closed:{decision.state}"
    if story.asked:
        missed = story.first("gate.timed_out", f"decision.{State.EXPIRED}")
        for mark, event in zip(DATED, (story.asked, story.decided, missed), strict=True):
            if event:
                yield on(event.at.astimezone(zone).date(), mark)
        yield from _of_the_rules(story)
        yield from (f"review:{name}" for name, holds in _of_the_review(story, bool(missed)).items() if holds)
    if decision.label__raw is not None:
        percent = round(100 * decision.label__raw)
        yield from (f"claimed:{percent}", f"band:{band_of(percent)}")
        if decision.label__value:
            yield f"held:{band_of(percent)}"


def _route(story: Story) -> str | None:
    decision = story.decision
    if decision.request_id or decision.state == State.ANOMALY:
        return "human_only"
    if decision.state == State.DENIED:
        return "blocked"
    return "asked" if story.asked else "alone" if story.entered(_AUTHORIZED) else None


def _of_the_rules(story: Story) -> Iterator[str]:
    checked = story.asking_precheck
    yield from {f"elevated:{each['code']}" for each in checked.get("elevations", ())}
    answer = _ANSWERS.get(story.decision.state) or ("approved" if story.is_approved else None)
    if answer and checked:
        matched = [each for each in checked["rule_evaluations"] if each["matched"]]
        asking = [each["rule"] for each in matched if each["class"] == Class.PROPOSE_CONFIRM]
        would_allow = any(each["class"] == Class.AUTONOMOUS for each in matched)
        yield "review:answered"
        yield from (f"rule:{answer}:{rule}" for rule in asking or [SAFEGUARD if would_allow else NO_RULE])


def _of_the_review(story: Story, has_timed_out: bool) -> dict[str, object]:
    decision, is_corrected = story.decision, "response.correct" in story.kinds
    ended_at = story.decided.at if story.decided else decision.closed_at
    has_window = decision.safe_at and ended_at
    later = story.events[story.events.index(story.decided) + 1 :] if story.decided else []
    return {
        "asked": True,
        "decided": story.decided,
        "overridden": story.decided and _is_overridden(story),
        "timed_out": has_timed_out,
        "reopened": any(event.state == State.AWAITING_HUMAN for event in later),
        "disputed": story.entered([State.ON_HOLD]),
        "stale": _was_stale(story),
        "had_window": has_window,
        "missed_window": has_window and (ended_at > decision.safe_at or decision.state == State.EXPIRED),
        "consulted": story.first("response.consult", "advice.asked"),
        "corrected": is_corrected,
        "corrected_again": is_corrected and decision.review.get("corrections"),
    }


def _is_overridden(story: Story) -> bool:
    state = story.decision.state
    return state in (*_ANSWERS, *STOPPED) or (state == State.WITHDRAWN and story.moves[-1].person is not None)


def _was_stale(story: Story) -> bool:
    for event in story.while_asked:
        if event.kind.startswith("response.") or (event.source and event.person):
            break
        if event.kind == "digest.changed" or (event.source in AT_GATE and event.state == State.WITHDRAWN):
            return True
    return bool(story.asking_precheck.get("scores", {}).get("stale_inputs"))


def _of_the_result(story: Story, route: str) -> Iterator[str]:
    decision = story.decision
    if not (story.action and story.entered([State.EXECUTING]) and (result := _result(story))):
        return
    yield from ("finished", f"result:{result}:{story.action.definition.connection or ''}")
    is_regretted = not story.kinds.isdisjoint({"response.undo", "outcome.negative", "spot_check.wrong"})
    went_wrong = result == "differed" or is_regretted
    confidence = decision.scores.get("confidence", {})
    is_calibrated = confidence.get("sample_size", 0) >= FEWEST_LABELS_TO_SHOW
    if result != "failed":
        for group in (route, f"calibrated_{route}") if is_calibrated else (route,):
            yield f"sent:{group}"
            if went_wrong:
                yield f"wrong:{group}"
        if is_calibrated and route == "asked" and result == "confirmed" and not (went_wrong or decision.editors):
            yield "sound:calibrated_asked"


def _result(story: Story) -> str | None:
    """None while it is on its way."""
    decision = story.decision
    if story.is_undone:
        return "undone"
    if decision.state == State.VERIFIED:
        return "confirmed"
    if decision.finding == Finding.MISMATCH:
        return "differed"
    if decision.state == State.FAILED or decision.finding == Finding.SAID_NOT_APPLIED:
        return "failed"
    if decision.state in SUCCEEDED or decision.finding == Finding.SAID_APPLIED:
        return "unconfirmed"
    is_lost = decision.uncertain and decision.state not in (State.EXECUTING, State.VERIFYING)
    return "unknown" if is_lost or decision.finding == Finding.UNKNOWN else None
