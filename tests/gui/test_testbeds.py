"""Several testbeds, typed sweeps, users' testbeds and the benchmark, in the window."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage

import workbench as wb
from tests.docs.test_docs import ROOT, blocks
from tests.gui.driving import choose, click, dialog, enter, pixels, run_to_end, settle, until
from tests.gui.test_print import centimetres_of, texts_of
from workbench.base.declare import InputError
from workbench.base.folders import RESOURCES
from workbench.gui.dialogs.picture import PictureDialog
from workbench.gui.files.filing import opened
from workbench.gui.forms.typed import read, shown
from workbench.widgets import prompts


def small(window):
    window.document.update({("runs",): 8, ("steps",): 30}, "shrink")
    settle(window)


def panel_titles(window):
    return [panel.title for panel in window.docks.views["regret"].figure.panels]


def test_an_agent_may_share_its_name_with_a_heading(window):
    agents = [wb.Ucb(name="Testbed"), wb.Greedy()]
    testbeds = [wb.Gaussian(), wb.Bernoulli()]
    window.document.load(wb.Experiment(testbeds=testbeds, agents=agents, runs=8).to_data())
    run_to_end(window)
    ranks = window.leaderboard.by_testbed
    until(lambda: ranks.rowCount() == 3)
    assert ranks.as_table().headings == ["Testbed", "Testbed", "greedy"]


def test_testbeds_are_added_named_compared_watched_and_removed(window, tmp_path):
    small(window)
    panel = window.testbed
    assert "name" not in panel.form.fields
    click(panel.add)
    settle(window)
    choose(panel.kind, "Bernoulli")
    enter(panel.form.fields["name"].entry, "coins")
    enter(panel.form.fields["means"].entry, "0.2, 0.7")
    run_to_end(window)
    assert window.workspaces.current == "compare"
    assert panel_titles(window) == ["Gaussian", "coins"]
    ranks = window.leaderboard.by_testbed
    until(lambda: ranks.rowCount() == 3)
    expected = wb.simulate(window.document.value).ranks()
    assert [ranks.item(1, at).text() for at in range(4)] == expected.rows[1]

    window.workspaces.go_to("watch")
    run_to_end(window)
    assert window.transport.snapshot.watch.cell.testbed.means == (0.2, 0.7)
    enter(panel.form.fields["means"].entry, "0.2, 0.9")
    settle(window)
    assert window.workspaces.current == "watch"
    assert window.transport.snapshot.watch.cell.testbed.means == (0.2, 0.9)
    choose(panel.list.choice, "Gaussian")
    run_to_end(window)
    assert window.transport.snapshot.watch.cell.testbed.kind == "gaussian"
    window.workspaces.go_to("compare")
    assert window.transport.is_study

    click(panel.list.remove)
    settle(window)
    assert window.document.value.testbeds == ()
    assert window.document.value.testbed.means == (0.2, 0.9)
    window.document.history.undo()
    settle(window)
    assert window.document.value.testbed_names() == ["Gaussian", "coins"]


def test_a_fault_names_its_testbed(new_window):
    window = new_window("benchmark")
    choose(window.testbed.list.choice, "hard")
    enter(window.testbed.form.fields["means"].entry, "0.5, 2")
    settle(window)
    assert window.banner.text.text().startswith("Run is off. Testbed hard, means")


def test_a_typed_list_is_a_sweep_and_a_typed_formula_a_schedule(window):
    small(window)
    window.agents.select(1)
    field = window.agents.form.fields["epsilon"]
    enter(field.entry, "min(1, 5/t)")
    assert window.document.value.agents[1].epsilon == "min(1, 5/t)"
    assert field.note.text() == "A schedule: t is the step."
    enter(field.entry, "0.01, 0.1, 1/t")
    enter(window.setup.fields["steps"].entry, "10, 20")
    run_to_end(window)
    summary = window.display.report().summary
    assert list(summary["steps"]) == [10] * 5 + [20] * 5
    assert list(summary["epsilon"][:5]) == ["", "0.01", "0.1", "1/t", ""]
    assert window.docks.views["study"].figure.x.label == "Horizon"


@pytest.mark.parametrize(
    ("spec", "key", "text", "value"),
    [
        (wb.Ucb, "c", "0.01, 0.1, 0.5", {"sweep": [0.01, 0.1, 0.5]}),
        (wb.Ucb, "c", "0.01,0.1", {"sweep": [0.01, 0.1]}),
        (wb.Ucb, "c", "1 2 4", {"sweep": [1, 2, 4]}),
        (wb.Ucb, "c", "0,5", 0.5),
        (wb.Ucb, "c", "0,5; 1,5", {"sweep": [0.5, 1.5]}),
        (wb.Ucb, "step_size", "1 / n", "1 / n"),
        (wb.Ucb, "step_size", "average, max(0.1, 1/n)", {"sweep": ["average", "max(0.1, 1/n)"]}),
        (wb.Ucb, "step_size", 'sweep 1, { kind = "power" }', {"sweep": [1, {"kind": "power"}]}),
        (wb.Experiment, "steps", "10,000", 10_000),
        (wb.Experiment, "steps", "1,000, 10,000", {"sweep": [1000, 10_000]}),
        (wb.Experiment, "runs", "10, 20", "10, 20"),
        (wb.Experiment, "title", "Sweep of c", "Sweep of c"),
        (wb.Bernoulli, "means", "0.1, 0.5", [0.1, 0.5]),
        (wb.Bernoulli, "means", "sweep [0.1, 0.5], [1]", {"sweep": [[0.1, 0.5], [1]]}),
        (wb.Formula, "index", "sweep q; max(q, n)", {"sweep": ["q", "max(q, n)"]}),
    ],
)
def test_what_is_typed_and_shown(spec, key, text, value):
    declared = spec.params()[key]
    assert read(text, declared) == value
    assert read(shown(value, declared), declared) == value


def test_a_testbed_file_gets_a_form_a_stage_and_a_sweep(window, answer):
    small(window)
    answer("file_to_open", RESOURCES / "examples" / "pareto_testbed.py")
    window.commands["plugin"].trigger()
    until(lambda: "shape" in window.testbed.form.fields)
    enter(window.testbed.form.fields["arms"].entry, "3")
    run_to_end(window)
    assert window.transport.snapshot.stage_state.truth.tolist() == [2, 1.5, 1]
    enter(window.testbed.form.fields["shape"].entry, "2.5, 4")
    run_to_end(window)
    assert panel_titles(window) == ["shape = 2.5", "shape = 4"]


def test_the_selected_agent_is_put_to_the_benchmark(window):
    window.agents.select(2)
    window.commands["benchmark"].trigger()
    settle(window)
    small(window)
    run_to_end(window)
    assert window.document.value.names()[0] == "UCB, c = 2"
    assert len(panel_titles(window)) == 12


def test_the_first_page_gives_its_figure_in_python_and_in_the_window(
    new_window, answer, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (example,) = blocks(ROOT / "docs" / "research.md", "python")
    assert len(example.splitlines()) < 30
    names = {"__name__": "example"}
    exec(example.replace("runs=50", "runs=8, steps=60"), names)
    assert centimetres_of(tmp_path / "regret.pdf")[0] == pytest.approx(8.5, abs=0.02)
    assert r"\toprule" in (tmp_path / "ranks.tex").read_text(encoding="utf-8")
    options = {"size": "column", "panels": names["panels"][1:], "title": "", "caption": ""}
    for name in ("python.png", "python.svg"):
        names["results"].save_plot("regret", name, **options)
    assert texts_of(tmp_path / "python.svg")["Step"] == pytest.approx(8, rel=0.002)

    window = new_window()
    window.agents.add("formula")
    enter(window.agents.form.fields["index"].entry, names["mine"].index)
    window.agents.list.currentItem().setText("mine")
    answer("ask", prompts.Button.Discard)
    window.commands["benchmark"].trigger()
    enter(window.setup.fields["runs"].entry, "8")
    enter(window.setup.fields["steps"].entry, "60")
    run_to_end(window)
    window.commands["picture"].trigger()
    form = dialog(window, PictureDialog)
    form.plot.setCurrentText("Regret")
    form.page.size.setCurrentText("One column")
    form.edits.title.clear()
    form.edits.caption.clear()
    for title in options["panels"]:
        (item,) = form.edits.panels.findItems(title, Qt.MatchFlag.MatchExactly)
        item.setCheckState(Qt.CheckState.Checked)
    form.save(tmp_path / "window.png")
    settle(window)
    drawn, saved = (QImage(str(tmp_path / f"{name}.png")) for name in ("window", "python"))
    assert np.array_equal(pixels(drawn), pixels(saved))


CRASHING = """import os, workbench

class Fatal(workbench.PythonTestbed):
    kind = "fatal"

    def start(self, rng):
        return [0, 1]

    def pay(self, arm, t, rng):
        return os._exit(3) if t == 100 else arm
"""


def test_a_testbed_that_crashes_is_named_and_the_window_lives(window, answer, tmp_path):
    (tmp_path / "fatal.py").write_text(CRASHING)
    answer("file_to_open", tmp_path / "fatal.py")
    window.commands["plugin"].trigger()
    until(lambda: window.document.testbed["kind"] == "fatal")
    run_to_end(window)
    assert '"the testbed fatal" ended its process' in window.banner.text.text()


TOUCHY = """import os, workbench

class Touchy(workbench.PythonTestbed):
    kind = "touchy"
    mood: int = 0

    def start(self, rng):
        while self.mood == 1:
            pass
        return os._exit(3) if self.mood == 2 else [0, 1]

    def pay(self, arm, t, rng):
        return arm
"""


def test_settings_that_hang_or_crash_a_testbed_are_refused(window, answer, tmp_path, monkeypatch):
    monkeypatch.setattr("workbench.engine.child_process.checks._LIMIT_SECONDS", 1)
    (tmp_path / "touchy.py").write_text(TOUCHY)
    answer("file_to_open", tmp_path / "touchy.py")
    window.commands["plugin"].trigger()
    until(lambda: window.document.testbed["kind"] == "touchy")
    for mood, words in (("1", "did not finish"), ("2", "ended its process")):
        enter(window.testbed.form.fields["mood"].entry, mood)
        until(lambda: window.document.faults)
        assert words in window.banner.text.text()
    file = tmp_path / "fatal.toml"
    file.write_text('testbed = { kind = "touchy", mood = 2 }\nagents = [{ kind = "greedy" }]')
    with pytest.raises(InputError, match="ended its process"):
        opened(file)


def test_the_picture_of_drawn_arms_gives_way_to_the_forms(window):
    window.commands["compare"].trigger()
    window.resize(1366, 1000)
    until(window.testbed.preview.isVisible)
    window.resize(1366, 640)
    until(lambda: not window.testbed.preview.isVisible())
    until(lambda: window.setup.area.verticalScrollBar().maximum() == 0)


def test_a_long_horizon_is_shown_whole(window):
    window.document.update({("runs",): 200, ("steps",): 200_000}, "lengthen")
    settle(window)
    entry = window.setup.fields["steps"].entry
    arrow_and_padding = 36
    assert entry.width() >= entry.fontMetrics().horizontalAdvance("200000") + arrow_and_padding
