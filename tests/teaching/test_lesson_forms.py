"""However an editor saves a lesson, it is the same lesson, or a message names the cause."""

import re
from pathlib import Path

import pytest
from PySide6.QtCore import QPointF

from workbench.base.declare import InputError
from workbench.features.lessons.checking import lesson_faults
from workbench.features.lessons.lessons import find_lesson
from workbench.figures.painting.typeset import typeset

CASES = Path(__file__).parents[1] / "cases"
TEXT = (CASES / "week1.md").read_text(encoding="utf-8").replace("Some text.", "Café, for £5.")


def meaning(tmp_path, content):
    path = tmp_path / "lesson.MD"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    lesson = find_lesson(path)
    return lesson.title, [
        (
            scene.title,
            scene.show,
            scene.template and scene.template.data,
            scene.questions,
            [(choice.is_marked, choice.condition.text) for choice in scene.choices],
            [
                [one for one in words.pieces if isinstance(one, str)]
                for words in scene.all_passages()
            ],
        )
        for scene in lesson.scenes
    ]


def changed(old, new):
    assert old in TEXT
    return TEXT.replace(old, new)


SAME = {
    "BOM": TEXT.encode("utf-8-sig"),
    "CRLF": changed("\n", "\r\n"),
    "CR": changed("\n", "\r"),
    "UTF-16": changed("\n", "\r\n").encode("utf-16"),
    "UTF-16 BE": f"\ufeff{TEXT}".encode("utf-16-be"),
    "Windows-1252": TEXT.encode("cp1252"),
    "front matter": f"---\ntags: [bandits]\n## a comment\n---\n{TEXT}",
    "front matter, BOM, CRLF": f"\ufeff---\na: 1\n---\n\n{TEXT}".replace("\n", "\r\n"),
    "TOML": changed("```toml", "```TOML"),
    "pandoc's fence": changed("```toml", "``` {.toml}"),
    "a fence with a title": changed("```toml", '```toml title="Settings"'),
    "tildes": changed("```", "~~~"),
    "PREDICT": changed("Predict", "PREDICT"),
    "[X] and If": changed("[x] Yes {{if", "[X] Yes {{If"),
    "no-break space in a box": changed("[ ]", "[\xa0]"),
    "stars": changed("- [", "* ["),
    "closed heading": changed("## Second scene", "## Second scene ##"),
    "no empty lines": changed("\n\n#", "\n#"),
    "trailing spaces": changed("\n", " \n"),
}


@pytest.mark.parametrize("form", SAME)
def test_it_is_the_same_lesson(tmp_path, form):
    assert meaning(tmp_path, SAME[form]) == meaning(tmp_path, TEXT)


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ('"regret"\n', "“regret”\n", 12, "in place of the left double quotation mark"),
        ('score("regret"', "score(“regret”", 22, "in place of the left double quotation mark"),
        ("runs = 20", "runs\xa0= 20", 16, "in place of the no-break space"),
        ("lost <= 0", "lost ≤ 0", 32, "in place of the less-than or equal to"),
        ("show =", "Show =", 12, 'did you mean "show"'),
        ("### Reveal", "###\xa0Reveal", 34, "an ordinary space after its # signs"),
        ("## Second", "##Second", 42, "an ordinary space after its # signs"),
        ("## Second", "\ufeff## Second", 42, "a heading starts its line"),
    ],
)
def test_the_cause_is_named(tmp_path, old, new, line, cause):
    with pytest.raises(InputError, match=f"line {line}: .*{re.escape(cause)}"):
        meaning(tmp_path, changed(old, new))


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("Words only.", "- Ask:\n\n  ### Question", 46, "a heading starts its line"),
        ("Words only.", "```\nalgorithm = UCB\n```", 44, "open the block with ```toml"),
        ("Words only.", "Third scene\n---", 45, "underlining makes no heading"),
        ("Why?", "```python\nwhy()", 40, "never closes"),
    ],
)
def test_what_2_1_0_showed_as_text_opens_but_fails_the_check(qapp, tmp_path, old, new, line, cause):
    (tmp_path / "a.md").write_text(changed(old, new), "utf-8")
    fault = lesson_faults(find_lesson(tmp_path / "a.md"), 1)[0]
    assert re.match(f"line {line}: .*{re.escape(cause)}", fault)


def test_a_block_marked_in_capitals_with_no_settings_is_code_as_in_2_1_0(tmp_path):
    _, scenes = meaning(tmp_path, changed("Words only.", "```TOML\nformat = 1\nruns = 5\n```"))
    assert scenes[1][-1][0] == ["<pre>format = 1\nruns = 5</pre>"]


def test_code_may_look_like_headings_and_settings(tmp_path):
    code = "- Try:\n\n  ```\n  ##note\n  ```\n\n```python\nrun = 1\n```\n\n#1 is \\## best"
    assert len(meaning(tmp_path, changed("Words only.", code))[1]) == 2


def test_front_matter_is_skipped_and_its_lines_are_counted():
    lesson = find_lesson(CASES / "front-matter.md")
    assert (lesson.title, lesson.summary, lesson.scenes[0].line) == ("Two coins", "A summary.", 13)


def test_smart_quotes_are_named():
    with pytest.raises(InputError, match=r"line 12: .*left double quotation mark"):
        find_lesson(CASES / "smart-quotes.md")


def test_a_misspelt_latex_command_fails_the_check_but_the_lesson_opens(qapp):
    lesson = find_lesson(CASES / "boxed.md")
    assert lesson_faults(lesson, 1) == [r"line 7: unknown LaTeX command \alpah"]


def test_a_box_is_a_frame_and_a_cancelled_term_has_its_stroke(qapp):
    box = typeset(r"\boxed{\phantom{Q}}", 40).outline
    frame = box.boundingRect()
    assert not box.contains(frame.center())
    assert box.contains(QPointF(frame.left() + 1, frame.center().y()))
    stroke = typeset(r"\cancel{\phantom{Q}}", 40).outline
    assert stroke.contains(stroke.boundingRect().center())
