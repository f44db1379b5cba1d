"""Reading and checking a log's columns of numbers, and leaving out the rows that are not pulls."""

import unicodedata
from collections import Counter

import numpy as np

from workbench.base.declare import refuse
from workbench.base.declare.errors import quoted
from workbench.data.model.entries import Entries, is_kept
from workbench.data.model.request import NONE, REWARD_KEYS, Request, Roles
from workbench.data.proposing import outcomes, pivots
from workbench.data.reading.gaps import settle_gaps
from workbench.data.reading.successes import (
    as_shares,
    check_given,
    check_successes,
    check_trials,
    read_successes,
    refuse_rows,
)
from workbench.data.summary_rows.settle import settle_rows
from workbench.data.tables import decimals
from workbench.data.tables.names import folded
from workbench.data.tables.table import Floats, Labels, Table, listed

_COUNT_KEYS = ("trials", "weight")
_SPREAD_KEYS = ("sd", "variance")


def read_entries(
    table: Table, request: Request, used: dict[str, int]
) -> tuple[Entries, tuple[str, ...]]:
    """Return a log's usable rows, and the names of its arms.

    `used` maps each role, such as "arm", to the position of its column.
    """
    roles = request.roles
    assert roles
    arms = table.labels("arm", used["arm"])
    numbers = _read_numbers(table, request, used)
    paid = next(iter(numbers))
    added = [key for key in _COUNT_KEYS if key in used]  # what a row of totals would add up
    if paid == "reward" and "weight" not in used:
        added.insert(0, paid)
    settle_rows(
        table,
        [used[key] for key in added],
        np.stack([numbers[key] for key in added]) if len(added) > 1 else numbers[added[0]][None],
        used["arm"],
        arms,
        "trials" in used,
    )
    if request.keep:
        table.kept &= is_kept(arms.names, request.keep)[arms.codes]
    if "trials" not in used:
        settle_gaps(table, used[paid], numbers[paid], arms, request.gaps, request.for_verdict)
    variants = _leave_out_unusable(table, used, arms, numbers, request.for_verdict)
    for key, column in numbers.items():
        decimals.check_size(table, used[key], column)
    _check_counts(table, used, numbers, roles)
    _note_lookalikes(table, variants)
    entries = Entries(np.arange(table.size, dtype=np.int32), arms, numbers)
    return entries.of(slice(None) if table.kept.all() else table.kept), variants


def _read_numbers(table: Table, request: Request, used: dict[str, int]) -> dict[str, Floats]:
    """Read the numeric columns by role, with the reward, the rate or the mean first."""
    roles = request.roles
    assert roles
    keys = [key for key in (*REWARD_KEYS, *_COUNT_KEYS, *_SPREAD_KEYS) if key in used]
    at = used[keys[0]]
    if request.for_verdict and roles.mean is None and roles.sd is None:
        outcomes.check_not_summaries(table, at)
    counts = [used[key] for key in _COUNT_KEYS if key in used]
    values = decimals.numbers(table, [used[key] for key in keys], counts)
    rewards = values[0]
    if roles.success is not None:
        rewards[:] = read_successes(table, at, roles.success)
    elif "trials" not in used:
        unread = np.isnan(rewards)
        if unread.all() or (request.for_verdict and unread[table.kept].any()):
            outcomes.check_no_words(table, at)
    decimals.drop_missing(table, rewards)
    if roles.failures:
        values[1] += rewards
    if "trials" not in used:
        decimals.check_codes(table, rewards)
    return dict(zip(keys, values, strict=True))


def _leave_out_unusable(
    table: Table, used: dict[str, int], arms: Labels, numbers: dict[str, Floats], for_verdict: bool
) -> tuple[str, ...]:
    """Drop rows with no arm, count or reward, and return the names of the remaining arms.

    An arm that had no visitors is included.
    """
    paid = next(iter(numbers))
    rewards = numbers[paid]
    if not arms.names[0]:
        nameless = (arms.codes == 0) & table.kept & ~np.isnan(rewards)
        pivots.check_names_filled(table, nameless, arms, "trials" in numbers)
        table.leave_out(arms.codes == 0, "no arm", used["arm"])
    pivots.check_headings(table, arms, np.isnan(rewards))
    before = arms.of(table.kept).names
    unvisited = np.zeros(table.size, bool)
    for key in (key for key in _COUNT_KEYS if key in numbers):
        counts = numbers[key]
        check_given(table, used[key], np.isnan(counts) & (rewards > 0))
        if key == "trials" and paid != "rate" and (rewards >= 0).any():
            check_given(table, used[paid], np.isnan(rewards) & (counts > 0))
        table.leave_out(np.isnan(counts), f"no usable {key}", used[key])
        # A day without visitors is dropped with no note. Successes there are refused later.
        unvisited = table.kept & (counts == 0) & ~((rewards > 0) & (key == "trials"))
        table.kept &= ~unvisited
    table.leave_out(np.isnan(rewards), "no usable reward", used[paid])
    if not table.kept.any():
        raise refuse(paid, "no row has usable rewards: numbers, or TRUE and FALSE")
    variants = arms.of(table.kept | unvisited).names
    after = variants if for_verdict else arms.of(table.kept).names
    if lost := [quoted(name) for name in before if name not in after]:
        table.notes.append(f"Arms with no usable reward are left out: {listed(lost)}.")
    return variants


def _check_counts(
    table: Table, used: dict[str, int], numbers: dict[str, Floats], roles: Roles
) -> None:
    """Raise `InputError` for impossible counts, and convert rates to the range 0 to 1."""
    if "weight" in numbers:
        refuse_rows(table, "weight", used["weight"], numbers["weight"] < 0, "is below 0")
    if "trials" not in numbers:
        return
    trials = numbers["trials"]
    check_trials(table, used["trials"], trials)
    if "rate" in numbers:
        numbers["rate"] = as_shares(table, used["rate"], numbers["rate"], roles.percent)
    elif "reward" in numbers and roles.unit in (None, NONE):  # units may exceed their trials
        check_successes(table, used["reward"], numbers["reward"], trials)
    elif "reward" in numbers:
        refuse_rows(table, "trials", used["trials"], trials == 0, "is 0 beside a reward")
    for key in (key for key in _SPREAD_KEYS if key in numbers):
        numbers[key][trials == 1] = 0.0
        refuse_rows(table, key, used[key], ~(numbers[key] >= 0), "is no number from 0 up")
    table.kept &= trials > 0


def _note_lookalikes(table: Table, labels: tuple[str, ...]) -> None:
    """Note labels that look alike. Each stays as typed, so a typing error makes a new arm."""
    gists = [folded(unicodedata.normalize("NFKC", label)).rstrip(".") for label in labels]
    times = Counter(gists)
    alike = [quoted(label) for label, gist in zip(labels, gists, strict=True) if times[gist] > 1]
    if alike:
        table.notes.append(
            f"These labels look alike, but count as different arms: {listed(alike)}."
        )
