"""The words of a row: its heading and key, the arms' names, and the numbers of each beat."""

import math

from PySide6.QtCore import QRectF

from workbench.base.numerals import rough
from workbench.features.stage.painting.brush import TEXT, Brush, shortened, text_width
from workbench.features.stage.painting.layout import HEADER, LABELS, LINE, MARGIN, RowLayout
from workbench.features.stage.painting.pose import CHOOSE, LEARN, REWARD, Pose
from workbench.features.stage.shot import Row, Shot, Style
from workbench.figures.theme import arm_colours

_BEAT_NAMES = ("choose", "reward", "learn")
_NAME, _SMALL = 13, 11  # sizes of text
_GAP = 16  # between beats
_TOTALS_ROOM = 205.0  # kept free even while the numbers are short, so that nothing jumps


def paint_heading(
    brush: Brush, shot: Shot, row: Row, at: RowLayout, pose: Pose, colour: str, truth: bool
) -> None:
    theme, y = brush.theme, at.top + HEADER / 2
    totals = []
    if at.top == 0 and shot.step:
        totals.append(("step", f"{shot.step:,}"))
    if shot.step and row.style is not Style.VEILED:
        if not math.isnan(pose.piled.earned):
            totals.append(("earned", rough(pose.piled.earned, whole_from=1000)))
        if truth and not math.isnan(pose.piled.regret):
            totals.append(("regret", rough(pose.piled.regret, whole_from=1000)))
    right = at.width - MARGIN
    for name, value in reversed(totals):
        brush.text(right, y, value, theme.ink, anchor=1, bold=True)
        right -= text_width(value, TEXT, True) + 5
        brush.text(right, y, name, theme.muted, anchor=1, pixels=_SMALL)
        right -= text_width(name, _SMALL) + 14
    brush.box(QRectF(MARGIN, y - 5, 10, 10), 3, colour)
    name = shortened(row.name, right - MARGIN - 16, _NAME, True)
    left = brush.text(MARGIN + 16, y, name, theme.ink, pixels=_NAME, bold=True) + 22
    for mark, meaning in _keys(shot, row, truth):
        if left + 16 + text_width(meaning, _SMALL) > min(right, at.width - _TOTALS_ROOM):
            break
        _paint_key(brush, mark, left + 5, y, colour)
        left = brush.text(left + 15, y, meaning, theme.muted, pixels=_SMALL) + 14


def _keys(shot: Shot, row: Row, truth: bool) -> list[tuple[str, str]]:
    if row.style is Style.VEILED:
        return [("bar", "pulls; its rewards are hidden until the end")]
    keys = {
        Style.VALUES: [("dot", "estimate")],
        Style.BOUNDS: [("dot", "estimate"), ("cap", "plus bonus")],
        Style.POSTERIORS: [("curve", "posterior"), ("pointer", row.score_name.lower())],
        Style.CHANCES: [("bar", "chance of a pull")],
        Style.NUMBERS: [("number", row.score_name.lower()), ("ring", "estimate")],
        Style.MEANS: [("ring", "mean so far")],
    }[row.style]
    if row.style is Style.CHANCES and row.after.posterior is not None:
        keys.append(("curve", "posterior"))
    if row.style is Style.CHANCES and not math.isnan(row.after.estimates[0]):
        keys.append(("dot", "estimate"))
    if truth and not math.isnan(shot.truth[0]):
        keys.append(("diamond", "true mean"))
    keys.append(("coin", "wins, losses") if shot.coins else ("dots", "rewards"))
    if row.late or row.after.waiting.any():
        keys.append(("waiting", "on their way"))
    return [(mark, meaning) for mark, meaning in keys if meaning]


def _paint_key(brush: Brush, mark: str, x: float, y: float, colour: str) -> None:
    theme = brush.theme
    match mark:
        case "dot":
            brush.discs([(x, y)], 3.8, colour)
        case "ring":
            brush.discs([(x, y)], 3.4, theme.paper, colour, 1.8)
        case "waiting":
            brush.discs([(x, y)], 2.5, theme.paper, colour)
        case "cap":
            brush.line((x, y - 4), (x, y + 5), theme.faded(colour, 0.3), 1.6)
            brush.line((x - 4, y - 4), (x + 4, y - 4), colour, 2.0)
        case "curve":
            brush.oval(QRectF(x - 3, y - 6, 6, 12), theme.faded(colour, 0.8), colour)
        case "pointer":
            brush.pointer(x + 4, y, 4, colour)
        case "bar":
            brush.box(QRectF(x - 3, y - 5, 6, 10), 1.5, colour, opacity=0.85)
        case "diamond":
            brush.diamond(x, y, 4, theme.ink)
        case "coin":
            brush.discs([(x - 3, y + 2)], 3, theme.faded(colour, 0.15))
            brush.discs([(x + 3, y - 2)], 3, theme.faded(theme.ink, 0.75))
        case "number":
            brush.text(x, y, "#", colour, anchor=0.5, pixels=_SMALL)
        case _:
            dots = [(x - 2, y - 2.5), (x + 2.5, y), (x - 2, y + 2.5)]
            brush.discs(dots, 1.9, theme.faded(colour, 0.42))


def paint_labels(brush: Brush, shot: Shot, row: Row, at: RowLayout, pose: Pose) -> None:
    """Each arm's name and how often it has been pulled, as far as there is room."""
    theme, y = brush.theme, at.floor + LABELS / 2 + 3
    pixels = _SMALL if at.column > 26 else 9
    inks = arm_colours(shot.names, range(2), theme) if shot.tie_game else [theme.ink] * at.count
    for place, name in enumerate(shot.names):
        middle = at.edge(place) + at.column / 2
        pulls = pose.piled.pulls[place]
        count = f" ×{pulls:,.0f}" if pulls else ""
        if row.style is Style.VEILED:
            brush.text(middle, y, count.strip(), theme.muted, anchor=0.5, pixels=10)
            continue
        size, bold = pixels, True
        if text_width(name, size, bold) + text_width(count, 10) > at.column - 6:
            size, bold = min(pixels, 10), len(name) < 4
            count = count if len(name) >= 4 else count.strip()
        if text_width(name[:6], size, bold) + text_width(count, 10) > at.column:
            count = ""
        room = at.column - 6 - text_width(count, 10)
        name = shortened(name, room, size, bold) if len(name) >= 4 else name
        x = middle - (text_width(name, size, bold) + text_width(count, 10)) / 2
        x = brush.text(x, y, name, inks[place], pixels=size, bold=bold)
        if count:
            brush.text(x, y, count, theme.muted, pixels=10)


def _beats_width(row: Row, beats: list[int], pixels: int) -> float:
    widths = (
        text_width(_BEAT_NAMES[beat], pixels, True) + 6 + text_width(row.lines[beat], pixels)
        for beat in beats
    )
    return sum(widths) + _GAP * (len(beats) - 1) + (18 if row.coin is not None else 0)


def _favourite(shot: Shot, pose: Pose) -> str:
    """What can still be read when the pulls come too fast to follow."""
    if shot.context:
        return "Each step brings a new context, with its own means"
    place = int(pose.piled.pulls.argmax())
    share = pose.piled.pulls[place] / shot.step
    return f"Arm {shot.names[place]} has had the most pulls: {share:.0%}"


def paint_beats(brush: Brush, shot: Shot, row: Row, at: RowLayout, pose: Pose, colour: str) -> None:
    """Where all three do not fit, the beat that is playing; at rest, the choice."""
    theme, y = brush.theme, at.floor + LABELS + 7 + LINE / 2
    room = at.width - 2 * MARGIN - 16
    if row.place is None:
        hint = shortened(row.lines[CHOOSE], room)
        brush.text(MARGIN + 16, y, hint, theme.muted)
        return
    if pose.detail < 0.5:
        summary = shortened(_favourite(shot, pose), room)
        brush.text(MARGIN + 16, y, summary, theme.muted, opacity=1 - 2 * pose.detail)
        return
    groups = [[CHOOSE, REWARD, LEARN]] if at.lines == 1 else [[CHOOSE], [REWARD, LEARN]]
    for group in groups:
        beats = [beat for beat in group if row.lines[beat]]
        if len(beats) > 1 and _beats_width(row, beats, 10) > room:
            playing = pose.beat in beats and pose.learned < 1
            beats = [pose.beat if playing else beats[0]]
        pixels = next((size for size in (TEXT, 11) if _beats_width(row, beats, size) <= room), 10)
        x = MARGIN + 16
        for beat in beats:
            if beat <= pose.beat:
                x = _paint_beat(brush, row, at, pose, colour, beat, x, y, pixels) + _GAP
        y += LINE


def _paint_beat(
    brush: Brush,
    row: Row,
    at: RowLayout,
    pose: Pose,
    colour: str,
    beat: int,
    x: float,
    y: float,
    pixels: int,
) -> float:
    theme = brush.theme
    progress = (pose.toss * 1.5 - 0.5, pose.fall * 2 - 0.5, pose.learned * 3)[beat]
    opacity = min(max(progress, 0.0), 1.0)
    x = brush.text(x, y, _BEAT_NAMES[beat], colour, pixels=pixels, bold=True) + 6
    if beat == CHOOSE and row.coin is not None:
        _paint_coin(brush, x + 6, y, pose.toss, row.coin, colour)
        x += 18
    line = shortened(row.lines[beat], at.width - MARGIN - x, pixels)
    return brush.text(x, y, line, theme.ink, pixels=pixels, opacity=opacity)


def _paint_coin(brush: Brush, x: float, y: float, toss: float, heads: bool, colour: str) -> None:
    """It spins in the air, and lands with its coloured face up if it overrules the scores."""
    flight = min(toss / 0.7, 1.0)
    turn = math.cos(3 * math.pi * (1 - flight))
    height = 12 * max(abs(turn), 0.15)
    y -= 9 * math.sin(math.pi * flight)
    face = colour if (turn > 0) == heads else brush.theme.paper
    brush.oval(QRectF(x - 6, y - height / 2, 12, height), face, colour)
