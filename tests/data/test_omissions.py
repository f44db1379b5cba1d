"""What is left out is named and counted, and never taken for 0."""

import pytest

from tests.data.reading import LOG, answered, arms, lines, read


@pytest.mark.parametrize(
    "cell", ["", "NA", "NaN", "inf", "-inf", "#DIV/0!", "about 3", "1_0", "0x10", "1.2.3", "--1"]
)
def test_an_unusable_reward(tmp_path, cell):
    observed = read(tmp_path, f"arm,reward\na,{cell}\na,4\nb,2\n", **LOG)
    assert arms(observed) == {"a": [4], "b": [2]}
    shown = f'"{cell}"' if cell else "empty"
    assert observed.notes == (f"1 row has no usable reward and is left out: row 2 ({shown}).",)


def test_row_numbers_are_those_that_a_spreadsheet_shows(tmp_path):
    text = '\nTitle\n\narm,reward,note\na,1,"two\n\nlines"\n\n\nb,NA,\nb,1,\nb\n'
    assert read(tmp_path, text, **LOG).notes[0].endswith('row 8 ("NA"), 10 (empty).')


def test_many_rows_are_counted_and_the_first_are_named(tmp_path):
    (note,) = read(tmp_path, "arm,reward\na,1\n" + "a,NA\n" * 1200, **LOG).notes
    assert note.startswith("1,200 rows have no usable reward and are left out: row 3 ")
    assert note.endswith('12 ("NA") and 1,190 more.')


def test_a_row_with_no_arm_and_an_arm_with_no_reward(tmp_path):
    observed = read(tmp_path, "arm,reward\na,1\n,5\nb,NA\n", **LOG)
    assert arms(observed) == {"a": [1]}
    assert observed.notes == (
        "1 row has no arm and is left out: row 3 (empty).",
        '1 row has no usable reward and is left out: row 4 ("NA").',
        'Arms with no usable reward are left out: "b".',
    )


def test_a_table_loses_the_cell_but_a_replay_loses_the_row(tmp_path):
    text = "a,b\n1,NA\n2,3\n,inf\n4,5\n"
    resampled, replayed = read(tmp_path, text), read(tmp_path, text, mode="replay")
    assert arms(resampled) == {"a": [1, 2, 4], "b": [3, 5]}
    assert arms(replayed) == {"a": [2, 4], "b": [3, 5]}
    for observed in (resampled, replayed):
        assert observed.notes[0].startswith("2 rows have no usable reward")
        assert observed.notes[0].endswith('row 2 ("NA"), 4 (empty).')


def test_columns_of_unequal_length(tmp_path):
    observed = read(tmp_path, "a,b,c\n1,2,3\n" + "1,,\n" * 9)
    assert arms(observed) == {"a": [1] * 10, "b": [2], "c": [3]}


@pytest.mark.parametrize("units", ["EUR,EUR", "kg,m", "-,-"])
def test_a_row_of_units_is_not_the_header(tmp_path, units):
    observed = read(tmp_path, f"a,b\n{units}\n1,2\n3,4\n5,6\n")
    assert arms(observed) == {"a": [1, 3, 5], "b": [2, 4, 6]}
    assert "row 2 " in observed.notes[0]


def test_a_header_repeated_by_joining_files(tmp_path):
    observed = read(tmp_path, "arm,reward\na,1\n" * 2, **LOG)
    assert arms(observed) == {"a": [1, 1]}
    assert 'row 3 ("reward")' in observed.notes[0]


def test_totals_below_the_data(tmp_path):
    table = read(tmp_path, "day,a,b\n1,1,0\n2,1,1\n3,1,2\nTotal,3,3\nAverage:,1,1\n")
    assert arms(table) == {"a": [1, 1, 1], "b": [0, 1, 2]}
    assert table.notes[1].startswith('Rows 5 ("Total"), 6 ("Average:") sum up')
    log = read(tmp_path, "reward,arm\n1,a\n2,b\n3,TOTAL\n", **LOG)
    assert arms(log) == {"a": [1], "b": [2]}


CLICKS = [(1, 0), (1, 1), (0, 0), (1, 0), (1, 1), (1, 0)]


@pytest.mark.parametrize(
    "foot", [[(5, 2)], [(5, "")], [(), (5, 2)], [(5, 2), (0.83, 0.33), (6, 6)]]
)
def test_a_sum_with_no_label_is_asked_about(tmp_path, foot):
    observed = answered(tmp_path, lines([("a", "b"), *CLICKS, *foot]))
    assert observed.means == (5 / 6, 2 / 6)


def test_a_sum_of_rounded_numbers(tmp_path):
    observed = answered(tmp_path, "a,b\n" + "3.33,-6.67\n" * 9 + "30.00,-60.00\n")
    assert arms(observed) == {"a": [3.33] * 9, "b": [-6.67] * 9}


def test_a_sum_in_another_language_is_not_an_arm(tmp_path):
    observed = read(tmp_path, "arm,reward\n" + "a,1\nb,2\n" * 3 + "Totaal,9\n", **LOG)
    assert arms(observed) == {"a": [1, 1, 1], "b": [2, 2, 2]}


@pytest.mark.parametrize(
    "rows",
    [
        [(1, 1), (2, 3), (3, 4)],
        [*CLICKS, (5, 1)],
        [(1, 0), (-1, 0), (1, 0), (-1, 0), (1, 0), (1, 0)],
        [(0, 0)] * 8 + [(1, 0), (1, 0)],
    ],
    ids=["few terms", "one column only", "a usual reward", "rare clicks"],
)
def test_a_sum_by_chance_is_data(tmp_path, rows):
    observed = read(tmp_path, lines([("a", "b"), *rows]))
    assert arms(observed) == {"a": [a for a, _ in rows], "b": [b for _, b in rows]}


def test_a_best_mean_may_be_the_sum_of_the_others(tmp_path):
    means = (0.1,) * 9 + (0.9,)
    assert read(tmp_path, lines(zip(means))).means == means
    assert read(tmp_path, lines([("arm", "reward"), *enumerate(means)]), **LOG).means == means


def test_a_known_arm_may_pay_the_sum_of_the_earlier_pulls(tmp_path):
    observed = read(tmp_path, "arm,reward\n" + "a,10\nb,0\n" * 5 + "b,50\n", **LOG)
    assert arms(observed) == {"a": [10] * 5, "b": [0] * 5 + [50]}


def test_an_arm_may_be_called_average(tmp_path):
    observed = read(tmp_path, "arm,reward\naverage,1\ngood,2\naverage,3\n", **LOG)
    assert arms(observed) == {"average": [1, 3], "good": [2]}
