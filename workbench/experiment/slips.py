"""Detects and explains common mistakes in experiment files that were typed or pasted by hand."""

import re

from workbench.base.declare import InputError
from workbench.base.declare.errors import lookalike, quoted
from workbench.base.declare.param import LONGEST_LIST
from workbench.base.declare.typed_numbers import advice, numbers
from workbench.experiment.text import STRING_OR_COMMENT

_LIST_OF_NUMBERS = re.compile(r"\[[-+\d\s.,eE]*\]")
_COMMA_IN_NUMBER = re.compile(r"(?<![\d.])-?\d[\d.]*(,\d[\d.]*)+")
_VALUE = re.compile(r"[^\s=\[\]{}]+")


def hint_at(text: str, reason: str) -> str:
    """Return a hint to add to the TOML parser's error message `reason`, or an empty text."""
    place = re.search(r"line (\d+)(?:, column (\d+))?", reason)
    if place is None:
        return ""
    line = text.split("\n")[int(place[1]) - 1]
    column = int(place[2] or 1) - 1
    if hint := lookalike(line[column : column + 1]):
        return hint
    if line.lstrip().startswith("```"):
        return "; delete the lines with ```, which were copied with the text"
    if "\\" in line and re.search("hex|escape|Unescaped|Unicode", reason):
        return "; write a file's path with / in place of \\"
    # Inside braces, the parser takes what follows a comma for a key, and stops after it.
    words = (one[0].rstrip(",") for one in _VALUE.finditer(line) if one.start() <= column)
    word = ["", *words][-1]
    if _COMMA_IN_NUMBER.fullmatch(word):
        return f"; the number {word} cannot have a comma in it{advice(word)}"
    if re.fullmatch(r"[\d.]+%", word):
        return f"; write {word} as a share, such as 0.05 for 5%"
    if word.lower() in ("true", "false") and not word.islower():
        return f"; write {word.lower()} in small letters"
    return ""


def check_lists(text: str) -> None:
    """Raise `InputError` if the TOML has a list whose commas may be parts of numbers.

    Examples are [0,8, 0,5] and [1,200, 1,500], which TOML would read as four numbers each.
    """
    code = STRING_OR_COMMENT.sub(lambda found: "\n" * found[0].count("\n"), text)
    for found in _LIST_OF_NUMBERS.finditer(code):
        listed = found[0]
        if listed.count(",") > LONGEST_LIST:  # it will be refused for its length
            continue
        doubtful = [one[0] for one in _COMMA_IN_NUMBER.finditer(listed)]
        # Saving may have added a value to a list that was typed as [0,1], which gives [0,1, 2].
        if not doubtful or (len(doubtful) == 1 and re.fullmatch(r"-?\d+,\d\d?", doubtful[0])):
            continue
        if len(numbers(listed, fewest=2)) != len(re.findall(r"[^\s,\[\]]+", listed)):
            line = code.count("\n", 0, found.start()) + 1
            raise InputError(
                f"line {line}: in {quoted(' '.join(listed.split()))}, a comma could be a part of "
                f"a number or stand between two{advice(doubtful[0])}"
            )
