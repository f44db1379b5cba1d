"""Reads recorded choices from a file or a table, and asks where it leaves a doubt."""

import os
import unicodedata
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from workbench.base.declare import Answer, ask, refuse, value_of
from workbench.base.declare.errors import quoted
from workbench.base.declare.keywords import check_keys
from workbench.data.proposing.outcomes import check_no_words
from workbench.data.reading.successes import read_successes, refuse_rows
from workbench.data.summary_rows.settle import settle_rows
from workbench.data.tables import decimals
from workbench.data.tables.names import folded
from workbench.data.tables.numbers import is_missing
from workbench.data.tables.table import Flags, Floats, Labels, Table, listed
from workbench.engine.pulls import Pulls
from workbench.features.fitting.plays import Play
from workbench.testbeds.data import Data

READING_KEYS = (
    *("missing", "gaps", "success", "skip_rows", "sheet", "hidden_rows"),
    *("encoding", "separator", "decimal", "header", "transpose"),
)
EVERYONE = "all"  # the subject's name where there is no column of subjects


@dataclass(frozen=True)
class Recorded:
    """The choices of a file."""

    arms: tuple[str, ...]
    plays: dict[str, Play]  # by subject, in the order of the file
    rewards: Floats  # all of them
    notes: tuple[str, ...]  # what was left out


def read_choices(source: Any, columns: dict[str, str | None], keys: dict[str, Any]) -> Recorded:
    """Read a file or a table. `columns` has the keys arm, reward, subject and block.

    `keys` are those of `READING_KEYS`, which mean what they do for the `data` testbed.
    """
    check_keys(keys, (*columns, "lapse", "bounds", "noise_sd", *READING_KEYS))
    given = {key: name for key, name in columns.items() if name or key in ("arm", "reward")}
    named = {key: value_of(forms="text").checked(key, name) for key, name in given.items()}
    is_file = isinstance(source, str | os.PathLike)
    origin: dict[str, Any] = {"file": os.fspath(source)} if is_file else {"table": source}
    data = Data(arm=named["arm"], reward=named["reward"], **origin, **keys)
    reading = data.reading()
    codes = reading.missing or ()
    if codes:
        reading = replace(reading, missing=tuple(filter(_is_never_a_reward, codes)))
    table = Table(reading, tuple(named.values()))
    used: dict[str, int] = {}
    for key, name in named.items():
        (at,) = table.find(key, [name])
        if other := next((one for one in used if used[one] == at), None):
            raise refuse(key, f"is the same column as {other}")
        used[key] = at
    return _read(table, used, data, codes)


def _is_never_a_reward(code: str) -> bool:
    """Tell whether a code for a missed trial is a word or a number like 99, unlike 0 and -1."""
    return isinstance(gist := _gist(code), str) or gist in decimals.CODES


def _read(table: Table, used: dict[str, int], data: Data, codes: tuple[str, ...]) -> Recorded:
    arms = table.labels("arm", used["arm"])
    rewards = _rewards(table, used["reward"], data.success)
    settle_rows(table, [used["reward"]], rewards[None], used["arm"], arms)
    table.leave_out(_is_empty(arms, codes), "no choice", used["arm"])
    if not table.kept.any():
        raise refuse("arm", "no row has a choice")
    if data.gaps == "zero":
        rewards[~table.contains(used["reward"], r"\S")] = 0.0
    if table.reading.missing is None:
        _check_for_missed_trials(table, arms, rewards)
    _settle_gaps(table, used["reward"], rewards, data.gaps)
    decimals.check_size(table, used["reward"], rewards)
    subjects, blocks = (_groups(table, key, used.get(key)) for key in ("subject", "block"))
    arms, rewards = arms.of(table.kept), rewards[table.kept]
    _check_arms(arms.names, table.notes)
    _note_coded_rewards(table, rewards, codes)
    by_subject = np.argsort(subjects.codes, kind="stable")
    everyones = np.split(by_subject, np.cumsum(np.bincount(subjects.codes))[:-1])
    plays: dict[str, Play] = {}
    for rows in sorted(everyones, key=lambda rows: int(rows[0])):
        pieces = np.split(rows, np.flatnonzero(np.diff(blocks.codes[rows])) + 1)
        play = [Pulls(arms.codes[piece].astype(np.int64), rewards[piece]) for piece in pieces]
        plays[subjects.names[subjects.codes[rows[0]]]] = play
    return Recorded(arms.names, plays, rewards, tuple(table.notes))


def _rewards(table: Table, at: int, success: str | None) -> Floats:
    rewards: Floats = decimals.numbers(table, [at])[0]
    if success is not None:
        rewards = read_successes(table, at, success)
    elif np.isnan(rewards[table.kept]).any():
        check_no_words(table, at)
    decimals.drop_missing(table, rewards)
    decimals.check_codes(table, rewards)
    return rewards


def _gist(label: str) -> str | float:
    """Return what a label has in common with other spellings of it, such as 1.0 with 1."""
    plain = unicodedata.normalize("NFKC", label)
    try:
        return float(plain.replace(",", "."))
    except ValueError:
        return folded(plain).rstrip(".")


def _is_empty(labels: Labels, codes: tuple[str, ...] = ()) -> Flags:
    """Tell which rows have no label, or one of the user's `codes` for that."""
    gists = set(map(_gist, codes))
    return np.array([is_missing(name) or _gist(name) in gists for name in labels.names])[
        labels.codes
    ]


_WORDS_FOR_MISSED = {
    *map(folded, ("miss", "missed", "missing", "timeout", "time out", "too slow", "too late")),
    *map(folded, ("no response", "no answer", "no choice", "nr", "skip", "skipped", "omission")),
    *(-1.0, *decimals.CODES),
}


def _check_for_missed_trials(table: Table, arms: Labels, rewards: Floats) -> None:
    """Ask about an arm that may be a code for no choice: it never paid, or is named like one."""
    for code, name in enumerate(arms.names):
        paid = rewards[(arms.codes == code) & table.kept]
        known = np.unique(decimals.without_gaps(paid))
        is_suspect = len(known) == 1 and _gist(name) in _WORDS_FOR_MISSED
        if len(paid) and (is_suspect or not len(known)) and not np.isnan(rewards).all():
            raise ask(
                "missing",
                f"the choice {quoted(name)} may stand for a missed trial. What is it?",
                Answer("A missed trial", {"missing": [name]}),
                Answer("An arm", {"missing": "none"}),
            )


def _settle_gaps(table: Table, at: int, rewards: Floats, gaps: str) -> None:
    """Settle choices without a reward. Later choices rest on them, so the user is asked."""
    absent = np.isnan(rewards) & table.kept
    if gaps == "zero":
        refuse_rows(table, "reward", at, absent, "is no number")
    elif (absent == table.kept).all():
        raise refuse("reward", "no row has a usable reward: a number, or TRUE or FALSE")
    elif gaps == "skip":
        table.leave_out(absent, "no usable reward", at)
    elif absent.any():
        answers = [Answer("Leave those rows out", {"gaps": "skip"})]
        if not table.contains(at, r"\S")[absent].any():
            answers.insert(0, Answer("It paid 0", {"gaps": "zero"}))
        reason = f"a choice has no reward in {table.name_rows(absent, at)}. What does that mean?"
        raise ask("gaps", reason, *answers)


def _groups(table: Table, key: str, at: int | None) -> Labels:
    """Return the subject or the block of each kept row. Without its column, all have the same."""
    if at is None:
        return Labels((EVERYONE,), np.zeros(np.count_nonzero(table.kept), np.int64))
    labels = table.labels(key, at)
    is_blank = np.array([not name for name in labels.names])[labels.codes]
    refuse_rows(table, key, at, is_blank, "is not given", f"; fill in the {key} of every row")
    return labels.of(table.kept)


def _note_coded_rewards(table: Table, rewards: Floats, codes: tuple[str, ...]) -> None:
    for code in codes:
        if isinstance(number := _gist(code), float) and number in rewards:
            table.notes.append(f"{quoted(code)} marks a missed choice, but as a reward it counts.")


def _check_arms(names: tuple[str, ...], notes: list[str]) -> None:
    if len(names) < 2:
        reason = f"every choice is {quoted(names[0])}; a fit needs at least two arms"
        raise refuse("arm", ". ".join([reason, *(note.rstrip(".") for note in notes)]))
    times = Counter(map(_gist, names))
    if alike := [quoted(name) for name in names if times[_gist(name)] > 1]:
        reason = f"{listed(alike)} look like spellings of the same arm; write each arm in one way"
        raise refuse("arm", reason)
