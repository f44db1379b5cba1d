"""The frozen, validated description of everything that decides the numbers, and its file."""

from workbench.experiment.description import Experiment
from workbench.experiment.storage import load, presets, save
from workbench.experiment.sweeps import Cell

__all__ = ["Cell", "Experiment", "load", "presets", "save"]
