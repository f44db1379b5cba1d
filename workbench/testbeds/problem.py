"""What is known of a testbed before the first pull."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

Interval = tuple[float, float]


@dataclass(frozen=True)
class Problem:
    """What an agent may know about its testbed before the first pull."""

    kind: str
    arms: int
    horizon: int
    bounds: Interval | None  # of the rewards, where they are bounded
    noise_sd: float  # NaN if a user's testbed does not declare it
    likely: Interval  # round numbers that hold nearly all rewards
    best_mean: float  # or the centre of drawn means; for checking settings, never for a rule
    features: int = 0  # the length of the context
    segments: int = 0  # how many values `s.segment` takes, if contexts are few
    is_one_hot: bool = False  # whether the context is the segment's one-hot vector
    has_truth: bool = True  # without true means, there is no regret and no optimal arm
    has_horizon: bool = True  # if not, `horizon` is only the most steps that there can be
    is_rate: bool = False  # whether every reward is one of the two `bounds`
    has_offers: bool = False  # whether only some arms may be on offer at a step
    arm_features: int = 0  # the length of each arm's feature vector
    has_steady_features: bool = False  # whether each arm keeps its vector throughout a run
    curve_scale: float = 0.0  # if the arms lie on a curve, the distance over which it changes
    has_states: bool = False  # whether a pull decides the next segment
    discount: float = 1.0  # the experiment's, where the true means depend on it

    @property
    def has_fresh_features(self) -> bool:
        """Whether the arms' feature vectors may change from step to step."""
        return self.arm_features > 0 and not self.has_steady_features

    @property
    def has_context(self) -> bool:
        """Whether each step has a context or a state of its own, which the agents are told."""
        return self.features > 0 or self.has_states

    @property
    def best_arm_varies(self) -> bool:
        """Whether the best arm depends on the step's context, offers, arm features or state."""
        return self.features > 0 or self.has_offers or self.has_fresh_features or self.has_states

    @property
    def has_map(self) -> bool:
        """Whether an agent's estimates can be plotted against the context, or along a curve."""
        return self.features > 0 or self.curve_scale > 0


@dataclass(frozen=True)
class Support:
    """How much evidence a replayed log holds."""

    steps: float  # how many steps an agent can expect from one pass through the log
    variance: float  # the variance of a typical arm's rewards


class Feature(NamedTuple):
    """One number of the context, and the range that holds nearly all its values."""

    name: str
    low: float
    high: float
    usual: float = 0.0  # its mean; or for text, 1 if it stands for the commonest value
    is_text: bool = False  # it is 1 for one value of a column of text, and else 0
    mean: float = 0.0  # of a file's column, before it was standardised
    sd: float = 1.0
    relevance: float = 0.0  # the share of its variance that a file's labels explain

    def unscaled(self, values: Any) -> Any:
        """Return standardised values in the units of the user's file."""
        return self.mean + self.sd * values


def numbered_features(count: int) -> tuple[Feature, ...]:
    """Return features named x1, x2 and so on, each from −1 to 1."""
    return tuple(Feature(f"x{index + 1}", -1.0, 1.0) for index in range(count))


def round_interval(low: float, high: float) -> Interval:
    """Return round numbers that enclose the range from `low` to `high`."""
    digits = -math.floor(math.log10(max((high - low) / 2 or 1.0, 1e-100)))
    unit = 10.0**-digits
    low, high = math.floor(low / unit) * unit, math.ceil(high / unit) * unit
    return round(low, digits), round(max(high, low + unit), digits)
