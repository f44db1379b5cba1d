"""Draws the arms' vectors evenly from the unit sphere, as normal vectors scaled to length 1.

With fresh vectors this is most of a step's work. So the normal numbers are drawn as twins, by Box
and Muller's method. `s.sines[j]` and `s.cosines[j]` then hold feature j of four arms.
"""

from workbench.kernels.lanes import (
    WIDTH,
    Bits,
    Lanes,
    State,
    as_bits,
    as_float,
    as_twins,
    evens,
    first_lane,
    first_twin,
    fma,
    lane_sum,
    lanes,
    maximum,
    second_twin,
    sqrt,
    twin_bits,
)
from workbench.kernels.layout import Shapes
from workbench.kernels.maths import TINY
from workbench.kernels.memory import doubles_of
from workbench.kernels.streams import fork, twin_directions, twin_log_uniforms
from workbench.testbeds.weighing import Four, four_rows


def shapes(features: int) -> Shapes:
    """Return the shapes of the temporary fields that `draw_vectors` needs."""
    return {"sines": (features,), "cosines": (features,)}


def _radii(luck: Bits) -> Lanes:
    return as_float(twin_bits(sqrt(-2.0 * twin_log_uniforms(luck))))


def _turn(s: State, at: int, luck: Bits) -> None:
    """Turn the radii in `s.sines[at]` by random angles, which gives four normal numbers."""
    radii = as_twins(as_bits(s.sines[at]))
    sines, cosines = twin_directions(luck)
    s.sines[at] = as_float(twin_bits(radii * sines))
    s.cosines[at] = as_float(twin_bits(radii * cosines))


def _draw_normals(s: State, luck: Bits) -> None:
    # Two short loops overlap better in the processor than one.
    for j in range(len(s.sines)):
        s.sines[j] = _radii(fork(luck, 2 * j))
    for j in range(len(s.sines)):
        _turn(s, j, fork(luck, 2 * j + 1))


def _lane_numbers() -> Lanes:
    """Return each lane's index, 0 to 7, built from its three binary digits."""
    fours = evens(lanes(0.0), lanes(1.0))
    twos = evens(fours, fours)
    return 4.0 * fours + 2.0 * twos + evens(twos, twos)


def _draw_normals_alone(s: State, luck: Bits) -> None:
    """Do what `_draw_normals` does, but faster, for a block that holds only one run.

    Each lane draws one feature, instead of one run.
    """
    own_luck = as_bits(lanes(first_lane(as_float(luck))))
    for at in range((len(s.sines) + WIDTH - 1) // WIDTH):
        j = _lane_numbers() + at * WIDTH
        s.sines[at] = _radii(fork(own_luck, 2.0 * j))
        _turn(s, at, fork(own_luck, 2.0 * j + 1.0))


def _normals(s: State, j: int, is_alone: bool) -> Four:
    """Return the normal numbers that were drawn for feature `j` of the current four arms."""
    if is_alone:
        sines, cosines = lanes(doubles_of(s.sines)[j]), lanes(doubles_of(s.cosines)[j])
    else:
        sines, cosines = s.sines[j], s.cosines[j]
    one, other = as_twins(as_bits(sines)), as_twins(as_bits(cosines))
    return first_twin(one), first_twin(other), second_twin(one), second_twin(other)


def _shrink(square: Lanes) -> Lanes:
    return 1.0 / sqrt(maximum(square, TINY))


def draw_vectors(s: State, luck: Bits) -> None:
    """Fill `s.arm_features` with a random vector of length 1 for each arm."""
    is_alone = lane_sum(s.live) == 1.0
    for a in range(0, s.arms, 4):
        if is_alone:
            _draw_normals_alone(s, fork(luck, a))
        else:
            _draw_normals(s, fork(luck, a))
        first = second = third = fourth = lanes(0.0)
        for j in range(len(s.sines)):
            z = _normals(s, j, is_alone)
            first, second = fma(z[0], z[0], first), fma(z[1], z[1], second)
            third, fourth = fma(z[2], z[2], third), fma(z[3], z[3], fourth)
        shrinks = _shrink(first), _shrink(second), _shrink(third), _shrink(fourth)
        rows = four_rows(s.arm_features, a)
        for j in range(len(s.sines)):
            z = _normals(s, j, is_alone)
            rows[0][j], rows[1][j] = z[0] * shrinks[0], z[1] * shrinks[1]
            rows[2][j], rows[3][j] = z[2] * shrinks[2], z[3] * shrinks[3]
