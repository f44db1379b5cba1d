"""What the engine offers rules: shaped state, contexts, stopping, logs, checks and a debugger."""

import bdb
import dataclasses
import os
import subprocess
import sys
import textwrap

import numpy as np
import pytest

import workbench as wb
from tests.core.helpers import ber, build, det, played, record_of, run
from workbench.agents.stopping.contract import NO_ARM, Stopping, StopRules
from workbench.compiled import Agent, debug, fork, lanes, one_of, pick_largest, where
from workbench.engine.by_hand import ByHand
from workbench.engine.tracer import Tracer
from workbench.testbeds import TESTBEDS, rules
from workbench.testbeds.families import Gaussian


@pytest.fixture(autouse=True)
def _built_in_testbeds_only(monkeypatch):
    monkeypatch.setattr(TESTBEDS, "members", dict(TESTBEDS.members))


def registered(testbed):
    TESTBEDS.members[testbed.kind] = testbed
    return testbed


def _draw_side(s, t, luck):
    s.segment = one_of(fork(luck, 0), 2)
    for side in range(2):
        s.context[side] = lanes(s.segment == side)
        s.means[side] = s.context[side]
    return True


def sides(**more):
    """The arm that the context names pays 1."""

    @registered
    class Sides(Gaussian):
        kind = "sides"

        def rules(self):
            return super().rules()._replace(move=_draw_side)

        def feature_count(self):
            return 2

    return Sides(means=(0, 0), sd=0, **more)


def test_a_late_reward_arrives_with_its_context_into_a_matrix_per_arm():
    class Table(Agent):
        kind = "table"

        def shapes(self, problem):
            return {"earned": (problem.arms, problem.features)}

        @staticmethod
        def choose(s, t, luck):
            for a in range(s.arms):
                s.score[a] = s.earned[a][s.segment]
            return pick_largest(s, s.score, luck)

        @staticmethod
        def learn(s, got):
            for a in range(s.arms):
                for j in range(len(s.context)):
                    s.earned[a][j] += where(got.arm == a, got.reward * s.context[j], 0.0)

    experiment = build(sides(batch=3, delay=4), Table(), runs=20, steps=120, score_from=60)
    summary = wb.simulate(experiment).summary
    assert (summary["regret"][0], summary["optimal"][0]) == (0, 1)
    assert np.isnan(summary["correct"][0])
    record, history = Tracer(experiment, experiment.cells[0], 3).look(120)
    wins = history.arm[:116][history.reward[:116] == 1]
    assert record.learned.earned[..., 0].tolist() == np.diag(np.bincount(wins)).tolist()


def _count_wins(s, arm, reward):
    s.wins[arm] += reward


def _first_to_three(s, agent, t, luck):
    return where(s.wins[0] >= 3.0, 0.0, where(s.wins[1] >= 3.0, 1.0, NO_ARM))


def _always(s, t, batch):
    return True


def test_a_stopped_run_pulls_the_arm_that_was_named():
    class Racing(wb.RoundRobin):
        kind = "racing"

        def stopping(self, problem):
            return Stopping(StopRules(_count_wins, _always, _first_to_three), {}, (), ("wins",))

    experiment = build(ber(0.3, 0.5), Racing(), runs=30, steps=80)
    results = wb.simulate(experiment)
    for number in (0, 11, 29):
        record = record_of(experiment, run=number)
        wins = np.cumsum(np.eye(2)[record.arm] * record.reward[:, None], axis=0)
        last = np.argmax(wins.max(axis=1) >= 3)
        assert record.learned.stopped_at[-1] == last + 1
        assert set(record.arm[last:]) == {np.argmax(wins[last])}
        assert results.runs["correct"][number] == record.arm[-1]
        assert results.runs["regret"][number] == record.regret[-1]


def _offer_any_arm(s, luck):
    s.logged = where(s.waiting > 0.0, one_of(fork(luck, 0), s.arms), s.logged)


def test_rows_of_a_log_that_are_passed_over_leave_no_mark():
    @registered
    class Log(Gaussian):
        kind = "log"

        def rules(self):
            return rules.TestbedRules(rules.place_listed, self.pay, next_row=_offer_any_arm)

        def problem(self, horizon):
            return dataclasses.replace(super().problem(horizon), has_truth=False)

    # Its `choose` moves on to the next arm at every call.
    agent, log = wb.SuccessiveElimination(), Log(means=(1, 2, 3), sd=0)
    assert played(log, agent, 9).arm.tolist() == [0, 1, 2] * 3
    results = run(log, agent, runs=20, steps=9)
    assert results.summary["reward"][0] == 2
    assert np.isnan([results.summary["regret"][0], *results.curves["optimal"]]).all()


@pytest.mark.parametrize(
    "agent", [wb.Ucb(), wb.EpsilonGreedy(), wb.Thompson(), wb.Gradient(), wb.Holland(block=8)]
)
def test_an_uncompiled_run_is_the_compiled_one(agent):
    experiment = build(wb.Gaussian(arms=3, drift=wb.RandomWalk(), delay=2), agent, steps=20)
    pulls, record = debug(experiment), record_of(experiment)
    assert (pulls["arm"] - 1).tolist() == record.arm.tolist()
    assert pulls["reward"] == pytest.approx(record.reward, abs=1e-5)


def test_a_breakpoint_stops_inside_a_stateful_rule():
    seen = []

    class Debugger(bdb.Bdb):
        def user_line(self, frame):
            if frame.f_code is wb.Ucb.learn.__code__:
                seen.append(float(frame.f_locals["s"].n[0][0]))
            self.set_continue()

    debugger, code = Debugger(), wb.Ucb.learn.__code__
    debugger.set_break(code.co_filename, code.co_firstlineno + 2)
    try:
        debugger.runcall(debug, build(det(1), wb.Ucb(), steps=3))
    finally:
        debugger.clear_all_breaks()
    assert seen == [1, 2, 3]


def test_by_hand_gives_the_estimates_of_exercise_2_2():
    experiment = build(wb.Gaussian(arms=4), wb.EpsilonGreedy())
    hand = ByHand(experiment, experiment.cells[0])
    records = [hand.pull(*pull) for pull in [(0, -1), (1, 1), (1, -2), (1, 2), (2, 0)]]
    assert records[3].choosing.q.tolist() == [-1, -0.5, 0, 0]
    assert records[4].learned.q == pytest.approx([-1, 1 / 3, 0, 0])


def plugin(tmp_path, body):
    file = tmp_path / "mine.py"
    head = "from workbench.compiled import *\nclass Mine(Agent):\n    kind = 'mine'\n"
    file.write_text(head + textwrap.indent(textwrap.dedent(body), "    "))
    (agent,) = wb.load_plugin(file)
    return agent()


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        ("s.seen[t] += 1.0", r"step 3: .*mine.py, line 8: s.seen has 3 places.* index 3"),
        ("s.seen[lanes(1e9 * t)] = 1.0", r"step 1: .*line 8: s.seen has 3 places.* index 1e\+09"),
        ("s.score[0] = s.n[s.n[0] - 1.0]", r"step 1: .*line 8: s.n has 3 places.* index -1"),
    ],
)
def test_an_index_out_of_range_names_agent_field_and_line(tmp_path, slip, message):
    body = f"""
        arm_fields = ("seen",)
        @staticmethod
        def choose(s, t, luck):
            {slip}
            return lanes(0.0)
    """
    with pytest.raises(wb.InputError, match=f"mine, at {message}"):
        run(det(1, 2, 3), plugin(tmp_path, body), runs=300)


def test_a_score_that_is_not_a_number_names_step_arm_and_line(tmp_path):
    body = """
        @staticmethod
        def choose(s, t, luck):
            for a in range(s.arms):
                s.score[a] = s.total[a] / s.n[a]
            return pick_largest(s, s.score, luck)
    """
    with pytest.raises(wb.InputError, match=r"mine: at step 2 .*arm . is not a.*mine.py, line 5"):
        run(det(1, 2, 3), plugin(tmp_path, body), runs=20)


def test_a_nan_does_no_harm_while_an_untried_arm_is_pulled():
    agent = wb.Formula(index="q + sqrt(2*log(log(t))/n)")
    assert sorted(played(det(1, 2, 3, 4), agent, 20).arm[:4]) == [0, 1, 2, 3]


def test_mypy_rejects_a_mask_as_luck(tmp_path):
    pytest.importorskip("mypy")
    rule = tmp_path / "rule.py"
    rule.write_text(
        "from workbench.kernels.lanes import Bits, Lanes, State\n"
        "from workbench.kernels.streams import uniform\n"
        "def right(s: State, luck: Bits) -> Lanes: return s.q[0] + uniform(luck)\n"
        "def wrong(s: State, luck: Bits) -> Lanes: return s.q[0] + uniform(s.n[0] > 0)\n"
    )
    options = "--strict", "--follow-imports=silent", f"--cache-dir={os.devnull}"
    checked = subprocess.run(
        [sys.executable, "-m", "mypy", *options, rule],
        env=os.environ | {"MYPYPATH": os.path.dirname(os.path.dirname(wb.__file__))},
        capture_output=True,
        text=True,
    )
    (error,) = (line for line in checked.stdout.splitlines() if ": error:" in line)
    assert ':4: error: Argument 1 to "uniform" has incompatible type "Mask"' in error
