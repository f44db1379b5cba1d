"""Tables as CSV, Markdown, LaTeX and a workbook, and results in a notebook."""

import base64
import io
import re
import subprocess
import sys
from types import ModuleType

import pandas as pd
import pytest
from PySide6.QtGui import QGuiApplication, QImage

import workbench
from tests.gui.driving import click, run_to_end, settle, until
from workbench import TextTable, notebook
from workbench.agents import AGENTS
from workbench.engine.child_process.wire import Wire

NASTY = "=1+1 & <b>50%</b> | a_b $x$ ε"


@pytest.fixture(scope="module")
def results():
    agents = [workbench.Greedy(name=NASTY), workbench.Ucb(c=2), workbench.Random(name="007")]
    return workbench.simulate(workbench.load("ten-armed", runs=400).replace(agents=agents))


def test_each_format_escapes_in_its_own_way():
    table = TextTable(["Agent", "Regret"], [[NASTY, "−1,234.5"], ["[a]", "2 ± 1"]], 1, {(1, 1)})
    assert table.csv() == f"Agent,Regret\n'{NASTY},-1234.5\n[a],2 ± 1\n"
    markdown = [re.sub(" +", " ", line) for line in table.markdown().splitlines()]
    assert markdown[2] == r"| =1+1 \& \<b\>50%\</b\> \| a\_b \$x\$ ε | −1,234.5 |"
    assert markdown[3] == r"| \[a\] | **2 ± 1** |"
    assert [re.sub(" +", " ", line) for line in table.latex().splitlines()] == [
        r"\begin{tabular}{lr}",
        r"\toprule",
        r"Agent & Regret \\",
        r"\midrule",
        r"=1+1 \& $<$b$>$50\%$<$/b$>$ \textbar{} a\_b \$x\$ $\varepsilon$ & $-$1,234.5 \\",
        r"{}[a] & \textbf{2 $\pm$ 1} \\",
        r"\bottomrule",
        r"\end{tabular}",
    ]
    assert "<b>50" not in table.html()


def test_latex_sets_cyrillic_in_its_own_font_encoding():
    """pdfLaTeX has compiled this row with the preamble that the docs give."""
    row = workbench.TextTable(["Agent"], [["ciąg ε-Жад ѝ"]]).latex().splitlines()[4]
    assert row == (
        r"ci\k{a}g $\varepsilon$-{\fontencoding{T2A}\selectfont{\CYRZH}{\cyra}{\cyrd}} "
        r"{\fontencoding{T2A}\selectfont{\`\cyri}} \\"
    )


def test_bold_marks_the_least_regret_and_all_that_are_too_close_to_it(results):
    assert "UCB, c = 2 has the least regret" in results.table().note
    assert results.table("reward", "regret").bold == {(1, 2)}
    assert not results.table("reward").bold
    twins = [workbench.Ucb(c=2), workbench.Ucb(c=2.001), workbench.Random()]
    close = workbench.simulate(results.experiment.replace(agents=twins, runs=20))
    assert close.table().bold == {(0, 1), (1, 1)}
    for changes in ({"runs": 1}, {"agents": twins[:1]}):
        assert not workbench.simulate(results.experiment.replace(**changes)).table().bold


def test_the_sd_is_that_of_the_runs(results, tmp_path):
    sd = pd.DataFrame(results.runs).groupby("agent", sort=False).regret.std().to_numpy()
    table = results.table("regret", sd=True)
    assert table.rows[1][1].endswith(f"± {sd[1]:.0f}")
    table.save(tmp_path / "table.csv")
    saved = pd.read_csv(tmp_path / "table.csv")
    assert saved.regret_sd.to_numpy() == pytest.approx(sd)
    assert list(saved.regret) == pytest.approx(results.summary["regret"], rel=1e-14)


def test_any_columns_make_a_table(results, tmp_path):
    table = TextTable.of(results.comparisons)
    assert (table.names, table.rows[0][-2:]) == (2, ["worse", ""])
    assert pd.read_csv(io.StringIO(table.csv())).agent[0] == f"'{NASTY}"
    with pytest.raises(workbench.InputError, match=r"\.csv, \.md, \.tex"):
        table.save(tmp_path / "table.doc")
    with pytest.raises(workbench.InputError, match='did you mean "regret"'):
        results.table("regrets")


def test_the_workbook_keeps_names_as_text_and_spares_the_users_own(results, tmp_path):
    results.save(tmp_path / "fresh")
    book = pd.read_excel(tmp_path / "fresh" / "summary.xlsx", None, engine="openpyxl", dtype=object)
    assert list(book) == ["summary", "intervals", "comparisons", "notes"]
    assert list(book["summary"].agent) == [NASTY, "UCB, c = 2", "007"]
    assert list(book["summary"].regret) == pytest.approx(results.summary["regret"], rel=1e-14)
    (tmp_path / "summary.xlsx").write_text("mine")
    assert "summary-as-run.xlsx" in results.save(tmp_path, force=True)
    assert (tmp_path / "summary.xlsx").read_text() == "mine"


def test_the_leaderboard_copies_as_latex_with_the_sd(window):
    run_to_end(window)
    window.commands["compare"].trigger()
    grid = window.leaderboard.table
    until(lambda: "1,000" in grid.as_table().note)
    for text in ("Show the sd of the runs", "Copy as LaTeX"):
        next(action for action in grid.menu().actions() if action.text() == text).trigger()
    copied = QGuiApplication.clipboard().text()
    QGuiApplication.clipboard().clear()
    regrets = window.display.report().outcomes[2].score("regret")
    bold = rf"{regrets.mean():.0f} $\pm$ {regrets.std(ddof=1):.0f}"
    assert re.findall(r"\\textbf\{(.*?)\}", copied) == [bold]


@pytest.mark.parametrize("testbeds", [1, 2])
def test_a_button_sets_the_runs_that_would_settle_a_lead(window, testbeds):
    coins = [workbench.Bernoulli(means=[0, 1], name=name) for name in "ab"]
    where = {"testbeds": coins} if testbeds > 1 else {"testbed": coins[0]}
    agents = [workbench.EpsilonGreedy(epsilon=0.8), workbench.Random()]
    window.filing.start_from(workbench.Experiment(**where, agents=agents, runs=20, steps=500))
    run_to_end(window)
    window.commands["compare"].trigger()
    board = window.leaderboard
    until(lambda: "ahead in these 20 runs" in board.verdict.text())
    settle(window)
    runs = int(re.search(r"(\d+) runs would settle it", board.verdict.text())[1])
    assert board.settle.text() == f"Use {runs} runs"
    click(board.settle)
    assert window.setup.fields["runs"].entry.text() == str(runs)
    settle(window)
    if testbeds > 1:  # a study waits to be run again
        run_to_end(window)
    until(lambda: board.table.as_table().note and "ahead" not in board.verdict.text())
    assert board.settle.isHidden()


@pytest.mark.usefixtures("qapp")
def test_a_notebook_shows_a_table_and_a_plot(results):
    from IPython.core.formatters import HTMLFormatter

    for thing in (results, results.experiment):
        page = HTMLFormatter()(thing)
        assert "&lt;b&gt;50%" in page
        assert "UCB, c = 2</td>" in page
        picture = QImage.fromData(base64.b64decode(re.search('base64,(.*?)"', page)[1]))
        assert picture.width() == 1280


def test_only_long_work_in_a_notebook_has_a_progress_bar(results, monkeypatch, capsys):
    def printed(**more):
        workbench.simulate(results.experiment.replace(runs=8), **more)
        return capsys.readouterr().out

    monkeypatch.setitem(sys.modules, "ipykernel", ModuleType("ipykernel"))
    monkeypatch.setattr(notebook, "_SECONDS_BEFORE_BAR", 600)
    assert printed() == ""
    monkeypatch.setattr(notebook, "_SECONDS_BEFORE_BAR", 0)
    assert "100%" in printed()
    assert printed(progress=False) == ""
    monkeypatch.delitem(sys.modules, "ipykernel")
    assert printed() == ""


def test_show_hands_the_window_an_agent_that_has_no_file(monkeypatch):
    monkeypatch.setattr(AGENTS, "members", dict(AGENTS.members))

    class First(workbench.PythonAgent):
        kind = "first"

        def choose(self, t):
            return 0

    experiment = workbench.load("ten-armed", runs=2).replace(agents=[First()])
    program = (
        "import sys, workbench; from workbench.gui.handed import received\n"
        "data = received(sys.stdin.buffer.read()).to_data()\n"
        "print(workbench.Experiment.from_data(data).agents[0].kind)"
    )
    done = subprocess.run(
        [sys.executable, "-c", program], input=Wire().pack(experiment), capture_output=True
    )
    assert (done.stdout.strip(), done.stderr) == (b"first", b"")
