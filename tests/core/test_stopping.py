"""Stopping rules, against published tables, closed forms and a second reading of each trace."""

import math

import numpy as np
import pytest
from scipy import integrate, special, stats

import workbench as wb
from tests.core.helpers import assert_near, ber, build, det, played, record_of, run
from workbench.engine.by_hand import ByHand
from workbench.engine.tracer import Tracer
from workbench.results.watch import Watch, explain
from workbench.stats.boundaries import crossing_chance, last_boundary, one_look


def test_the_boundaries_of_five_looks_are_the_published_ones():
    problem = ber(0.5, 0.5).problem(1000)
    steps, boundaries = wb.ZTest(looks=5).planned_looks(problem)
    assert steps.tolist() == [200, 400, 600, 800, 1000]
    assert boundaries == pytest.approx([4.562, 3.226, 2.634, 2.281, 2.040], abs=6e-4)
    _, boundaries = wb.ZTest(looks=5, boundary="pocock").planned_looks(problem)
    assert boundaries == pytest.approx([2.413] * 5, abs=6e-4)


def test_countless_looks_tend_to_the_boundary_of_brownian_motion():
    """Its largest distance from 0 up to time 1 exceeds 2.2414 one time in twenty."""
    assert last_boundary(0.05, 10**7, "obrien-fleming") == pytest.approx(2.2414, abs=0.004)


@pytest.mark.parametrize(
    ("looks", "false_wins"), [(2, 0.083), (5, 0.142), (10, 0.193), (20, 0.248), (50, 0.320)]
)
def test_peeking_wins_falsely_as_armitage_mcpherson_and_rowe_found(looks, false_wins):
    assert crossing_chance(one_look(0.05), looks, "none") == pytest.approx(false_wins, abs=6e-4)
    agent = wb.RoundRobin(stop=wb.ZTest(looks=looks, boundary="none"))
    results = run(wb.Gaussian(means=[0, 0]), agent, runs=2000, steps=10_000)
    assert_near(results, "stopped", false_wins)


@pytest.mark.parametrize(("visitors", "power"), [(2 * 6745, 0.8), (3000, 0.26)])
def test_the_power_of_4_against_5_percent(visitors, power):
    results = run(ber(0.04, 0.05), wb.RoundRobin(stop=wb.ZTest()), runs=4000, steps=visitors)
    assert_near(results, "stopped", power, slack=0.005)


def test_track_and_stop_takes_as_long_as_garivier_and_kaufmann_found():
    agent = wb.TrackAndStop(stop=wb.Chernoff(delta=0.1))
    results = run(ber(0.5, 0.45, 0.43, 0.4), agent, runs=600, steps=25_000)
    assert_near(results, "stop_step", 4050)
    assert results.summary["wrong"][0] < 0.1


@pytest.mark.parametrize(
    ("testbed", "shares"),
    [
        (det(1, 0), [0.5, 0.5]),
        (det(1, 0, 0, 0, 0), [1 / 3, *[1 / 6] * 4]),  # the leader gets √(k − 1) times a rival's
    ],
)
def test_track_and_stop_pulls_in_the_optimal_shares(testbed, shares):
    record = played(testbed, wb.TrackAndStop(stop="none"), 3000)
    assert np.bincount(record.arm) / 3000 == pytest.approx(shares, abs=0.002)


def test_the_optimal_shares_of_the_papers_first_example():
    """Rewards between 0 and 1 give it the means exactly."""
    experiment = build(ber(0.5, 0.5, 0.5, 0.5), wb.TrackAndStop(stop="none"))
    hand = ByHand(experiment, experiment.cells[0])
    records = [hand.pull(*pull) for pull in [(0, 0.5), (1, 0.45), (2, 0.43), (3, 0.4), (0, 0.5)]]
    assert records[-1].choosing.share == pytest.approx([0.417, 0.390, 0.136, 0.057], abs=0.001)


def test_successive_rejects_against_an_even_split():
    results = run(
        ber(0.5, *[0.4] * 19), wb.SuccessiveRejects(), wb.RoundRobin(), runs=3000, steps=2000
    )
    assert_near(results, "correct", 1 - 0.187, slack=0.005)
    assert_near(results, "correct", 1 - 0.438, row=1, slack=0.005)


@pytest.mark.parametrize(
    ("agent", "pulls"),
    [
        # L = 19/12, so the rounds go up to ⌈96/4L⌉, ⌈96/3L⌉ and ⌈96/2L⌉.
        (wb.SuccessiveRejects(), [21, 32, 16, 31]),
        (wb.SequentialHalving(), [12, 39, 12, 37]),
    ],
)
def test_knockouts_spend_their_budget_by_rounds(agent, pulls):
    assert np.bincount(played(det(2, 4, 1, 3), agent, 100).arm).tolist() == pulls
    assert run(det(2, 4, 1, 3), agent, runs=20, steps=96).summary["correct"][0] == 1


def test_halving_judges_a_round_by_its_own_rewards():
    testbed = det(0, 0, 9, 5, drift=wb.Switch(at=[48], means=[[0, 0, 1, 2]]))
    assert run(testbed, wb.SequentialHalving(), runs=9, steps=96).summary["correct"][0] == 1


@pytest.mark.parametrize("agent", [wb.Thompson, wb.TopTwoThompson])
def test_every_arm_keeps_its_minimum_share(agent):
    plain = {"beta": 1} if agent is wb.TopTwoThompson else {}
    arms = played(det(0, 0, 1), agent(min_share=0.1, **plain), 20_000).arm
    assert np.bincount(arms) / len(arms) == pytest.approx([0.1, 0.1, 0.8], abs=0.012)
    with pytest.raises(wb.InputError, match="min_share: 3 arms cannot each have more than"):
        build(det(0, 0, 1), agent(min_share=0.4))


def test_a_cycle_multiplies_all_means_in_turn():
    testbed = ber(0.1, 0.6, drift=wb.Cycle(factors=[1, 2, 0.5], every=2))
    truth = played(testbed, wb.RoundRobin(), 8).truth
    assert truth[:, 0] == pytest.approx([0.1, 0.1, 0.2, 0.2, 0.05, 0.05, 0.1, 0.1])
    assert truth[2, 1] == 1


def arrived(record, testbed, step):
    """Each arm's rewards that have reached the agent after a step."""
    count = max(step - step % testbed.batch - testbed.delay, 0)
    arms, rewards = record.arm[:count], record.reward[:count]
    return [rewards[arms == arm] for arm in range(testbed.arm_count())]


def variance_of_lift(one, other):
    """Return it with its degrees of freedom: the larger of the own and the pooled variance."""
    both, scale = np.r_[one, other], 1 / len(one) + 1 / len(other)
    if set(both) <= {0, 1}:
        return max(
            one.var() / len(one) + other.var() / len(other), both.var(ddof=1) * scale
        ), np.inf
    parts = [(rewards.var(ddof=1) / len(rewards), len(rewards) - 1) for rewards in (one, other)]
    own = sum(part for part, _ in parts)
    pooled = (len(one) * one.var() + len(other) * other.var()) / (len(both) - 2)
    return max(own, pooled * scale), own**2 / sum(part**2 / freedom for part, freedom in parts)


def against_control(rewards, is_clear):
    lifts, clear = [], []
    for variant in rewards[1:]:
        is_ready = min(len(variant), len(rewards[0])) >= 30
        v, freedom = variance_of_lift(variant, rewards[0]) if is_ready else (0, 0)
        lifts.append(variant.mean() - rewards[0].mean() if v else 0)
        z = stats.norm.isf(stats.t.sf(abs(lifts[-1]) / math.sqrt(v), freedom)) if v else 0
        clear.append(v > 0 and is_clear(z * math.sqrt(v), v))
    lifts, clear = np.array(lifts), np.array(clear)
    if (clear & (lifts > 0)).any():
        return 1 + np.argmax(np.where(clear, lifts, -np.inf))
    return 0 if clear.all() else None


def by_z_test(rewards, t):
    if t not in [look * 400 // 7 for look in range(1, 8)]:
        return None
    boundary = stats.norm.isf(0.05 / (len(rewards) - 1) / 2)
    return against_control(rewards, lambda lift, v: abs(lift) / math.sqrt(v) >= boundary)


def by_msprt(rewards, t):
    def is_clear(lift, v):
        ratio = math.sqrt(v / (v + 0.09)) * math.exp(0.09 * lift**2 / (2 * v * (v + 0.09)))
        return ratio >= (len(rewards) - 1) / 0.2

    return against_control(rewards, is_clear) if t >= 150 and t % 4 == 0 else None


@pytest.mark.parametrize(
    "testbed",
    [
        ber(0.4, 0.55, 0.5, batch=3, delay=5),
        wb.Gaussian(means=[1e6 + 0.5, 1e6, 1e6, 1e6 - 0.2, 1e6 - 1], sd=[0.5, 1, 1, 0, 2], delay=2),
        wb.Beta(means=[0.5, 0.57]),
    ],
)
@pytest.mark.parametrize(
    ("rule", "by_hand"),
    [
        (wb.ZTest(looks=7, boundary="none", by=400), by_z_test),
        (wb.Msprt(alpha=0.2, effect=0.3, after=150, every=4), by_msprt),
    ],
)
def test_a_test_stops_when_its_formula_says(testbed, rule, by_hand):
    experiment = build(testbed, wb.Random(stop=rule), runs=12, steps=450)
    stops = wb.simulate(experiment).runs["stop_step"]
    assert stops.min() < 450
    for number, stop in enumerate(stops):
        record = record_of(experiment, run=number)
        verdicts = ((t, by_hand(arrived(record, testbed, t), t)) for t in range(1, 451))
        expected = next((one for one in verdicts if one[1] is not None), (450, None))
        assert stop == expected[0]
        assert set(record.arm[expected[0] :]) <= {expected[1]}


def test_a_test_waits_for_a_variance():
    agent = wb.RoundRobin(stop=wb.ZTest(looks=10))
    assert run(det(0.1, 0.7), agent, steps=1000).summary["stopped"][0] == 0


def posteriors(testbed, counts, totals):
    if testbed.bounds():
        return stats.beta(1 + totals[:, None], 1 + (counts - totals)[:, None])
    return stats.norm((totals / counts)[:, None], testbed.sd / np.sqrt(counts[:, None]))


def exactly(posterior):
    """The chances of being best and the expected loss, on a fine grid."""
    x = np.unique(posterior.ppf(special.ndtr(np.linspace(-6.5, 6.5, 500))))
    below = posterior.cdf(x).clip(1e-300)
    all_below = below.prod(axis=0)
    chances = integrate.trapezoid(all_below / below, below)
    return chances, integrate.trapezoid(below[posterior.mean().argmax()] - all_below, x)


@pytest.mark.parametrize(
    "testbed",
    [
        ber(0.002, 0.004),
        ber(0.99, 1, 0.5),
        ber(*np.linspace(0.3, 0.4, 12)),
        wb.Beta(means=[0.3, 0.31, 0.2]),
        wb.Gaussian(means=[5, 5.1, 4], sd=2),
    ],
)
def test_chances_and_losses_are_exact(testbed):
    rules = wb.Posterior(after=10**6), wb.ExpectedLoss(after=10**6)
    experiment = build(testbed, *(wb.Thompson(stop=rule) for rule in rules), steps=5000)
    chance, loss = (Tracer(experiment, cell, 0) for cell in experiment.cells)
    for step in (3, 20, 300, 5000):
        moment = chance.look(step)[0].learned
        chances, expected_loss = exactly(posteriors(testbed, moment.n, moment.total))
        assert moment.stop_rule.chance == pytest.approx(chances, abs=0.001)
        found = loss.look(step)[0].learned.stop_rule.evidence
        assert found == pytest.approx(expected_loss, rel=0.02, abs=1e-8)


@pytest.mark.parametrize("testbed", [ber(0.1, 0.2, 0.15), wb.Gaussian(means=[0, 0.3, 0.1])])
@pytest.mark.parametrize("rule", [wb.Posterior(confidence=0.9), wb.ExpectedLoss(loss=0.004)])
def test_looks_that_are_skipped_would_not_have_fired(testbed, rule):
    """A trace works out the evidence after every step."""
    experiment = build(testbed, wb.Thompson(stop=rule), runs=60, steps=600)
    for number, stop in enumerate(wb.simulate(experiment).runs["stop_step"]):
        state = record_of(experiment, run=number).learned.stop_rule
        is_past = (state.evidence <= state.boundary) == rule.evidence_falls
        assert stop == (np.argmax(is_past) + 1 if is_past.any() else 600)


def test_chernoff_on_gaussian_arms():
    """With σ taken as 1, the statistic is N₁N₂/(N₁ + N₂)·gap²/2."""
    fires = (
        t
        for t in range(2, 99)
        if t // 2 * (t - t // 2) / t / 2 > math.log((math.log(t) + 1) / 0.05)
    )
    summary = run(det(0, 1), wb.RoundRobin(stop=wb.Chernoff())).summary
    assert (summary["stop_step"][0], summary["wrong"][0]) == (next(fires), 0)


def test_settled_stops_at_the_step_that_brings_the_chance():
    """Pursuit's other arm has ½·0.9ᵗ, which is first below 0.1 at t = 16."""
    agent = wb.Pursuit(beta=0.1, initial=0.5, stop=wb.Settled())
    assert set(run(det(0, 1), agent, runs=20).runs["stop_step"]) == {16}
    agent = wb.Softmax(temperature=0.1, stop=wb.Settled())
    assert set(run(det(-1, 1), agent, runs=20).runs["stop_step"]) == {1}


def test_the_scores_are_empty_without_a_rule():
    summary = run(ber(0.1, 0.9), wb.Ucb(), wb.Ucb(stop=wb.ZTest(by=5)), runs=5).summary
    assert np.isnan([summary[name][0] for name in ("stopped", "stop_step", "wrong")]).all()
    assert [summary[name][1] for name in ("stopped", "stop_step", "wrong")] == [0, 100, 0]


def test_a_rule_can_be_swept():
    agent = wb.RoundRobin(stop={"kind": "chernoff", "delta": {"sweep": [0.1, 0.001]}})
    summary = run(det(0, 1), agent).summary
    assert summary["delta"].tolist() == [0.1, 0.001]
    assert summary["stop_step"][0] < summary["stop_step"][1]


@pytest.mark.parametrize(
    ("testbed", "rule", "message"),
    [(ber(0.5), wb.ZTest(), "needs a control"), (ber(0.5, 0.5), wb.Settled(), "keeps a chance")],
)
def test_a_rule_that_does_not_fit_is_refused(testbed, rule, message):
    with pytest.raises(wb.InputError, match=rf"agents\[1\].stop: .*{message}"):
        build(testbed, wb.Ucb(stop=rule))


def test_a_python_agent_takes_a_rule():
    class InTurn(wb.PythonAgent):
        kind = "in-turn"

        def choose(self, t):
            return (t - 1) % 2

    rule = wb.Chernoff()
    runs = run(ber(0.2, 0.8), InTurn(stop=rule), wb.RoundRobin(stop=rule), runs=10).runs
    assert runs["regret"][:10].tolist() == runs["regret"][10:].tolist()


def test_a_users_own_stop_keeps_its_meaning(tmp_path):
    (tmp_path / "mine.py").write_text(
        "import workbench as wb\n"
        "from workbench.compiled import Agent, lanes\n"
        "class Plain(wb.PythonAgent):\n"
        "    kind = 'plain'\n"
        "    stop: int = 5\n"
        "    def choose(self, t): return int(t > self.stop)\n"
        "class Compiled(Agent):\n"
        "    kind = 'compiled'\n"
        "    stop: int = 5\n"
        "    def choose(s, t, luck): return lanes(1.0 if t > s.stop else 0.0)\n"
        "class Constant(Agent):\n"
        "    kind = 'constant'\n"
        "    stop = 7\n"
        "    def values(self, problem): return {'stop': self.stop}\n"
        "    def choose(s, t, luck): return lanes(1.0 if t > s.stop else 0.0)\n"
    )
    plain, compiled, constant = wb.load_plugin(tmp_path / "mine.py")
    summary = run(det(0, 1), plain(stop=3), compiled(stop=4), constant()).summary
    assert summary["regret"].tolist() == [3, 4, 7]


def test_why_it_stopped_is_told_at_that_step_and_after():
    experiment = build(det(0, 1), wb.Ucb(stop=wb.Posterior()))
    (cell,), stop = experiment.cells, int(wb.simulate(experiment).summary["stop_step"][0])
    tracer = Tracer(experiment, cell, 0)
    then, later = (explain(Watch.of(tracer, cell, step)) for step in (stop, 100))
    assert "It stops and names arm 2: its chance of being best reached 9" in then.update
    assert later.working.startswith(f"Stopped at step {stop}: its chance")


def test_explore_then_commit_commits_although_another_run_stopped_while_exploring():
    agent = wb.ExploreThenCommit(pulls=10, stop=wb.Posterior(confidence=0.9))
    results = run(wb.Bernoulli(means=[0.4, 0.6]), agent, runs=8, steps=40)
    assert 0 < np.count_nonzero(results.runs["stop_step"] < 15) < 8
    for number in range(1, 9):
        pulled = results.trace(run=number)["arm"]
        assert np.count_nonzero(np.diff(pulled[20:])) <= 1  # a rule may yet name the other arm
