"""Keeps one copy of an agent for each segment of the testbed.

The agent's own fields always hold the copy of the step's segment, so its rules and every view of
its state work unchanged. The other copies wait in the shaped field `segment_copies`. A copy is put
back only when another is fetched, so that a replayed log can still undo a choice.
"""

import functools
from typing import Any

import numpy as np

from workbench.agents.base import Agent
from workbench.agents.moments import Moment
from workbench.agents.python import Hosted
from workbench.agents.rules import Feedback, Rules
from workbench.base.declare.origin import is_built_in
from workbench.kernels.lanes import (
    WIDTH,
    Bits,
    Lanes,
    Row,
    State,
    as_bits,
    as_float,
    lane_of,
    lane_sum,
    lanes,
)
from workbench.kernels.layout import Floats, Layout, Shapes
from workbench.kernels.memory import doubles_of, vectors_of

# These agents' rules never assume that the eight runs of a block have had equally many rewards, or
# are at the same stage. Any other agent handles one run at a time, which is slower.
RUN_SIDE_BY_SIDE = frozenset(
    {
        *("greedy", "epsilon-greedy", "softmax", "pursuit", "exp3", "formula"),
        *("ucb", "ucb1", "ucb1-tuned", "ucb-v", "moss", "kl-ucb", "imed"),
        *("thompson", "bayes-ucb", "discounted-ucb", "discounted-thompson"),
    }
)
RUN_FIELDS = ("plain_segment",)  # the segment whose copy is in the run fields and arm fields


def turns_shapes(own_vectors: int) -> Shapes:
    """Return the shapes of the extra fields for handling a block's runs one at a time."""
    return {"segment_arms": (1,), "segment_turns": (own_vectors,)}


def copies_shapes(own_vectors: int, segments: int) -> Shapes:
    """Return the shapes of the extra fields that store a copy of the agent for each segment.

    `own_vectors` is the size of one copy.
    """
    return {
        "shaped_segment": (1,),  # kept apart, since a log undoes changes to plain fields only
        **turns_shapes(own_vectors),
        "segment_copies": (segments * own_vectors,),
    }


def copies_values(layout: Layout, arms: int) -> dict[str, Any]:
    """Return the constants that tell the wrapped rules how one copy is laid out."""
    return {"plain_vectors": layout.plain_vectors(arms), "counts_at": layout.start_of("n", arms)}


def first_runs_copies(m: Moment) -> Floats:
    """Return the saved state of each segment's agent in a traced run, as [segment, vector]."""
    return np.asarray(m.segment_copies[:, 0].reshape(m.problem.segments, -1))


def every_copy(m: Moment, layout: Layout, copies: Floats) -> Moment:
    """Return the agent's state at one step for all segments, which make the first axis.

    `copies` is from `first_runs_copies`. Each copy's `score` is that of its latest choice.
    """
    fields = {}
    for name in layout.run_fields + layout.arm_fields:
        fields[name] = layout.field(name, copies, m.problem.arms).copy()
        fields[name][int(m.plain_segment)] = getattr(m, name)
    return Moment(**vars(m) | fields)


def _own(s: State) -> Row:
    return vectors_of(s, len(s.segment_turns))


def _exchange(s: State, held: Lanes, needed: Lanes, start: int, end: int) -> None:
    """Save vectors `start` to `end` of the state for segment `held`, and load those of `needed`."""
    own = doubles_of(_own(s))
    copies = doubles_of(s.segment_copies)
    size = len(s.segment_turns)
    for run in range(_runs(s)):
        old = int(lane_of(held, run)) * size * WIDTH
        new = int(lane_of(needed, run)) * size * WIDTH
        if old != new:
            for vector in range(start, end):
                at = vector * WIDTH + run
                copies[old + at] = own[at]
                own[at] = copies[new + at]


def _runs(s: State) -> int:
    return int(lane_sum(s.live))


def fetch(s: State, segment: Lanes) -> None:
    """Load this segment's copy of the agent into its working fields, saving the current copy."""
    plain = int(s.plain_vectors)
    _exchange(s, s.plain_segment, segment, 0, plain)
    _exchange(s, s.shaped_segment[0], segment, plain, len(s.segment_turns))
    s.plain_segment = segment
    s.shaped_segment[0] = segment


def _set_aside(s: State) -> None:
    own = _own(s)
    for at in range(len(own)):
        s.segment_turns[at] = own[at]


def _begin_turn(s: State, run: int) -> None:
    """Fill every lane with one run's state."""
    own = _own(s)
    aside = doubles_of(s.segment_turns)
    for at in range(len(own)):
        own[at] = aside[at * WIDTH + run]


def _end_turn(s: State, run: int) -> None:
    own, aside = doubles_of(_own(s)), doubles_of(s.segment_turns)
    for at in range(len(s.segment_turns)):
        aside[at * WIDTH + run] = own[at * WIDTH + run]


def _take_back(s: State) -> None:
    own = _own(s)
    for at in range(len(own)):
        own[at] = s.segment_turns[at]


def _of(run: int, value: Lanes) -> Lanes:
    return lanes(lane_of(value, run))


@functools.cache
def _in_turns(rules: Rules) -> Rules:
    """Wrap rules so that they handle one run at a time, copied into all lanes.

    This is for rules that may rely on all lanes having had the same number of rewards.
    """
    choose, learn = rules.choose, rules.learn

    def choose_in_turns(s: State, t: int, luck: Bits) -> Lanes:
        _set_aside(s)
        for run in range(_runs(s)):
            _begin_turn(s, run)
            arm = lanes(choose(s, t, as_bits(_of(run, as_float(luck)))))
            doubles_of(s.segment_arms)[run] = lane_of(arm, run)
            _end_turn(s, run)
        _take_back(s)
        return s.segment_arms[0]

    def learn_in_turns(s: State, got: Feedback) -> None:
        arrived = lanes(0.0)
        for a in range(s.arms):
            arrived += s.n[a]
        _set_aside(s)
        for run in range(_runs(s)):
            _begin_turn(s, run)
            own = Feedback(
                _of(run, got.arm),
                _of(run, got.reward),
                _of(run, got.n),
                _of(run, got.mean),
                _of(run, got.note),
                int(lane_of(arrived, run)),
                as_bits(_of(run, as_float(got.luck))),
                _of(run, got.next_segment),
                _of(run, got.carry),
            )
            learn(s, own)
            _end_turn(s, run)
        _take_back(s)

    return rules._replace(choose=choose_in_turns, learn=learn_in_turns)


def _counted(s: State, got: Feedback) -> Feedback:
    """Count a reward in its own segment's copy of the agent, and return feedback for that copy.

    The engine has counted it in whichever copy was in the agent's fields, so that is undone first.
    `segment_copies` always has the right counts.
    """
    size = len(s.segment_turns)
    arm = got.arm
    n_at = s.plain_segment * size + s.counts_at + arm
    s.n[arm] = s.segment_copies[n_at]
    s.total[arm] = s.segment_copies[n_at + s.arms]
    fetch(s, s.segment)
    n, total = s.n[arm] + 1.0, s.total[arm] + got.reward
    n_at = s.segment * size + s.counts_at + arm
    s.n[arm] = n
    s.total[arm] = total
    s.segment_copies[n_at] = n
    s.segment_copies[n_at + s.arms] = total
    return Feedback(
        arm, got.reward, n, total / n, got.note, got.step, got.luck, got.next_segment, got.carry
    )


@functools.cache
def _with_copies(rules: Rules, is_hosted: bool) -> Rules:
    """Wrap an agent's rules so that they first load the current segment's copy of its state.

    `is_hosted` says that a Python object has chosen already, and left its arm in `s.pick`.
    """
    start, choose, learn, note_for = rules

    def start_copies(s: State, luck: Bits) -> None:
        start(s, luck)
        own = _own(s)
        for segment in range(len(s.segment_copies) // len(own)):
            for at in range(len(own)):
                s.segment_copies[segment * len(own) + at] = own[at]

    def choose_by_copy(s: State, t: int, luck: Bits) -> Lanes:
        fetch(s, s.segment)
        return choose(s, t, luck)

    def keep_pick(s: State, t: int, luck: Bits) -> Lanes:
        pick = s.pick
        fetch(s, s.segment)
        s.pick = pick
        return choose(s, t, luck)

    def teach_copy(s: State, got: Feedback) -> None:
        shown = s.plain_segment
        learn(s, _counted(s, got))
        fetch(s, shown)

    def note_of_copy(s: State, arm: Lanes) -> Lanes:
        fetch(s, s.segment)
        return note_for(s, arm)

    return Rules(start_copies, keep_pick if is_hosted else choose_by_copy, teach_copy, note_of_copy)


def for_unlike_runs(agent: Agent, rules: Rules) -> Rules:
    """Return rules that work even if a block's runs have had different numbers of rewards."""
    is_known = agent.kind in RUN_SIDE_BY_SIDE and is_built_in(type(agent))
    return rules if is_known or isinstance(agent, Hosted) else _in_turns(rules)


def rules_of(agent: Agent, rules: Rules) -> Rules:
    """Return the agent's rules, wrapped to work on the copy of the step's segment."""
    return _with_copies(for_unlike_runs(agent, rules), isinstance(agent, Hosted))
