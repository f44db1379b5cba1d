"""A quick part of the calibration. Its full form gives the table in the docs."""

import pytest

from tests.verdicts.calibration import SETTINGS, holds, measure

REPEATS = 250
NAMES = ("small test", "ten variants", "ramp, rare", "unequal spread, 90/10", "daily bandit")
QUICK = [one for one in SETTINGS if one.name in (*NAMES, "clicks, a few heavy users")]


@pytest.mark.parametrize("setting", QUICK, ids=lambda one: one.name)
def test_false_wins_are_rare_and_true_lifts_are_found(setting):
    assert holds(setting, REPEATS, *measure(setting, REPEATS))
