"""What a sheet's columns are for: a log's arm and reward, a table's arms, or neither."""

import re
from collections import Counter

from workbench.datafiles.header import folded
from workbench.datafiles.numbers import is_missing, is_reward
from workbench.datafiles.sheet import Sheet
from workbench.declare import nearest, refuse
from workbench.declare.errors import quoted

SUMMARY = re.compile(r"((grand )?totals?|sum|summe|gesamt|mean|average|overall):?")
_COUNTER = re.compile(
    r"|t|#|no\.?|unnamed.*|user|userid|visitor"
    r"|(.*[ _])?(time|timestamp|date|datetime|day|week|step|round|trial|index|row|id)( ?\(.*\))?"
)
_DATE = re.compile(r"\d+[-/.]\d+[-/.]\d+.*|\d+:\d\d.*")
_ARM_WORDS = (
    *("arm", "variant", "variation", "version", "action", "item", "group", "treatment"),
    *("choice", "ad", "machine", "option"),
)
_REWARD_WORDS = (
    *("reward", "click", "conver", "retention", "success", "outcome", "revenue", "payoff"),
    "payout",
)
_ARM_NAME = re.compile(f"({'|'.join(_ARM_WORDS)})[ _]?(id|index|no|number)?")


def find_columns(sheet: Sheet, key: str, wanted: tuple[str, ...]) -> list[int]:
    """The positions of columns given by name, or else by number. `key` is the setting at fault."""
    names = [folded(name) for name in sheet.names]
    times, positions = Counter(names), {name: at for at, name in enumerate(names)}

    def find(written: str) -> int:
        name = folded(written)
        if times[name] > 1:
            raise refuse(key, f"{times[name]} columns are named {quoted(written)}; give its number")
        if name in positions:
            return positions[name]
        if name.isdecimal() and 1 <= int(name) <= len(names):
            return int(name) - 1
        hint = nearest(name, filter(None, sheet.names))[:300]
        if not sheet.has_header:
            hint = f"it has no header, so give a number from 1 to {len(names):,}"
        raise refuse(key, f"the file has no column {quoted(written)}; {hint}")

    return [find(written) for written in wanted]


def reward_columns(sheet: Sheet) -> list[int]:
    """The columns of numbers, but for those that count, date or sum up the rows."""
    everything = range(len(sheet.names))
    numeric = [at for at in everything if _is_numeric(sheet, at) and not _is_counter(sheet, at)]
    return [at for at in numeric if not SUMMARY.fullmatch(folded(sheet.names[at]))] or numeric


def propose(sheet: Sheet) -> tuple[str, str] | None:
    """The likely arm and reward columns of a log; None if the file looks like a table."""
    arm = _arm_column(sheet)
    rewards = [at for at in reward_columns(sheet) if at != arm]
    if arm is None or not rewards:
        return None
    reward = (_hinted(sheet, _REWARD_WORDS, rewards) or rewards)[0]
    return _reference(sheet, arm), _reference(sheet, reward)


def lists_means(sheet: Sheet) -> bool:
    """Whether the file is one column of means, as courses hand them out."""
    if len(sheet.names) > 1:
        return False
    return not sheet.has_header or folded(sheet.names[0]) in ("mean", "means")


def filled(sheet: Sheet, position: int) -> list[str]:
    """A column's cells in the sample that hold something."""
    return [row[position] for row in sheet.sample if not is_missing(row[position])]


def _reference(sheet: Sheet, position: int) -> str:
    """A column's name, or its number where the name would not find it."""
    name = sheet.names[position]
    unique = [folded(other) for other in sheet.names].count(folded(name)) == 1
    return " ".join(name.split()) if name and unique else str(position + 1)


def _arm_column(sheet: Sheet) -> int | None:
    everything = range(len(sheet.names))
    named = [at for at in everything if _ARM_NAME.fullmatch(folded(sheet.names[at]))]
    labelled = [at for at in everything if _holds_labels(sheet, at)]
    likely = named or _hinted(sheet, _ARM_WORDS, labelled) or labelled
    if likely:
        return likely[0]
    return 0 if not sheet.has_header and _numbers_arms(sheet) else None


def _numbers_arms(sheet: Sheet) -> bool:
    """Whether the first column holds a few whole numbers, and the second a click."""
    if len(sheet.names) < 2:
        return False
    arms, clicks = filled(sheet, 0), set(filled(sheet, 1))
    repeat = 2 < len(set(arms)) < len(arms)
    return repeat and all(map(str.isdecimal, arms)) and clicks <= {"0", "1", "-1"}


def _hinted(sheet: Sheet, words: tuple[str, ...], among: list[int]) -> list[int]:
    """The columns with a word in their name that starts as one of these does, the best first."""
    names = {at: " " + folded(sheet.names[at]).replace("_", " ") for at in among}
    return [at for word in words for at, name in names.items() if f" {word}" in name]


def _is_numeric(sheet: Sheet, position: int) -> bool:
    cells = filled(sheet, position)
    return 2 * sum(map(is_reward, cells)) > len(cells)


def _has_counter_name(sheet: Sheet, position: int) -> bool:
    return _COUNTER.fullmatch(folded(sheet.names[position])) is not None


def _is_counter(sheet: Sheet, position: int) -> bool:
    """Whether a column of numbers only numbers or times the rows."""
    named = _has_counter_name(sheet, position)
    if not named and position > 0:
        return False
    cells = filled(sheet, position)
    numbers = [float(cell) for cell in cells if cell.isdecimal()]
    counts_up = len(numbers) == len(cells) and numbers == sorted(set(numbers))
    if not named:
        return counts_up and len(cells) >= 10 and len(sheet.names) > 1
    if folded(sheet.names[position]).endswith(("id", "timestamp", "date")):
        return True
    # A column of rewards may lack a name too, or have one such as "time".
    return counts_up or (position == 0 and len(set(cells)) > 2)


def _holds_labels(sheet: Sheet, position: int) -> bool:
    """Whether a column has a few texts that repeat, unlike dates, identifiers and remarks."""
    cells = filled(sheet, position)
    return (
        2 * len(cells) > len(sheet.sample)
        and 1 < len(set(cells)) < len(cells)
        and not _is_numeric(sheet, position)
        and not _DATE.fullmatch(cells[0])
        and not (sheet.names[position] and _has_counter_name(sheet, position))
    )
