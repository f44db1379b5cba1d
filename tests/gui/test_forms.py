import pytest
from PySide6.QtCore import QLocale, QPoint, Qt
from PySide6.QtTest import QTest

import workbench
from tests.gui.driving import choose, click, dialog, enter, pick_from_menu, pump, settle
from workbench.agents import AGENTS
from workbench.experiment import Experiment
from workbench.gui.forms.entry import EntryBox
from workbench.gui.forms.field import ParamForm, entries_of
from workbench.gui.forms.sweep import SweepDialog, spaced
from workbench.gui.forms.typed import read, shown
from workbench.testbeds import TESTBEDS
from workbench.widgets.decimal_box import DecimalBox
from workbench.widgets.editing.document import Document

GAUSSIAN = workbench.Gaussian.params()
EPSILON, RUNS = workbench.EpsilonGreedy.params()["epsilon"], Experiment.params()["runs"]
STEPS = Experiment.params()["steps"]


@pytest.mark.parametrize(
    ("declared", "text", "value"),
    [
        (EPSILON, "1/128", 0.0078125),
        (EPSILON, "2^-7", 0.0078125),
        (EPSILON, " 7% ", 0.07),
        (EPSILON, "0,1", 0.1),
        (EPSILON, "1,000", "1,000"),  # one or a thousand: refused, not guessed
        (EPSILON, "1/0", "1/0"),
        (EPSILON, "Sweep 0.1 0.2", {"sweep": [0.1, 0.2]}),
        (RUNS, "2,000", 2000),
        (RUNS, "1e6", 10**6),
        (RUNS, "2.000", "2.000"),
        (STEPS, "sweep 1,000; 10,000", {"sweep": [1000, 10_000]}),
        (STEPS, "1,000, 10,000", {"sweep": [1000, 10_000]}),
        (STEPS, "sweep 100,200,500", {"sweep": [100, 200, 500]}),
        (EPSILON, "sweep 0,1; 1/t", {"sweep": [0.1, "1/t"]}),
        (EPSILON, "sweep 0.1,0.2,min(1,5/t)", {"sweep": [0.1, 0.2, "min(1,5/t)"]}),
        (GAUSSIAN["means"], "1,200, 1,500", ["1,200", "1,500"]),
        (GAUSSIAN["means"], "sweep [0,5; 1], [1, 2]", {"sweep": [[0.5, 1], [1, 2]]}),
        (GAUSSIAN["means"], "[0.1, −2,3]", [0.1, -2, 3]),
        (GAUSSIAN["means"], "0.1\r\n0.2\r\n", [0.1, 0.2]),
        (GAUSSIAN["means"], "0,1\t0,25\t1", [0.1, 0.25, 1]),
        (GAUSSIAN["means"], "1,2,3", [1, 2, 3]),
        (GAUSSIAN["means"], "0, (sweep 1, 2)", [0, {"sweep": [1, 2]}]),
        (GAUSSIAN["labels"], '007, "a, b"', ["007", "a, b"]),
        (workbench.Switch.params()["means"], "[[1, 0], [0, 1]]", [[1, 0], [0, 1]]),
    ],
)
def test_typed_values(declared, text, value):
    assert read(text, declared) == value
    assert read(shown(value, declared), declared) == value


@pytest.mark.parametrize(("locale", "grouped"), [("en_US", "1,200"), ("de_DE", "1.200")])
def test_a_spin_box_takes_a_typed_point_and_a_typed_comma(qtbot, locale, grouped):
    box = DecimalBox(minimum=0, maximum=10_000, decimals=4, suffix=" %")
    qtbot.addWidget(box)
    box.setLocale(QLocale(locale))
    for text, value in (("4,5", 4.5), ("0.125", 0.125), (grouped, 1200), ("2.5", 2.5), ("x", 2.5)):
        box.selectAll()
        QTest.keyClicks(box, text)
        QTest.keyClick(box, Qt.Key.Key_Return)
        assert box.value() == value


def test_ranges_keep_round_numbers_exact():
    assert spaced(1 / 128, 1 / 4, 6, log=True, whole=False) == [2.0**n for n in range(-7, -1)]
    assert spaced(0, 1, 11, log=False, whole=False)[3] == 0.3
    assert spaced(1, 4, 10, log=True, whole=True) == [1, 2, 3, 4]


@pytest.mark.parametrize(
    "spec", [*AGENTS.members.values(), *TESTBEDS.members.values()], ids=lambda s: s.kind
)
def test_a_trip_through_the_form_loses_nothing(qtbot, spec):
    """Each number is set to an awkward value, and each field then reads its own text back."""
    is_agent = spec.kind in AGENTS.members
    names = list(spec.settings_and_stop() if is_agent else spec.params())
    entries = entries_of(spec, names)
    part = {name: default for name, (_, default) in entries.items() if default is not None}
    part |= {
        name: 1 / 3 for name, (one, _) in entries.items() if one.takes("number") and not one.whole
    }
    document = Document(None)
    document.data = {"part": dict(part)}
    form = ParamForm(document, ("part",), entries)
    qtbot.addWidget(form)
    form.refresh()
    for entry in form.findChildren(EntryBox):
        field = entry.parent()
        if entry.isVisibleTo(field) and not (field.nested and field.declared.kinds):
            entry.committed.emit(entry.text())
    assert document.data == {"part": part}
    assert set(form.fields) == set(names)


def test_a_bad_value_is_marked_and_run_says_why(window):
    window.agents.select(1)
    field = window.agents.form.fields["epsilon"]
    enter(field.entry, "1.5")
    assert field.entry.property("faulty")
    assert not window.commands["run"].isEnabled()
    assert (
        window.banner.text.text() == "Run is off. ε-greedy, epsilon: must be from 0 to 1, not 1.5."
    )
    window.commands["undo"].trigger()
    assert field.entry.text() == "0.1"
    assert window.commands["run"].isEnabled()
    assert not window.banner.isVisible()


def test_an_agent_that_does_not_fit_is_fixed_in_one_click(window):
    window.agents.add("exp3")
    assert "needs rewards between two limits" in window.banner.text.text()
    pump()
    assert window.agents.form.fields["range"].isVisible()
    click(window.banner.remedy)
    assert window.document.value.agents[3].range == (-5, 5)


def test_a_hundred_pasted_means_take_one_row(window):
    means = window.testbed.form.fields["means"]
    enter(means.entry, "\n".join(str(arm / 100) for arm in range(100)))
    assert window.document.value.testbed.arm_count() == 100
    assert means.nested is None
    assert window.document.value.title == ""  # it is no longer the ten-armed testbed


def test_only_the_prior_that_is_used_is_shown(window):
    window.agents.add("thompson")
    fields = window.agents.form.fields
    pump()
    assert (fields["prior"].isVisible(), fields["prior_sd"].isVisible()) == (False, True)
    choose(window.testbed.kind, "Bernoulli")
    assert (fields["prior"].isVisible(), fields["prior_sd"].isVisible()) == (True, False)


def test_a_schedule_says_whether_it_converges(window):
    field = window.agents.form.fields["step_size"]
    pick_from_menu(field.entry, "Power decay")
    assert field.note.text().startswith("Meets")
    enter(field.nested.fields["power"].entry, "0.5")
    assert "Σα² = ∞" in field.note.text()
    assert window.document.value.agents[2].step_size == workbench.PowerSchedule(power=0.5)


def test_a_part_of_a_default_value_can_be_edited(window):
    window.agents.add("formula")
    enter(window.agents.form.fields["constants"].nested.fields["c"].entry, "0.5")
    assert window.document.value.agents[3].constants == {"c": 0.5}


def test_one_drag_of_a_slider_is_one_undo(window):
    slider = window.agents.form.fields["c"].slider
    slider.setSliderDown(True)
    for position in (60, 50, 40):
        slider.setValue(position)
    slider.setSliderDown(False)
    assert window.document.value.agents[2].c == 1
    window.commands["undo"].trigger()
    assert window.document.value.agents[2].c == 2
    assert not window.isWindowModified()


def test_typing_that_was_not_confirmed_is_saved_too(window, tmp_path, answer):
    entry = window.setup.fields["runs"].entry
    entry.setFocus()
    entry.selectAll()
    QTest.keyClicks(entry, "77")
    answer("file_to_write", tmp_path / "typed.toml")
    window.commands["save"].trigger()
    assert workbench.load(tmp_path / "typed.toml").runs == 77


def test_listed_arms_can_be_dragged(window):
    choose(window.testbed.kind, "Bernoulli")
    enter(window.testbed.form.fields["means"].entry, "0.2 0.5 0.8")
    pump()
    preview = window.testbed.preview
    start, end = (QPoint(int(preview.chart.x(1)), int(preview.chart.y(y))) for y in (0.2, 0.9))
    QTest.mousePress(preview.viewport(), Qt.MouseButton.LeftButton, pos=start)
    QTest.mouseMove(preview.viewport(), end)
    QTest.mouseRelease(preview.viewport(), Qt.MouseButton.LeftButton, pos=end)
    assert window.document.value.testbed.means == pytest.approx((0.9, 0.5, 0.8), abs=0.03)


def test_agents_keep_their_colours_as_the_list_changes(window):
    colours = window.document.colours()
    window.agents.select(0)
    window.commands["remove"].trigger()
    assert window.document.colours() == colours[1:]
    window.commands["duplicate"].trigger()
    assert window.document.agent_names()[-1] == "ε-greedy, ε = 0.1 (2)"
    assert len(set(window.document.colours())) == 3
    window.agents.list.item(0).setText("mine")
    window.agents.list.item(1).setCheckState(Qt.CheckState.Unchecked)
    window.transport.seek(5)
    settle(window)
    keys = [mark.name for mark in window.docks.views["optimal"].figure.keys()]  # noqa: SIM118
    assert keys == ["mine", "ε-greedy, ε = 0.1"]


def test_a_field_is_swept_from_its_own_menu(window):
    pick_from_menu(window.agents.form.fields["c"].entry, "Sweep")
    sweep = dialog(window, SweepDialog)
    choose(sweep.spacing, "Log")
    assert "above 0" in sweep.message.text()
    enter(sweep.last, "4")
    sweep.count.setValue(4)
    enter(sweep.first, "1/2")
    settle(window)
    assert window.document.value.agents[2].c == workbench.Sweep([0.5, 1, 2, 4])
    assert window.docks.views["study"].isVisible()
