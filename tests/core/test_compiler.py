"""The cache of compiled kernels, and the bounds checks."""

import os
import subprocess
import sys

import numpy as np
import pytest

from workbench.kernels import compiler
from workbench.kernels.lanes import RuleError


def rule_from(source, **scope):
    exec(source, scope)
    return scope["kernel"]


def adding(number):
    return rule_from(f"def kernel(a, b): return helper(a) + b\ndef helper(a): return a + {number}")


@pytest.fixture
def translations(tmp_path, monkeypatch):
    """The kernels that had to be compiled, under a cache that starts empty."""
    monkeypatch.setenv("BANDIT_WORKBENCH_CACHE", str(tmp_path / "cache"))
    translate, seen = compiler._translate, []
    monkeypatch.setattr(compiler, "_translate", lambda *a: seen.append(a) or translate(*a))
    return seen


@pytest.mark.parametrize(
    "damage",
    [lambda code: b"", lambda code: code[:-40], lambda code: code[:99] + b"spoilt" + code[105:]],
    ids=["empty", "cut short", "overwritten"],
)
def test_a_kernel_is_compiled_once_and_again_only_if_its_file_is_damaged(
    translations, tmp_path, damage
):
    code = compiler._object_code(adding(1), "one")
    assert (compiler._object_code(adding(1), "one"), len(translations)) == (code, 1)
    (stored,) = (tmp_path / "cache").iterdir()
    stored.write_bytes(damage(stored.read_bytes()))
    assert compiler._object_code(adding(1), "one") == compiler._object_code(adding(1), "one")
    assert len(translations) == 2


def test_kernels_run_without_a_writable_cache(translations, tmp_path):
    (tmp_path / "cache").write_text("a file where the folder should be")
    assert compiler.compiled(adding(40)).run(1, 1) == 42
    assert len(translations) == 1


def test_an_edit_to_a_helper_is_noticed(translations):
    assert [compiler.compiled(adding(n)).run(0, 0) for n in (7, 8, 7)] == [7, 8, 7]
    assert len(translations) == 2


def test_an_edit_to_a_constant_is_noticed_wherever_it_lives(translations):
    source = "def kernel(a, b): return table[1000] + settings.extra"
    table, settings = np.zeros(2000, np.int64), type(sys)("settings")
    for entry, settings.extra in ((1, 10), (2, 10), (2, 20)):
        table[1000] = entry
        rule = rule_from(source, table=table.copy(), settings=settings)
        assert compiler.compiled(rule).run(0, 0) == entry + settings.extra


def test_a_rule_cannot_print(translations):
    with pytest.raises(RuleError, match="cannot raise, print or allocate"):
        compiler.compiled(rule_from("def kernel(a, b):\n    print(a)\n    return 0"))


OVERRUN = """\
import numpy as np
from workbench.kernels.compiler import compiled
from workbench.kernels.lanes import first_lane, lanes
from workbench.kernels.layout import Layout, state

ROWS = Layout((), ("first", "second"))

def kernel(address, arm):
    return int(first_lane(state(ROWS, address, 0, 2, 0).first[lanes(arm)]))

memory = np.arange(4.0).repeat(8)
for arm in (1, 2):
    print(compiled(kernel).run(memory.ctypes.data, arm), flush=True)
"""


@pytest.mark.bounds
def test_the_bounds_pass_really_stops_at_an_arm_past_the_row(tmp_path):
    checked = os.environ | {"NUMBA_BOUNDSCHECK": "1"}
    done = subprocess.run(
        [sys.executable, "-c", OVERRUN], env=checked, cwd=tmp_path, capture_output=True, text=True
    )
    assert done.stdout.split() == ["1"], done.stderr
    assert done.returncode != 0
