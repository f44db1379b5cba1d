"""Each arm's observed rewards, from a log (one pull a row) or a table (one column an arm)."""

from __future__ import annotations

import functools
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from workbench.datafiles import layout, omissions
from workbench.datafiles.cells import connect, load_cells
from workbench.datafiles.header import folded
from workbench.datafiles.numbers import add_values
from workbench.datafiles.sheet import Sheet, open_sheet
from workbench.declare import LARGEST, refuse
from workbench.declare.errors import quoted
from workbench.kernels.layout import Floats

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

MOST_ARMS = 10_000
_MEANS_NOTE = (
    "The file is one column of means, so each line is an arm that always pays that number. "
    "For random rewards, paste the numbers as the means of another testbed; for one arm, set "
    'columns = ["1"].'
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
    sheet = request.sheet()
    with connect() as database:
        if request.arm is not None and request.reward is not None:
            arms, notes = _log(database, sheet, request.arm, request.reward, request.decimal)
        else:
            arms, notes = _table(database, sheet, request)
    return Observed(tuple(arms), tuple(arms.values()), tuple(notes), sheet.checksum)


def _log(
    database: DuckDBPyConnection, sheet: Sheet, arm: str, reward: str, decimal: str
) -> tuple[dict[str, Floats], list[str]]:
    positions = layout.find_columns(sheet, "arm", (arm,))
    positions += layout.find_columns(sheet, "reward", (reward,))
    if positions[0] == positions[1]:
        raise refuse("reward", "is the same column as arm")
    load_cells(database, sheet, positions, log=True)
    notes = omissions.drop_summary_rows(database)
    add_values(database, decimal, sheet.separator)
    notes += omissions.drop_sum_row(database, log=True)
    notes += omissions.drop_unusable_pulls(database)
    arms = _by_arm(database, "arm", "reward")
    labels = sorted(arms, key=_natural)
    return {label: arms[label] for label in labels}, notes + _lookalikes(labels)


def _lookalikes(labels: list[str]) -> list[str]:
    """Labels stay as typed, so a slip of the keys makes an arm of its own."""
    gists = [folded(unicodedata.normalize("NFKC", label)).rstrip(".") for label in labels]
    times = Counter(gists)
    alike = [quoted(label) for label, gist in zip(labels, gists, strict=True) if times[gist] > 1]
    named = omissions.listed(alike, len(alike))
    return [f"These labels look alike, but count as different arms: {named}."] if alike else []


def _table(
    database: DuckDBPyConnection, sheet: Sheet, request: Request
) -> tuple[dict[str, Floats], list[str]]:
    if request.columns:
        positions, notes = layout.find_columns(sheet, "columns", request.columns), list[str]()
    else:
        positions, notes = _guess_arms(sheet, request.path.name)
    labels = [sheet.names[at] or f"column {at + 1}" for at in positions]
    label, times = Counter(labels).most_common(1)[0]
    if times > 1:
        key = "columns" if request.columns else "file"
        raise refuse(key, f"{times} columns are named {quoted(label)}; each arm needs its own name")
    load_cells(database, sheet, positions, log=False)
    notes += omissions.drop_summary_rows(database)
    add_values(database, request.decimal, sheet.separator)
    of_means = layout.lists_means(sheet) and not request.columns
    if not of_means:
        notes += omissions.drop_sum_row(database, log=False)
    barren = "SELECT arm FROM rewards GROUP BY arm HAVING count(value) = 0 ORDER BY arm"
    if found := database.execute(barren).fetchone():
        raise refuse("file", f"the column {quoted(labels[found[0]])} has no usable reward")
    notes += omissions.drop_unusable_cells(database, request.whole_rows)
    if of_means:
        database.execute("UPDATE rewards SET arm = line")
        arms = _by_arm(database, "file", "file")
        return {str(n): mean for n, mean in enumerate(arms.values(), 1)}, [*notes, _MEANS_NOTE]
    if not sheet.has_header and request.header == "auto":
        notes.append(
            f"Row {sheet.first_row} is read as rewards; if it holds names, set header = true."
        )
    return dict(zip(labels, _by_arm(database, "file", "file").values(), strict=True)), notes


def _guess_arms(sheet: Sheet, file: str) -> tuple[list[int], list[str]]:
    if proposed := layout.propose(sheet):
        arm, reward = proposed
        raise refuse(
            "arm",
            f"the file looks like a log, with arms in column {quoted(arm)}; name its arm and "
            "reward columns, or list a table's arms as columns",
            arm=arm,
            reward=reward,
        )
    arms = layout.reward_columns(sheet)
    if not arms:
        raise refuse("file", f"{file} has no column of rewards: numbers, or TRUE and FALSE")
    rest = sorted(set(range(len(sheet.names))) - set(arms))
    others = [
        quoted(sheet.names[at] or f"column {at + 1}")
        for at in rest
        if sheet.names[at] or layout.filled(sheet, at)
    ]
    note = f"Columns not taken as arms: {omissions.listed(others, len(others))}."
    return arms, [note] if others else []


def _by_arm(database: DuckDBPyConnection, arm_key: str, reward_key: str) -> dict[Any, Floats]:
    """Each arm's rewards, in the file's order. The keys are the settings to blame."""
    huge = "SELECT cell, line FROM rewards WHERE abs(value) > ? LIMIT 1"
    if found := database.execute(huge, [LARGEST]).fetchone():
        reward = f"the reward {quoted(found[0])} in row {found[1]:,}"
        raise refuse("file", f"{reward} is past the limit of ±{LARGEST:g}")
    counted = f"SELECT arm, count(*) FROM rewards GROUP BY arm ORDER BY arm LIMIT {MOST_ARMS + 1}"
    counts = dict(database.execute(counted).fetchall())
    if not counts:
        raise refuse(reward_key, "no row has usable rewards: numbers, or TRUE and FALSE")
    if len(counts) > MOST_ARMS:
        raise refuse(arm_key, f"gives more than {MOST_ARMS:,} arms, which is the limit")
    values = database.execute("SELECT value FROM rewards ORDER BY arm, line").fetchnumpy()["value"]
    pieces = np.split(np.asarray(values, np.float64), np.cumsum(list(counts.values()))[:-1])
    return dict(zip(counts, pieces, strict=True))


def _natural(label: str) -> tuple[list[int | str], str]:
    """A sort key that puts Ad 2 before Ad 10."""
    parts = re.split(r"(\d{1,18})", label.casefold())
    return [int(part) if at % 2 else part for at, part in enumerate(parts)], label
