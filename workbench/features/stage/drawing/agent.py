"""Draws the agent's part of a row on the stage: its estimates, its scores and its pull."""

import math

import numpy as np

from workbench.base.numerals import chance_label, numeral
from workbench.features.stage.drawing.arms import (
    AWAY_VEIL,
    frame_of,
    landing_place,
    reward_radius,
    waiting_place,
)
from workbench.features.stage.drawing.layout import HEADER, TEXT, TINY, TINY_BOLD, RowLayout
from workbench.features.stage.drawing.pose import Pose
from workbench.features.stage.drawing.shapes import draw_density, draw_pointer
from workbench.features.stage.state import RowStyle, StageRow, StageState
from workbench.figures.canvas import SHORT_DASHES, Box, Canvas, Font, Pen
from workbench.kernels.layout import Floats

_ESTIMATE, _COUNT = Font(11, tabular=True), Font(10, tabular=True)
_ROOM_FOR_NUMBERS = 105.0  # the least column width, in pixels, at which values are written
_COMPARED = (RowStyle.VALUES, RowStyle.BOUNDS, RowStyle.POSTERIORS)


def draw_light(canvas: Canvas, at: RowLayout, pose: Pose, colour: str) -> None:
    """Outline the highlighted arms."""
    for place in np.flatnonzero(pose.light > 0.03).tolist():
        canvas.box(frame_of(at, place), 7, "", colour, 1.5, float(pose.light[place]))


def draw_knowledge(
    canvas: Canvas, state: StageState, row: StageRow, at: RowLayout, pose: Pose, colour: str
) -> None:
    """Draw the agent's estimates, and the bounds, posteriors or probabilities that it uses."""
    if row.style in _COMPARED and row.place is not None:
        _draw_level(canvas, state.on_offer(row.before.scores), at, pose, colour)
    if row.style is RowStyle.BOUNDS:
        _draw_bounds(canvas, row, at, pose, colour)
    elif row.style is RowStyle.POSTERIORS:
        _draw_posteriors(canvas, row, at, pose, colour)
    elif row.style is RowStyle.CHANCES:
        _draw_chances(canvas, at, pose, colour)
        _draw_posteriors(canvas, row, at, pose, colour)
    elif row.style is RowStyle.NUMBERS:
        _draw_scores(canvas, row, at, pose, colour)
    _draw_estimates(canvas, row, at, pose, colour)
    if pose.known.restarted_at is not None:
        _draw_restarts(canvas, at, pose.known.restarted_at, colour)


def _draw_scores(canvas: Canvas, row: StageRow, at: RowLayout, pose: Pose, colour: str) -> None:
    """Write each arm's score at the top of its column, with the score's name if that fits."""
    y = at.ceiling + 12
    for place, score in enumerate(pose.known.scores):
        words = f"{row.score_name.lower()} {numeral(score)}"
        left = frame_of(at, place).left + 7
        if left + canvas.ruler.width(words, TEXT) < at.spine(place) - 12:
            canvas.text(left, y, words, colour, TEXT)
        else:
            canvas.text(at.spine(place), y, numeral(score), colour, TEXT, anchor=0.5)


def _draw_restarts(canvas: Canvas, at: RowLayout, steps: Floats, colour: str) -> None:
    """Label each arm whose estimate was restarted, in as many words as fit."""
    for place in np.flatnonzero(steps).tolist():
        frame, step = frame_of(at, place), f"{steps[place]:,.0f}"
        wordings = (f"restarted at step {step}", f"restart at {step}", "restart")
        fitting = (
            one
            for one in wordings
            if frame.left + canvas.ruler.width(one, TINY) + 20 < at.spine(place)
        )
        words = next(fitting, "R")
        width = canvas.ruler.width(words, TINY) + 8
        box = Box(frame.left + 3, at.ceiling + 6, width, 14)
        canvas.box(box, 4, canvas.theme.paper, colour, 1.0)
        canvas.text(box.centre_x, box.centre_y, words, colour, TINY, anchor=0.5)


def _draw_level(canvas: Canvas, scores: Floats, at: RowLayout, pose: Pose, colour: str) -> None:
    """Draw a dashed line that rises to the highest score, to show which arm wins."""
    best = scores[~np.isnan(scores)].max(initial=-np.inf)
    if math.isfinite(best) and best <= pose.span[1]:
        risen = 1 - (1 - min(pose.toss / 0.7, 1.0)) ** 3
        y = at.floor + (float(at.y(best, pose.span)) - at.floor) * risen
        opacity = 0.55 * pose.detail * min(4 * pose.toss, 1.0)
        canvas.line((at.left, y), (at.right, y), Pen(colour, 1.0, opacity, SHORT_DASHES))


def _draw_bounds(canvas: Canvas, row: StageRow, at: RowLayout, pose: Pose, colour: str) -> None:
    soft = canvas.theme.faded(colour, 0.3)
    stem, cap = Pen(soft, 0.4 * at.dot, cap="round"), Pen(colour, 0.48 * at.dot, cap="round")
    if row.place is not None and math.isfinite(row.before.scores[row.place]):
        # The winning upper bound stays faintly in place, while the arm's new bound moves down.
        x, won = at.spine(row.place), float(at.y(row.before.scores[row.place], pose.span))
        faint = cap._replace(opacity=0.35 * pose.detail * pose.learned)
        canvas.line((x - 1.2 * at.dot, won), (x + 1.2 * at.dot, won), faint)
    tops, feet = at.y(pose.scores, pose.span).tolist(), at.y(pose.estimates, pose.span).tolist()
    for place, (score, top, foot) in enumerate(zip(pose.scores.tolist(), tops, feet, strict=True)):
        x = at.spine(place)
        if math.isinf(score):
            foot = at.floor if math.isnan(foot) else foot
            canvas.line((x, foot), (x, min(top + 16, foot)), Pen(soft, 1.2, dashes=SHORT_DASHES))
            canvas.text(x, top + 9, "∞", colour, Font(14), anchor=0.5)
        elif not math.isnan(top + foot):
            canvas.line((x, foot), (x, top), stem)
            canvas.line((x - 1.2 * at.dot, top), (x + 1.2 * at.dot, top), cap)


def _draw_posteriors(canvas: Canvas, row: StageRow, at: RowLayout, pose: Pose, colour: str) -> None:
    if pose.posterior is None:
        return
    room = at.column * at.spine_share - 5
    draws = at.y(pose.scores, pose.span).tolist()
    for place, (rewards, widths) in enumerate(zip(*pose.posterior, strict=True)):
        x = at.spine(place)
        inside = (pose.span[0] <= rewards) & (rewards <= pose.span[1])
        if inside.sum() > 1 and widths.any():
            y, bulge = at.y(rewards[inside], pose.span), x - room * widths[inside]
            draw_density(canvas, x, bulge, y, colour, canvas.theme.faded(colour, 0.2), 0.2)
        elif math.isnan(pose.estimates[place]):  # a flat prior
            canvas.boxes([Box(x - 4, at.ceiling + 6, 4, at.floor - at.ceiling - 6)], colour, 0.2)
        has_draw = row.style is RowStyle.POSTERIORS and math.isfinite(pose.scores[place])
        if row.place is not None and has_draw:
            size = at.dot * (0.75 + 0.35 * pose.light[place])
            opacity = min(5 * pose.toss, 1.0)
            draw_pointer(canvas, x - 0.6 * at.dot, draws[place], size, colour, opacity)


def _draw_chances(canvas: Canvas, at: RowLayout, pose: Pose, colour: str) -> None:
    """Draw each arm's probability of being pulled as a bar. The row's full height is 100%."""
    width = max(min(at.column * at.spine_share - 9, 24), 2)
    for place, chance in enumerate(np.clip(np.nan_to_num(pose.scores), 0, 1).tolist()):
        height = max(chance * (at.floor - at.ceiling - 18), 1.0)
        left, opacity = at.spine(place) - width - 3, 0.85
        # move the bar aside, since the posterior's curve may cover it
        if pose.posterior is not None:
            left, opacity = frame_of(at, place).left + 4, 0.5
        bar = Box(left, at.floor - height, width, height)
        canvas.box(bar, 2, colour, opacity=opacity)
        if at.column > 44:
            x, y = bar.centre_x, bar.top - 8
            canvas.text(x, y, chance_label(chance), colour, TINY, anchor=0.5)


def _draw_estimates(canvas: Canvas, row: StageRow, at: RowLayout, pose: Pose, colour: str) -> None:
    """Draw a dot at each arm's estimate. A plain mean of the rewards is drawn hollow."""
    paper = canvas.theme.paper
    heights = at.y(pose.estimates, pose.span).tolist()
    if row.place is not None and pose.learned > 0:
        x, old = at.spine(row.place), float(at.y(row.before.estimates[row.place], pose.span))
        if abs(old - heights[row.place]) > at.dot and not math.isnan(old):
            canvas.discs([(x, old)], at.dot - 1, paper, colour, 1.0, 0.55 * pose.detail)
    centres = [(at.spine(place), y) for place, y in enumerate(heights) if not math.isnan(y)]
    if row.style not in (RowStyle.POSTERIORS, RowStyle.CHANCES) and at.column >= _ROOM_FOR_NUMBERS:
        _draw_numbers(canvas, at, pose, colour)
    if row.style in (RowStyle.MEANS, RowStyle.NUMBERS):
        canvas.discs(centres, at.dot - 0.6, paper, colour, 2.0)
    else:
        radius = at.dot * (0.75 if row.style is RowStyle.POSTERIORS else 1.0)
        canvas.discs(centres, radius + 0.5, colour, paper, 1.2)


def _draw_numbers(canvas: Canvas, at: RowLayout, pose: Pose, colour: str) -> None:
    """Write each estimate's value beside its dot."""
    room = at.column * at.spine_share - at.dot - 6
    heights = at.y(pose.estimates, pose.span).tolist()
    for place, (value, y) in enumerate(zip(pose.estimates.tolist(), heights, strict=True)):
        text = numeral(value)
        if canvas.ruler.width(text, _ESTIMATE) > room and abs(value) >= 0.01:
            text = numeral(round(value, 2))
        if math.isfinite(value) and canvas.ruler.width(text, _ESTIMATE) <= room:
            canvas.text(at.spine(place) - at.dot - 4, y, text, colour, _ESTIMATE, anchor=1)


def _dropped(share: float) -> float:
    """Return how far an animated reward has fallen, from 0 to 1, at this fraction of its time."""
    if share < 0.72:
        return (share / 0.72) ** 2
    rest = (share - 0.72) / 0.28
    return 1 - 0.3 * rest * (1 - rest)


def draw_pull(
    canvas: Canvas, state: StageState, row: StageRow, at: RowLayout, pose: Pose, colour: str
) -> None:
    """Draw the falling reward, and a label for the choice, such as "explores"."""
    if row.place is None or pose.detail < 0.05:
        return
    theme = canvas.theme
    if row.verdict and pose.light[row.place] > 0.05:
        _draw_tag(canvas, row.verdict, at, row.place, colour, pose.light[row.place] * pose.detail)
    if pose.fall <= 0 or (row.late and pose.fall >= 1):
        return
    if row.late:
        x, y = waiting_place(at, row.place, 0)
        canvas.discs([(x, y - 12 * (1 - pose.fall))], reward_radius(at), theme.paper, colour)
        return
    x, end = landing_place(state, at, pose.span, row.place, row.after, row.reward)
    y = at.ceiling + (end - at.ceiling) * _dropped(pose.fall)
    opacity = pose.detail * min(6 * pose.fall, 1.0)
    if state.coins:
        radius = min(max(1.5 * at.dot, 6.5), at.column / 3)
        fill, ink = (colour, theme.paper) if row.reward else (theme.paper, theme.muted)
        canvas.discs([(x, y)], radius, fill, ink, 1.2, opacity)
        face = numeral(row.reward)
        canvas.text(x, y, face, ink, TINY_BOLD, anchor=0.5, opacity=opacity)
        return
    if 0 < pose.learned < 1:
        ripple = at.dot * (1 + 2 * pose.learned)
        canvas.discs([(x, y)], ripple, "", colour, 1.2, 0.6 * (1 - pose.learned) * opacity)
    canvas.discs([(x, y)], 0.95 * at.dot, theme.paper, colour, 1.2, opacity)
    canvas.discs([(x, y)], reward_radius(at), colour, opacity=opacity)
    if at.column >= _ROOM_FOR_NUMBERS and not (state.outlines or row.world):
        font = Font(12, bold=True)
        canvas.text(x + at.dot + 4, y, numeral(row.reward), theme.ink, font, opacity=opacity)


def _draw_tag(
    canvas: Canvas, word: str, at: RowLayout, place: int, colour: str, opacity: float
) -> None:
    width = canvas.ruler.width(word, TINY_BOLD) + 12
    middle = min(frame_of(at, place).centre_x, at.width - width / 2 - 2)
    canvas.box(Box(middle - width / 2, at.ceiling - 10, width, 14), 7, colour, opacity=opacity)
    paper = canvas.theme.paper
    canvas.text(middle, at.ceiling - 3, word, paper, TINY_BOLD, anchor=0.5, opacity=opacity)


def draw_strip(canvas: Canvas, state: StageState, at: RowLayout, pose: Pose, colour: str) -> None:
    """Draw an agent's compact row: a bar of pulls for each arm, with the latest outlined."""
    theme, pulls = canvas.theme, pose.known.pulls
    top = at.top + HEADER - 1
    height = max(at.bottom - top - 6, 2)
    for place, count in enumerate(pulls.tolist()):
        cell = Box(at.edge(place) + 2, top, at.column - 4, height)
        canvas.box(cell, 4, theme.panel)
        if count:
            bar = cell._replace(width=max(cell.width * count / pulls.sum(), 2))
            canvas.box(bar, 4, theme.faded(colour, 0.55))
            words = f"×{count:,.0f}"
            if canvas.ruler.width(words, _COUNT) <= cell.width:
                canvas.text(cell.centre_x, cell.centre_y, words, theme.ink, _COUNT, anchor=0.5)
        if place in state.away:
            canvas.box(cell, 4, theme.paper, opacity=AWAY_VEIL)
        if pose.light[place] > 0.03:
            canvas.box(cell, 4, "", colour, 1.8, float(pose.light[place]))
