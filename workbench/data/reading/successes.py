"""Reading successes and rates, and checking them against their trials."""

import numpy as np

from workbench.base.declare import Answer, ask, nearest, refuse
from workbench.base.declare.errors import quoted
from workbench.base.declare.param import LONGEST_LIST
from workbench.data.proposing.counts import TOTALS_ADVICE
from workbench.data.tables import names
from workbench.data.tables.table import Flags, Floats, Table, is_whole, listed
from workbench.data.tables.vocabulary import words_in


def refuse_rows(
    table: Table, key: str, at: int, wrong: Flags, fault: str, advice: str = ""
) -> None:
    """Raise `InputError` about the setting `key` if the mask `wrong` marks any kept row.

    The message gives `fault`, quotes those rows of the column at `at`, and ends with `advice`.
    """
    wrong = wrong & table.kept
    if wrong.any():
        raise refuse(key, f"{fault} in {table.name_rows(wrong, at)}{advice}")


def check_given(table: Table, at: int, lacking: Flags) -> None:
    """Raise a `Question` if the mask `lacking` marks rows with no count in the column `at`.

    One such row can be much of an arm's evidence, so it is not dropped without a question.
    """
    lacking = lacking & table.kept
    rows = [*table.reading.skipped, *(np.flatnonzero(lacking) + table.first_row).tolist()]
    if lacking.any() and table.reading.skip_rows != "none":
        answer = sorted(rows) if len(rows) <= LONGEST_LIST else "none"
        raise ask(
            "skip_rows",
            f"{quoted(table.title(at))} is no number in {table.name_rows(lacking, at)}. "
            "Correct the file, with 0 where there were none, or leave that out.",
            Answer("Leave it out", {"skip_rows": answer}),
        )


def check_trials(table: Table, at: int, trials: Floats) -> None:
    """Raise `InputError` if a number of trials is negative or not whole."""
    refuse_rows(table, "trials", at, (trials < 0) | ~is_whole(trials), "is no count")


def check_successes(table: Table, at: int, successes: Floats, trials: Floats) -> None:
    """Raise `InputError` for impossible successes, such as more successes than trials.

    Successes may have fractions, as where a sale is shared out among advertisements.
    """
    fractions = ~is_whole(successes)
    advice = ""
    if table.names[at] in names.AMOUNTS:
        advice = f". {TOTALS_ADVICE}"
        refuse_rows(table, "reward", at, fractions, "is no count of successes", advice)
    refuse_rows(table, "reward", at, successes < 0, "counts successes, but is below 0")
    refuse_rows(table, "reward", at, successes > trials, "has more successes than trials", advice)
    if not (successes[table.kept] > 1).any():
        refuse_rows(table, "reward", at, fractions, "is a share, so give it as rate,")


def as_shares(table: Table, at: int, rates: Floats, percent: bool | str) -> Floats:
    """Return rates as fractions from 0 to 1, converting percentages.

    `percent` says whether rates without a % sign are percentages, or is "auto".
    """
    bare = table.kept & ~table.contains(at, "[%％]")
    if percent == "auto":
        by_name = any(word in table.names[at].casefold() for word in ("%", "percent", "pct"))
        percent = bool((rates[bare] > 1).any())
        shown = bare & (rates > (1 if percent else 0))
        if by_name != percent and shown.any():
            answers = [Answer("Percentages", {"percent": True})]
            if not percent:
                answers.append(Answer("Shares of 1", {"percent": False}))
            reason = f"is {quoted(table.title(at))} in percent? See {table.name_rows(shown, at)}."
            raise ask("percent", reason, *answers)
    shares = np.where(bare, rates / 100, rates) if percent else rates
    wrong = (shares < 0) | (shares > 1)
    refuse_rows(table, "rate", at, wrong, "is no share from 0 to 1, or to 100%,")
    return shares


def read_successes(table: Table, at: int, success: str) -> Floats:
    """Read a column of two words as 1 for `success` and 0 for the other."""
    words, places = words_in(table, at)
    if len(words) > 2:
        found = listed([quoted(word) for word in words])
        raise refuse("success", f"needs a column of two words, but it has {found}")
    if names.folded(success) not in words:
        raise refuse("success", f"no reward is {quoted(success)}; {nearest(success, words)}")
    return np.where(np.isnan(places), np.nan, places == words.index(names.folded(success)))
