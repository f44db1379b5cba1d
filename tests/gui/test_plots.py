"""What the plots show, as painted."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt

import workbench
from tests.gui.driving import pixels
from workbench.engine.tracer import Tracer
from workbench.features.plots.catalogue import PLOTS
from workbench.features.plots.finished import figures_for, figures_of
from workbench.figures.canvas import Size
from workbench.figures.drawing.chart import Chart
from workbench.figures.figure import Figure
from workbench.figures.labelling import spread_out
from workbench.figures.marks import Line
from workbench.figures.page import Page
from workbench.figures.painting.canvas import QT_RULER
from workbench.figures.painting.picture import image
from workbench.figures.painting.view import PlotView
from workbench.figures.scale import Axis
from workbench.figures.subject import Options, Subject
from workbench.figures.text import told_apart
from workbench.figures.theme import AGENT_COLOURS, LIGHT, arm_colours
from workbench.figures.thinning import moving_average, thinned
from workbench.results.watch import Watch

pytestmark = pytest.mark.usefixtures("qapp")
DOCK = Size(380, 280)


def subject_of(experiment, **options):
    watches = [Watch.of(Tracer(experiment, cell, 0), cell, 30) for cell in experiment.cells[:3]]
    outcomes = workbench.simulate(experiment).outcomes
    return Subject(experiment, outcomes, watches[-1], options=Options(**options), watches=watches)


@pytest.fixture(scope="module")
def subject():
    return subject_of(workbench.load("ten-armed"))


def painted(y, **line):
    x = np.arange(1.0, len(y) + 1)
    marks = [Line(name="a", colour="#000000", x=x, y=y, **line)]
    return Chart(Figure("", Axis("Step", (1, len(y)), whole=True), marks=marks), DOCK, QT_RULER)


@pytest.mark.parametrize("steady", [None, (0.0, 1.0)])
@pytest.mark.parametrize("width", [270, 380, 900])
def test_the_spike_of_ucb_keeps_its_height_running_or_paused(subject, steady, width):
    chart = Chart(PLOTS["optimal"].figure(subject), Size(width, 200), QT_RULER, steady=steady)
    line, curve = chart.marks[2], subject.outcomes[2].curve("optimal")
    assert len(line.x) < 400
    assert curve[10] > 0.38
    assert curve[10] in line.y[line.x < 20]
    assert line.y[0] < 0.12


@pytest.mark.parametrize(
    "testbed", [workbench.Bernoulli(means=[0.005]), workbench.StudentT(means=[0.0], df=2.1)]
)
def test_luck_makes_no_spike(testbed):
    experiment = workbench.Experiment(testbed=testbed, agents=[workbench.Random()], runs=50)
    results = workbench.simulate(experiment.replace(steps=4000))
    chart = Chart(figures_for(results, "reward", LIGHT)[0], Size(600, 200), QT_RULER)
    curve = results.outcomes[0].curve("reward")
    assert np.ptp(chart.marks[0].y) < np.ptp(curve) / 3


def test_a_step_at_which_no_run_happens_to_win_makes_no_dip():
    runs, chances = 40, np.where(np.arange(60_000) < 5000, 0.12, 0)
    y = np.random.default_rng(1).binomial(runs, chances) / runs
    assert (y[:5000] == 0).any()
    x, errors = np.arange(1.0, len(y) + 1), np.sqrt(y * (1 - y) / (runs - 1))
    line = Line(colour="#000000", x=x, y=y, standard_error=errors, keeps_spikes=True)
    (drawn,) = thinned([line], Axis("Step", whole=True), (1, len(y)), 200).marks
    assert drawn.y[drawn.x < 4500] == pytest.approx(0.12, abs=0.02)


@pytest.mark.parametrize(
    ("smoothing", "drift"), [(1, None), (301, None), (1, {"kind": "switch", "every": 2000})]
)
def test_rare_rewards_are_averaged_until_they_show_with_a_band_to_match(smoothing, drift):
    testbed = workbench.Bernoulli(means=[0.02, 0.03], drift=drift)
    experiment = workbench.Experiment(
        testbed=testbed, agents=[workbench.Random()], runs=200, steps=5000
    )
    (figure,) = figures_for(workbench.simulate(experiment), "reward", LIGHT, smoothing=smoothing)
    line = Chart(figure, Size(900, 400), QT_RULER).marks[0]
    low, high = line.edges
    assert np.mean((low < 0.025) & (high > 0.025)) >= 0.95
    # One step's interval is ±1.97 √(0.025 × 0.975 / 200) = ±0.022.
    exact = 0.022 / np.sqrt(smoothing if smoothing > 1 else 124)
    assert exact < np.median(high - line.y) < exact + 0.001


def test_averaging_does_not_narrow_what_lasts_from_step_to_step():
    """Greedy stays with one of two noiseless arms, so a run's mean is as unsure as each step."""
    testbed = workbench.Gaussian(means=[1, 2], sd=0)
    experiment = workbench.Experiment(testbed=testbed, agents=[workbench.Greedy()], runs=100)
    (figure,) = figures_for(workbench.simulate(experiment), "reward", LIGHT)
    line = Chart(figure, DOCK, QT_RULER).marks[0]
    assert line.error == pytest.approx(0.5 / np.sqrt(100), rel=0.05)


@pytest.mark.parametrize("steps", [400, 665, 931])
def test_two_arms_in_turn_make_a_level_line(steps):
    assert set(painted(np.arange(steps) % 2.0).marks[0].y[:-1]) == {0.5}


def test_spikes_survive_anywhere_in_a_long_curve():
    y = np.random.default_rng(1).normal(size=90_000)
    y[[41_234, 77_001]] = 30, -20
    line = painted(y).marks[0]
    assert (line.y.max(), line.y.min()) == (30, -20)
    assert np.sort(np.abs(line.y))[-3] < 0.3


@pytest.mark.parametrize("steps", [20_000, 20_001, 19_951])
@pytest.mark.parametrize("smoothing", [1, 101])
def test_a_single_run_says_that_it_is_averaged_and_has_no_false_end(steps, smoothing):
    y = (np.random.default_rng(2).random(steps) < 0.9).astype(float)
    y[[0, -1]] = 1, 0
    chart = painted(y, smoothing=smoothing)
    line = chart.marks[0]
    assert line.x[-1] == steps
    assert line.y[-1] == pytest.approx(0.9, abs=0.1)
    if smoothing == 1:
        assert chart.averaging == f"means of {line.x[2] - line.x[1]:.0f}"


def test_nothing_is_said_of_averaging_that_changes_nothing():
    assert painted(np.arange(5000.0)).averaging == ""
    assert painted(np.arange(50.0) % 2).averaging == ""


def test_lines_are_averaged_together_as_each_is_alone():
    x, values = np.arange(1.0, 20_001), np.random.default_rng(1).normal(size=(12, 20_000))
    values[1, 500], values[7, [9003, 9005]], values[8, :700] = 40, (-40, 40), np.nan
    values[2] *= 100
    lines = [Line(colour="#000000", x=x, y=y, error=abs(y)) for y in values]
    axis, span = Axis(whole=True), (1, 20_000)
    together = thinned(lines, axis, span, 100).marks
    for line, among_others in zip(lines, together, strict=True):
        (alone,) = thinned([line], axis, span, 100).marks
        np.testing.assert_equal(among_others.columns(), alone.columns())
    assert together[1].y.max() == 40
    assert [y for y in together[7].y if abs(y) > 5] == [-40, 40]


@pytest.mark.parametrize(("lines", "moving"), [(8, True), (50, True), (50, False)])
def test_only_a_moving_crowd_of_lines_is_sketched(qtbot, lines, moving):
    x = np.arange(1.0, 11)
    marks = [Line(colour="#ff0000", x=x, y=x * at, error=x, shape=0) for at in range(lines)]
    view = PlotView("crowd")
    qtbot.addWidget(view)
    view.resize(400, 300)
    view.show_figure(Figure("", Axis(), Axis(), marks), moving)
    is_sketched = lines == 50 and moving
    assert {mark.error is None for mark in view.chart.marks} == {is_sketched}
    drawn = pixels(view.grab().toImage())
    assert np.sum((drawn >> 16 == 255) & (drawn & 255 < 128)) > 1000


def test_smoothing_passes_over_gaps():
    smooth = moving_average(np.array([np.nan, 1, 2, 6, np.nan, 4]), 3)
    assert smooth == pytest.approx([np.nan, 1.5, 3, 4, np.nan, 4], nan_ok=True)


def test_theory_does_not_set_the_scale():
    experiment = workbench.load("ten-armed", runs=20)
    subject = subject_of(
        experiment.replace(testbed=workbench.Gaussian(means=[0.1, 0])), theory=True
    )
    figure = PLOTS["regret"].figure(subject)
    bound = next(mark for mark in figure.marks if mark.name.startswith("Lai"))
    assert bound.y[-1] == pytest.approx(20 * np.log(1000))
    assert Chart(figure, DOCK, QT_RULER).y.high < 100  # the worst possible regret


@pytest.mark.parametrize("room", [80, 110, 150])
def test_what_tells_names_apart_is_never_cut_off(room):
    values = ["0.0078125", "0.015625", "0.5"]
    names = [f"ε-greedy with a constant step size, α = 0.1, ε = {value}" for value in values]
    for text, value in zip(told_apart(names, room, QT_RULER.width), values, strict=True):
        assert text.endswith(value)
        assert QT_RULER.width(text) <= room
    files = [f"checkout_button_experiment_variant_{letter}" for letter in "AB"]
    assert [text[-1] for text in told_apart(files, room, QT_RULER.width)] == ["A", "B"]


def test_labels_move_apart_as_little_as_they_can():
    assert spread_out([50, 50, 90], [10, 10, 10], 0, 100) == [45, 55, 90]
    assert spread_out([98, 99], [10, 20], 0, 100) == [75, 90]


def test_curves_carry_their_names_where_there_is_room(subject):
    figure = PLOTS["regret"].figure(subject)
    beside, above = (
        Chart(replace(figure, labels=way), DOCK, QT_RULER) for way in ("auto", "legend")
    )
    assert beside.x.end < above.x.end - 40
    assert beside.y.end < above.y.end


def test_no_arm_has_a_colour_as_strong_as_an_agent():
    def chroma(colour):
        return np.ptp(list(bytes.fromhex(colour[1:])))

    arms = arm_colours([str(arm) for arm in range(12)], range(12), LIGHT)
    assert len(set(arms)) == 12
    assert max(map(chroma, arms)) < min(map(chroma, AGENT_COLOURS[:9]))


def test_every_plot_shows_words_before_any_run():
    waiting = Subject(workbench.load("ten-armed"))
    for plot in PLOTS.values():
        assert plot.figure(waiting).empty == plot.placeholder
        assert np.ptp(pixels(image([plot.figure(None)], Page(400, 250)))) > 0


def test_a_click_reports_its_step_and_a_drag_does_not(qtbot, subject):
    view, steps = PlotView("plot"), []
    qtbot.addWidget(view)
    view.resize(500, 300)
    view.show()
    view.show_figure(PLOTS["reward"].figure(subject))
    view.clicked.connect(steps.append)
    place, left = QPoint(round(float(view.chart.x(400))), 150), Qt.MouseButton.LeftButton
    qtbot.mouseClick(view.viewport(), left, pos=place)
    qtbot.mousePress(view.viewport(), left, pos=place)
    qtbot.mouseMove(view.viewport(), place + QPoint(40, 0))
    qtbot.mouseRelease(view.viewport(), left, pos=place + QPoint(40, 0))
    assert steps == [pytest.approx(400, abs=2)]


def test_one_arm_has_each_agents_own_estimate(subject):
    figure = PLOTS["one-arm"].figure(replace(subject, options=Options(arm=6)))
    lines = {mark.name: mark for mark in figure.marks}
    trace = workbench.simulate(subject.experiment.replace(runs=1, steps=30)).trace()
    for name in subject.experiment.names():
        assert np.array_equal(lines[name].y, trace["estimate_7"][trace["agent"] == name])
    assert lines["truth"].y[0] == trace["truth_7"][0]


def test_what_an_agent_holds_is_plotted():
    fading = workbench.EpsilonGreedy(epsilon={"kind": "power", "start": 1, "power": 1})
    agents = [fading, workbench.Gradient(), workbench.Ucb()]
    subject = subject_of(workbench.load("ten-armed", runs=2, steps=30).replace(agents=agents))
    coin, gradient, ucb = subject.watches
    epsilon = PLOTS["held"].figure(replace(subject, watch=coin)).marks[0]
    assert epsilon.y == pytest.approx(1 / np.arange(1, 31))
    preferences, chances = PLOTS["held"].figure(replace(subject, watch=gradient)).panels
    assert (preferences.title, chances.title) == ("Preference H", "Chance π")
    assert sum(line.y for line in preferences.marks) == pytest.approx(0, abs=1e-9)
    assert sum(line.y for line in chances.marks) == pytest.approx(1)
    assert "no preferences" in PLOTS["held"].figure(replace(subject, watches=[ucb])).empty


def with_regret(subject, change):
    """The subject with its regrets changed, as a table or a log may give them."""
    outcomes = [
        replace(one, curves=one.curves.copy(), scores=one.scores.copy()) for one in subject.outcomes
    ]
    for one in outcomes:
        for values in (one.curve("regret"), one.score("regret")):
            values[:] = change(values)
    return replace(subject, outcomes=outcomes)


def test_regret_may_be_negative(subject):
    negative = replace(with_regret(subject, np.negative), options=Options(log_regret=True))
    figure = PLOTS["regret"].figure(negative)
    assert "falls" in figure.caption
    assert "falls" not in PLOTS["regret"].figure(subject).caption
    assert not figure.y.log
    assert figure.marks[0].edges[0][-1] < figure.marks[0].y[-1] < 0
    assert PLOTS["spread"].figure(negative).x.span[0] < -1000


def test_regret_and_truth_may_be_unknown(subject):
    unknown, watch = with_regret(subject, lambda values: np.nan), subject.watch
    record = replace(watch.record, truth=watch.record.truth * np.nan)
    history = replace(watch.history, truth=watch.history.truth * np.nan)
    unknown = replace(unknown, watch=replace(watch, record=record, history=history))
    assert PLOTS["regret"].figure(unknown).empty.startswith("Regret is unknown")
    assert PLOTS["spread"].figure(unknown).x.label == "Reward"
    figures = figures_of(unknown, "all")
    assert not any("truth" in figure.caption or "Best" in figure.caption for figure in figures)
    assert np.ptp(pixels(image(figures, Page(900, 600)))) > 0


def test_each_setting_of_the_testbed_has_a_panel():
    experiment = workbench.load("ten-armed", runs=5, steps=40)
    subject = subject_of(
        experiment.replace(testbed={"kind": "gaussian", "sd": {"sweep": [1, 2, 3]}})
    )
    figure = PLOTS["regret"].figure(subject)
    assert [panel.title for panel in figure.panels] == ["sd = 1", "sd = 2", "sd = 3"]
    keys = figure.keys()
    assert [mark.name for mark in keys] == experiment.names()
    assert np.array_equal(figure.panels[2].marks[1].y, subject.outcomes[7].curve("regret"))
    assert [piece["panel"][0] for piece in figure.data()][::3] == ["sd = 1", "sd = 2", "sd = 3"]
    assert np.sum(pixels(image([figure], Page())) == int(AGENT_COLOURS[0][1:], 16)) > 1000


def test_panels_of_a_log_and_a_known_testbed_share_one_csv(tmp_path):
    testbeds = [workbench.load("shop").testbed, workbench.Bernoulli(means=[0.2, 0.4])]
    experiment = workbench.Experiment(
        testbeds=testbeds, agents=[workbench.Random()], runs=8, steps=20
    )
    workbench.simulate(experiment).save_plot("spread", tmp_path / "spread.csv")
    heading, of_log, *_, of_coins = (tmp_path / "spread.csv").read_text().splitlines()
    assert heading == "panel,agent,quantile,reward,regret"
    assert of_log.endswith(",")
    assert of_coins.split(",")[3] == ""
