"""Which stored code a processor gets, and what is deleted from the cache."""

import ctypes
import os

import pytest

from workbench.base import folders
from workbench.kernels import cache, machine, processors
from workbench.kernels.lanes import first_lane, lanes
from workbench.kernels.maths import exp, log
from workbench.kernels.processors import Processor
from workbench.kernels.translate import translate

# What LLVM reports of real processors, cut down to the features that matter here.
SSE = "+cx16,+popcnt,+sahf,+sse3,+sse4.1,+sse4.2,+ssse3"
AVX2 = f"{SSE},+avx,+avx2,+bmi,+bmi2,+f16c,+fma,-fma4,+lzcnt,+movbe,+xsave"
AVX512 = f"{AVX2},+avx512bw,+avx512cd,+avx512dq,+avx512f,+avx512vl"
WINDOWS = "x86_64-pc-windows-msvc"


def pretend(monkeypatch, triple, name, features):
    monkeypatch.setattr("llvmlite.binding.get_process_triple", lambda: triple)
    monkeypatch.setattr(processors, "host", lambda: Processor(name, features))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("BANDIT_WORKBENCH_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.mark.parametrize(
    ("triple", "name", "features", "expected"),
    [
        (WINDOWS, "znver4", AVX512, b"x86-64-v4"),
        (WINDOWS, "alderlake", f"{AVX2},-avx512f", b"x86-64-v3"),
        (WINDOWS, "tremont", f"{SSE},-avx,-fma,-fma4", b"x86-64-v2"),
        (WINDOWS, "bdver2", f"{SSE},+avx,-avx2,+fma,+fma4", None),  # v2 would round differently
        ("arm64-apple-darwin25.1.0", "apple-m4", "", b"apple-m1"),
        ("aarch64-unknown-linux-gnu", "neoverse-n1", "+neon", None),
    ],
)
def test_a_processor_gets_the_fastest_shipped_code_that_gives_its_own_results(
    tmp_path, monkeypatch, triple, name, features, expected
):
    pretend(monkeypatch, triple, name, features)
    monkeypatch.setattr(folders, "RESOURCES", tmp_path)
    monkeypatch.setenv("BANDIT_WORKBENCH_CACHE", str(tmp_path / "kernels"))
    cache.write("kernel_a", {level: level.name.encode() for level in processors.levels()})
    monkeypatch.setenv("BANDIT_WORKBENCH_CACHE", str(tmp_path / "empty"))
    assert (cache.read("kernel_a"), cache.lacks("kernel_a")) == (expected, not expected)
    cache.write("kernel_a", {processors.host(): b"own"})
    assert cache.read("kernel_a") == b"own"


def test_another_computer_with_the_same_home_does_not_get_this_processors_code(folder, monkeypatch):
    pretend(monkeypatch, WINDOWS, "skylake", AVX2)
    cache.write("kernel_a", {processors.host(): b"code"})
    pretend(monkeypatch, WINDOWS, "skylake", SSE)  # as in a virtual machine
    assert cache.read("kernel_a") is None


def test_an_update_of_macos_keeps_the_cache(monkeypatch):
    keys = []
    for triple in ("arm64-apple-darwin24.6.0", "arm64-apple-darwin25.0.0", WINDOWS):
        pretend(monkeypatch, triple, "any", "")
        keys.append(cache.toolchain.__wrapped__())
    assert keys[0] == keys[1] != keys[2]


def test_every_usable_level_gives_the_same_bits():
    def kernel(a, b):
        return int(first_lane(log(exp(lanes(a) / 7.0) + b)) * 2.0**52)

    answers = set()
    for number, processor in enumerate(processors.usable()):
        symbol = f"same_bits_{number}"
        code = machine.object_code(translate(kernel, symbol).module, processor)
        run = ctypes.CFUNCTYPE(*[ctypes.c_int64] * 3)(machine.load(code, symbol))
        answers.add(tuple(run(a, 3) for a in range(200)))
    (bits,) = answers
    assert bits[0] / 2**52 == pytest.approx(1.3862943611198906)  # the logarithm of 4


def test_the_kernels_used_longest_ago_make_room_and_other_files_stay(folder, monkeypatch):
    monkeypatch.setattr(cache, "MOST_BYTES", 3500)
    folder.mkdir()
    others = [folder / "kernel_of_an_older_version.o", folder / "notes.o"]
    for path in others:
        path.write_bytes(bytes(400))
    for symbol in ("kernel_a", "kernel_b", "kernel_c"):
        cache.write(symbol, {processors.host(): bytes(1000)})
    for day, path in enumerate([*others, *sorted(folder.glob("kernel_?.*"))]):
        os.utime(path, (day * 86400, day * 86400))
    cache.read("kernel_a")
    cache.write("kernel_d", {processors.host(): bytes(1000)})
    kept = [name for name in "abcd" if cache.read(f"kernel_{name}")]
    assert (kept, [path.exists() for path in others]) == (["a", "c", "d"], [False, True])
