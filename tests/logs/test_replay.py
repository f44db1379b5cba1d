"""Learning agents on a replayed log."""

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from tests.core.helpers import build, record_of
from tests.logs.making import KEYS, lopsided, made_log
from workbench.base.declare import Question


def replayed(frame, **keys):
    given = {"propensity": "propensity"} if "propensity" in frame else {}
    return wb.Data(table=frame, mode="replay", **KEYS | given | keys)


def numbered(rows=1200, arms=3):
    """An even log whose rewards tell its rows apart."""
    arm = np.random.default_rng(0).permutation(np.arange(rows) % arms)
    return pd.DataFrame({"arm": arm, "reward": np.arange(rows) + 0.5})


def test_replay_undoes_a_lopsided_split_and_keeps_about_100_rows():
    log = replayed(lopsided())
    results = wb.simulate(build(log, wb.Random(), runs=400, steps=50))
    assert results.summary["reward"][0] == pytest.approx(0.5, abs=0.01)
    assert np.isnan([results.summary["regret"][0], results.summary["optimal"][0]]).all()
    assert "1,000 rows" in results.notes[-1]
    assert "about 100." in results.notes[-1]
    with pytest.raises(wb.InputError, match="at most 50 steps"):
        build(log, wb.Random(), steps=51)


def test_a_run_meets_each_row_once_in_an_order_of_its_own():
    log = numbered()
    experiment = build(replayed(log), wb.Random(), runs=9, steps=300)
    met = []
    for run in (0, 8):
        record = record_of(experiment, run=run)
        rows = record.reward.astype(int)
        assert len(set(rows)) == 300
        assert (log["arm"].to_numpy()[rows] == record.arm).all()
        assert abs(np.corrcoef(rows[1:], rows[:-1])[0, 1]) < 0.2
        met.append(rows)
    assert np.mean(met[0] == met[1]) < 0.05


def test_a_run_that_runs_dry_shuffles_again():
    log = numbered().assign(arm=lambda log: np.where(log.index < 150, 0, 1 + log.index % 2))
    testbed = replayed(log.assign(propensity=1 / 3))
    only_first = wb.FixedMix(probabilities=(1, 0, 0))
    rewards = record_of(build(testbed, only_first, steps=300)).reward
    assert sorted(rewards[:150]) == sorted(rewards[150:]) == log["reward"][:150].tolist()
    assert rewards[:150].tolist() != rewards[150:].tolist()
    assert 'the rows of "0" stand for 38% of all rows' in testbed.doubt()


def test_an_agent_earns_the_same_alone_as_among_others():
    log = replayed(made_log(3000), context="who")
    agents = [wb.Ucb(), wb.Thompson(), wb.Ucb(c=0.5)]
    together = wb.simulate(wb.Experiment(testbed=log, agents=agents, runs=20, steps=100))
    alone = wb.simulate(build(log, agents[2], runs=20, steps=100))
    assert together.runs["reward"][40:].tolist() == alone.runs["reward"].tolist()
    assert record_of(alone.experiment, run=13).reward.mean() == alone.runs["reward"][13]


def test_a_log_that_does_not_look_uniform_is_asked_about():
    uneven = lopsided().drop(columns="propensity")
    with pytest.raises(Question, match=r'90.0% of the rows.*propensity = "shares"'):
        build(replayed(uneven), wb.Random(), steps=20).ready()
    shared = build(replayed(uneven, propensity="shares"), wb.Random(), runs=400, steps=50)
    assert wb.simulate(shared).summary["reward"][0] == pytest.approx(0.5, abs=0.01)

    steered = made_log(2000, means=np.eye(2), chances=[[0.8, 0.2], [0.2, 0.8]])
    with pytest.raises(Question, match='depend on "who"'):
        build(replayed(steered, propensity="none", context="who"), wb.Random(), steps=20).ready()


def test_counts_are_replayed_as_their_rows():
    counts = pd.DataFrame({"arm": ["a", "b"], "reward": [100, 300], "visitors": [1000, 1000]})
    second = wb.FixedMix(probabilities=(0, 1))
    results = wb.simulate(build(replayed(counts, trials="visitors"), second, runs=50, steps=800))
    assert results.summary["reward"][0] == pytest.approx(0.3, abs=0.005)


def test_more_runs_do_not_shrink_the_interval_below_what_the_log_supports():
    """Always the first arm: the log has about 500 rows of it, with an sd of 0.5."""
    log = replayed(made_log(1000, means=[[0.5, 0.5]], chances=[[0.5, 0.5]]))
    agents = [wb.FixedMix(probabilities=(1, 0)), wb.FixedMix(probabilities=(0, 1))]
    results = wb.simulate(wb.Experiment(testbed=log, agents=agents, runs=5000, steps=200))
    assert results.summary["reward_se"] == pytest.approx(0.5 / 500**0.5, rel=0.05)
    assert results.curves["reward_se"].min() > 0.5 / 500**0.5
    assert results.comparisons["verdict"].tolist() == ["too close to call"]
    assert results.verdicts[0].endswith("Only a longer log can settle it, not more runs.")


def test_a_learners_interval_covers_what_it_earns_on_the_real_arms():
    means, agent = [0.3, 0.5, 0.35], wb.EpsilonGreedy()
    real = wb.simulate(build(wb.Bernoulli(means=means), agent, runs=20_000, steps=100))
    distances = []
    for seed in range(25):
        log = replayed(made_log(900, seed, [means], [[0.4, 0.2, 0.4]]))
        found = wb.simulate(build(log, agent, runs=1000, steps=100)).summary
        distances.append((found["reward"][0] - real.summary["reward"][0]) / found["reward_se"][0])
    assert np.mean(np.abs(distances) < 1.96) >= 0.9
    assert np.std(distances) > 0.3  # and it is not needlessly wide


def test_a_clear_lead_is_named_by_reward():
    log = replayed(made_log(4000, means=[[0.2, 0.6]], chances=[[0.5, 0.5]]))
    agents = [wb.Random(name="even"), wb.Thompson(name="learner")]
    results = wb.simulate(wb.Experiment(testbed=log, agents=agents, runs=100, steps=500))
    assert results.verdicts == ["learner earns the most."]
    assert np.isnan(results.trace()["truth_1"]).all()
    with pytest.raises(wb.InputError, match="no true means"):
        build(log, wb.Oracle())


def test_a_difference_counts_only_the_scored_steps():
    log = numbered(arms=2).assign(reward=lambda log: log["arm"] + (log.index % 7) / 1000)
    agents = [wb.FixedMix(probabilities=shares) for shares in ((1, 0), (0, 1))]
    whole, late = (
        wb.simulate(build(replayed(log), *agents, runs=20, steps=100, score_from=first)).comparisons
        for first in (1, 91)
    )
    assert whole["regret_difference"][0] == pytest.approx(100, abs=0.1)
    assert late["regret_difference"][0] == pytest.approx(10, abs=0.1)
    assert late["high"][0] - 10 == pytest.approx((whole["high"][0] - 100) / 10, abs=0.05)
