"""The questions that earn points: a number to work out, or a goal to reach with the sliders."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from workbench.base.declare import Spec, nearest, option, typed_numbers, value_of
from workbench.base.numerals import percent, short, significant
from workbench.features.lessons.expression import LessonExpression
from workbench.features.lessons.faults import LessonError
from workbench.features.lessons.prose import LiveNumber, Passage
from workbench.features.lessons.settings import NUMBER, Settings

MOST_QUESTIONS = 8
LONGEST_NUMBER = 40  # characters
_NUMBER_KEYS = ("answer", "tolerance", "unit", "sliders")
QUESTION_KEYS = ("goal", "points", *_NUMBER_KEYS)
_UNIT = value_of(forms="text")
_ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class QuestionText:
    """The title and the text of a graded question. The title is unique within its scene."""

    title: str
    line: int
    words: Passage
    source: str  # its words as the file has them


@dataclass(frozen=True, eq=False, kw_only=True)
class Question(QuestionText):
    """A question that earns points. It is the base class of `Goal` and `NumberQuestion`."""

    points: float


@dataclass(frozen=True, eq=False, kw_only=True)
class Goal(Question):
    """A question that asks for slider values which make the expression `test` true."""

    test: LessonExpression


@dataclass(frozen=True, eq=False, kw_only=True)
class NumberQuestion(Question):
    """A question that asks for a number. The right one is worked out from the student's run."""

    answer: LessonExpression | None  # the students' copy of a lesson may leave it out
    tolerance: float
    is_relative: bool  # whether the tolerance is a share of the answer
    unit: str
    sliders: Mapping[str, float]  # the slider values for the answer; others are at their start

    def number_in(self, typed: str) -> float | None:
        """Read what a student typed, with or without the unit. Return None if it is no number."""
        found = typed_numbers.number(typed.strip().removesuffix(self.unit)[:LONGEST_NUMBER])
        return None if isinstance(found, str) else float(found)

    def with_unit(self, text: str) -> str:
        """Return a number's text with the unit after it."""
        return f"{text.strip().removesuffix(self.unit).strip()} {self.unit}".strip()

    @property
    def tolerance_text(self) -> str:
        if self.is_relative:
            return percent(self.tolerance)
        return self.with_unit(significant(self.tolerance))

    def accepts(self, given: float, right: float) -> bool:
        """Tell whether a number is close enough to the right one."""
        allowed = self.tolerance * abs(right) if self.is_relative else self.tolerance
        return abs(given - right) <= allowed + _ROUNDING * abs(right)


class _Points(Spec):
    """The setting that both kinds of question have."""

    points: float = option(1, "What a right answer earns.", low=0, high=1000)


def read_question(
    text: QuestionText,
    table: Settings,
    known: Collection[str],
    stops: Mapping[str, Sequence[float]],
) -> Question:
    """Read a question's settings.

    Args:
        text: what it asks.
        table: its block of settings.
        known: the names that its expressions may use.
        stops: the values that each of the scene's sliders can take.
    """
    points = table.read(_Points, "goal", *_NUMBER_KEYS).points
    if test := table.expression("goal", known):
        for key in _NUMBER_KEYS:
            if key in table.data:
                raise table.fault(key, "is for a question that asks for a number, not for a goal")
        if not stops:
            raise table.fault("goal", "needs a slider in its scene")
        return Goal(**vars(text), points=points, test=test)
    tolerance, is_relative = _tolerance(table)
    return NumberQuestion(
        **vars(text),
        points=points,
        answer=table.expression("answer", known),
        tolerance=tolerance,
        is_relative=is_relative,
        unit=table.value("unit", _UNIT).strip() if "unit" in table.data else "",
        sliders=_positions(table.table("sliders"), stops),
    )


def _tolerance(table: Settings) -> tuple[float, bool]:
    """Return a question's tolerance, and whether it is a share of the answer."""
    if "tolerance" not in table.data:
        raise table.fault((), "a question needs a goal, or an answer with a tolerance")
    given = table.data["tolerance"]
    is_relative = isinstance(given, str) and given.strip().endswith("%")
    tolerance = typed_numbers.number(given) if is_relative else table.value("tolerance", NUMBER)
    if isinstance(tolerance, str) or tolerance < 0:
        raise table.fault("tolerance", 'must be 0 or more, such as 0.01, or a share such as "5%"')
    return tolerance, is_relative


def _positions(table: Settings, stops: Mapping[str, Sequence[float]]) -> dict[str, float]:
    positions = {}
    for name in table.data:
        if name not in stops:
            raise table.fault(name, f"is not one of the scene's sliders; {nearest(name, stops)}")
        value = positions[name] = float(table.value(name, NUMBER))
        if value not in stops[name]:
            closest = min(stops[name], key=lambda stop: abs(stop - value))
            raise table.fault(name, f"the slider does not stop there, but at {short(closest)}")
    return positions


def refuse_shown_answers(
    questions: Iterable[Question],
    shown: Iterable[LiveNumber],
    values: Mapping[str, LessonExpression],
    starts: Mapping[str, float],
) -> None:
    """Raise `LessonError` if the scene prints a question's answer before any slider is moved.

    Args:
        questions: the scene's questions.
        shown: the live numbers in its text.
        values: its named values.
        starts: its sliders' starting values.
    """

    def meaning(expression: LessonExpression) -> str:
        named = values.get(expression.text)
        return meaning(named) if named else "".join(expression.text.split()).replace("'", '"')

    lines = {meaning(live.expression): live.expression.line for live in shown}
    for one in questions:
        if not (isinstance(one, NumberQuestion) and one.sliders.items() <= starts.items()):
            continue
        if one.answer and (line := lines.get(meaning(one.answer))):
            reason = f"line {line} shows this answer, so a student could just copy it"
            raise LessonError(one.answer.line, reason)
