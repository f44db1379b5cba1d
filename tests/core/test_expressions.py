"""One text has one value, whether it is a formula, a schedule or a part of a lesson."""

from types import SimpleNamespace

import numpy as np
import pytest

from workbench.agents.expression import Expression as Index
from workbench.agents.expression import rule_from
from workbench.agents.schedules import FORMULA, values_over
from workbench.agents.typed_schedules import program
from workbench.base.declare import InputError
from workbench.features.lessons.expression import LessonExpression as InLesson

T = np.arange(1.0, 14)
# The sides take negative values, zero, fractions, whole numbers and NaN.
SIDES = ["((t - 5) / 2)", "(9 - t)", "log(t - 3)", "2", "0.5", "4"]
FORMS = [
    *(f"{{}} {sign} {{}}" for sign in ["+", "-", "*", "/", "**", "<", "<=", ">", ">=", "==", "!="]),
    *(f"{name}({{}}) + {{}}" for name in ["sqrt", "log", "exp", "abs", "-", "+"]),
    "min({}, {})",
    "max({}, {})",
    "where({}, {}, 7)",
]
NUMPY = {"sqrt": np.sqrt, "log": np.log, "exp": np.exp, "min": np.minimum, "max": np.maximum}


def in_each_place(text):
    yield InLesson(text, 1, ["t"]).numbers(SimpleNamespace(named=lambda name: T))
    yield rule_from(Index(text, ()).code)(None, 0, T, None)
    yield values_over((FORMULA, *program(text, 1, 1)), T)


@pytest.mark.parametrize("form", FORMS)
@np.errstate(all="ignore")
def test_every_operation_means_what_it_does_in_numpy(form):
    for text in (form.format(left, right) for left in SIDES for right in SIDES):
        expected = np.broadcast_to(eval(text, NUMPY | {"where": np.where, "t": T}), T.shape)
        # Libraries differ on the powers of an infinity, which the logarithm is at step 3.
        steps = T != 3 if "**" in text else T > 0
        for found in in_each_place(text):
            found = np.broadcast_to(found, T.shape)
            np.testing.assert_allclose(found[steps], expected[steps], 1e-12, 1e-15, err_msg=text)


def test_a_chain_of_comparisons_needs_each_to_hold():
    for found in in_each_place("2 < t <= 4"):
        assert T[found == 1].tolist() == [3, 4]


@pytest.mark.parametrize("text", ["min(0,5, 1/t)", "max(t,1,000)", "sum([1,200, 1,500])"])
def test_a_comma_that_may_be_part_of_a_number_is_refused(text):
    with pytest.raises(InputError, match="write numbers without commas"):
        InLesson(text, 1, ["t"])


def test_commas_need_no_spaces():
    for found in in_each_place("max(0, min(1,5/t,2))"):
        np.testing.assert_allclose(found, np.minimum(1, 5 / T))
