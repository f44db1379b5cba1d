"""Reading a plain CSV file: seconds, and memory beyond the app's own as a multiple of the file."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import duckdb

MOST_SECONDS = {10**6: 1.0, 10**7: 10.0}
MOST_MEMORY = 4.0
ARM = "['control', 'blue', 'green'][1 + (hash(i) % 3)::INT] AS variant"
CLICK = "(hash(i + 1e9) % 20 = 0)::INT AS converted"
SHAPES = {
    "log of clicks": (f"{ARM}, {CLICK}", {"arm": "variant", "reward": "converted"}),
    "log with users and dates": (
        f"'u' || i AS user_id, DATE '2026-01-01' + (i // 100000)::INT AS date, {ARM}, {CLICK}",
        {"arm": "variant", "reward": "converted"},
    ),
    "log of revenue": (
        f"{ARM}, (hash(i + 1e9) % 100000) / 100 AS revenue",
        {"arm": "variant", "reward": "revenue"},
    ),
    "table of 3 arms": (
        ", ".join(f"(hash(i + {n}e9) % 100000) / 100 AS {name}" for n, name in enumerate("ABC")),
        {},
    ),
}

# A process of its own has a peak of its own. A small file first loads the libraries.
READER = """
import json, sys, threading, time
import psutil
import workbench

small, large, keys = sys.argv[1], sys.argv[2], json.loads(sys.argv[3])
workbench.Data(file=small, **keys).problem(1)
process = psutil.Process()
own = peak = process.memory_info().rss
done = threading.Event()

def watch():
    global peak
    while not done.wait(0.005):
        peak = max(peak, process.memory_info().rss)

threading.Thread(target=watch).start()
began, cpu = time.perf_counter(), time.process_time()
try:
    workbench.Data(file=large, **keys).problem(1)
finally:
    done.set()
print(json.dumps([time.perf_counter() - began, time.process_time() - cpu, peak - own]))
"""


def write(path, columns, rows):
    duckdb.sql(f"SELECT {columns} FROM range({rows}) AS rows(i)").write_csv(str(path))
    return str(path)


def main(sizes=(10**6,)):
    duckdb.execute("SET enable_progress_bar = false")
    print("| File | Rows | MB | Seconds | Target | CPU seconds | Memory, MB | × file | Target |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|--:|")
    for rows in sizes:
        for name, (columns, keys) in SHAPES.items():
            with tempfile.TemporaryDirectory() as folder:
                small = write(Path(folder, "small.csv"), columns, 100)
                large = write(Path(folder, "large.csv"), columns, rows)
                command = [sys.executable, "-c", READER, small, large, json.dumps(keys)]
                seconds, cpu, memory = json.loads(subprocess.check_output(command))
                size = Path(large).stat().st_size
            print(
                f"| {name} | {rows:,} | {size / 1e6:.0f} | {seconds:.2f} | {MOST_SECONDS[rows]:g} "
                f"| {cpu:.2f} | {memory / 1e6:.0f} | {memory / size:.1f} | {MOST_MEMORY:g} |"
            )


def largest():
    main((10**7,))
