"""What the API takes and gives. The same classes check requests and write the OpenAPI document."""

from typing import Annotated, Any, Literal, Self
from uuid import UUID

from pydantic import (
    AwareDatetime,
    BaseModel,
    ConfigDict,
    Field,
    field_validator,
    model_validator,
)

from decisions.responses import LONGEST_REASON
from decisions.stages.waiting import MOMENT
from decisions.states import Block, State

LARGEST_BATCH = LARGEST_PAGE = 100
LONGEST_WAIT_S = 60

Short = Annotated[str, Field(max_length=255)]
Name = Annotated[str, Field(min_length=1, max_length=255)]
Prose = Annotated[str, Field(max_length=20_000)]
Storable = Annotated[str, Field(pattern=r"^[^\x00]*$", max_length=255)]
ParamName = Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$", max_length=100)]
Mode = Literal["cooperative", "enforced"]
Record = dict[str, Any]
Evidence = Annotated[list[str | Record], Field(max_length=100)]
Id = Annotated[str, Field(pattern=r"^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$")]


class Shape(BaseModel):
    # A misspelt field is refused, since dropping `after` in silence would drop a control.
    model_config = ConfigDict(strict=True, extra="forbid")


class Rationale(Shape):
    summary: Prose = ""
    evidence: Evidence = []
    function_outputs: Annotated[list[Record], Field(max_length=100)] = []
    model: Record = {}
    what_would_make_me_wrong: Prose | None = None


class Alternative(Shape):
    action: Prose
    why_not: Prose = ""
    params: Record | None = None


class Urgency(Shape):
    deadline: Annotated[str, Field(json_schema_extra={"format": "date-time"})] | None = None
    reason: Prose | None = None

    @field_validator("deadline")
    @classmethod
    def _has_a_zone(cls, text: str | None) -> str | None:
        if text is not None:
            MOMENT.validate_python(text)
        return text


class HumanRequest(Shape):
    person_id: Short
    message_ref: Short


class Trigger(Shape):
    kind: Literal["cadence", "event", "message", "escalation", "handoff", "human_request"]
    ref: Short = ""


class Proposal(Shape):
    action: Name
    params: Record
    intent: Annotated[Prose, Field(min_length=1)]
    case: Short | None = None
    after: Annotated[list[Id], Field(max_length=20)] | None = None
    self_confidence: Annotated[float, Field(ge=0, le=1)] | None = None
    what_would_make_me_wrong: Prose | None = None
    rationale: Prose | Rationale | None = None
    evidence: Evidence | None = None
    alternatives: Annotated[list[Prose | Alternative], Field(max_length=20)] | None = None
    urgency: Urgency | None = None
    requested_by_human: HumanRequest | None = None
    expected_effect: Annotated[list[Annotated[str, Field(max_length=500)]], Field(max_length=10)] | None = None
    # Kept on the receipt as the agent's word. The action's definition decides both.
    compensator: Literal["irreversible"] | Record | None = None
    target: Short | Record | None = None
    purpose: Annotated[str, Field(min_length=1, max_length=1_000)] | None = None
    model_cost: Annotated[int, Field(ge=0, le=10**12)] | None = None
    run_id: Short | None = None
    observation_id: Short | None = None
    subagent: Short | None = None
    trigger: Trigger | None = None
    signals: Annotated[list[Record], Field(max_length=100)] | None = None
    claim_id: Name | None = None
    observed: Record | None = None

    @model_validator(mode="after")
    def _confidence_comes_with_doubt(self) -> Self:
        in_rationale = isinstance(self.rationale, Rationale) and self.rationale.what_would_make_me_wrong
        if self.self_confidence is not None and not (self.what_would_make_me_wrong or in_rationale):
            raise ValueError("`self_confidence` needs `what_would_make_me_wrong` beside it")
        return self


class KeyedProposal(Proposal):
    key: Name


class Proposals(Shape):
    proposals: Annotated[list[KeyedProposal], Field(max_length=LARGEST_BATCH)]


class UncheckedProposals(Shape):
    """Each is checked by itself, so that one bad proposal spoils no batch."""

    proposals: Annotated[list[Any], Field(max_length=LARGEST_BATCH)]


class Answer(Shape):
    response: Literal[
        "approve", "reject", "edit", "request_evidence", "defer", "take_over", "stop",
        "correct", "consult", "revoke", "undo", "now", "record",
    ]  # fmt: skip
    digest: Short
    reason: Annotated[str, Field(max_length=LONGEST_REASON)] | None = None
    params: Record | None = None

    @model_validator(mode="after")
    def _params_go_with_an_edit(self) -> Self:
        if self.response != "correct" and (self.response == "edit") != (self.params is not None):
            raise ValueError("`params` goes with an edit or a correction, and with no other response")
        return self


class Supply(Shape):
    evidence: Annotated[Evidence, Field(min_length=1)]


class Claim(Shape):
    claim_id: Name | None = None
    observed: Record | None = None


class Grant(BaseModel):
    params: Record
    key: str


class Told(Shape):
    output: Any = None
    error: Prose | None = None
    verified: bool | None = None


class Report(Told):
    result: Literal["applied", "not_applied", "unknown"]
    claim_id: Name | None = None


class Withdrawal(Shape):
    reason: Annotated[str, Field(max_length=LONGEST_REASON)] | None = None


class Tool(Shape):
    title: Annotated[str, Field(pattern=r"\S", max_length=200)]
    description: Annotated[str, Field(max_length=10_000)] | None = None
    params: Record
    amount: ParamName | None = None
    target: ParamName | None = None


class Action(BaseModel):
    name: str
    version: int
    draft: bool
    mode: Mode
    params: Record


class Query(BaseModel):
    """A query string has only text in it."""

    model_config = ConfigDict(extra="forbid")


class Wait(Query):
    wait: Annotated[float, Field(ge=0, le=LONGEST_WAIT_S)] = 0
    since: Short | None = None


class Listing(Query):
    state: State | None = None
    closed: bool | None = None
    action: Storable | None = None
    case: Storable | None = None
    cursor: UUID | None = None
    limit: Annotated[int, Field(ge=1, le=LARGEST_PAGE)] = 50


class ReadRequest(Shape):
    action: Name
    params: Record
    purpose: Annotated[str, Field(min_length=1, max_length=1_000)] | None = None
    case: Short | None = None


class Records(BaseModel):
    records: Record
    receipt_id: UUID


class Switch(Shape):
    level: Literal["NORMAL", "CONFIRM_ALL", "SHADOW", "HALT"]
    agent: Name | None = None
    connection: Name | None = None
    reason: Annotated[str, Field(max_length=LONGEST_REASON)] | None = None

    @model_validator(mode="after")
    def _has_one_scope(self) -> Self:
        if self.agent and self.connection:
            raise ValueError("name an `agent` or a `connection`, not both")
        return self


class OpenRequest(BaseModel):
    action: str
    text: str
    at: AwareDatetime
    email: str
    requested_by_human: HumanRequest


class OpenRequests(BaseModel):
    requests: list[OpenRequest]


class Change(BaseModel):
    path: str
    before: Any
    after: Any


class Decision(BaseModel):
    id: UUID
    url: str
    state: State
    closed: bool
    uncertain: bool
    erased: bool
    version: str
    action: str
    mode: Mode | None
    params: Record
    case: str | None
    subagent: str | None
    policy_class: str | None = Field(alias="class")
    digest: str | None
    quorum: int
    reasons: list[str]
    changes: list[Change]
    superseded_by: UUID | None
    scores: Record
    created_at: AwareDatetime
    expires_at: AwareDatetime | None
    hold_until: AwareDatetime | None
    undo_until: AwareDatetime | None
    priority: Literal["P1", "P2"] | None
    tier: Literal["A", "B", "C"] | None
    partial: bool
    missing_evidence: list[str]
    plan_version: int
    corrections: list[str]
    time_budget: Literal["feasible", "unverified", "too_slow"] | None
    blocked_by: list[Block]
    report: Told | None = None  # left out of lists
    grant: Grant | None = None  # only in answer to a proposal with a `claim_id`


class Decisions(BaseModel):
    results: list[Decision]
    next: UUID | None


class Problem(BaseModel):
    type: str
    title: str
    status: int
    detail: str
    retry_after: int | None = None


class Results(BaseModel):
    results: list[Decision | Problem]
