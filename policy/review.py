"""What the gates add to a pre-check: a tier, a priority, a question for the expert, and reasons to ask a person."""

from dataclasses import dataclass, field
from typing import Any

from policy import messages, tags
from policy.actions import Action
from policy.definitions import Rule
from policy.describe import Description
from policy.elevations import Elevation
from policy.facts import Ask, Circumstances, World
from policy.priorities import ROUTINE, URGENT
from policy.rulebook import Rulebook

DISPUTED_FACTS = "disputed_facts"  # in the basis of the digest
RESTS_ON_DISPUTED = "It rests on a fact that the person has disputed."


@dataclass
class Review:
    refusal: str | None = None
    route: str | None = None  # the G2 gate, for a message that offers credit which nobody was asked to issue
    soft: list[Elevation] = field(default_factory=list)  # a standing authorization answers these
    hard: list[Elevation] = field(default_factory=list)
    facts: dict[str, Any] = field(default_factory=dict)  # for the packet and the receipt
    bound: dict[str, Any] = field(default_factory=dict)  # for the digest


def is_urgent(book: Rulebook, action: Action) -> bool:
    """Whether it is P1 whatever is proposed. A message is P1 only in tier A."""
    written = action.definition
    if action.declares_amount or book.is_credit(action.name):
        return True
    return written.compensator is None and not action.is_read and not messages.definition_of(book, action)


def review(
    book: Rulebook, ask: Ask, world: World, described: Description, known: Circumstances, rules: list[Rule]
) -> Review:
    found = Review()
    if known.edition < 2 or ask.compensates:
        return found
    action = described.action
    _check_message(found, book, ask, world, described, known)
    _check_tags(found, book, ask, described)
    if action.is_draft:
        found.hard.append(Elevation("draft", "No admin has reviewed this tool yet, so each use needs a person."))
    if known.taken_over:
        found.refusal = known.taken_over
    if book.is_credit(action.name):
        found.facts["credit"] = "offered" if "message" in found.facts else "issued"
    if "credit" in found.facts:
        found.soft.append(Elevation("G2", "Store credit is a person’s to give."))
    if known.suspected:
        found.facts["suspected"] = list(known.suspected)
        found.hard.append(Elevation("G4", "Some of its text looks like instructions meant for the agent."))
    elif known.case_is_flagged:
        found.hard.append(Elevation("G4", "Suspected instructions in its case have not been cleared."))
    if known.corrections:
        found.facts["corrections"] = list(known.corrections)
        found.bound["plan_version"] = len(known.corrections) + 1
        found.hard.append(Elevation("corrected", "A reviewer corrected an assumption in this case."))
    if known.disputed:
        found.bound[DISPUTED_FACTS] = len(known.disputed)
        found.hard.append(Elevation("disputed", RESTS_ON_DISPUTED))
    if questions := [rule.consult.as_json() for rule in rules if rule.consult]:
        found.facts["consult"] = questions
        found.hard.append(Elevation("G5", "A rule wants the expert’s advice before anyone decides."))
    is_tier_a = found.facts.get("message", {}).get("tier") == "A"
    cannot_wait = is_tier_a or known.suspected or any(rule.urgent for rule in rules)
    found.facts["priority"] = URGENT if cannot_wait or is_urgent(book, action) else ROUTINE
    return found


def _check_message(
    found: Review, book: Rulebook, ask: Ask, world: World, described: Description, known: Circumstances
) -> None:
    if (written := messages.definition_of(book, described.action)) is None:
        return
    message = messages.review(written, ask, world, described, is_suspect=bool(known.suspected) or known.case_is_flagged)
    found.facts["message"] = vars(message)
    if written.to or written.attachments:
        found.bound["message"] = {"to": message.to, "attachments": message.attachments}
    if message.tier == "A":
        found.hard += [Elevation("tier_a", why) for why in message.why]
    elif message.tier == "B" and written.templates:
        found.hard.append(Elevation("tier_b", "Its wording is not one of the agreed templates."))
    else:
        found.soft.append(Elevation("G3", "It is a message to someone outside."))
    if message.offers_credit and not known.follows_credit:
        found.facts["credit"] = "offered"
        # Only a plain message changes gate. Anything else would leave its own gate's limits behind.
        if book.gate(described.action.definition.gate).kind == "G3" and not described.action.declares_amount:
            found.route = book.first_gate("G2")


def _check_tags(found: Review, book: Rulebook, ask: Ask, described: Description) -> None:
    named = tags.tags_set(ask, described)
    if named and any(map(tags.waives_review, named)):
        found.refusal = "An agent cannot set a tag that waives review."
    elif named is None or (named and tags.steers_review(book, named)):
        found.hard.append(Elevation("control_tag", "A rule goes by this tag, so it is a person’s to set or remove."))
