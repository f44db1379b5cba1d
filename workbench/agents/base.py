"""The base class of every agent: its parameters, its three rules, and how views read its state."""

from collections.abc import Mapping
from enum import StrEnum
from typing import TYPE_CHECKING, Any, ClassVar, Unpack

import numpy as np

from workbench.agents.beliefs import Belief
from workbench.agents.choosing import Reason, deciding
from workbench.agents.learning import LearnerKeys, new_learner
from workbench.agents.moments import (
    PLAIN_INTERVAL,
    Moment,
    plain_intervals,
    sample_means,
    sampling_distribution,
    scaled_to_offers,
)
from workbench.agents.rules import Feedback, Rules
from workbench.agents.schedules import STEP_SIZES, Schedule, encoded, encoded_formula, is_formula
from workbench.agents.stopping import STOP_RULES, StopRule
from workbench.agents.stopping.contract import Stopping
from workbench.agents.traits import Traits, traits_of
from workbench.base.declare import Kinds, Spec, Sweep, param, refuse
from workbench.base.declare.errors import inside
from workbench.base.declare.origin import is_built_in
from workbench.base.declare.spec import describe
from workbench.base.numerals import numeral
from workbench.kernels.lanes import Bits, Lanes, State
from workbench.kernels.layout import Floats, Shapes
from workbench.kernels.reach import places_of
from workbench.testbeds import Problem, Testbed

if TYPE_CHECKING:
    from workbench.engine.learner import Learner


class Group(StrEnum):
    """The heading under which an agent is listed."""

    VALUES = "Action values"
    BOUNDS = "Upper confidence bounds"
    BAYES = "Bayesian"
    POLICIES = "Automata and policies"
    PLANS = "Explore, then commit"
    FORGETTING = "For drifting arms"
    CONTEXT = "With a context"
    YARDSTICKS = "Yardsticks"
    OWN = "Your own"


SUTTON_BARTO = "Sutton and Barto (2018), chapter 2"
RESTARTS = "Restarts"  # a key of `Agent.held`: the step of each arm's latest restart, or 0
_LOOKS = ("name", "colour", "hidden")


class Agent(Spec):
    """The base of compiled agents. Subclass it, set `kind`, and write `choose`.

    The subclass's docstring says when to use the agent. Every state has `n` and `total` per arm,
    which the engine keeps, and `score`, where `choose` leaves the number that it judged each arm
    by. Fields start at 0.

    The views read the state as a `Moment`, through the methods at the end of this class.
    """

    group: ClassVar[Group] = Group.OWN
    short_name: ClassVar[str] = ""
    known_as: ClassVar[tuple[str, ...]] = ()  # other usual names, which a search finds
    rule_text: ClassVar[str] = ""
    source: ClassVar[str] = ""
    always_named: ClassVar[tuple[str, ...]] = ()  # parameters that its default name always shows
    run_fields: ClassVar[tuple[str, ...]] = ()
    arm_fields: ClassVar[tuple[str, ...]] = ()
    score_name: ClassVar[str] = ""  # empty if the agent judges by its estimates alone
    traits: ClassVar[Traits] = Traits()  # the traits of the base classes are added to it
    blind_kind: ClassVar[str] = "ucb"  # suggested instead if the testbed has no context
    naming_field: ClassVar[str] = ""  # the run field that holds its recommended arm, or `NO_ARM`
    handles_offers: ClassVar[bool] = True  # whether it can play when some arms are not on offer

    name: str | None = param(
        None, "Shown in legends and tables.", forms="text", unset="automatic", sweepable=False
    )
    colour: str | None = param(
        None, "As #rrggbb.", forms="text", unset="automatic", sweepable=False
    )
    hidden: bool | None = param(
        None, "Simulated, but not drawn.", forms="flag", unset="false", sweepable=False
    )
    stop: StopRule | str | None = param(
        None,
        "When to end the test and name an arm, which it then pulls for good.",
        forms="",
        kinds=STOP_RULES,
        unset="never",
        advanced=True,
    )
    per_segment: bool | None = param(
        None,
        "Keep a separate copy of the agent for each segment of the testbed.",
        label="Per segment",
        forms="flag",
        unset="false",
        advanced=True,
    )

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "choose" in vars(cls) and not is_built_in(cls):  # it may ignore unavailable arms
            cls.handles_offers = vars(cls).get("handles_offers", False)
        cls.traits = traits_of(cls)
        if cls.traits.keeps_chances and not cls.score_name:
            cls.score_name = "Probability"
        if "choose" in vars(cls) and "chances" not in vars(cls) and not is_built_in(cls):
            cls.chances = Agent.chances  # type: ignore[method-assign]  # the base's are wrong here
        if vars(cls).get("kind"):
            AGENTS.add(cls)

    def check(self) -> None:
        if self.name is not None and not self.name.strip():
            raise refuse("name", "must not be empty", name=None)
        digits = (self.colour or "#000000").lower()
        if len(digits) != 7 or digits[0] != "#" or set(digits[1:]) - set("0123456789abcdef"):
            raise refuse("colour", 'must look like "#1a73c8"', colour=None)

    # The rules.

    @staticmethod
    def start(s: State, luck: Bits) -> None:
        """Set up a run's state `s`. `luck` is for starting values that are drawn."""

    @staticmethod
    def choose(s: State, t: int, luck: Bits) -> Lanes:
        """Return the arm to pull, from 0, at step `t`, from 1. Fork `luck` for each draw."""
        raise NotImplementedError

    @staticmethod
    def learn(s: State, got: Feedback) -> None:
        """Change the state `s` by one reward, when it arrives."""

    def rules(self, problem: Problem) -> Rules:
        """Return the functions that the engine compiles for this problem.

        They must be the same function objects each time, since they are the key to the compiled
        code.
        """
        is_own = bool(places_of(self, "choose"))
        return Rules(self.start, deciding(self.choose) if is_own else self.choose, self.learn)

    def values(self, problem: Problem) -> dict[str, Any]:
        """Return the constants that the rules read from `s`. Raise if the problem does not fit."""
        values: dict[str, Any] = {}
        for name, declared in self.settings().items():
            value = getattr(self, name)
            if declared.takes_formula and is_formula(value):
                is_step = declared.kinds is STEP_SIZES
                with inside(name):
                    values[name] = encoded_formula(value, problem.arms, problem.horizon, is_step)
            elif declared.kinds and declared.kinds.base is Schedule:
                values[name] = encoded(value)
            elif isinstance(value, int | float | tuple):
                values[name] = value
        return values

    def unused(self, problem: Problem) -> tuple[str, ...]:
        """Return the names of the parameters that play no part on this problem."""
        return ()

    def buffer_length(self, problem: Problem) -> int:
        """Return the length of `s.buffer`, a list that each run has for its rules to use."""
        return 0

    def shapes(self, problem: Problem) -> Shapes:
        """Return the shapes of the fields that are neither run fields nor arm fields.

        With `{"inverse": (arms, d, d)}`, a rule has `s.inverse[a][i][j]`.
        """
        return {"buffer": (self.buffer_length(problem),)}

    def context_vectors(self, problem: Problem) -> int:
        """Return how many values of a pull's context to store until its delayed reward arrives.

        That is 1 for `s.segment`, and one more for each feature that the rules read.
        """
        if problem.features and self.is_users_own():
            return 1 + problem.features
        return 1 if self.has_copies() else 0

    def needs_context(self) -> bool:
        """Tell whether this agent can run only on a testbed that has a context."""
        return False

    def lacks_context(self, problem: Problem) -> bool:
        """Tell whether the agent needs a context that this problem does not give."""
        return self.needs_context() and not problem.features

    def reads_arm_features(self) -> bool:
        """Tell whether the rules may read `s.arm_features`."""
        return not is_built_in(type(self))

    def has_copies(self) -> bool:
        """Tell whether there is a separate copy of the agent for each segment.

        A user's class may have a parameter `per_segment` of its own, which does not count.
        """
        return self.per_segment is True and self.params().get("per_segment") is _PER_SEGMENT

    def traced_shapes(self, problem: Problem, fields: Mapping[str, Floats]) -> dict[str, Floats]:
        """Select which shaped `fields`, such as matrices, are saved when a run is traced.

        The last axis of each array is the eight runs of a block.
        """
        return {name: values for name, values in fields.items() if name != "buffer"}

    def stop_rule(self) -> StopRule | None:
        """Return the agent's stopping rule, or None if it has none.

        A user's class may use the name `stop` for something else.
        """
        return self.stop if isinstance(self.stop, StopRule) else None

    def stopping(self, problem: Problem) -> Stopping | None:
        """Return the stopping rule as it is set up for this problem, or None."""
        rule = self.stop_rule()
        return rule.stopping(problem) if rule else None

    def check_context(self, problem: Problem) -> None:
        """Raise `InputError` if the agent cannot handle the problem's context or available arms."""
        if self.lacks_context(problem):
            raise refuse(
                "kind",
                f"{self.kind} needs a context, and the {problem.kind} testbed has none; use "
                f"{self.blind_kind}, or a testbed with a context, such as linear or segments",
                kind=self.blind_kind,
                **{name: None for name in self.settings() if name != "kind"},
            )
        if self.has_copies() and not problem.segments:
            reason = f"the {problem.kind} testbed has no segments"
            other = "; lin-ucb and its kin can read its context" if problem.features else ""
            raise refuse("per_segment", reason + other, per_segment=None)
        if problem.has_offers and not self.handles_offers:
            raise refuse(
                "kind",
                f"{self.kind} needs every arm at every step, but on the {problem.kind} testbed "
                f"only some arms are on offer; {self._remedy_for_offers()}",
            )
        if self.stop_rule() and problem.best_arm_varies:
            cause = "the context" if problem.features else "the state"
            cause = "the step's features" if problem.has_fresh_features else cause
            cause = "which arms are on offer" if problem.has_offers else cause
            reason = f"names one arm for good, but here the best arm depends on {cause}"
            raise refuse("stop", reason, stop=None if self.params()["stop"].unset else "none")

    def _remedy_for_offers(self) -> str:
        if places_of(self, "choose"):
            return "if its choose takes only those, as pick_largest does, set handles_offers = True"
        return "use an agent such as ucb or thompson"

    def check_fit(self, problem: Problem) -> None:
        """Raise if the agent or its stopping rule does not fit the problem."""
        self.check_context(problem)
        self.values(problem)
        if rule := self.stop_rule():
            rule.check_fit(problem, self.traits)

    def predicted_regret(
        self, testbed: Testbed, problem: Problem, steps: Floats
    ) -> tuple[str, Floats] | None:
        """Return a label and the theoretical regret at `steps`, or None if there is no formula.

        The label says what the numbers are, such as "exact". The testbed's means must be listed and
        constant, and its rewards must arrive at once.
        """
        return None

    @classmethod
    def is_users_own(cls) -> bool:
        """Tell whether the rules come from a user, and so are checked as they run."""
        return cls.group == Group.OWN or not is_built_in(cls)

    @classmethod
    def settings(cls) -> dict[str, Any]:
        """Return the parameters of this kind of agent, without those that all agents have."""
        shared = Agent.params()
        return {
            name: one
            for name, one in cls.settings_and_stop().items()
            if one is not shared.get(name)
        }

    @classmethod
    def settings_and_stop(cls) -> dict[str, Any]:
        """Return every parameter that can change the results."""
        return {name: one for name, one in cls.params().items() if name not in _LOOKS}

    def learner(self, arms: int, **keys: Unpack[LearnerKeys]) -> "Learner":
        """Return this agent as an object that a program can step. See `workbench.Learner`."""
        return new_learner(self, arms, **keys)

    def essence(self) -> "Agent":
        """Return a copy without the name, colour and visibility, which change no result."""
        return self.replace(name=None, colour=None, hidden=None)

    def default_name(self) -> str:
        """Return a name from the agent's kind and main settings, such as "UCB, c = 2"."""
        parts = []
        for name, declared in self.settings_and_stop().items():
            value = getattr(self, name)
            matters = value != self.default(name) or name in self.always_named
            if matters and isinstance(value, StopRule):
                parts.append(str(value))
            elif declared is _PER_SEGMENT:
                if value is True:
                    parts.append("per segment")
            elif matters and not isinstance(value, Sweep):
                parts.append(f"{declared.symbol or name} = {describe(value)}")
        return ", ".join([self.short_name or self.title or self.kind, *parts])

    # The methods below are for the views. They read what the rules left in the state.

    def scores(self, m: Moment) -> Floats:
        """Return what the agent judged each arm by. Without a `score_name`, its estimates."""
        if self.traits.keeps_chances and m.problem.has_offers:
            return scaled_to_offers(m, m.score)
        return np.asarray(m.score) if self.score_name else self.estimates(m)

    def reason_for(self, m: Moment, arm: int) -> Reason:
        """Return why `arm` was pulled.

        A user's rule may have overruled the `pick_…` function that left a reason in the state.
        """
        given = Reason(int(m.reason))
        if given in (Reason.LARGEST, Reason.TIE) and places_of(self, "choose"):
            scores = self.scores(m)
            if m.problem.has_offers:
                scores = np.where(m.available, scores, -np.inf)
            return given if scores[arm] == np.fmax.reduce(scores) else Reason.OWN
        return given

    def estimates(self, m: Moment) -> Floats:
        """Return each arm's estimated mean reward, or NaN where there is none yet."""
        return self.belief(m).mean() if self.traits.keeps_posterior else sample_means(m)

    def counts(self, m: Moment) -> Floats:
        """Return how many rewards each arm's estimate rests on."""
        return np.asarray(m.n)

    def belief(self, m: Moment) -> Belief:
        """Return a distribution for each arm's mean. With `keeps_posterior`, write your own."""
        return sampling_distribution(m)

    def belief_name(self) -> str:
        """Return what a caption calls the distributions of `belief`."""
        return "posterior" if self.traits.keeps_posterior else "sampling distribution of the mean"

    def intervals(self, m: Moment) -> tuple[Floats, Floats]:
        """Return the lower and upper ends of an interval around each arm's estimate."""
        return self.belief(m).interval() if self.traits.keeps_posterior else plain_intervals(m)

    def interval_name(self) -> str:
        """Return what a caption calls the intervals."""
        return "95% credible interval" if self.traits.keeps_posterior else PLAIN_INTERVAL

    def chances(self, m: Moment) -> Floats | None:
        """Return each arm's chance of being pulled at one step, or None if no formula gives it.

        An arm that is not on offer, as `m.available` says, has the chance 0.
        """
        return Agent.scores(self, m) if self.traits.keeps_chances else None

    def grounds(self, m: Moment) -> dict[str, Floats]:
        """Return the columns of the table "Why this arm?": a value per arm, by symbol."""
        return {"Q": self.estimates(m)}

    def held(self, m: Moment) -> dict[str, Floats]:
        """Return further state to plot over time, by label: one value, or one for each arm."""
        return {"Chance π": m.score} if self.traits.keeps_chances else {}

    def working(self, m: Moment, arm: int) -> str:
        """Return the agent's formula with this step's numbers filled in, for the pulled `arm`."""
        return f"{self.score_name or 'Estimate'} = {numeral(self.scores(m)[arm])}"

    def update_text(self, before: Moment, after: Moment, arm: int, reward: float) -> str:
        """Return a line that says what one `reward` from `arm` has changed in the state."""
        old, new = (numeral(self.estimates(m)[arm]) for m in (before, after))
        return f"Estimate: {old} → {new}"


_PER_SEGMENT = Agent.params()["per_segment"]


AGENTS: Kinds[Agent] = Kinds(Agent, "agent")


def stopping_caution(agent: Agent) -> str:
    """Return a warning if the stopping rule's guarantee may fail with this agent, or "".

    This is not a method, since a user's agent may have a parameter named `caution`.
    """
    rule = agent.stop_rule()
    return rule.caution(agent.traits) if rule else ""
