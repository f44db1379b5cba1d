"""Large logs, from the command line: seconds and peak memory of an analysis and of a replay."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import duckdb
import psutil

from tests.benchmarks.reading import write

CLICK = "(hash(i + 1e9) % 50 = 0)::INT AS click"


def _arms(count):
    return f"hash(i) % {count} AS item, {1 / count}::DOUBLE AS propensity, {CLICK}"


def _texts(*sizes):
    return {f"c{at}": f"'v' || hash(i + {at + 2}e9) % {size}" for at, size in enumerate(sizes)}


# Rows, arms, context columns, the agent of the replay, and the target in seconds for each.
SHAPES = {
    "1,000 segments": (10**7, 10, _texts(1000), 'kind = "thompson"\nper_segment = true', 90),
    "80 items, hashed users": (10**6, 80, _texts(4, 6, 10, 10), 'kind = "thompson"', 20),
    "500 features of text": (10**6, 4, _texts(*[50] * 10), 'kind = "ucb"', 30),
    "500 features of numbers": (
        20_000,
        4,
        {f"c{at}": f"(hash(i + {at + 2}e9) % 1000) / 100" for at in range(500)},
        'kind = "ucb"',
        30,
    ),
}


def _measured(*arguments):
    began = time.perf_counter()
    command = [sys.executable, "-m", "workbench", *arguments]
    process = psutil.Popen(command, stdout=subprocess.DEVNULL)
    peak = cpu = 0
    while process.poll() is None:
        peak = max(peak, process.memory_info().rss)
        cpu = sum(process.cpu_times()[:2])
        time.sleep(0.02)
    assert process.returncode == 0
    return f"{time.perf_counter() - began:.1f} | {cpu:.1f} | {peak / 1e6:.0f}"


def main(names=("80 items, hashed users",)):
    duckdb.execute("SET enable_progress_bar = false")
    print("| Log | Rows | Task | Seconds | CPU seconds | Memory, MB | Target, seconds |")
    print("|---|--:|---|--:|--:|--:|--:|")
    for name in names:
        rows, arms, context, agent, target = SHAPES[name]
        with tempfile.TemporaryDirectory() as folder:
            columns = [_arms(arms), *(f"{made} AS {title}" for title, made in context.items())]
            log = write(Path(folder, "log.csv"), ", ".join(columns), rows)
            experiment = Path(folder, "replay.toml")
            experiment.write_text(
                f'runs = 200\nsteps = {min(rows // arms // 2, 10_000)}\n[testbed]\nkind = "data"\n'
                f'file = "log.csv"\narm = "item"\nreward = "click"\npropensity = "propensity"\n'
                f'mode = "replay"\ncontext = {list(context)}\n[[agents]]\n{agent}\n'
            )
            roles = ["--arm", "item", "--reward", "click", "--propensity", "propensity"]
            tasks = {
                "analyse": ["analyse", log, *roles, "--context", ",".join(context)],
                "replay, 200 runs": ["run", str(experiment)],
            }
            for task, arguments in tasks.items():
                print(f"| {name} | {rows:,} | {task} | {_measured(*arguments)} | {target} |")


def largest():
    main(SHAPES)
