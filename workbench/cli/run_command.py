"""The `run` command."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rich import progress
from rich.console import Console

from workbench.agents import Agent
from workbench.agents.plugins import load_plugin
from workbench.api import Results, complete
from workbench.base.declare import InputError
from workbench.base.text_table import TextTable
from workbench.cli.options import refuse_to_replace
from workbench.cli.stuck import ending_if_stuck
from workbench.cli.tables import print_table
from workbench.engine.cohort import Outcome
from workbench.engine.pools import Threads
from workbench.experiment import Experiment, benchmark, load, presets
from workbench.experiment.scores import Detail, deciding_score
from workbench.experiment.storage import locate
from workbench.results.ranks import Ranks, suits_ranks
from workbench.results.report import check_trace
from workbench.results.saving.folder import ResultsFolder
from workbench.results.saving.resume import Journal
from workbench.results.score_table import shown_scores, with_interval
from workbench.results.statistics import by_testbed
from workbench.testbeds import Testbed

_MOST_ROWS = 1000  # in the printed table
_BEST_ROWS = 50  # of a longer table, only about this many of the best rows are printed


@dataclass(frozen=True)
class RunCommand:
    """The arguments of `run`. `changes` holds the values that replace the experiment's own."""

    source: str
    changes: Mapping[str, Any]
    plugins: Sequence[Path]
    out: Path | None
    png: bool
    trace: int | None
    force: bool
    read_outside: bool
    agents: Sequence[str] = ()  # kinds to add
    every_step: bool = False
    bare: bool = False

    def run(self, threads: int | None, scheduler: str | None) -> None:
        """Simulate or resume the experiment, write its files and print its summary."""
        experiment = self._experiment().ready()
        Threads(threads)  # refuses a bad count before the folder is made
        self._check(experiment)
        journal = Journal(self.out, experiment, self.plugins) if self.out else None
        with ending_if_stuck(journal.flush if journal else lambda: None):
            results = _simulate(experiment, journal, threads, scheduler)
        if self.out and journal:
            try:
                written = results.save_into(self._folder(self.out, experiment), self.force)
            except KeyboardInterrupt:
                journal.flush()
                raise
            journal.discard()
        _print_summary(results)
        if self.out:
            print(f"Wrote {', '.join(written)} to {self.out}")

    def _experiment(self) -> Experiment:
        """Load the experiment, and add the agents that `--agent` names.

        The benchmark also gets the plugins' testbeds and, if no agent is named, their agents.
        """
        loaded = [kind for plugin in self.plugins for kind in load_plugin(plugin)]
        experiment = load(self.source, read_outside=self.read_outside, **self.changes)
        agents: Sequence[Any] = self.agents
        if locate(self.source) == presets()[benchmark.PRESET]:
            testbeds = [kind() for kind in loaded if issubclass(kind, Testbed)]
            experiment = experiment.replace(testbeds=[*testbeds, *experiment.testbeds])
            agents = agents or [kind for kind in loaded if issubclass(kind, Agent)]
        return benchmark.with_agents(experiment, *agents) if agents else experiment

    def _check(self, experiment: Experiment) -> None:
        """Check the output options and folder now, so that errors come before a long run."""
        if self.out is None:
            if self.png or self.trace is not None:
                raise InputError("--png and --trace write files, so they need --out DIR")
            return
        if self.trace is not None:
            check_trace(experiment, self.trace, experiment.steps)
        folder = self._folder(self.out, experiment)
        if not self.force:
            refuse_to_replace(self.out, folder.earlier)
        if self.png:
            from workbench.base.qt import require_qt

            require_qt(display=False)
        folder.output.prepare()

    def _folder(self, out: Path, experiment: Experiment) -> ResultsFolder:
        return ResultsFolder(
            out, experiment, self.png, self.trace, locate(self.source), self.every_step, self.bare
        )


def _simulate(
    experiment: Experiment, journal: Journal | None, threads: int | None, scheduler: str | None
) -> Results:
    finished = journal.finished() if journal else []
    if finished:
        print(f"Resuming: {len(finished):,} of {len(experiment.cells):,} settings are finished.")
    columns = progress.BarColumn(), progress.TaskProgressColumn(), progress.TimeRemainingColumn()
    quiet = not sys.stderr.isatty()
    with progress.Progress(
        *columns, console=Console(stderr=True), transient=True, disable=quiet
    ) as bar:
        left = experiment.pulls - experiment.pulls_of(one.cell for one in finished)
        task = bar.add_task("", total=left)
        try:
            return complete(
                experiment,
                finished,
                threads,
                scheduler,
                lambda pulls: bar.advance(task, pulls),
                journal.add if journal else None,
            )
        except KeyboardInterrupt:
            if journal:
                journal.flush()
            raise


def _print_summary(results: Results) -> None:
    experiment = results.experiment
    steps = " / ".join(f"{steps:,}" for steps in experiment.horizons or [experiment.steps])
    size = f"{experiment.runs:,} runs × {steps} steps, seed {experiment.seed}"
    print(f"{experiment.title or 'Experiment'}: {size}; ± is the 95% interval")
    if suits_ranks(results.outcomes) and not experiment.has_stop_rules:
        ranks = Ranks.of(results.outcomes).text_table()
        print_table(ranks)
        lines = [ranks.note]
    else:
        _print_scores(results)
        lines = results.verdicts[:20]
    for line in dict.fromkeys([*lines, *results.notes]):
        if line:
            print(line)


def _print_scores(results: Results) -> None:
    experiment = results.experiment
    scores = shown_scores(experiment, Detail.USUAL)
    shown = _worth_printing(results.outcomes)
    rows = [
        [one.cell.label, *(with_interval(one, score.name) for score in scores)] for one in shown
    ]
    best = {one for standing in results.standings for one in standing.best}
    judged = deciding_score(cell.problem for cell in experiment.cells)
    bold = {(at, 1 + scores.index(judged)) for at, one in enumerate(shown) if one in best}
    print_table(TextTable(["Agent", *(score.heading for score in scores)], rows, bold=bold))
    if len(shown) < len(results.outcomes):
        counts = f"{len(shown):,} of {len(results.outcomes):,} settings"
        print(f"These are {counts}: each testbed's best. With --out, summary.csv has them all.")


def _worth_printing(outcomes: Sequence[Outcome]) -> Sequence[Outcome]:
    """Return all outcomes, or only each testbed's best if there are too many to print."""
    if len(outcomes) <= _MOST_ROWS:
        return outcomes
    score = deciding_score(one.cell.problem for one in outcomes)

    def mean(outcome: Outcome) -> float:
        return float(outcome.score(score.name).mean())

    groups = by_testbed(outcomes)
    each = max(1, _BEST_ROWS // len(groups))
    ranked = (sorted(rivals, key=mean, reverse=score.best_is_high) for rivals in groups)
    return [one for rivals in ranked for one in rivals[:each]]
