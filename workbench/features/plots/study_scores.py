"""The scores that the plots of a parameter sweep show, and their hover text."""

import weakref
from collections.abc import Sequence

import numpy as np

from workbench.engine.cohort import Outcome
from workbench.experiment.scores import OPTIMAL, REWARD, SCORES
from workbench.features.plots import ensemble
from workbench.figures.readout import Phrase, Readout
from workbench.results.estimates import Estimate, estimate

_known: weakref.WeakKeyDictionary[Outcome, dict[str, Estimate]] = weakref.WeakKeyDictionary()


def score_label(name: str) -> str:
    """Return a score's label, which is that of its learning curve's axis if it has one."""
    of_curves = {REWARD.name: ensemble.REWARD.label, OPTIMAL.name: ensemble.OPTIMAL.label}
    return of_curves.get(name, SCORES[name].heading)


def score_of(outcome: Outcome, name: str) -> Estimate:
    """Return the named score's mean and confidence interval for one result.

    It is cached, since a sweep's plot is redrawn each time another result arrives.
    """
    scores = _known.setdefault(outcome, {})
    if name not in scores:
        scores[name] = estimate(outcome, name)
    return scores[name]


def readout_of(placed: Sequence[tuple[float, float, Outcome]], score: str) -> Readout:
    """Return the hover text for outcomes that are drawn at these places (x, y)."""
    labels = [outcome.cell.label for _, _, outcome in placed]
    found = [score_of(outcome, score) for _, _, outcome in placed]
    values = [one.percent if SCORES[score].is_share else one.text for one in found]
    phrases = [
        Phrase("{}", [labels]),
        Phrase("{}: {}; click to watch it", (score_label(score), values)),
    ]
    x, y = np.array([place[:2] for place in placed], float).reshape(-1, 2).T
    return Readout(phrases, x, y)
