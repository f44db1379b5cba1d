"""Files laid out as people have them load with no settings beyond the column names."""

import numpy as np
import pytest

from tests.data.reading import LOG, answered, arms, lines, read, refusal, written
from workbench.base.declare import InputError
from workbench.data.proposing.proposal import propose
from workbench.data.tables.origin import File
from workbench.data.tables.table import Reading, Table


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def assert_log(observed, pulled, rewards, labels):
    assert observed.labels == tuple(map(str, labels))
    assert arms(observed) == {str(one): rewards[pulled == one].tolist() for one in labels}
    assert observed.means == pytest.approx([rewards[pulled == one].mean() for one in labels])
    assert observed.notes == ()


def proposal(folder, text):
    table = Table(Reading(File(written(folder, text))))
    return propose(table)


@pytest.mark.parametrize(
    ("mark", "separator", "end"), [("", ",", "\n"), ("\ufeff", ",", "\r\n"), ("", "\t", "\n")]
)
def test_ad_clicks_table(tmp_path, rng, mark, separator, end):
    clicks = (rng.random((10_000, 10)) < np.linspace(0.01, 0.3, 10)).astype(int)
    names = tuple(f"Ad {n}" for n in range(1, 11))
    observed = read(tmp_path, mark + lines([names, *clicks.tolist()], separator, end))
    assert observed.labels == names
    assert observed.means == pytest.approx(clicks.mean(axis=0))
    assert observed.notes == ()


@pytest.mark.parametrize(
    ("name", "stamp"),
    [
        ("time", lambda n: n),
        ("Time (s)", lambda n: n / 4),
        ("timestamp", lambda n: 1_700_000_000 + n // 2),
        ("", lambda n: n),
        ("when", lambda n: f"2024-03-01 10:{n:02}:00"),
        ("Datum", lambda n: f"{n // 10 + 1:02}.03.2024"),
        ("day", lambda n: ["Mon", "Tue"][n % 2]),
    ],
)
def test_a_leading_time_column_is_no_arm(tmp_path, name, stamp):
    rows = [(stamp(n), n % 2, int(n % 4 == 0)) for n in range(40)]
    observed = read(tmp_path, lines([(name, "Ad 1", "Ad 2"), *rows]))
    assert (observed.labels, observed.means) == (("Ad 1", "Ad 2"), (0.5, 0.25))
    assert observed.notes == (f'Columns not taken as arms: "{name or "column 1"}".',)


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("Total", lambda n: n % 2 + 1),
        ("Remarks", lambda n: "checked"),
        ("user_id", lambda n: 99 - n),
    ],
)
def test_a_trailing_column_of_another_sort_is_no_arm(tmp_path, name, cell):
    observed = read(tmp_path, lines([("a", "b", name), *((n % 2, 1, cell(n)) for n in range(20))]))
    assert observed.labels == ("a", "b")
    assert name in observed.notes[0]


def test_ab_log(tmp_path, rng):
    version = rng.choice(["gate_30", "gate_40"], 90_000)
    kept = rng.random((2, 90_000)) < [[0.45], [0.19]]
    rounds = rng.integers(500, size=90_000)
    rows = zip(range(116, 90_116), version, rounds, *np.where(kept, "TRUE", "FALSE"), strict=True)
    text = "userid,version,sum_gamerounds,retention_1,retention_7\n" + lines(rows)
    observed = read(tmp_path, text, arm="version", reward="retention_7")
    assert_log(observed, version, kept[1], ["gate_30", "gate_40"])
    assert proposal(tmp_path, text) == {"arm": "version"}


def test_recommender_log(tmp_path, rng):
    item = rng.integers(34, size=2000)
    click = ((rng.random(2000) < 0.1) & (item % 5 > 0)).astype(int)
    names = ["", "timestamp", "item_id", "click", *(f"user_feature_{n}" for n in range(40))]
    rows = [
        (n, f"2019-11-24 00:00:{n % 60:02}+00:00", item[n], click[n], f"c{n % 3}f", *[0.5] * 39)
        for n in range(2000)
    ]
    observed = read(tmp_path, lines([names, *rows]), arm="item_id", reward="click")
    assert_log(observed, item, click, range(34))
    assert observed.means[0] == 0
    assert proposal(tmp_path, lines([names, *rows])) == {"arm": "item_id", "reward": "click"}


def test_course_log_with_spaces_and_no_header(tmp_path, rng):
    arm, click = rng.integers(1, 11, 500), rng.integers(2, size=500)
    text = lines(np.column_stack([arm, click, rng.integers(50, size=(500, 100))]), " ", " \n")
    assert_log(read(tmp_path, text, arm="1", reward="2"), arm, click, range(1, 11))
    assert proposal(tmp_path, text) == {}
    assert "looks like a log" in refusal(tmp_path, text)


@pytest.mark.parametrize("header_end", ["\n", "\r\n"])
def test_lab_data(tmp_path, rng, header_end):
    choice, outcome = rng.integers(1, 3, 400), rng.choice([-1, 1], 400)
    rows = zip(np.arange(400) // 100, range(400), choice, outcome, strict=True)
    text = f"subjID\ttrial\tchoice\toutcome{header_end}" + lines(rows, "\t")
    observed = read(tmp_path, text, arm="choice", reward="outcome")
    assert_log(observed, choice, outcome, [1, 2])
    assert observed.two_valued
    assert proposal(tmp_path, text) == {"arm": "choice", "reward": "outcome"}


def test_spreadsheet_save(tmp_path):
    table = "Umsatz, März, 2024;;\r\n;;\r\nA;B;C\r\n1,5;2;0,25\r\n;;\r\n\r\n2,5;3,5;1\r\n;;\r\n"
    assert arms(read(tmp_path, table)) == {"A": [1.5, 2.5], "B": [2, 3.5], "C": [0.25, 1]}
    log = "Test, March\n\narm;reward\na;1,5\n;\nb;2,5\na;0,5\n"
    assert arms(read(tmp_path, log, **LOG)) == {"a": [1.5, 0.5], "b": [2.5]}
    assert proposal(tmp_path, log) == LOG


def test_one_mean_a_line_gives_one_arm_a_line(tmp_path):
    observed = read(tmp_path, "0.4\n0.8\n\n0.1\n")
    assert (observed.labels, observed.means) == (("1", "2", "3"), (0.4, 0.8, 0.1))
    assert read(tmp_path, "Mean\n0.4\n0.8\n").means == (0.4, 0.8)
    assert "paste the numbers" in observed.notes[0]
    assert arms(read(tmp_path, "0.4\n0.8\n", columns=["1"])) == {"1": [0.4, 0.8]}
    assert arms(read(tmp_path, "only arm\n0.4\n0.8\n")) == {"only arm": [0.4, 0.8]}


def test_a_table_of_a_thousand_arms(tmp_path, rng):
    table = rng.normal(size=(20, 1000)).round(2)
    observed = read(tmp_path, lines([[f"x{n}" for n in range(1000)], *table.tolist()]))
    assert np.array_equal(np.transpose(observed.rewards), table)


def test_a_long_file_keeps_its_order_and_row_numbers(tmp_path):
    rows = [(n, -n) for n in range(1, 150_001)]
    observed = read(tmp_path, lines([("a", "b"), *rows, (1, "NA")]), columns=["b"])
    assert np.array_equal(observed.rewards[0], -np.arange(1, 150_001))
    assert "row 150,002" in observed.notes[0]


def test_a_log_read_as_a_table_is_refused_with_its_columns_as_the_fix(tmp_path):
    with pytest.raises(InputError, match="looks like a log") as caught:
        read(tmp_path, "age,colour,spent revenue\n30,red,1\n41,blue,0\n25,red,2\n")
    assert caught.value.faults[0].answers[0].values == {"arm": "colour", "reward": "spent revenue"}
    assert "looks like a log" in refusal(tmp_path, "machine,payout\n1,0\n2,1\n1,1\n")


def test_an_answer_gives_numbers_where_names_would_not_find_the_columns(tmp_path):
    observed = answered(tmp_path, ",x,x,cost\na,1,0,5\nb,0,1,5\na,1,1,5\n")
    assert arms(observed) == {"a": [1, 1], "b": [0]}


def test_a_table_gets_no_proposal(tmp_path):
    assert proposal(tmp_path, "Ad 1;Ad 2\n0;1\n1\n") == {}


def test_a_variant_of_something_is_proposed_as_the_arm_unless_another_column_is(tmp_path):
    rows = "a,x,1\nb,y,0\n"
    assert (
        proposal(tmp_path, "checkout_variant,town,converted\n" + rows)["arm"] == "checkout_variant"
    )
    assert proposal(tmp_path, "product_variant,group,converted\n" + rows)["arm"] == "group"
