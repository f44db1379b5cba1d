"""Compiled agents as users first write them: each works, or says what to write."""

import numpy as np
import pytest

import workbench as wb
from tests.core.helpers import assert_same, ber, build, det, finish, run
from workbench.compiled import Agent, debug, lanes
from workbench.engine.simulation import Simulation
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
        ("Indexed", "return np.argmax(s.n)", "line 7: argmax .*use pick_largest"),
        ("Indexed", "return np.zeros(3)[0]", "line 7: zeros .*not those of NumPy"),
        ("Indexed", "return np.random.random()", r"line 7: random .*use uniform\(luck\)"),
        ("Indexed", "return math.erf(s.n[a])", "line 7: .*use erf from workbench.compiled"),
        ("Indexed", "return math.erf(t)", "line 7: .*use erf from workbench.compiled"),
        ("Indexed", "return bonus(t)", "line 7: the name bonus is not defined; import it"),
        ("Indexed", "return self.c", "line 7: .*read a parameter as s.name"),
        ("Indexed", "return [s.n[a], s.n[a]][0]", "line 7: .*no lists; use a tuple"),
        ("Indexed", "print(t); return 0.0", "line 7: .*workbench.compiled.debug"),
        ("Indexed", "assert t > 5; return 0.0", r"line 7: .*method check\(self\)"),
        ("Indexed", "return s.n[a] % 2", r"line 7: .*write x - floor\(x / y\) \* y"),
        ("Indexed", "return s.n[a, 0]", r"line 7: .*s.matrix\[i\]\[j\]"),
        ("Indexed", "return s.total / s.n", "line 7: .*one value at a time"),
        ("Indexed", "return s.q[a]", "no s.q; s has arms, .*n, total.*Inherit from Estimating"),
        ("Indexed", "s.c = 1.0; return s.c", "no s.c; .*run_fields, or make it a parameter"),
        ("Indexed", "pass", r"line 7: index\(s, a, t\) .* must return one number"),
        ("Estimating", "return s.q[a]", r"choose\(s, t, luck\) must be written.*Indexed"),
    ],
)
def test_what_cannot_be_compiled_says_what_to_write(define, bases, line, told):
    with pytest.raises(wb.InputError, match=f"mine cannot be compiled: .*{told}"):
        run(det(0, 1), define(f"def index(s, a, t): {line}", bases=bases)())


def test_a_rule_reads_the_horizon_even_through_a_helper(define):
    def in_second_half(s, t):
        return lanes(t > s.horizon / 2)

    class Halves(Agent):
        kind = "halves"

        @staticmethod
        def choose(s, t, luck):
            return in_second_half(s, t)

    swept = run(det(0, 1), Halves(), steps=wb.Sweep([10, 30]))
    assert list(swept.summary["regret"]) == [5, 15]
    short = Simulation(build(det(0, 1), Halves(), steps=10))
    finish(short)
    assert Simulation(build(det(0, 1), Halves(), steps=30), short).step == 0
    own = define("horizon: int = 1", "def choose(s, t, luck): return lanes(t > s.horizon)")
    assert run(det(0, 1), own(), steps=10).summary["regret"][0] == 1


def test_a_testbed_reads_the_horizon(define):
    mine = define("def pay(s, arm, mean, t, luck): return lanes(s.horizon)", bases="Family")
    swept = run(mine(means=[0.5]), wb.Greedy(), steps=wb.Sweep([10, 30]))
    assert list(swept.summary["reward"]) == [10, 30]


def test_each_run_indexes_a_matrix_by_its_own_arms(define):
    mine = define(
        'run_fields = ("last",)',
        'def shapes(self, problem): return {"moves": (problem.arms, problem.arms, 2)}',
        "def choose(s, t, luck): return one_of(luck, s.arms)",
        "def learn(s, got):",
        "    s.moves[s.last][got.arm][0] += 1.0",
        "    s.moves[s.last][got.arm][len(s.moves[s.last][0]) - 1] += got.reward",
        "    s.last = got.arm + (got.step >= 40)",
    )
    experiment = build(det(1, 2, 4), mine(), runs=8, steps=39)
    for number in (0, 5):
        record, history = Tracer(experiment, experiment.cells[0], number).look(39)
        moves = np.zeros((3, 3))
        np.add.at(moves, (np.append(0, history.arm[:-1]), history.arm), 1)
        assert record.learned.moves[..., 0, 0].tolist() == moves.tolist()
        assert record.learned.moves[..., 1, 0].tolist() == (moves * [1, 2, 4]).tolist()
        assert (debug(experiment, number + 1)["arm"] - 1).tolist() == history.arm.tolist()
    with pytest.raises(wb.InputError, match=r"line 11: s.moves has 3 places.* no index 3"):
        run(det(1, 2, 4), mine(), runs=50, steps=41)
