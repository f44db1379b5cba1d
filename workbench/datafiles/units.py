"""Whether a log's row is one of a user's several rows, which together are one pull."""

import numpy as np

from workbench.datafiles import names
from workbench.datafiles.table import Floats, Labels, Table, Whole
from workbench.declare import Answer, ask
from workbench.declare.errors import quoted

_CLEAR = 1.96  # standard errors


def check_units(table: Table, used: dict[str, int], arms: Labels, rewards: Floats) -> None:
    """Ask if counting each user once would change the winner or leave none. If not, say so."""
    for at, name in enumerate(table.names):
        if name not in names.UNITS or at in used.values():
            continue
        units = table.hashes(at)[table.kept]
        ordered = np.sort(units)
        if not ((ordered[1:] == ordered[:-1]) & (ordered[1:] != 0)).any():
            continue
        first, merged, crossing = merge_units(units, arms, rewards)
        if len(first) == len(rewards) or crossing > 0.5:  # those try the arms in turn, by design
            continue
        repeats = f"{len(rewards) - len(first):,} of {len(rewards):,} rows repeat a {quoted(name)}"
        change = _what_changes(arms, rewards, first, merged)
        if not change:
            table.notes.append(f"{repeats}; each is a pull of its own, unless unit is set.")
            return
        raise ask(
            "unit",
            f"{repeats}. {change}. What is one pull?",
            Answer(f"Each {table.reference(at)}", {"unit": table.reference(at)}),
            Answer("Each row", {"unit": "none"}),
        )


def _what_changes(arms: Labels, rewards: Floats, first: Whole, merged: Floats) -> str:
    """When rows are merged as `merge_units` says; empty if the winner stays."""
    by_row = _best(arms.codes, rewards)
    by_unit = _best(arms.codes[first], merged)
    rows_best, units_best = (
        " and ".join(quoted(arms.names[arm]) for arm in best[:3]) for best in (by_row, by_unit)
    )
    if by_row != by_unit:
        return f"Row by row the best is {rows_best}, but with each counted once it is {units_best}"
    # One user's rows are alike, so they pass for more evidence than they are.
    if _lead_is_clear(arms.codes, rewards) and not _lead_is_clear(arms.codes[first], merged):
        return f"Row by row {rows_best} wins, but with each counted once its lead may be luck"
    return ""


def merge_units(units: Whole, arms: Labels, rewards: Floats) -> tuple[Whole, Floats, float]:
    """Make one pull of a unit's rows on one arm. `units` are hashes, and 0 is nobody.

    Returns each pull's first row, its reward, and the share of units that met several arms.
    """
    order = np.lexsort((arms.codes, units))
    unit, arm = units[order], arms.codes[order]
    new_unit = np.r_[True, (unit[1:] != unit[:-1]) | (unit[1:] == 0)]
    starts = np.flatnonzero(new_unit | np.r_[True, arm[1:] != arm[:-1]])
    merged = np.add.reduceat(rewards[order], starts)
    if ((rewards == 0) | (rewards == 1)).all():
        merged = np.minimum(merged, 1)
    opens = new_unit[starts]
    crossing = np.count_nonzero(opens[:-1] & ~opens[1:]) / np.count_nonzero(opens)
    first = order[starts]
    in_file_order = np.argsort(first)
    return first[in_file_order], merged[in_file_order], float(crossing)


def _best(codes: Whole, rewards: Floats) -> list[int]:
    means = np.bincount(codes, rewards) / np.bincount(codes)
    return [int(arm) for arm in np.flatnonzero(np.isclose(means, means.max(), 1e-12, 0))]


def _lead_is_clear(codes: Whole, rewards: Floats) -> bool:
    """Whether the best arm is ahead of every other by a z-test at 5%."""
    pulls = np.bincount(codes)
    means = np.bincount(codes, rewards) / pulls
    variances = np.bincount(codes, (rewards - means[codes]) ** 2) / pulls**2
    best = means.argmax()
    is_behind = means[best] - means > _CLEAR * np.sqrt(variances[best] + variances)
    return bool(is_behind.sum() == len(means) - 1)
