"""The analysis of a finished test, against published values and SciPy."""

import html
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import workbench as wb
from tests.core.test_command_line import command, contents  # noqa: F401
from workbench.base.declare import Question
from workbench.stats.largest import chance_largest_beta, chance_largest_normal

# ruff: noqa: F811 (the imported fixture)
approx = pytest.approx
COUNTS = {"arm": "variant", "reward": "conversions", "trials": "visitors"}


def counts(*arms, names="ABCDEFGHIJKL", **more):
    """Each arm is its conversions and its visitors."""
    hits, visitors = zip(*arms, strict=True)
    table = {"variant": list(names[: len(arms)]), "visitors": visitors, "conversions": hits}
    return wb.analyse(pd.DataFrame(table), **COUNTS, **more)


def weekly(rows, **more):
    table = pd.DataFrame(rows, columns=["week", "variant", "visitors", "conversions"])
    return wb.analyse(table, **COUNTS, **more)


def log(arm, reward, **more):
    table = pd.DataFrame({"variant": np.array(list("ABCDE"))[arm], "paid": reward})
    return wb.analyse(table, arm="variant", reward="paid", better="more", **more)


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
    assert analysis.arms["next_share"] == approx([0.05, 0.95], abs=1e-3)


def test_periods_get_the_test_of_cochran_mantel_and_haenszel():
    """Berkeley's admissions of 1973, by department (Bickel, Hammel and O'Connell, 1975).

    Without a correction for continuity, its published χ² is 1.5246.
    """
    men = [(825, 512), (560, 353), (325, 120), (417, 138), (191, 53), (373, 22)]
    women = [(108, 89), (25, 17), (593, 202), (375, 131), (393, 94), (341, 24)]
    rows = [(at, "men", *one) for at, one in enumerate(men)]
    rows += [(at, "women", *one) for at, one in enumerate(women)]
    analysis = weekly(rows, split="scheduled")
    assert stats.chi2.isf(analysis.arms["p_value"][1], 1) == approx(1.5246, abs=1e-4)


def test_a_billion_impressions_with_few_clicks():
    analysis = counts((10, 10**9), (30, 10**9))
    assert analysis.arms["p_value"][1] == approx(stats.chi2.sf(20**2 / 40, 1), rel=1e-5)
    assert analysis.winner == "B"


def test_revenue_is_welchs_test_where_the_smaller_arm_varies_more():
    luck = np.random.default_rng(1)
    paid = [luck.normal(mean, sd, n) for mean, sd, n in ((50, 5, 60), (56, 12, 40), (49, 3, 30))]
    analysis = log(np.repeat([0, 1, 2], [60, 40, 30]), np.concatenate(paid))
    welch = stats.ttest_ind(paid[1], paid[0], equal_var=False)
    expected = (*welch.confidence_interval(), 2 * welch.pvalue)
    assert row(analysis, 1, "lift_low", "lift_high", "p_value") == approx(expected)
    own = stats.ttest_1samp(paid[2], 0).confidence_interval()
    assert row(analysis, 2, "low", "high") == approx(tuple(own))


def test_chances_of_being_best():
    assert chance_largest_beta(np.array([1.0, 2]), np.array([2.0, 1])) == approx(
        [1 / 6, 5 / 6], abs=1e-4
    )
    found = chance_largest_normal(np.array([0, 1.0]), np.array([1e-4, 2]))
    assert found[1] == approx(stats.norm.cdf(0.5), abs=1e-4)
    luck = np.random.default_rng(2)
    for arms in (5, 300):
        trials = luck.integers(50, 2000, arms).astype(float)
        hits = luck.binomial(trials.astype(int), 0.05).astype(float)
        best = luck.beta(1 + hits, 1 + trials - hits, (20_000, arms)).argmax(1)
        assert chance_largest_beta(1 + hits, 1 + trials - hits) == approx(
            np.bincount(best, None, arms) / 20_000, abs=0.01
        )


@pytest.mark.parametrize(
    ("arms", "winner", "headline"),
    [
        ([(400, 10_000), (430, 10_000)], None, "No winner yet"),
        ([(500, 10_000), (400, 10_000)], "A", '"A" wins'),
        ([(400, 10_000), (520, 10_000), (510, 10_000)], None, '"B" beats "A", but'),
        ([(400, 10_000), (600, 10_000), (450, 10_000)], "B", '"B" wins'),
        ([(0, 50), (0, 50)], None, "No winner: too little data"),
        ([(0, 1), (1, 1)], None, "No winner: too little data"),
    ],
)
def test_an_arm_wins_only_if_it_is_clearly_ahead_of_all(arms, winner, headline):
    analysis = counts(*arms, control="A")
    assert (analysis.winner, analysis.verdict.startswith(headline)) == (winner, True)


def test_the_variants_that_beat_the_control_are_listed_best_first():
    arms = (400, 10_000), (510, 10_000), (520, 10_000), (460, 10_000)  # D's own p-value is 0.036
    assert counts(*arms, control="A").beats_control == ["C", "B"]
    assert counts(*arms).beats_control == []
    lone_leader = counts((250, 5000), (310, 5000), *[(250, 5000)] * 8, control="A")
    assert (lone_leader.beats_control, lone_leader.arms["p_value"][1] > 0.05) == (["B"], True)


def test_the_prior_has_the_rate_of_all_variants():
    analysis = counts((0, 30), (20, 1000), split="adaptive", min_share=0)
    failures = 1032 / 21 - 1  # of a Beta with one success and the mean (20 + 1) / (1030 + 2)
    starved, other = stats.beta(1, failures + 30), stats.beta(21, failures + 980)
    chance = other.expect(starved.sf)
    assert analysis.arms["next_share"] == approx([chance, 1 - chance], abs=1e-4)
    with pytest.raises(wb.InputError, match="min_share: must be at most 1/3"):
        counts((1, 9), (1, 9), (1, 9), min_share=0.4)


def test_weekly_counts_and_running_totals_give_the_same_shares():
    weeks = np.array([[(1000, 50), (1000, 60)], [(600, 18), (1400, 60)], [(200, 12), (1800, 140)]])

    def shares(numbers, cumulative):
        rows = [(f"week {9 + at}", "AB"[arm], *numbers[at, arm]) for at, arm in np.ndindex(3, 2)]
        return weekly(rows, split="adaptive", cumulative=cumulative).arms["next_share"]

    assert shares(weeks.cumsum(0), True) == approx(shares(weeks, False))


def test_running_totals_may_be_corrected_but_not_shrink():
    rows = [
        (1, "A", 100, 9),
        (2, "A", 200, 8),
        (1, "B", 100, 0),
        (2, "B", 100, 3),
        (3, "B", 200, 4),
    ]
    analysis = weekly(rows, cumulative=True, split="scheduled")
    assert (list(analysis.arms["n"]), analysis.arms["mean"]) == ([200, 200], approx([0.04, 0.02]))
    with pytest.raises(wb.InputError, match="trials fall in row 7"):
        weekly([*rows, (4, "B", 150, 4)], cumulative=True)


def test_lifts_that_vary_from_day_to_day_get_the_paired_t_test():
    luck = np.random.default_rng(3)
    hits = luck.binomial(100_000, luck.uniform(0.03, 0.05, (20, 2)))
    analysis = weekly([(at, "AB"[arm], 100_000, hits[at, arm]) for at, arm in np.ndindex(20, 2)])
    assert analysis.arms["p_value"][1] == approx(stats.ttest_rel(*hits.T).pvalue)
    assert "vary from period to period" in analysis.notes[0]


def test_an_arm_that_never_met_the_control_is_not_compared():
    analysis = weekly([(1, "A", 900, 20), (1, "B", 900, 90), (2, "C", 900, 300)], split="scheduled")
    assert np.isnan(row(analysis, 2, "lift", "chance_best")).all()
    assert analysis.winner is None
    assert analysis.arms["next_share"].sum() == approx(1)
    assert 'not compared: "C"' in analysis.notes[0]


def test_the_split_is_checked_against_an_even_or_a_given_one():
    arms = (360, 9000), (80, 1000)
    unplanned = counts(*arms)
    assert "is not even" in unplanned.notes[0]
    assert unplanned.winner is None
    assert unplanned.findings.flaw.answers[0].values == {"split": "90, 10"}
    assert (counts(*arms, split="90%, 10%").notes, counts(*arms, split=[9, 1]).winner) == ([], "B")
    assert counts(*arms, split=[0.8, 0.2]).winner is None
    with pytest.raises(wb.InputError, match="split: needs a share above 0 for each of the 2"):
        counts(*arms, split="100")
    with pytest.raises(wb.InputError, match='split: no arm is named "C"'):
        counts(*arms, split={"A": 9, "C": 1})


@pytest.mark.parametrize(
    ("name", "is_plain"),
    [
        *(
            (name, True)
            for name in ("Clicks", "converted", "retention_7", "Revenue (USD)", "is_sale")
        ),
        *((name, False) for name in ("outcome", "churned", "cost per click", "Orders (returned)")),
    ],
)
def test_more_is_better_only_if_the_whole_name_says_so(name, is_plain):
    table = {"variant": list("ABAB"), name: [0, 1, 1, 1]}
    assert open_questions(table, reward=name) == ([] if is_plain else ["better"])


def visits(**columns):
    luck = np.random.default_rng(4)
    arm = np.arange(400) % 2
    made = {name: make(np.arange(400), arm) for name, make in columns.items()}
    return {"variant": np.array(["A", "B"])[arm], "clicks": 1 * (luck.random(400) < 0.3)} | made


def open_questions(table, reward="clicks", **keys):
    try:
        wb.analyse(table, arm="variant", reward=reward, **keys)
    except Question as question:
        return [fault.path[0] for fault in question.faults]
    return []


def stamp(at, _):
    return np.datetime64("2026-03-02T08:00") + 20 * at.astype("timedelta64[m]")


@pytest.mark.parametrize(
    ("columns", "keys", "asked"),
    [
        ({"ip": lambda at, _: [f"10.0.0.{one % 40}" for one in at]}, {}, ["unit"]),
        ({"ip": lambda at, _: [f"10.0.0.{one % 41}" for one in at]}, {}, []),  # in both arms
        ({"page": lambda at, _: [f"page {one % 4}" for one in at]}, {}, []),  # two to an arm
        ({"user": lambda at, _: at.clip(0, 390)}, {}, []),  # few rows repeat one
        ({"store": lambda at, _: at // 50}, {}, []),  # each had both arms
        ({"views": lambda at, _: 5 + at % 7}, {"trials": "views"}, ["unit"]),
        (
            {"views": lambda at, _: 5 + at % 7, "hour": lambda at, _: at // 2},
            {"trials": "views"},
            [],
        ),
        ({"seen": stamp, "week": lambda at, _: at // 200}, {}, ["period"]),
        ({"seen": stamp, "weekday": lambda at, _: at // 200}, {}, []),
    ],
)
def test_the_unit_and_the_period_are_asked_only_where_they_are_in_doubt(columns, keys, asked):
    assert open_questions(visits(**columns), **keys) == asked


def test_timestamps_count_by_their_day_and_units_by_their_name():
    table = visits(seen=stamp, patient_id=lambda at, _: at)
    analysis = wb.analyse(table, arm="variant", reward="clicks", split="scheduled")
    assert analysis.subject.endswith(
        '"clicks" among 400 patients, 2 variants, 2026-03-02 to 2026-03-07'
    )
    assert 'within the 6 periods of "seen"' in " ".join(analysis.facts)


def test_a_user_with_many_rows_counts_once_although_few_rows_repeat():
    rows = [(n, "AB"[n % 2], int(n % 40 < 2)) for n in range(4000)] + [(1, "B", 1)] * 60
    table = pd.DataFrame(rows, columns=["user", "variant", "converted"])
    keys = {"arm": "variant", "reward": "converted"}
    analysis = wb.analyse(table, **keys)
    assert (analysis.winner, list(analysis.arms["mean"])) == (None, approx([0.05, 0.05]))
    assert 'Each "user" is one unit.' in analysis.facts
    assert wb.analyse(table, **keys, unit="none").winner == "B"


@pytest.mark.parametrize(
    ("outcomes", "asked"),
    [
        ([(400, 500, 100), (400, 440, 160)], ["gaps"]),  # B wins only if empty is not 0
        ([(900, 0, 100), (900, 0, 100)], ["gaps"]),  # both would convert everyone
        ([(400, 500, 100), (450, 445, 105)], []),
    ],
)
def test_empty_rewards_are_asked_about_unless_they_look_like_lost_records(outcomes, asked):
    paid = np.concatenate([np.repeat(["1", "0", ""], counts) for counts in outcomes])
    table = pd.DataFrame({"variant": np.repeat(["A", "B"], 1000), "clicks": paid})
    assert open_questions(table) == asked


@pytest.mark.parametrize("word", ["NULL", "NA", "nan", "-", "\\N", "#N/A"])
def test_a_word_for_no_sale_does_not_leave_only_the_buyers(word):
    paid = [word] * 90 + ["30", "31"] * 5 + [word] * 95 + ["40", "41", "42", "43", "44"]
    table = {"variant": ["A"] * 100 + ["B"] * 100, "revenue": paid}
    assert open_questions(table, "revenue") == ["gaps"]
    keys = {"arm": "variant", "reward": "revenue"}
    assert wb.analyse(table, **keys, missing=[word]).arms["mean"] == approx([30.5, 42])
    if word != "#N/A":  # a spreadsheet's error is never taken for 0
        assert wb.analyse(table, **keys, gaps="zero").arms["mean"] == approx([3.05, 2.1])


def test_holes_in_a_table_are_asked_about_but_a_shorter_column_is_not():
    sales = np.random.default_rng(1).normal(30, 5, (2, 300))
    shorter = {"A": sales[0], "B": np.where(np.arange(300) < 50, sales[1], np.nan)}
    assert list(wb.analyse(shorter, better="more").arms["n"]) == [300, 50]
    holed = dict(zip("AB", np.where(sales > 33, sales, np.nan), strict=True))
    with pytest.raises(Question, match="fields between the rewards have no number"):
        wb.analyse(holed, better="more")
    assert wb.analyse(holed, better="more", gaps="skip").arms["mean"].min() > 33


def test_a_unit_belongs_to_its_first_period():
    rows = [(2, "a", "A", 5), (1, "a", "A", 1), (1, "b", "A", 2), (2, "c", "A", 90)]
    rows += [(1, "d", "B", 7), (1, "e", "B", 9)]
    table = pd.DataFrame(rows, columns=["day", "user", "variant", "sales"])
    analysis = wb.analyse(table, arm="variant", reward="sales", unit="user", split="scheduled")
    assert analysis.arms["lift"][1] == approx((7 + 9) / 2 - (6 + 2) / 2)


def test_lifts_are_over_the_control_or_else_the_first_arm():
    arms = (400, 10_000), (500, 10_000)
    assert counts(*arms, control="B").arms["lift"][0] == approx(-0.01)
    assert counts(*arms, names=["banner", "Control"]).arms["lift"][0] == approx(-0.01)
    with pytest.raises(wb.InputError, match='control: no arm is named "Z"'):
        counts(*arms, control="Z")


def test_one_huge_sale_gets_a_note_only_if_the_verdict_hangs_on_it():
    arm = np.arange(4000) % 2
    for lift, is_noted in ((0, False), (-1, True)):
        reward = np.random.default_rng(5).normal(50 + lift * arm, 5)
        reward[1001] = 50_000
        analysis = log(arm, reward)
        assert analysis.winner is None
        note = 'The verdict hangs on one reward, 50,000 in row 1,003: without it, "A" wins.'
        assert analysis.notes == [f"{note} Check that row."] * is_noted


def test_the_report_is_one_file_in_which_names_stay_text(tmp_path):
    names = ["<script>x</script>", '=1+1 & "b"']
    analysis = counts((400, 10_000), (500, 10_000), names=names)
    analysis.save(tmp_path)
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert not any(mark in report for mark in ("<script", "src=", "href="))
    assert all(html.escape(name) in report for name in names)
    drawing = ElementTree.fromstring(report[report.index("<svg") : report.index("</svg>") + 6])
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
    assert early.verdict.endswith("The p-value is 0.00065, above the limit of 0.000052.")
    assert "later look" in early.advice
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
