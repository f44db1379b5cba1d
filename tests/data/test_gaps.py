"""Empty and shortened rewards in a log."""

import pytest

from tests.data.reading import LOG, lines, means, question, read

# A has the larger orders, but both earn 10 for each visitor.
ORDERS = lines([("arm", "reward"), *[("A", 30), ("A", ""), ("A", ""), ("B", 20), ("B", "")] * 20])


def test_many_empty_rewards_and_no_zero_are_asked_about(tmp_path):
    zero, skip = (answer.values for answer in question(tmp_path, ORDERS, **LOG).answers)
    assert means(read(tmp_path, ORDERS, **LOG, **zero)) == pytest.approx({"A": 10, "B": 10})
    assert means(read(tmp_path, ORDERS, **LOG, **skip)) == {"A": 30, "B": 20}


def test_empty_rewards_beside_zeros_are_left_out_unasked(tmp_path):
    assert means(read(tmp_path, ORDERS + "C,0\n", **LOG)) == {"A": 30, "B": 20, "C": 0}


def test_a_shortened_reward_is_not_dropped_unasked(tmp_path):
    fault = question(tmp_path, "arm,reward\nA,900\nB,1.2K\nA,700\nB,100\n", **LOG)
    assert 'row 3 ("1.2K")' in fault.reason
