"""Classes and verdicts in plain words."""

from datetime import timedelta

from decisions.replay import Treatment
from inbox.display import times
from policy.definitions import Class
from policy.verdict import Verdict

CLASSES = {
    Class.AUTONOMOUS: "Runs alone",
    Class.PROPOSE_CONFIRM: "Ask first",
    Class.HUMAN_ONLY: "Only a person does this",
    Class.DENY: "Blocked by a rule",
}
TONES = {Class.AUTONOMOUS: "success", Class.PROPOSE_CONFIRM: "info", Class.HUMAN_ONLY: "warning", Class.DENY: "failure"}
CLASS_OF_VERDICT = {
    Verdict.EXECUTE: Class.AUTONOMOUS,
    Verdict.ROUTE_PROPOSE: Class.PROPOSE_CONFIRM,
    Verdict.ROUTE_PACKET: Class.HUMAN_ONLY,
    Verdict.ANOMALY: Class.HUMAN_ONLY,
    Verdict.REJECT: Class.DENY,
}


def contrasted(treatment: Treatment, other: Treatment) -> str:
    """Its outcome, with the details that set it apart from the other."""
    policy_class = CLASS_OF_VERDICT.get(treatment.verdict)
    words = [CLASSES[policy_class] if policy_class else "Waits"]
    is_same_kind = treatment.verdict is other.verdict
    if treatment.quorum > 1 or (is_same_kind and treatment.quorum != other.quorum):
        words.append(approvals(treatment.quorum))
    if is_same_kind and treatment.gate != other.gate:
        words.append(f"at the {treatment.gate} gate" if treatment.gate else "by an owner")
    if is_same_kind and treatment.window_s != other.window_s:
        window = timedelta(seconds=treatment.window_s)
        words.append(f"{times.exactly(window)} to undo" if window else "no time to undo")
    return ", ".join(words)


def approvals(count: int) -> str:
    return "1 approval" if count == 1 else f"{count} approvals"
