import math

import pytest

from workbench.base import numerals as n


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (n.numeral(-1234567), "−1,234,567"),
        (n.numeral(-12.3456), "−12.35"),
        (n.numeral(-0.0), "0"),
        (n.numeral(-math.inf), "−∞"),
        (n.numeral(math.nan), "–"),
        (n.formatted(-0.004, ".2f"), "0.00"),
        (n.formatted(0.25, ".0%", sign=True), "+25%"),
        (n.operand(-2), "(−2)"),
        (n.significant(-0.123456, 4), "−0.1235"),
        (n.significant(123456, 4), "123,456"),
        (n.short(-0.5), "-0.5"),
        (n.rough(-1234.5678), "−1,235"),
        (n.rough(0.01234), "0.012"),
        (n.rough(12.34, whole_from=1000), "12.3"),
        (n.tick_label(-2_500_000, 500_000), "−2.5M"),
        (n.tick_label(-0.5, 0.1), "−0.5"),
        (n.plus_minus(-0.001, 0.4), "0.0 ± 0.4"),
        (n.percent(-0.3), "−30%"),
        (n.percent(0.123456, 3, sign=True), "+12.3%"),
        (n.percent_plus_minus(0.61, 0.021), "61.0% ± 2.1"),
        (n.chance_label(0.999), ">99%"),
        (n.chance_text(1), "over 99.9%"),
        (n.positional(-3e-7), "−0.0000003"),
        (n.p_text(0.04996, 0.05), "0.04996"),
        (n.duration(600), "10 min"),
        (n.aligned([-1234.56, 0.01, math.inf]), ["−1,234.6", "0.0", "∞"]),
    ],
)
def test_numbers_are_written_with_a_true_minus_and_no_negative_zero(text, expected):
    assert text == expected
