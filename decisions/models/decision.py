from datetime import timedelta

from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models import Q

from decisions import invariants
from decisions.states import AT_GATE, NEXT, SUCCEEDED, UNCLAIMED, Block, Finding, Part, State
from org.models import Agent, Tenant
from org.quick import QuickModel
from policy.models import ActionVersion
from policy.priorities import URGENT
from receipts.columns import ExactJSONField, ordered_uuid
from receipts.models import Receipt

NOVELTY_HEAD_START = timedelta(minutes=10)


class Decision(QuickModel):
    """One proposal on its way through the pipeline. Only `decisions.batch` changes its state."""

    id = models.UUIDField(primary_key=True, default=ordered_uuid)
    tenant = models.ForeignKey(Tenant, models.PROTECT, related_name="+", db_index=False)
    agent = models.ForeignKey(Agent, models.PROTECT, related_name="+", db_index=False)
    created_at = models.DateTimeField()
    action = models.TextField()
    params = ExactJSONField()
    intent = models.TextField()
    case = models.TextField(default="")
    after = ArrayField(models.UUIDField(), default=list)
    proposal = ExactJSONField(default=dict)  # the rest of what the agent said, verbatim
    repeat_hash = models.CharField(max_length=64)  # of the tenant, action and params
    fingerprint = models.CharField(max_length=64)  # of those, the agent and the case
    parent = models.ForeignKey("self", models.PROTECT, null=True, related_name="+", db_index=False)
    part = models.CharField(max_length=8, choices=Part, default="", db_default="")
    practice = models.BooleanField(default=False)  # proposed under SHADOW, so it is never sent
    editors = ArrayField(models.UUIDField(), default=list)

    # From the latest pre-check.
    precheck = models.ForeignKey("Precheck", models.PROTECT, null=True, related_name="+", db_index=False)
    action_version = models.ForeignKey(ActionVersion, models.PROTECT, null=True, related_name="+", db_index=False)
    policy_class = models.CharField(max_length=16, default="")
    digest = models.CharField(max_length=64, default="")
    quorum = models.PositiveSmallIntegerField(default=1)
    needs_owner = models.BooleanField(default=False)
    gate = models.TextField(default="")
    target = models.TextField(default="")
    amount = models.BigIntegerField(default=0)
    currency = models.CharField(max_length=3, default="")
    subject = models.TextField(default="")
    named = ArrayField(models.TextField(), default=list, db_default=[])  # whom else it names as affected
    personal = models.BooleanField(default=False, db_default=False)  # so that only those whom it reached may see it
    route = ExactJSONField(default=dict)  # expiry_s, escalates, window_s, shadow and perhaps hold_s
    scores = ExactJSONField(default=dict)
    changes = ExactJSONField(default=list)
    read_at = models.DateTimeField(null=True)
    priority = models.PositiveSmallIntegerField(default=URGENT)
    review = ExactJSONField(default=dict)  # tier, is_suspect, is_partial, missing and corrections

    observed = ExactJSONField(null=True)  # the `facts` that the agent last reported, and `at` what time
    supplied = ExactJSONField(default=list)  # each lot of evidence that the agent sent on request
    evidence_rounds = models.PositiveSmallIntegerField(default=0)
    blocked_by = ArrayField(models.CharField(max_length=16, choices=Block), default=list)
    cleared = ArrayField(models.CharField(max_length=64), default=list)  # hashes of suspect text found harmless
    safe_at = models.DateTimeField(null=True)  # by when it must be done, if anyone has said
    holding_reply = models.UUIDField(null=True)  # the decision that tells the customer to wait
    time_budget = ExactJSONField(default=dict)  # status, why and latest_start
    rank = models.DateTimeField(null=True)  # its place in the queue of its priority

    state = models.CharField(max_length=20, choices=State, default=State.PROPOSED)
    reasons = ExactJSONField(default=list)
    moved_at = models.DateTimeField()
    admitted = models.BooleanField(default=False)  # it has been at a gate, or authorized
    asked = models.BooleanField(default=False)  # it has been at a gate
    flagged = models.BooleanField(default=False)  # on /attention until it next moves
    assignee = models.TextField(default="")  # the email of the person who was last asked to attend to it
    request = models.OneToOneField("HumanRequest", models.PROTECT, null=True, related_name="packet")
    deadline = models.DateTimeField(null=True)  # of the present state
    next_action_at = models.DateTimeField(null=True)
    lease = models.UUIDField(null=True)  # set while a worker's call is out; it ends at next_action_at
    polls = models.PositiveIntegerField(default=0)  # in the present state
    errors = models.PositiveIntegerField(default=0)  # Sayso's own, in the present state
    timeouts = models.PositiveSmallIntegerField(default=0)
    returns = models.PositiveSmallIntegerField(default=0)  # to the gate, because the digest changed
    hold_until = models.DateTimeField(null=True)
    undo_until = models.DateTimeField(null=True)
    uncertain = models.BooleanField(default=False)  # an attempt has been UNKNOWN
    finding = models.CharField(max_length=20, choices=Finding, default="")
    verification = ExactJSONField(default=dict)
    # Found later: positive, negative or unknown; or, of a practice run, agree, disagree or no_human_action.
    outcome = models.CharField(max_length=16, default="")
    overruled_at = models.DateTimeField(null=True)  # when a person rejected or undid it
    superseded_by = models.OneToOneField("self", models.PROTECT, null=True, related_name="supersedes")
    closed_at = models.DateTimeField(null=True)
    receipt = models.OneToOneField(Receipt, models.PROTECT, null=True, related_name="+")
    erased_at = models.DateTimeField(null=True)
    struck_at = models.DateTimeField(null=True)  # when someone whom it only names was struck out of it

    class Meta:
        constraints = invariants.DECISION_CONSTRAINTS
        triggers = invariants.DECISION_TRIGGERS
        indexes = [
            models.Index(
                name="decision_lanes",
                fields=["tenant", "action", "next_action_at"],
                condition=Q(next_action_at__isnull=False),
            ),
            models.Index(name="decision_children", fields=["parent"], condition=Q(parent__isnull=False)),
            models.Index(name="decision_recent", fields=["tenant", "-id"]),
            models.Index(name="decision_open", fields=["tenant", "state", "deadline"], condition=Q(closed_at=None)),
            models.Index(name="decision_ended", fields=["tenant", "state", "action"], condition=~Q(closed_at=None)),
            models.Index(name="decision_line", fields=["tenant", "target", "id"], condition=Q(state=State.READY)),
            models.Index(name="decision_repeats", fields=["repeat_hash", "closed_at"]),
            models.Index(
                name="decision_overruled",
                fields=["tenant", "target", "overruled_at"],
                condition=Q(overruled_at__isnull=False),
            ),
            models.Index(
                name="decision_queue", fields=["tenant", "priority", "rank", "id"], condition=Q(state__in=AT_GATE)
            ),
            models.Index(name="decision_case", fields=["tenant", "case", "-id"], condition=~Q(case="")),
            models.Index(name="decision_asked_about", fields=["tenant", "target", "-id"], condition=Q(asked=True)),
            GinIndex(name="decision_dependents", fields=["after"], condition=~Q(after=[])),
        ]

    @property
    def closed(self) -> bool:
        return self.state not in NEXT

    @property
    def expiry(self) -> timedelta:
        """How long its gate waits, and how long an approval lasts."""
        return timedelta(seconds=self.route["expiry_s"])

    @property
    def is_repair(self) -> bool:
        """A reversal or its notice, which nobody answers and no stop cancels."""
        return self.parent_id is not None and self.part != Part.MEMBER

    @property
    def is_loose_end(self) -> bool:
        """Its parent has closed, and won't report its failure."""
        return self.parent_id is not None and not self.proposal.keys().isdisjoint({"follows", "last"})

    @property
    def is_undo(self) -> bool:
        """A compensator that a person asked for, after its parent had closed."""
        return self.parent_id is not None and "undone_by" in self.proposal

    @property
    def is_agents_own(self) -> bool:
        """What a person edited, and what Sayso proposed unasked, is not the agent's work. A follow-up is."""
        return not (self.editors or self.parent_id or self.proposal.keys() & {"holding_for", "redrafted_from"})

    @property
    def is_stoppable(self) -> bool:
        """Nothing of it has gone out, and it is neither a repair nor a person's own request."""
        is_unsent = self.state in UNCLAIMED or (self.state == State.FAILED_SAFE and not self.uncertain)
        return is_unsent and not (self.is_repair or self.request_id)

    @property
    def may_send_more(self) -> bool:
        """Of one that has been claimed: copies that failed, or a correction."""
        return {Block.STOPPED, Block.RESTORED}.isdisjoint(self.blocked_by)

    @property
    def plan_version(self) -> int:
        return len(self.review.get("corrections", ())) + 1

    def queue_up(self) -> None:
        """By when it is due. Something new goes a little ahead, since it takes longer to judge."""
        assert self.deadline
        due = max(self.created_at, min(self.deadline, self.safe_at or self.deadline))
        self.rank = due - self.scores["novelty"]["score"] * NOVELTY_HEAD_START

    @property
    def succeeded(self) -> bool:
        return self.state in SUCCEEDED or (self.closed and self.finding == Finding.SAID_APPLIED)


class ProposalKey(QuickModel):
    """An agent's `Idempotency-Key`."""

    agent = models.ForeignKey(Agent, models.PROTECT, related_name="+", db_index=False)
    key = models.CharField(max_length=255)
    body_hash = models.CharField(max_length=64)
    decision = models.ForeignKey(Decision, models.PROTECT, related_name="+", db_index=False)

    class Meta:
        constraints = [models.UniqueConstraint(name="proposal_key", fields=["agent", "key"])]
