"""Agents that users write, in plain Python or for the compiler."""

import signal
import sys
import threading

import numpy as np
import pytest

import workbench as wb
from tests.core.helpers import EXAMPLES, assert_same, ber, build, det, finish, record_of, run
from workbench.agents import AGENTS
from workbench.agents.plugins import load_installed
from workbench.engine.simulation import Simulation
from workbench.engine.tracer import Tracer
from workbench.results.watch import Watch, explain

PLUGIN = """\
import workbench

class Mine(workbench.PythonAgent):
    kind = "mine"

    def start(self, arms, horizon, rng):
        {start}

    def choose(self, t):
        {choose}

    def learn(self, arm, reward):
        {learn}
"""

COMPILED = """\
import math
from workbench import compiled

class Mine(compiled.Agent):
    kind = "mine"

    @staticmethod
    def choose(s, t, luck):
        {choose}
"""


@pytest.fixture
def plugin(tmp_path):
    def load(template=PLUGIN, start="pass", choose="return 0", learn="pass"):
        (tmp_path / "mine.py").write_text(template.format(start=start, choose=choose, learn=learn))
        return wb.load_plugin(tmp_path / "mine.py")[0]()

    return load


@pytest.fixture
def sticky():
    return wb.load_plugin(EXAMPLES / "sticky_agent.py")[0]


def test_a_plain_epsilon_greedy_agrees_with_the_built_in_one():
    class Plain(wb.PythonAgent):
        kind = "plain"
        epsilon: float = 0.1

        def start(self, arms, horizon, rng):
            self.q, self.n, self.rng = [0.0] * arms, [0] * arms, rng

        def choose(self, t):
            best = -np.inf if self.rng.random() < self.epsilon else max(self.q)
            arms = [arm for arm, q in enumerate(self.q) if q >= best]
            return arms[int(self.rng.random() * len(arms))]

        def learn(self, arm, reward):
            self.n[arm] += 1
            self.q[arm] += (reward - self.q[arm]) / self.n[arm]

    results = run(wb.Gaussian(), Plain(epsilon=0.2), wb.EpsilonGreedy(epsilon=0.2), runs=600)
    (difference,), (high,) = (results.comparisons[key] for key in ("regret_difference", "high"))
    assert abs(difference) < 2 * (high - difference) < 0.15 * results.summary["regret"][1]


@pytest.mark.bounds
def test_a_python_agent_is_told_each_reward_when_it_arrives():
    heard = []

    class Listener(wb.PythonAgent):
        kind = "listener"

        def start(self, arms, horizon, rng):
            heard.append((arms, horizon))

        def choose(self, t):
            heard.append(t)
            return np.int64(t % 2)

        def learn(self, arm, reward):
            heard.append((arm, reward))

    run(det(5, 7, batch=2, delay=1), Listener(), steps=4)
    assert heard == [(2, 4), 1, 2, (1, 7), 3, 4, (0, 5), (1, 7)]


@pytest.mark.parametrize("example", ["sticky_agent.py", "compiled_agent.py"])
def test_the_examples_learn_and_keep_the_seeds_promises(example, tmp_path):
    (kind,) = wb.load_plugin(EXAMPLES / example)
    experiment = build(ber(0.2, 0.8, 0.3, delay=1), kind(), wb.Random(), runs=150, steps=150)
    results = wb.simulate(experiment)
    assert results.comparisons["verdict"] == ["better"]
    assert_same(finish(Simulation(experiment), 1, 70), results.outcomes)
    few = wb.simulate(experiment.replace(runs=10)).outcomes[0]
    np.testing.assert_array_equal(few.scores, results.outcomes[0].scores[:, :10])

    record, tracer = record_of(experiment, run=141), Tracer(experiment, experiment.cells[0], 141)
    assert record.regret[-1] == results.runs["regret"][141]
    for step in (150, 1, 65, 64, 130):
        assert explain(Watch.of(tracer, tracer.cell, step)).arm == record.arm[step - 1]

    wb.save(experiment, tmp_path / "saved.toml")
    assert wb.load(tmp_path / "saved.toml") == experiment


def test_parameters_are_checked_and_can_be_swept(sticky):
    swept = run(ber(0.2, 0.8), sticky(patience=wb.Sweep([1, 4])), runs=10)
    assert list(swept.summary["patience"]) == [1, 4]
    assert_same(swept.outcomes[1:], run(ber(0.2, 0.8), sticky(patience=4), runs=10).outcomes)
    with pytest.raises(wb.InputError, match="patience: must be a whole number"):
        sticky(patience=2.5)


def test_an_agent_that_cannot_be_copied_can_still_be_rewound(plugin):
    start = "import threading; self.lock, self.rng = threading.Lock(), rng"
    agent = plugin(start=start, choose="return self.rng.integers(9)")
    experiment = build(det(*range(9)), agent, steps=200)
    arms, tracer = record_of(experiment).arm, Tracer(experiment, experiment.cells[0], 0)
    for step in (200, 70, 70, 71, 1):
        assert tracer.look(step)[0].arm == arms[step - 1]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ({"start": "self.missing"}, r"at the start of run 1: .*mine.py, line 7: AttributeError"),
        ({"choose": "return 0 // (3 - t)"}, r"step 3 of run 1: .*mine.py, line 10: ZeroDivision"),
        ({"learn": "int('x')"}, r"step 1 of run 1: .*mine.py, line 13: ValueError"),
        ({"learn": "raise SystemExit"}, r"mine.py, line 13: SystemExit"),
        ({"choose": "return 2"}, r"mine.py, line 9: choose returned 2, not an arm from 0 to 1"),
        ({"choose": "return -1"}, "choose returned -1"),
        ({"choose": "return 0.0"}, "choose returned 0.0"),
        ({"choose": "pass"}, "choose returned None"),
        ({"choose": "import numpy; return numpy.arange(2)"}, r"mine.py, line 9: choose returned"),
        ({"choose": "return ("}, r"mine.py, line 10: SyntaxError"),
    ],
)
def test_a_mistake_is_reported_with_the_users_file_and_line(plugin, mistake, message):
    with pytest.raises(wb.InputError, match=message):
        run(det(0, 1), plugin(**mistake), runs=20)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("x = 1", "defines no agent"),
        ("import no_such_module", "line 1: ModuleNotFoundError"),
        (PLUGIN.replace('"mine"', '"ucb"'), "belongs to a built-in agent"),
        (PLUGIN.replace('"mine"', '"My agent"'), "lower-case words"),
        (PLUGIN.replace("def start", "def __init__"), "in start"),
        (PLUGIN.replace('"mine"', '"mine"; name: str = ""'), 'parameter named "name"'),
        (PLUGIN + "1 / 0", "line 14: ZeroDivisionError"),
    ],
    ids=range(7),
)
def test_a_file_that_fails_to_load_leaves_the_catalogue_alone(plugin, source, message):
    before = dict(AGENTS.members)
    with pytest.raises(wb.InputError, match=message):
        plugin(source)
    assert AGENTS.members == before


def test_a_subclass_never_runs_as_its_parent(sticky):
    class Changed(sticky.python_class):
        def choose(self, t):
            return 0

    with pytest.raises(TypeError, match="needs a kind of its own"):
        Changed()


def test_private_attributes_are_not_parameters():
    class Counting(wb.PythonAgent):
        kind = "counting"
        _seen: int = 0
        loud: bool = False

    assert list(Counting.description.settings()) == ["loud"]


def test_reloading_runs_the_new_code(plugin):
    before = Simulation(build(det(0, 1), plugin(choose="return 0")))
    assert finish(before)[0].score("regret") == 100
    plugin(choose="return 1")
    reloaded = wb.Experiment.from_data(before.experiment.to_data())
    assert finish(Simulation(reloaded, before))[0].score("regret") == 0


def test_an_installed_agent_is_found_and_a_broken_one_is_named(tmp_path, monkeypatch, request):
    (tmp_path / "good_agent.py").write_text(
        PLUGIN.format(start="pass", choose="return 1", learn="pass")
    )
    (tmp_path / "bad_agent.py").write_text("\n1 / 0")
    (info := tmp_path / "own_agents-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: own-agents\nVersion: 1\n")
    entries = "[bandit_workbench.agents]\nbad = bad_agent:Mine\ngood = good_agent:Mine\n"
    (info / "entry_points.txt").write_text(entries)
    monkeypatch.syspath_prepend(tmp_path)
    load_installed.cache_clear()
    request.addfinalizer(load_installed.cache_clear)
    request.addfinalizer(lambda: sys.modules.pop("good_agent"))

    data = {"testbed": {"kind": "tie-game"}, "agents": [{"kind": "mine"}], "runs": 1, "steps": 10}
    assert wb.simulate(wb.Experiment.from_data(data)).summary["optimal"] == 0
    with pytest.raises(wb.InputError, match=r"bad_agent.py, line 2: ZeroDivisionError"):
        wb.Experiment.from_data(data | {"agents": [{"kind": "bad"}]})


@pytest.mark.parametrize("place", ["call", "return"])
def test_ctrl_c_is_not_lost_on_the_way_into_or_out_of_a_python_agent(plugin, place):
    def interrupt(frame, event, _):
        if event == place and frame.f_code.co_name == "_called":
            sys.setprofile(None)
            signal.raise_signal(signal.SIGINT)

    assert threading.current_thread() is threading.main_thread()
    simulation = Simulation(build(det(0, 1), plugin()))
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.setprofile(interrupt)
    try:
        with pytest.raises(KeyboardInterrupt):
            finish(simulation)
    finally:
        sys.setprofile(None)
        signal.signal(signal.SIGINT, before)
    assert finish(simulation)[0].score("regret") == 100


def test_a_compiled_rule_may_reach_its_helpers_through_a_module(plugin):
    agent = plugin(COMPILED, choose="return compiled.floor(compiled.log(math.pi))")
    assert run(det(0, 1), agent).summary["optimal"] == 1


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("return s.n[0] + 5", "at step 1, choose gave a value that is not an arm from 0 to 1"),
        ("return s.missing", r"mine.py, line 9: there is no s.missing"),
        ("return s.n[0] if s.n[0] > 1 else s.n[1]", r"mine.py, line 9: .*use where"),
        ("return math.log(s.n[0])", r"mine.py, line 9: log\(Lanes\) is not available"),
        ("return missing(t)", "cannot be compiled: .*line 9: the name missing is not defined"),
    ],
)
def test_a_mistake_in_a_compiled_rule_is_told_in_one_line(plugin, rule, message):
    with pytest.raises(wb.InputError, match=message) as refusal:
        run(det(0, 1), plugin(COMPILED, choose=rule))
    assert str(refusal.value).isprintable()
