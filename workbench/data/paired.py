"""Reading counts that have the arms side by side, as in "A visitors", "A sales", "B visitors"."""

import re

import numpy as np

from workbench.base.declare import refuse
from workbench.base.declare.errors import quoted
from workbench.data.entries import Entries, is_kept
from workbench.data.request import Request, Roles
from workbench.data.successes import check_given, check_successes, check_trials
from workbench.data.summary_rows.settle import settle_rows
from workbench.data.tables import decimals, names
from workbench.data.tables.table import Labels, Table

HEADINGS = "headings"  # in the key `arm`, this says that the headings name the arms


def is_paired(table: Table, roles: Roles) -> bool:
    """Tell whether the keys say that the headings name the arms."""
    return roles.arm == HEADINGS and HEADINGS not in map(names.folded, table.names)


def propose_pairs(table: Table) -> dict[str, str]:
    """Return the keys for arms side by side if the headings suggest that, or else no keys."""
    words = dict.fromkeys(word for name in table.names[:_MOST_HEADINGS] for word in _words(name))
    trials = [word for word in words if word in names.AUDIENCES or word in names.OCCASIONS]
    trials.sort(key=lambda word: word not in names.AUDIENCES)
    rewards = [word for family in names.COUNTED_REWARDS for word in words if word in family]
    rewards += [word for word in words if word not in names.RATES and word not in trials]
    for count in trials:
        arms = _columns_with(table, count)
        if len(arms) <= 1:
            continue
        for reward in rewards:
            if reward != count and list(arms) == list(_columns_with(table, reward)):
                return {"arm": HEADINGS, "reward": reward, "trials": count}
    return {}


def read_paired(table: Table, request: Request) -> Entries:
    """Return an entry for each arm in each row.

    The keys `reward` and `trials` hold the words that each arm's two headings have.
    """
    roles = request.roles
    assert roles
    if roles.reward is None or roles.trials in (None, "none"):
        raise refuse("arm", "arms in the headings need the words for both reward and trials")
    for key in ("context", "propensity", "unit"):
        if key in roles.columns() or (key == "context" and roles.context):
            raise refuse(key, "needs a column that names the arm")
    wins = _columns_with(table, roles.reward)
    tries = _columns_with(table, str(roles.trials))
    if not wins or set(wins) != set(tries):
        words = f"{quoted(roles.reward)} and one with {quoted(roles.trials)}"
        raise refuse("arm", f"each arm needs one heading with {words}")
    kept = is_kept(list(wins), request.keep)
    wins = {arm: at for (arm, at), keep in zip(wins.items(), kept, strict=True) if keep}
    positions = [*wins.values(), *(tries[arm] for arm in wins)]
    table.roles = dict.fromkeys(wins.values(), "reward") | dict.fromkeys(tries.values(), "trials")
    values = decimals.numbers(table, positions, counts=tries.values())
    decimals.drop_missing(table, values[: len(wins)])
    settle_rows(table, positions, values, are_counts=True)
    successes, trials = values[: len(wins)], values[len(wins) :]
    for arm, won, tried in zip(wins, successes, trials, strict=True):
        check_given(table, tries[arm], np.isnan(tried) & (won > 0))
        check_given(table, wins[arm], np.isnan(won) & (tried > 0))
        decimals.check_size(table, tries[arm], tried)
        check_trials(table, tries[arm], tried)
        check_successes(table, wins[arm], won, tried)
    gaps = np.isnan(successes + trials)
    table.note_gaps(np.concatenate([np.isnan(successes), np.isnan(trials)]), positions)
    index, arm_of = np.nonzero((~gaps & (trials > 0) & table.kept).T)
    if lost := [name for arm, name in enumerate(wins) if arm not in arm_of]:
        raise refuse("trials", f"the arm {quoted(lost[0])} has no usable row")
    numbers = {"reward": successes[arm_of, index], "trials": trials[arm_of, index]}
    return Entries(index, Labels(tuple(wins), arm_of), numbers)


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name)


def _columns_with(table: Table, word: str) -> dict[str, int]:
    """Return each arm's column that has this word in its heading.

    The rest of the heading names the arm, or else the row above it does.
    """
    above = table.top.get(table.first_row - 2, [])
    pattern = re.compile(rf"(?<![^\W_]){re.escape(word)}(?![^\W_])", re.IGNORECASE)
    found: dict[str, int] = {}
    for at, name in enumerate(table.names):
        if not pattern.search(name) or name in names.RATES:
            continue
        group = next(filter(None, reversed(above[: at + 1])), "")
        arm = pattern.sub("", name).strip(" _-–:.,()[]/\n") or group
        if not arm or arm in found:
            return {}
        if not re.fullmatch(names.TOTAL_LABEL, arm):
            found[arm] = at
    return found
