"""A last row with no label: a statistic of the table, or one more row of it."""

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench.base.declare import Question
from workbench.data.summary_rows.body import Body
from workbench.data.summary_rows.footer import footer

TABLE = pd.DataFrame(np.random.default_rng(0).normal(20, 4, (30, 3)).round(2), columns=[*"ABC"])


def ending_in(table, *statistics):
    return pd.concat([table, table.agg(list(statistics)).round(3)], ignore_index=True)


def footer_of(table):
    body = Body(None, (), np.array(table, float).T)
    return list(footer(body, np.ones(len(table), bool)))


@pytest.mark.parametrize("statistic", ["std", "var", "min", "max", "median"])
def test_a_lone_statistic_is_asked_about(statistic):
    with pytest.raises(Question, match=r"row 32.* is a statistic of the rows above it"):
        wb.Data(table=ending_in(TABLE, statistic)).observed()


def test_two_extremes_are_both_found():
    assert footer_of(ending_in(TABLE, "min", "max")) == [30, 31]


def test_among_coins_only_a_spread_is_a_sign():
    coins = (TABLE > 22).astype(int)
    assert footer_of(ending_in(coins, "std")) == [30]
    assert footer_of(ending_in(coins, "max")) == footer_of(ending_in(coins, "min")) == []


def test_rewards_are_not_taken_for_statistics():
    luck = np.random.default_rng(1)
    for _ in range(100):
        shape = luck.integers(4, 40), luck.integers(2, 5)
        revenue = (luck.random(shape) < 0.3) * luck.choice([9.99, 24.99, 99.99], shape)
        for table in (luck.integers(1, 6, shape), revenue, luck.normal(size=shape).round(1)):
            assert footer_of(table) == []


def test_a_list_of_rows_is_an_answer_and_the_note_names_the_doubtful_ones_that_stay():
    data = wb.Data(table=ending_in(TABLE, "min", "max", "std"), skip_rows=[34])
    assert any("Also in doubt, and kept: row 33." in note for note in data.read_notes())
