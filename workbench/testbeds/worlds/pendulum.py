"""The inverted pendulum: the cart and pole of Barto, Sutton and Anderson (1983)."""

import itertools
import math

from workbench.kernels.lanes import Bits, Lanes, Row, State, any_lane, lanes, sqrt, where
from workbench.kernels.layout import Shapes
from workbench.kernels.maths import NAN, sin_pi
from workbench.kernels.streams import fork, uniform
from workbench.testbeds.problem import Interval
from workbench.testbeds.rules import TestbedRules, go_to
from workbench.testbeds.worlds.base import World

LEFT, RIGHT = range(2)
PLACE, SPEED, ANGLE, SPIN = range(4)  # the cart's four numbers, in metres, radians and seconds
STEP_SECONDS = 0.02
TRACK_END, FALLEN = 2.4, math.radians(12)
HALF_POLE = 0.5
_GRAVITY, _PUSH, _POLE_MASS, _WHOLE_MASS = 9.8, 10.0, 0.1, 1.1
_START = 0.05  # each of the four numbers starts within this distance of 0
# The borders of the boxes, on both sides of 0.
_OFF_CENTRE, _MOVING = 0.8, 0.5
_LEANING, _FAR_OVER, _TURNING = math.radians(1), math.radians(6), math.radians(50)
_BOX_WORDS = (
    ("on the left", "in the middle", "on the right"),
    ("moving left", "slow", "moving right"),
    ("over 6° left", "1–6° left", "0–1° left", "0–1° right", "1–6° right", "over 6° right"),
    ("swinging left", "steady", "swinging right"),
)
_BOX_NAMES = tuple(
    "cart {}, {}; pole {}, {}".format(*words) for words in itertools.product(*_BOX_WORDS)
)


def _borders_passed(value: Lanes, border: float) -> Lanes:
    return lanes(value >= -border) + lanes(value >= border)


def _box(cart: Row) -> Lanes:
    """Return the discrete state, 0 to 161, for the cart's place and speed and the pole's motion."""
    angle = cart[ANGLE]
    lean = _borders_passed(angle, _FAR_OVER) + _borders_passed(angle, _LEANING) + lanes(angle >= 0)
    box = 3.0 * _borders_passed(cart[PLACE], _OFF_CENTRE) + _borders_passed(cart[SPEED], _MOVING)
    return 3.0 * (6.0 * box + lean) + _borders_passed(cart[SPIN], _TURNING)


def _drawn_start(luck: Bits, number: int) -> Lanes:
    return (2.0 * uniform(fork(luck, number)) - 1.0) * _START


def _stand_up(s: State, luck: Bits) -> None:
    for a in range(s.arms):
        s.means[a] = NAN
    for number in range(4):
        s.cart[number] = _drawn_start(luck, number)
    go_to(s, _box(s.cart), 0.0)


def _accelerations(angle: Lanes, spin: Lanes, force: Lanes) -> tuple[Lanes, Lanes]:
    """Return the accelerations of the cart and of the pole's angle."""
    sine = sin_pi(angle * (1 / math.pi))
    cosine = sqrt(1.0 - sine * sine)
    pushed = (force + _POLE_MASS * HALF_POLE * spin * spin * sine) * (1 / _WHOLE_MASS)
    inertia = HALF_POLE * (4 / 3 - _POLE_MASS / _WHOLE_MASS * cosine * cosine)
    turning = (_GRAVITY * sine - cosine * pushed) / inertia
    return pushed - _POLE_MASS * HALF_POLE / _WHOLE_MASS * turning * cosine, turning


def _push(s: State, arm: Lanes, mean: Lanes, t: int, luck: Bits) -> Lanes:
    cart = s.cart
    speeding, turning = _accelerations(cart[ANGLE], cart[SPIN], where(arm == LEFT, -_PUSH, _PUSH))
    place = cart[PLACE] + STEP_SECONDS * cart[SPEED]
    angle = cart[ANGLE] + STEP_SECONDS * cart[SPIN]
    s.places[0], s.places[1] = cart[PLACE], place
    s.angles[0], s.angles[1] = cart[ANGLE], angle
    cart[PLACE], cart[ANGLE] = place, angle
    cart[SPEED] += STEP_SECONDS * speeding
    cart[SPIN] += STEP_SECONDS * turning
    fell = (abs(place) > TRACK_END) | (abs(angle) > FALLEN)
    if any_lane(fell):
        for number in range(4):
            cart[number] = where(fell, _drawn_start(luck, number), cart[number])
    stands = lanes(~fell)
    go_to(s, _box(cart), stands)
    return stands


class Pendulum(World):
    """Keep a pole upright by pushing its cart left or right. Its true values are not known."""

    kind = "pendulum"
    kind_gives_way = True
    title = "Pendulum"
    rule_text = "The reward is 1 for each step that ends with the pole balanced"

    def arm_count(self) -> int:
        return 2

    def arm_names(self) -> tuple[str, ...]:
        return "left", "right"

    def segment_names(self) -> tuple[str, ...]:
        return _BOX_NAMES

    def bounds(self) -> Interval:
        return 0.0, 1.0

    def is_rate(self) -> bool:
        return True

    def shapes(self) -> Shapes:
        # The place and the angle before and after the latest push are kept for the animation.
        return {"cart": (4,), "places": (2,), "angles": (2,)}

    def rules(self) -> TestbedRules:
        return TestbedRules(_stand_up, _push, has_states=True)
