"""The fixed words of a lesson's scenes and of its hand-in, which a lesson can translate."""

import re
from dataclasses import asdict, dataclass
from typing import Self

from workbench.base.declare import value_of
from workbench.features.lessons.settings import Settings

LONGEST_WORDS = 150
_BLANK = re.compile(r"\{+(\w+)\}+")  # {name}, or {{name}} as in a lesson's text
_LINE = value_of(forms="text")


@dataclass(frozen=True)
class Wording:
    """The fixed texts of a lesson, in English by default. Each field is a key of its `[words]`."""

    # Headings and buttons
    scene: str = "Scene {number} of {count}"
    predict: str = "Predict"
    reveal: str = "What happened"
    explain: str = "In your own words"
    run: str = "Run"
    run_anyway: str = "Run without predicting"
    skip: str = "Skip to the end"
    skip_game: str = "Skip the game"
    again: str = "Try again"
    back: str = "Back"
    next: str = "Next"
    finish: str = "Finish"
    # Hints
    simulating: str = "Simulating…"
    not_yet: str = "The run will appear here"
    how_to_sketch: str = "Drag to sketch, or press Tab and use the arrow keys"
    how_to_explain: str = "Your answer goes into your hand-in."
    game_skipped: str = "The game was skipped. You can still play it, by mouse or number keys."
    # Verdicts
    right: str = "As you predicted."
    wrong: str = "Not what you predicted."
    sketch: str = "your sketch"
    right_shape: str = "Your sketch has the right shape."
    wrong_height: str = "Your sketch goes the right way, but runs too high or too low."
    wrong_turn: str = "Your sketch turns as the curve does, but at another place."
    wrong_shape: str = "The curve has another shape than your sketch."
    game: str = "You earned {reward}, with a regret of {regret}, by pull {pulls}."
    # Questions
    points: str = "Points: {points}"
    within: str = "to within {tolerance}"
    within_share: str = "to within {tolerance} of the right value"
    name_first: str = "Type your name above before you answer, since it changes your numbers."
    use: str = "Use as my answer"
    answer: str = "Your answer: {answer}"
    reached: str = "Goal reached."
    not_reached: str = "Goal not reached."
    unanswered: str = "Not answered."
    # The hand-in
    student_number: str = "Student number: {number}"
    answered: str = "{number} of {count} questions answered"
    missing: str = "Not answered: {questions}"
    not_run: str = "Not run."
    not_moved: str = "{slider} was not moved. The numbers are for its starting value, {value}."
    attempt: str = "This was attempt {number}."
    page: str = "Page {number} of {count}"
    # What the class thought
    took_part: str = "{number} of {count} answered"
    median: str = "median sketch"

    @classmethod
    def read(cls, table: Settings) -> Self:
        """Read a lesson's `[words]`. The words that it leaves out stay English."""
        usual = asdict(cls())
        table.allow(*usual)
        own = {key: table.value(key, _LINE) for key in table.data}
        for key, words in own.items():
            if not 0 < len(words.strip()) <= LONGEST_WORDS:
                raise table.fault(key, f"must have from 1 to {LONGEST_WORDS} characters")
            if set(_BLANK.findall(words)) != set(_BLANK.findall(usual[key])):
                raise table.fault(key, f'needs the same names in braces as "{usual[key]}"')
        return cls(**own)


def filled(words: str, **blanks: object) -> str:
    """Replace each {name} in a text of `Wording` with the keyword argument of that name."""
    return _BLANK.sub(lambda found: str(blanks[found[1]]), words)
