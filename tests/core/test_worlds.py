"""The corridor, tic-tac-toe and the pendulum, and agents that look ahead.

tests/reference compares four experiments with an independent simulator, and shares their kernels.
"""

import functools
import itertools
import math

import numpy as np
import pytest

import workbench as wb
from tests.core.catalogue import BUILT_IN, fitted
from tests.core.helpers import assert_same, build, finish, record_of, run
from workbench.compiled import Estimating, debug, pick_largest
from workbench.engine.episodes import NO_EPISODES
from workbench.engine.simulation import Simulation
from workbench.engine.tracer import Tracer
from workbench.features.stage.match import Opponent
from workbench.results.watch import Watch, explain
from workbench.testbeds.worlds import boards
from workbench.testbeds.worlds.tic_tac_toe import boards_of

AT_RANDOM = wb.EpsilonGreedy(epsilon=1, per_segment=True)
OPTIMIST = wb.Greedy(initial=20, step_size=0.1, per_segment=True, lookahead=0.95)
THOROUGH = wb.Ucb(c=0.5, step_size=1, per_segment=True, lookahead=1)
ITSELF = wb.TicTacToe(opponent="self")


def tracer_of(testbed, agent, run=0, **more):
    experiment = build(testbed, agent, runs=run + 1, **more)
    return Tracer(experiment, experiment.cells[0], run)


def test_the_corridors_true_means_follow_the_experiments_discount():
    record = tracer_of(wb.Corridor(length=4), AT_RANDOM, discount=0.5).record(1)
    assert record.truth.tolist() == [0.1, 0.125]
    # Far from the prize, going on is worth only the next room's small one.
    assert wb.Corridor().optimal_values(0.5)[:, 1].tolist() == [0.0625, 0.125, 0.25, 0.5, 1]
    assert wb.Corridor(length=7).optimal_values(0.5)[0].tolist() == [0.1, 0.05]
    take, go_on = wb.Corridor().optimal_values(0.1**0.25)[0]
    assert take == go_on


def test_tic_tac_toe_has_its_known_positions_and_values():
    assert [len(one.segment_names()) for one in (wb.TicTacToe(), ITSELF)] == [338, 627]
    against_random = wb.TicTacToe().optimal_values(1)[0]
    assert against_random[[0, 2, 6, 8]] == pytest.approx([191 / 192] * 4, abs=1e-12)
    assert np.count_nonzero(against_random == against_random.max()) == 4
    for testbed in (wb.TicTacToe(skill=1), ITSELF):
        assert testbed.optimal_values(1)[0].tolist() == [0] * 9
    # After a corner, only the centre does not lose. The loser's best defence lasts five more moves.
    replies = ITSELF.optimal_values(0.5)[boards.positions().numbers["X........"]]
    assert replies[4] == 0
    assert np.delete(replies, [0, 4]).tolist() == [-(0.5**5)] * 7


@pytest.mark.parametrize("testbed", [wb.TicTacToe(skill=0.5), ITSELF], ids=["computer", "self"])
def test_the_boards_the_right_way_up_make_legal_games_with_the_right_rewards(testbed):
    tracer, earlier = tracer_of(testbed, AT_RANDOM), [boards.EMPTY]
    for step in range(1, 60):
        record = tracer.record(step)
        game = boards_of(record.drawn["moves"][0])
        assert game[: len(earlier)] == earlier
        position = boards.positions().boards[int(record.choosing.segment)]
        assert boards.stored(earlier[-1])[0] == position
        assert np.flatnonzero(record.available).tolist() == boards.free_squares(position)
        assert (record.carry == 0) == boards.is_over(game[-1])
        is_own = len(game) == len(earlier) + 1
        assert record.reward == bool(boards.winning_line(game[-1])) * (1 if is_own else -1)
        earlier = game if record.carry else [boards.EMPTY]


def test_ucb_learns_to_play_itself_almost_perfectly():
    assert run(ITSELF, THOROUGH, runs=8, steps=70_000, score_from=60_001).summary["optimal"] > 0.99


def can_be_beaten(opponent, person):
    """Searches every move of the person, and every move that ties for the agent's best."""

    @functools.cache
    def is_won(board):
        if boards.is_over(board):
            return bool(boards.winning_line(board)) and boards.mover(board) != person
        is_persons = boards.mover(board) == person
        squares = boards.free_squares(board) if is_persons else opponent.favourites(board)
        return any(is_won(boards.marked(board, square)) for square in squares)

    return is_won(boards.EMPTY)


def test_no_line_of_play_beats_the_presets_agent_but_some_beat_its_younger_self():
    experiment = wb.load("tic-tac-toe")
    for step, expected in ((experiment.steps, False), (2000, True)):
        opponent = Opponent.of(experiment, experiment.cells[0], 0, step)
        assert [can_be_beaten(opponent, person) for person in "XO"] == [expected] * 2


def test_the_presets_pole_ends_up_standing():
    experiment = wb.load("pendulum")
    watch = Watch.of(Tracer(experiment, experiment.cells[0], 0), experiment.cells[0], 160_000)
    assert watch.step == experiment.steps
    assert watch.episodes.end[1] < 50
    assert watch.step - watch.episodes.end[-1] > 10_000


def test_why_this_arm_works_out_the_target():
    agent = AT_RANDOM.replace(initial=0.5, step_size=0.5, lookahead=0.8)
    experiment = build(wb.Corridor(length=2), agent, discount=0.5)
    tracer = Tracer(experiment, experiment.cells[0], 0, forced=[1, 0])
    walks, takes = (explain(Watch.of(tracer, experiment.cells[0], step)) for step in (1, 2))
    assert walks.update == "target 0 + 0.8 × 0.5 = 0.4\nQ ← 0.5 + 0.5 × (0.4 − 0.5) = 0.45"
    assert takes.reason.startswith("The state: room 2.")
    assert takes.outcome.endswith("this arm is worth 0.9 less than the best.")


def test_a_push_moves_the_cart_by_its_equations():
    tracer = tracer_of(wb.Pendulum(), AT_RANDOM)
    x, v, angle, spin = tracer.record(3).drawn["cart"]
    record = tracer.record(4)
    sin, cos = math.sin(angle), math.cos(angle)
    pushed = ((-10, 10)[record.arm] + 0.05 * spin**2 * sin) / 1.1
    turning = (9.8 * sin - cos * pushed) / (0.5 * (4 / 3 - 0.1 * cos**2 / 1.1))
    rates = np.array([v, pushed - 0.05 * turning * cos / 1.1, spin, turning])
    assert record.drawn["cart"] == pytest.approx([x, v, angle, spin] + 0.02 * rates, abs=1e-12)


def test_a_random_push_balances_for_22_steps_and_an_optimist_for_over_300():
    results = run(wb.Pendulum(), AT_RANDOM, OPTIMIST, runs=200, steps=30_000, score_from=25_001)
    at_random, optimist = 1 / (1 - results.summary["reward"])
    assert round(at_random) == 22
    assert optimist > 300
    assert np.isnan(results.summary["regret"]).all()


@pytest.mark.parametrize("testbed", [wb.Corridor(length=2), ITSELF], ids=["corridor", "self"])
def test_lookahead_is_q_learning_and_the_scores_keep_the_reward(testbed):
    tracer = tracer_of(testbed, AT_RANDOM.replace(initial=0.3, lookahead=0.8), run=11, steps=400)
    (record,) = tracer.records(400)
    shape = len(testbed.segment_names()), testbed.arm_count()
    q, n, total = np.full(shape, 0.3), np.zeros(shape), np.zeros(shape)
    for at in range(399):
        pulled = int(record.choosing.segment[at]), record.arm[at]
        ahead = q[record.next_segment[at], record.available[at + 1]].max()
        n[pulled] += 1
        total[pulled] += record.reward[at] + 0.8 * record.carry[at] * ahead
        q[pulled] = total[pulled] / n[pulled]
    copies = tracer.record(399).learned.copies
    assert copies.n.tolist() == n.tolist()
    assert copies.total == pytest.approx(total)
    assert copies.q == pytest.approx(q)
    assert set(record.reward) <= {0, 0.1, 1}


def test_a_traced_run_and_a_paused_one_are_those_of_the_ensemble():
    experiment = build(wb.TicTacToe(skill=0.5), THOROUGH, runs=21, steps=3000)
    results = wb.simulate(experiment)
    assert_same(results.outcomes, finish(Simulation(experiment), 1, 700))
    tracer = Tracer(experiment, experiment.cells[0], 19)
    early = tracer.record(1500).learned.copies.q
    assert tracer.record(3000).regret == results.runs["regret"][19]
    assert tracer.record(1500).learned.copies.q.tolist() == early.tolist()


@pytest.mark.parametrize("kind", sorted(set(BUILT_IN) - {"majority", "gittins", "bayes-optimal"}))
def test_every_agent_can_have_a_copy_in_each_room(kind):
    """Uncompiled, since compiling every agent for states would take a minute."""
    testbed = wb.Corridor(length=2)
    if agent := fitted(kind, testbed):
        tracer = tracer_of(testbed, agent.replace(per_segment=True))
        (record,) = tracer.records(6, uncompiled=True)
        rooms = record.choosing.segment
        visits = [np.count_nonzero(rooms[: at + 1] == room) for at, room in enumerate(rooms)]
        assert record.learned.n.sum(axis=1).tolist() == visits


def test_a_users_estimating_agent_looks_ahead_unless_the_name_is_its_own():
    class Mine(Estimating):
        kind = "mine"

        @staticmethod
        def choose(s, t, luck):
            return pick_largest(s, s.q, luck)

    class Own(Mine):
        kind = "own"
        lookahead: int = 3

    keys = {"initial": 1.5, "step_size": 1, "per_segment": True, "lookahead": 0.5}
    mine = build(wb.Corridor(length=2), Mine(**keys), steps=14)
    built_in = mine.replace(agents=[wb.Greedy(**keys)])
    assert (debug(mine)["arm"] - 1).tolist() == record_of(built_in).arm.tolist()
    assert record_of(built_in).learned.q[-2:].ravel() == pytest.approx([0.1, 1, 0.1, 0.5])
    (cell,) = build(wb.Gaussian(), Own()).cells
    assert cell.agent.values(cell.problem)["lookahead"] == 3


@pytest.mark.parametrize(
    ("testbed", "agent", "reason"),
    [
        (wb.Segments(), THOROUGH, "lookahead: .* the segments testbed has no states"),
        (wb.Corridor(), wb.Greedy(lookahead=0.5), "lookahead: .* set per_segment = true"),
        (wb.Corridor(batch=2), THOROUGH, "batch: .* its reward cannot arrive late"),
        (wb.Pendulum(), wb.Softmax(stop=wb.Settled()), "stop: .* depends on the state"),
        (wb.Pendulum(), wb.Oracle(), "the pendulum testbed has no true means"),
        (wb.TicTacToe(), wb.Gittins(), "needs every arm at every step"),
    ],
)
def test_what_does_not_fit_is_refused_with_the_reason(testbed, agent, reason):
    with pytest.raises(wb.InputError, match=reason):
        build(testbed, agent)


def test_episodes_have_the_first_players_return_however_the_steps_are_cut():
    (record,) = tracer_of(ITSELF, AT_RANDOM, steps=300).records(300)
    ends = np.flatnonzero(record.carry == 0) + 1
    lengths = np.diff(ends, prepend=0)
    expected = record.reward[ends - 1] * np.where(lengths % 2, 1, -1)
    tracer = tracer_of(ITSELF, AT_RANDOM, steps=300)
    for step in itertools.chain(range(1, 40), range(40, 301, 13)):
        tracer.extend(step)
    assert tracer.episodes.end[1:].tolist() == ends.tolist()
    assert tracer.episodes.returns(300).tolist() == expected.tolist()
    assert set(expected) == {-1, 0, 1}
    assert NO_EPISODES.then(record).until(ends[2]).count[-1] == 3
