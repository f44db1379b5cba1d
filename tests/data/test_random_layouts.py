"""Whatever the layout, there are two outcomes: the right means, or a question."""

import os

import numpy as np
import pytest

from tests.data import layouts
from tests.data.reading import means, read
from workbench.base.declare import Question

SEEDS = int(os.environ.get("LAYOUT_SEEDS", "20"))


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize("shape", [layouts.table, layouts.log, layouts.counts])
def test_right_or_asked(tmp_path, shape, seed):
    rng = np.random.default_rng(seed)
    layout = shape(rng)
    content, keys = layouts.saved(rng, layout), layout.keys
    for _ in range(3):
        try:
            observed = read(tmp_path, content, **keys)
            break
        except Question as question:
            if layout.is_clean:
                raise
            keys = keys | question.faults[0].answers[0].values
    assert means(observed) == pytest.approx(layout.means)
