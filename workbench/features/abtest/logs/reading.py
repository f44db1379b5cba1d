"""What a finished test's propensities and context add to its analysis."""

import functools

from workbench.base.data_table import Table
from workbench.base.declare import refuse
from workbench.base.text_table import TextTable
from workbench.data.checks import assignment
from workbench.data.model.request import SHARES
from workbench.data.observed import target_chances
from workbench.features.abtest.finished.findings import Findings
from workbench.features.abtest.finished.numbers import NumberWriter
from workbench.features.abtest.finished.wording import numbers_for
from workbench.features.abtest.logs import views
from workbench.features.abtest.logs.policies import Evaluation, evaluate
from workbench.features.abtest.logs.rows import Rows
from workbench.features.abtest.logs.segments import compare_segments
from workbench.features.abtest.pages.interval_chart import IntervalChart
from workbench.features.abtest.pages.page import ReportPage

POLICIES, SEGMENTS = "policies.csv", "segments.csv"
MOST_SEGMENTS_SHOWN = 12
HOW_TO_READ = (
    "A policy's value is estimated from the rows on which the log happened to do as it would, each "
    "weighted by how unlikely that was. Effective rows say how many plain rows those are worth."
)


class LogReading:
    """The analysis of a log's segments and policies. The slow policies are done on demand."""

    def __init__(self, findings: Findings, target: str | None) -> None:
        self.findings = findings
        facts = findings.facts
        log = facts.log
        self.obstacle = ""  # why the propensities are unknown or unreliable, or ""
        self.could_be_fixed = False  # whether propensity = "shares" would solve that
        if log.chance is None and findings.are_bandit_totals:
            self.obstacle = "a bandit set the split"
        elif log.chance is None:
            self.obstacle = assignment.why_not_fixed(log, facts.is_within)
            if findings.flaw and not self.obstacle:
                self.obstacle, self.could_be_fixed = "the split is not as planned", True
        self._can_value = not self.obstacle or facts.data.propensity == SHARES
        if target and not self._can_value:
            raise refuse("propensity", f"is needed to value a target policy, since {self.obstacle}")
        request = facts.data.request(for_verdict=True)
        self._target = target_chances(request, log, target) if target else None
        self.segments = compare_segments(findings) if log.context else None

    @functools.cached_property
    def evaluation(self) -> Evaluation | None:
        """The policies' values by off-policy evaluation, or None without propensities."""
        if not self._can_value:
            return None
        found = self.findings
        log = found.facts.log
        chance = assignment.shares(log, found.facts.is_within) if log.chance is None else log.chance
        rows = Rows.of(log, chance, self._target, found.sign)
        return evaluate(rows, log.arms.names, found.alpha, is_trusted=not self.obstacle)

    @property
    def _numbers(self) -> NumberWriter:
        logged = self.evaluation.logged.value if self.evaluation else None
        return numbers_for(self.findings, *([3 * (logged.high - logged.low)] if logged else []))

    @property
    def answer(self) -> tuple[str, str]:
        """The log's conclusion as (headline, reason), such as whether personalising pays."""
        if self.obstacle:
            remedy = "Name the column that holds each row's propensity."
            if self.could_be_fixed:
                remedy = 'If the split was fixed, set the propensity to "shares".'
            headline = views.UNKNOWN if self.segments else "Other policies cannot be valued"
            return headline, f"Each row's chance is needed, since {self.obstacle}. {remedy}"
        assert self.evaluation
        if self.segments:
            labels = self.findings.facts.log.arms.names
            return views.personalising(self.evaluation, labels, self._numbers)
        return "What other policies would have earned", views.others(self.evaluation, self._numbers)

    @property
    def pays(self) -> bool:
        """Whether choosing arms by the context would clearly have beaten the best single arm."""
        return self.segments is not None and self.evaluation is not None and self.evaluation.pays

    @property
    def segment_verdict(self) -> str:
        if self.segments is None:
            return ""
        text = views.do_segments_differ(self.segments, self._numbers)
        if len(self.segments.names) > MOST_SEGMENTS_SHOWN:
            text += f" Listed are the {MOST_SEGMENTS_SHOWN} that differ most; {SEGMENTS} has all."
        return text

    def segment_table(self) -> TextTable:
        assert self.segments
        noun = self.findings.facts.noun
        return views.segment_table(self.segments, noun, self._numbers, MOST_SEGMENTS_SHOWN)

    def policy_table(self, most_arms: int) -> TextTable:
        assert self.evaluation
        return views.policy_table(self.evaluation, self._numbers, most_arms)

    def chart(self) -> IntervalChart | None:
        if self.evaluation is None:
            return None
        return views.policy_chart(self.evaluation, self._numbers, self.segments is not None)

    def tables(self) -> dict[str, Table]:
        """Return the tables by the names of their files."""
        found = {POLICIES: self.evaluation, SEGMENTS: self.segments}
        return {name: part.table() for name, part in found.items() if part}

    def write_to(self, page: ReportPage) -> None:
        headline, reason = self.answer
        page.heading(headline)
        page.paragraph(reason)
        if chart := self.chart():
            page.figure(chart.figure, chart.height)
        if self.segments:
            page.paragraph(self.segment_verdict)
            page.table(self.segment_table())
