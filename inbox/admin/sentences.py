"""Reads a rule back as plain sentences."""

from collections.abc import Iterator

from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from inbox.admin import conditions, outcomes
from inbox.admin.conditions import quoted
from inbox.display.text import listed, revealed
from inbox.display.times import exactly
from policy.actions import matching
from policy.definitions import ActionDefinition, Class, Rule
from policy.tenant_file.schema import TenantFile

VERBS = {
    Class.AUTONOMOUS: "runs alone",
    Class.PROPOSE_CONFIRM: "asks first",
    Class.HUMAN_ONLY: "is done only by a person",
    Class.DENY: "is blocked",
}


def sentence(rule: Rule, file: TenantFile) -> SafeString:
    covered = [file.actions[name] for name in matching(file.actions, rule.actions)]
    currency = file.tenant.currency
    first, *rest = [*_effects(rule, covered, currency)] or ["is not affected"]
    when = format_html(" when {}", conditions.in_words(rule.when, covered, currency)) if rule.when else ""
    more = format_html(" It {}.", _listed(rest, "and")) if rest else ""
    return format_html("{} {}{}.{}", _subject(rule, file), mark_safe(first), when, more)


def _subject(rule: Rule, file: TenantFile) -> SafeString:
    if "*" in rule.actions:
        return mark_safe("<strong>Any action</strong>")
    titles = [action.title for action in file.actions.values()]
    names: list[str] = []
    for glob in rule.actions:
        if action := file.actions.get(glob):
            title = format_html("<strong>{}</strong>", revealed(action.title))
            names.append(title if titles.count(action.title) == 1 else format_html("{} ({})", title, quoted(glob)))
        else:
            names.append(format_html("{} action matching {}", "any" if names else "Any", quoted(glob)))
    return _listed(names, "or")


def _listed(html: list[str], joint: str) -> SafeString:
    return mark_safe(listed(html, joint, most=len(html)))


def _effects(rule: Rule, covered: list[ActionDefinition], currency: str) -> Iterator[str]:
    """Each is HTML."""
    if rule.policy_class:
        yield VERBS[rule.policy_class]
    if rule.urgent:
        yield "is urgent"
    if rule.always_ask:
        yield "always goes to a person"
    if rule.quorum > 1:
        yield f"needs {outcomes.approvals(rule.quorum)}"
    if rule.route:
        yield format_html("goes to the {} gate", rule.route)
    if rule.consult:
        yield format_html("waits for advice at the {} gate", rule.consult.gate)
    if rule.expiry:
        yield f"waits at most {exactly(rule.expiry)} for an answer"
    if rule.on_expiry == "expire":
        yield "expires without going to the backup"
    if rule.window:
        yield f"leaves {exactly(rule.window)} to undo it"
    if rule.max_blast_radius is not None:
        yield f"needs approval above an impact of {rule.max_blast_radius:g}"
    if rule.max_novelty is not None:
        yield f"needs approval above a novelty of {rule.max_novelty:g}"
    if rule.min_confidence is not None:
        yield f"needs approval if the agent is under {rule.min_confidence * 100:g}% sure"
    if quiet := rule.quiet_hours:
        unless = quiet.unless and format_html(" (unless {})", conditions.in_words(quiet.unless, covered, currency))
        yield format_html("waits from {} to {}{}", f"{quiet.start:%H:%M}", f"{quiet.until:%H:%M}", unless or "")
    if limit := rule.limit:
        often = "once" if limit.count == 1 else f"{limit.count:,} times"
        each = format_html(" for each {}", quoted(limit.each)) if limit.each else ""
        yield format_html("runs at most {} in {}{}", often, exactly(limit.per), each)
