"""The presets by topic, in the order in which the gallery and the File menu offer them."""

from pathlib import Path
from typing import NamedTuple

from workbench.experiment.storage import presets


class Topic(NamedTuple):
    title: str
    about: str
    names: tuple[str, ...]  # of its presets

    def files(self) -> list[Path]:
        known = presets()
        return [known[name] for name in self.names]


TOPICS = {
    "figures": Topic(
        "Textbook figures",
        "From chapter 2 of Sutton and Barto. Each runs afresh, and follows any slider.",
        (
            *("figure-2-2", "figure-2-3", "figure-2-4", "figure-2-5", "figure-2-6"),
            *("exercise-2-5", "exercise-2-10", "exercise-2-11"),
        ),
    ),
    "classics": Topic(
        "Classic problems",
        "Arms that stay as they are, and a benchmark for an agent of your own.",
        (
            *("ten-armed", "bernoulli-contest", "benchmark", "tie-game", "holland"),
            *("best-possible", "kuleshov-precup"),
        ),
    ),
    "change": Topic(
        "Change and delay",
        "Arms that change, come and go, or pay late.",
        ("abrupt-change", "change-detection", "new-adverts", "batched-feedback"),
    ),
    "deciding": Topic(
        "Deciding",
        "The aim is to name the best arm, not to earn the most.",
        ("when-to-stop", "best-arm", "fixed-budget"),
    ),
    "contexts": Topic(
        "Contexts and features",
        "The agent knows something about each visitor, or about each arm.",
        ("linear-contest", "ring", "shop", "pricing", "feature-contest", "wheel"),
    ),
    "states": Topic(
        "Beyond bandits",
        "Reinforcement learning: a pull also decides which bandit comes next.",
        ("corridor", "tic-tac-toe", "pendulum"),
    ),
}
