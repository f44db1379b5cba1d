"""Analysing a finished A/B test, to get its table, its verdict and its report."""

import dataclasses
import functools
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from workbench.base.data_table import Table, table
from workbench.base.declare import refuse
from workbench.base.numerals import limit_text
from workbench.data.model.request import NONE
from workbench.features.abtest.finished import views, wording
from workbench.features.abtest.finished.facts import Facts
from workbench.features.abtest.finished.findings import Findings
from workbench.features.abtest.finished.protocol import Protocol
from workbench.features.abtest.logs import reading
from workbench.features.abtest.pages.page import ReportPage
from workbench.features.abtest.pages.reported import Reported
from workbench.testbeds.data import Data

ARMS, REPORT = "arms.csv", "report.html"
_HOW_TO_READ = (
    "A dot is what the test measured. Its bar is the plausible range: such a range holds the true "
    "value 19 times in 20. A lift whose bar crosses the dashed line may be no lift at all.",
    "The p-value is how often variants that are really equal would show such a gap. A winner needs "
    "{limit} or less against every other variant.",
    "Next share is how to split the next period's traffic if you want to keep learning while you "
    "earn: mostly by the chance of being best, with a little for every variant.",
)


def analyse(
    source: Any,
    *,
    better: str | None = None,
    control: str | None = None,
    split: Sequence[float] | Mapping[str, float] | str | None = None,
    period: str | None = None,
    unit: str | None = None,
    alpha: float | None = None,
    min_share: float | None = None,
    plan: Any = None,
    look: int | None = None,
    target: str | None = None,
    **keys: Any,
) -> "Analysis":
    """Analyse a finished test. A fact that is not stated, and not plain from the file, is asked.

    Args:
        source: the path of a data file, a data frame, or a `Data` testbed.
        better: "more" or "less" of the reward.
        control: the variant that you have today. By default it is the one with a name such as
            "control", or else there is none.
        split: the planned shares of the traffic, such as [90, 10] or {"A": 90, "B": 10}; by default
            even. Give "scheduled" if you changed them between periods, and "adaptive" if a
            bandit did.
        period: the column of time, or "none". By default it is the one of dates, days or weeks.
        unit: the column that says who was assigned, such as a user or a store, or "none".
        alpha: the p-value that a winner needs; by default 0.05. Intervals stay at 95%.
        min_share: the least `next_share` of any variant.
        plan: what `plan` returned, or the path of its plan.toml. It gives the control, the split
            and the limit for this look.
        look: which of the plan's looks this is, from 1; by default the last that the data reached.
        target: a column with the chance that a policy of yours gives the logged arm.
        keys: the other keys of the `data` testbed, such as arm="variant" and reward="converted".
            With `propensity` or `context`, fixed policies are valued too.
    """
    stated = {"better": better, "control": control, "split": split, "period": period, "unit": unit}
    stated = {key: value for key, value in stated.items() if value is not None}
    limits = {"alpha": alpha, "min_share": min_share}
    keys = (
        Data.known_keys(keys)
        | stated
        | {key: one for key, one in limits.items() if one is not None}
    )
    if isinstance(source, Data):
        data = source.replace(**keys) if keys else source
    elif isinstance(source, str | os.PathLike):
        data = Data(**keys, file=os.fspath(source))
    else:
        data = Data(**keys, table=source)
    if plan is None and look is not None:
        raise refuse("look", "is one of a plan's looks, so give the plan too")
    if plan is None:
        return Analysis(Facts.of(data), target)
    if alpha is not None:
        raise refuse("alpha", "cannot go with a plan, which gives the limit for each look")
    protocol = (
        Protocol.load(plan)
        if isinstance(plan, str | os.PathLike)
        else getattr(plan, "protocol", None)
    )
    if not isinstance(protocol, Protocol):
        raise refuse("plan", "must be what `plan` returned, or the path of its plan.toml")
    planned, told = protocol.keys_for(Facts.of(data), look)
    return Analysis(Facts.of(data.replace(**planned | stated)), target, told)


class Analysis(Reported):
    """The analysis of a finished test. `verdict` says who won, and `arms` is its table."""

    _report_name = REPORT
    _table_names = (ARMS, reading.POLICIES, reading.SEGMENTS)

    def __init__(self, facts: Facts, target: str | None = None, look: str = "") -> None:
        """Analyse a test. `look` is a sentence that says which look of a plan this is."""
        self.data = data = facts.data
        self._look = look
        if target and data.arm is None:
            raise refuse("target", "belongs to a log, so give arm and reward too")
        self.findings = Findings(facts)
        self.log: reading.LogReading | None = None
        if target or data.context or data.propensity not in (None, NONE):
            self.log = reading.LogReading(self.findings, target)

    @functools.cached_property
    def conclusion(self) -> wording.Verdict:
        found = wording.verdict(self.findings)
        if self.log and self.log.pays and not self.findings.flaw:
            return dataclasses.replace(
                found, advice=f"If all must get the same variant: {found.advice}"
            )
        return found

    @property
    def winner(self) -> str | None:
        """The variant that is clearly ahead of every other, if there is one."""
        found = self.findings
        return None if found.winner is None else found.labels[found.winner]

    @property
    def beats_control(self) -> list[str]:
        """The variants that are clearly ahead of the control, the best first."""
        return [self.findings.labels[arm] for arm in self.findings.beats_control]

    @property
    def verdict(self) -> str:
        return f"{self.conclusion.headline}. {self.conclusion.reason}"

    @property
    def advice(self) -> str:
        """A sentence that advises the user what to do next, such as switching variants."""
        return self.conclusion.advice

    @functools.cached_property
    def cautions(self) -> list[str]:
        """What a reader must know to trust the verdict, and what was left out of the file."""
        return wording.cautions(self.findings)

    @property
    def notes(self) -> list[str]:
        """Any flaw that prevents naming a winner, as a sentence, followed by the cautions."""
        flaw = self.findings.flaw
        return [f"{flaw.headline}. {flaw.reason}", *self.cautions] if flaw else self.cautions

    @property
    def facts(self) -> list[str]:
        """How the test was run, as it was stated or read from the file."""
        return [*filter(None, [self._look]), *wording.facts_of(self.findings)]

    @property
    def subject(self) -> str:
        return wording.subject(self.findings)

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
            "p_value": found.p_values,
            "chance_best": found.chance_best,
            "next_share": found.next_share,
        }
        return table(len(found.labels), columns)

    @functools.cached_property
    def _tables(self) -> dict[str, Table]:
        return {ARMS: self.arms} | (self.log.tables() if self.log else {})

    @property
    def policies(self) -> Table | None:
        """Each fixed policy's estimated value, or None if the propensities are not known."""
        return self._tables.get(reading.POLICIES)

    @property
    def segments(self) -> Table | None:
        """Each arm's mean and lift in each segment; None without a context."""
        return self._tables.get(reading.SEGMENTS)

    @property
    def personalising(self) -> str:
        """A text on whether choosing arms by context would have paid; "" with no context."""
        return ". ".join(self.log.answer) if self.log and self.log.segments else ""

    def report(self) -> str:
        """Return one page of HTML, for a reader who knows no statistics."""
        found = self.findings
        page = ReportPage(self.subject, self.conclusion.headline)
        page.paragraph(self.conclusion.reason, "lead")
        page.paragraph(self.advice, "advice")
        for note in self.cautions:
            page.paragraph(note, "caution")
        chart = views.chart(found)
        page.figure(chart.figure, chart.height)
        page.table(views.readable_table(found, views.arms_to_show(found, views.MOST_DRAWN)))
        if note := views.shown_note(found):
            page.paragraph(f"{note} {ARMS} has them all.", "muted")
        page.heading("How the test was run")
        page.paragraph(" ".join(self.facts), "muted")
        points = [point.format(limit=limit_text(found.alpha)) for point in _HOW_TO_READ]
        if self.log:
            self.log.write_to(page)
            points.append(reading.HOW_TO_READ)
        page.heading("How to read this")
        page.points(points, "muted")
        return page.html()

    def _inputs(self) -> list[Path | None]:
        return [self.data.source().path]
