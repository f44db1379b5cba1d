"""Files saved in each format, which every later version must open. Add to them; never edit them."""

import tomllib
from pathlib import Path

import pytest

import workbench as wb
from workbench.agents import AGENTS
from workbench.agents.schedules import STEP_SIZES
from workbench.experiment.description import FORMAT
from workbench.testbeds import TESTBEDS
from workbench.testbeds.draws import DRAWS
from workbench.testbeds.drifts import DRIFTS

HERE = Path(__file__).parent
FILES = sorted(HERE.glob("*/*.toml"))


def entries(value, path=()):
    """Each plain value, by its path of keys."""
    if not isinstance(value, dict | list):
        return {path: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {at: one for key, item in items for at, one in entries(item, (*path, key)).items()}


def saved(path):
    return entries(tomllib.loads(path.read_text(encoding="utf-8")))


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_saved_file_opens_whole(path):
    experiment, expected = wb.load(path), saved(path)
    if ("testbed", "file") in expected:
        expected["testbed", "file"] = str(path.resolve().parent / expected["testbed", "file"])
    assert expected.items() <= entries(experiment.to_data()).items()
    assert not experiment.testbed.cautions()


@pytest.mark.parametrize(
    "kinds", [AGENTS, TESTBEDS, DRAWS, DRIFTS, STEP_SIZES], ids=lambda k: k.noun
)
def test_no_kind_lacks_a_saved_file(kinds):
    files = map(saved, (HERE / str(FORMAT)).glob("*.toml"))
    named = {value for file in files for path, value in file.items() if path[-1] == kinds.base.tag}
    built_in = {
        kind for kind, one in kinds.members.items() if one.__module__.startswith("workbench.")
    }
    assert built_in <= named
