import pickle
import subprocess
import sys
import xml.etree.ElementTree as ET

import numpy as np
import pandas as pd
import pytest
from PySide6.QtGui import QImage

import workbench
from tests.gui.driving import USUAL_PLOTS, pixels
from workbench.agents import AGENTS
from workbench.base.folders import RESOURCES
from workbench.engine.tracer import Tracer
from workbench.features.plots.catalogue import PLOTS, shows_one_run
from workbench.features.plots.finished import figures_of
from workbench.figures.page import Page
from workbench.figures.painting.picture import image
from workbench.figures.scale import Axis, ticks
from workbench.figures.subject import Options, Subject
from workbench.figures.theme import AGENT_COLOURS
from workbench.results.watch import Watch

pytestmark = pytest.mark.usefixtures("qapp")


@pytest.fixture(scope="module")
def results():
    experiment = workbench.load("ten-armed", runs=50)
    agents = [experiment.agents[0].replace(name="=eps<c & <b>x"), *experiment.agents[1:]]
    agents[2] = agents[2].replace(stop=workbench.Posterior())
    return workbench.simulate(experiment.replace(agents=agents))


def test_a_large_picture_is_the_small_one_enlarged(results, tmp_path):
    shares = []
    for width in (800, 3000):
        results.save_plot("regret", tmp_path / "plot.png", width=width, dpi=300)
        picture = QImage(str(tmp_path / "plot.png"))
        assert (picture.width(), round(picture.dotsPerMeterX() * 0.0254)) == (width, 300)
        darkness = 255 - (pixels(picture) >> 8 & 255)
        shares.append([part.mean() for part in np.array_split(darkness, 5)])
    assert shares[1] == pytest.approx(shares[0], rel=0.12)


def test_vector_files_and_data_keep_names_as_text(results, tmp_path):
    for suffix in ("svg", "pdf", "csv"):
        results.save_plot("reward", tmp_path / f"plot.{suffix}")
    assert "=eps<c & <b>x" in [
        text.strip() for text in ET.parse(tmp_path / "plot.svg").getroot().itertext()
    ]
    assert (tmp_path / "plot.pdf").read_bytes().startswith(b"%PDF")
    data = pd.read_csv(tmp_path / "plot.csv", converters={"average_reward": float})
    assert np.array_equal(
        data[data.series == "'=eps<c & <b>x"].average_reward, results.curves["reward"][:1000]
    )


@pytest.mark.parametrize("plot", [name for name in USUAL_PLOTS if name != "study"])
def test_every_plot_has_data(results, tmp_path, plot):
    results.save_plot(plot, tmp_path / "data.csv")
    assert len(pd.read_csv(tmp_path / "data.csv")) >= 10


def test_a_figure_survives_pickling(results):
    experiment, cell = results.experiment, results.experiment.cells[2]
    subject = Subject(
        experiment, results.outcomes, Watch.of(Tracer(experiment, cell, 0), cell, 200)
    )
    for figure in figures_of(subject, "all"):
        copy = pickle.loads(pickle.dumps(figure))
        assert image([copy], Page(400, 250)) == image([figure], Page(400, 250))
        assert [text for _, text in copy.reading(2, 1)] == [t for _, t in figure.reading(2, 1)]


def test_probabilities_are_saved_under_their_name(results, tmp_path):
    results.save_plot("probabilities", tmp_path / "data.csv")
    data = pd.read_csv(tmp_path / "data.csv")
    assert data[data.series == "probability"].probability.sum() == pytest.approx(1)


def test_bad_requests_name_the_cause(results, tmp_path):
    for plot, name, more, cause in [
        ("regrets", "a.png", {}, 'did you mean "regret"'),
        ("regret", "a.gif", {}, "must end in .png"),
        ("regret", "a.png", {"width": 10**6}, "10,000 pixels"),
        ("pulls", "a.png", {"run": 51}, "from 1 to 50"),
        ("study", "a.png", {}, "Sweep"),
    ]:
        with pytest.raises(workbench.InputError, match=cause):
            results.save_plot(plot, tmp_path / name, **more)
    assert not list(tmp_path.iterdir())


def test_pictures_need_no_display_and_reopen_without_telling_a_private_path(tmp_path, monkeypatch):
    for name in ("DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    source = RESOURCES / "examples" / "synthetic-ab-log.toml"
    command = ["run", str(source), "--runs", "20", "--out", str(tmp_path), "--png"]
    done = subprocess.run([sys.executable, "-m", "workbench", *command], capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    names = {path.stem for path in tmp_path.glob("*.png")}
    assert names == {"reward", "optimal", "regret", "estimates", "intervals"}
    picture = QImage(str(tmp_path / "regret.png"))
    assert np.sum(pixels(picture) == int(AGENT_COLOURS[0][1:], 16)) > 1000
    assert str(RESOURCES) not in picture.text()
    assert workbench.load(tmp_path / "regret.png") == workbench.load(tmp_path / "experiment.toml")


@pytest.mark.parametrize("kind", AGENTS.members)
def test_no_inside_view_is_blank_for_any_agent(kind):
    is_linear = AGENTS.members[kind].traits.fits_regressions
    testbed = workbench.Logistic() if is_linear else workbench.TieGame()
    experiment = workbench.Experiment(testbed=testbed, agents=[{"kind": kind}], runs=1, steps=100)
    tracer = Tracer(experiment, experiment.cells[0], 0)
    for step in (1, 60):
        subject = Subject(experiment, watch=Watch.of(tracer, experiment.cells[0], step))
        figures = {name: PLOTS[name].figure(subject) for name in filter(shows_one_run, PLOTS)}
        image(list(figures.values()), Page(600, 400))
    bars = next(mark for mark in figures["intervals"].marks if mark.name == "interval")
    assert np.isfinite(bars.high).any()
    assert figures["probabilities"].marks[1].high.sum() == pytest.approx(1)
    assert not figures["beliefs"].empty


@pytest.mark.parametrize(
    "changes",
    [
        {"runs": 1, "steps": 1},
        {"testbed": workbench.Gaussian(means=[0], sd=0)},
        {"testbed": workbench.Gaussian(means=[1e9, 1e9 + 1], sd=1e-3)},
        {"testbed": workbench.Gaussian(means=[0, 1e-12], sd=1e-13)},
        {"testbed": workbench.Gaussian(arms=2000), "steps": 30},
        {"testbed": workbench.Gaussian(batch=500), "steps": 30},
        {"runs": 2, "steps": 250_000},
    ],
)
def test_degenerate_experiments_are_drawn(changes):
    experiment = workbench.load("ten-armed", runs=10).replace(**changes)
    outcomes, cell = workbench.simulate(experiment).outcomes, experiment.cells[2]
    watch = Watch.of(Tracer(experiment, cell, 0), cell, experiment.steps)
    for options in (
        Options(),
        Options(log_steps=True, log_regret=True, smoothing=101, band="spread", theory=True),
    ):
        figures = figures_of(Subject(experiment, outcomes, watch, options=options), "all")
        assert len(np.unique(pixels(image(figures, Page(900, 600))))) > 50
    assert (figures[0].marks[0].error is None) == (experiment.runs == 1)


def test_ticks_are_round_and_never_rescaled():
    assert list(ticks(Axis(), (0, 0.0031), 4).values()) == ["0", "0.001", "0.002", "0.003"]
    assert list(ticks(Axis(whole=True), (1, 1e6), 2).values()) == ["1", "500k", "1M"]
    assert list(ticks(Axis(log=True), (1, 1000), 4).values()) == ["1", "10", "100", "1,000"]
