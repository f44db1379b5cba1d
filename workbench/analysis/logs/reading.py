"""What a finished test's propensities and context add to its analysis."""

from dataclasses import dataclass

from workbench.analysis.csvfile import Table
from workbench.analysis.finished.findings import Findings
from workbench.analysis.finished.words import Numbers
from workbench.analysis.logs import words
from workbench.analysis.logs.policies import Evaluation, evaluate
from workbench.analysis.logs.segments import Segments, compare_segments
from workbench.analysis.pages.interval_chart import IntervalChart
from workbench.analysis.pages.page import Page, Readable
from workbench.datafiles import assignment
from workbench.datafiles.chances import SHARES
from workbench.datafiles.log import Log
from workbench.datafiles.observed import target_chances
from workbench.declare import refuse
from workbench.testbeds.data import Data

POLICIES, SEGMENTS = "policies.csv", "segments.csv"
MOST_SEGMENTS_SHOWN = 12
HOW_TO_READ = (
    "A policy's value is estimated from the rows on which the log happened to do as it would, each "
    "weighted by how unlikely that was. Effective rows say how many plain rows those are worth."
)


@dataclass(frozen=True)
class LogReading:
    findings: Findings
    evaluation: Evaluation | None  # None if the rows' chances are not known
    segments: Segments | None  # None without a context
    obstacle: str  # why the chances are not known, or cannot be believed
    could_be_fixed: bool  # whether "shares" would remove it

    @classmethod
    def of(cls, data: Data, log: Log, findings: Findings, target: str | None) -> "LogReading":
        chance = log.chance
        obstacle = ""
        could_be_fixed = False
        if chance is None:
            chance = assignment.shares(log)
            obstacle = assignment.why_not_fixed(log)
            is_planned = findings.split.was_given and not findings.split.is_off
            if not obstacle and not is_planned:
                obstacle = assignment.why_not_even(log)
                could_be_fixed = bool(obstacle)
        evaluation = None
        if not obstacle or data.propensity == SHARES:
            wanted = target_chances(data.request(), log, target) if target else None
            evaluation = evaluate(log, chance, wanted, is_trusted=not obstacle)
        elif target:
            raise refuse("propensity", f"is needed to value a target policy, since {obstacle}")
        segments = compare_segments(log, log.context, findings.control) if log.context else None
        return cls(findings, evaluation, segments, obstacle, could_be_fixed)

    @property
    def _numbers(self) -> Numbers:
        logged = self.evaluation.logged.value if self.evaluation else None
        if logged and logged.high > logged.low:
            return Numbers(self.findings, 3 * (logged.high - logged.low))
        return Numbers(self.findings)

    @property
    def answer(self) -> tuple[str, str]:
        """A headline and its reason. With a context, they say whether personalising pays."""
        if self.obstacle:
            remedy = "Name the column that holds each row's propensity."
            if self.could_be_fixed:
                remedy = 'If the split was fixed, set the propensity to "shares".'
            headline = words.UNKNOWN if self.segments else "Other policies cannot be valued"
            return headline, f"Each row's chance is needed, since {self.obstacle}. {remedy}"
        assert self.evaluation
        if self.segments:
            return words.personalising(self.evaluation, self.findings.labels, self._numbers)
        return "What other policies would have earned", words.others(self.evaluation, self._numbers)

    @property
    def pays(self) -> bool:
        """Whether personalising would have paid."""
        return self.segments is not None and self.evaluation is not None and self.evaluation.pays

    @property
    def segment_verdict(self) -> str:
        if self.segments is None:
            return ""
        text = words.do_segments_differ(self.segments, self.findings.control, self._numbers)
        if len(self.segments.names) > MOST_SEGMENTS_SHOWN:
            text += f" Listed are the {MOST_SEGMENTS_SHOWN} that differ most; {SEGMENTS} has all."
        return text

    def segment_table(self) -> Readable:
        assert self.segments
        control = self.findings.control
        return words.segment_table(self.segments, control, self._numbers, MOST_SEGMENTS_SHOWN)

    def policy_table(self, most_arms: int) -> Readable:
        assert self.evaluation
        return words.policy_table(self.evaluation, self._numbers, most_arms)

    def chart(self) -> IntervalChart | None:
        if self.evaluation is None:
            return None
        return words.policy_chart(self.evaluation, self._numbers, self.segments is not None)

    def tables(self) -> dict[str, Table]:
        """By the names of their files."""
        found = {POLICIES: self.evaluation, SEGMENTS: self.segments}
        return {name: part.table() for name, part in found.items() if part}

    def write_to(self, page: Page) -> None:
        headline, reason = self.answer
        page.heading(headline)
        page.paragraph(reason)
        if chart := self.chart():
            page.drawing(chart.svg())
        if self.segments:
            page.paragraph(self.segment_verdict)
            page.table(*self.segment_table())
