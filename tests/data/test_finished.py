"""The analysis of a finished test, against published values and SciPy."""

import html
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from workbench.agents.largest import chance_largest_normal
from workbench.analysis.allocation import chance_best_rate, minimum_share

import workbench as wb
from tests.core.test_command_line import command, contents  # noqa: F401
from tests.data.test_evidence import week
from workbench.analysis.finished.findings import find
from workbench.analysis.finished.words import verdict
from workbench.datafiles.observed import Pulls

# ruff: noqa: F811 (the imported fixture)
approx = pytest.approx
COUNTS = {"arm": "variant", "reward": "conversions", "trials": "visitors"}
WEEKS = [(1, "A", 9000, 270), (1, "B", 1000, 20), (2, "A", 1000, 100), (2, "B", 9000, 810)]


def counts(*arms, names="ABCDEFGHIJKL", **more):
    """Each arm is its conversions and its visitors."""
    hits, visitors = zip(*arms, strict=True)
    table = {"variant": list(names[: len(arms)]), "visitors": visitors, "conversions": hits}
    return wb.analyse(pd.DataFrame(table), **COUNTS, **more)


def log(arm, reward, **more):
    table = pd.DataFrame({"variant": np.array(list("ABCDE"))[arm], "paid": reward})
    return wb.analyse(table, arm="variant", reward="paid", **more)


def row(analysis, arm, *columns):
    return tuple(analysis.arms[name][arm] for name in columns)


def test_four_against_five_percent():
    analysis = counts((400, 10_000), (500, 10_000))
    assert row(analysis, 1, "lift", "lift_low", "lift_high") == approx(
        (0.01, 0.0043, 0.0157), abs=5e-5
    )
    assert analysis.arms["p_value"][1] == approx(0.00065, abs=6e-6)
    wilson = stats.binomtest(400, 10_000).proportion_ci(method="wilson")
    assert row(analysis, 0, "n", "mean", "low", "high") == approx((10_000, 0.04, *wilson))
    assert (analysis.winner, analysis.notes) == ("B", [])
    assert analysis.arms["next_share"] == approx([minimum_share(2), 1 - minimum_share(2)], abs=1e-3)


@pytest.mark.parametrize(
    ("variant", "control", "interval"),
    [
        ((56, 70), (48, 80), (0.0524, 0.3339)),
        ((9, 10), (3, 10), (0.1705, 0.8090)),
        ((5, 56), (0, 29), (-0.0381, 0.1926)),
        ((0, 10), (0, 20), (-0.1611, 0.2775)),
        ((10, 10), (0, 20), (0.6791, 1.0)),
    ],
)
def test_small_counts_get_the_intervals_of_newcombe_1998(variant, control, interval):
    analysis = counts(control, variant)
    assert row(analysis, 1, "lift_low", "lift_high") == approx(interval, abs=1e-4)
    table = [[hits, visitors - hits] for hits, visitors in (variant, control)]
    assert analysis.arms["p_value"][1] == approx(stats.fisher_exact(table).pvalue)


def test_a_billion_impressions_with_few_clicks():
    analysis = counts((10, 10**9), (30, 10**9))
    assert analysis.arms["p_value"][1] == approx(stats.binomtest(10, 40).pvalue)
    assert analysis.winner == "B"


def test_revenue_is_welchs_test_allowing_for_the_variants():
    luck = np.random.default_rng(1)
    paid = [luck.normal(mean, sd, n) for mean, sd, n in ((50, 5, 40), (56, 12, 60), (49, 3, 30))]
    analysis = log(np.repeat([0, 1, 2], [40, 60, 30]), np.concatenate(paid))
    welch = stats.ttest_ind(paid[1], paid[0], equal_var=False)
    expected = (*welch.confidence_interval(), 2 * welch.pvalue)
    assert row(analysis, 1, "lift_low", "lift_high", "p_value") == approx(expected)
    own = stats.ttest_1samp(paid[2], 0).confidence_interval()
    assert row(analysis, 2, "low", "high") == approx(tuple(own))


def test_chances_of_being_best():
    assert chance_best_rate(np.array([0.0, 1]), np.ones(2)) == approx([1 / 6, 5 / 6], abs=1e-4)
    found = chance_largest_normal(np.array([0, 1.0]), np.array([1e-4, 2]))
    assert found[1] == approx(stats.norm.cdf(0.5), abs=1e-4)
    luck = np.random.default_rng(2)
    for arms in (5, 300):
        trials = luck.integers(50, 2000, arms).astype(float)
        hits = luck.binomial(trials.astype(int), 0.05).astype(float)
        best = luck.beta(1 + hits, 1 + trials - hits, (20_000, arms)).argmax(1)
        assert chance_best_rate(hits, trials) == approx(
            np.bincount(best, None, arms) / 20_000, abs=0.01
        )


@pytest.mark.parametrize(
    ("arms", "winner", "headline"),
    [
        ([(400, 10_000), (430, 10_000)], None, "No winner yet"),
        ([(500, 10_000), (400, 10_000)], "A", '"A" wins'),
        ([(400, 10_000), (520, 10_000), (510, 10_000)], None, '"B" beats "A", but'),
        ([(400, 10_000), (600, 10_000), (450, 10_000)], "B", '"B" wins'),
        ([(0, 50), (0, 50)], None, "No winner yet"),
        ([(0, 1), (1, 1)], None, "No winner yet"),
    ],
)
def test_an_arm_wins_only_if_it_is_clearly_ahead_of_all(arms, winner, headline):
    analysis = counts(*arms)
    assert (analysis.winner, analysis.verdict.startswith(headline)) == (winner, True)


def shifting(luck):
    """Equal arms, while the traffic goes to B and the rates triple."""
    later = np.linspace(0, 1, 3000)
    return (luck.random(3000) < 0.1 + 0.8 * later).astype(int), luck.random(
        3000
    ) < 0.05 + 0.1 * later


@pytest.mark.parametrize(
    "equal_arms",
    [
        lambda luck: (luck.integers(2, size=2000), luck.random(2000) < 0.005),
        lambda luck: (luck.integers(5, size=2000), luck.random(2000) < 0.5),
        lambda luck: (
            1 * (luck.random(900) < 0.1),
            (luck.random(900) < 0.04) * luck.lognormal(3, 1, 900),
        ),
        shifting,
    ],
    ids=["rare", "five", "sales", "shifting"],
)
def test_equal_arms_get_a_winner_one_time_in_twenty_at_most(equal_arms):
    luck = np.random.default_rng(3)
    wins = 0
    for _ in range(80):
        arm, reward = equal_arms(luck)
        pulls = Pulls(tuple("ABCDE"[: arm.max() + 1]), arm, 1.0 * reward, None, np.arange(len(arm)))
        wins += verdict(find(pulls, None, None, None)).winner is not None
    assert wins <= stats.binom.ppf(0.99, 80, 0.05)


def test_a_log_whose_traffic_moved_is_compared_within_periods():
    luck = np.random.default_rng(4)
    rows = np.vstack([week(luck, (9000, 270), (1000, 20)), week(luck, (1000, 100), (9000, 810))])
    by_week = pd.DataFrame(WEEKS, columns=["week", "variant", "visitors", "conversions"])
    by_arm = by_week.sort_values("variant")
    for analysis in (
        log(*rows.T),
        wb.analyse(by_week, **COUNTS),
        wb.analyse(by_arm, **COUNTS, period="week"),
    ):
        assert analysis.arms["mean"] == approx([0.037, 0.083])
        assert analysis.arms["lift"][1] == approx(-0.01, abs=0.001)
        assert analysis.winner != "B"
        assert analysis.arms["chance_best"][0] > 0.9
        assert "Traffic and rates moved together" in analysis.notes[0]
    parts = [rate * (1 - rate) / n for _, _, n, hits in WEEKS for rate in [hits / n]]
    assert analysis.arms["lift_high"][1] == approx(-0.01 + 1.96 * np.sqrt(sum(parts)) / 2, abs=1e-4)


def test_an_arm_that_never_met_the_control_is_not_compared():
    rows = [(1, "A", 900, 20), (1, "B", 900, 90), (2, "C", 900, 300)]
    table = pd.DataFrame(rows, columns=["week", "variant", "visitors", "conversions"])
    analysis = wb.analyse(table, **COUNTS, period="week")
    assert np.isnan(row(analysis, 2, "lift", "chance_best")).all()
    assert analysis.winner is None
    assert analysis.arms["next_share"].sum() == approx(1)
    assert 'not compared: "C"' in analysis.report().replace("&quot;", '"')


def test_the_split_is_checked_against_an_even_or_a_given_one():
    arms = (360, 9000), (80, 1000)
    unplanned = counts(*arms)
    assert "is not even" in unplanned.notes[0]
    assert unplanned.winner is None
    assert unplanned.arms["next_share"] == approx([0.5, 0.5])
    assert (counts(*arms, split="90%, 10%").notes, counts(*arms, split=[9, 1]).winner) == ([], "B")
    assert counts(*arms, split=[0.8, 0.2]).winner is None
    with pytest.raises(wb.InputError, match="split: needs a share above 0 for each of the 2"):
        counts(*arms, split="100")


def test_the_control_is_the_first_arm_unless_one_is_named():
    arms = (400, 10_000), (500, 10_000)
    assert counts(*arms, control="B").arms["lift"][0] == approx(-0.01)
    assert counts(*arms, names=["banner", "Control"]).arms["lift"][0] == approx(-0.01)
    with pytest.raises(wb.InputError, match='control: no arm is named "Z"'):
        counts(*arms, control="Z")


def test_one_huge_sale_names_no_winner():
    reward = np.random.default_rng(5).normal(50, 5, 4000)
    reward[1001] = 50_000
    analysis = log(np.arange(4000) % 2, reward)
    assert analysis.winner is None
    assert "50,000 in row 1,003" in analysis.verdict
    assert np.isnan(analysis.arms["chance_best"]).all()


def test_the_report_is_one_file_in_which_names_stay_text(tmp_path):
    names = ["<script>x</script>", '=1+1 & "b"']
    analysis = counts((400, 10_000), (500, 10_000), names=names)
    analysis.save(tmp_path)
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert not any(mark in report for mark in ("<script", "src=", "href="))
    assert all(html.escape(name) in report for name in names)
    drawing = ElementTree.fromstring(analysis.chart().svg())
    assert len(drawing.findall("{*}circle")) == 3  # two rates and a lift
    assert "'=1+1" in (tmp_path / "arms.csv").read_text()


def test_the_command_asks_in_its_own_options_and_replaces_only_by_force(command):
    Path("t.csv").write_text("variant,visitors,conversions\nA,10000,400\nB,10000,500\n")
    line = "analyse t.csv --arm variant --reward conversions --out out"
    status, _, errors = command(line)
    assert (status, "--trials visitors" in errors, Path("out").exists()) == (2, True, False)
    status, printed, _ = command(f"{line} --trials visitors")
    assert (status, '"B" wins' in printed) == (0, True)
    header = (
        "arm,n,mean,low,high,lift,lift_low,lift_high,p_value,chance_best,next_share\nA,10000,0.04,"
    )
    assert Path("out/arms.csv").read_text().startswith(header)
    assert "--force" in command(f"{line} --trials visitors --control B")[2]
    assert command(f"{line} --trials visitors --control B --force")[0] == 0
    assert command("run study.toml --out out")[0] == 0
    assert {"arms.csv", "report.html", "summary.csv"} <= set(contents("out"))


def test_the_command_says_which_option_an_answer_replaces(command):
    Path("t.csv").write_text("variant,visitors,ctr\nA,900,0.04\nB,100,0.06\n")
    _, _, errors = command("analyse t.csv --arm variant --reward ctr")
    assert "--rate ctr --trials visitors without --reward" in errors


def test_noise_gets_no_verdict_anywhere(command):
    luck = np.random.default_rng(6)
    table = {"ad": luck.integers(34, size=10_000), "click": 1 * (luck.permutation(10_000) < 46)}
    data = wb.Data(table=pd.DataFrame(table), arm="ad", reward="click")
    wb.save(wb.Experiment(testbed=data, agents=[wb.Oracle(), wb.Random()], runs=20), "noise.toml")
    status, printed, _ = command("run noise.toml --out out")
    assert (status, printed.count("cannot tell its arms apart")) == (0, 1)
    assert "least regret" not in printed
    assert "cannot tell its arms apart" in Path("out/summary-notes.txt").read_text()
    assert pd.read_csv("out/comparisons.csv")["verdict"].isna().all()
    assert wb.analyse(data).winner is None
    results = wb.simulate(wb.Experiment(testbed=data, agents=[wb.Oracle()], runs=2))
    results.save("frame")
    assert wb.load("frame/experiment.toml").testbed.listed() == data.listed()


def test_a_winner_needs_the_given_p_value():
    arms = (400, 10_000), (500, 10_000)  # z = 3.412, so p = 0.000645
    early = counts(*arms, alpha=0.000052)
    assert early.winner is None
    assert early.verdict.endswith("The p-value, 0.000645, is above the limit of 0.000052.")
    assert "later look" in early.wording.advice
    assert "needs 0.000052 or less" in early.report()
    later = counts(*arms, alpha=0.0042)
    assert (later.winner, "within the limit of 0.0042" in later.verdict) == ("B", True)
    assert row(early, 1, "lift_low", "lift_high") == row(counts(*arms), 1, "lift_low", "lift_high")
    assert wb.analyse(early.data).winner is None
    assert wb.analyse(early.data, alpha=0.05).winner == "B"


def test_a_lenient_limit_is_followed_too():
    arms = (400, 10_000), (450, 10_000)  # p = 0.08
    assert [counts(*arms, alpha=alpha).winner for alpha in (0.05, 0.1)] == [None, "B"]


@pytest.mark.parametrize("alpha", [0, 5, "strict"])
def test_an_impossible_limit_is_refused(alpha):
    with pytest.raises(wb.InputError, match="alpha"):
        counts((400, 10_000), (500, 10_000), alpha=alpha)


def test_the_command_takes_the_limit(command):
    Path("t.csv").write_text("variant,visitors,sales\nA,10000,400\nB,10000,500\n")
    line = "analyse t.csv --arm variant --reward sales --trials visitors --alpha 0.000052"
    status, printed, _ = command(line)
    assert (status, "No winner yet" in printed) == (0, True)
