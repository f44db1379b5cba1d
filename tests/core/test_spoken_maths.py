"""Formulas in words, as a person would read them aloud."""

import pytest

from workbench.base.spoken_maths import spoken

READINGS = {
    r"\varepsilon = \text{0.4}": "epsilon equals 0.4",
    r"ε \le \Delta^2": "epsilon is at most capital delta squared",
    r"q_*(a) \approx Q_t(a)": "q star of a is about Q sub t of a",
    r"A_t = \argmax_a Q(a)": "A sub t equals arg max over a of Q of a",
    r"\sum_{i=1}^{n} R_i": "the sum from i equals 1 to n of R sub i",
    r"Q \leftarrow Q + \alpha \, [R - Q]": (
        "Q becomes Q plus alpha open bracket R minus Q close bracket"
    ),
    r"c \sqrt{\frac{\ln t}{N(a)}} + 1": (
        "c the square root of the fraction log t, over N of a, end of fraction, end of root, plus 1"
    ),
    r"e^{-2 u} < \frac{1}{2}": "e to the power minus 2 u, end of power, is less than 1 over 2",
    r"\hat{\theta} \to \infty": "theta hat tends to infinity",
    r"\begin{array}{rl} a & = 1 \\ & = b \end{array}": "a equals 1; equals b",
    "x^": "x^",
}


@pytest.mark.parametrize("latex", READINGS)
def test_a_formula_is_read_in_words(latex):
    assert spoken(latex) == READINGS[latex]
