"""Times the product: python -m tests.benchmarks [SECTION ...]

The window's sections need a display; on a server, put xvfb-run in front. To compare with an
earlier release, set BANDIT_WORKBENCH_RELEASE to a checkout of it. The slow sections run only when
they are named.
"""

import subprocess
import sys
import time

USUAL = {
    "baselines": "engine.against_baselines",
    "release": "engine.against_release",
    "bernoulli": "engine.bernoulli",
    "stopping": "deciding.rules",
    "commands": "processes.commands",
    "launch": "launching.launches",
    "first-launch": "launching.first_launch",
    "adding": "launching.adding_agents",
    "window": "window.frames",
    "stalls": "stalls.main",
    "interfaces": "interfaces.main",
    "stage": "stage.main",
    "plots": "plots.main",
    "map": "policy_map.main",
    "catalogue": "engine.catalogue",
    "contexts": "contexts.main",
    "arm-features": "arm_features.main",
    "worlds": "worlds.main",
    "tables": "engine.tables",
    "planner": "deciding.plans",
    "research": "research.main",
    "cores": "cores.main",
    "scaling": "engine.scaling",
    "files": "engine.files",
    "reading": "reading.main",
    "logs": "logs.main",
    "learner": "learning.against_river",
    "fitting": "learning.fitting",
}
SLOW = {
    "hard": "engine.hard_cases",
    "shapes": "engine.catalogue_at_every_shape",
    "vectors": "engine.vectorisation",
    "memory": "window.memory",
    "large-files": "reading.largest",
    "large-logs": "logs.largest",
    "likeness": "learning.verdicts",
    "large": "processes.large",
    "homework": "homework.main",
}


def run(name):
    """In a process of its own, so that no section's threads or memory weigh on the next."""
    print(f"\n## {name}", flush=True)
    module, function = (USUAL | SLOW)[name].split(".")
    code = f"from tests.benchmarks.{module} import {function}; {function}()"
    began = time.perf_counter()
    status = subprocess.run([sys.executable, "-u", "-c", code], check=False).returncode
    print(f"({'FAILED after ' if status else ''}{time.perf_counter() - began:.0f} s)", flush=True)
    return status


names = sys.argv[1:] or list(USUAL)
if unknown := [name for name in names if name not in USUAL | SLOW]:
    sys.exit(f"no section is called {unknown[0]}; there are {', '.join(USUAL | SLOW)}")
if failed := [name for name in names if run(name)]:
    sys.exit(f"failed: {', '.join(failed)}")
