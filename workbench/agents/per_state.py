"""Keeps one copy of an agent for each state of the testbed, and lets it look ahead.

As in `per_segment`, the agent's own fields hold the copy of the step's state. But here nearly every
step changes the state, and rewards are never late, so the copies are stored for speed. Each copy of
each run is a row of `state_copies`, in one piece. Eight runs' rows become eight vectors of fields
by transposing. So a step takes the same work however many states there are.

`learn` puts the step's copy back, and leaves the next state's in `next_copy` for `choose`.
"""

import functools
import math
from typing import Any

import numpy as np

from workbench.agents import per_segment
from workbench.agents.base import Agent
from workbench.agents.choosing import on_offer_next
from workbench.agents.mixins import lookahead_of
from workbench.agents.moments import Moment
from workbench.agents.python import Hosted
from workbench.agents.rules import Feedback, Rules
from workbench.kernels.lanes import (
    WIDTH,
    Bits,
    Lanes,
    State,
    evens,
    lane_of,
    lanes,
    maximum,
    odds,
    where,
)
from workbench.kernels.layout import Floats, Layout, Shapes
from workbench.kernels.maths import INF
from workbench.kernels.memory import doubles_of, part_of, vectors_of

Eight = tuple[Lanes, Lanes, Lanes, Lanes, Lanes, Lanes, Lanes, Lanes]
COPIES = "state_copies"
# Lanes without a run write to row 0, and read the first run's rows. So they take no memory of
# their own that a traced run would have to copy.
_SPARE_ROWS = 1


def copies_shapes(layout: Layout, arms: int, own: Shapes, states: int) -> Shapes:
    """Return the shapes of the extra fields that store a copy of the agent for each state.

    `own` has the agent's own shaped fields, and `layout` describes one copy.
    """
    # Most agents have only an empty buffer, whose one vector need not be copied.
    own_vectors = layout.vectors(arms, own if any(map(math.prod, own.values())) else {})
    row_vectors = -(-own_vectors // WIDTH)
    return {
        **per_segment.turns_shapes(own_vectors),
        "first_rows": (1,),  # the vector at which each run's rows start
        "earlier_totals": (arms,),  # before the engine adds the step's reward
        "next_copy": (row_vectors * WIDTH,),
        COPIES: ((_SPARE_ROWS + WIDTH * states) * row_vectors,),
    }


def copies_values(agent: Agent, layout: Layout, arms: int) -> dict[str, Any]:
    """Return the constants for looking ahead: the weight γ, and where Q is in a copy's `layout`."""
    weight = lookahead_of(agent)
    return {
        "next_state_weight": weight,
        "estimates_at": layout.start_of("q", arms) if weight else 0,
    }


def vectors_in_use(all_vectors: int, states: int) -> int:
    """Return how many vectors of `state_copies` are in use when a block holds only one run."""
    return all_vectors // (_SPARE_ROWS + WIDTH * states) * (_SPARE_ROWS + states)


def first_runs_copies(m: Moment) -> Floats:
    """Return the agent's saved fields for each state in a traced run, as [state, vector]."""
    return np.asarray(m.state_copies.reshape(-1, len(m.next_copy))[_SPARE_ROWS:])


def _shuffled(v: Eight) -> Eight:
    return (
        evens(v[0], v[1]), evens(v[2], v[3]), evens(v[4], v[5]), evens(v[6], v[7]),
        odds(v[0], v[1]), odds(v[2], v[3]), odds(v[4], v[5]), odds(v[6], v[7]),
    )  # fmt: skip


def _transposed(v: Eight) -> Eight:
    """Return eight vectors, of which the i-th holds lane i of each given one."""
    return _shuffled(_shuffled(_shuffled(v)))


def _each_lane(v: Lanes) -> tuple[int, int, int, int, int, int, int, int]:
    return (
        int(lane_of(v, 0)), int(lane_of(v, 1)), int(lane_of(v, 2)), int(lane_of(v, 3)),
        int(lane_of(v, 4)), int(lane_of(v, 5)), int(lane_of(v, 6)), int(lane_of(v, 7)),
    )  # fmt: skip


def _row_vectors(s: State) -> int:
    return len(s.next_copy) // WIDTH


def _rows(s: State, state: Lanes) -> Lanes:
    """Return the vector at which each run's row for a state starts."""
    return s.first_rows[0] + state * _row_vectors(s)


def _fetch_next(s: State, state: Lanes) -> None:
    """Fill `next_copy` with each run's copy for this state."""
    copies, r = s.state_copies, _each_lane(_rows(s, state))
    for at in range(_row_vectors(s)):
        pieces = (
            copies[r[0] + at], copies[r[1] + at], copies[r[2] + at], copies[r[3] + at],
            copies[r[4] + at], copies[r[5] + at], copies[r[6] + at], copies[r[7] + at],
        )  # fmt: skip
        to = part_of(s.next_copy, at * WIDTH, WIDTH)
        to[0], to[1], to[2], to[3], to[4], to[5], to[6], to[7] = _transposed(pieces)


def _put_back(s: State, state: Lanes) -> None:
    """Store the agent's own fields as each run's copy for this state."""
    copies, r = s.state_copies, _each_lane(s.live * _rows(s, state))
    own = vectors_of(s, len(s.next_copy))  # the last few vectors only fill the row up
    for at in range(_row_vectors(s)):
        v = part_of(own, at * WIDTH, WIDTH)
        (
            copies[r[0] + at], copies[r[1] + at], copies[r[2] + at], copies[r[3] + at],
            copies[r[4] + at], copies[r[5] + at], copies[r[6] + at], copies[r[7] + at],
        ) = _transposed((v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7]))  # fmt: skip


def _enter_state(s: State) -> None:
    """Take `next_copy` as the agent's own fields, unless they have a newer copy of that state."""
    own, stays = vectors_of(s, len(s.segment_turns)), s.plain_segment == s.segment
    for at in range(len(own)):
        own[at] = where(stays, own[at], s.next_copy[at])
    s.plain_segment = s.segment
    for a in range(s.arms):
        s.earlier_totals[a] = s.total[a]


def _looking_ahead(s: State, got: Feedback) -> Feedback:
    """Return the feedback with the Q-learning target in place of the reward R.

    The target is R + γ·carry·max Q(next state). It also replaces R in `s.total`.
    """
    estimates = part_of(s.next_copy, int(s.estimates_at), s.arms)
    best = lanes(-INF)
    for a in range(s.arms):
        best = maximum(where(on_offer_next(s, a), estimates[a], -INF), best)
    target = got.reward + s.next_state_weight * got.carry * best
    total = s.earlier_totals[got.arm] + target
    s.total[got.arm] = total
    mean = total / got.n
    return Feedback(
        got.arm, target, got.n, mean, got.note, got.step, got.luck, got.next_segment, got.carry
    )


@functools.cache
def _with_copies(rules: Rules, is_hosted: bool) -> Rules:
    """Wrap an agent's rules so that they work on its copy for the current state.

    `is_hosted` says that a Python object has chosen already, and left its arm in `s.pick`.
    """
    start, choose, learn, note_for = rules

    def start_copies(s: State, luck: Bits) -> None:
        start(s, luck)
        states = len(s.state_copies) // len(s.next_copy)
        for lane in range(WIDTH):
            doubles_of(s.first_rows)[lane] = float(lane * states * _row_vectors(s))
        s.first_rows[0] = s.live * s.first_rows[0] + _SPARE_ROWS * _row_vectors(s)
        for state in range(states):
            _put_back(s, lanes(state))
        _fetch_next(s, lanes(0.0))

    def choose_by_copy(s: State, t: int, luck: Bits) -> Lanes:
        _enter_state(s)
        return choose(s, t, luck)

    def keep_pick(s: State, t: int, luck: Bits) -> Lanes:
        pick = s.pick
        _enter_state(s)
        s.pick = pick
        return choose(s, t, luck)

    def teach_copy(s: State, got: Feedback) -> None:
        _fetch_next(s, got.next_segment)
        learn(s, _looking_ahead(s, got) if s.next_state_weight > 0.0 else got)
        _put_back(s, s.segment)

    return Rules(start_copies, keep_pick if is_hosted else choose_by_copy, teach_copy, note_for)


def rules_of(agent: Agent, rules: Rules) -> Rules:
    """Return the agent's rules, wrapped to work on the copy of the step's state."""
    return _with_copies(per_segment.for_unlike_runs(agent, rules), isinstance(agent, Hosted))
