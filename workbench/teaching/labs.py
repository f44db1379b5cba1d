"""The labs, by name."""

from workbench.teaching.flywheel import FlywheelLab
from workbench.teaching.hoeffding import HoeffdingLab
from workbench.teaching.holland import HollandLab
from workbench.teaching.lab import Lab
from workbench.teaching.tie_game import TieGameLab

LABS: dict[str, type[Lab]] = {
    "tie-game": TieGameLab,
    "holland": HollandLab,
    "flywheel": FlywheelLab,
    "hoeffding": HoeffdingLab,
}
