"""Everything on /insights, in order."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from inbox.insights import charts, drawing, measures
from inbox.insights.drawing import Drawing
from inbox.insights.tables import Table
from inbox.insights.totals import Totals


class Figure(NamedTuple):
    title: str
    caption: str
    table: Callable[[Totals], Table]
    draw: Callable[[Table, Sequence[str]], Drawing] | None = None
    looks: Sequence[str] = ()


FIGURES = {
    "keeping-up": Figure(
        "Are we keeping up?",
        "What reached people each day, and what they decided.",
        charts.keeping_up,
        drawing.lines,
        ("solid", "dashed", "cross"),
    ),
    "time": Figure(
        "Where does time go?",
        "Half take no longer than the median, and 19 in 20 no longer than the 95th percentile.",
        charts.time_taken,
        drawing.pairs,
        ("solid", "hollow"),
    ),
    "alone": Figure(
        "What runs alone?",
        "Each week’s decisions, by who had the say.",
        charts.running_alone,
        drawing.columns,
        ("solid", "hollow", "striped", "crossed"),
    ),
    "rules": Figure(
        "Which rules create work?",
        "What people answered, by the rule that asked them.",
        charts.work_by_rule,
        drawing.stacks,
        ("solid", "striped", "crossed"),
    ),
    "results": Figure(
        "Did it work?",
        "What came of everything that was sent, by connection.",
        charts.results,
        drawing.stacks,
        ("solid", "crossed", "striped", "dotted", "hollow", "ruled"),
    ),
    "confidence": Figure(
        "Is confidence earned?",
        "How sure agents said they were, against how often they were right. A bar needs 30 results.",
        charts.confidence,
        partial(drawing.pairs, top=100),
        ("hollow", "solid"),
    ),
    "practice": Figure(
        "Is practice ready?",
        "Whether people did what a practice run would have done.",
        charts.practice,
        drawing.stacks,
        ("solid", "crossed", "dotted", "hollow"),
    ),
    "delays": Figure("How long does each step take?", "In clock time, nights and weekends included.", measures.delays),
    "review": Figure("How well does review work?", "Of the decisions proposed in this period.", measures.review),
}
