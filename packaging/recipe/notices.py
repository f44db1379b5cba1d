"""Gathers the licence of everything that an installer holds."""

import importlib.metadata
import re
import shutil
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from recipe.commands import RECIPE, ROOT

_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice|authors", re.IGNORECASE)


class Part(NamedTuple):
    """A package in the installer."""

    name: str
    version: str
    licence: str
    files: dict[Path, Path]  # for each text of its licence: the name to give it, and its source


def conda_part(record: dict[str, Any]) -> Part:
    """Describe a package of conda-forge by its record. The licence stays in conda's cache."""
    folder = Path(record["extracted_package_dir"], "info", "licenses")
    files = {path.relative_to(folder): path for path in folder.rglob("*") if path.is_file()}
    return Part(record["name"], record["version"], record["license"], files)


def wheel_parts(site_packages: Path) -> Iterator[Part]:
    """Describe each wheel that is installed in a folder."""
    for folder in site_packages.glob("*.dist-info"):
        facts = importlib.metadata.Distribution.at(folder).metadata.json
        texts = {path.relative_to(folder): path for path in folder.rglob("*") if path.is_file()}
        files = {name: path for name, path in texts.items() if _LICENCE_FILE.search(str(name))}
        stated = str(facts.get("license_expression") or facts.get("license") or "")
        licence = stated if 0 < len(stated) < 80 else "see its folder"
        yield Part(str(facts["name"]), str(facts["version"]), licence, files)


def gather(parts: Iterable[Part], folder: Path) -> None:
    """Fill a folder with the notices. Exit if a part has no licence file and no written notice."""
    shutil.copytree(RECIPE / "licences", folder)
    shutil.copy(ROOT / "LICENSE", folder / "Bandit-Workbench.txt")
    notice = (folder / "NOTICE.txt").read_text("utf-8")
    lines = []
    for part in sorted(parts, key=lambda one: one.name.lower()):
        if not part.files and not re.search(rf"\b{re.escape(part.name)}\b", notice):
            sys.exit(f"{part.name} brings no licence file. Give its terms in NOTICE.txt.")
        for name, source in part.files.items():
            copy = folder / part.name / name
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, copy)
        lines.append(f"{part.name} {part.version}: {part.licence}\n")
    (folder / "NOTICE.txt").write_text(notice + "".join(lines), "utf-8")
