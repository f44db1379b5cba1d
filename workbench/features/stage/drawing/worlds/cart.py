"""The inverted pendulum: the cart on its track, and how long its pole has stood."""

import math

from workbench.features.stage.drawing.layout import SMALL, TINY
from workbench.features.stage.drawing.machines import COIN
from workbench.features.stage.drawing.pose import Pose
from workbench.features.stage.drawing.worlds.returns import draw_returns
from workbench.features.stage.state import WorldStep
from workbench.figures.canvas import SHORT_DASHES, Box, Canvas, Font, Pen, Point
from workbench.testbeds.worlds.pendulum import FALLEN, LEFT, STEP_SECONDS, TRACK_END

_RETURNS = 0.2  # the share of the height that the latest episodes take
_CART = 46.0, 17.0
_WHEEL = 5.5
_COUNT = Font(17, bold=True, tabular=True)


def _between(ends: list[float], share: float) -> float:
    return ends[0] + (ends[1] - ends[0]) * share


def draw_cart(
    canvas: Canvas, box: Box, world: WorldStep, pose: Pose, colour: str, truth: bool
) -> None:
    """Draw the pendulum's cart and pole, moving through one step. The pole is not to scale."""
    theme = canvas.theme
    bars = Box(box.left, box.bottom - _RETURNS * box.height, box.width, _RETURNS * box.height - 2)
    ground = bars.top - 20
    share = 0.0 if world.arm is None else pose.fall
    place, angle = (_between(world.drawn[name].tolist(), share) for name in ("places", "angles"))
    has_failed = world.arm is not None and not world.carry and share >= 1
    reach = box.width / 2 - _CART[0] / 2 - 8
    for end in (box.left + 3, box.right - 3):
        canvas.line((end, ground), (end, ground - 18), Pen(theme.quiet, 5, cap="round"))
    canvas.line((box.left + 3, ground), (box.right - 3, ground), Pen(theme.quiet, 2.5))
    x = box.centre_x + reach * place / TRACK_END
    body = Box(x - _CART[0] / 2, ground - 1.6 * _WHEEL - _CART[1], *_CART)
    _draw_pole(canvas, (x, body.top), body.top - box.top - 7, angle, has_failed)
    _draw_body(canvas, body, ground, colour)
    if world.arm is not None and pose.toss > 0.6:
        _draw_push(canvas, body, -1 if world.arm == LEFT else 1)
    steps = max(world.steps_in - (share < 1 or has_failed), 0)
    words = f"steps balanced, {steps * STEP_SECONDS:,.1f} s"
    if has_failed:
        words = f"steps, then {'it fell' if abs(angle) > FALLEN else 'the track ended'}"
    # The count keeps out of the pole's way.
    edge, anchor = (box.left + 2, 0) if x > box.left + 0.3 * box.width else (box.right - 2, 1)
    ink = theme.danger if has_failed else theme.ink
    canvas.text(edge, box.top + 10, f"{steps:,}", ink, _COUNT, anchor=anchor)
    canvas.text(edge, box.top + 27, words, theme.muted, SMALL, anchor=anchor)
    if len(world.returns):
        title = f"the latest tries; the longest of them had {world.returns.max():,.0f} steps"
        canvas.text(bars.left, bars.top - 7, title, theme.muted, TINY)
        draw_returns(canvas, bars, world, colour)


def _draw_pole(canvas: Canvas, hinge: Point, length: float, angle: float, has_failed: bool) -> None:
    theme = canvas.theme

    def tip(lean: float) -> Point:
        return hinge[0] + length * math.sin(lean), hinge[1] - length * math.cos(lean)

    for limit in (-FALLEN, FALLEN):
        canvas.line(hinge, tip(limit), Pen(theme.border, 1.0, dashes=SHORT_DASHES))
    ink = theme.danger if has_failed else COIN
    canvas.line(hinge, tip(angle), Pen(ink, 5.5, cap="round"))


def _draw_body(canvas: Canvas, body: Box, ground: float, colour: str) -> None:
    theme = canvas.theme
    canvas.box(body, 4, colour)
    canvas.discs([(body.centre_x, body.top)], 3.4, theme.paper, colour, 1.6)
    turn = body.left / _WHEEL
    for x in (body.left + 10, body.right - 10):
        hub = x, ground - _WHEEL - 1
        canvas.discs([hub], _WHEEL, theme.ink, theme.paper, 1.2)
        spot = hub[0] + 2.6 * math.cos(turn), hub[1] + 2.6 * math.sin(turn)
        canvas.discs([spot], 1.1, theme.paper)


def _draw_push(canvas: Canvas, body: Box, way: int) -> None:
    """Draw an arrow that pushes the cart. `way` is −1 for left and 1 for right."""
    x, y = body.centre_x - way * (body.width / 2 + 3), body.centre_y
    ink = canvas.theme.muted
    canvas.line((x - way * 20, y), (x - way * 7, y), Pen(ink, 3))
    canvas.stamps(((0, 0), (-way * 9, -5.5), (-way * 9, 5.5)), [(x, y)], ink)
