"""The 95% confidence intervals that agents, analyses and plots share."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

NORMAL_95 = 1.959963984540054


def share_interval(share: Floats | float, count: Floats | float) -> tuple[Floats, Floats]:
    """Return Wilson's 95% interval for a proportion `share` observed in `count` trials."""
    square = NORMAL_95**2 / np.asarray(count, float)
    centre = (share + square / 2) / (1 + square)
    reach = np.sqrt(square * share * (1 - share) + square**2 / 4) / (1 + square)
    return np.clip(centre - reach, 0, share), np.clip(centre + reach, share, 1)
