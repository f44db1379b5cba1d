"""A file that is made to be published holds nothing that its reader was not meant to see."""

import shutil
import zipfile
from pathlib import Path

import pytest
from PySide6.QtGui import QImage

import workbench as wb
from tests.core.helpers import ber, build, run
from tests.gui.driving import USUAL_PLOTS, dialog, pixels, run_to_end, settle
from workbench import cli
from workbench.gui.dialogs.picture import PictureDialog
from workbench.gui.dialogs.results import ResultsDialog

pytestmark = pytest.mark.usefixtures("qapp")


@pytest.fixture
def private(tmp_path, monkeypatch):
    """An experiment in which everything that is not drawn says "secret"."""
    monkeypatch.chdir(tmp_path)
    for folder in ("secret-client", "blog"):
        Path(folder).mkdir()
    rows = (f"{arm},{n % 3 < at}" for n in range(60) for at, arm in enumerate("AB", 1))
    Path("secret-client/log.csv").write_text("\n".join(["variant,paid", *rows]))
    testbed = wb.Data(file=tmp_path / "secret-client/log.csv", arm="variant", reward="paid")
    agents = wb.Ucb(name="secret idea", hidden=True), wb.Thompson(name="ours"), wb.Greedy()
    return build(testbed, *agents, runs=20, steps=30, description="secret plans", title="Prices")


def text_in(path):
    """A PNG and a workbook are compressed."""
    path = Path(path)
    if path.suffix == ".png":
        return QImage(str(path)).text()
    if path.suffix == ".xlsx":
        with zipfile.ZipFile(path) as book:
            return " ".join(book.read(name).decode() for name in book.namelist())
    return path.read_bytes().replace(b"\0", b"").decode("latin-1")


def test_a_picture_holds_what_it_shows_and_gives_the_same_picture_again(private):
    results = wb.simulate(private)
    results.save_plot("regret", "blog/plot.png")
    assert "secret" not in text_in("blog/plot.png")
    with pytest.raises(wb.InputError, match=r"log\.csv"):
        wb.load("blog/plot.png")
    shutil.copy("secret-client/log.csv", "blog")
    again = wb.simulate(wb.load("blog/plot.png"))
    assert list(again.summary["regret"]) == list(results.summary["regret"][1:])
    again.save_plot("regret", "again.png")
    same = pixels(QImage("again.png")) == pixels(QImage("blog/plot.png"))
    assert same.mean() > 0.999  # the shape at a curve's end goes by the agent's place in the list


def test_a_picture_finds_data_inside_its_own_folder(private):
    wb.simulate(private).save_plot("regret", "plot.png")
    assert wb.load("plot.png").testbed.file == private.testbed.file


def test_words_that_were_replaced_in_the_picture_are_not_carried(private):
    results = wb.simulate(private)
    results.save_plot("regret", "blog/a.png", names={"ours": "A"}, title="", caption="")
    assert [word for word in ("ours", "Prices", "log.csv") if word in text_in("blog/a.png")] == []
    results.save_plot("regret", "b.png", names={"ours": "A", "greedy": "A"})
    assert wb.load("b.png").names() == ["A", "greedy"]
    results.save_plot("regret", "c.png", labels="none")
    assert "ours" not in text_in("c.png")


def test_panels_that_were_left_out_and_a_sweeps_old_name_are_not_carried(tmp_path):
    testbeds = [ber(0.1, 0.2, name="secret"), ber(0.3, 0.4, name="open")]
    agents = [wb.Ucb(name="secret", c=wb.Sweep([1, 2]))]
    results = wb.simulate(wb.Experiment(testbeds=testbeds, agents=agents, runs=5, steps=9))
    names = {"secret, c = 1": "low", "secret, c = 2": "high"}
    results.save_plot("regret", tmp_path / "plot.png", panels=["open"], names=names)
    assert "secret" not in text_in(tmp_path / "plot.png")
    assert wb.load(tmp_path / "plot.png").testbed_names() == ["open"]


def test_one_switch_leaves_the_experiment_out(private, new_window):
    wb.simulate(private).save_plot("regret", "python.png", bare=True)
    wb.save(private, "private.toml")
    window = new_window("private.toml")
    run_to_end(window)
    for name in ("blog/with.png", "without.png"):
        window.commands["picture"].trigger()
        form = dialog(window, PictureDialog)
        if name == "without.png":
            form.carries.click()
        form.save(Path(name))
        settle(window)
    assert (text_in("python.png"), text_in("without.png")) == ("", "")
    assert ("ours" in text_in("blog/with.png"), "secret" in text_in("blog/with.png")) == (
        True,
        False,
    )
    window.filing.take(Path("blog/with.png"))  # its data file is then chosen in the form
    settle(window)
    assert [fault.path for fault in window.document.faults] == [("testbed", "file")]


def test_an_exports_picture_reopens_whole_in_its_folder_and_tells_no_more_outside_it(private):
    wb.simulate(private).save("out", png=True)
    shutil.move("out", "moved")
    whole = wb.load("moved/regret.png")
    assert (whole.description, whole.agents) == (private.description, private.agents)
    assert not any("secret" in text_in(file) for file in Path("moved").glob("*.png"))
    assert not any("secret-client" in text_in(file) for file in Path("moved").rglob("*.*"))
    wb.save(whole.replace(seed=7), "moved/experiment.toml")
    alone = wb.load("moved/regret.png")
    assert (alone.seed, alone.names()) == (1, ["ours", "greedy"])


def test_an_exports_pictures_can_be_bare(private, new_window, monkeypatch):
    wb.save(private, "private.toml")
    wb.simulate(private).save("python", png=True, bare=True)
    monkeypatch.setattr(
        "sys.argv", ["app", "run", "private.toml", "--out", "command", "--png", "--bare"]
    )
    with pytest.raises(SystemExit):
        cli.main()
    window = new_window("private.toml")
    run_to_end(window)
    window.commands["results"].trigger()
    form = dialog(window, ResultsDialog)
    form.folder.setText(str(Path("window").resolve()))
    form.carries.click()
    form.export()
    settle(window)
    assert [text_in(f"{out}/regret.png") for out in ("python", "command", "window")] == [""] * 3
    assert QImage("command/regret.png").width() == QImage("window/regret.png").width() == 1600


@pytest.mark.parametrize("suffix", ["svg", "csv"])
def test_no_plot_names_a_hidden_agent(tmp_path, suffix):
    two = {"c": wb.Sweep([1, 2]), "initial": wb.Sweep([0, 1]), "stop": wb.Posterior()}
    agents = wb.Ucb(name="secret", hidden=True, **two), wb.Ucb(**two), wb.Softmax(name="softmax")
    results = run(ber(0.2, 0.6), *agents, runs=20, steps=30, description="secret")
    for plot in [*USUAL_PLOTS, "stage"]:
        watched = {"agent": "softmax"} if plot == "held" else {}
        results.save_plot(plot, tmp_path / f"plot.{suffix}", theory=True, **watched)
        assert "secret" not in text_in(tmp_path / f"plot.{suffix}"), plot


def test_other_kinds_of_file_and_a_notebook_hold_no_path(private):
    results = wb.simulate(private.replace(steps=3))
    for name in ("all.svg", "all.pdf", "stage.gif"):
        results.save_plot(Path(name).stem, f"blog/{name}", width=640)
    wb.analyse(private.testbed.file, arm="variant", reward="paid", better="more").save("blog")
    assert [file.name for file in Path("blog").iterdir() if "secret" in text_in(file)] == []
    assert "secret-client" not in private._repr_html_() + results._repr_html_()
