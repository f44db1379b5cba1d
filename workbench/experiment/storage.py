"""Experiment files: TOML, on disk, among the presets or inside a PNG."""

import contextlib
import json
import os
import re
import struct
import tomllib
import unicodedata
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from workbench import folders
from workbench.declare import InputError, nearest
from workbench.experiment.description import Experiment
from workbench.files import decoded, replacing
from workbench.testbeds.data import Data

LARGEST_FILE = 5_000_000
DEFAULT_PRESET = "ten-armed"
PNG_KEY = "bandit-workbench"
_STRING_OR_COMMENT = re.compile(
    r"""(?s:"{3}.*?"{3}|'{3}.*?'{3})|"(?:\\.|[^"\\\n])*"|'[^'\n]*'"""
    r"|#[\t -~\xa0-\U0010ffff]*"
)
_PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"


def presets() -> dict[str, Path]:
    found = {path.stem: path for path in sorted((folders.RESOURCES / "presets").glob("*.toml"))}
    return {DEFAULT_PRESET: found[DEFAULT_PRESET]} | found


def locate(source: str | os.PathLike[str]) -> Path:
    """A file's path, or a preset's."""
    path, known = Path(source), presets()
    if os.path.isfile(path):
        return path
    if str(source).lower() in known:
        return known[str(source).lower()]
    if os.path.isdir(path):
        raise InputError(f"{source} is a folder; name the experiment file in it")
    if path.suffix or len(path.parts) > 1:
        raise InputError(f"{source}: no such file")
    raise InputError(f"{source}: no such file or preset; {nearest(str(source), known)}")


def load(source: str | os.PathLike[str] = DEFAULT_PRESET, **changes: Any) -> Experiment:
    """Read a TOML file, an exported PNG or a preset. `changes`, such as runs=10, override it."""
    data = {key: value for key, value in read(locate(source)).items() if key.lower() not in changes}
    try:
        return Experiment.from_data(data | changes)
    except InputError as error:
        error.source = str(source)
        raise


def read(path: Path) -> dict[str, Any]:
    """A file's plain data, with a data file's path made absolute."""
    try:
        with path.open("rb") as file:
            is_png = file.read(len(_PNG_SIGNATURE)) == _PNG_SIGNATURE
            if not is_png:
                file.seek(0)
            content = _png_text(file) if is_png else file.read(LARGEST_FILE + 1)
        return parse(content, path.resolve().parent)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except InputError as error:
        error.source = str(path)
        raise


def parse(content: bytes, folder: Path) -> dict[str, Any]:
    if len(content) > LARGEST_FILE:
        raise InputError(
            f"is larger than the limit of {LARGEST_FILE // 10**6} MB for an experiment"
        )
    text = decoded(content)
    if text is None or "\0" in text:
        raise InputError("is not a text file, so not an experiment")
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    try:
        data = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        end = f"line {len(text.splitlines())}, where the file ends"
        reason = str(error).replace("end of document", end)
        raise InputError(f"is not valid TOML: {reason}{_lookalike(text, reason)}") from None
    for testbed in (value for key, value in data.items() if key.lower() == "testbed"):
        for key, file in testbed.items() if isinstance(testbed, dict) else ():
            if key.lower() == "file" and isinstance(file, str) and file and "\0" not in file:
                testbed[key] = os.path.normpath(folder / file.replace("\\", "/"))
    return data


def _lookalike(text: str, reason: str) -> str:
    """Names a character from a web page or word processor, if the parser stopped at one."""
    if place := re.search(r"line (\d+), column (\d+)", reason):
        found = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1]
        if not found.isascii():
            return (
                f"; type a plain character in place of the {unicodedata.name(found, 'one').lower()}"
            )
    return ""


def _png_text(file: Any) -> bytes:
    """The experiment among a PNG's text chunks, read without Qt."""
    while len(head := file.read(8)) == 8:
        length, kind = struct.unpack(">I4s", head)
        if kind not in (b"tEXt", b"zTXt", b"iTXt") or length > LARGEST_FILE:
            file.seek(length + 4, os.SEEK_CUR)
            continue
        key, _, body = file.read(length + 4)[:-4].partition(b"\0")
        if key != PNG_KEY.encode():
            continue
        packed = kind == b"zTXt" or (kind == b"iTXt" and body[:1] == b"\1")
        body = body[2:].split(b"\0", 2)[-1] if kind == b"iTXt" else body[packed:]
        try:
            text: bytes = (
                zlib.decompressobj().decompress(body, LARGEST_FILE + 1) if packed else body
            )
        except zlib.error:
            break
        return text if kind == b"iTXt" else text.decode("latin-1").encode()
    raise InputError("is a picture with no experiment in it")


def toml_value(value: Any) -> str:
    if isinstance(value, Mapping):
        return f"{{ {', '.join(_toml_lines(value))} }}" if value else "{}"
    if isinstance(value, list):
        return f"[{', '.join(map(toml_value, value))}]"
    return json.dumps(value, ensure_ascii=False)  # for what an experiment holds, JSON is TOML


def _toml_lines(table: Mapping[str, Any]) -> list[str]:
    return [
        f"{key if key.isascii() else toml_value(key)} = {toml_value(value)}"
        for key, value in table.items()
    ]


def to_toml(experiment: Experiment, data_file: str | None = None) -> str:
    """In the layout of a file typed by hand: draws, schedules and sweeps stay on their line."""
    data = experiment.to_data()
    testbed, agents = data.pop("testbed"), data.pop("agents")
    if isinstance(experiment.testbed, Data):
        file = data_file or os.path.abspath(experiment.testbed.file)
        testbed |= {"file": file, "checksum": experiment.testbed.observed().checksum}
    sections = [_toml_lines(data), ["[testbed]", *_toml_lines(testbed)]]
    sections += [["[[agents]]", *_toml_lines(agent)] for agent in agents]
    return "\n\n".join("\n".join(lines) for lines in sections) + "\n"


def relative_data_file(experiment: Experiment, folder: Path) -> str | None:
    if not isinstance(experiment.testbed, Data):
        return None
    file = Path(experiment.testbed.file).resolve()
    same_drive = file.anchor == folder.resolve().anchor
    return Path(os.path.relpath(file, folder.resolve()) if same_drive else file).as_posix()


def comments_in(path: Path) -> list[str]:
    """One that followed a value starts with that value's key."""
    comments = []
    with contextlib.suppress(OSError), path.open("rb") as file:
        for found in _STRING_OR_COMMENT.finditer(decoded(file.read(LARGEST_FILE)) or ""):
            if found[0].startswith("#"):
                line = found.string[found.string.rfind("\n", 0, found.start()) + 1 : found.start()]
                key = line.partition("=")[0].strip()
                comments.append(f"# {key}:{found[0][1:]}" if key else found[0])
    return comments


def save(
    experiment: Experiment, path: str | os.PathLike[str], comments: Sequence[str] = ()
) -> None:
    """`comments` are lines, each starting with #, to head the file."""
    target = Path(path)
    text = to_toml(experiment, relative_data_file(experiment, target.resolve().parent))
    with replacing(target) as draft:
        draft.write_text("\n".join([*comments, text]), encoding="utf-8", newline="\n")
