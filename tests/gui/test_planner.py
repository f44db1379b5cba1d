"""Planning a test in the window, and watching its stopping rules."""

import threading

from PySide6.QtWidgets import QMessageBox

from tests.gui.driving import choose, click, dialog, pick_from_menu, run_to_end, settle, until
from workbench.base.background import waiting
from workbench.gui.files.filing import opened


def open_planner(window):
    window.commands["plan"].trigger()
    return window.workspaces.page("plan").planner


def finished(planner):
    until(lambda: planner.test and planner.test.is_final)
    return planner.test


def test_from_a_plan_to_its_report_and_its_experiment(window, answer, tmp_path):
    planner = open_planner(window)
    assert planner.size_line.text().endswith("6,745 visitors for each variant: 27 days.")
    for variant, rate in zip(planner.form.variants, (20, 30), strict=True):
        variant.value.setValue(rate)
    planner.form.per_day.setValue(50)
    assert not planner.report_button.isEnabled()
    assert finished(planner).forecast.brief.rates == (0.2, 0.3)
    assert planner.headline.text().startswith("Run it for up to 12 days")
    assert planner.table.rowCount() == 5
    answer("folder", tmp_path)
    click(planner.report_button)
    assert planner.headline.text() in (tmp_path / "plan.html").read_text(encoding="utf-8")
    click(planner.open_button)
    settle(window)
    assert window.document.value.testbed.means == (0.2, 0.3)
    assert window.docks.is_open("decisions")


def test_an_impossible_plan_says_so_at_once_and_can_be_mended(window):
    planner = open_planner(window)
    planner.form.variants[1].value.setValue(4)
    assert "are equal" in planner.refusal.text()
    assert not planner.table.isVisible()
    planner.form.variants[1].value.setValue(4.01)
    assert "years" in planner.refusal.text()
    choose(planner.form.measure, "An amount")
    planner.form.sd.setValue(5)
    assert finished(planner).forecast.brief.means == (20, 22)
    assert not planner.refusal.isVisible()


def test_the_loaded_data_fills_the_form(new_window):
    window = new_window("resources/examples/synthetic-ab-log.toml")
    planner = open_planner(window)
    click(planner.form.from_data)
    names = set(window.document.value.testbed.arm_names())
    until(lambda: set(planner.form.keys()["names"]) == names)
    planner.hide()


def test_a_file_with_too_many_variants_is_not_cut_short(window, tmp_path):
    log = tmp_path / "log.csv"
    rows = [f"v{arm},{reward}" for arm in range(11) for reward in (0, 1)]
    log.write_text("\n".join(["arm,reward", *rows]))
    testbed = {"kind": "data", "file": str(log), "arm": "arm", "reward": "reward"}
    window.document.set_testbed(testbed, "import data")
    planner = open_planner(window)
    click(planner.form.from_data)
    assert "has 11 variants" in dialog(window, QMessageBox).text()
    assert planner.form.keys()["names"] == ["A", "B"]
    planner.hide()


def test_the_planner_says_that_it_waits_for_the_compiler(window, monkeypatch):
    compiled = threading.Event()

    def stages(brief):
        with waiting("Compiling…"):
            compiled.wait(60)
        yield None

    monkeypatch.setattr("workbench.features.abtest.widgets.planner._stages", stages)
    planner = open_planner(window)
    until(lambda: planner.notice.isVisible() and planner.notice.text().startswith("Compiling"))
    compiled.set()
    until(planner.notice.isHidden)


def test_a_rule_from_the_form_brings_its_plots_and_takes_them_away(window):
    window.filing.adopt(opened("bernoulli-contest"))
    window.document.set(("runs",), 50, "runs")
    settle(window)
    form = window.agents.form
    form.show_everything()
    pick_from_menu(form.fields["stop"].entry, "Chance of being best")
    run_to_end(window)
    assert window.docks.is_open("evidence")
    layers = window.docks.views["decisions"].figure.keys()
    assert round(sum(layer.y[-1] for layer in layers), 9) == 1
    pick_from_menu(form.fields["stop"].entry, "Never")
    settle(window)
    assert not window.docks.is_open("decisions")
