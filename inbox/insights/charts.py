"""The data of the seven charts."""

from collections import Counter
from collections.abc import Callable, Mapping

from django.urls import reverse

from inbox.insights import durations, marking
from inbox.insights.period import Days
from inbox.insights.tables import Column, Row, Table, duration, number, share
from inbox.insights.totals import ROUTES, Totals, steps, under
from org.access import Permission, may
from policy import store
from policy.confidence import FEWEST_LABELS_TO_SHOW

FLOW = {"arrived": "Arrived", "decided": "Decided", "missed": "Missed a deadline"}
STAGES = {"waiting": "Waiting", "reading": "Reading", "holding": "Holding", "executing": "Executing"}
ANSWERS = {"approved": "Approved", "edited": "Edited", "rejected": "Rejected"}
RESULTS = {"confirmed": "Confirmed", "differed": "Differed", "unknown": "Unknown", "undone": "Undone"}
RESULTS |= {"unconfirmed": "Not read back", "failed": "Did not go through"}
AGREEMENT = {"agree": "Agreed", "disagree": "Disagreed", "no_human_action": "Nobody acted", "pending": "Not compared"}
_NOT_RULES = {marking.NO_RULE: "No rule allows it", marking.SAFEGUARD: "Allowed, but a safeguard asked"}


def keeping_up(totals: Totals) -> Table:
    rows = [
        Row(str(day), [number(totals.daily[mark, day], totals.link(mark, days=Days(day, day))) for mark in FLOW])
        for day in totals.days.each
    ]
    return Table("Day", _columns(FLOW), rows, totals.counts["arrived"], "arrival", totals.link("arrived"))


def time_taken(totals: Totals, stages: Mapping[str, str] = STAGES) -> Table:
    rows, marks = [], [f"timed:{stage}" for stage in stages]
    for (stage, label), mark in zip(stages.items(), marks, strict=True):
        taken = steps(totals.counts, stage)
        figures = [duration(durations.percentile_ms(taken, each)) for each in (0.5, 0.95)]
        rows.append(Row(label, [*figures, number(sum(taken.values()), totals.link(mark))]))
    columns = [Column("Median", "seconds"), Column("95th percentile", "seconds"), Column("Sample")]
    return Table(
        "Stage", columns, rows, int(sum(row.cells[-1].value or 0 for row in rows)), "timing", totals.link(*marks)
    )


def running_alone(totals: Totals) -> Table:
    marks = [f"route:{route}" for route in ROUTES]
    rows = [
        Row(
            str(week.first),
            [number(sum(totals.daily[mark, day] for day in week.each), totals.link(mark, days=week)) for mark in marks],
        )
        for week in totals.days.weeks
    ]
    sample = sum(totals.counts[mark] for mark in marks)
    return Table("Week from", _columns(ROUTES), rows, sample, "decision", totals.link(*marks))


def work_by_rule(totals: Totals) -> Table:
    may_draft = may(totals.person, Permission.ADMINISTER)
    in_force = {rule.id for rule in store.current(totals.person.tenant).ruleset.rules}

    def draft_of(rule: str) -> str:
        return reverse("admin:rules_edit", args=[rule]) if rule in in_force else reverse("admin:rules_new")

    rows = [
        row._replace(label=_NOT_RULES.get(row.label, row.label), action=draft_of(row.label) if may_draft else "")
        for row in _breakdown(totals, "rule", ANSWERS)
    ]
    sample = totals.counts["review:answered"]
    return Table("Rule", _columns(ANSWERS), rows, sample, "answer", totals.link("review:answered"))


def results(totals: Totals) -> Table:
    rows = _breakdown(totals, "result", RESULTS, lambda name: name or "The agent’s own tools")
    return Table("Connection", _columns(RESULTS), rows, totals.counts["finished"], "result", totals.link("finished"))


def confidence(totals: Totals) -> Table:
    claimed: Counter[int] = Counter()
    for percent, count in under(totals.counts, "claimed").items():
        claimed[marking.band_of(int(percent))] += int(percent) * count
    rows = []
    for band, end in zip(marking.BANDS, (*marking.BANDS[1:], 101), strict=True):
        if count := totals.counts[f"band:{band}"]:
            parts = (claimed[band] / 100, totals.counts[f"held:{band}"])
            shares = [share(part, count, fewest=FEWEST_LABELS_TO_SHOW) for part in parts]
            rows.append(Row(f"Said {band}–{end - 1}% sure", [*shares, number(count, totals.link(f"band:{band}"))]))
    columns = [Column("Claimed", "%"), Column("Observed", "%"), Column("Results")]
    everything = totals.link(*(f"band:{band}" for band in marking.BANDS))
    return Table("Confidence", columns, rows, sum(under(totals.counts, "band").values()), "result", everything)


def practice(totals: Totals) -> Table:
    rows = []
    for row in _breakdown(totals, "practice", AGREEMENT):
        agreed, disagreed = (int(cell.value or 0) for cell in row.cells[:2])
        agreement = share(agreed, agreed + disagreed)
        note = f"{agreement.text} agreement" if agreed + disagreed else agreement.text
        rows.append(row._replace(cells=[*row.cells, agreement], note=note))
    columns, mark = [*_columns(AGREEMENT), Column("Agreement", "%")], "closed:shadowed"
    return Table("Agent and actions", columns, rows, totals.counts[mark], "practice run", totals.link(mark))


def _columns(titles: Mapping[str, str]) -> list[Column]:
    return [Column(title) for title in titles.values()]


def _breakdown(totals: Totals, prefix: str, kinds: Mapping[str, str], label: Callable[[str], str] = str) -> list[Row]:
    """Of the marks `prefix:kind:name`, a row for each name, the busiest first."""
    sizes: Counter[str] = Counter()
    for rest, count in sorted(under(totals.counts, prefix).items()):
        sizes[rest.partition(":")[2]] += count
    marks = {name: [f"{prefix}:{kind}:{name}" for kind in kinds] for name, _ in sizes.most_common()}
    return [
        Row(label(name), [number(totals.counts[mark], totals.link(mark)) for mark in each])
        for name, each in marks.items()
    ]
