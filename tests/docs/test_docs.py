"""The docs' examples run, their links lead somewhere, and the reference is current."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import workbench
from tests.docs import reference
from tests.docs.pages import DOCS, PAGES, ROOT, anchors, blocks, links


def with_blocks(language):
    pages = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pytest.fixture(autouse=True)
def _among_the_examples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "resources" / "examples", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


@with_blocks("toml")
def test_experiments_run(page):
    for text in blocks(page, "toml"):
        Path("example.toml").write_text(text, encoding="utf-8")
        summary = workbench.simulate(workbench.load("example.toml", runs=8)).summary
        assert (summary["regret"] >= 0).all()


@with_blocks("python")
def test_python_runs(qapp, page, capsys):
    exec("\n".join(blocks(page, "python")), {"__name__": "example"})
    assert re.search("regret|wins", capsys.readouterr().out)


@with_blocks("console")
def test_commands_run(page):
    for line in "".join(blocks(page, "console")).splitlines():
        program, *arguments = shlex.split(line.removeprefix("$ "), comments=True)
        done = subprocess.run([sys.executable, "-m", "workbench", *arguments], capture_output=True)
        assert (program, done.returncode, done.stderr) == ("bandit-workbench", 0, b"")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in links(page):
        assert path.exists()
        assert not anchor or anchor in anchors(path)


def test_every_page_and_picture_is_linked_to():
    linked = {path for page in PAGES for path, _ in links(page) if path != page.resolve()}
    assert {path.resolve() for path in DOCS.rglob("*.*")} - linked == set()


def test_the_reference_is_current():
    assert (DOCS / "reference.md").read_text(encoding="utf-8") == reference.text()
