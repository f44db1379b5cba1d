"""Reading a lesson's file: as people save it, when it is faulty, and when it is a stranger's."""

import math
import re
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.teaching.classes import HOMEWORK
from tests.teaching.writing import HEAD, shown, written
from workbench.base.declare import InputError
from workbench.features.lessons.checking import check_maths, lesson_faults
from workbench.features.lessons.expression import LessonExpression
from workbench.features.lessons.lessons import find_lesson
from workbench.figures.page import Page
from workbench.figures.painting.picture import image

EVERY_KEY = Path(__file__).parents[1] / "formats" / "lessons" / "1" / "every-key.md"
ASKED = "### Predict\n\nWhich?\n\n- [x] One\n- [ ] Two\n\n### Reveal\n\nSo."
SLIDER = "sliders.a = { start = 1, range = [0, 2] }"


@pytest.mark.parametrize(
    ("settings", "text", "line", "reason"),
    [
        ('show = "regert"', "", 14, 'did you mean "regret"'),
        ('shwo = "regret"', "", 14, 'did you mean "show"'),
        ("\nshow = regret", "", 15, "not valid TOML"),
        ("[experiment]\nruns = 4\nsteps = -1", "", 16, "experiment.steps"),
        ('[experiment]\nagents = [\n{ kind = "ucb" },\n{ kind = "ubc" },\n]', "", 17, '"ucb"'),
        (
            '[[experiment.agents]]\nkind = "ucb"\n[[experiment.agents]]\nkind = "ucb"\nc = -1',
            "",
            18,
            "c",
        ),
        ("experiment = { steps = 1e6 }", "", 14, "at most 100,000"),
        ("experiment = { runs = 1e5, steps = 1e5 }", "", 14, "10,000,000,000 pulls"),
        ('experiment = { preset = "../../x" }', "", 14, "is unknown"),
        ("sliders.a = { start = 3, range = [0, 2] }", "", 14, "within the range"),
        ("[sliders.a]\nrange = [0, 2]", "", 14, "sliders.a.start: is missing"),
        ("[sliders.a]\nstart = 1\nrange = [2, 0]", "", 16, "the lower first"),
        ("[view]\ntheory = true\nband = 'nome'", "", 16, 'view.band: unknown choice "nome"'),
        ("pulls = [\n{ arm = 1, reward = 1 },\n{ arm = 0, reward = 1 },\n]", "", 16, "[2].arm"),
        ("given = [\n'a',\n'b', 1.5]", "", 14, "given[3]: must be text"),
        ("run = 'last'", "", 14, '"median"'),
        (SLIDER, "", 14, "put {{slider a}} in the text"),
        (SLIDER, "{{slider b}}", 17, 'unknown slider "b"'),
        (SLIDER, "Move {{slider a}}", 17, "must stand alone"),
        (SLIDER, "{{slider a}}\n\n" + ASKED, 17, "put it in the Reveal"),
        ("", "One\ntwo {{stepz}}", 18, 'did you mean "steps"'),
        ("", "{{2^3}}", 17, "**"),
        ("", "{{steps", 17, "has no }}"),
        ("", "{{numbers(1, 3)}}", 17, "a list of 3"),
        ("", "{{numbers(1, 1e9)}}", 17, "100,000 numbers"),
        ("", '{{score("regert")}}', 17, 'did you mean "regret"'),
        ("", '{{score("regret", "tunrs")}}', 17, 'did you mean "turns"'),
        ("", '{{curve("regret", 11)}}', 17, "steps from 1 to 10"),
        ("values.x = 'score(\"regret\")'", "{{2 * x}}\n\n" + ASKED, 17, "belongs in the Reveal"),
        ("", "\n$$\\frac{1$$", 18, "cannot read the formula"),
        ("", "$\\def\\a{b}$", 17, "cannot define commands"),
        ("", ASKED.replace("[x]", "[ ]"), 21, "mark the right choice"),
        ("", ASKED.replace("[ ] ", ""), 22, "a choice starts with"),
        ("", ASKED.replace("Reveal", "Revael"), 24, 'did you mean "Reveal"'),
        ("", ASKED.partition("### Reveal")[0], 17, "needs a ### Reveal"),
        ("", "$x$ " * 201, 11, "at most 200 formulas"),
        ("", "$" + "\\left(" * 30 + "x" + "\\right)" * 30 + "$", 17, "at most 6 deep"),
        ("", "## A scene", 17, "another scene is called"),
        ('show = "regret"\nsketch = "turns"', "### Predict\nDraw.\n### Reveal\nSo.", 15, "range"),
        ('show = "regret"\ngiven = "tunrs"', "", 15, 'did you mean "turns"'),
        ('picture = "missing.png"', "", 14, "no such file"),
        ('picture = "lesson.md"', "", 14, "neither a PNG nor a JPEG"),
    ],
)
def test_a_fault_is_named_with_its_line(tmp_path, settings, text, line, reason):
    path = written(tmp_path, settings, text)
    with pytest.raises(InputError, match=f"line {line}: .*{re.escape(reason)}"):
        check_maths(find_lesson(path).scenes[0], shown(path)[0].numbers)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "line 1: a lesson starts with #"),
        (b"# Notes\n\nNo scene.", "has no scene"),
        (b"# A\n```toml\nformat = 2\nnew = 1\n```\n## B", "line 3: format: 2 is from a newer"),
        (b"\x89PNG\0\0\0\1\xff", "not a text file"),
        (b"#" * 300_001, "limit of 300 kB"),
        (b"# A\n" + b"".join(b"## %d\n" % n for n in range(61)), "at most 60 scenes"),
    ],
    ids=range(6),
)
def test_a_file_that_is_no_lesson(tmp_path, content, reason):
    (tmp_path / "a.md").write_bytes(content)
    with pytest.raises(InputError, match=f"a.md: .*{reason}"):
        find_lesson(tmp_path / "a.md")


def test_settings_may_be_empty_lists_lone_entries_and_text_of_several_lines(tmp_path):
    settings = 'show = []\nchecks = """1 <\n2"""\nview = { across = "ε", smoothing = 0 }'
    (scene,) = find_lesson(written(tmp_path, settings)).scenes
    assert (scene.show, scene.checks[0].text, scene.view.across) == ((), "1 < 2", "ε")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_as_windows_saves_it(tmp_path, encoding):
    text = f"{HEAD}\nThe café’s menu costs $5, or $7 for {{{{steps}}}} people.\n"
    (tmp_path / "a.md").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    passage = find_lesson(tmp_path / "a.md").scenes[0].opening[0]
    page = passage.html(shown(tmp_path / "a.md")[0].numbers, typeset=None)
    assert re.sub("<.*?>", "", page) == "The café’s menu costs $5, or $7 for 10 people."


@pytest.mark.parametrize(
    "text",
    ["open('x')", "__import__('os')", "steps.real", "[1][0]", "(lambda: 1)()", "[x for x in 'a']"],
)
def test_an_expression_is_only_arithmetic(text):
    with pytest.raises(InputError, match=r"unknown function|not arithmetic"):
        LessonExpression(text, 1, ["steps"])


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("2 + 3 * 4**2 / -8", -4),
        ("-2**2", -4),
        ("1 < 2 < 2", 0),
        ("mean(1 < [1, 2, 3, 4] <= 3)", 0.5),
        ("sum([1, 2] if [0, 1] else 10)", 12),
        ("9**9**9**9", math.inf),
        ("normal_cdf(1.959964)", pytest.approx(0.975)),
    ],
)
def test_arithmetic(text, value):
    assert LessonExpression(text, 1, ()).number(None) == value


@pytest.mark.parametrize(
    "key",
    [
        'picture = "%s"',
        'experiment.testbed = {kind="data", " File"="%s"}',
        'experiment.testbed = {kind="data", file={sweep=["%s"]}}',
        'experiment.testbeds = [{kind="data", file="%s"}]',
    ],
)
@pytest.mark.parametrize(
    "name", ["../visits.csv", "..\\\\visits.csv", "ABSOLUTE", "link.csv", "C:x"]
)
def test_nothing_is_read_from_outside_the_folder(tmp_path, key, name):
    outside = Path(shutil.copy(EVERY_KEY.with_name("visits.csv"), tmp_path))
    (folder := tmp_path / "lesson").mkdir()
    try:
        (folder / "link.csv").symlink_to(outside)
    except OSError:
        pytest.skip("this system does not allow links")
    path = written(folder, key % name.replace("ABSOLUTE", outside.as_posix()))
    with pytest.raises(InputError, match=r"line 14: .*outside the lesson's folder"):
        find_lesson(path)


def test_text_stays_text(tmp_path):
    text = '<img src="a.png"> ![b](a.png) [c](a.md) <b>d</b> {{"<i>e</i>"}} `<u>`'
    path = written(tmp_path, "", text)
    page = find_lesson(path).scenes[0].opening[0].html(shown(path)[0].numbers, typeset=None)
    assert set(re.findall(r"<(\w+)", page)) == {"p", "span", "code"}


ODD = ["", "0", "-1", "1e400", "nan", "[]", "{}", '""', "true", "{{", "$", "\n## ", "\n- ", "[[1]]"]


@settings(
    max_examples=150, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
@given(st.randoms(use_true_random=False, note_method_calls=False))
def test_a_damaged_lesson_is_shown_or_refused(qapp, tmp_path, luck):
    shutil.copytree(EVERY_KEY.parent, tmp_path, dirs_exist_ok=True)
    source = luck.choice([EVERY_KEY, HOMEWORK]).read_text(encoding="utf-8")
    pieces = re.findall(r"\w+|\s+|.", source)
    for _ in range(luck.randint(1, 2)):
        pieces[luck.randrange(len(pieces))] = luck.choice(luck.choice([ODD, pieces]))
    (tmp_path / "a.md").write_text("".join(pieces), encoding="utf-8")
    refusal = "line 1: nothing was refused"
    try:
        for showing in shown(tmp_path / "a.md")[:2]:
            for figures in filter(None, (showing.figures[:1], showing.before_run[:1])):
                image(figures, Page(300, 200))
    except InputError as error:
        refusal = str(error)
    assert re.search(r"line \d+: ", refusal)


def test_the_examples_in_the_manual_make_a_sound_lesson(tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "lessons.md").read_text(encoding="utf-8")
    text = "\n".join(re.findall(r"(?s)```markdown\n(.*?)```", manual))
    (tmp_path / "a.md").write_text(text, encoding="utf-8")
    lesson = find_lesson(tmp_path / "a.md")
    assert len(lesson.scenes) == 2
    assert lesson_faults(lesson, 3) == []


def test_a_scene_that_needs_too_much_memory_is_refused_on_opening():
    with pytest.raises(InputError, match=r"line 8: .*at most 1 GB; lower runs or arms"):
        find_lesson(Path(__file__).parents[1] / "cases" / "heavy-scene.md")


def test_a_slider_cannot_take_a_scene_past_its_memory(tmp_path):
    slider = "sliders.k = { start = 2, range = [2, 900], step = 1 }"
    testbed = 'testbed = { kind = "gaussian", arms = "{{k}}" }'
    settings = f'show = "regret"\n{slider}\n[experiment]\nruns = 100000\nsteps = 2\n{testbed}'
    (fault,) = lesson_faults(find_lesson(written(tmp_path, settings, "{{slider k}}")), 1)
    assert re.search(r"a scene may take at most 1 GB.*with k = 900", fault)
