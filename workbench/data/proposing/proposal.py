"""Proposing roles for columns from their names. Nothing is proposed from values alone."""

import re
from collections import Counter
from typing import Any

from workbench.base.declare import Answer
from workbench.data.model.request import HEADINGS
from workbench.data.tables import names
from workbench.data.tables.headings import columns_with
from workbench.data.tables.numbers import is_missing, is_reward
from workbench.data.tables.table import Table

_MOST_ANSWERS = 3  # with more candidates, a click on a heading is quicker than a row of buttons
_MOST_HEADINGS = 50  # headings whose words are tried in pairs; the first few arms show the pattern
_FEWEST_LABELLED_COLUMNS = 3  # a label beside one other column is more likely a log


def named(table: Table, family: names.NameFamily) -> list[int]:
    """Return the positions of the columns whose names are in this family."""
    return [at for at, name in enumerate(table.names) if name in family]


def is_numeric(table: Table, at: int) -> bool:
    """Tell whether most of a column's first filled fields are numbers."""
    fields = Counter(table.sample(at))
    times = [(is_reward(field), count) for field, count in fields.items() if not is_missing(field)]
    return sum(count if is_number else -count for is_number, count in times) > 0


def measures(table: Table) -> list[int]:
    """Return the columns of numbers, except those named like ids, counters and times."""
    return [
        at
        for at, name in enumerate(table.names)
        if not names.is_counter(name) and is_numeric(table, at)
    ]


def propose(table: Table) -> dict[str, str]:
    """Suggest a column for each role, such as "arm" or "reward", from the columns' names.

    A role is left out of the result unless exactly one column fits it.
    """
    numbers = measures(table)

    def among(family: names.NameFamily) -> list[int]:
        return [at for at in named(table, family) if at in numbers]

    rates = among(names.RATES)
    rewards = [[at for at in among(family) if at not in rates] for family in names.REWARDS]
    arms = named(table, names.ARMS) or named(table, names.VARIANTS_OF_SOMETHING)
    found = {"arm": arms, "reward": next(filter(None, rewards), [])}
    trials = [at for at in among(names.AUDIENCES) if at not in rates + found["reward"]]
    if not found["reward"] and trials:
        found |= {"rate": rates, "trials": trials}
    elif found["reward"] in rewards[: len(names.COUNTED_REWARDS)] and _are_counts(
        table, found["reward"]
    ):
        found["trials"] = trials
    keys = {key: table.reference(at[0]) for key, at in found.items() if len(at) == 1}
    if summaries := propose_summaries(table):
        return {key: name for key, name in keys.items() if key == "arm"} | summaries
    return keys


def propose_summaries(table: Table) -> dict[str, str]:
    """Find the columns of a mean, its standard deviation (or variance) and its count by name.

    Return them by role, or {} unless each matches exactly one column.
    """
    spreads = {"sd": named(table, names.DEVIATIONS), "variance": named(table, names.VARIANCES)}
    key = "sd" if spreads["sd"] else "variance"
    if len(spreads[key]) != 1:
        return {}
    means = [at for at in named(table, names.AVERAGES) if at not in spreads[key]]
    trials = named(table, names.AUDIENCES) or named(table, names.FREQUENCIES)
    found = {"mean": means, key: spreads[key], "trials": trials}
    if any(len(columns) != 1 for columns in found.values()):
        return {}
    return {key: table.reference(at) for key, (at,) in found.items()}


def propose_propensity(table: Table) -> dict[str, str]:
    """Return {"propensity": column} if exactly one column is named like that, or else {}.

    No context is proposed, since no name shows that a column was known before the choice.
    """
    chances = named(table, names.PROPENSITIES)
    return {"propensity": table.reference(chances[0])} if len(chances) == 1 else {}


def propose_label(table: Table) -> dict[str, str]:
    """Return {"label": column} if the names suggest a classification data set, or else {}.

    Exactly one column must be named like a class, and none like a reward.
    """
    labels = named(table, names.CLASSES)
    is_paid = any(named(table, family) for family in (*names.REWARDS, names.RATES))
    if len(labels) != 1 or is_paid or len(table.names) < _FEWEST_LABELLED_COLUMNS:
        return {}
    return {"label": table.reference(labels[0])}


def log_answers(table: Table, arm: int, proposed: dict[str, str]) -> list[Answer]:
    """Return an answer for each likely way to read a log whose arms are in the column `arm`."""
    keys: dict[str, Any] = proposed | {"arm": table.reference(arm)}
    if "reward" in keys or "mean" in keys or {"rate", "trials"} <= set(keys):
        choices = [keys]
    else:
        others = [at for at in measures(table) if at != arm]
        likely = [at for at in others if any(table.names[at] in one for one in names.REWARDS)]
        offered = likely or [at for at in others if table.names[at] not in names.AUDIENCES]
        if len(offered) > _MOST_ANSWERS:
            return []
        choices = [{"arm": keys["arm"], "reward": table.reference(at)} for at in offered]
        if len(audiences := [at for at in others if table.names[at] in names.AUDIENCES]) == 1:
            for choice, at in zip(choices, offered, strict=True):
                if _are_counts(table, [at]) and table.names[at] not in names.AMOUNTS:
                    choice["trials"] = table.reference(audiences[0])
    return [Answer(_describe(choice), choice) for choice in choices]


def _describe(keys: dict[str, Any]) -> str:
    out_of = (
        f" {'of' if 'mean' in keys else 'out of'} {keys['trials']}," if "trials" in keys else ""
    )
    arm = f"column {keys['arm']}" if keys["arm"].isdecimal() else keys["arm"]
    return f"{keys.get('reward') or keys.get('mean') or keys['rate']}{out_of} by {arm}"


def _are_counts(table: Table, rewards: list[int]) -> bool:
    fields = (field for at in rewards for field in table.sample(at))
    return any(field[:1].isdecimal() and field not in ("0", "1", "0.0", "1.0") for field in fields)


def propose_pairs(table: Table) -> dict[str, str]:
    """Suggest settings for headings such as "A visitors", "A sales", "B visitors", "B sales".

    The result is {} if the headings do not follow such a pattern.
    """
    words = dict.fromkeys(word for name in table.names[:_MOST_HEADINGS] for word in _words(name))
    trials = [word for word in words if word in names.AUDIENCES or word in names.OCCASIONS]
    trials.sort(key=lambda word: word not in names.AUDIENCES)
    rewards = [word for family in names.COUNTED_REWARDS for word in words if word in family]
    rewards += [word for word in words if word not in names.RATES and word not in trials]
    for count in trials:
        arms = columns_with(table, count)
        if len(arms) <= 1:
            continue
        for reward in rewards:
            if reward != count and list(arms) == list(columns_with(table, reward)):
                return {"arm": HEADINGS, "reward": reward, "trials": count}
    return {}


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name)
