"""The measures of review that are tables alone."""

from typing import NamedTuple

from inbox.insights import charts
from inbox.insights.tables import Column, Row, Table, number, share
from inbox.insights.totals import Totals


class Rate(NamedTuple):
    label: str
    mark: str
    among: tuple[str, ...]
    note: str


_ASKED, _DECIDED = ("review:asked",), ("review:decided",)
_ROUTED = ("route:alone", "route:asked", "route:human_only", "route:blocked")
RATES = (
    Rate("Review volume", "review:asked", _ROUTED, "Went to a person, of all decisions"),
    Rate("Override rate", "review:overridden", _DECIDED, "Rejected, edited, corrected or stopped, of those decided"),
    Rate("Timeout rate", "review:timed_out", _ASKED, "A deadline passed with no answer, of those asked"),
    Rate("Re-open rate", "review:reopened", _DECIDED, "Came back after approval, of those decided"),
    Rate("Reviewer disagreement", "review:disputed", _ASKED, "Went to the adjudicator, of those asked"),
    Rate("Stale on arrival", "review:stale", _ASKED, "Facts were old or moved before any answer, of those asked"),
    Rate("Missed decision windows", "review:missed_window", ("review:had_window",), "Too late, of those with a window"),
    Rate("Expert handoffs", "review:consulted", _ASKED, "An expert was asked, of those asked"),
    Rate("Repeat corrections", "review:corrected_again", ("review:corrected",), "Not the first, of all corrections"),
    Rate("Defects after review", "wrong:asked", ("sent:asked",), "Went wrong, of those approved and sent"),
    Rate("Incidents after automation", "wrong:alone", ("sent:alone",), "Went wrong, of those that ran alone"),
    Rate(
        "Routing: should have asked",
        "wrong:calibrated_alone",
        ("sent:calibrated_alone",),
        "Went wrong, of those that ran alone with measured confidence",
    ),
    Rate(
        "Routing: need not have asked",
        "sound:calibrated_asked",
        ("sent:calibrated_asked",),
        "Unedited and confirmed, of those approved with measured confidence",
    ),
)
DELAYS = {
    "deciding": "Time to decision",
    "waiting": "Acknowledgement",
    "access": "Access",
    "evidence": "Verification",
    "reading": "Deliberation",
    "executing": "Execution",
    "confirming": "Read-back",
}
_FROM_AND_TO = (
    "From asking to the decision",
    "From asking until someone opens or answers it",
    "From a notification until its reader opens the packet",
    "Waiting for the evidence that a reviewer asked for",
    "From opening the packet to the decision",
    "From the first sending to the result",
    "From the provider’s answer to Sayso’s own check",
)


def review(totals: Totals) -> Table:
    rows = []
    for label, mark, among, note in RATES:
        part, whole = totals.counts[mark], sum(totals.counts[each] for each in among)
        cells = [share(part, whole), number(part, totals.link(mark)), number(whole, totals.link(*among))]
        rows.append(Row(label, cells, note))
    columns = [Column("Rate", "%"), Column("Count"), Column("Sample")]
    return Table("Measure", columns, rows, totals.counts["review:asked"], "review", totals.link("review:asked"))


def delays(totals: Totals) -> Table:
    table = charts.time_taken(totals, DELAYS)
    rows = [row._replace(note=note) for row, note in zip(table.rows, _FROM_AND_TO, strict=True)]
    return Table("Delay", table.columns, rows, table.sample, table.sample_of, table.url)
