"""The cache of compiled kernels, and the bounds checks."""

import os
import subprocess
import sys

import numpy as np
import pytest

from workbench.base.background import Supervisor, supervised_by
from workbench.kernels import cache, compiler, machine
from workbench.kernels.fingerprint import fingerprint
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
    emit, seen = machine.object_code, []
    monkeypatch.setattr(machine, "object_code", lambda *given: seen.append(given) or emit(*given))
    return seen


def in_a_new_process(rule):
    """What a launch would find: the cache, and no kernel that is loaded already."""
    found = fingerprint(rule)
    return compiler._object_code(rule, found, cache.symbol_for(found.digest))


@pytest.mark.parametrize(
    "damage",
    [lambda code: b"", lambda code: code[:-40], lambda code: code[:99] + b"spoilt" + code[105:]],
    ids=["empty", "cut short", "overwritten"],
)
def test_a_kernel_is_compiled_once_and_again_only_if_its_file_is_damaged(
    translations, tmp_path, damage
):
    code = in_a_new_process(adding(1))
    assert (in_a_new_process(adding(1)), len(translations)) == (code, 1)
    (stored,) = (tmp_path / "cache").iterdir()
    stored.write_bytes(damage(stored.read_bytes()))
    assert in_a_new_process(adding(1)) == in_a_new_process(adding(1))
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


EDITS = {
    "njit helper": "@numba.njit\ndef h(): return {}\ndef kernel(a, b): return h()",
    "njit constant": "K = {}\n@numba.njit('int64()')\ndef h(): return K\n"
    "def kernel(a, b): return h()",
    "enum": "class E(enum.IntEnum): A = {}\ndef kernel(a, b): return E.A + 0",
    "array in a tuple": "T = (np.zeros(2000, int), 1)\nT[0][900] = {}\n"
    "def kernel(a, b): return T[0][900 + a]",
    "named tuple": "P = collections.namedtuple('P', 'x y')(0, {})\ndef kernel(a, b): return P.y",
    "default": "def h(x={}): return x\ndef kernel(a, b): return h()",
    "nested module": "m = type(np)('m')\nm.inner = type(np)('inner')\nm.inner.k = {}\n"
    "def kernel(a, b): return m.inner.k",
    "module passed on": "m = type(np)('m')\nm.k = {}\ndef h(given): return given.k\n"
    "def kernel(a, b): return h(m)",
    "overload": "def h(): pass\n@numba.extending.overload(h)\ndef _(): return lambda: {}\n"
    "def kernel(a, b): return h()",
}


@pytest.mark.parametrize("source", EDITS.values(), ids=EDITS)
def test_edited_code_never_gets_the_old_machine_code(translations, source):
    for number in (31, 32):
        rule = rule_from("import collections, enum, numba, numpy as np\n" + source.format(number))
        assert compiler.compiled(rule).run(0, 0) == number


def test_what_a_notebook_redefines_is_used_by_the_rule_that_it_defined_earlier(translations):
    rule = rule_from("def kernel(a, b): return outer()\ndef outer(): return inner() + K")
    for cell, expected in [
        ("K = 100\ndef inner(): return 1", 101),
        ("def inner(): return 2", 102),
        ("K = 200", 202),
    ]:
        exec(cell, rule.__globals__)
        assert compiler.compiled(rule).run(0, 0) == expected


@pytest.mark.parametrize(
    "source",
    [
        EDITS["overload"].format(5),
        "T = np.full(200_000, 5)\ndef kernel(a, b): return T[a]",
    ],
    ids=["unreadable", "known by address"],
)
def test_code_that_holds_for_one_process_is_compiled_once_and_not_stored(
    translations, tmp_path, source
):
    rule = rule_from("import numba, numpy as np\n" + source)
    assert [compiler.compiled(rule).run(0, 0) for _ in range(2)] == [5, 5]
    assert len(translations) == 1
    assert not list(tmp_path.glob("cache/*"))


def test_another_numba_has_another_cache(monkeypatch):
    before = cache.toolchain()
    monkeypatch.setattr("importlib.metadata.version", lambda name: "0.1")
    assert cache.toolchain.__wrapped__() != before


def test_an_edit_in_any_folder_of_the_compiler_gives_another_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "__file__", str(tmp_path / "cache.py"))
    before = cache.toolchain.__wrapped__()
    (tmp_path / "inner").mkdir()
    (tmp_path / "inner" / "passes.py").write_text("pass")
    assert cache.toolchain.__wrapped__() != before


def test_the_thread_that_waits_for_the_compiler_is_told(translations):
    heard = []
    listener = Supervisor()
    listener.show_notice = heard.append
    with supervised_by(listener):
        compiler.compiled(adding(50))
        compiler.compiled(adding(50))
    assert [notice[:9] for notice in heard] == ["Compiling", ""]


SMALL_STACK = """\
import threading
from workbench.kernels.compiler import compiled
from workbench.kernels.lanes import first_lane, lanes
from workbench.kernels.maths import exp

def kernel(a, b):
    return int(first_lane(exp(lanes(a))))

threading.stack_size(128 << 10)
thread = threading.Thread(target=lambda: print(compiled(kernel).run(3, 0)))
thread.start()
thread.join()
"""


def test_a_thread_with_a_small_stack_can_compile_even_with_the_jit_disabled(tmp_path):
    settings = os.environ | {"NUMBA_DISABLE_JIT": "1", "BANDIT_WORKBENCH_CACHE": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, "-c", SMALL_STACK], env=settings, capture_output=True, text=True
    )
    assert done.stdout.split() == ["20"], done.stderr


def test_a_rule_cannot_print(translations):
    with pytest.raises(RuleError, match="cannot raise, print or allocate"):
        compiler.compiled(rule_from("def kernel(a, b):\n    print(a)\n    return 0"))


OVERRUN = """\
import numpy as np
from workbench.kernels.compiler import compiled
from workbench.kernels.lanes import first_lane, lanes
from workbench.kernels.layout import Layout
from workbench.kernels.memory import state

ROWS = Layout((), ("first", "second"))

def kernel(address, arm):
    return int(first_lane(state(ROWS, address, 0, 2, 0, 0, 0, 0, 0).first[lanes(arm)]))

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


SCATTERED_MEMORY = """
import mmap
import workbench as wb
from workbench.kernels import machine

def pages(count):
    return [mmap.mmap(-1, mmap.PAGESIZE) for _ in range(count)]

def load(code, symbol, usual=machine.load, kept=[]):
    # Single free pages, which hold constants but no code, and 3 GB with no room beside them.
    before = pages(9000)
    kept += [before, mmap.mmap(-1, 3 << 30, mmap.MAP_PRIVATE, prot=0), pages(1000)]
    for page in before[-200:-100:2]:
        page.close()
    return usual(code, symbol)

machine.load = load
testbed = wb.Gaussian(means=[0, 1], sd=0)
experiment = wb.Experiment(testbed=testbed, agents=[wb.Ucb(c=0)], runs=1, steps=5)
print(wb.simulate(experiment).summary["regret"][0])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it relies on where Linux maps memory")
def test_a_kernel_may_land_far_from_its_constants():
    assert float(subprocess.check_output([sys.executable, "-c", SCATTERED_MEMORY])) == 1


WHILE_NUMBA_LOADS = """
import sys, time
from concurrent.futures import ThreadPoolExecutor
from workbench.engine.forced import force_pull
from workbench.kernels.fingerprint import fingerprint

alone = fingerprint(force_pull).digest
loading = ThreadPoolExecutor().submit(__import__, "numba")
while "numba" not in sys.modules:
    time.sleep(0.001)
assert fingerprint(force_pull).digest == alone
loading.result()
"""


def test_a_kernel_can_be_looked_up_while_another_thread_starts_the_compiler():
    subprocess.run([sys.executable, "-c", WHILE_NUMBA_LOADS], check=True, timeout=120)
