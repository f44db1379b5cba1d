"""Reading experiment files as people write them, and refusing the rest with one clear message."""

import copy
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import workbench as wb
from tests.core.catalogue import BUILT_IN, TESTBEDS, everyone
from tests.core.helpers import build, det
from workbench.engine import capacity, parts
from workbench.engine.simulation import Simulation
from workbench.experiment.storage import parse, text_of, to_toml

QUICK = settings(derandomize=True, database=None, deadline=None, max_examples=400)
TEXT = """\
title = "Café"
runs = 20

[testbed]
kind = "gaussian"
means = { draw = "normal", sd = 2 }

[[agents]]
kind = "epsilon-greedy"
epsilon = { sweep = [0.1, 0.2] }
"""
EXPECTED = wb.Experiment(
    title="Café",
    runs=20,
    testbed=wb.Gaussian(means=wb.NormalDraw(sd=2)),
    agents=[wb.EpsilonGreedy(epsilon=wb.Sweep([0.1, 0.2]))],
)


@pytest.fixture
def load(tmp_path):
    def load(content):
        path = tmp_path / "mine.toml"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return wb.load(path)

    return load


def from_text(text):
    return wb.Experiment.from_data(parse(text, Path()))


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"], ids=repr)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_a_file_as_notepad_saves_it(load, encoding, ending):
    mark = "\ufeff" * (encoding == "utf-16-be")
    assert load((mark + TEXT.replace("\n", ending)).encode(encoding)) == EXPECTED


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("20", "2e1"),
        ("runs", "Runs"),
        ('"gaussian"', '" Gaussian"'),
        ("epsilon-greedy", "Epsilon_Greedy"),
        ("[testbed]", "[Testbed]"),
        ("sweep", "SWEEP"),
        ("title", "format = 1\ntitle"),
    ],
)
def test_other_spellings(load, old, new):
    assert load(TEXT.replace(old, new)) == EXPECTED


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("runs", "rums", 'unknown key "rums"; did you mean "runs"?'),
        ("epsilon =", "epsilom =", 'agents[1]: unknown key "epsilom"; did you mean "epsilon"?'),
        ("gaussian", "gausian", 'testbed.kind: unknown testbed "gausian"; did you mean "gaussian"'),
        ("epsilon-greedy", "e-greedy", 'unknown agent "e-greedy"; did you mean'),
        ("0.2]", "1.2]", "agents[1].epsilon[2]: must be from 0 to 1, not 1.2"),
        ("0.2]", "0.1]", "the same value twice"),
        ("[0.1, 0.2]", "[]", "needs 1 to 10,000 values"),
        ("sd = 2", "sd = nan", "testbed.means.sd: must be a finite number"),
        ("sd = 2", "sd = 1e13", "must be within ±1e+12"),
        ("gaussian", "bernoulli", "bernoulli means must be from 0 to 1, but one can be any number"),
        ("20", "2.5", "runs: must be a whole number"),
        ("20", "true", "runs: must be a number"),
        ("20", '"20"', 'from 1 to 1,000,000, not "20"; leave out the quotes'),
        ("= 20", "=\u00a020", "(at line 2, column 7); type a plain character in place of the no-b"),
        ('"Café"', "“Café”", "in place of the left double quotation mark"),
        ("20", "{ sweep = [1, 2] }", "runs: cannot be swept"),
        ("20", "20\nRuns = 3", "given twice"),
        ("20", "20\nscore_from = 1001", "after the last step"),
        ("20", "20\nformat = 2", "from a newer Bandit Workbench"),
        ("20", "", "line 2"),
        ("0.2] }\n", "0.", "line 10"),
        ("[[agents]]", "[agents]", "write [[agents]] above each one"),
        ('"Café"', "0x" + "f" * 5000, "title: "),
        ("20", "20\nformat = 0x" + "f" * 5000, "format: "),
        ('"gaussian"', "0x" + "f" * 5000, "testbed.kind: "),
        ('"Café"', "[" * 5000, "not valid TOML"),
        ("20", "1e7", "runs: must be from 1 to 1,000,000"),
        ("20", "20\nsteps = 2e9", "steps: must be from 1 to 1,000,000,000"),
        ("20", "1e6\nsteps = 1e9", "lower runs or steps"),
        ('"gaussian"', '"gaussian"\narms = 1e6', "testbed.arms: must be from 1 to"),
        ('"gaussian"', f'"gaussian"\nsd = {{ sweep = {[*range(6000)]} }}', "12,000 settings"),
    ],
    ids=lambda value: value[:24],
)
def test_a_mistake_gets_one_message_with_the_file_and_the_key_or_line(load, old, new, message):
    with pytest.raises(wb.InputError) as refusal:
        load(TEXT.replace(old, new, 1))
    assert message in str(refusal.value)
    assert "mine.toml: " in str(refusal.value)
    assert str(refusal.value).isprintable()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "testbed: is missing"),
        (bytes(range(256)), "not a text file"),
        (b"\x89PNG\r\n\x1a\n", "a picture with no experiment"),
        (b"<!DOCTYPE html>", "not valid TOML"),
        (b"#" * 5_000_001, "larger than the limit"),
    ],
    ids=range(5),
)
def test_what_is_not_an_experiment(load, content, message):
    with pytest.raises(wb.InputError, match=message):
        load(content)


def test_what_cannot_be_found(tmp_path):
    sources = {"ten-armd": 'mean "ten-armed"', "x.toml": "no such file", tmp_path: "is a folder"}
    for source, message in sources.items():
        with pytest.raises(wb.InputError, match=message):
            wb.load(source)


def test_names_must_differ_and_default_ones_are_made_to():
    assert build(det(0), wb.Ucb(), wb.Ucb()).names() == ["UCB, c = 2", "UCB, c = 2 (2)"]
    with pytest.raises(wb.InputError, match=r"agents\[2\].name: another agent is named"):
        build(det(0), wb.Ucb(name="a"), wb.Greedy(name="a"))


def test_derived_defaults_are_saved_as_auto():
    assert 'width = "auto"\nnoise_sd = "auto"' in to_toml(build(det(0), wb.Ucb1()))


@pytest.mark.parametrize(
    ("testbed", "agent", "size", "setting"),
    [
        (wb.Gaussian(arms=10_000), wb.Ucb(), {"runs": 10**6}, "runs or arms"),
        (det(0, delay=10**6), wb.Ucb(), {"runs": 10**4, "steps": 10**7}, "runs, batch or delay"),
        (det(0), wb.SlidingWindowUcb(window=10**8), {"runs": 99, "steps": 10**9}, "runs or window"),
        (det(0), wb.Ucb(c=wb.Sweep(range(1000))), {"steps": 10**6}, "steps, or the number"),
    ],
    ids=["arms", "delay", "window", "curves"],
)
def test_what_would_not_fit_in_memory_is_refused_at_once(
    monkeypatch, testbed, agent, size, setting
):
    monkeypatch.setattr(capacity, "available", lambda: 2 * 10**9)
    with pytest.raises(wb.InputError, match=f"2.0 GB is free; lower {setting}"):
        Simulation(build(testbed, agent, **size))


@pytest.mark.parametrize(
    ("agent", "steps", "setting"),
    [
        (wb.SlidingWindowUcb(window=10**8), 10**9, "runs or window"),
        (wb.Ucb(c=wb.Sweep(range(1000))), 10**6, "steps, or the number"),
    ],
    ids=["window", "curves"],
)
def test_so_is_what_would_not_fit_even_if_no_run_were_kept(monkeypatch, agent, steps, setting):
    monkeypatch.setattr(capacity, "available", lambda: 2 * 10**9)
    with pytest.raises(wb.InputError, match=f"2.0 GB is free; lower {setting}"):
        wb.simulate(build(det(0), agent, steps=steps))


def test_a_change_replaces_a_key_however_the_file_spells_it(tmp_path):
    (tmp_path / "a.toml").write_text(f"Score-From = 5\n{TEXT}", encoding="utf-8")
    assert wb.load(tmp_path / "a.toml", score_from=9).score_from == 9


NAMES = st.text(st.characters(exclude_categories=["Cc", "Cs"]), min_size=1).filter(str.strip)


@QUICK
@given(NAMES, st.floats(-1e12, 1e12), st.integers(0, 2**63 - 1))
def test_any_name_number_and_seed_survive_saving(name, number, seed):
    testbed = wb.Gaussian(means=[number], labels=[name])
    experiment = build(testbed, wb.Greedy(name=name, initial=number), seed=seed, title=name)
    assert from_text(to_toml(experiment)) == experiment


SAMPLES = [everyone(testbed).to_data() for testbed in TESTBEDS.values()]
SAMPLES += [
    wb.load(preset).to_data() for preset in ("new-adverts", "corridor", "tic-tac-toe", "pendulum")
]
COMING_AND_GOING = wb.ArmFeatures(arms=2, joins=[1, 5], leaves=[9, 0], awake=[0.5, 1])
SAMPLES += [wb.Experiment(testbed=COMING_AND_GOING, agents=[wb.LinUcb(), wb.Ucb()]).to_data()]
KEYS = sorted({"kind", "draw", "sweep", "at", "every", "start", "sd", "low", "means"})
WORDS = [*BUILT_IN, "auto", "flat", "power", "linear", "switch", "sine", "normal", "poisson", ""]
NUMBERS = st.sampled_from([0, 1, 2, -1, 0.5, 5e-324, 1e-300, 1e12, 10**30]) | st.floats()
VALUES = st.recursive(
    NUMBERS | st.booleans() | st.sampled_from(WORDS) | st.dates(),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=3)
    ),
    max_leaves=4,
) | st.builds(lambda values: {"sweep": values}, st.lists(NUMBERS, max_size=2))


def places(value):
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        if key != "checksum":  # saving brings it up to date
            yield value, key
        if isinstance(item, dict | list):
            yield from places(item)


def assert_clean(read):
    """A refusal that can be shown, or an experiment that can be saved and set up to run."""
    try:
        experiment = read().ready()
    except wb.InputError as refusal:
        message = str(refusal)
    else:
        message = "accepted"
        assert from_text(to_toml(experiment)) == experiment
        for cell in experiment.cells:
            assert parts.TestbedPart.of(cell).arms == parts.AgentPart.of(cell).problem.arms > 0
            assert cell.label
    assert message.isprintable()


@settings(QUICK, max_examples=1000)
@given(st.data())
def test_any_value_in_any_place_is_refused_cleanly_or_valid(data):
    sample = data.draw(st.sampled_from(SAMPLES))
    sample = copy.deepcopy(sample | {"agents": [data.draw(st.sampled_from(sample["agents"]))]})
    table, key = data.draw(st.sampled_from(list(places(sample))))
    table[key] = data.draw(NUMBERS | VALUES)
    assert_clean(lambda: wb.Experiment.from_data(sample))


@QUICK
@given(st.integers(0, len(TEXT)), st.integers(0, 20), st.binary(max_size=4))
def test_a_damaged_file_is_refused_cleanly_or_valid(start, length, noise):
    content = TEXT.encode()[:start] + noise + TEXT.encode()[start + length :]
    assert_clean(lambda: wb.Experiment.from_data(parse(text_of(content), Path())))


@pytest.mark.parametrize("word", ["none", "never", "None"])
def test_a_sweep_of_stopping_rules_may_hold_none(tmp_path, word):
    (tmp_path / "stops.toml").write_text(
        'runs = 8\nsteps = 50\ntestbed = { kind = "bernoulli", means = [0, 1] }\n'
        f'[[agents]]\nkind = "thompson"\nstop = {{ sweep = ["{word}", {{ kind = "posterior" }}] }}'
    )
    experiment = wb.load(tmp_path / "stops.toml")
    assert [cell.agent.stop for cell in experiment.cells] == [None, wb.Posterior()]
    assert wb.simulate(experiment).summary["stopped"][1] == 1


def test_an_unknown_key_in_python_is_bad_input():
    class Mine(wb.PythonAgent):
        kind = "mine"
        threshold: float = 0.5

    experiment = wb.load("ten-armed")
    for make, key, meant in [
        (wb.EpsilonGreedy, "epsilom", "epsilon"),
        (wb.Gaussian, "Means", "means"),
        (wb.Ucb().replace, "stepsize", "step_size"),
        (wb.Experiment, "agent", "agents"),
        (experiment.replace, "run", "runs"),
        (Mine, "treshold", "threshold"),
    ]:
        with pytest.raises(wb.InputError, match=f'unknown key "{key}"; did you mean "{meant}"'):
            make(**{key: 1})


def test_every_public_function_refuses_an_unknown_key(tmp_path):
    experiment = wb.load("ten-armed", runs=2, steps=3)
    results = wb.simulate(experiment)
    needed = {wb.analyse: [tmp_path / "data.csv"], wb.param: [1, "help"]}
    needed[wb.fit] = [tmp_path / "data.csv"]
    returned = (wb.InputError, wb.Results, wb.Analysis, wb.PlannedTest, wb.TextTable)
    returned += (wb.Fits, wb.Learner)
    bases = (wb.PythonAgent, wb.PythonTestbed)
    offered = [one for name in wb.__all__ if (one := getattr(wb, name)) not in returned + bases]
    for function in (*offered, results.save, results.table, results.ranks, results.trace):
        with pytest.raises(wb.InputError, match='unknown key "wrong"'):
            function(*needed.get(function, ()), wrong=1)
    with pytest.raises(wb.InputError, match="wrong"):
        results.save_plot("regret", tmp_path / "regret.csv", wrong=1)
