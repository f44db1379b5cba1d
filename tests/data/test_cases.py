"""Small files on which a wrong winner was once named. Each is read right, or asked about."""

from pathlib import Path

import pytest

from workbench.base.declare import InputError, Question
from workbench.data.proposing.proposal import propose
from workbench.data.tables.origin import File
from workbench.data.tables.table import Reading, Table
from workbench.testbeds.data import Data

CASES = Path(__file__).parent / "cases"
CONVERSIONS = {"arm": "variant", "reward": "conversions"}
CONVERTED = {"arm": "variant", "reward": "converted"}
REWARD = {"arm": "variant", "reward": "reward"}


def case(name, **keys):
    return Data(file=CASES / f"{name}.csv", **keys)


def means(testbed):
    return dict(zip(testbed.arm_names(), testbed.first_means(), strict=True))


def proposal(name):
    table = Table(Reading(File(CASES / f"{name}.csv")))
    return propose(table)


HEADLINES = {"First title": 0.01, "Second title": 0.02, "Third title": 0.035}
DAILY = {"A": 0.05, "B": 41 / 1010}
RIGHT = [
    ("totals", CONVERSIONS | {"trials": "visitors"}, {"A": 0.04, "B": 0.06}),
    ("totals", CONVERSIONS | {"trials": "none"}, {"A": 360, "B": 60}),
    ("headlines", {"arm": "headline", "reward": "clicks", "trials": "impressions"}, HEADLINES),
    ("daily-rates", {"arm": "variant", "rate": "conversion_rate", "trials": "visitors"}, DAILY),
    ("frequency", CONVERTED | {"weight": "count"}, {"A": 0.04, "B": 0.09}),
    ("frequency", CONVERTED | {"weight": "none"}, {"A": 0.5, "B": 0.5}),
    ("repeat-users", CONVERTED | {"unit": "user_id"}, {"A": 1 / 3, "B": 2 / 4}),
    ("repeat-users", CONVERTED | {"unit": "none"}, {"A": 4 / 6, "B": 2 / 4}),
    ("unrated-99", {"columns": [2, 3, 4], "missing": [99]}, {"2": 5.05, "3": -3, "4": 1}),
    ("ragged", {}, {"A": 0.625, "B": 2 / 3}),
    ("comment", {}, {"A": 2 / 3, "B": 2 / 3}),
    ("total-on-top", {}, {"A": 5.5, "B": 11}),
    ("subtotals", {}, {"A": 11, "B": 5}),
    ("year", {}, {"A": 2, "B": 5 / 3}),
    ("total-column", {}, {"A": 2, "B": 5 / 3}),
    ("large-sale", {"skip_rows": "none"}, {"A": 230 / 9, "B": 64 / 6}),
]


@pytest.mark.parametrize(("name", "keys", "right"), RIGHT)
def test_read_right(name, keys, right):
    assert means(case(name, **keys)) == pytest.approx(right)


@pytest.mark.parametrize(("name", "keys", "right"), RIGHT)
def test_an_extract_gives_the_same_numbers_unasked(tmp_path, name, keys, right):
    original = case(name, **keys)
    original.source().write_extract(tmp_path / "extract.csv")
    copy = original.source().reading_extract(tmp_path / "extract.csv")
    assert means(copy) == means(original)
    for key, value in original.constants().items():
        assert copy.constants()[key] == pytest.approx(value, abs=0, rel=0)


@pytest.mark.parametrize(
    ("name", "keys", "key", "right"),
    [
        ("totals", CONVERSIONS, "trials", {"A": 0.04, "B": 0.06}),
        ("headlines", {}, "arm", HEADLINES),
        ("daily-rates", {"arm": "variant", "reward": "conversion_rate"}, "trials", DAILY),
        ("frequency", CONVERTED, "weight", {"A": 0.04, "B": 0.09}),
        ("repeat-users", CONVERTED, "unit", {"A": 1 / 3, "B": 2 / 4}),
        ("mean-and-sd", {}, "skip_rows", {"A": 101, "B": 99.2}),
        ("numbered-log", {}, "arm", {"0": 0.5, "1": 0.5, "2": 1}),
        ("thousands", REWARD, "decimal", {"A": 1125, "B": 910}),
    ],
)
def test_asked_and_right_after_the_first_answer(name, keys, key, right):
    with pytest.raises(Question, match=f"^{key}: .* Answer with .*{key} = ") as caught:
        case(name, **keys).observed()
    answer = caught.value.faults[0].answers[0]
    assert means(case(name, **keys | answer.values)) == pytest.approx(right)


def test_a_large_sale_that_equals_the_sum_above_it_is_asked_about():
    with pytest.raises(Question, match=r"row 8 .* is the sum"):
        case("large-sale").observed()


def test_impossible_counts_are_refused_by_row():
    with pytest.raises(InputError, match=r'more successes than trials in row 2 \("1"\), 3 '):
        case("impossible", **CONVERSIONS, trials="visitors").observed()


@pytest.mark.parametrize("name", ["free-trial", "late-arm"])
def test_three_arms(name):
    assert case(name).arm_count() == 3


def test_proposals_follow_names():
    assert proposal("totals") == CONVERSIONS | {"trials": "visitors"}
    assert proposal("first-number") == {"arm": "Offer", "reward": "Sales"}
    assert proposal("unrated-99") == {}


def test_encodings():
    assert "if labels look wrong, set encoding" in case("windows-1250", **REWARD).notes()[0]
    named = case("windows-1250", **REWARD, encoding="windows-1250")
    assert named.arm_names() == ("Červená", "Žlutá łąka")
    assert "if labels look wrong, set encoding" in case("shift-jis", **REWARD).notes()[0]
    labels = case("shift-jis", **REWARD, encoding="shift-jis").arm_names()
    assert set(labels) == {"赤いボタン", "青いボタン"}
    with pytest.raises(Question, match=r"^encoding: row 2 "):
        case("mixed-encodings", **REWARD).observed()
