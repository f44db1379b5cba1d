"""Draws the arms' part of a row on the stage: the axis, the true means and the rewards."""

import math

import numpy as np

from workbench.features.stage.drawing.layout import LABELS, TINY, RowLayout
from workbench.features.stage.drawing.shapes import draw_density, draw_diamonds
from workbench.features.stage.state import BINS, Knowledge, Outline, Span, StageState
from workbench.figures.canvas import Box, Canvas, Pen
from workbench.figures.scale import Axis, ticks
from workbench.figures.theme import blend
from workbench.kernels.layout import Floats

AWAY_VEIL = 0.68  # the opacity of the cover that dims an unavailable arm
_MOST_COINS = 120  # with more, only the filled bar is drawn
_SMALLEST_COIN, _WIDEST_COIN = 6.0, 17.0


def frame_of(at: RowLayout, place: int) -> Box:
    """Return the box around an arm and its name."""
    top, bottom = at.ceiling - at.crown - 3, at.floor + LABELS + at.foot + 3
    return Box(at.edge(place) + 1, top, at.column - 2, bottom - top)


def levels(at: RowLayout, span: Span) -> list[tuple[float, str]]:
    """Return the pixel y and the label of each grid line on the reward axis."""
    height = at.floor - at.ceiling
    most = min(max(round(height / 26), 5), round(height / 13), 9)
    named = ticks(Axis(), span, most).items()
    return [(round(float(at.y(value, span))) + 0.5, name) for value, name in named]


def draw_backdrop(
    canvas: Canvas, state: StageState, at: RowLayout, span: Span, truth: bool
) -> None:
    """Draw the reward axis and the arms' distributions, which do not change with learning."""
    theme = canvas.theme
    is_hidden = not (state.coins or (truth and state.outlines))
    shade = blend(theme.paper, theme.ink, 0.035)
    if is_hidden:
        for place in range(at.count):
            canvas.box(frame_of(at, place).grown(-2), 6, shade)
    for y, name in levels(at, span):
        canvas.line((at.left, y), (at.right, y), Pen(theme.grid))
        canvas.text(at.left - 6, y, name, theme.muted, TINY, anchor=1)
    for place in range(at.count):
        if state.coins:
            canvas.box(_coin_bar(at, place, span), 3, shade, theme.border)
        elif not is_hidden:
            _draw_outline(canvas, state.outlines[place], at, place, span)


def _draw_outline(canvas: Canvas, outline: Outline, at: RowLayout, place: int, span: Span) -> None:
    theme, x = canvas.theme, at.spine(place)
    fill, edge = blend(theme.paper, theme.ink, 0.055), blend(theme.paper, theme.ink, 0.24)
    inside = (span[0] <= outline.rewards) & (outline.rewards <= span[1])
    if not inside.any():
        return
    y, widths = at.y(outline.rewards[inside], span), outline.widths[inside] * at.reach
    if outline.discrete:
        thick = min(2 * at.dot, 0.7 * np.abs(np.diff(y)).min(initial=99))
        for level, width in zip(y.tolist(), widths.tolist(), strict=True):
            canvas.box(Box(x, level - thick / 2, width, thick), 1.5, fill, edge)
        return
    draw_density(canvas, x, x + widths, y, fill, edge)


def _coin_bar_sides(at: RowLayout, place: int) -> tuple[float, float]:
    gap = at.dot + 2
    left = at.spine(place) + gap
    return left, left + max(min(at.reach - gap - 3, 64), 3)


def _coin_bar(at: RowLayout, place: int, span: Span) -> Box:
    """Return the box that spans probabilities 0 to 1 for an arm whose rewards are 0 or 1."""
    top, bottom = at.y(np.array([1.0, 0.0]), span).tolist()
    left, right = _coin_bar_sides(at, place)
    return Box(left, top, right - left, bottom - top)


def draw_truth(canvas: Canvas, state: StageState, at: RowLayout, span: Span) -> None:
    """Mark each arm's true mean. The best arm's mark is the boldest."""
    theme = canvas.theme
    heights = at.y(state.truth, span).tolist()
    offered = state.on_offer(state.truth)
    best = offered == offered.max()
    others = ~best & ~np.isnan(state.truth)
    for arms, ink, size in ((others, theme.faded(theme.ink, 0.4), 0.85), (best, theme.ink, 1.15)):
        pen = Pen(ink, opacity=0.75)
        ends = []
        for place in np.flatnonzero(arms).tolist():
            x, y = at.spine(place), heights[place]
            end = _coin_bar_sides(at, place)[1] + 3 if state.coins else x + at.reach
            canvas.line((x, y), (end, y), pen)
            ends.append((end, y))
        draw_diamonds(canvas, ends, size * at.dot, ink)


def draw_away(canvas: Canvas, state: StageState, at: RowLayout, word: str) -> None:
    """Dim each unavailable arm, and write `word` on it if there is room."""
    theme = canvas.theme
    for place in state.away:
        frame = frame_of(at, place)
        canvas.box(frame, 7, theme.paper, opacity=AWAY_VEIL)
        if canvas.ruler.width(word, TINY) + 4 < frame.width:
            canvas.text(frame.centre_x, at.ceiling - 3, word, theme.muted, TINY, anchor=0.5)


def _bins_joined(state: StageState, at: RowLayout, span: Span) -> tuple[int, float]:
    """Return how many histogram bins to merge into a visible bar, and that bar's height."""
    low, high = at.y(np.array(state.span), span).tolist()
    height = (low - high) / BINS
    joined = next((count for count in (1, 2, 3) if count * height >= 0.95 * at.dot), 4)
    return joined, joined * height


def _dot_places(
    state: StageState, at: RowLayout, span: Span, place: int, rewards: Floats, joined: int
) -> list[tuple[float, float]]:
    """Return the pixel position of each reward's dot. Dots in one bin line up left to right."""
    low, high = state.span
    shares = np.minimum(np.maximum((rewards - low) / (high - low), 0), 0.999)
    bins = (shares * (BINS / joined)).astype(int).tolist()
    filled: dict[int, int] = {}
    ranks = []
    for one in bins:
        ranks.append(filled.get(one, 0))
        filled[one] = ranks[-1] + 1
    start = at.dot + 1 + reward_radius(at)
    pitch = min(2.15 * reward_radius(at), (at.reach - start) / max(filled.values()))
    x = at.spine(place) + start
    heights = at.y(rewards, span).tolist()
    return [(x + rank * pitch, y) for rank, y in zip(ranks, heights, strict=True)]


def reward_radius(at: RowLayout) -> float:
    return 0.52 * at.dot


def landing_place(
    state: StageState, at: RowLayout, span: Span, place: int, after: Knowledge, reward: float
) -> tuple[float, float]:
    """Return the pixel position at which an arm's latest reward ends its animated fall."""
    if state.coins:
        box = _inside(_coin_bar(at, place, span))
        wins, losses = _tally(after, place)
        if not _shows_coins(box, span, wins + losses):
            return box.centre_x, float(at.y(after.wins[place], span))
        rank = (wins if reward else losses) - 1
        return _coin_place(box, *_coin_grid(box, wins + losses), rank, bool(reward))
    if len(after.dots[place]):
        joined, _ = _bins_joined(state, at, span)
        return _dot_places(state, at, span, place, after.dots[place], joined)[-1]
    return at.spine(place) + at.reach / 2, float(at.y(reward, span))


def draw_rewards(
    canvas: Canvas, state: StageState, at: RowLayout, span: Span, known: Knowledge, colour: str
) -> None:
    """Draw the rewards as dots, as a histogram if there are many, or as coins if 0 or 1."""
    places = np.flatnonzero(known.on_piles > 0).tolist()
    if state.coins:
        for place in places:
            _draw_coins(canvas, at, span, known, place, colour)
        return
    pale = canvas.theme.faded(colour, 0.38 if canvas.theme.dark else 0.52)
    joined, height = _bins_joined(state, at, span)
    base = float(at.y(state.span[0], span))
    dots: list[tuple[float, float]] = []
    bars = []
    for place in places:
        if len(known.dots[place]):
            dots += _dot_places(state, at, span, place, known.dots[place], joined)
        elif known.piles[place].any():
            counts = known.piles[place].reshape(-1, joined).sum(axis=1)
            widths = counts * min(2 * reward_radius(at), at.reach / counts.max())
            x = at.spine(place)
            bars += [
                Box(x, base - (level + 1) * height + 0.4, max(width, 1.0), height - 0.8)
                for level, width in enumerate(widths.tolist())
                if width
            ]
    canvas.boxes(bars, pale, 0.85)
    canvas.discs(dots, reward_radius(at), pale)


def _coin_grid(box: Box, count: int) -> tuple[int, float]:
    """Return how many coins to put in each row so that `count` fit the box, and their spacing."""
    across = max(math.ceil(box.width / _WIDEST_COIN), 1)
    while (math.ceil(count / across) + 1) * box.width / across > box.height:
        across += 1
    return across, box.width / across


def _coin_place(box: Box, across: int, pitch: float, rank: int, won: bool) -> tuple[float, float]:
    """Return a coin's centre. Wins pile up from the bottom, and losses hang from the top."""
    depth = (rank // across + 0.5) * pitch
    x = box.left + (rank % across + 0.5) * pitch
    return x, box.bottom - depth if won else box.top + depth


def _tally(known: Knowledge, place: int) -> tuple[int, int]:
    """Return how many of an arm's drawn rewards are 1 (wins), and how many are 0 (losses)."""
    count = round(known.on_piles[place])
    wins = round(known.wins[place] * count) if count else 0
    return wins, count - wins


def _inside(bar: Box) -> Box:
    return bar.grown(-2)


def _shows_coins(box: Box, span: Span, count: int) -> bool:
    """Tell whether `count` rewards can be drawn as separate coins in an arm's bar."""
    room = box.width * box.height / _SMALLEST_COIN**2
    return span[1] >= 1 and box.width > 0 and count <= min(room, _MOST_COINS)


def _draw_coins(
    canvas: Canvas, at: RowLayout, span: Span, known: Knowledge, place: int, colour: str
) -> None:
    """Fill an arm's bar up to its fraction of wins, and draw a coin per reward if they fit."""
    theme = canvas.theme
    whole = _coin_bar(at, place, span)
    box = _inside(whole)
    wins, losses = _tally(known, place)
    shown = _shows_coins(box, span, wins + losses)
    level = float(at.y(known.wins[place], span))
    if wins:
        filled = Box(whole.left, level, whole.width, whole.bottom - level)
        canvas.box(filled, 3, theme.faded(colour, 0.8 if shown else 0.55))
    if shown:
        across, pitch = _coin_grid(box, wins + losses)
        won = [_coin_place(box, across, pitch, rank, True) for rank in range(wins)]
        lost = [_coin_place(box, across, pitch, rank, False) for rank in range(losses)]
        canvas.discs(won, 0.42 * pitch, theme.faded(colour, 0.15))
        canvas.discs(lost, 0.38 * pitch, blend(theme.paper, theme.ink, 0.2))


def waiting_place(at: RowLayout, place: int, rank: float) -> tuple[float, float]:
    """Return the point at which a delayed reward waits. `rank` is its place in the queue."""
    return at.spine(place) + at.dot + 5 + rank * 2.6 * reward_radius(at), at.ceiling + 9


def draw_waiting(canvas: Canvas, at: RowLayout, known: Knowledge, colour: str) -> None:
    """Draw a ring for each delayed reward, or one ring with a count if there are many."""
    room = max(int((at.reach - at.dot) / (2.6 * reward_radius(at))), 1)
    for place in np.flatnonzero(known.waiting).tolist():
        count = int(known.waiting[place])
        rings = [waiting_place(at, place, rank) for rank in range(count if count <= room else 1)]
        canvas.discs(rings, reward_radius(at), canvas.theme.paper, colour)
        if count > room:
            x, y = rings[0]
            canvas.text(x + 5, y, f"{count:,}", canvas.theme.muted, TINY)
