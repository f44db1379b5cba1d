"""Plain Python in worker processes: the same numbers and the same effects as in one process."""

import logging
import os
import random
import signal
import subprocess
import sys
import threading
import time
import warnings

import numpy as np
import psutil
import pytest

import workbench as wb
from tests.core.helpers import EXAMPLES, assert_same, ber, build, finish
from tests.core.random_experiments import SEEDS, random_experiment
from workbench.engine import python_jobs
from workbench.engine.child_process.crew import Crew
from workbench.engine.child_process.parcel import TiedError, pack_classes
from workbench.engine.child_process.wire import Wire
from workbench.engine.pacer import Pacer
from workbench.engine.pools import Threads
from workbench.engine.simulation import Simulation, study

STEPS = 30
LATE = 25  # the workers have taken over by then
SETTINGS = {"arm": 0}
NOTES = ["first"]
UNSET = object()


@pytest.fixture(autouse=True)
def _every_job_is_long(monkeypatch, caplog):
    """Chunks have five steps, and wait for the workers to start."""
    for name in ("TIMING_SECONDS", "LONG_SECONDS"):
        monkeypatch.setattr(python_jobs, name, 0)
    monkeypatch.setattr(python_jobs, "SENDING_SECONDS", 1e-12)
    monkeypatch.setattr(Pacer, "_steps_in", lambda *_: 5)
    monkeypatch.setattr("workbench.engine.child_process.crew.room_for_workers", lambda: 8)
    is_ready = Crew.is_ready

    def waits(crew):
        while not is_ready(crew):
            time.sleep(0.01)
        return True

    monkeypatch.setattr(Crew, "is_ready", waits)
    caplog.set_level(logging.INFO, "workbench")


def workers(of=None):
    found = psutil.Process(of).children(recursive=True)
    return {one for one in found if is_alive(one) and "spawn_main" in str(one.cmdline())}


def is_alive(process):
    try:
        return process.status() != "zombie"
    except psutil.NoSuchProcess:
        return False


def agent(name, at_step=lambda self, t: None):
    """Its state would not survive pickling: a view, a generator and a sentinel."""

    class Mine(wb.PythonAgent):
        kind = name
        epsilon: float = 0.3

        def start(self, arms, horizon, rng):
            self.rng, self.table, self.last = rng, np.zeros((2, arms)), UNSET
            self.paid, self.stream = self.table[0], (step for step in range(horizon))

        def choose(self, t):
            at_step(self, next(self.stream) + 1)
            if self.last is UNSET and t > LATE:
                return SETTINGS["arm"]
            is_random = self.rng.random() < self.epsilon
            return self.rng.integers(2) if is_random else self.table[0].argmax()

        def learn(self, arm, reward):
            self.paid[arm] += reward

    Mine.__name__ = name
    return Mine


def experiment_of(*agents, **more):
    return build(ber(0.2, 0.8), *agents, **{"runs": 20, "steps": STEPS} | more)


def says_where(self, t):
    if t == STEPS:
        print(os.getpid(), os.environ.get("OPENBLAS_NUM_THREADS"))


def test_workers_take_over_a_long_job_and_change_no_bit(monkeypatch, capsys, caplog):
    monkeypatch.setitem(SETTINGS, "arm", 1)  # importing this file would give 0
    monkeypatch.delenv("OPENBLAS_NUM_THREADS", raising=False)
    (pareto,) = wb.load_plugin(EXAMPLES / "pareto_testbed.py")
    swept = agent("swept", says_where)(epsilon=wb.Sweep([0.1 * at for at in range(8)]))
    experiment = wb.Experiment(
        testbeds=[ber(0.2, 0.8), pareto()], agents=[swept, wb.Ucb()], runs=20, steps=STEPS
    )
    earlier = workers()
    expected = wb.simulate(experiment, threads=1).outcomes
    assert set(capsys.readouterr().out.splitlines()) == {f"{os.getpid()} None"}
    assert_same(wb.simulate(experiment, threads=3).outcomes, expected)
    lines = capsys.readouterr().out.splitlines()
    assert not caplog.messages
    assert len(lines) == 2 * 8 * 20
    assert [line.split()[1] for line in set(lines)] == ["1", "1", "1"]
    assert workers() <= earlier
    assert "OPENBLAS_NUM_THREADS" not in os.environ


@pytest.mark.parametrize("seed", SEEDS[::2])
def test_a_random_experiment_is_the_same_in_workers(seed, caplog):
    experiment = random_experiment(seed, in_python=True)[0].replace(runs=20, steps=STEPS)
    expected = wb.simulate(experiment, threads=1).outcomes
    assert_same(wb.simulate(experiment, threads=2).outcomes, expected)
    assert not caplog.messages  # they would say why a class stayed in this process


def test_what_a_class_does_late_in_a_run_happens_once_and_here(tmp_path, caplog, capsys):
    file = tmp_path / "log.txt"

    def late(act):
        return lambda self, t: act(self) if t == LATE else None

    def write(self):
        try:
            with open(file, "a") as log:
                log.write("x")
        except Exception:
            pass

    def count(self):
        type(self).calls = getattr(self, "calls", 0) + 1

    def chatter(self, t):
        print(end=".")
        if t == LATE:
            NOTES.append(self.rng.random())

    home = os.getpid()
    acts = {
        "notes": (chatter, "changes something"),
        "counts": (late(count), "changes something"),
        "writes": (late(write), "writes to"),
        "draws": (late(lambda self: random.random()), "global generator"),
        "fails": (late(lambda self: 1 / (os.getpid() == home)), "ZeroDivisionError"),
        "unseeded": (lambda self, t: setattr(self, "rng", np.random.default_rng()), "differently"),
        "warns": (late(lambda self: warnings.warn("late", stacklevel=1)), None),
    }
    kinds = {name: agent(name, act) for name, (act, _) in acts.items()}
    experiment = experiment_of(*(kind() for kind in kinds.values()))

    def effects(threads):
        del NOTES[1:]
        kinds["counts"].calls = 0
        file.write_text("")
        pool = Threads(threads)
        with pytest.warns(UserWarning, match="late") as warned:
            outcomes = [one for one in study(experiment, experiment.cells, pool) if one]
        pool.close()
        assert warned[0].filename == __file__
        del outcomes[list(acts).index("unseeded")]
        return outcomes, (NOTES[1:], kinds["counts"].calls, file.read_text(), capsys.readouterr())

    (expected, in_one), (outcomes, in_two) = effects(1), effects(2)
    assert_same(outcomes, expected)
    assert in_two == in_one
    assert (len(in_two[0]), *in_two[1:3], in_two[3].out) == (20, 20, "x" * 20, "." * 20 * STEPS)
    reasons = {line.split()[0]: line for line in caplog.messages}
    assert reasons.keys() == acts.keys() - {"warns"}
    assert all(acts[name][1] in line for name, line in reasons.items())


def test_a_class_that_visibly_needs_this_process_starts_no_worker(monkeypatch, caplog):
    monkeypatch.setattr(Crew, "grow", lambda *_: pytest.fail("workers were started"))
    calls, lock, model, log = [], threading.Lock(), np.zeros(3_000_000), logging.getLogger("mine")

    def imports(self, t):
        import tests.core.helpers  # noqa: F401

    with open(__file__) as file:
        acts = {
            "share calls": lambda self, t: calls.append(t),
            "open file": lambda self, t: file.tell(),
            "20 MB": lambda self, t: model[t],
            "uses logging": lambda self, t: log.debug(t),
            "uses globals": lambda self, t: globals().get("LATE"),
            "uses tests": imports,
        }
        for reason, act in acts.items():
            with pytest.raises(TiedError, match=reason):
                pack_classes([agent("mine", act)])
    wb.simulate(experiment_of(agent("locks", lambda self, t: lock.locked())()), threads=2)
    assert "cannot pickle" in caplog.text


def test_a_short_job_or_one_under_a_debugger_starts_no_worker(monkeypatch):
    monkeypatch.setattr(Crew, "grow", lambda *_: pytest.fail("workers were started"))
    experiment = experiment_of(agent("mine")())
    sys.settrace(lambda *_: None)
    try:
        wb.simulate(experiment, threads=2)
    finally:
        sys.settrace(None)
    monkeypatch.setattr(python_jobs, "LONG_SECONDS", 1000)
    wb.simulate(experiment, threads=2)


def test_an_error_names_the_users_line_and_keeps_its_traceback():
    def slips(self, t):
        return 1 / (t - LATE)

    line = slips.__code__.co_firstlineno + 1
    place = rf"step {LATE} of run 1: .*test_all_cores.py, line {line}: ZeroDivisionError"
    with pytest.raises(wb.InputError, match=place) as raised:
        wb.simulate(experiment_of(agent("slips", slips)()), threads=2)
    assert isinstance(raised.value.__cause__, ZeroDivisionError)


def test_a_function_that_is_sent_to_a_child_keeps_its_file():
    wire = Wire()
    assert wire.unpack(wire.pack(lambda: None)).__code__.co_filename == __file__


def test_a_worker_that_dies_is_reported():
    home, earlier = os.getpid(), workers()
    dies = agent("dies", lambda self, t: t == LATE and os.getpid() != home and os._exit(7))
    with pytest.raises(wb.InputError, match=r'"dies" ended .*status 7\) in a worker process'):
        wb.simulate(experiment_of(dies()), threads=2)
    assert workers() <= earlier


def test_a_watched_run_can_be_paused_and_edited(monkeypatch, caplog):
    monkeypatch.setattr("workbench.engine.simulation.Threads", lambda: Threads(2))
    mine, earlier = agent("mine"), workers()
    simulation = Simulation(experiment_of(mine()))
    while simulation.step < 14:
        simulation.advance(14)
    assert len(workers() - earlier) == 2
    edited = experiment_of(mine(), mine(epsilon=0.5), wb.Ucb())
    simulation = Simulation(edited, simulation)
    assert_same(finish(simulation, 20), wb.simulate(edited, threads=1).outcomes)
    assert not caplog.messages
    del simulation
    assert workers() <= earlier


SCRIPT = """
import multiprocessing, os, time, workbench as wb
from workbench.engine import pools, python_jobs, simulation
python_jobs.TIMING_SECONDS = python_jobs.LONG_SECONDS = 0
HOME = os.getpid()
print("top level", flush=True)

class Mine(wb.PythonAgent):
    kind = "mine"

    def choose(self, t):
        if os.getpid() == HOME:
            time.sleep(0.001)
        elif t > 5000:
            while True:
                time.sleep(1)
        return 0

experiment = wb.Experiment(testbed=wb.Bernoulli(), agents=[Mine()], runs=16, steps=20_000)
try:
    with pools.open_pool(2, None) as pool:
        for _ in simulation.study(experiment, experiment.cells, pool):
            if pool.chunk_seconds > pools.Threads.chunk_seconds:
                print("in workers", flush=True)
except KeyboardInterrupt:
    multiprocessing.set_start_method("spawn")
    print("interrupted with", len(multiprocessing.active_children()))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="it cannot send Ctrl-C to one process")
@pytest.mark.parametrize("ending", ["SIGINT", "SIGKILL"])
def test_a_script_needs_no_main_guard_and_its_workers_end_with_it(tmp_path, ending):
    (tmp_path / "script.py").write_text(SCRIPT)
    command = [sys.executable, tmp_path / "script.py"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    path = {"PYTHONPATH": os.pathsep.join(sys.path)}
    with subprocess.Popen(command, env=os.environ | path, **pipes) as script:
        try:
            assert [script.stdout.readline() for _ in range(2)] == ["top level\n", "in workers\n"]
            started = workers(script.pid)
            script.send_signal(getattr(signal, ending))
            rest = script.stdout.read()  # it ends when the workers have closed it too
        finally:
            script.kill()
    assert len(started) == 2
    assert rest.replace("in workers\n", "") == ("interrupted with 0\n" * (ending == "SIGINT"))
