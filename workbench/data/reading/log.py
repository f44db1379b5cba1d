"""Reading a table as a log, in which each row names its arm and gives a reward."""

from dataclasses import replace

import numpy as np

from workbench.base.declare import Fault, Question, refuse
from workbench.base.declare.errors import quoted
from workbench.data.model import running_totals, units
from workbench.data.model.entries import hashed
from workbench.data.model.log import About, Log
from workbench.data.model.request import ROW, Request
from workbench.data.proposing import counts, outcomes
from workbench.data.proposing.propensities import check_no_propensity
from workbench.data.proposing.units import named_units, nested_units, question_of_counts
from workbench.data.reading.chances import read_chances
from workbench.data.reading.context import read_context
from workbench.data.reading.log_numbers import read_entries
from workbench.data.reading.paired import is_paired, read_paired
from workbench.data.reading.periods import find_periods, question_of_gaps
from workbench.data.reading.running_totals import SeriesFinder
from workbench.data.tables.names import folded
from workbench.data.tables.table import Floats, Labels, Table, Whole


def read_log(table: Table, request: Request) -> Log:
    """Read a table as a log, and raise a `Question` where the file leaves a doubt.

    What is left out is noted in `table.notes`. Questions on how the test was run are not raised,
    but gathered in the log's `about`.
    """
    return _LogReader(table, request).read()


class _LogReader:
    def __init__(self, table: Table, request: Request) -> None:
        assert request.roles
        self.table = table
        self.request = request
        self.roles = request.roles
        self.is_paired = is_paired(table, self.roles)
        self.used: dict[str, int] = {}  # the position of the column for each role, such as "arm"
        self.context: list[int] = []
        self.spare: list[int] = []  # the columns that have no role
        # Extra columns that are saved with the data, since a later analysis of the test needs them.
        # Each has a value for every row of the table.
        self.extras: dict[str, Labels | Floats] = {}
        if self.is_paired:
            self.entries, variants = read_paired(table, request)
            self.spare = [at for at in range(len(table.names)) if at not in table.roles]
        else:
            self._find_columns()
            self.entries, variants = read_entries(table, request, self.used)
        self.about = About(variants)

    def _find_columns(self) -> None:
        table, used = self.table, self.used
        for key, name in self.roles.columns().items():
            (at,) = table.find(key, [name])
            if other := next((one for one in used if used[one] == at), None):
                raise refuse(key, f"is the same column as {other}")
            used["trials" if key == "failures" else key] = at  # trials = failures + successes
        self.context = list(dict.fromkeys(table.find("context", self.roles.context or ())))
        for key, at in used.items():
            if at in self.context:
                column = quoted(table.title(at))
                raise refuse("context", f"names {column}, which is the {key} column")
        taken = {*used.values(), *self.context}
        self.spare = [at for at in range(len(table.names)) if at not in taken]

    def read(self) -> Log:
        table, roles = self.table, self.roles
        self._read_periods()
        is_plain = len(self.entries.numbers) == 1 and "unit" not in self.used
        if is_plain and roles.trials is None and roles.weight is None:  # neither was answered
            if self.request.for_verdict:
                outcomes.check_not_tallied(table, self.used["reward"], self.spare, self.entries)
            taken = self.used | {f"context {at}": at for at in self.context}
            counts.check_counts(table, taken, self.entries.arms, self.entries.reward)
        if self.entries.are_sized:
            self._settle_running_totals()
        self._settle_units()
        if roles.propensity is None and not self.is_paired:
            check_no_propensity(table, [*self.used.values(), *self.context])
        return self._log()

    def _ask(self, question: Fault | None) -> None:
        if question:
            self.about = replace(self.about, questions=(*self.about.questions, question))

    def _read_periods(self) -> None:
        taken = {at for key, at in self.used.items() if key != "unit"} | set(self.table.roles)
        periods = find_periods(self.table, self.request, taken)
        self._ask(periods.question or question_of_gaps(self.table, periods, self.entries))
        self.extras |= periods.candidates
        if periods.labels:
            self.entries = replace(self.entries, period=periods.labels.of(self.entries.index))
            self.about = replace(self.about, period=periods.column)

    def _columns(self, positions: list[int]) -> list[Whole]:
        """Return hashes of these columns, except the column of periods."""
        table, period = self.table, self.about.period
        timeless = (at for at in positions if table.reference(at) != period)
        return [table.hashes(at)[self.entries.index] for at in timeless]

    def _settle_running_totals(self) -> None:
        cumulative = self.roles.cumulative
        if cumulative is False or len(self.entries.index) == len(self.entries.arms.names):
            return
        stated = self.context + [at for key, at in self.used.items() if key == "unit"]
        finder = SeriesFinder(self.table, self.entries, stated, self.spare, self.about.period)
        is_unanswered = self.entries.are_counts and self.table.reading.skip_rows is None
        if cumulative is True:
            self.entries = finder.by_period()
        elif self.request.for_verdict:
            self._ask(running_totals.QUESTION if finder.are_in_doubt(for_verdict=True) else None)
        elif is_unanswered and finder.are_in_doubt(for_verdict=False):
            raise Question(running_totals.QUESTION)

    def _settle_units(self) -> None:
        table, entries, period = self.table, self.entries, self.about.period
        if "unit" in self.used:
            self._merge(units.units_in(table, self.used["unit"], entries, period))
        elif self.roles.unit == ROW and "trials" in entries.numbers:
            self.about = replace(self.about, unit=ROW)
        elif self.roles.unit is None:
            spare = [] if self.is_paired else self.spare  # a paired row covers all arms
            named = list(named_units(table, spare, entries))
            recurring = next((one for one in named if one.recur), None)
            recurring = recurring or nested_units(table, spare, entries, period)
            if self.request.for_verdict:
                self._look_for_units(named, recurring)
            else:
                self._check_repeats(named, recurring)

    def _look_for_units(self, named: list[units.Units], recurring: units.Units | None) -> None:
        entries = self.entries
        if recurring:
            self._ask(recurring.question())
        elif repeated := next((one for one in named if one.repeats or entries.are_sized), None):
            self._merge(repeated)  # even one user with many rows could decide the test
        elif named:
            self.about = replace(self.about, counted=named[0].column)
        elif "trials" in entries.numbers and self.roles.cumulative is not True:
            self._ask(question_of_counts(self.table, self.spare + self.context, entries))

    def _check_repeats(self, named: list[units.Units], recurring: units.Units | None) -> None:
        """Note repeated users, and raise a `Question` if merging them changes the best arm."""
        if recurring and recurring.column != self.about.period:
            self._keep_numbers_of(recurring)
        for found in named:
            if self.entries.are_sized:
                self._keep_numbers_of(found)
            elif found.repeats and not found.mostly_cross:
                self._keep_numbers_of(found)
                note = f"{found.repeated}; in a simulation each is a pull, unless unit is set."
                self.table.notes.append(note)
                if found.are_people and found.change_the_best():
                    raise Question(found.question())

    def _keep_numbers_of(self, found: units.Units) -> None:
        """Keep a number for each unit, so the saved data has the units but not their names."""
        numbers = np.zeros(self.table.size)
        numbers[found.entries.index] = found.codes
        self.extras[found.column] = numbers

    def _merge(self, found: units.Units) -> None:
        crossing = int(found.crossing.sum())
        self.about = replace(self.about, unit=found.column, counted=found.column)
        if not self.request.for_verdict:
            self._keep_numbers_of(found)
            self.entries = found.merged(self.entries.index)
            if crossing:
                share = f"{crossing / found.count:.2%} of the units"
                self.table.notes.append(f"{share} met several arms, and count for each.")
            return
        if crossing == found.count:
            raise refuse("unit", f"every {quoted(found.column)} met several variants")
        if crossing:
            share = f"{crossing:,} of {found.count:,} units"
            self.table.notes.append(f"{share} met several variants, and are left out.")
            stayed = ~found.crossing[found.codes]
            self.entries = self.entries.of(stayed)
            found = replace(found, entries=self.entries, hashes=found.hashes[stayed])
        self.entries = found.merged(self._precedence(), for_verdict=True)

    def _precedence(self) -> Whole:
        """Return a sort key for each entry, from its period and content but not its position.

        It decides which of a unit's rows supplies the period and the context when they are merged.
        """
        entries = self.entries
        known = self.context + [at for key, at in self.used.items() if key == "propensity"]
        content = hashed([np.zeros(len(entries.index), bool), *self._columns(known)])
        period = entries.period.codes.astype(np.uint64) if entries.period else np.uint64(0)
        # The period takes the top 16 bits, and the content the rest.
        return np.asarray(period << np.uint64(48) | content >> np.uint64(16))

    def _log(self) -> Log:
        table, entries = self.table, self.entries
        numbers = dict(entries.numbers)
        if "propensity" in self.used:
            at = self.used["propensity"]
            numbers["propensity"] = read_chances(table, "propensity", at, entries.index)
        context = read_context(table, self.context, entries.index) if self.context else None
        extras = {
            name: one.of(entries.index) if isinstance(one, Labels) else one[entries.index]
            for name, one in self.extras.items()
        }
        log = Log(
            entries.arms,
            entries.reward,
            numbers.get("weight"),
            entries.index + table.first_row,
            self.about,
            self._extract({"arm": entries.arms, **numbers}),
            extras | dict(context.columns if context else {}),
            entries.period,
            numbers.get("propensity"),
            context,
        )
        if "trials" not in numbers:
            return log
        trials = numbers["trials"]
        if "mean" in numbers and not self.about.unit:
            variance = numbers["sd"] ** 2 if "sd" in numbers else numbers["variance"]
            return replace(log, weight=trials, variance=variance)
        if self.about.unit:
            ratios = replace(log, reward=log.reward if "mean" in numbers else log.reward / trials)
            return replace(ratios, trials=trials) if (trials != 1).any() else ratios
        return log.counted(log.reward, trials)

    def _extract(
        self, columns: dict[str, Labels | Floats]
    ) -> dict[str, tuple[str, Labels | Floats]]:
        used = {key: self.table.reference(at) for key, at in self.used.items()}
        if self.is_paired:
            used = {"reward": str(self.roles.reward), "trials": str(self.roles.trials)}
        if word := self.roles.success:
            # The saved rewards count this word, so it is what says whether more is better.
            is_taken = folded(word) in map(folded, self.table.names)
            used["reward"] = f"({word})" if is_taken else word
        used.setdefault("trials", used.get("weight", "trials"))
        for key in ("rate", "mean"):  # merging rows may have turned it into a total
            if key in used:
                used["reward"] = f"{used[key]} × {used['trials']}"
        if self.roles.failures:
            used["trials"] = f"{used['reward']} + {used['trials']}"
        named = {key: (used.get(key, key), column) for key, column in columns.items()}
        if self.entries.period:
            named["period"] = (self.about.period, self.entries.period)
        return named
