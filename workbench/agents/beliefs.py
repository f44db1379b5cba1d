"""An agent's uncertainty about each arm's mean, as distributions that can be drawn."""

from dataclasses import dataclass

import numpy as np

from workbench.base.declare.keywords import checks_fields
from workbench.kernels.layout import Floats
from workbench.stats.intervals import NORMAL_95


@checks_fields
@dataclass(frozen=True)
class NormalBelief:
    """A normal distribution for each arm's mean.

    Args:
        centre: each arm's mean.
        spread: each arm's standard deviation. It is infinite if nothing is known of the arm.
    """

    centre: Floats
    spread: Floats

    def mean(self) -> Floats:
        """Return each arm's mean, or NaN where nothing is known."""
        return np.where(np.isfinite(self.spread), self.centre, np.nan)

    def interval(self) -> tuple[Floats, Floats]:
        """Return the ends of each arm's central 95% interval."""
        return self.mean() - NORMAL_95 * self.spread, self.mean() + NORMAL_95 * self.spread

    def density(self, arm: int, x: Floats) -> Floats:
        """Return one arm's density at the rewards `x`."""
        if np.isinf(self.spread[arm]):
            return np.zeros_like(x)
        # An sd of 0 has no density, so it is drawn as a spike about one point wide.
        spread = self.spread[arm] or np.ptp(x) / len(x) or 1.0
        # Clipped, since z² must not overflow.
        z = np.clip(x - self.centre[arm], -40 * spread, 40 * spread) / spread
        return np.asarray(np.exp(-z * z / 2) / (spread * np.sqrt(2 * np.pi)))


@checks_fields
@dataclass(frozen=True)
class BetaBelief:
    """A Beta distribution for each arm's mean.

    Args:
        a: each arm's successes, with those of the prior.
        b: each arm's failures, with those of the prior.
        low: the reward that counts as a failure.
        span: how much higher the reward is that counts as a success.
    """

    a: Floats
    b: Floats
    low: float = 0.0
    span: float = 1.0

    def mean(self) -> Floats:
        """Return each arm's mean."""
        return self.low + self.span * self.a / (self.a + self.b)

    def interval(self) -> tuple[Floats, Floats]:
        """Return the ends of each arm's central 95% interval."""
        from scipy.special import betaincinv

        low, high = (betaincinv(self.a, self.b, level) for level in (0.025, 0.975))
        return self.low + self.span * low, self.low + self.span * high

    def density(self, arm: int, x: Floats) -> Floats:
        """Return one arm's density at the rewards `x`."""
        from scipy.special import betaln

        a, b = self.a[arm], self.b[arm]
        share = np.clip((x - self.low) / self.span, 1e-3 / (a + b), 1 - 1e-3 / (a + b))
        log_density = (a - 1) * np.log(share) + (b - 1) * np.log1p(-share) - betaln(a, b)
        return np.asarray(np.exp(log_density) / self.span)


Belief = NormalBelief | BetaBelief
