"""Writing a data file and reading it back, for the tests in this folder."""

import pytest

from workbench.declare import InputError
from workbench.testbeds.data import Data

LOG = {"arm": "arm", "reward": "reward"}


def written(folder, content):
    """A new file each time, so that no reading is answered from the cache."""
    path = folder / f"data{len(list(folder.iterdir()))}.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def lines(rows, separator=",", end="\n"):
    return "".join(separator.join(map(str, row)) + end for row in rows)


def read(folder, content, **settings):
    return Data(file=str(written(folder, content)), **settings).observed()


def arms(observed):
    return {
        label: rewards.tolist()
        for label, rewards in zip(observed.labels, observed.rewards, strict=True)
    }


def refusal(folder, content, **settings):
    with pytest.raises(InputError) as caught:
        read(folder, content, **settings)
    assert len(caught.value.faults) == 1
    assert "\n" not in str(caught.value)
    return str(caught.value)
