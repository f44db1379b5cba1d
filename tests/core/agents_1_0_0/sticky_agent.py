"""An agent in plain Python. Load it with "Load agent file…", or on the command line:

    bandit-workbench run my-experiment.toml --plugin sticky_agent.py

An experiment file then names it like any other agent: kind = "sticky".
"""

import workbench


class Sticky(workbench.PythonAgent):
    """Stays with an arm until it disappoints several times in a row, then tries another."""

    kind = "sticky"

    # An annotated attribute is a parameter: it gets a field in the form, and can be swept.
    patience: int = 3
    # `workbench.param` adds help and bounds.
    margin: float = workbench.param(
        0.0, "A reward disappoints if it is no more than this above the average so far."
    )

    def start(self, arms, horizon, rng):
        """Each run has its own object. Draw only from `rng`, and every run can be replayed."""
        self.arms, self.rng = arms, rng
        self.arm = rng.integers(arms)
        self.misses = 0
        self.count, self.average = 0, 0.0

    def choose(self, t):
        """Steps count from 1 and arms from 0."""
        if self.misses >= self.patience and self.arms > 1:
            self.arm = (self.arm + self.rng.integers(1, self.arms)) % self.arms
            self.misses = 0
        return self.arm

    def learn(self, arm, reward):
        """With a delay or batches, this may be the reward of an arm that it has since left."""
        self.count += 1
        self.average += (reward - self.average) / self.count
        if arm == self.arm:
            self.misses = self.misses + 1 if reward <= self.average + self.margin else 0
