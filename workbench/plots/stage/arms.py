"""The arms' side of a row: the scale, the truth, and the rewards that pile up."""

import math

import numpy as np
from PySide6.QtCore import QRectF

from workbench.analysis.stage.shot import BINS, Holding, Outline, Shot, Span
from workbench.kernels.layout import Floats
from workbench.plots.scale import Axis, ticks
from workbench.plots.stage.brush import Brush, polygon
from workbench.plots.stage.layout import RowLayout
from workbench.plots.theme import blend

_MOST_COINS = 24  # more melt into one bar


def paint_backdrop(brush: Brush, shot: Shot, at: RowLayout, span: Span, truth: bool) -> None:
    """What stands still while an agent learns."""
    theme = brush.theme
    most = max(2, round((at.floor - at.ceiling) / 34))
    for value, name in ticks(Axis(), span, most).items():
        y = round(float(at.y(value, span))) + 0.5
        brush.line((at.left, y), (at.right, y), theme.grid)
        brush.text(at.left - 6, y, name, theme.muted, anchor=1, pixels=10)
    for place in range(at.count):
        if shot.coins:
            wall = blend(theme.paper, theme.ink, 0.035)
            brush.box(vessel(at, place, span), 3, wall, theme.border)
        elif truth and shot.outlines:
            _paint_outline(brush, shot.outlines[place], at, place, span)
        else:
            x = at.spine(place)
            brush.line((x, at.ceiling), (x, at.floor), theme.border, opacity=0.7)


def _paint_outline(brush: Brush, outline: Outline, at: RowLayout, place: int, span: Span) -> None:
    theme, x = brush.theme, at.spine(place)
    fill, edge = blend(theme.paper, theme.ink, 0.055), blend(theme.paper, theme.ink, 0.24)
    inside = (span[0] <= outline.rewards) & (outline.rewards <= span[1])
    if not inside.any():
        return
    y, widths = at.y(outline.rewards[inside], span), outline.widths[inside] * at.reach
    if outline.discrete:
        thick = min(2 * at.dot, 0.7 * np.abs(np.diff(y)).min(initial=99))
        for level, width in zip(y.tolist(), widths.tolist(), strict=True):
            brush.box(QRectF(x, level - thick / 2, width, thick), 1.5, fill, edge)
        return
    brush.shape(polygon(x + np.r_[0, widths, 0], np.r_[y[0], y, y[-1]]), fill)
    brush.curve(polygon(x + widths, y), edge)


def vessel(at: RowLayout, place: int, span: Span) -> QRectF:
    """The bar that an arm's coins fill, from a chance of 0 to a chance of 1."""
    top, bottom = at.y(np.array([1.0, 0.0]), span).tolist()
    gap = at.dot + 2
    return QRectF(at.spine(place) + gap, top, max(min(at.reach - gap - 3, 64), 3), bottom - top)


def paint_truth(brush: Brush, shot: Shot, at: RowLayout, span: Span) -> None:
    """The best arm's mark is the boldest."""
    theme = brush.theme
    best = shot.truth.max()
    for place, (mean, y) in enumerate(zip(shot.truth, at.y(shot.truth, span), strict=True)):
        if math.isnan(mean):
            continue
        x = at.spine(place)
        end = vessel(at, place, span).right() + 3 if shot.coins else x + at.reach
        ink = theme.ink if mean == best else blend(theme.ink, theme.paper, 0.4)
        brush.line((x, y), (end, y), ink, opacity=0.75)
        brush.diamond(end, y, at.dot * (1.15 if mean == best else 0.85), ink)


def _bins_joined(shot: Shot, at: RowLayout, span: Span) -> tuple[int, float]:
    """How many bins make one that is tall enough to see, and its height."""
    low, high = at.y(np.array(shot.span), span).tolist()
    height = (low - high) / BINS
    joined = next((count for count in (1, 2, 3) if count * height >= 0.95 * at.dot), 4)
    return joined, joined * height


def _dot_places(
    shot: Shot, at: RowLayout, span: Span, place: int, rewards: Floats
) -> list[tuple[float, float]]:
    """Each at its own height, after those of its bin that came before it."""
    joined, _ = _bins_joined(shot, at, span)
    low, high = shot.span
    bins = (np.clip((rewards - low) / (high - low), 0, 0.999) * (BINS / joined)).astype(int)
    filled: dict[int, int] = {}
    ranks = []
    for one in bins.tolist():
        ranks.append(filled.get(one, 0))
        filled[one] = ranks[-1] + 1
    start = at.dot + 1 + reward_radius(at)
    pitch = min(2.15 * reward_radius(at), (at.reach - start) / max(filled.values()))
    x = at.spine(place) + start
    heights = at.y(rewards, span).tolist()
    return [(x + rank * pitch, y) for rank, y in zip(ranks, heights, strict=True)]


def reward_radius(at: RowLayout) -> float:
    return 0.52 * at.dot


def landing(
    shot: Shot, at: RowLayout, span: Span, place: int, after: Holding, reward: float
) -> tuple[float, float]:
    """Where the latest reward of an arm comes to lie."""
    if shot.coins:
        box = vessel(at, place, span)
        wins, count = after.wins[place], after.pulls[place] - after.waiting[place]
        middle = wins - 0.5 / count if reward else wins + 0.5 / count
        return box.center().x(), float(at.y(middle, span))
    if len(after.dots[place]):
        return _dot_places(shot, at, span, place, after.dots[place])[-1]
    return at.spine(place) + at.reach / 2, float(at.y(reward, span))


def paint_rewards(
    brush: Brush, shot: Shot, at: RowLayout, span: Span, piled: Holding, colour: str
) -> None:
    """Dots while they are few, then a histogram; coins where the rewards are 0 or 1."""
    pale = brush.theme.faded(colour, 0.42)
    joined, height = _bins_joined(shot, at, span)
    base = float(at.y(shot.span[0], span))
    dots: list[tuple[float, float]] = []
    bars = []
    for place in np.flatnonzero(piled.pulls > piled.waiting).tolist():
        if shot.coins:
            _paint_coins(brush, at, span, piled, place, colour)
        elif len(piled.dots[place]):
            dots += _dot_places(shot, at, span, place, piled.dots[place])
        elif piled.piles[place].any():
            counts = piled.piles[place].reshape(-1, joined).sum(axis=1)
            widths = counts * min(2 * reward_radius(at), at.reach / counts.max())
            x = at.spine(place)
            bars += [
                QRectF(x, base - (level + 1) * height + 0.4, max(width, 1.0), height - 0.8)
                for level, width in enumerate(widths.tolist())
                if width
            ]
    brush.bars(bars, pale, 0.85)
    brush.discs(dots, reward_radius(at), pale)


def _paint_coins(
    brush: Brush, at: RowLayout, span: Span, piled: Holding, place: int, colour: str
) -> None:
    """Every pull is an equal slice of the bar, wins at the bottom: their level is the mean."""
    theme = brush.theme
    box = vessel(at, place, span).adjusted(2, 1, -2, -1)
    count = round(piled.pulls[place] - piled.waiting[place])
    won, lost = theme.faded(colour, 0.35), blend(theme.paper, theme.ink, 0.15)
    slice_height = float(at.y(0.0, span) - at.y(1 / count, span))
    if count > _MOST_COINS or slice_height < 3 or span[1] < 1:
        level = float(at.y(piled.wins[place], span))
        brush.box(box, 2, blend(theme.paper, theme.ink, 0.09))
        if level < box.bottom():
            brush.box(QRectF(box.left(), level, box.width(), box.bottom() - level), 2, won)
        return
    wins = round(piled.wins[place] * count)
    for coin in range(count):
        top = box.bottom() - (coin + 1) * box.height() / count
        slab = QRectF(box.left(), top + 0.6, box.width(), box.height() / count - 1.2)
        brush.box(slab, min(slab.height() / 2, 4), won if coin < wins else lost)


def tray(at: RowLayout, place: int, rank: float) -> tuple[float, float]:
    """Where a reward waits that has yet to reach the agent."""
    return at.spine(place) + at.dot + 5 + rank * 2.6 * reward_radius(at), at.ceiling + 9


def paint_waiting(brush: Brush, at: RowLayout, piled: Holding, colour: str) -> None:
    room = max(int((at.reach - at.dot) / (2.6 * reward_radius(at))), 1)
    for place in np.flatnonzero(piled.waiting).tolist():
        count = int(piled.waiting[place])
        rings = [tray(at, place, rank) for rank in range(count if count <= room else 1)]
        brush.discs(rings, reward_radius(at), brush.theme.paper, colour)
        if count > room:
            x, y = rings[0]
            brush.text(x + 5, y, f"{count:,}", brush.theme.muted, pixels=10)
