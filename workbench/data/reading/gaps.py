"""Deciding what a log's empty rewards mean. Leaving them out can change the winner."""

import numpy as np

from workbench.base.declare import Answer, ask
from workbench.data.tables.table import Floats, Table

_SHORTENED = r"^\s*\D?[0-9][0-9.,]*\s*[kKmM]\s*$"
# A few empty rewards are lost records. From this count and this share on, empty may mean 0.
_FEWEST_EMPTY, _LEAST_EMPTY_SHARE = 20, 1 / 3
_LEAVE_OUT = Answer("Leave those rows out", {"gaps": "skip"})


def settle_gaps(table: Table, at: int, rewards: Floats, gaps: str, for_verdict: bool) -> None:
    """Handle the empty `rewards` as the setting `gaps` says: "skip", "zero" or "auto".

    "zero" changes `rewards` in place. "auto" raises a `Question` if many are empty and may mean 0.
    """
    absent = np.isnan(rewards) & table.kept
    if gaps == "skip" or not absent.any():
        return
    if (shortened := absent & table.contains(at, _SHORTENED)).any():
        rows = table.name_rows(shortened, at)
        raise ask("gaps", f"a reward is shortened in {rows}. Write it in full.", _LEAVE_OUT)
    empty = absent & ~table.contains(at, r"\S")
    count = np.count_nonzero(empty)
    if gaps == "zero":
        rewards[empty] = 0.0
    elif count >= max(_FEWEST_EMPTY, _LEAST_EMPTY_SHARE * np.count_nonzero(table.kept)) and (
        for_verdict or not (rewards <= 0).any()
    ):
        raise ask(
            "gaps",
            f"{count:,} rows have an empty reward. What does empty mean?",
            Answer("A reward of 0", {"gaps": "zero"}),
            _LEAVE_OUT,
        )
