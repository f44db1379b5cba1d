"""A finished test, analysed: its table, its verdict, its chart and its report."""

import dataclasses
import functools
import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from workbench.analysis.csvfile import Table, table
from workbench.analysis.finished import words
from workbench.analysis.finished.findings import find
from workbench.analysis.logs import reading
from workbench.analysis.pages.interval_chart import Entry, IntervalChart, Panel
from workbench.analysis.pages.page import Page
from workbench.analysis.saving.reported import Reported
from workbench.datafiles.chances import SHARES
from workbench.datafiles.log import Log
from workbench.declare import refuse
from workbench.declare.errors import quoted
from workbench.testbeds.data import Data

ARMS, REPORT = "arms.csv", "report.html"
MOST_DRAWN = 8
_HOW_TO_READ = (
    "A dot is what the test measured. Its bar is the plausible range: such a range holds the true "
    "value 19 times in 20. A lift whose bar crosses the dashed line may be no lift at all.",
    "The p-value is how often variants that are really equal would show such a gap. A winner needs "
    "{limit} or less against every other variant.",
    "Next share is how to split tomorrow's traffic if you want to keep learning while you earn: "
    "mostly by the chance of being best, with a little for every variant.",
    "All this assumes that more is better, that visitors were assigned at random, and that the "
    "test was not stopped because it looked good, unless a plan set the limit for that look.",
)


def analyse(
    source: Any,
    *,
    control: str | None = None,
    split: Sequence[float] | str | None = None,
    period: str | None = None,
    alpha: float | None = None,
    target: str | None = None,
    **keys: Any,
) -> "Analysis":
    """Analyse a finished test.

    Args:
        source: the path of a data file, a data frame, or a `Data` testbed.
        control: the arm that the others are measured against. By default it is the one named
            "control" or "baseline", or else the first.
        split: each arm's planned share of the traffic, such as [90, 10]; by default even.
        period: a column such as the week, within which to compare if the split moved. By default
            the periods are ten equal parts of the file.
        alpha: the p-value that a winner needs; by default 0.05. A plan gives one for each look.
            Intervals stay at 95%.
        target: a column with the chance that a policy of yours gives the logged arm.
        keys: those of the `data` testbed, such as arm="variant" and reward="converted". With
            `propensity` or `context`, fixed policies are valued too.
    """
    if alpha is not None:
        keys["alpha"] = alpha
    if isinstance(source, Data):
        data = source.replace(**keys) if keys else source
    elif isinstance(source, str | os.PathLike):
        data = Data(**Data.known_keys(keys), file=os.fspath(source))
    else:
        data = Data(**Data.known_keys(keys), table=source)
    return Analysis(data, control, split, period, target)


class Analysis(Reported):
    """`arms` is a table that `pandas.DataFrame` takes; `verdict` says who won and how surely."""

    _report_name = REPORT
    _table_names = (ARMS, reading.POLICIES, reading.SEGMENTS)

    def __init__(
        self,
        data: Data,
        control: str | None = None,
        split: Sequence[float] | str | None = None,
        period: str | None = None,
        target: str | None = None,
    ) -> None:
        self.data = data
        control = data.control if control is None else control
        split = data.split if split is None else split
        period = data.period if period is None else period
        clean = data.observed().clean
        log = clean if isinstance(clean, Log) else None
        if target and log is None:
            raise refuse("target", "belongs to a log, so give arm and reward too")
        if data.propensity == SHARES and split is None:
            split = data.observed().counts
        self.findings = find(data.pulls(period), control, split, period, log, data.alpha)
        self.wording = words.verdict(self.findings)
        self.log: reading.LogReading | None = None
        if log and (target or data.context or data.propensity not in (None, "none")):
            self.log = reading.LogReading.of(data, log, self.findings, target)
        elif self.findings.is_steady:
            reason = "no arm's rewards vary, so their noise is unknown"
            raise refuse("file", f"{reason}; give a row for each visitor, or counts with trials")
        if self.log and self.log.pays:
            advice = f"If all must get the same variant: {self.wording.advice}"
            self.wording = dataclasses.replace(self.wording, advice=advice)
        self.checks = words.checks(self.findings)
        self.checks += [words.Check(False, note) for note in data.read_notes()]

    @property
    def winner(self) -> str | None:
        """The arm that is clearly ahead of every other, if there is one."""
        return self.wording.winner

    @property
    def verdict(self) -> str:
        return f"{self.wording.headline}. {self.wording.reason}"

    @property
    def notes(self) -> list[str]:
        """The checks that did not pass, and what was left out of the file."""
        return [check.text for check in self.checks if not check.passed]

    @property
    def subject(self) -> str:
        name = self.data.reading().origin.name
        found = self.findings
        return f"{name}: {found.pulls.sum():,.0f} visitors, {len(found.labels):,} variants"

    @functools.cached_property
    def arms(self) -> Table:
        found = self.findings
        is_whole = (found.pulls.round(3) == found.pulls.round()).all()
        columns = {
            "arm": found.labels,
            "n": found.pulls.round().astype(int) if is_whole else found.pulls,
            "mean": found.means.value,
            "low": found.means.low,
            "high": found.means.high,
            "lift": found.lifts.value,
            "lift_low": found.lifts.low,
            "lift_high": found.lifts.high,
            "p_value": found.lifts.p_value,
            "chance_best": found.chance_best,
            "next_share": found.next_share,
        }
        return table(len(found.labels), columns)

    @functools.cached_property
    def _tables(self) -> dict[str, Table]:
        return {ARMS: self.arms} | (self.log.tables() if self.log else {})

    @property
    def policies(self) -> Table | None:
        """Each fixed policy's value by each estimator; None unless the rows' chances are known."""
        return self._tables.get(reading.POLICIES)

    @property
    def segments(self) -> Table | None:
        """Each arm's mean and lift in each segment; None without a context."""
        return self._tables.get(reading.SEGMENTS)

    @property
    def personalising(self) -> str:
        """Whether choosing by the context would have paid; empty without a context."""
        return ". ".join(self.log.answer) if self.log and self.log.segments else ""

    def chart(self) -> IntervalChart:
        """Of the control and the best few others."""
        found = self.findings
        arms = words.arms_to_show(found, MOST_DRAWN)
        numbers = words.Numbers(found)
        means, lifts, chances = [], [], []
        for arm in arms:
            means.append(Entry.of(numbers.mean, *found.means.of(arm)))
            if math.isnan(found.lifts.value[arm]):
                lifts.append(Entry("the control" if arm == found.control else "not compared"))
            else:
                lifts.append(Entry.of(numbers.lift, *found.lifts.of(arm)))
            chances.append(Entry(words.chance_text(found.chance_best[arm]), found.chance_best[arm]))
        lift_title = f"Lift over {quoted(found.labels[found.control])}"
        if found.is_rate:
            lift_title += ", in points"
        if found.periods:
            lift_title += ", within periods"
        panels = [
            Panel(words.mean_name(found), means, is_muted=found.rates_moved),
            Panel(lift_title, lifts, zero="no difference"),
            Panel("Chance it is best", chances, share=0.5, span=(0, 1)),
        ]
        return IntervalChart(
            [found.labels[arm] for arm in arms],
            [f"{found.pulls[arm]:,.0f} visitors" for arm in arms],
            panels,
            arms.index(found.leader) if self.winner is not None else None,
        )

    def report(self) -> str:
        """One page of HTML, for a reader who knows no statistics."""
        found = self.findings
        page = Page(self.subject, self.wording.headline)
        page.paragraph(self.wording.reason, "lead")
        page.paragraph(self.wording.advice, "advice")
        for note in self.notes:
            page.paragraph(note, "caution")
        page.drawing(self.chart().svg())
        page.table(*words.readable_table(found, words.arms_to_show(found, MOST_DRAWN)))
        if note := words.shown_note(found, MOST_DRAWN):
            page.paragraph(f"{note} {ARMS} has them all.", "muted")
        for check in self.checks:
            if check.passed:
                page.paragraph(check.text, "muted")
        points = [point.format(limit=words.limit_text(found.alpha)) for point in _HOW_TO_READ]
        if self.log:
            self.log.write_to(page)
            points.insert(-1, reading.HOW_TO_READ)
        page.heading("How to read this")
        page.points(points, "muted")
        return page.html()

    def _inputs(self) -> list[Path | None]:
        return [self.data.source().path]
