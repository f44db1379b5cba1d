"""Times the product: python -m tests.benchmarks [SECTION ...]

The window's sections need a display; on a server, put xvfb-run in front.
"""

import subprocess
import sys

from tests.benchmarks import deciding, engine, processes, reading, research

SECTIONS = {
    "baselines": engine.against_baselines,
    "hard": engine.hard_cases,
    "catalogue": engine.catalogue,
    "tables": engine.tables,
    "stopping": deciding.rules,
    "planner": deciding.plans,
    "research": research.main,
    "scaling": engine.scaling,
    "files": engine.files,
    "reading": reading.main,
    "vectors": engine.vectorisation,
    "commands": processes.commands,
    "launch": processes.launch,
    "window": lambda: subprocess.run([sys.executable, "-m", "tests.benchmarks.window"], check=True),
    "stage": lambda: subprocess.run([sys.executable, "-m", "tests.benchmarks.stage"], check=True),
    "large": processes.large,
}

for name in sys.argv[1:] or SECTIONS:
    print(f"\n## {name}", flush=True)
    SECTIONS[name]()
    sys.stdout.flush()
