"""A log, read clean: its pulls in the file's order, each with its row in a spreadsheet."""

import unicodedata
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from workbench.datafiles import counts, decimals
from workbench.datafiles.names import folded
from workbench.datafiles.rows import settle_rows
from workbench.datafiles.table import Flags, Floats, Labels, Table, Whole, listed
from workbench.declare import Answer, ask, refuse
from workbench.declare.errors import quoted
from workbench.declare.param import LONGEST_LIST

# For an extract: the name and the values of each key's column.
Used = Mapping[str, tuple[str, Labels | Floats]]


@dataclass(frozen=True)
class Roles:
    """The keys that name a log's columns. Each of the last three may be "none"."""

    arm: str
    reward: str | None = None
    rate: str | None = None
    trials: str | None = None
    weight: str | None = None
    unit: str | None = None

    def columns(self) -> dict[str, str]:
        answers = ("trials", "weight", "unit")
        given = {key: name for key, name in vars(self).items() if name is not None}
        return {key: name for key, name in given.items() if name != "none" or key not in answers}


@dataclass(frozen=True)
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


def read_log(table: Table, roles: Roles) -> Log:
    """Raises a `Question` where the file leaves a doubt. What is left out is in `table.notes`."""
    used = _positions(table, roles)
    arms = table.labels("arm", used["arm"])
    keys = [key for key in ("reward", "rate", "trials", "weight") if key in used]
    positions = [used[key] for key in keys]
    values = decimals.numbers(table, positions, counts=positions[1:])
    decimals.drop_missing(table, values[0])
    if "trials" not in used:
        decimals.check_codes(table, values[0])
    added = slice(1, None) if "rate" in used or "weight" in used else slice(None)
    settle_rows(table, positions[added], values[added], (used["arm"], arms), "trials" in used)
    columns = dict(zip(keys, values, strict=True))
    _leave_out_unusable(table, used, arms, columns)
    for key, column in columns.items():
        decimals.check_size(table, used[key], column)
    shares = _check_counts(table, used, columns)
    kept = slice(None) if table.kept.all() else table.kept
    arms, columns = arms.of(kept), {key: column[kept] for key, column in columns.items()}
    row = np.arange(table.first_row, table.first_row + table.size, dtype=np.int32)[kept]
    _note_lookalikes(table, arms.names)
    if "unit" in used:
        units = table.hashes(used["unit"])[kept]
        first, columns["reward"], crossing = counts.merge_units(units, arms, columns["reward"])
        arms, row = arms.of(first), row[first]
        if crossing:
            table.notes.append(f"{crossing:.2%} of the units met several arms, and count for each.")
    elif len(columns) == 1:
        if roles.trials is None and roles.weight is None:  # one question is about both
            counts.check_counts(table, used, arms, columns["reward"])
        if roles.unit is None:
            counts.check_units(table, used, arms, columns["reward"])
    extract: dict[str, Labels | Floats] = {"arm": arms, **columns}
    named = {key: (table.reference(used[key]), column) for key, column in extract.items()}
    if "trials" not in columns:
        return Log(arms, columns["reward"], columns.get("weight"), row, named)
    trials = columns["trials"]
    successes = columns["reward"] if shares is None else shares[kept] * trials
    return counted_log(arms, successes, trials, row, named)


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
        used[key] = at
    return used


def _leave_out_unusable(
    table: Table, used: dict[str, int], arms: Labels, columns: dict[str, Floats]
) -> None:
    paid = next(iter(columns))
    if not arms.names[0]:
        _check_named(table, (arms.codes == 0) & table.kept & ~np.isnan(columns[paid]), arms)
        table.leave_out(arms.codes == 0, "no arm", used["arm"])
    before = arms.of(table.kept).names
    for key, column in columns.items():
        if key in ("trials", "weight"):
            _check_counted(table, np.isnan(column) & (columns[paid] > 0) & table.kept, used[key])
            table.leave_out(np.isnan(column), f"no usable {key}", used[key])
            # A day without visitors is no pull, and no loss. Successes there are refused later.
            table.kept &= (column != 0) | ((columns[paid] > 0) & (key == "trials"))
    table.leave_out(np.isnan(columns[paid]), "no usable reward", used[paid])
    if not table.kept.any():
        raise refuse(paid, "no row has usable rewards: numbers, or TRUE and FALSE")
    after = set(arms.of(table.kept).names)
    if lost := [quoted(name) for name in before if name not in after]:
        table.notes.append(f"Arms with no usable reward are left out: {listed(lost)}.")


def _check_counted(table: Table, uncounted: Flags, at: int) -> None:
    """One row of counts can be much of an arm's evidence, so it is not dropped unasked."""
    if uncounted.any() and table.reading.skip_rows is None:
        rows = (np.flatnonzero(uncounted)[:LONGEST_LIST] + table.first_row).tolist()
        raise ask(
            "skip_rows",
            f"{quoted(table.title(at))} is no number in {table.name_rows(uncounted, at)}. "
            "Correct the file, or leave that out.",
            Answer("Leave it out", {"skip_rows": rows}),
        )


def _check_named(table: Table, nameless: Flags, arms: Labels) -> None:
    """A pivot table names each arm once, above its other rows."""
    named = np.count_nonzero(table.kept & (arms.codes > 0))
    if 1 < named == len(arms.names) - 1 <= nameless.sum() and table.reading.skip_rows is None:
        raise ask(
            "arm",
            f"each arm is named once, and row {table.first_row + nameless.argmax():,} and others "
            'have none. Fill the names down, or set skip_rows = "none" to use only the named rows.',
        )


def _check_counts(table: Table, used: dict[str, int], columns: dict[str, Floats]) -> Floats | None:
    """Refuse counts that cannot be. Returns a column of rates as shares of 1."""

    def refuse_rows(key: str, wrong: Flags, fault: str) -> None:
        if (wrong := wrong & table.kept).any():
            raise refuse(key, f"{fault} in {table.name_rows(wrong, used[key])}")

    if "weight" in columns:
        refuse_rows("weight", columns["weight"] < 0, "is below 0")
    if "trials" not in columns:
        return None
    trials = columns["trials"]
    refuse_rows("trials", (trials < 0) | (trials % 1 != 0), "is no count")
    if "reward" in columns:
        refuse_rows("reward", columns["reward"] < 0, "counts successes, but is below 0")
        refuse_rows("reward", columns["reward"] > trials, "has more successes than trials")
        if (columns["reward"][table.kept] <= 1).all():
            refuse_rows("reward", columns["reward"] % 1 != 0, "is a share, so give it as rate,")
        return None
    shares, name = columns["rate"], folded(table.names[used["rate"]])
    if any(word in name for word in ("%", "percent", "pct")) and (shares[table.kept] > 1).any():
        shares = shares / 100
    refuse_rows("rate", (shares < 0) | (shares > 1), "is no share from 0 to 1, or to 100%,")
    table.kept &= trials > 0
    return shares


def _note_lookalikes(table: Table, labels: tuple[str, ...]) -> None:
    """Labels stay as typed, so a slip of the keys makes an arm of its own."""
    gists = [folded(unicodedata.normalize("NFKC", label)).rstrip(".") for label in labels]
    times = Counter(gists)
    alike = [quoted(label) for label, gist in zip(labels, gists, strict=True) if times[gist] > 1]
    if alike:
        table.notes.append(
            f"These labels look alike, but count as different arms: {listed(alike)}."
        )
