"""Users' testbeds that give a context, offers and features, and Python agents that take them."""

import numpy as np
import pytest

import workbench as wb
from tests.core.helpers import build, played, played_uncompiled, run
from workbench.compiled import Family, lanes
from workbench.features.plots.catalogue import PLOTS, needs_context


def shop(**members):
    """Step t has the context (t, −t), lacks arm t mod 3, and gives arm a the features (a, t)."""

    class Shop(wb.PythonTestbed):
        kind = "shop"
        noise_sd = 0

        def start(self, rng):
            self.calls = []
            return [0, 0, 0]

        def context(self, t, rng):
            self.calls = ["context"]
            return t, -t

        def available(self, t, rng):
            self.calls.append("available")
            return {0, 1, 2} - {t % 3}

        def features(self, t, rng):
            self.calls.append("features")
            return [(a, t) for a in range(3)]

        def move(self, t, rng):
            assert members or self.calls == ["context", "available", "features"]
            return [0, 1, 2]

        def pay(self, arm, t, rng):
            assert members or arm != t % 3
            return arm

    return type("Shop", (Shop,), {"kind": "shop"} | members)()


def compiled_shop(**members):
    class CompiledShop(Family):
        kind = "compiled-shop"
        context_size, feature_size = 2, 2

        @staticmethod
        def context(s, t, luck):
            s.context[0], s.context[1] = t, -t

        @staticmethod
        def available(s, a, t, luck):
            return a != t % 3

        @staticmethod
        def features(s, t, luck):
            for a in range(s.arms):
                s.arm_features[a][0], s.arm_features[a][1] = a, t

        @staticmethod
        def pay(s, arm, mean, t, luck):
            return mean

    return type("CompiledShop", (CompiledShop,), {"kind": "compiled-shop"} | members)(
        means=[0, 1, 2]
    )


@pytest.mark.parametrize("make", [shop, compiled_shop])
def test_the_agents_are_shown_what_the_testbed_gives(make):
    record = played(make(), wb.LinUcb(), steps=6)
    assert record.choosing.context.tolist() == [[t, -t] for t in range(1, 7)]
    assert record.available.tolist() == [[1, 0, 1], [1, 1, 0], [0, 1, 1]] * 2
    assert record.arm_features[4].tolist() == [[0, 5], [1, 5], [2, 5]]
    assert record.regret[-1] == (np.array([2, 1, 2] * 2) - record.arm).sum()
    phis = record.arm_features[np.arange(6), record.arm]
    theta = np.linalg.solve(np.eye(2) + phis.T @ phis, phis.T @ record.reward)
    assert record.learned.level[-1] == pytest.approx(record.arm_features[-1] @ theta)


def test_a_context_can_be_a_segment(tmp_path):
    def in_python(self, t, rng):
        return t % 2

    def in_a_rule(s, t, luck):
        return lanes(t % 2)

    rest = {"segments": ("even", "odd"), "available": None, "features": None}
    record = played_uncompiled(compiled_shop(context=in_a_rule, **rest), wb.Ucb(), steps=2)
    assert record.choosing.context.tolist() == [[0, 1], [1, 0]]
    results = run(shop(context=in_python, **rest), wb.Ucb(per_segment=True), steps=6)
    trace = results.trace()
    assert list(trace["segment"]) == ["odd", "even"] * 3
    assert sorted(trace["arm"][::2]) == [1, 2, 3]
    results.save_plot("map", tmp_path / "map.csv")
    assert "even" in (tmp_path / "map.csv").read_text()


def test_the_results_say_that_a_regression_leaves_the_context_unread():
    def is_told(testbed, agent):
        notes = wb.simulate(build(testbed, agent, runs=1, steps=3)).notes
        return any("features, and not the context" in note for note in notes)

    assert is_told(shop(), wb.LinUcb())
    assert not is_told(shop(), wb.Random())
    assert not is_told(wb.ArmFeatures(), wb.LinUcb())


def test_every_plot_can_be_drawn_for_a_users_context(tmp_path):
    results = run(shop(), wb.LinUcb(), steps=6)
    for name in ("stage", "intervals", "estimates", *filter(needs_context, PLOTS)):
        results.save_plot(name, tmp_path / f"{name}.csv")


def test_a_python_agent_gets_what_it_names_and_a_late_reward_comes_with_its_own():
    seen = []

    class Curious(wb.PythonAgent):
        kind = "curious"

        def choose(self, t, available, features):
            assert features.tolist() == [[0, t], [1, t], [2, t]]
            return max(available)

        def learn(self, arm, reward, features, context, available):
            seen.append((features[arm].tolist(), context.tolist(), available))

    played(type(shop())(delay=2), Curious(), steps=4)
    assert seen == [([2, 1], [1, -1], [0, 2]), ([1, 2], [2, -2], [0, 1])]


def test_a_python_agent_is_refused_what_it_cannot_take():
    def agent(choose):
        return type("Picky", (wb.PythonAgent,), {"kind": "picky", "choose": choose})()

    assert set(played(wb.Gaussian(arms=3), agent(lambda _, t, available: available[2])).arm) == {2}
    for testbed, choose, reason in [
        (shop(), lambda _, t: 0, "only some arms are on offer; .* an argument named available"),
        (wb.Gaussian(), lambda _, t, features: 0, "picky needs features .* gaussian"),
        (shop(), lambda _, t, available: 1, r"step 1 .* returned 1, but .* on offer are \[0, 2\]"),
    ]:
        with pytest.raises(wb.InputError, match=reason):
            run(testbed, agent(choose))


@pytest.mark.parametrize(
    ("members", "reason"),
    [
        ({"context": lambda self, t, rng: 1}, "line .* context returned 1, .* set the class's seg"),
        ({"context": lambda self, t, rng: [0] * t}, "at other steps it has 1 numbers"),
        ({"context": lambda self, t, rng: 2, "segments": 2}, "not a segment from 0 to 1"),
        ({"segments": ["a", "a"]}, "Shop.segments must be"),
        ({"available": lambda self, t, rng: [True, False]}, "not a list of arms from 0 to 2"),
        ({"available": lambda self, t, rng: [0][: t < 70]}, "step 70 .* at least one arm"),
        ({"features": lambda self, t, rng: [[1], [2]]}, "for each of the 3 arms"),
        ({"features": lambda self, t, rng: [[np.nan]] * 3}, "features returned"),
    ],
)
def test_a_wrong_result_is_named_with_its_line(members, reason):
    with pytest.raises(wb.InputError, match=reason):
        run(shop(**members), wb.LinUcb())


def test_a_compiled_testbed_must_say_its_sizes_and_decides_its_own_offers():
    with pytest.raises(wb.InputError, match="set its feature_size"):
        build(compiled_shop(feature_size=None), wb.Ucb())
    with pytest.raises(wb.InputError, match="awake: compiled-shop decides the offers itself"):
        compiled_shop().replace(awake=0.5)


def test_a_helper_or_a_parameter_of_the_same_name_keeps_its_meaning():
    testbed = shop(context=3, available=None, features=lambda self, arm, rng: None)
    cell = build(testbed, wb.Gittins(noise_sd=1)).cells[0]
    assert not cell.problem.best_arm_varies
    assert "write def features(self, t, rng)" in cell.testbed.cautions()[0]
