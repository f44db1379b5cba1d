"""Drawing the text of a row: its heading and legend, the arms' names, and each phase's numbers."""

import math

import numpy as np

from workbench.base.numerals import rough
from workbench.features.stage.drawing.layout import (
    HEADER,
    LABELS,
    LINE,
    MARGIN,
    SMALL,
    TEXT,
    TINY,
    RowLayout,
)
from workbench.features.stage.drawing.machines import COIN
from workbench.features.stage.drawing.pose import CHOOSE, LEARN, REWARD, Pose
from workbench.features.stage.drawing.shapes import draw_diamonds, draw_pointer
from workbench.features.stage.spoken import latest_in_words
from workbench.features.stage.state import RowStyle, StageRow, StageState
from workbench.figures.canvas import Box, Canvas, Font, Pen
from workbench.figures.theme import arm_colours

_PHASE_NAMES = ("choose", "reward", "learn")
_NAME = Font(13, bold=True)
_TOTAL, _COUNT = Font(12, bold=True, tabular=True), Font(10, tabular=True)
_GAP = 16  # between phases
_TOTALS_ROOM = 205.0  # kept free even while the numbers are short, so that nothing jumps


def draw_heading(
    canvas: Canvas,
    state: StageState,
    row: StageRow,
    at: RowLayout,
    pose: Pose,
    colour: str,
    truth: bool,
) -> None:
    """Draw the agent's name, as much of the legend as fits, and the totals."""
    theme, y = canvas.theme, at.top + HEADER / 2
    totals = []
    if at.top == 0 and state.step:
        totals.append(("step", f"{state.step:,}"))
    if state.step and row.style is not RowStyle.HIDDEN:
        if row.world:
            totals.append(("episode", f"{row.world.episode:,}"))
        if not math.isnan(pose.known.earned):
            totals.append(("earned", rough(pose.known.earned, whole_from=1000)))
        if truth and not math.isnan(pose.known.regret):
            totals.append(("regret", rough(pose.known.regret, whole_from=1000)))
    right = at.width - MARGIN
    for name, value in reversed(totals):
        canvas.text(right, y, value, theme.ink, _TOTAL, anchor=1)
        right -= canvas.ruler.width(value, _TOTAL) + 5
        canvas.text(right, y, name, theme.muted, SMALL, anchor=1)
        right -= canvas.ruler.width(name, SMALL) + 14
    canvas.box(Box(MARGIN, y - 5, 10, 10), 3, colour)
    name = canvas.ruler.cut_middle(row.name, right - MARGIN - 16, _NAME)
    canvas.text(MARGIN + 16, y, name, theme.ink, _NAME)
    left = MARGIN + 16 + canvas.ruler.width(name, _NAME) + 22
    for mark, meaning in _keys(state, row, truth):
        width = canvas.ruler.width(meaning, SMALL)
        if left + 16 + width > min(right, at.width - _TOTALS_ROOM):
            break
        is_paid = row.agent_index is None and mark in ("coin", "dots")
        _draw_key(canvas, mark, left + 5, y, COIN if is_paid else colour)
        canvas.text(left + 15, y, meaning, theme.muted, SMALL)
        left += 15 + width + 14


def _keys(state: StageState, row: StageRow, truth: bool) -> list[tuple[str, str]]:
    """Return a row's legend as pairs of symbol and meaning, such as ("dot", "estimate")."""
    if row.style is RowStyle.HIDDEN:
        return [("bar", "pulls; its rewards are hidden until the end")]
    if row.style is RowStyle.BRIEF:
        return []
    keys = {
        RowStyle.VALUES: [("dot", "estimate")],
        RowStyle.BOUNDS: [("dot", "estimate"), ("cap", "plus bonus")],
        RowStyle.POSTERIORS: [("curve", "posterior"), ("pointer", row.score_name.lower())],
        RowStyle.CHANCES: [("bar", "chance of a pull")],
        RowStyle.NUMBERS: [("number", row.score_name.lower()), ("ring", "estimate")],
        RowStyle.MEANS: [("ring", "mean so far")],
    }[row.style]
    if row.style is RowStyle.CHANCES and row.after.posterior is not None:
        keys.append(("curve", "posterior"))
    if row.style is RowStyle.CHANCES and not math.isnan(row.after.estimates[0]):
        keys.append(("dot", "estimate"))
    if truth and not np.isnan(state.truth).all():
        keys.append(("diamond", "optimal value" if row.world else "true mean"))
    if not (state.has_machines(row) or row.world):
        keys.append(("coin", "wins, losses") if state.coins else ("dots", "rewards"))
    if row.late or row.after.waiting.any():
        keys.append(("waiting", "on their way"))
    return [(mark, meaning) for mark, meaning in keys if meaning]


def _draw_key(canvas: Canvas, mark: str, x: float, y: float, colour: str) -> None:
    theme = canvas.theme
    match mark:
        case "dot":
            canvas.discs([(x, y)], 3.8, colour)
        case "ring":
            canvas.discs([(x, y)], 3.4, theme.paper, colour, 1.8)
        case "waiting":
            canvas.discs([(x, y)], 2.5, theme.paper, colour)
        case "cap":
            canvas.line((x, y - 4), (x, y + 5), Pen(theme.faded(colour, 0.3), 1.6, cap="round"))
            canvas.line((x - 4, y - 4), (x + 4, y - 4), Pen(colour, 2.0, cap="round"))
        case "curve":
            canvas.oval(Box(x - 3, y - 6, 6, 12), theme.faded(colour, 0.8), colour, 1.2)
        case "pointer":
            draw_pointer(canvas, x + 4, y, 4, colour)
        case "bar":
            canvas.box(Box(x - 3, y - 5, 6, 10), 1.5, colour, opacity=0.85)
        case "diamond":
            draw_diamonds(canvas, [(x, y)], 4, theme.ink)
        case "coin":
            canvas.discs([(x - 3, y + 2)], 3, theme.faded(colour, 0.15))
            canvas.discs([(x + 3, y - 2)], 3, theme.faded(theme.ink, 0.75))
        case "number":
            canvas.text(x, y, "#", colour, SMALL, anchor=0.5)
        case _:
            dots = [(x - 2, y - 2.5), (x + 2.5, y), (x - 2, y + 2.5)]
            canvas.discs(dots, 1.9, theme.faded(colour, 0.42))


def draw_labels(canvas: Canvas, state: StageState, at: RowLayout, pose: Pose) -> None:
    """Write each arm's name and how often it has been pulled, as far as there is room."""
    theme, y = canvas.theme, at.floor + LABELS / 2 + 3
    width_of = canvas.ruler.width
    pixels = SMALL.pixels if at.column > 26 else 9
    inks = arm_colours(state.names, range(2), theme) if state.tie_game else [theme.ink] * at.count
    bold = Font(pixels, bold=True)
    counts = []  # written last, since each change of font takes time
    for place, (name, pulls) in enumerate(zip(state.names, pose.known.pulls.tolist(), strict=True)):
        middle = at.edge(place) + at.column / 2
        count = f" ×{pulls:,.0f}" if pulls else ""
        font = bold
        if width_of(name, font) + width_of(count, _COUNT) > at.column - 6:
            font = Font(min(pixels, 10), bold=len(name) < 4)
            count = count if len(name) >= 4 else count.strip()
        if width_of(name[:6], font) + width_of(count, _COUNT) > at.column - 4:
            count = ""
        count_width = width_of(count, _COUNT)
        if len(name) >= 4:
            name = canvas.ruler.cut_middle(name, at.column - 6 - count_width, font)
        between = middle + (width_of(name, font) - count_width) / 2
        canvas.text(between, y, name, inks[place], font, anchor=1)
        if count:
            counts.append((between, count))
    for x, count in counts:
        canvas.text(x, y, count, theme.muted, _COUNT)


def _phases_width(canvas: Canvas, row: StageRow, phases: list[int], font: Font) -> float:
    bold = Font(font.pixels, bold=True)
    widths = (
        canvas.ruler.width(_PHASE_NAMES[phase], bold)
        + 6
        + canvas.ruler.width(row.lines[phase], font)
        for phase in phases
    )
    return sum(widths) + _GAP * (len(phases) - 1) + (18 if row.coin is not None else 0)


def _favourite(state: StageState, row: StageRow, pose: Pose) -> str:
    """Return a one-line summary of a row, to show when the pulls are too fast to follow."""
    if row.world:
        return latest_in_words(row.world)
    if state.context:
        return "Each step has its own means"
    place = int(pose.known.pulls.argmax())
    share = pose.known.pulls[place] / state.step
    return f"Arm {state.names[place]} has had the most pulls: {share:.0%}"


def draw_phases(
    canvas: Canvas, state: StageState, row: StageRow, at: RowLayout, pose: Pose, colour: str
) -> None:
    """Write the numbers of the choice, the reward and the update below the arms.

    If they do not all fit, write only the phase that is playing, or the choice once the step ends.
    """
    theme, y = canvas.theme, at.floor + LABELS + at.foot + 7 + LINE / 2
    room = at.width - 2 * MARGIN - 16
    if row.place is None:
        hint = canvas.ruler.cut_middle(row.lines[CHOOSE], room, TEXT)
        canvas.text(MARGIN + 16, y, hint, theme.muted, TEXT)
        return
    if pose.detail < 0.5:
        summary = canvas.ruler.cut_middle(_favourite(state, row, pose), room, TEXT)
        canvas.text(MARGIN + 16, y, summary, theme.muted, TEXT, opacity=1 - 2 * pose.detail)
        return
    groups = [[CHOOSE, REWARD, LEARN]] if at.lines == 1 else [[CHOOSE], [REWARD, LEARN]]
    for group in groups:
        phases = [phase for phase in group if row.lines[phase]]
        if len(phases) > 1 and _phases_width(canvas, row, phases, TINY) > room:
            playing = pose.phase in phases and pose.learned < 1
            phases = [pose.phase if playing else phases[0]]
        fitting = (one for one in (TEXT, SMALL) if _phases_width(canvas, row, phases, one) <= room)
        font = next(fitting, TINY)
        x = MARGIN + 16
        for phase in phases:
            if phase <= pose.phase:
                x = _draw_phase(canvas, row, at, pose, colour, phase, x, y, font) + _GAP
        y += LINE


def _draw_phase(
    canvas: Canvas,
    row: StageRow,
    at: RowLayout,
    pose: Pose,
    colour: str,
    phase: int,
    x: float,
    y: float,
    font: Font,
) -> float:
    """Write one phase's name and numbers from x on, and return the x at which they end."""
    theme = canvas.theme
    shown = (pose.toss * 1.5 - 0.5, pose.fall * 2 - 0.5, pose.learned * 3)[phase]
    opacity = min(max(shown, 0.0), 1.0)
    bold = Font(font.pixels, bold=True)
    canvas.text(x, y, _PHASE_NAMES[phase], colour, bold)
    x += canvas.ruler.width(_PHASE_NAMES[phase], bold) + 6
    if phase == CHOOSE and row.coin is not None:
        _draw_coin(canvas, x + 6, y, pose.toss, row.coin, colour)
        x += 18
    line = canvas.ruler.cut_middle(row.lines[phase], at.width - MARGIN - x, font)
    canvas.text(x, y, line, theme.ink, font, opacity=opacity)
    return x + canvas.ruler.width(line, font)


def _draw_coin(canvas: Canvas, x: float, y: float, toss: float, heads: bool, colour: str) -> None:
    """Draw the coin toss by which an agent such as ε-greedy decides whether to explore.

    With `heads`, it lands coloured side up. `toss` is the animation's progress, from 0 to 1.
    """
    flight = min(toss / 0.7, 1.0)
    turn = math.cos(3 * math.pi * (1 - flight))
    height = 12 * max(abs(turn), 0.15)
    y -= 9 * math.sin(math.pi * flight)
    face = colour if (turn > 0) == heads else canvas.theme.paper
    canvas.oval(Box(x - 6, y - height / 2, 12, height), face, colour, 1.2)
