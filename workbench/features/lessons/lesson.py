"""What a lesson is, once its file has been read."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from workbench.base.declare import Spec, option, refuse
from workbench.base.numerals import percent, rounded, significant
from workbench.features.lessons.drawing import LessonDrawing
from workbench.features.lessons.experiment_template import ExperimentTemplate
from workbench.features.lessons.expression import LessonExpression
from workbench.features.lessons.prose import LiveNumber, Passage, Prose, passages
from workbench.features.lessons.questions import Question
from workbench.features.lessons.settings import check_span, flag, span, words
from workbench.features.lessons.wording import Wording
from workbench.features.stage.diagrams.algorithm import AlgorithmLine
from workbench.figures.scale import Span
from workbench.figures.subject import Options

STAGE, GAME, BY_HAND = "stage", "game", "by-hand"
PLAYED = (STAGE, GAME, BY_HAND)  # the interactive panels that a scene can show
LOOP, FLYWHEEL = DIAGRAMS = "loop", "flywheel"
SIZES = ("runs", "steps")  # expressions can use these two sizes of the experiment
MOST_STOPS = 10_000


class SceneSlider(Spec):
    """A number that the student can change, and that the scene's expressions can use."""

    label: str = words("What the student sees beside it.")
    start: float = option(None, "Its first value.")
    range: Span = span("Its lowest and its highest value.")
    step: float | None = option(
        None, "The gap between two stops.", unset="a hundredth of its range"
    )
    log: bool = flag("Whether its scale is logarithmic.")
    percent: bool = flag("Whether its value is shown as a percentage.")

    def check(self) -> None:
        check_span(self.range, self.log)
        low, high = self.range
        if not low <= self.start <= high:
            raise refuse("start", "must lie within the range")
        if not self.log and self.step is not None and self.step < (high - low) / MOST_STOPS:
            raise refuse("step", f"must be above 0, and give at most {MOST_STOPS:,} stops")

    def stops(self) -> list[float]:
        """Return the slider's possible values in order: round numbers, both ends and the start."""
        low, high = self.range
        if self.log:
            values = [rounded(low * (high / low) ** (at / 80), 2) for at in range(81)]
        else:
            step = self.step or (high - low) / 100
            count = math.floor((high - low) / step + 1e-9)
            values = [rounded(low + at * step, 12) for at in range(count + 1)]
        if self.step is not None and self.step.is_integer() and low.is_integer():
            values = [float(round(value)) for value in values]
        inside = {value for value in values if low < value < high}
        return sorted(inside | {low, self.start, high})

    def text(self, value: float) -> str:
        """Format a value of the slider for the student to read."""
        return percent(value) if self.percent else significant(value)


@dataclass(frozen=True, eq=False)
class AnswerChoice:
    """One of the answers that a student can predict."""

    source: str  # its words as the file has them
    words: Passage
    is_marked: bool  # whether the file marks it as right
    condition: LessonExpression | None  # if there is one, the run decides whether this is right
    reply: Passage  # shown to a student who chose it


@dataclass(frozen=True, eq=False, kw_only=True)
class Scene:
    """One page of a lesson. The student predicts, runs the experiment, and reads what happened."""

    title: str
    line: int
    opening: Prose
    question: Passage | None  # answered before the run
    choices: tuple[AnswerChoice, ...]
    sketch: str  # the name of the curve to sketch
    reveal: Prose
    reflection: Passage | None  # a question that is answered in words, after the run
    questions: tuple[str, str]  # the text of Predict and Explain, which identifies stored answers
    graded: tuple[Question, ...]  # the questions that earn points, asked after the run
    wording: Wording = field(default_factory=Wording)
    template: ExperimentTemplate | None
    same_luck: bool  # every student gets the file's seed
    show: tuple[str, ...]
    before: tuple[str, ...]  # shown until the run, in place of empty axes
    picture: Path | None  # shown until the run, or always if the scene shows nothing else
    given: tuple[str, ...]  # curves that are drawn before the run too
    y_range: tuple[float, float] | None  # the ends of the first plot's y axis
    view: Options
    watch: str
    run: int | str  # the watched run: its number from 1, or a rank such as "best"
    from_step: int  # the step that the stage starts from
    step: LessonExpression | None
    diagram: str  # one of `DIAGRAMS`, which is drawn in place of the stage, or ""
    algorithm: tuple[AlgorithmLine, ...]  # in a box beside the stage
    pulls: tuple[tuple[int, float], ...]  # the by-hand mode's first arms (from 1) and rewards
    sliders: Mapping[str, SceneSlider]
    values: Mapping[str, LessonExpression]
    drawings: Mapping[str, LessonDrawing]
    checks: tuple[LessonExpression, ...]
    lines: Mapping[str, int]  # the line of each setting, for errors
    warnings: tuple[str, ...] = ()  # likely mistakes in its Markdown, which fail the lesson's check
    origin: str = ""  # for an included scene, the prefix of its errors: "line 3: in a.md, "

    @property
    def waits(self) -> bool:
        """Whether the scene hides its results until Run is pressed."""
        return bool(self.reveal)

    @property
    def is_game(self) -> bool:
        """Whether the scene shows a game that the student plays."""
        return self.show[:1] == (GAME,)

    @property
    def has_experiment(self) -> bool:
        """Whether the scene has a complete experiment, which can be simulated."""
        return self.template is not None and self.template.is_complete

    @property
    def starts(self) -> dict[str, float]:
        """The starting value of each slider, by name."""
        return {name: slider.start for name, slider in self.sliders.items()}

    def position(self, moved: Mapping[str, float]) -> dict[str, float]:
        """Return each slider's value from `moved`, or its start if that is missing or invalid."""
        return {
            name: moved[name] if name in moved and moved[name] in slider.stops() else slider.start
            for name, slider in self.sliders.items()
        }

    def position_text(self, position: Mapping[str, float]) -> str:
        """Format the values of some sliders as text, such as "ε = 0.1, c = 2"."""
        pairs = ((one, position[name]) for name, one in self.sliders.items() if name in position)
        return ", ".join(f"{slider.label} = {slider.text(value)}" for slider, value in pairs)

    @property
    def files(self) -> list[Path]:
        """The pictures and data files that the scene reads."""
        pictures = [self.picture] if self.picture else []
        return [*pictures, *(self.template.files if self.template else ())]

    def passages_before(self) -> list[Passage]:
        """Return the passages that the student sees before the run."""
        asked = [self.question] if self.question else []
        return [*passages(self.opening), *asked, *(choice.words for choice in self.choices)]

    def passages_after(self) -> list[Passage]:
        """Return the passages that appear after the run."""
        asked = [question.words for question in self.graded]
        asked += [self.reflection] if self.reflection else []
        return [*(choice.reply for choice in self.choices), *passages(self.reveal), *asked]

    def all_passages(self) -> list[Passage]:
        return [*self.passages_before(), *self.passages_after()]

    def live_numbers(self) -> list[LiveNumber]:
        """Return the live numbers in all of the scene's text."""
        return [live for passage in self.all_passages() for live in passage.live_numbers()]


@dataclass(frozen=True, eq=False, kw_only=True)
class Lesson:
    """A sequence of scenes, read from one Markdown file."""

    path: Path
    title: str
    summary: str
    chapter: str
    cover: LessonDrawing | None
    wording: Wording
    scenes: tuple[Scene, ...]
    files: tuple[Path, ...]  # the pictures, data and other lessons that it reads from its folder

    @property
    def name(self) -> str:
        return name_of(self.path)


def name_of(path: Path) -> str:
    """Return a lesson's name: its file's name without number and suffix, as in "greedy"."""
    return re.sub(r"^\d+-(?=.)", "", path.stem)
