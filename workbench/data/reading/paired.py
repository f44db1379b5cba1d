"""Reading counts that have the arms side by side, as in "A visitors", "A sales", "B visitors"."""

import numpy as np

from workbench.base.declare import refuse
from workbench.base.declare.errors import quoted
from workbench.data.model.entries import Entries, is_kept
from workbench.data.model.request import HEADINGS, Request, Roles
from workbench.data.reading.successes import check_given, check_successes, check_trials
from workbench.data.summary_rows.settle import settle_rows
from workbench.data.tables import decimals, names
from workbench.data.tables.headings import columns_with
from workbench.data.tables.table import Labels, Table


def is_paired(table: Table, roles: Roles) -> bool:
    """Tell whether the settings say that the headings name the arms, as in "A visitors"."""
    return roles.arm == HEADINGS and HEADINGS not in map(names.folded, table.names)


def read_paired(table: Table, request: Request) -> tuple[Entries, tuple[str, ...]]:
    """Return an entry for each arm in each row, and the names of the variants.

    The settings `reward` and `trials` give the words in each arm's two headings, such as "sales"
    and "visitors".
    """
    roles = request.roles
    assert roles
    if roles.reward is None or roles.trials in (None, "none"):
        raise refuse("arm", "arms in the headings need the words for both reward and trials")
    for key in ("context", "propensity", "unit"):
        if key in roles.columns() or (key == "context" and roles.context):
            raise refuse(key, "needs a column that names the arm")
    wins = columns_with(table, roles.reward)
    tries = columns_with(table, str(roles.trials))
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
    lost = [name for arm, name in enumerate(wins) if arm not in arm_of]
    if lost and not (request.for_verdict and len(index)):
        raise refuse("trials", f"the arm {quoted(lost[0])} has no usable row")
    numbers = {"reward": successes[arm_of, index], "trials": trials[arm_of, index]}
    return Entries(index, Labels(tuple(wins), arm_of).of(slice(None)), numbers), tuple(wins)
