"""The CSV files come from an independent NumPy simulator, to five significant digits."""

import csv
import functools
import math
from pathlib import Path

import pytest

import workbench as wb

HERE = Path(__file__).parent
ROWS = list(csv.DictReader((HERE / "expected.csv").read_text().splitlines()))
ROWS += csv.DictReader((HERE / "contexts.csv").read_text().splitlines())
ROWS += csv.DictReader((HERE / "worlds.csv").read_text().splitlines())
DECISIONS = list(csv.DictReader((HERE / "decisions.csv").read_text().splitlines()))

# Nearly every run is alike here, so a small sample understates its own error. The reference's
# error, from ten times as many runs, is scaled up in its place.
RARELY_DIFFERENT = {("tie-game", "reward-inaction")}


@functools.cache
def summary(experiment):
    table = wb.simulate(wb.load(HERE / f"{experiment}.toml")).summary
    return {name: {key: table[key][at] for key in table} for at, name in enumerate(table["agent"])}


@pytest.mark.parametrize("row", ROWS, ids=lambda row: f"{row['experiment']}/{row['agent']}")
def test_agrees_with_the_independent_simulator(row):
    found = summary(row["experiment"])[row["agent"]]
    for score in ("reward", "optimal", "regret"):
        if not row[score]:  # the true means are unknown
            assert math.isnan(found[score])
            continue
        expected, their_error = float(row[score]), float(row[f"{score}_se"])
        our_error = found[f"{score}_se"]
        if (row["experiment"], row["agent"]) in RARELY_DIFFERENT:
            our_error = max(our_error, their_error * math.sqrt(10))
        allowed = 4 * math.hypot(our_error, their_error) + 5e-5 * abs(expected)
        assert abs(found[score] - expected) <= allowed, score


@pytest.mark.parametrize("row", DECISIONS, ids=lambda row: f"{row['experiment']}/{row['agent']}")
def test_stopping_agrees_with_the_independent_simulator(row):
    found = summary(row["experiment"])[row["agent"]]
    for score in ("stopped", "stop_step", "wrong", "regret"):
        expected, their_error = float(row[score]), float(row[f"{score}_se"])
        allowed = 4 * math.hypot(found[f"{score}_se"], their_error) + 5e-5 * expected
        assert abs(found[score] - expected) <= allowed, score


def test_every_agent_of_every_experiment_has_a_row():
    agents = {(path.stem, name) for path in HERE.glob("*.toml") for name in wb.load(path).names()}
    assert agents == {(row["experiment"], row["agent"]) for row in ROWS + DECISIONS}


@pytest.mark.parametrize(("agent", "regret"), [("ucb1", 127), ("ucb1-tuned", 34.0)])
def test_kuleshov_and_precups_published_regret(agent, regret):
    """arXiv 1402.6028: ten arms, sd 0.1, with the opening pull of each arm left unscored."""
    assert summary("kuleshov-precup")[agent]["regret"] == pytest.approx(regret, rel=0.02)
