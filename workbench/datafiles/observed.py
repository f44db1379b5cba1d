"""Each arm's observed rewards, from a log (one pull a row) or a table (one column an arm)."""

import functools
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from workbench.datafiles.numbers import add_values
from workbench.datafiles.sheet import Sheet, folded, open_sheet
from workbench.declare import LARGEST, nearest, refuse
from workbench.declare.errors import quoted
from workbench.kernels.layout import Floats

MOST_ARMS = 10_000
_COUNTER = re.compile(
    r"|t|#|no\.?|unnamed.*|(.*[ _])?(time|timestamp|date|datetime|day|step|round|trial|index|row|id)"
    r"|user|userid|visitor"
)
_SUMMARY = "(grand )?totals?|sum|mean|average"
_ARM_WORDS = ("arm", "variant", "version", "action", "item", "group", "treatment", "choice", "ad")
_REWARD_WORDS = (
    "reward",
    "click",
    "conver",
    "retention",
    "success",
    "outcome",
    "revenue",
    "payoff",
)


@dataclass(frozen=True)
class Request:
    path: Path
    arm: str | None = None
    reward: str | None = None
    columns: tuple[str, ...] | None = None
    whole_rows: bool = False  # keep a table's row only if every arm has a reward in it
    separator: str = "auto"
    decimal: str = "auto"
    header: bool | str = "auto"

    def sheet(self) -> Sheet:
        wanted = (self.arm, self.reward) if self.arm and self.reward else self.columns or ()
        return open_sheet(self.path, self.separator, self.header, wanted)


@dataclass(frozen=True)
class Observed:
    labels: tuple[str, ...]
    rewards: tuple[Floats, ...]
    notes: tuple[str, ...]  # what was left out
    checksum: str

    @functools.cached_property
    def means(self) -> tuple[float, ...]:
        # Sorted, so that arms with the same rewards in another order tie exactly.
        return tuple(float(np.sort(rewards).mean()) for rewards in self.rewards)

    @functools.cached_property
    def largest_sd(self) -> float:
        return max(float(rewards.std()) if np.ptp(rewards) else 0.0 for rewards in self.rewards)

    @functools.cached_property
    def pooled(self) -> Floats:
        return np.concatenate(self.rewards)

    @functools.cached_property
    def limits(self) -> tuple[float, float]:
        return float(self.pooled.min()), float(self.pooled.max())

    @functools.cached_property
    def two_valued(self) -> bool:
        low, high = self.limits
        return low < high and bool(((self.pooled == low) | (self.pooled == high)).all())


def observe(request: Request) -> Observed:
    """Read the file, unless it is unchanged since the same request."""
    try:
        status = request.path.stat()
    except (OSError, ValueError):
        return _observe(request, None)
    return _observe(request, (status.st_mtime_ns, status.st_size))


@functools.lru_cache(maxsize=2)
def _observe(request: Request, _version: object) -> Observed:
    import duckdb

    sheet, notes = request.sheet(), list[str]()
    is_log = request.arm is not None and request.reward is not None
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as database:
        database.execute("SET enable_progress_bar = false")
        if is_log:
            positions = [_find(sheet, "arm", request.arm), _find(sheet, "reward", request.reward)]
            if positions[0] == positions[1]:
                raise refuse("reward", "is the same column as arm")
            cells = "SELECT line, c0 AS arm, c1 AS cell FROM cells"
        else:
            positions = _arm_columns(sheet, request, notes)
            listed = ", ".join(f"c{at}" for at in range(len(positions)))
            cells = f"SELECT line, unnest(range({len(positions)})) AS arm, unnest([{listed}]) AS cell FROM cells"
        sheet.load(database, positions)
        _drop_summary_row(database, notes)
        database.execute(f"CREATE VIEW written AS {cells}")
        add_values(database, request.decimal, sheet.separator)
        _drop_unusable(database, is_log, request.whole_rows, notes)
        keys, rewards = _by_arm(database, is_log)
    if is_log:
        return Observed(tuple(keys), rewards, tuple(notes), sheet.checksum)
    labels = tuple(sheet.names[at] or f"column {at + 1}" for at in positions)
    if empty := [label for at, label in enumerate(labels) if at not in keys]:
        raise refuse("file", f"the column {quoted(empty[0])} has no usable reward")
    if twice := [
        label
        for label, times in zip(*np.unique(labels, return_counts=True), strict=True)
        if times > 1
    ]:
        raise refuse("file", f"two columns are named {quoted(str(twice[0]))}")
    return Observed(labels, rewards, tuple(notes), sheet.checksum)


def _find(sheet: Sheet, key: str, name: str | None) -> int:
    wanted, names = folded(name or ""), [folded(one) for one in sheet.names]
    if names.count(wanted) > 1:
        raise refuse(
            key, f"{names.count(wanted)} columns are named {quoted(name)}; give its number"
        )
    if wanted in names:
        return names.index(wanted)
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return int(wanted) - 1
    raise refuse(
        key,
        f"the file has no column {quoted(name)}; {nearest(wanted, filter(None, sheet.names[:12] if len(names) <= 12 else sheet.names))[:300]}",
    )


def _is_counter(sheet: Sheet, position: int) -> bool:
    """Whether a column numbers or dates the rows."""
    cells = sheet.column(position)
    distinct = len(set(cells)) == len(cells)
    rising = all(map(str.isdecimal, cells)) and distinct and cells == sorted(cells, key=float)
    if not sheet.is_numeric(position):
        return bool(_COUNTER.fullmatch(folded(sheet.names[position]))) or distinct
    named = bool(_COUNTER.fullmatch(folded(sheet.names[position]))) and len(set(cells)) > 2
    return (named and (position == 0 or rising)) or (position == 0 and rising and len(cells) >= 10)


def _labels_rows(sheet: Sheet, position: int) -> bool:
    dense = 2 * len(sheet.column(position)) > len(sheet.sample)
    return dense and not sheet.is_numeric(position) and not _is_counter(sheet, position)


def _arm_columns(sheet: Sheet, request: Request, notes: list[str]) -> list[int]:
    if request.columns:
        return [_find(sheet, "columns", name) for name in request.columns]
    everything = range(len(sheet.names))
    if (proposed := propose(sheet)) is not None:
        raise refuse(
            "arm",
            f"the file looks like a log, since {quoted(proposed[0])} holds labels; name its arm "
            "and reward columns, or list a table's arms as columns",
            arm=proposed[0],
            reward=proposed[1],
        )
    arms = [at for at in everything if sheet.is_numeric(at) and not _is_counter(sheet, at)]
    if not arms:
        raise refuse("file", f"{request.path.name} has no column of numbers")
    if others := [
        quoted(sheet.names[at] or at + 1)
        for at in everything
        if at not in arms and (sheet.names[at] or sheet.column(at))
    ]:
        notes.append(
            f"Columns not taken as arms: {', '.join(others[:8])}{'…' * (len(others) > 8)}."
        )
    return arms


def propose(sheet: Sheet) -> tuple[str, str] | None:
    """The likely arm and reward columns of a log; None if the file looks like a table."""
    names = [folded(name) for name in sheet.names]
    everything = range(len(names))

    def hinted(words: tuple[str, ...], among: list[int]) -> list[int]:
        return [at for word in words for at in among if re.search(rf"(^|[ _]){word}", names[at])]

    numeric = [at for at in everything if sheet.is_numeric(at) and not _is_counter(sheet, at)]
    labelled = [at for at in everything if _labels_rows(sheet, at)]
    called_arm = [
        at for at in everything if re.fullmatch(f"({'|'.join(_ARM_WORDS)})[ _]?(id)?", names[at])
    ]
    wide_and_nameless = len(names) > 20 and names[0] == "1" and sheet.separator == " "
    arms = called_arm or hinted(_ARM_WORDS, labelled) or labelled or [0] * wide_and_nameless
    rewards = [at for at in numeric if arms and at != arms[0]]
    if not rewards:
        return None
    chosen = arms[0], (hinted(_REWARD_WORDS, rewards) or rewards)[0]
    arm, reward = (sheet.names[at] or str(at + 1) for at in chosen)
    return arm, reward


def _drop_summary_row(database: Any, notes: list[str]) -> None:
    last = database.execute("SELECT line, lead FROM cells ORDER BY line DESC LIMIT 1").fetchone()
    if last and re.fullmatch(f"({_SUMMARY}):?", folded(last[1])):
        alike = database.execute("SELECT count(*) FROM cells WHERE lead = ?", [last[1]]).fetchone()
        if alike[0] == 1:
            database.execute("DELETE FROM cells WHERE line = ?", [last[0]])
            notes.append(f"Row {last[0]:,} ({quoted(last[1])}) sums up the others and is left out.")


def _drop_unusable(database: Any, is_log: bool, whole_rows: bool, notes: list[str]) -> None:
    faults = {"no usable reward": "value IS NULL"} | ({"no arm": "arm = ''"} if is_log else {})
    for lack, condition in faults.items():
        found = database.execute(
            f"""SELECT line, arg_min(cell, arm), count(*) OVER () FROM rewards WHERE {condition}
            GROUP BY line ORDER BY line LIMIT 10"""
        ).fetchall()
        if not found:
            continue
        total = found[0][2]
        named = [f"{line:,} ({quoted(cell) if cell else 'empty'})" for line, cell, _ in found]
        more = f" and {total - len(found):,} more" if total > len(found) else ""
        fate = (
            "left out" if is_log or whole_rows else "in some column, and those cells are left out"
        )
        subject = "1 row has" if total == 1 else f"{total:,} rows have"
        joint = " and " + ("is " if total == 1 else "are ") if fate == "left out" else " "
        notes.append(f"{subject} {lack}{joint}{fate}: row {', '.join(named)}{more}.")
        doomed = (
            f"line IN (SELECT line FROM rewards WHERE {condition})" if whole_rows else condition
        )
        database.execute(f"DELETE FROM rewards WHERE {doomed}")
    huge = f"SELECT line, cell FROM rewards WHERE abs(value) > {LARGEST} ORDER BY line LIMIT 1"
    if found := database.execute(huge).fetchone():
        raise refuse(
            "file",
            f"the reward {quoted(found[1])} in row {found[0]:,} is past the limit of ±{LARGEST:g}",
        )


def _natural(label: Any) -> tuple[list[Any], Any]:
    parts = re.split(r"(\d{1,18})", str(label).casefold())
    return [int(part) if at % 2 else part for at, part in enumerate(parts)], label


def _by_arm(database: Any, is_log: bool) -> tuple[list[Any], tuple[Floats, ...]]:
    key = "arm" if is_log else "file"
    counted = f"SELECT arm, count(*) FROM rewards GROUP BY arm ORDER BY arm LIMIT {MOST_ARMS + 1}"
    counts = dict(database.execute(counted).fetchall())
    if not counts:
        raise refuse(
            "reward" if is_log else "file", "no row has a usable reward: a number, TRUE or FALSE"
        )
    if len(counts) > MOST_ARMS:
        raise refuse(key, f"gives more than {MOST_ARMS:,} arms, which is the limit")
    values = database.execute("SELECT value FROM rewards ORDER BY arm, line").fetchnumpy()["value"]
    pieces = np.split(np.asarray(values, np.float64), np.cumsum(list(counts.values()))[:-1])
    by_key = dict(zip(counts, pieces, strict=True))
    keys = sorted(by_key, key=_natural)
    return keys, tuple(by_key[one] for one in keys)
