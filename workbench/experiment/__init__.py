"""The experiment: a validated, immutable description of what to simulate, and its file format."""

from workbench.experiment.description import Experiment
from workbench.experiment.storage import load, presets, save
from workbench.experiment.sweeps import Cell

__all__ = ["Cell", "Experiment", "load", "presets", "save"]
