"""A log, read clean: its pulls in the file's order, each with its row in a spreadsheet."""

import functools
import unicodedata
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from workbench.datafiles import counts, decimals, nesting
from workbench.datafiles.chances import SHARES, check_no_propensity, read_chances
from workbench.datafiles.context import Context, read_context
from workbench.datafiles.gaps import settle_gaps
from workbench.datafiles.names import folded
from workbench.datafiles.rows import settle_rows
from workbench.datafiles.successes import (
    as_shares,
    check_given,
    check_successes,
    check_trials,
    refuse_rows,
)
from workbench.datafiles.table import Floats, Labels, Table, Whole, listed
from workbench.datafiles.tally import Indices, Tally, tally
from workbench.datafiles.units import check_units, merge_units
from workbench.declare import refuse
from workbench.declare.errors import quoted

# For an extract: the name and the values of each key's column.
Used = Mapping[str, tuple[str, Labels | Floats]]


@dataclass(frozen=True)
class Roles:
    """The keys that name a log's columns. `trials` and the three after it may be "none"."""

    arm: str
    reward: str | None = None
    rate: str | None = None
    trials: str | None = None
    weight: str | None = None
    unit: str | None = None
    propensity: str | None = None
    context: tuple[str, ...] | None = None
    failures: str | None = None
    percent: bool | str = "auto"  # whether `rate` holds percentages without their sign
    gaps: str = "auto"  # what an empty reward means

    def columns(self) -> dict[str, str]:
        """Those that name one column."""
        keys = ("arm", "reward", "rate", "trials", "weight", "unit", "propensity", "failures")
        given = {key: name for key in keys if (name := getattr(self, key)) is not None}
        for key in ("trials", "weight", "unit", "propensity"):
            if given.get(key) == "none":
                del given[key]
        if self.propensity == SHARES:
            del given["propensity"]
        return given


@dataclass(frozen=True, eq=False)
class Log:
    """Entry i stands for `weight[i]` pulls of arm `arms.codes[i]`, which each paid `reward[i]`.

    A row of counts makes two entries, its successes and its failures. The rows of one unit make
    one, at the first of them.
    """

    arms: Labels
    reward: Floats
    weight: Floats | None  # None where each entry is one pull
    row: Whole  # as a spreadsheet numbers it; less `Table.first_row`, it indexes other columns
    used: Used = field(repr=False)
    chance: Floats | None = None  # from a column of propensities
    context: Context | None = None
    described: Mapping[str, Labels | Floats] = field(default_factory=dict)  # as `used`, its columns

    @functools.cached_property
    def is_skewed(self) -> bool:
        """Whether some rows of an arm were likelier than others, so that its mean misleads."""
        if self.chance is None:
            return False
        one_of_each = np.zeros(len(self.arms.names))
        one_of_each[self.arms.codes] = self.chance
        return bool((one_of_each[self.arms.codes] != self.chance).any())

    def fair_weight(self) -> Floats | None:
        """`weight`, corrected for the propensities. Each arm's still add up to its pulls."""
        if not self.is_skewed:
            return self.weight
        assert self.chance is not None
        weight = (1.0 if self.weight is None else self.weight) / self.chance
        arm = self.arms.codes
        return np.asarray(weight * (np.bincount(arm, self.weight) / np.bincount(arm, weight))[arm])

    def fair_tally(self, group: Indices) -> Tally:
        """By group and arm. Where propensities differ, means are weighted and pulls effective."""
        arms, arm = len(self.arms.names), self.arms.codes
        if not self.is_skewed:
            return tally(arms, arm, self.reward, self.weight, group)
        assert self.chance is not None
        weight = (1.0 if self.weight is None else self.weight) / self.chance
        once = tally(arms, arm, self.reward, weight, group)
        twice = tally(arms, arm, self.reward, weight / self.chance, group)
        with np.errstate(all="ignore"):
            variance = once.squares / once.pulls
            error = (twice.squares + twice.pulls * (twice.mean - once.mean) ** 2) / once.pulls**2
            # Kish's count, or less where the heavy rows are also the ones that vary.
            pulls = np.nan_to_num(np.fmin(once.pulls**2 / twice.pulls, variance / error))
        return Tally(pulls, once.mean, np.nan_to_num(variance) * pulls)


def read_log(table: Table, roles: Roles) -> Log:
    """Raises a `Question` where the file leaves a doubt. What is left out is in `table.notes`."""
    used = _positions(table, roles)
    seen = _context_positions(table, roles, used)
    taken = used | {f"context {at}": at for at in seen}
    arms = table.labels("arm", used["arm"])
    columns = _read_numbers(table, roles, used, arms)
    kept = slice(None) if table.kept.all() else table.kept
    arms = arms.of(kept)
    columns = {key: column[kept] for key, column in columns.items()}
    row = np.arange(table.first_row, table.first_row + table.size, dtype=np.int32)[kept]
    _note_lookalikes(table, arms.names)
    if "unit" in used:
        units = table.hashes(used["unit"])[kept]
        first, columns["reward"], crossing = merge_units(units, arms, columns["reward"])
        arms, row = arms.of(first), row[first]
        if crossing:
            table.notes.append(f"{crossing:.2%} of the units met several arms, and count for each.")
    elif len(columns) == 1:
        if roles.trials is None and roles.weight is None:  # one question is about both
            counts.check_counts(table, taken, arms, columns["reward"])
        if roles.unit is None:
            check_units(table, taken, arms, columns["reward"])
    if roles.propensity is None:
        check_no_propensity(table, list(taken.values()))
    if "propensity" in used:
        at = used["propensity"]
        columns["propensity"] = read_chances(table, "propensity", at, row - table.first_row)
    chance = columns.get("propensity")
    context = read_context(table, seen, row - table.first_row) if seen else None
    described = context.columns if context else {}
    extract: dict[str, Labels | Floats] = {"arm": arms, **columns}
    named = {key: (table.reference(used[key]), column) for key, column in extract.items()}
    if "trials" not in columns:
        return Log(
            arms, columns["reward"], columns.get("weight"), row, named, chance, context, described
        )
    trials = columns["trials"]
    if roles.failures:
        named["trials"] = (f"{named['reward'][0]} + {named['trials'][0]}", trials)
    successes = columns["reward"] if "reward" in columns else columns["rate"] * trials
    log = counted_log(arms, successes, trials, row, named)
    source = np.searchsorted(row, log.row)
    return replace(
        log,
        chance=None if chance is None else chance[source],
        context=context.of(source) if context else None,
        described=described,
    )


def _read_numbers(
    table: Table, roles: Roles, used: dict[str, int], arms: Labels
) -> dict[str, Floats]:
    """By key: the reward or rate, then any count. The rows that are no pulls are left out."""
    keys = [key for key in ("reward", "rate", "trials", "weight") if key in used]
    positions = [used[key] for key in keys]
    values = decimals.numbers(table, positions, counts=positions[1:])
    decimals.drop_missing(table, values[0])
    if roles.failures:
        values[1] += values[0]
    if "trials" not in used:
        decimals.check_codes(table, values[0])
    added = slice(1, None) if "rate" in used or "weight" in used else slice(None)
    settle_rows(table, positions[added], values[added], (used["arm"], arms), "trials" in used)
    if "trials" not in used:
        settle_gaps(table, positions[0], values[0], roles.gaps)
    columns = dict(zip(keys, values, strict=True))
    _leave_out_unusable(table, used, arms, columns)
    for key, column in columns.items():
        decimals.check_size(table, used[key], column)
    _check_counts(table, used, columns, roles.percent)
    return columns


def counted_log(arms: Labels, successes: Floats, trials: Floats, row: Whole, used: Used) -> Log:
    weight = np.column_stack([successes, trials - successes]).ravel()
    entries = np.flatnonzero(weight)
    return Log(
        arms.of(entries // 2),
        (entries % 2 == 0).astype(np.float64),
        weight[entries],
        row[entries // 2],
        used,
    )


def _positions(table: Table, roles: Roles) -> dict[str, int]:
    used: dict[str, int] = {}
    for key, name in roles.columns().items():
        (at,) = table.find(key, [name])
        if other := next((one for one in used if used[one] == at), None):
            raise refuse(key, f"is the same column as {other}")
        used["trials" if key == "failures" else key] = at  # the successes will be added
    return used


def _context_positions(table: Table, roles: Roles, used: dict[str, int]) -> list[int]:
    positions = list(dict.fromkeys(table.find("context", roles.context or ())))
    for key, at in used.items():
        if at in positions:
            raise refuse("context", f"names {quoted(table.title(at))}, which is the {key} column")
    return positions


def _leave_out_unusable(
    table: Table, used: dict[str, int], arms: Labels, columns: dict[str, Floats]
) -> None:
    paid = next(iter(columns))
    if not arms.names[0]:
        nameless = (arms.codes == 0) & table.kept & ~np.isnan(columns[paid])
        nesting.check_names_filled(table, nameless, arms, "trials" in columns)
        table.leave_out(arms.codes == 0, "no arm", used["arm"])
    nesting.check_headings(table, arms, np.isnan(columns[paid]))
    before = arms.of(table.kept).names
    for key, column in columns.items():
        if key in ("trials", "weight"):
            check_given(table, used[key], np.isnan(column) & (columns[paid] > 0))
            if key == "trials" and paid == "reward" and (columns[paid] >= 0).any():
                check_given(table, used[paid], np.isnan(columns[paid]) & (column > 0))
            table.leave_out(np.isnan(column), f"no usable {key}", used[key])
            # A day without visitors is no pull, and no loss. Successes there are refused later.
            table.kept &= (column != 0) | ((columns[paid] > 0) & (key == "trials"))
    table.leave_out(np.isnan(columns[paid]), "no usable reward", used[paid])
    if not table.kept.any():
        raise refuse(paid, "no row has usable rewards: numbers, or TRUE and FALSE")
    after = set(arms.of(table.kept).names)
    if lost := [quoted(name) for name in before if name not in after]:
        table.notes.append(f"Arms with no usable reward are left out: {listed(lost)}.")


def _check_counts(
    table: Table, used: dict[str, int], columns: dict[str, Floats], percent: bool | str
) -> None:
    """Refuse counts that cannot be, and turn rates into shares of 1."""
    if "weight" in columns:
        refuse_rows(table, "weight", used["weight"], columns["weight"] < 0, "is below 0")
    if "trials" not in columns:
        return
    trials = columns["trials"]
    check_trials(table, used["trials"], trials)
    if "reward" in columns:
        check_successes(table, used["reward"], columns["reward"], trials)
    else:
        columns["rate"] = as_shares(table, used["rate"], columns["rate"], percent)
        table.kept &= trials > 0


def _note_lookalikes(table: Table, labels: tuple[str, ...]) -> None:
    """Labels stay as typed, so a slip of the keys makes an arm of its own."""
    gists = [folded(unicodedata.normalize("NFKC", label)).rstrip(".") for label in labels]
    times = Counter(gists)
    alike = [quoted(label) for label, gist in zip(labels, gists, strict=True) if times[gist] > 1]
    if alike:
        table.notes.append(
            f"These labels look alike, but count as different arms: {listed(alike)}."
        )
