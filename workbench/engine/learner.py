"""An agent by itself: an object that any program can ask for choices and teach rewards."""

import secrets
from collections import defaultdict, deque
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from workbench.agents import AGENTS, Agent
from workbench.agents.learning import new_learner
from workbench.agents.python import described
from workbench.base.declare import LARGEST, InputError, refuse, value_of
from workbench.base.declare.errors import dotted
from workbench.base.declare.keywords import checks_keys
from workbench.engine.contract import CHOOSE, LEARN
from workbench.engine.learner_problem import problem_told
from workbench.engine.observations import checked_arm, observation, problem_for
from workbench.engine.outside import check_plays_outside
from workbench.engine.redrawing import redrawn_chances
from workbench.engine.solo import FAILED, Observation, SoloRun, SoloState
from workbench.experiment import Experiment
from workbench.kernels.layout import Floats
from workbench.testbeds import Problem
from workbench.version import __version__

MARGIN = 0.005  # the largest error of a probability that is estimated by sampling
_MOST_WAITING = 100_000  # choices of one arm that are remembered until their rewards come
_ARM_TYPES = frozenset({int, np.int64})
_REWARD_TYPES = frozenset({float, int, bool, np.float64, np.int64})
_NOTHING = Observation()

Context = ArrayLike | None  # a list of numbers, or a segment's number


class Learner:
    """An agent that runs outside a simulation, by the same compiled rule. Arms count from 0.

    Make one with `agent.learner(arms=3, bounds=(0, 1))`. It can be pickled, and loaded again by
    the same release.

    Args:
        agent: any agent that needs no true means.
        arms: how many there are.
        bounds: the lowest and the highest reward, if there are such limits.
        noise_sd: the standard deviation of the rewards; by default half the span of the bounds.
        steps: how many choices there will be. Only agents that plan for the end need it.
        segments: how many segments there are, if each context is a segment's number.
        seed: the same seed gives the same choices. By default each learner has other luck.
    """

    @checks_keys
    def __init__(
        self,
        agent: Agent,
        arms: int,
        *,
        bounds: tuple[float, float] | None = None,
        noise_sd: float | None = None,
        steps: int | None = None,
        segments: int | None = None,
        seed: int | None = None,
    ) -> None:
        self.agent = agent = AGENTS.parse(described(agent))
        if swept := agent.sweeps():
            raise InputError(f"{dotted(next(iter(swept)))}: a learner needs one value, not a sweep")
        seed = secrets.randbits(63) if seed is None else seed
        self._seed: int = Experiment.params()["seed"].checked("seed", seed)
        self._told, self._last_step = problem_told(agent, arms, bounds, noise_sd, steps, segments)
        self._seen = _NOTHING  # at the latest step
        self._chose_alone = False  # whether no other choice was waiting at the latest one
        # For each arm, the choices that still wait for a reward: the agent's note and the offers.
        self._waiting: dict[int, deque[tuple[float, Floats | None]]] = defaultdict(_new_queue)
        self._begin(None)
        may_see_more = agent.needs_context() or agent.reads_arm_features() or agent.has_copies()
        if not (may_see_more or segments):
            self._begin(self._new_run(self._told, _NOTHING, None))

    def _begin(self, run: SoloRun | None) -> None:
        """Set the learner's run. It is None until the size of the context is known."""
        self._run, self.arms = run, self._told.arms
        self._low, self._high = self._told.bounds or (-LARGEST, LARGEST)
        # A plain learner has nothing to show or to remember, so each call goes straight to its run.
        self._is_plain = False
        if run:
            problem, rules = run.problem, run.lineup.agents[0].rules
            sees_more = problem.features or problem.arm_features or problem.has_offers
            reads_notes = rules.note_for is not rules._field_defaults["note_for"]
            self._is_plain = not (sees_more or reads_notes or self.agent.is_users_own())
            self._kernel, self._address, self._turns = run.kernel, run.address, run.turns

    def _new_run(self, problem: Problem, seen: Observation, state: SoloState | None) -> SoloRun:
        check_plays_outside(self.agent, problem)
        run = SoloRun(self.agent, problem, self._seed, seen)
        run.turns.last_step = self._last_step
        return run.take_up(state) if state else run

    def _run_for(self, seen: Observation) -> SoloRun:
        """Return the current run if `seen` fits in it, or else a larger run with the same state."""
        run, agent = self._run, self.agent
        is_settled = bool(run and run.turns.step)
        problem = problem_for(seen, run.problem if run else self._told, is_settled)
        if run and problem is run.problem:
            return run
        if agent.has_copies() and not problem.segments:
            raise refuse("context", "is missing; give the segment's number, from 0")
        if agent.needs_context() and not (problem.features or problem.arm_features):
            raise refuse("context", f"is missing; {agent.kind} needs a context or features")
        if run and is_settled and agent.shapes(problem) != agent.shapes(run.problem):
            raise refuse("segments", f"{agent.kind} needs their number when its learner is made")
        return self._new_run(problem, seen, run.state() if run and is_settled else None)

    def _shown(self, seen: Observation) -> SoloRun:
        run = self._run_for(seen)
        if run is not self._run:
            self._begin(run)
        run.show(seen)
        return run

    def choose(
        self,
        context: Context = None,
        features: ArrayLike | None = None,
        available: Sequence[int] | None = None,
    ) -> int:
        """Take a step, and return the arm to pull.

        Args:
            context: a list of numbers, or the number of a segment, from 0.
            features: a row of numbers for each arm.
            available: the arms that may be chosen; all by default.
        """
        if self._is_plain and context is None and features is None and available is None:
            arm = self._kernel(self._address, CHOOSE)
            return self._fail() if arm == FAILED else arm
        seen = observation(self.agent, self._told, context, features, available)
        run = self._shown(seen)
        if is_alone := run.turns.step == run.turns.rewards:
            self._waiting.clear()  # any choices that are still listed were overruled
        arm, self._seen, self._chose_alone = run.choose(), seen, is_alone
        if not self._is_plain:
            self._waiting[arm].append((run.note, seen.available))
        return arm

    def learn(
        self,
        arm: int,
        reward: float,
        context: Context = None,
        features: ArrayLike | None = None,
        available: Sequence[int] | None = None,
    ) -> None:
        """Learn from a reward of any arm, whether or not the learner chose it.

        Args:
            arm: the arm that was pulled.
            reward: what it paid.
            context: that of the pull. It may be left out while choices and rewards take turns.
            features: those of the pull, which may be left out likewise.
            available: the arms that were on offer at a pull that the learner did not choose.
        """
        if type(arm) not in _ARM_TYPES or not 0 <= arm < self.arms:
            arm = checked_arm("arm", arm, self.arms)
        if type(reward) not in _REWARD_TYPES or not self._low <= reward <= self._high:
            number = float(reward) if isinstance(reward, bool | np.bool_) else reward
            reward = value_of(low=self._low, high=self._high).checked("reward", number)
        if self._is_plain and context is None and features is None and available is None:
            turns = self._turns
            turns.arm = arm
            turns.reward = reward
            if self._kernel(self._address, LEARN) == FAILED:
                self._fail()
            return
        seen = observation(self.agent, self._told, context, features, available)
        self._learn(int(arm), float(reward), seen)

    def _learn(self, arm: int, reward: float, given: Observation) -> None:
        is_last_due = bool(self._run) and self._turns.step == self._turns.rewards + 1
        # Rewards come in any order, so the last one of several need not be the latest choice's.
        is_of_latest = is_last_due and self._chose_alone
        waiting = self._waiting.get(arm)
        note, offers = waiting[0] if waiting else (None, self._seen.available)
        if not (waiting or (is_of_latest and offers is not None and offers[arm])):
            offers = None
        known = (self._seen if is_of_latest else _NOTHING)._replace(available=offers)
        pairs = zip(given, known, strict=True)
        seen = Observation._make(old if new is None else new for new, old in pairs)
        if seen.available is not None and not seen.available[arm]:
            raise refuse("available", f"does not list arm {arm}, which was pulled")
        run = self._shown(seen)
        may_reuse = is_last_due and self.agent.traits.fits_regressions
        if may_reuse and not (is_of_latest and seen.equals(self._seen)):
            run.choose_again()  # a regression reuses what it worked out for the step's context
        run.learn(arm, reward, note)
        if waiting:
            waiting.popleft()

    def _fail(self) -> int:
        assert self._run
        self._run.fail()
        return FAILED

    def chances(
        self,
        context: Context = None,
        features: ArrayLike | None = None,
        available: Sequence[int] | None = None,
    ) -> Floats:
        """Return each arm's chance at the next choice. Asking changes nothing.

        The chances are exact where the rule has a formula, and otherwise within 0.005.

        Args:
            context: as for `choose`.
            features: as for `choose`.
            available: as for `choose`.
        """
        seen = observation(self.agent, self._told, context, features, available)
        run = self._run_for(seen)
        with run.trying():
            run.show(seen)
            with run.trying():
                run.choose()
                exact = run.exact_chances()
            return redrawn_chances(run, MARGIN) if exact is None else exact

    def estimates(self, context: Context = None, features: ArrayLike | None = None) -> Floats:
        """Return each arm's estimated mean reward, or NaN where there is none yet.

        Args:
            context: as for `choose`.
            features: as for `choose`.
        """
        seen = observation(self.agent, self._told, context, features, None)
        run = self._run_for(seen)
        with run.trying(), np.errstate(all="ignore"):
            run.show(seen)
            if run.problem.features or run.problem.arm_features:
                run.choose()  # this works out the estimates for the context
            return np.array(self.agent.estimates(run.record().choosing))

    @property
    def named(self) -> int | None:
        """The arm that the agent's stopping rule has declared best, or None until it stops."""
        return self._run.named if self._run else None

    def __repr__(self) -> str:
        name = self.agent.name or self.agent.default_name()
        rewards = self._turns.rewards if self._run else 0
        return f"<Learner: {name}, on {self.arms:,} arms, after {rewards:,} rewards>"

    def __getstate__(self) -> dict[str, Any]:
        kept = ("agent", "_seed", "_last_step", "_told", "_seen", "_chose_alone", "_waiting")
        run = self._run and (self._run.problem, self._run.state())
        return {name: getattr(self, name) for name in kept} | {"run": run, "release": __version__}

    def __setstate__(self, kept: dict[str, Any]) -> None:
        kept = dict(kept)
        release, run = kept.pop("release"), kept.pop("run")
        if release != __version__:
            raise InputError(
                f"this learner was pickled by release {release}, and this is {__version__}; make "
                "a new one, and teach it the earlier rewards"
            )
        vars(self).update(kept)
        self._begin(run and self._new_run(run[0], self._seen, run[1]))


new_learner.register(Agent, Learner)


def _new_queue() -> deque[tuple[float, Floats | None]]:
    return deque(maxlen=_MOST_WAITING)
