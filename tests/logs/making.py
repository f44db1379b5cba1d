"""Logs made by a known rule, so that the truth is known."""

import numpy as np
import pandas as pd

import workbench as wb

KEYS = {"arm": "arm", "reward": "reward"}
MEANS = np.array([[0.3, 0.1, 0.2], [0.1, 0.4, 0.2]])  # by segment and arm
CHANCES = np.array([[0.2, 0.7, 0.1], [0.7, 0.2, 0.1]])  # it favours what pays least


def made_log(rows, seed=0, means=MEANS, chances=CHANCES):
    luck = np.random.default_rng(seed)
    means, chances = np.asarray(means), np.asarray(chances)
    segment = luck.integers(len(means), size=rows)
    arm = (luck.random(rows)[:, None] > chances.cumsum(1)[segment, :-1]).sum(1)
    return pd.DataFrame(
        {
            "who": [f"s{one}" for one in segment],
            "arm": arm,
            "reward": (luck.random(rows) < means[segment, arm]).astype(int),
            "propensity": chances[segment, arm],
        }
    )


def lopsided(labels=(1, 2)):
    """900 rows that pay 0.8, and 100 that pay 0.2."""
    rows = [(labels[0], 0.9, 0.8)] * 900 + [(labels[1], 0.1, 0.2)] * 100
    return pd.DataFrame(rows, columns=["arm", "propensity", "reward"]).sample(
        frac=1, random_state=1
    )


def analysed(frame, **keys):
    return wb.analyse(frame, **KEYS | {"propensity": "propensity"} | keys)


def values(analysis):
    return pd.DataFrame(analysis.policies).set_index(["policy", "estimator"])
