"""Compiled agents as users first write them: each works, or says what to write."""

import pytest

import workbench as wb
from tests.core.helpers import assert_same, ber, build, det, run
from workbench.engine.tracer import Tracer
from workbench.results.watch import Watch, explain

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


def test_an_index_with_no_words_of_its_own_is_explained(define):
    mine = define("def index(s, a, t): return s.total[a] / s.n[a] + np.sqrt(4.0)", bases="Indexed")
    experiment = build(det(0, 1), mine())
    (cell,) = experiment.cells
    assert explain(Watch.of(Tracer(experiment, cell, 0), cell, 5)).working.endswith("1 + 2 = 3")


@pytest.mark.parametrize(
    ("bases", "line", "told"),
    [
        ("Indexed", "return np.sqrt(s.n[a])", "line 7: .*use sqrt from workbench.compiled"),
        ("Indexed", "return max(s.n[a], 1.0)", "use maximum from workbench.compiled"),
        ("Indexed", "return s.n[a] ** 2", r"write x \* x"),
        ("Indexed", "return np.argmax(s.n)", "functions of workbench.compiled, not those of NumPy"),
        ("Indexed", "return s.q[a]", "no s.q; s has arms, .*n, total.*Inherit from Estimating"),
        ("Indexed", "s.c = 1.0; return s.c", "no s.c; .*run_fields, or make it a parameter"),
        ("Indexed", "pass", r"index\(s, a, t\) .* must return one number"),
        ("Estimating", "return s.q[a]", r"choose\(s, t, luck\) must be written.*Indexed"),
    ],
)
def test_what_cannot_be_compiled_says_what_to_write(define, bases, line, told):
    with pytest.raises(wb.InputError, match=f"mine cannot be compiled: .*{told}"):
        run(det(0, 1), define(f"def index(s, a, t): {line}", bases=bases)())
