"""An agent's uncertainty about each arm's mean, as distributions that can be drawn."""

from dataclasses import dataclass

import numpy as np

from workbench.kernels.layout import Floats
from workbench.stats.intervals import NORMAL_95


@dataclass(frozen=True)
class NormalBelief:
    centre: Floats
    spread: Floats  # infinite for an arm about which nothing is known

    def mean(self) -> Floats:
        return np.where(np.isfinite(self.spread), self.centre, np.nan)

    def interval(self) -> tuple[Floats, Floats]:
        return self.mean() - NORMAL_95 * self.spread, self.mean() + NORMAL_95 * self.spread

    def density(self, arm: int, x: Floats) -> Floats:
        if np.isinf(self.spread[arm]):
            return np.zeros_like(x)
        # Certainty has no density; it is drawn as a spike about one point wide.
        spread = self.spread[arm] or np.ptp(x) / len(x) or 1.0
        # Clipped, since z² must not overflow.
        z = np.clip(x - self.centre[arm], -40 * spread, 40 * spread) / spread
        return np.asarray(np.exp(-z * z / 2) / (spread * np.sqrt(2 * np.pi)))


@dataclass(frozen=True)
class BetaBelief:
    a: Floats
    b: Floats
    low: float = 0.0
    span: float = 1.0

    def mean(self) -> Floats:
        return self.low + self.span * self.a / (self.a + self.b)

    def interval(self) -> tuple[Floats, Floats]:
        from scipy.special import betaincinv

        low, high = (betaincinv(self.a, self.b, level) for level in (0.025, 0.975))
        return self.low + self.span * low, self.low + self.span * high

    def density(self, arm: int, x: Floats) -> Floats:
        from scipy.special import betaln

        a, b = self.a[arm], self.b[arm]
        share = np.clip((x - self.low) / self.span, 1e-3 / (a + b), 1 - 1e-3 / (a + b))
        log_density = (a - 1) * np.log(share) + (b - 1) * np.log1p(-share) - betaln(a, b)
        return np.asarray(np.exp(log_density) / self.span)


Belief = NormalBelief | BetaBelief
