"""Testbeds whose context comes from a file: segments of a log, its replay, and classification."""

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from tests.core.helpers import EXAMPLES, assert_near, build, record_of, run
from tests.logs.making import KEYS, MEANS, made_log
from workbench.agents import AGENTS
from workbench.base.declare import Question
from workbench.data.tables import limits
from workbench.features.lessons.lessons import find_lesson
from workbench.features.lessons.running import SceneRun

pytestmark = pytest.mark.filterwarnings("ignore:.*(left out|a gap in):UserWarning")
LOG = KEYS | {"propensity": "propensity", "context": ["who"]}


def test_each_combination_is_a_segment_with_its_share_and_rewards():
    rows = [("a", 1, 0, 1), ("a", 1, 1, 2)] * 3 + [("b", 1, 0, 9), ("b", 1, 1, 8)]
    frame = pd.DataFrame(rows, columns=["who", "size", "arm", "reward"])
    testbed = wb.Data(table=frame, **KEYS, context=["who", "size"])
    assert testbed.segment_names() == ("a, size 1", "b, size 1")
    results = run(testbed, wb.Oracle(), wb.FixedMix(probabilities=(1, 0)), runs=200)
    assert_near(results, "reward", 0.75 * 2 + 0.25 * 9)
    assert_near(results, "regret", 75, row=1)
    with pytest.raises(wb.InputError, match=r'"b, size 1" lacks "1"'):
        build(testbed.replace(table=frame[:-1]), wb.Oracle())


def test_resampling_weighs_rows_by_their_propensity():
    log = made_log(20_000)
    weighed = wb.Data(table=log, **KEYS, propensity="propensity")
    assert weighed.listed() == pytest.approx(MEANS.mean(0), abs=0.015)
    assert_near(
        run(weighed, wb.FixedMix(probabilities=(0, 1, 0)), runs=100), "reward", 0.25, 0, 0.015
    )
    assert weighed.replace(propensity="none").listed()[1] == pytest.approx(1 / 6, abs=0.015)


def test_segments_that_differ_only_by_luck_carry_no_verdict():
    even = np.full((30, 2), 0.5)
    doubts = [
        wb.Data(table=made_log(3000, seed, even * [0.4, 0.5], even), **LOG).doubt()
        for seed in range(5)
    ]
    assert sum("cannot tell whether its segments" in doubt for doubt in doubts) >= 4
    assert wb.Data(table=made_log(3000), **LOG).doubt() == ""


@pytest.mark.parametrize(
    "agent", [wb.Thompson(per_segment=True), wb.LinUcb(), wb.SquareCb()], ids=lambda one: one.kind
)
def test_replay_gives_what_the_agent_earns_on_the_real_segments(agent):
    real = run(wb.Segments(means=MEANS.tolist(), delay=2), agent, runs=2000, steps=200)
    log = wb.Data(table=made_log(60_000), mode="replay", delay=2, **LOG)
    replay = run(log, agent, runs=500, steps=200)
    assert_near(replay, "reward", real.summary["reward"][0])
    assert record_of(replay.experiment, run=11).reward.mean() == replay.runs["reward"][11]


def test_a_python_agent_is_shown_the_row_that_it_then_learns_from(monkeypatch):
    monkeypatch.setattr(AGENTS, "members", dict(AGENTS.members))

    class Echo(wb.PythonAgent):
        kind = "echo"

        def start(self, arms, horizon, rng):
            self.rng = rng

        def choose(self, t, context):
            return int(self.rng.integers(2))

        def learn(self, arm, reward, context):
            seen.append((reward, *context))

    seen = []
    size = np.arange(400.0) ** 2
    frame = pd.DataFrame({"arm": [0, 1] * 200, "reward": size, "size": size + 0.5})
    frame["kind"] = np.where(size % 3 == 0, "x", "y")
    run(
        wb.Data(table=frame, mode="replay", context=["size", "kind"], **KEYS),
        Echo(),
        runs=9,
        steps=20,
    )
    reward, scaled, is_x, is_y = np.transpose(seen)
    assert len(seen) == 180
    assert scaled == pytest.approx((reward - size.mean()) / size.std())
    assert (is_x == (reward % 3 == 0)).all()
    assert (is_x + is_y == 1).all()


def flowers():
    width = np.arange(60.0) / 10
    kind = np.where(width < 3, "small", "large")
    return pd.DataFrame({"id": range(60), "width": width, "bed": list("abc") * 20, "kind": kind})


def test_classification_pays_the_label_and_standardises_the_rest():
    testbed = wb.Classification(table=flowers(), label="kind")
    names = [feature.name for feature in testbed.context_features()]
    assert names == ["width", "bed: a", "bed: b", "bed: c"]
    assert '"id"' in testbed.notes()[0]
    record = record_of(build(testbed, wb.Random(), steps=400))
    context = record.choosing.context
    assert (record.reward == ((context[:, 0] < 0) == record.arm)).all()
    assert record.regret[-1] == 400 - record.reward.sum()
    assert context[:, 0].std() == pytest.approx(1, abs=0.1)
    assert (context[:, 1:].sum(1) == 1).all()
    assert run(testbed, wb.LinUcb(), runs=20, steps=300).summary["reward"][0] > 0.85


def test_columns_that_cannot_be_a_context_are_named(monkeypatch):
    with pytest.raises(Question, match=r'"a" counts up'):
        wb.Classification(table=flowers().rename(columns={"id": "a"}), label="kind").problem(1)
    with pytest.raises(wb.InputError, match="holds no classes"):
        wb.Classification(table=flowers(), label="width").problem(1)
    named = made_log(2500).assign(name=[f"n{row}" for row in range(2500)], size=np.arange(2500) / 7)
    with pytest.raises(wb.InputError, match=r'2,500 features, past the limit.*leave out "name"'):
        wb.Data(table=named, **LOG | {"context": "name"}).problem(1)
    with pytest.raises(wb.InputError, match=r'leave out "size", which has 2,500 values, or replay'):
        wb.Data(table=named, **LOG | {"context": "size"}).problem(1)
    with pytest.raises(wb.InputError, match="which is the reward column"):
        wb.Data(table=named, **LOG | {"context": "reward"}).problem(1)
    monkeypatch.setattr(limits, "_ALWAYS_FITS", 0)
    monkeypatch.setattr(limits, "available", lambda: 1000)
    with pytest.raises(wb.InputError, match=r"memory.*lower the number of columns or of rows"):
        wb.Data(table=named, **LOG).problem(1)


@pytest.mark.parametrize(
    ("kind", "keys", "columns"),
    [
        (wb.Data, LOG, "arm,reward,propensity,who"),
        (
            wb.Data,
            LOG | {"mode": "replay", "context": ["who", "age"]},
            "arm,reward,propensity,who,age",
        ),
        (wb.Data, LOG | {"mode": "replay", "weight": "times"}, "arm,reward,times,propensity,who"),
        (wb.Classification, {"label": "who", "context": ["age", "arm"]}, "who,age,arm"),
    ],
)
def test_an_export_holds_the_used_columns_and_reruns(tmp_path, kind, keys, columns):
    log = made_log(1500).assign(secret="x", times=2, age=np.linspace(0.001, 1.5, 1500) ** 3)
    log.loc[7, ["age", "who"]] = np.nan
    log.loc[8:30, "who"] = np.nan
    log.loc[9, "reward"] = np.nan
    log.to_csv(tmp_path / "log.csv", index=False, sep=";", decimal=",")
    results = run(kind(file=tmp_path / "log.csv", **keys), wb.LinUcb(), runs=8, steps=60)
    results.save(tmp_path / "out")
    assert (tmp_path / "out/data/log.csv").read_text("utf-8").splitlines()[0] == columns
    again = wb.simulate(wb.load(tmp_path / "out/experiment.toml"))
    assert again.runs["reward"].tolist() == results.runs["reward"].tolist()


def test_an_old_experiment_on_a_file_with_propensities_loads_and_asks(tmp_path):
    made_log(100).rename(columns={"propensity": "pscore"}).to_csv(tmp_path / "log.csv", index=False)
    testbed = 'kind = "data"\nfile = "log.csv"\narm = "arm"\nreward = "reward"'
    (tmp_path / "old.toml").write_text(f'[testbed]\n{testbed}\n[[agents]]\nkind = "ucb"\n')
    experiment = wb.load(tmp_path / "old.toml")
    with pytest.raises(Question, match=r'propensity = "pscore".*propensity = "none"'):
        experiment.ready()
    assert experiment.replace(testbed=experiment.testbed.replace(propensity="none")).ready()


def test_the_shops_log_shows_the_rates_that_it_was_made_with():
    analysis = wb.analyse(wb.load("shop").testbed)
    found = pd.DataFrame(analysis.policies).query("estimator == 'dr'").set_index("policy")
    truths = {"always discount": 0.222, "always points": 0.1905, "learned": 0.289}
    for policy, truth in truths.items():
        assert found.loc[policy, "low"] < truth < found.loc[policy, "high"]
    assert analysis.personalising.startswith("Personalising would have paid")


def test_the_lessons_figures_are_those_of_the_shops_log():
    log = pd.read_csv(EXAMPLES / "synthetic-shop.csv")
    scene = SceneRun(find_lesson("logs").scenes[0])
    assert scene.named("plain") == pytest.approx(log.groupby("offer")["bought"].mean().tolist())
    totals = pd.read_csv(EXAMPLES.parent / "lessons/synthetic-shop-totals.csv")
    assert totals["bought"].tolist() == log.groupby(["customer", "offer"])["bought"].sum().tolist()
