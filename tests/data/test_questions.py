"""One sign raises a question, whose answer gives the right means. A clean file has none."""

import pytest

from tests.data.reading import LOG, answered, lines, means, question, read, refusal, written
from workbench import analyse
from workbench.base.declare import Question

CONVERSIONS = {"arm": "variant", "reward": "conversions"}
RATES = {"A": 0.04, "B": 0.06}
RATINGS = [(1.5, 4), (99, -2.5), (3.5, 99), (-2, 1.5), (1, 3)]
SCORES = [(1, 2), (4, 7), (2, 1), (6, 5), (4.5, 4), (1.5, 2)]
COUNTS = CONVERSIONS | {"trials": "visitors"}
NESTED = (
    "variant,visitors,conversions\nA,900,36\nweb,500,30\napp,400,6\nB,100,6\nweb,70,4\napp,30,2\n"
    "Grand Total,1000,42\n"
)
ASKED = {
    "arms side by side": (
        "day,A visitors,A conversions,B visitors,B conversions\n1,900,30,50,2\n2,100,10,50,4\n",
        {},
        "arm",
        RATES,
    ),
    "arms above their counts": (
        "A,,B,\nvisitors,conversions,visitors,conversions\n900,30,50,2\n100,10,50,4\n",
        {},
        "arm",
        RATES,
    ),
    "an analytics export": (
        '# Test 7\n\nVariant,Users,Conversions,Rate\nA,"12,500",500,4%\nB,"1,050",63,6%\n',
        {},
        "arm",
        RATES,
    ),
    "a pivot table": (
        "Row Labels,Sum of visitors,Sum of conversions\nA,900,36\nB,100,6\nGrand Total,1000,42\n",
        {},
        "arm",
        RATES,
    ),
    "daily counts under unknown names": (
        "Tag,Fassung,Gäste,Ziele\n1,A,900,30\n1,B,50,2\n2,A,100,10\n2,B,50,4\n",
        {"arm": "Fassung", "reward": "Ziele"},
        "trials",
        RATES,
    ),
    "percentages without their sign": (
        "variant,visitors,CTR (%)\nA,900,4.0\nB,100,6.0\n",
        {"arm": "variant", "reward": "CTR (%)"},
        "trials",
        RATES,
    ),
    "a tally of ratings": (
        "arm,reward,count\nA,1,10\nA,5,30\nB,1,30\nB,5,10\n",
        LOG,
        "weight",
        {"A": 4, "B": 2},
    ),
    "means of groups": (
        "arm,n,mean\nA,10,1.5\nA,30,3.5\nB,5,2.5\n",
        {"arm": "arm", "reward": "mean"},
        "weight",
        {"A": 3, "B": 2.5},
    ),
    "a customer's orders add up": (
        "customer,arm,reward\nc1,A,10\nc1,A,10\nc2,A,20\nc3,B,15\nc4,B,15\n",
        LOG,
        "unit",
        {"A": 20, "B": 15},
    ),
    "a counter under an unknown name": (
        lines([("Besuch", "A", "B"), *((n, n % 2, 1) for n in range(6))]),
        {},
        "columns",
        {"A": 0.5, "B": 1},
    ),
    "identifiers under an unknown name": (
        "Ticket,A,B\n731004,1,0\n120877,0,0\n998120,1,1\n450001,1,0\n",
        {},
        "columns",
        {"A": 0.75, "B": 0.25},
    ),
    "a total that is no sum": ("A,B,Total\n1,2,9\n3,2,1\n", {}, "columns", {"A": 2, "B": 2}),
    "statistics beside the table": (
        "A,B,,Mean A,0.5\n1,0,,Mean B,0.25\n0,0,,,\n1,1,,,\n0,0,,,\n",
        {},
        "columns",
        {"A": 0.5, "B": 0.25},
    ),
    "quarters among months": (
        "Month,A,B\nJan,1,2\nFeb,3,1\nMar,2,3\nQ1,6,6\nApr,4,2\nMay,3,3\nJun,5,1\nQ2,12,6\n",
        {},
        "skip_rows",
        {"A": 3, "B": 2},
    ),
    "a mean and a deviation with no label": (
        lines([("A", "B"), *SCORES, (3.17, 3.5), (1.97, 2.26)]),
        {},
        "skip_rows",
        {"A": 19 / 6, "B": 3.5},
    ),
    "extremes above a sum with no label": (
        lines([("A", "B"), *SCORES, (1, 1), (6, 7), (19, 21)]),
        {},
        "skip_rows",
        {"A": 19 / 6, "B": 3.5},
    ),
    "a maximum that looks like a reward, below a sum": (
        lines([("A", "B"), *[(1, 0), (1, 1), (0, 0)] * 4, (8, 4), (1, 1)]),
        {},
        "skip_rows",
        {"A": 2 / 3, "B": 1 / 3},
    ),
    "a subtotal of gains and losses": (
        "A,B\n2.15,-3.02\n-2.48,1.03\n1.01,2.55\n0.68,0.56\n" + "2,1\n0,2\n1,0\n3,-1\n" * 2,
        {},
        "skip_rows",
        {"A": 12.68 / 11, "B": 4.56 / 11},
    ),
    "devices below their arm": (NESTED, COUNTS, "skip_rows", RATES),
    "days below their device and their arm": (
        "variant,visitors,conversions\nA,900,36\nweb,900,36\nMon,500,30\nTue,400,6\n"
        "B,100,6\nweb,70,4\nMon,70,4\napp,30,2\nMon,10,1\nTue,20,1\n",
        COUNTS,
        "skip_rows",
        RATES,
    ),
    "arms below bare headings": (
        "variant,visitors,conversions\nweb,,\nA,500,30\nB,70,4\napp,,\nA,400,6\nB,30,2\n",
        COUNTS,
        "skip_rows",
        RATES,
    ),
    "a count that one of the arms side by side lacks": (
        "day,A visitors,A conversions,B visitors,B conversions\n1,900,36,100,6\n2,50,,50,9\n",
        COUNTS | {"arm": "headings"},
        "skip_rows",
        RATES,
    ),
    "a second table": ("A,B\n1,0\n0,0\n\nB,A\n1,0\n1,0\n", {}, "skip_rows", {"A": 0.5, "B": 0}),
    "codes for arms": (
        "g,y\n0,1.5\n1,2.5\n0,0.5\n1,3.5\n",
        {},
        "arm",
        {"0": 1, "1": 3},
    ),
    "a survey's code": (lines([("A", "B"), *RATINGS]), {}, "missing", {"A": 1, "B": 1.5}),
    "a rounded count": (
        "variant,visitors,conversions\nC,1.2K,36\nA,900,36\nB,100,6\n",
        COUNTS,
        "skip_rows",
        RATES,
    ),
}


@pytest.mark.parametrize("name", ASKED)
def test_asked_once_and_then_right(tmp_path, name):
    content, keys, key, right = ASKED[name]
    assert question(tmp_path, content, **keys).path == (key,)
    assert means(answered(tmp_path, content, **keys)) == pytest.approx(right)


@pytest.mark.parametrize("name", [name for name in ASKED if ASKED[name][2] != "arm"])
def test_the_last_answer_is_not_asked_again(tmp_path, name):
    content, keys, _, _ = ASKED[name]
    assert answered(tmp_path, content, -1, **keys).labels


@pytest.mark.parametrize(
    ("content", "keys", "cause"),
    [
        (",Mon,Tue\nA,1,2\nB,4,5\n", {}, "its columns are times"),
        (",Converted,Not converted\nA,40,960\nB,90,910\n", {}, "successes and failures"),
        ("metric,A,B\nvisitors,9000,1000\nconversions,360,60\n", {}, "different measures"),
        ("price,age,bought\n5,31,0\n9,25,1\n5,58,1\n", {}, 'rewards in column "bought"'),
        ("arm,day,reward\nA,1,5\n,2,6\nB,1,1\n,2,9\n", LOG, "Fill the names down"),
        ("arm,visitors,reward\nA,900,400.5\nB,100,90.2\n", LOG, "may add up many pulls"),
        ("arm,reward\nBasic,3\nPro,5\nMax,8\n", LOG, 'row 4 ("Max") is labelled as a summary'),
    ],
)
def test_no_guess_at_other_shapes(tmp_path, content, keys, cause):
    assert cause in question(tmp_path, content, **keys).reason


@pytest.mark.parametrize(
    ("content", "keys", "right"),
    [
        ("Control,Treatment\n1,0\n0,0\n", {}, {"Control": 0.5, "Treatment": 0}),
        ("Total A,Total B\n1,4\n3,2\n", {}, {"Total A": 2, "Total B": 3}),
        ("A,B\n51000,47001\n62000,18002\n70000,55003\n", {}, {"A": 61000, "B": 40002}),
        ('"A" "B"\n"1" 0.5 0.75\n"2" 1.5 0.25\n', {}, {"A": 1, "B": 0.5}),
        ("# A B\n1.0e+00 2.0e+00\n3.0e+00 1.0e+00\n", {}, {"A": 2, "B": 1.5}),
        ("arm,reward,age\nA,3,41\nA,5,29\nB,2,33\nB,1,64\n", LOG, {"A": 4, "B": 1.5}),
        ("arm,reward,visits\nA,1,3\nA,0,1\nA,0,9\nB,1,2\nB,1,1\n", LOG, {"A": 1 / 3, "B": 1}),
    ],
)
def test_not_asked(tmp_path, content, keys, right):
    assert means(read(tmp_path, content, **keys)) == pytest.approx(right)


def test_the_inner_level_of_a_pivot_table_can_be_the_arms(tmp_path):
    observed = answered(tmp_path, NESTED, 1, **COUNTS)
    assert means(observed) == pytest.approx({"app": 8 / 430, "web": 34 / 570})


@pytest.mark.parametrize("key", ["trials", "failures", "weight"])
def test_none_says_that_a_row_is_one_pull(tmp_path, key):
    content = "variant,visitors,conversions\nA,900,36\nB,100,6\n"
    assert read(tmp_path, content, **CONVERSIONS, **{key: "none"}).means == (36, 6)


def test_the_rows_below_a_subtotal_can_be_kept(tmp_path):
    content = lines([("A", "B"), *SCORES, (19, 21), (5, 7), (8, 0)])
    assert answered(tmp_path, content, 1).means == (4, 3.5)


def test_a_row_of_zeros_is_no_mean_of_rare_sales(tmp_path):
    rows = [("A", "B", "C"), *[(0, 0, 0)] * 200, (90, 80, 70), *[(0, 0, 0)] * 199]
    assert read(tmp_path, lines(rows)).means == pytest.approx((0.225, 0.2, 0.175))


def test_repeated_users_that_change_no_winner_get_a_note(tmp_path):
    observed = read(tmp_path, "user,arm,reward\nu1,A,1\nu1,A,1\nu2,B,0\nu3,B,1\n", **LOG)
    assert observed.notes[0].startswith('1 of 4 rows repeat a "user"')


def test_repeated_users_that_alone_make_a_lead_clear_are_asked_about(tmp_path):
    """3 of 10 against 5 of 10 has z = 0.9; twenty rows of each user make that 4.2."""
    users = [("A", at, int(at < 3)) for at in range(10)]
    users += [("B", 10 + at, int(at < 5)) for at in range(10)]
    rows = [(arm, f"u{user}", reward) for arm, user, reward in users] * 20
    content = lines([("arm", "user", "reward"), *rows])
    with pytest.raises(Question, match='380 of 400 rows repeat a "user"'):
        analyse(written(tmp_path, content), **LOG)
    assert analyse(written(tmp_path, content), unit="user", **LOG).winner is None
    assert read(tmp_path, content, unit="user", **LOG).counts == (10, 10)


def test_rows_that_are_named_go_before_the_header_is_sought(tmp_path):
    assert means(read(tmp_path, "A,B\nx,y\n1,2\n9,9\n", skip_rows=[2, 4])) == {"A": 1, "B": 2}
    assert "has 2 rows" in refusal(tmp_path, "A,B\n1,2\n", skip_rows=[3])


@pytest.mark.parametrize(
    ("row", "keys", "cause"),
    [
        ("A,-1,5", {"reward": "x", "trials": "n"}, 'below 0 in row 3 ("-1")'),
        ("A,1,2.5", {"reward": "x", "trials": "n"}, 'is no count in row 3 ("2.5")'),
        ("A,0.5,9", {"reward": "x", "trials": "n"}, "give it as rate"),
        ("A,-5,9", {"rate": "x", "trials": "n"}, "no share from 0 to 1"),
        ("A,1,-2", {"reward": "x", "weight": "n"}, "weight: is below 0 in row 3"),
    ],
)
def test_counts_that_cannot_be(tmp_path, row, keys, cause):
    assert cause in refusal(tmp_path, f"arm,x,n\nB,1,4\n{row}\n", arm="arm", **keys)
