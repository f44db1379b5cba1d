"""The policy map and the other views of a testbed with a context."""

import csv
import pickle
from dataclasses import replace

import numpy as np
import pytest

import workbench as wb
from tests.gui.driving import choose, pixels, run_to_end, settle, until
from workbench.agents import AGENTS
from workbench.base.declare import InputError
from workbench.features.plots.catalogue import PLOTS, shows_one_run
from workbench.features.policy_map.slices import Slice, view_over
from workbench.features.stage.game import Game
from workbench.features.stage.game_state import game_state
from workbench.features.stage.staged_run import StagedRun
from workbench.features.stage.still import still
from workbench.figures.map_marks import Borders, Cells, Dots, Tag
from workbench.figures.page import Page
from workbench.figures.painting.picture import image
from workbench.figures.subject import Options, Subject
from workbench.gui.files.filing import opened
from workbench.results.contexts.past import at_this_context

approx = pytest.approx
UCB = {"kind": "lin-ucb"}
# Arm 1 is the best where x1 > x2.
DIAGONAL = {"kind": "linear", "weights": [[0, 1, 0], [0, 0, 1]], "sd": 0.1}
TWO_CASES = {"kind": "segments", "means": [[0.1, 0.2], [0.9, 0.8]], "segments": ["A", "B"]}
COPIES = {"kind": "epsilon-greedy", "per_segment": True}
WAVES = UCB | {"basis": {"kind": "fourier", "size": 20, "scale": 0.4}}


@pytest.fixture
def by_sign():
    class BySign(wb.PythonAgent):
        kind = "by-sign"

        def choose(self, t, context):
            return int(context[0] <= 0)

    yield BySign()
    del AGENTS.members["by-sign"]


def staged(testbed, agent, steps=400):
    experiment = wb.Experiment(testbed=testbed, agents=[agent], runs=1, steps=steps)
    return StagedRun(experiment, experiment.cells, 0)


def subject_at(staged_run, step, **options):
    watches = staged_run.watches(step)
    return Subject(
        staged_run.experiment, watch=watches[0], watches=watches, options=Options(**options)
    )


def marks(figure, kind):
    return [mark for mark in figure.marks if isinstance(mark, kind)]


def data(subject, plot="map"):
    (table,) = PLOTS[plot].figure_for_file(subject).data()
    return table


def test_the_map_settles_on_the_true_border():
    subject = subject_at(staged(DIAGONAL, UCB), 400)
    table, figure = data(subject), PLOTS["map"].figure(subject)
    away = table["x"] - table["y"]
    clear = abs(away) > 0.3
    assert (table["favoured_arm"][clear] == np.where(away > 0, 1, 2)[clear]).all()
    assert table["sureness"][abs(away) < 0.05].mean() < 0.5 < table["sureness"][clear].mean()
    (border,) = next(one for one in marks(figure, Borders) if one.name).paths
    assert border[:, 0] == approx(border[:, 1], abs=1e-6)
    assert np.ptp(border[:, 0]) > 1.95
    assert {tag.text: tag.x > tag.y for tag in marks(figure, Tag)} == {"1": True, "2": False}


def test_before_any_reward_every_arm_ties_and_the_bonus_is_the_length_of_phi():
    subject = subject_at(staged(DIAGONAL, UCB | {"alpha": 2}), 1)
    table = data(subject)
    assert not table["favoured_arm"].any()
    assert table["bonus_1"] == approx(2 * np.sqrt(1 + table["x"] ** 2 + table["y"] ** 2))
    lines = [text for _, text in PLOTS["map"].figure(subject).reading(1, -1)]
    assert lines[:2] == ["x1 = 1, x2 = −1", "1: estimate 0, bonus 3.46, truth 1"]


@pytest.mark.parametrize("agent", [UCB | {"link": "logistic"}, WAVES], ids=["plain", "waves"])
def test_the_interpolated_plane_is_the_agents_own_view(agent):
    (watch,) = staged({"kind": "logistic", "features": 4}, agent).watches(300)
    where = Slice(watch.cell.testbed.context_features(), (3, 1), 81)
    contexts = where.contexts(np.linspace(-1, 1, 81))
    assert not contexts[:, [0, 2]].any()
    assert approx(np.array(where.places())) == contexts[:, [3, 1]].T
    exact = watch.cell.agent.outlook(watch.record.choosing, contexts)
    assert view_over(watch, where, np.empty(0)).index == approx(exact.index, abs=1e-4)


def test_the_wheel_is_a_disc_with_a_hub():
    figure = PLOTS["map"].figure(subject_at(staged({"kind": "wheel", "delta": 0.6}, UCB), 5))
    rim, borders = marks(figure, Borders)
    assert np.hypot(*rim.paths[0].T) == approx(1, abs=0.01)
    x, y = np.concatenate(borders.paths).T
    assert (np.minimum(abs(np.hypot(x, y) - 0.6), np.minimum(abs(x), abs(y))) < 0.012).all()


def test_an_agent_that_ignores_the_context_has_one_colour_and_users_code_has_none(by_sign):
    blind = subject_at(staged(DIAGONAL, {"kind": "ucb"}), 50)
    assert set(data(blind)["favoured_arm"]) == {blind.watch.arm + 1}
    hidden = subject_at(staged(DIAGONAL, by_sign), 50)
    assert not data(hidden)["favoured_arm"].any()
    assert "unknown" in PLOTS["map"].figure(hidden).caption


def test_the_table_has_each_copys_own_means():
    staged_run = staged(TWO_CASES, COPIES)
    subject, record = subject_at(staged_run, 400), next(staged_run.tracers[0].records(400))
    table = data(subject)
    for segment, arm in np.ndindex(2, 2):
        own = (record.choosing.segment == segment) & (record.arm == arm)
        expected = record.reward[own].mean() if own.any() else 0
        assert table[f"estimate_{arm + 1}"][segment] == approx(expected)
    assert marks(PLOTS["map"].figure(subject), Cells)[0].notes[2] == "true 0.9"


def test_the_confusion_counts_every_pull(by_sign):
    staged_run = staged(DIAGONAL, by_sign)
    table, record = (
        data(subject_at(staged_run, 400), "confusion"),
        next(staged_run.tracers[0].records(400)),
    )
    x1, x2 = record.choosing.context.T
    expected = [np.sum(((x1 <= x2) == best) & ((x1 <= 0) == arm)) for best, arm in np.ndindex(2, 2)]
    assert table["pulls"].tolist() == expected


def test_estimates_over_time_are_for_the_steps_context():
    staged_run = staged(DIAGONAL, UCB)
    (now,) = staged_run.watches(300)
    history, context = at_this_context(now).history, now.record.choosing.context
    assert history.truth == approx(np.tile(context, (len(history.step), 1)))
    for row in (0, 20, -1):
        (then,) = staged_run.watches(int(history.step[row]))
        expected = now.cell.agent.outlook(then.record.learned, context[None]).estimates[0]
        assert history.estimates[row] == approx(expected)


def test_the_stage_piles_only_the_contexts_own_rewards():
    staged_run = staged(TWO_CASES, {"kind": "ucb"})
    state, record = staged_run.state_at(100), next(staged_run.tracers[0].records(100))
    here = record.choosing.segment == record.choosing.segment[-1]
    assert state.context == "AB"[int(record.choosing.segment[-1])]
    assert state.rows[0].after.on_piles.tolist() == np.bincount(record.arm[here], None, 2).tolist()
    assert state.rows[0].after.earned == record.reward.sum()
    first, later = (staged(DIAGONAL, UCB).state_at(step) for step in (1, 100))
    assert (later.rows[0].before.on_piles.sum(), later.rows[0].after.on_piles.sum()) == (0, 1)
    assert (later.rows[0].after.pulls.sum(), later.span) == (100, first.span)


def test_the_game_shows_the_segment_to_come_or_says_why_it_cannot():
    game = Game.deal(staged(TWO_CASES, COPIES).experiment, 0, 30)
    for _ in range(20):
        game.pull(1)
    state = game_state(game, revealed=False)
    here = game.segments[:20] == game.segments[20]
    assert state.context == "AB"[game.segments[20]]
    assert state.rows[0].after.pulls.tolist() == [0, here.sum()]
    (rival,) = game.rivals.values()
    assert state.rows[1].after.pulls == approx(np.bincount(rival.pulls.arm[:20][here], None, 2))
    assert not state.rows[1].after.piles.any()
    with pytest.raises(InputError, match="no context comes twice"):
        Game.deal(staged(DIAGONAL, UCB).experiment, 0, 30)


@pytest.fixture
def people(tmp_path):
    rng = np.random.default_rng(1)
    ages, heights = rng.uniform(20, 80, 300).round(2), rng.uniform(150, 200, 300).round(2)
    rows = (
        f"{age},{'north' if at % 3 else 'south'},{height},{'old' if age > 50 else 'young'}"
        for at, (age, height) in enumerate(zip(ages, heights, strict=True))
    )
    path = tmp_path / "people.csv"
    path.write_text("\n".join(["age,region,height,group", *rows]))
    return {"kind": "classification", "file": str(path), "label": "group"}


def test_a_files_map_is_in_its_own_units(people):
    figure = PLOTS["map"].figure(subject_at(staged(people, UCB), 300))
    assert (figure.x.label, figure.y.label) == ("age", "height")
    assert figure.x.span == approx((20, 80), abs=1.5)
    assert "commonest" in figure.caption
    assert all(((dots.y >= 150) & (dots.y <= 200)).all() for dots in marks(figure, Dots))


def test_a_files_map_starts_on_the_columns_that_tell_the_labels_apart(tmp_path):
    values = np.random.default_rng(1).normal(size=(200, 4))
    rows = (f"{a},{b},{c},{d},{'up' if b + d > 0 else 'down'}" for a, b, c, d in values)
    (tmp_path / "four.csv").write_text("\n".join(["a,b,c,d,way", *rows]))
    testbed = {"kind": "classification", "file": str(tmp_path / "four.csv"), "label": "way"}
    figure = PLOTS["map"].figure(subject_at(staged(testbed, UCB), 5))
    assert (figure.x.label, figure.y.label) == ("b", "d")


@pytest.mark.parametrize("mode", ["replay", "resample"])
def test_on_a_log_the_table_agrees_with_each_steps_own_estimates(mode):
    staged_run = staged(wb.load("shop").testbed.replace(mode=mode), UCB)
    for step in range(100, 110):
        subject = subject_at(staged_run, step)
        table, m = data(subject), subject.watch.record.learned
        row = [table[f"estimate_{arm}"][int(m.segment)] for arm in (1, 2, 3)]
        assert row == approx(subject.watch.cell.agent.estimates(m))
    state = staged_run.state_at(110)
    for outline, mean in zip(state.outlines, state.truth, strict=False):
        assert np.average(outline.rewards, weights=outline.widths) == approx(mean)


def test_every_view_can_be_painted_for_every_kind_of_context(qapp, people, by_sign):
    many = {"kind": "segments", "means": np.random.default_rng(1).random((40, 3)).tolist()}
    shop = wb.load("shop").testbed
    cases = [
        ({"kind": "linear", "features": 1, "delay": 3}, {"kind": "lin-thompson"}),
        ({"kind": "linear", "features": 3, "arms": 30}, {"kind": "square-cb"}),
        ({"kind": "linear", "arms": 1}, UCB),
        (DIAGONAL, {"kind": "oracle"}),
        (many, COPIES),
        (many, by_sign),
        (people | {"context": ["age"]}, UCB),
        (people | {"context": ["region"]}, UCB),
        (shop, UCB),
    ]
    for testbed, agent in cases:
        staged_run = staged(testbed, agent)
        for step in (1, 30):
            subject = subject_at(staged_run, step)
            names = list(filter(shows_one_run, PLOTS))
            figures = [PLOTS[name].figure_for_file(subject) for name in names]
            figures = pickle.loads(pickle.dumps([*figures, still(staged_run.state_at(step))]))
            assert not figures[names.index("map")].empty
            assert len(np.unique(pixels(image(figures, Page(900, 800))))) > 50
        before = PLOTS["map"].figure(replace(subject, watch=None, opening=staged_run.opening()))
        assert "will appear" in before.empty or "Press Run" in before.caption


def test_the_map_from_python(qapp, tmp_path):
    testbed = {"kind": "linear", "features": 3}
    results = wb.simulate(staged(testbed, UCB, 50).experiment)
    for suffix in ("png", "svg", "pdf", "csv"):
        results.save_plot("map", tmp_path / f"map.{suffix}", features=("x3", 1))
    with (tmp_path / "map.csv").open(encoding="utf-8-sig") as file:
        assert len(list(csv.DictReader(file))) == 81 * 81
    assert ">x3<" in (tmp_path / "map.svg").read_text(encoding="utf-8")
    with pytest.raises(InputError, match="no feature is named"):
        results.save_plot("map", tmp_path / "map.png", features=("x9", 1))
    with pytest.raises(InputError, match="needs a context"):
        wb.simulate(wb.load(runs=1, steps=5)).save_plot("map", tmp_path / "map.png")
    pyplot = pytest.importorskip("matplotlib.pyplot")
    axes = results.plot("map", features=(3, 1))
    axes.figure.canvas.draw()
    assert (axes.get_xlabel(), len(axes.images)) == ("x3", 1)
    pyplot.close(axes.figure)


def test_the_map_comes_with_a_context_and_follows_the_timeline(window):
    view = window.docks.views["map"]
    assert not view.isVisible()
    window.filing.adopt(opened("linear-contest"))
    window.document.set(("runs",), 8, "fewer runs")
    window.document.set(("steps",), 200, "fewer steps")
    settle(window)
    assert view.isVisible()
    assert len(marks(view.figure, Tag)) == 5
    window.transport.seek(40)
    until(lambda: "step 40." in view.figure.caption)
    early = pixels(view.grab().toImage())
    run_to_end(window)
    assert "step 200." in view.figure.caption
    window.transport.seek(40)
    settle(window)
    assert (pixels(view.grab().toImage()) == early).all()
    assert not window.docks.map_bar.isVisible()

    window.document.set(("testbed",), {"kind": "linear", "features": 3}, "more features")
    settle(window)
    choose(window.docks.map_bar.across, "x2")
    assert (view.figure.x.label, view.figure.y.label) == ("x2", "x1")
    assert "x3 is held at its mean" in view.figure.caption
    window.document.history.setClean()
    window.filing.adopt(opened("ten-armed"))
    settle(window)
    assert not view.isVisible()
