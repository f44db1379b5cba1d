"""The values of fixed policies on a log."""

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import workbench as wb
from tests.logs.making import CHANCES, MEANS, analysed, lopsided, made_log, values
from workbench.base.declare import Question
from workbench.cli import app


@pytest.mark.parametrize("propensity", ["propensity", "shares"])
def test_weights_undo_a_lopsided_split(propensity):
    found = values(analysed(lopsided(), propensity=propensity))
    assert found.loc["uniform", "value"].tolist() == pytest.approx([0.5] * 3)
    assert found.loc["logged", "value"].tolist() == pytest.approx([0.74] * 3, abs=1e-3)
    assert found.loc["always 2", "value"].tolist() == pytest.approx([0.2] * 3)
    # (900/1.8 + 100/0.2)² / (900/1.8² + 100/0.2²)
    assert found.loc[("uniform", "ips"), "effective_rows"] == pytest.approx(360)


def test_self_normalising_keeps_a_value_among_the_rewards():
    rows = {"arm": list("aab"), "reward": 1, "propensity": [0.8, 0.8, 0.2], "mine": [0.4, 0.4, 0.8]}
    found = values(analysed(pd.DataFrame(rows), target="mine")).loc["target"]
    assert found["value"].tolist()[:2] == pytest.approx([5 / 3, 1])
    assert found["effective_rows"].iloc[0] == pytest.approx(25 / 16.5)
    assert found[["low", "high"]].isna().all().all()
    assert set(found["note"]) == {"unusable"}


@pytest.mark.parametrize("rewards", [(5, 5, 5), (1, 2, 3), (0, 0, 0)])
def test_rewards_that_never_vary_are_valued_but_name_no_winner(rewards):
    log = made_log(600).assign(reward=lambda log: np.array(rewards)[log["arm"]])
    analysis = analysed(log, context="who")
    assert values(analysis).loc[("always 2", "snips"), "value"] == pytest.approx(rewards[2])
    assert analysis.winner is None
    assert "nan" not in analysis.report()


def test_the_names_of_the_arms_change_no_value():
    log = made_log(600, means=MEANS[:, :2], chances=[[0.3, 0.7], [0.6, 0.4]])
    found = []
    for first, second in (("0", "1"), ("1", "2"), ("B", "A")):
        named = log.assign(arm=np.where(log["arm"] == 0, first, second))
        policies = ["logged", "uniform", f"always {first}", f"always {second}", "learned"]
        table = values(analysed(named, context="who")).loc[policies]
        found.append(table[["value", "low", "high", "effective_rows"]].to_numpy())
    assert found[1] == pytest.approx(found[0])
    assert found[2] == pytest.approx(found[0])


def test_the_command_writes_policies_and_says_no_overlap(tmp_path):
    made_log(3000).assign(mine=0).to_csv(tmp_path / "log.csv", index=False)

    def analyse(options):
        given = ["analyse", str(tmp_path / "log.csv"), "--out", str(tmp_path), *options.split()]
        return CliRunner().invoke(app, [*given, "--arm", "arm", "--reward", "reward"]).output

    printed = analyse("--propensity propensity --context who --target mine")
    written = pd.read_csv(tmp_path / "policies.csv", keep_default_na=False)
    assert list(written)[:6] == ["policy", "estimator", "value", "low", "high", "effective_rows"]
    assert written.iloc[-1].tolist()[:3] == ["target", "dr", ""]
    assert written.iloc[-1]["note"] == "no overlap"
    assert "no overlap" in printed
    assert "Personalising would have paid" in printed
    assert "Personalising would have paid" in (tmp_path / "report.html").read_text("utf-8")

    analyse("--propensity none --force")
    assert not (tmp_path / "policies.csv").exists()


@pytest.mark.parametrize("wrong", [0, 1.2, -0.1, None])
def test_a_propensity_that_is_no_chance_names_its_row(wrong):
    log = made_log(50)
    log.loc[20, "propensity"] = wrong
    with pytest.raises(wb.InputError, match=r"propensity: must be a chance.*row 22 "):
        analysed(log)


@pytest.mark.parametrize(("rows", "means"), [(1500, MEANS), (2000, MEANS / 30)])
def test_intervals_cover_the_truth(rows, means):
    truths = {"logged": (means * CHANCES).sum(1).mean(), "uniform": means.mean()}
    truths |= {f"always {arm}": mean for arm, mean in enumerate(means.mean(0))}
    truths["learned"] = means.max(1).mean()
    covered = []
    for seed in range(200):
        policies = analysed(made_log(rows, seed, means), context="who").log.evaluation.policies
        covered.append(
            [
                found.low <= truths[policy.name] <= found.high
                for policy in policies
                for found in policy.values.values()
            ]
        )
    assert np.mean(covered, axis=0).min() >= 0.9


def test_an_interval_is_the_usual_one_on_a_large_log():
    log = made_log(40_000)
    terms = log["reward"] / (3 * log["propensity"])
    found = values(analysed(log)).loc[("uniform", "ips")]
    assert found["value"] == pytest.approx(terms.mean())
    assert found["high"] - found["low"] == pytest.approx(2 * 1.96 * terms.sem(), rel=0.02)


def test_alike_segments_are_seldom_said_to_differ_or_to_pay():
    means = np.tile(np.linspace(0.01, 0.3, 20)[:, None], 2)
    differ = pays = 0
    for seed in range(100):
        found = analysed(made_log(4000, seed, means, np.full((20, 2), 0.5)), context="who").log
        differ += "The segments differ" in found.segment_verdict
        pays += found.pays
    assert differ <= 8
    assert pays <= 5


def test_the_limit_governs_the_verdicts_on_segments_and_on_personalising():
    log = made_log(1500, chances=np.full((2, 3), 1 / 3))
    usual, strict = (analysed(log, context="who", alpha=alpha).log for alpha in (0.05, 1e-30))
    assert (usual.pays, "The segments differ" in usual.segment_verdict) == (True, True)
    assert (strict.pays, "The segments differ" in strict.segment_verdict) == (False, False)


def test_weights_turn_a_misleading_log_round():
    """Arm 0 is the better for everyone, but went mostly to those who seldom buy."""
    log = made_log(8000, means=[[0.1, 0.05], [0.5, 0.4]], chances=[[0.9, 0.1], [0.1, 0.9]])
    assert analysed(log, propensity="none").winner == "1"
    weighted = analysed(log, context="who")
    assert weighted.winner == "0"
    assert weighted.arms["mean"] == pytest.approx([0.3, 0.225], abs=0.03)
    assert weighted.arms["n"].sum() == 8000
    assert weighted.personalising.startswith("No sign that")
    blind = values(analysed(log.assign(coin=log.index % 2), context="coin"))
    assert blind.loc["learned", "rows"].tolist() == blind.loc["always 0", "rows"].tolist()

    unknown = analysed(log, propensity="none", context="who")
    assert unknown.winner is None
    assert 'depends on "who"' in unknown.verdict
    assert unknown.policies is None
    stated = {"context": "who", "period": "who", "split": "scheduled"}
    assert analysed(log, propensity="none", **stated).winner == "0"
    with pytest.raises(Question, match='propensity = "propensity"'):
        wb.analyse(log, arm="arm", reward="reward")


def test_an_arm_that_a_segment_never_got_has_no_interval():
    log = made_log(4000, chances=[[0.5, 0.5, 0], [0.3, 0.3, 0.4]])
    analysis = analysed(log, context="who")
    notes = values(analysis).xs("dr", level="estimator")["note"]
    assert notes["always 2"] == "partial overlap"
    assert notes["always 0"] == notes["learned"] == ""
    assert analysis.winner is None


def test_counts_give_the_values_of_their_rows():
    log = made_log(6000)
    groups = log.groupby(["who", "arm", "propensity"])["reward"]
    counts = groups.agg(reward="sum", visitors="size").reset_index()
    by_row = values(analysed(log, context="who"))
    by_count = values(analysed(counts, context="who", trials="visitors"))
    assert by_count["value"].to_numpy() == pytest.approx(by_row["value"].to_numpy(), abs=0.004)
    assert by_count["effective_rows"].to_numpy() == pytest.approx(by_row["effective_rows"])


def test_an_even_test_needs_no_propensity_and_a_measure_is_cut_into_quarters():
    luck = np.random.default_rng(0)
    age, arm = luck.uniform(20, 60, 4000), luck.integers(2, size=4000)
    reward = luck.normal(50 + np.where(arm == 1, (age - 40) / 4, 0), 5)
    frame = pd.DataFrame({"age": age.round(1), "arm": arm, "reward": reward})
    analysis = wb.analyse(frame, arm="arm", reward="reward", context=["age"])
    assert analysis.personalising.startswith("Personalising would have paid")
    # Half the visitors gain 2.5 on average.
    assert values(analysis).loc[("learned", "dr"), "value"] == pytest.approx(51.25, abs=0.3)
    lifts = pd.DataFrame(analysis.segments).dropna()["lift"].tolist()
    assert lifts == pytest.approx([-3.75, -1.25, 1.25, 3.75], abs=0.9)


def test_a_gain_from_an_arm_that_cannot_be_valued_is_not_put_down_to_personalising():
    """Arm 2 is the best for everyone, but one segment never got it."""
    means = [[0.1, 0.1, 0.6], [0.1, 0.1, 0.6]]
    log = made_log(4000, means=means, chances=[[0.5, 0.5, 0], [0.3, 0.3, 0.4]])
    analysis = analysed(log, context="who")
    assert analysis.log.evaluation.gain.low > 0
    assert analysis.personalising.startswith("This log cannot say")
