"""The traits that an agent declares, from which the views know how to show it."""

import dataclasses

from workbench.base.declare.keywords import checks_fields


@checks_fields
@dataclasses.dataclass(frozen=True, kw_only=True)
class Traits:
    """What is true of an agent's class. A class has its own traits and those of all its bases.

    Args:
        keeps_chances: it has a chance of pulling each arm, which the stage draws as bars. A
            compiled agent leaves the chances in `s.score`, and a Python agent has `chances`.
        keeps_posterior: its method `belief` gives a posterior for each arm's mean, which the stage
            draws as curves. This implies `keeps_estimates` and `has_own_intervals`.
        keeps_estimates: it chooses by its estimates. Otherwise they are only the sample means,
            which the views show for comparison.
        has_own_intervals: the intervals around its estimates are part of its rule.
        adds_bonus: its score for an arm is the estimate plus an exploration bonus.
        scores_have_own_scale: its scores are not rewards, so they cannot be drawn on a posterior.
        tosses_coin: a coin toss can overrule its scores, which gives the reason `COIN`.
        restarts_arms: it sometimes forgets an arm's rewards. Its method `held` then has `RESTARTS`.
        ignores_rewards: its choices do not depend on its rewards, so it is not adaptive.
        sees_truth: it is given the true means.
        fits_regressions: it has a regression on the context for each arm, as `LinearAgent` does.
    """

    keeps_chances: bool = False
    keeps_posterior: bool = False
    keeps_estimates: bool = False
    has_own_intervals: bool = False
    adds_bonus: bool = False
    scores_have_own_scale: bool = False
    tosses_coin: bool = False
    restarts_arms: bool = False
    ignores_rewards: bool = False
    sees_truth: bool = False
    fits_regressions: bool = False

    def __post_init__(self) -> None:
        if self.keeps_posterior:
            object.__setattr__(self, "keeps_estimates", True)
            object.__setattr__(self, "has_own_intervals", True)


def traits_of(kind: type) -> Traits:
    """Return all the traits that a class and its bases declare as `traits`."""
    declared = (vars(base).get("traits") for base in kind.__mro__)
    names = (
        name
        for traits in declared
        if isinstance(traits, Traits)
        for name, is_set in vars(traits).items()
        if is_set
    )
    return Traits(**dict.fromkeys(names, True))
