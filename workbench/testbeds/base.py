"""The base class of all testbeds: true means, drift, delayed feedback and rewards."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar, Protocol

import numpy as np

from workbench.base.declare import InputError, Kinds, Spec, param, refuse
from workbench.base.declare.origin import is_built_in
from workbench.kernels.lanes import Bits, Lanes, State
from workbench.kernels.layout import Constants, Floats, Shapes
from workbench.kernels.reach import places_of
from workbench.testbeds import showing
from workbench.testbeds.draws import Draw
from workbench.testbeds.drifts import Drift, OwnMotion
from workbench.testbeds.problem import Feature, Interval, Problem, Support, round_interval
from workbench.testbeds.rules import (
    TestbedRules,
    always_moving,
    drifting,
    place_drawn,
    place_listed,
    stay,
)


class Source(Protocol):
    """The user's file or data frame that a testbed has read."""

    @property
    def path(self) -> Path | None:
        """The file's path, or None for a data frame."""

    @property
    def checksum(self) -> str: ...

    @property
    def extract_name(self) -> str:
        """The name of the file that `write_extract` writes."""

    def write_extract(self, path: Path) -> None:
        """Write an *extract*: a CSV file with only the data that the simulation used."""

    def reading_extract(self, path: Path) -> "Testbed":
        """Return an equivalent testbed that reads the file from `write_extract` at `path`."""


class Testbed(Spec):
    """The base class of every testbed: the arms, their true means, and what a pull pays.

    To write a compiled testbed whose means are listed or drawn, subclass `Family`. A direct
    subclass must write `first_means` as well as `pay`.
    """

    rule_text: ClassVar[str] = ""
    has_labels: ClassVar[bool] = False  # whether a pull is a guess at a row's label
    mean_range: ClassVar[Interval] = (-math.inf, math.inf)
    # State that the rules keep, as an agent's do. It starts at 0.
    arm_fields: ClassVar[tuple[str, ...]] = ()

    name: str | None = param(
        None,
        "Tells it from the experiment's other testbeds.",
        forms="text",
        unset="automatic",
        sweepable=False,
    )
    batch: int = param(
        1,
        "Rewards reach the agent only after every so many steps.",
        whole=True,
        low=1,
        high=1e9,
        advanced=True,
    )
    delay: int = param(
        0,
        "Steps that a reward waits before it can reach the agent.",
        whole=True,
        low=0,
        high=1e9,
        advanced=True,
    )

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        # They would shift the means from their fixed place in memory.
        if hasattr(cls, "run_fields"):
            raise TypeError("a testbed has no run_fields; keep its state in arm_fields or shapes()")
        if vars(cls).get("kind") and not is_built_in(cls):
            TESTBEDS.add(cls)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.pay is Testbed.pay and type(self).rules is Testbed.rules:
            raise InputError(f"{type(self).__name__} needs a rule pay(s, arm, mean, t, luck)")
        if self.name is not None and not self.name.strip():
            raise refuse("name", "must not be empty", name=None)

    def default_name(self) -> str:
        """Return the testbed's name for when `name` is not set."""
        return self.title or self.kind

    @classmethod
    def own_params(cls) -> list[str]:
        """Return the names of the parameters that a user's class has added."""
        bases = [one for one in cls.__mro__ if issubclass(one, Testbed) and is_built_in(one)]
        given = bases[0].params()
        return [
            name
            for name, declared in cls.params().items()
            if name not in given or given[name].gives_way != declared.gives_way
        ]

    @staticmethod
    def move(s: State, t: int, luck: Bits) -> None:
        """Change `s.means`, if they move, before step `t`, from 1. Fork `luck` for each draw."""

    @staticmethod
    def pay(s: State, arm: Lanes, mean: Lanes, t: int, luck: Bits) -> Lanes:
        """Return the reward of a pull.

        Args:
            s: the testbed's parameters and fields.
            arm: the one that was pulled, from 0.
            mean: its true mean.
            t: the step, from 1.
            luck: belongs to the run and the step, so all agents share it.
        """
        raise NotImplementedError

    def constants(self) -> Constants:
        """Return further numbers and lists, by name, for the rules to read from `s`."""
        return {}

    def shapes(self) -> Shapes:
        """Return further fields of any size, by name.

        With `{"weights": (arms, d)}`, a rule has `s.weights[a][j]`.
        """
        return {}

    def rules(self) -> TestbedRules:
        """Return the functions that the engine compiles to simulate this testbed.

        They must be the same function objects each time, since compiled code is cached by function.
        """
        means = self.first_means()
        drift = self.motion()
        place = place_drawn(means.sample) if isinstance(means, Draw) else place_listed
        if isinstance(drift, OwnMotion):
            move = always_moving(self.move)
        else:
            move = drifting(drift.rule, place) if drift else stay
        return showing.with_own_rules(self, self.with_offers(TestbedRules(place, self.pay, move)))

    def with_offers(self, rules: TestbedRules) -> TestbedRules:
        """Return `rules` with an `available` rule added, if some arms are not always available."""
        return rules

    def offer_values(self) -> Constants:
        """Return the constants for the `available` rule that `with_offers` adds."""
        return {}

    def changes_of_arms(self) -> list[int]:
        """Return the steps after which an arm joins or leaves."""
        return []

    def values(self) -> Constants:
        """Return every constant that the rules read from `s`: parameters, first means and drift."""
        means = self.first_means()
        drift = self.motion()
        return {
            **self._own_values(),
            "start": means.values() if isinstance(means, Draw) else means,
            "lowest": self.allowed_means()[0],
            "highest": self.allowed_means()[1],
            **self.offer_values(),
            **self.constants(),
            **(drift.constants(isinstance(means, Draw)) if drift else {}),
        }

    def allowed_means(self) -> Interval:
        """Return the range that a drift must keep the means in."""
        return self.mean_range

    def _own_values(self) -> Constants:
        """Return the numeric parameters that a user's class has added."""
        own = {name: getattr(self, name) for name in self.own_params()}
        return {name: one for name, one in own.items() if isinstance(one, int | float | tuple)}

    def all_arm_fields(self) -> tuple[str, ...]:
        """Return the names of the per-arm state fields of the testbed and of its drift."""
        drift = self.motion()
        return self.arm_fields + (drift.arm_fields if drift else ())

    def _shown(self) -> showing.Shown:
        """Return the sizes of what a user's `context` and `features` methods give the agents."""
        return showing.shown_by_rules(self)

    def feature_count(self) -> int:
        """Return the length of the context, or 0 if there is none."""
        return len(self.context_features())

    def arm_feature_count(self) -> int:
        """Return the length of each arm's feature vector, or 0 if the arms have none."""
        return self._shown().arm_features

    def has_steady_features(self) -> bool:
        """Tell whether each arm keeps its features throughout a run."""
        return False

    def context_features(self) -> tuple[Feature, ...]:
        """Return a description of each number of the context."""
        return self._shown().context

    def means_at(self, contexts: Floats, drawn: Mapping[str, Floats]) -> Floats:
        """Return the true means at some contexts, as [context, arm].

        A mean is NaN if it is unknown or its context cannot occur. `contexts` is [context,
        feature], and `drawn` is a traced run's `Record.drawn`.
        """
        return np.full((len(contexts), self.arm_count()), math.nan)

    def segment_names(self) -> tuple[str, ...]:
        """Return the names of the segments (groups of users), or () if there are none."""
        return self._shown().segments

    def is_one_hot(self) -> bool:
        """Tell whether the context is the one-hot vector of `s.segment`."""
        return bool(self._shown().segments)

    def segment_contexts(self) -> Floats:
        """Return each segment's context, as [segment, feature]."""
        return np.eye(len(self.segment_names()))

    def segment_shares(self) -> Floats:
        """Return each segment's probability: the share of the steps in which it occurs."""
        raise NotImplementedError

    def segment_means(self) -> Floats:
        """Return each segment's true means, as [segment, arm]. They are NaN if unknown."""
        return np.full((len(self.segment_names()), self.arm_count()), math.nan)

    @classmethod
    def is_users_own(cls) -> bool:
        """Tell whether a user wrote this testbed. If so, its rules are checked as they run."""
        return not is_built_in(cls)

    @classmethod
    def own_rules(cls) -> dict[str, str]:
        """Return the file and line of each rule that a user has written, by its name."""
        return places_of(cls, "pay", "move", *showing.methods_of(cls, showing.COMPILED))

    def largest_sd(self) -> float:
        """Return the largest standard deviation that the declared rewards can have, or NaN."""
        if bounds := self.bounds():
            return (bounds[1] - bounds[0]) / 2
        means = self.first_means()
        if isinstance(means, Draw):
            centre, spread = means.moments()
            means = centre, min(centre + 3 * spread, means.support()[1])
        return max(map(self.noise, means))

    def first_means(self) -> tuple[float, ...] | Draw:
        """Return the true means at step 1, or the distribution that they are drawn from."""
        raise NotImplementedError

    def motion(self) -> Drift | None:
        """Return how the means change over time, or None if they do not."""
        return None if self.move is Testbed.move else OwnMotion()

    def arm_count(self) -> int:
        """Return the number of arms."""
        return len(self.listed())

    def listed(self) -> tuple[float, ...]:
        """Return the true means at step 1, or () if they are drawn anew for each run."""
        means = self.first_means()
        return () if isinstance(means, Draw) else means

    def arm_names(self) -> tuple[str, ...]:
        """Return the name of each arm."""
        return tuple(str(arm + 1) for arm in range(self.arm_count()))

    def bounds(self) -> Interval | None:
        """Return the lowest and the highest possible reward, or None if rewards are unbounded."""
        return None

    def is_rate(self) -> bool:
        """Tell whether rewards are binary: always the lower or the upper of the `bounds`."""
        return False

    def noise(self, mean: float) -> float:
        """Return the standard deviation of rewards that agents assume, given the best arm's `mean`.

        It is NaN if it is unknown. An agent that needs it must then be given its own.
        """
        return math.nan

    @classmethod
    def has_outlines(cls) -> bool:
        """Tell whether `outline` can be used to draw this testbed's reward distributions.

        It cannot if a user's class overrides `pay` but inherits `outline`.
        """
        owners = (one for one in cls.__mro__ if {"pay", "outline"} & set(vars(one)))
        return cls.outline is not Testbed.outline and (
            is_built_in(cls) or "outline" in vars(next(owners))
        )

    def outline(self, arm: int, mean: float) -> tuple[Floats, Floats, bool]:
        """Describe the rewards of an `arm` that has this `mean`, for a picture.

        Return some rewards, their density or probability, and whether they are discrete.
        """
        raise NotImplementedError

    def check_horizon(self, steps: int) -> None:
        """Raise `InputError` if this testbed cannot run for so many `steps`."""

    def source(self) -> Source | None:
        """Return the user's file that the testbed reads, if there is one."""
        return None

    def support(self) -> Support | None:
        """Return how much evidence a replayed log holds, or None if no log is being replayed."""
        return None

    def doubt(self) -> str:
        """Return why the means cannot be trusted, or "". It is shown in place of any verdict."""
        return ""

    def cautions(self) -> list[str]:
        """Return warnings about things that may surprise the user, such as a changed data file."""
        return showing.uncalled(type(self), showing.COMPILED)

    def notes(self) -> list[str]:
        """Return notes to show with the results, including the `cautions`."""
        return self.cautions()

    def likely(self, horizon: int) -> Interval:
        """Return round numbers between which nearly all rewards of `horizon` steps will lie."""
        means = self.first_means()
        drift = self.motion()
        if isinstance(means, Draw):
            centre, spread = means.moments()
            low = max(centre - 3 * spread, means.support()[0])
            high = min(centre + 3 * spread, means.support()[1])
        else:
            rows = drift.later_means() if drift else ()
            low, high = min(map(min, (means, *rows))), max(map(max, (means, *rows)))
        if drift:
            ends = [end * factor for end in (low, high) for factor in drift.stretches()]
            low, high = min(ends), max(ends)
        noise = (high - low or 1.0) if math.isnan(self.noise(high)) else self.noise(high)
        margin = 2 * noise + (drift.reach(horizon) if drift else 0)
        return self.bounds() or round_interval(max(low - margin, self.mean_range[0]), high + margin)

    def problem(self, horizon: int) -> Problem:
        """Return what an agent may know about the testbed before a run of `horizon` steps."""
        means = self.first_means()
        best = means.moments()[0] if isinstance(means, Draw) else max(means)
        noise = self.noise(best)
        likely = self.likely(horizon)
        return Problem(
            self.kind,
            self.arm_count(),
            horizon,
            self.bounds(),
            noise,
            likely,
            best,
            self.feature_count(),
            len(self.segment_names()),
            self.is_one_hot(),
            is_rate=self.is_rate(),
            **self._extras(),
        )

    def _extras(self) -> dict[str, Any]:
        """Return the fields of a `Problem` that describe offers, arm features and states."""
        rules = self.rules()
        if rules.has_states and (self.batch > 1 or self.delay):
            raise refuse(
                "delay" if self.delay else "batch",
                f"on the {self.kind} testbed a pull decides the next state, so its reward cannot "
                "arrive late",
                batch=1,
                delay=0,
            )
        return {
            "has_offers": rules.has_offers,
            "arm_features": self.arm_feature_count(),
            "has_steady_features": self.has_steady_features(),
            "has_states": rules.has_states,
        }


TESTBEDS: Kinds[Testbed] = Kinds(Testbed, "testbed")
