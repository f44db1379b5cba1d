"""Formula agents: the arithmetic, the refusals, and text that is not arithmetic at all."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

import workbench as wb
from tests.core.helpers import assert_near, build, det, played, run
from workbench.agents.expression import Expression, rule_from
from workbench.base.expressions.syntax import DEEPEST

QUICK = settings(derandomize=True, database=None, deadline=None, max_examples=300)


def test_the_default_formula_is_ucb():
    results = run(wb.Gaussian(), wb.Ucb(), wb.Formula(), runs=200, steps=300)
    np.testing.assert_array_equal(results.outcomes[0].scores, results.outcomes[1].scores)


def test_every_variable_and_function_when_compiled():
    index = (
        "min(q, 1, a) ** 3 + max(variance, 0.1) ** 0.3 * exp(-t / horizon) + abs(k - n) / sqrt(n)"
    )
    agent = wb.Formula(index=index, constants={"a": 0.5}, step_size=0.5)
    record = played(wb.Gaussian(means=[-1, 1]), agent, 50)
    q, n, variance = (vars(record.choosing)[name][2:] for name in ("q", "n", "variance"))
    bonus = np.maximum(variance, 0.1) ** 0.3 * np.exp(-record.step[2:, None] / 50)
    expected = np.minimum(q, 0.5) ** 3 + bonus + abs(2 - n) / np.sqrt(n)
    np.testing.assert_allclose(record.choosing.score[2:], expected)
    last = record.arm[-1]
    assert record.learned.variance[-1, last] == pytest.approx(
        record.reward[record.arm == last].var()
    )


def test_each_draw_is_fresh_for_each_arm_and_step():
    agent = wb.Formula(index="normal() - normal() + uniform()")
    scores = played(det(0, 0), agent, 10_000).choosing.score[2:]
    assert scores.mean() == pytest.approx(0.5, abs=0.05)
    np.testing.assert_allclose(np.cov(scores.T), np.eye(2) * (2 + 1 / 12), atol=0.12)
    assert_near(run(det(0, 1), agent, runs=200), "optimal", 0.5)


def test_a_constant_can_be_swept():
    swept = run(wb.Gaussian(), wb.Formula(constants={"c": wb.Sweep([0.5, 1])}), runs=20).summary
    assert list(swept["c"]) == [0.5, 1]
    assert swept["regret"][1] == run(wb.Gaussian(), wb.Ucb(c=1), runs=20).summary["regret"]


def test_nan_stops_the_run_and_names_step_and_arm():
    agent = wb.Formula(index="sqrt(q)", constants={})
    with pytest.raises(wb.InputError, match=r"at step [234] of run 1, the index of arm 2 is not a"):
        run(det(1, -1, 1), agent)


@pytest.mark.parametrize(
    ("index", "message"),
    [
        ("", "is empty"),
        ("q +", "invalid syntax"),
        ("q + (n", "never closed"),
        ("q ^ 2", "write a power as **"),
        ("q + ln(t)", 'did you mean "log"'),
        ("q + varience", 'did you mean "variance"? (at character 5)'),
        ("q + sqrt", "needs brackets"),
        ("sqrt(q, n)", "takes one argument"),
        ("min(q)", "takes two or more"),
        ("normal(1)", "takes no argument"),
        ("q # note", "not arithmetic"),
        ("q if n else 0", "not arithmetic"),
        ("q in n", "not arithmetic"),
        ("q.real", "not arithmetic"),
        ("q % 2", "not arithmetic"),
        ("True", "not arithmetic"),
        ("'text'", "not arithmetic"),
        ("sqrt(*q)", "not arithmetic"),
        ("open('file')", 'unknown function "open"'),
        ("1e999", "too large"),
        ("-" * (DEEPEST + 1) + "q", "nested"),
        ("min(" * 7 + "q" + (",1" * 31 + ")") * 7, "nested"),
        ("q" + "+1" * 300, "longer than 500"),
    ],
    ids=lambda value: value[:20],
)
def test_refusals(index, message):
    with pytest.raises(wb.InputError) as refusal:
        wb.Formula(index=index)
    assert message in str(refusal.value)
    assert refusal.value.faults[0].path == ("index",)


@pytest.mark.parametrize("name", ["q", "sqrt", "lambda", "two words", ""])
def test_names_that_a_constant_cannot_have(name):
    with pytest.raises(wb.InputError, match="cannot name a constant"):
        wb.Formula(index="q", constants={name: 1})


@pytest.mark.parametrize("name", ["α", "µ", "ϵ"])
def test_a_constant_may_be_a_greek_letter_from_any_keyboard(name, tmp_path):
    experiment = build(det(1), wb.Formula(index=f"q + {name}", constants={name: 1}))
    wb.save(experiment, tmp_path / "greek.toml")
    assert wb.load(tmp_path / "greek.toml") == experiment


TOKENS = [
    *"qntkc12.+-*/(),^ e_[]'\\é",
    "**",
    "sqrt(",
    "min(",
    "log(",
    "normal()",
    " if ",
    "lambda ",
]


@QUICK
@given(st.lists(st.sampled_from(TOKENS), max_size=12).map("".join) | st.text(max_size=20))
def test_any_text_is_refused_cleanly_or_becomes_a_rule(text):
    try:
        expression = wb.Formula(index=text).expression()
    except wb.InputError as refusal:
        outcome = refusal.faults[0].path
    else:
        outcome = (rule_from(expression.code).__name__,)
    assert outcome == ("index",)


def _compound(inner):
    return st.one_of(
        st.builds("({} {} {})".format, inner, st.sampled_from("+-*/"), inner),
        st.builds("({} ** {})".format, inner, st.sampled_from(["2", "0.5", "3", "-1", "0", "q"])),
        st.builds("{}({})".format, st.sampled_from(["sqrt", "abs", "log", "-"]), inner),
        st.builds("sqrt({} * {} / (n * {}))".format, inner, inner, inner),
        st.builds("({} / sqrt(n))".format, inner),
        st.builds("{}({}, {})".format, st.sampled_from(["min", "max"]), inner, inner),
    )


@QUICK
@given(st.recursive(st.sampled_from(["q", "n", "t", "c"]), _compound, max_leaves=5))
def test_a_formula_means_what_numpy_takes_it_to_mean(text):
    q, n = np.array([-1.3, 0.37, 2.9]), np.array([1.0, 5.0, 11.0])
    s = SimpleNamespace(q=[q], n=[n], doubt=[n**-0.5], constants=[1.7])
    names = {"q": q, "n": n, "t": np.float64(23), "c": np.float64(1.7)}
    names |= {"sqrt": np.sqrt, "log": np.log, "min": np.minimum, "max": np.maximum}
    try:
        with np.errstate(divide="raise", over="raise", invalid="ignore"):
            expected = eval(text, names) + 0 * q
    except FloatingPointError:
        reject()  # libraries differ on the roots and powers of an infinity
    with np.errstate(all="ignore"):
        found = rule_from(Expression(text, ("c",)).code)(s, 0, 23, None)
    np.testing.assert_allclose(found + 0 * q, expected, 1e-9, 1e-12)
