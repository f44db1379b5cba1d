"""Figures for print: their sizes, their words and their axes."""

import re
import xml.etree.ElementTree as ET

import numpy as np
import pytest
from matplotlib.figure import Figure as MatplotlibFigure
from PySide6.QtGui import QImage

import workbench
from tests.gui.driving import USUAL_PLOTS, dialog, pixels, run_to_end, settle, until
from workbench.features.plots.finished import figures_for
from workbench.figures.theme import LIGHT
from workbench.gui.dialogs.picture import PictureDialog

pytestmark = pytest.mark.usefixtures("qapp")
PRICES = "$5 or $10"


@pytest.fixture(scope="module")
def results():
    experiment = workbench.load("ten-armed", runs=50, steps=200)
    agents = [experiment.agents[0].replace(name=PRICES), *experiment.agents[1:]]
    return workbench.simulate(experiment.replace(agents=agents))


def texts_of(path):
    """An SVG's texts, each with its size in points."""
    root, found = ET.parse(path).getroot(), {}
    points_a_unit = (
        float(root.get("width")[:-2]) / 25.4 * 72 / float(root.get("viewBox").split()[2])
    )
    for group in root.findall(".//{*}g"):
        for text in group.findall("{*}text"):
            scale = np.hypot(*map(float, group.get("transform")[7:].split(",")[:2]))
            found[text.text.strip()] = float(text.get("font-size")) * scale * points_a_unit
    return found


def centimetres_of(pdf):
    box = re.search(rb"/MediaBox \[0 0 ([\d.]+) ([\d.]+)", pdf.read_bytes())
    return [float(side) / 72 * 2.54 for side in box.groups()]


@pytest.mark.parametrize(
    ("asked", "centimetres", "points"),
    [
        ({"size": "column"}, (8.5, 6), 8),
        ({"size": (12, 7.5), "font_size": 10.5, "dpi": 600}, (12, 7.5), 10.5),
        ({"width": 1000, "dpi": 254, "font_size": 7}, (10, 6.25), 7),
    ],
)
def test_page_and_text_have_the_sizes_asked_for(results, tmp_path, asked, centimetres, points):
    for name in ("plot.pdf", "plot.svg"):
        results.save_plot("regret", tmp_path / name, **asked)
    assert centimetres_of(tmp_path / "plot.pdf") == pytest.approx(centimetres, abs=0.02)
    assert texts_of(tmp_path / "plot.svg")["Step"] == pytest.approx(points, rel=0.002)


def test_words_can_be_changed_typeset_or_removed_and_names_stay_text(results, tmp_path):
    path = tmp_path / "plot.svg"
    words = {"title": "", "caption": "", "x_label": r"Visits $\tau$", "y_label": r"Loss in \$"}
    results.save_plot(
        "regret", path, **words, names={"UCB, c = 2": "ours", "ε-greedy, ε = 0.1": ""}
    )
    texts = {text for text in texts_of(path) if not text.isdecimal()}
    assert texts == {"Visits", "Loss in $", PRICES, "ours"}


@pytest.mark.parametrize(
    ("label", "is_told"), [("Visit", True), ("A long label " * 30, True), ("", False)]
)
def test_a_new_x_label_still_says_that_steps_are_averaged(tmp_path, label, is_told):
    results = workbench.simulate(workbench.load("ten-armed", runs=8, steps=5000))
    results.save_plot("reward", tmp_path / "plot.svg", x_label=label)
    assert any(text.startswith("(means of") for text in texts_of(tmp_path / "plot.svg")) == is_told


def test_ranges_and_log_axes(results):
    asked = {"x_range": (10, None), "y_range": (None, 500), "log_x": True, "log_y": True}
    (figure,) = figures_for(results, "regret", LIGHT, **asked)
    assert (figure.x.log, figure.x.span) == (True, (10, 200))
    assert (figure.y.log, figure.y.span[1]) == (True, 500)
    assert 0 < figure.y.span[0] < min(one.curve("regret")[9] for one in results.outcomes)
    (shares,) = figures_for(results, "optimal", LIGHT, log_y=True)
    assert shares.y.span is None  # it cannot start at 0


@pytest.mark.parametrize(
    ("plot", "asked", "cause"),
    [
        ("regret", {"size": "colum"}, 'did you mean "column"'),
        ("regret", {"size": (8.5,)}, "in centimetres"),
        ("regret", {"size": "column", "width": 900}, "not both"),
        ("regret", {"size": "column", "font_size": 40}, "leaves no room"),
        ("regret", {"font_size": 0}, "from 4 to 72"),
        ("regret", {"x_range": (5, 5)}, "must rise"),
        ("regret", {"y_range": (0, float("nan"))}, "y_range: must be a finite number"),
        ("regret", {"y_range": (0, 9), "log_y": True}, "above 0"),
        ("regret", {"title": r"$\frac{1$"}, "cannot read the formula"),
        ("regret", {"names": {"UCB": "x"}}, "no curve is named"),
        ("regret", {"labels": "ends"}, "labels: unknown choice"),
        ("regret", {"band": "sd"}, 'band: .* did you mean "spread"'),
        ("regret", {"width": "wide"}, "width: must be a whole number"),
        ("regret", {"size": "column", "dpi": "high"}, "dpi: must be a number"),
        ("regret", {"log_x": "no"}, "log_x: must be true or false"),
        ("intervals", {"log_x": True}, "cannot be logarithmic"),
        ("intervals", {"step": 201}, "from 1 to 200"),
        ("one-arm", {"arm": 11}, "from 1 to 10"),
    ],
)
def test_bad_options_name_the_cause(results, tmp_path, plot, asked, cause):
    with pytest.raises(workbench.InputError, match=cause):
        results.save_plot(plot, tmp_path / "plot.pdf", **asked)
    assert not list(tmp_path.iterdir())


def test_the_window_gives_the_same_picture_as_python(window, tmp_path, qtbot):
    run_to_end(window)
    window.commands["picture"].trigger()
    form = dialog(window, PictureDialog)
    form.plot.setCurrentText("Optimal action")
    form.page.size.setCurrentText("One column")
    form.edits.title.clear()
    form.edits.y.label.setText(r"$P(A_t = a^*)$")
    qtbot.keyClicks(form.edits.y.high, "lots")
    until(lambda: not form.save_button.isEnabled())
    form.edits.y.high.setText("90")
    form.edits.x.log.setChecked(True)
    until(form.save_button.isEnabled)
    form.save(tmp_path / "window.png")
    settle(window)
    options = {"title": "", "y_label": r"$P(A_t = a^*)$", "y_range": (None, 0.9), "log_x": True}
    results = workbench.simulate(window.document.value)
    results.save_plot("optimal", tmp_path / "python.png", size="column", **options)
    shown, saved = (QImage(str(tmp_path / f"{name}.png")) for name in ("window", "python"))
    assert shown.width() == 1004
    assert np.array_equal(pixels(shown), pixels(saved))


def test_matplotlib_gets_the_very_numbers(results):
    ax = MatplotlibFigure().subplots()
    assert results.plot("regret", ax=ax, log_x=True, y_range=(0, 300)) is ax
    curves = np.concatenate([line.get_ydata() for line in ax.lines])
    assert np.array_equal(curves, results.curves["regret"])
    assert (ax.get_xscale(), ax.get_ylim(), ax.get_ylabel()) == ("log", (0, 300), "Regret")
    assert r"\$5 or \$10" in [text.get_text() for text in ax.texts]


def test_matplotlib_draws_every_plot():
    swept = {"kind": "ucb", "c": {"sweep": [1, 2]}, "initial": {"sweep": [0, 1]}}
    swept["stop"] = {"kind": "posterior"}
    experiment = workbench.load("ten-armed", runs=5, steps=30)
    results = workbench.simulate(experiment.replace(agents=[swept]))
    page = MatplotlibFigure(figsize=(12, 9), dpi=30)
    for name, ax in zip(USUAL_PLOTS, page.subplots(4, 4).flat, strict=False):
        if name != "held":  # UCB has nothing to show there
            assert results.plot(name, ax=ax).has_data()
    page.draw_without_rendering()


def test_small_multiples_take_one_axes_each():
    testbed = {"kind": "gaussian", "sd": {"sweep": [1, 2]}}
    results = workbench.simulate(workbench.load("ten-armed", runs=5).replace(testbed=testbed))
    axes = results.plot("regret", ax=MatplotlibFigure().subplots(1, 2))
    assert [ax.get_title("left") for ax in axes] == ["sd = 1", "sd = 2"]
    with pytest.raises(workbench.InputError, match="2 panels"):
        results.plot("regret", ax=axes[0])
