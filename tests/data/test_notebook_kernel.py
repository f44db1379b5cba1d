"""DuckDB acts differently in a notebook, so these run in a real kernel."""

import subprocess
import sys
from pathlib import Path

CASES = Path(__file__).parent / "cases"
CELL = """
import sys
sys.modules["ipywidgets"] = None  # as if it were not installed
import workbench as wb
keys = {"arm": "variant", "reward": "revenue"}
wb.analyse(FILE, **keys).save("analysis")
data = wb.Data(file=FILE, **keys)
wb.simulate(wb.Experiment(testbed=data, agents=[wb.RoundRobin()], runs=2, steps=4)).save("run")
"""
NOTEBOOK = """
import sys
from jupyter_client.manager import run_kernel
with run_kernel() as kernel:
    reply = kernel.execute_interactive(sys.argv[1], timeout=300)
sys.exit(reply["content"]["status"] != "ok")
"""


def test_reading_and_saving_without_ipywidgets(tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path))  # or the user's own kernel might start
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    cell = CELL.replace("FILE", repr(str(CASES / "long-text.parquet")))
    subprocess.run([sys.executable, "-c", NOTEBOOK, cell], cwd=tmp_path, check=True)
    assert (tmp_path / "run" / "summary.csv").read_text("utf-8").count("\n") == 2
    assert list((tmp_path / "analysis").glob("*.csv"))
