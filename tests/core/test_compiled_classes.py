"""Compiled agents as users first write them: each works, or says what to write."""

import pytest

import workbench as wb
from tests.core.helpers import assert_same, ber, det, run

HEAD = """\
import math
import numpy as np
from workbench.compiled import *

class Mine({bases}):
    kind: str = "mine"
"""


@pytest.fixture
def define(tmp_path):
    def load(*lines, bases="Agent"):
        body = "".join(f"    {line}\n" for line in lines)
        (tmp_path / "mine.py").write_text(HEAD.format(bases=bases) + body)
        return wb.load_plugin(tmp_path / "mine.py")[0]

    return load


def test_a_plain_default_is_a_parameter_and_a_rule_needs_no_decorator(define):
    mine = define("arm: int = 1", "c: float = 0.5", "def choose(s, t, luck): return lanes(s.arm)")
    assert list(mine.settings()) == ["arm", "c"]
    swept = run(det(0, 1), mine(arm=wb.Sweep([0, 1])))
    assert list(swept.summary["regret"]) == [100, 0]
    with pytest.raises(wb.InputError, match="arm: must be a whole number"):
        mine(arm=0.5)


def test_an_index_alone_makes_the_textbooks_ucb(define):
    mine = define(
        'arm_fields = ("unused")',
        "def index(s, a, t): return s.q[a] + 2.0 * sqrt(log(t)) * (1.0 / sqrt(s.n[a]))",
        bases="Indexed, Estimating",
    )
    outcomes = run(ber(0.2, 0.8, 0.5), mine(), wb.Ucb(c=2), runs=20).outcomes
    assert_same(outcomes[:1], outcomes[1:])


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("def choose(self, s, t, luck): pass", r"no self: write def choose\(s, t, luck\)"),
        ("def learn(s, arm, reward): pass", r"wrong arguments: write def learn\(s, got\)"),
    ],
)
def test_a_rule_with_other_arguments_is_refused_as_it_loads(define, line, told):
    with pytest.raises(wb.InputError, match=told):
        define(line)
