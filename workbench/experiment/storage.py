"""Reads and writes experiment files: TOML on disk, among the presets or inside a PNG."""

import contextlib
import hashlib
import os
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from workbench.base import folders
from workbench.base.declare import InputError, nearest
from workbench.base.declare.keywords import checks_keys
from workbench.base.declare.kinds import plain_key
from workbench.base.declare.typed_numbers import Pointed, has_pointed_thousands
from workbench.base.encodings import decoded
from workbench.base.files import replacing, write_whole
from workbench.experiment.description import Experiment
from workbench.experiment.pictures import PNG_SIGNATURE, check_inside, png_text, pointed_at
from workbench.experiment.slips import check_lists, hint_at
from workbench.experiment.text import fresh_text, revised_text
from workbench.testbeds import Testbed
from workbench.testbeds.base import Source

LARGEST_FILE = 5_000_000
DEFAULT_PRESET = "ten-armed"
_PRESETS = folders.RESOURCES / "presets"


@checks_keys
def presets() -> dict[str, Path]:
    """Return the files of the built-in experiments, by the names that `load` takes."""
    found = {path.stem: path for path in sorted(_PRESETS.glob("*.toml"))}
    return {DEFAULT_PRESET: found[DEFAULT_PRESET]} | found


def locate(source: str | os.PathLike[str]) -> Path:
    """Return the path for a file name or a preset's name. Raise `InputError` if neither exists."""
    path = Path(source)
    known = presets()
    if os.path.isfile(path):
        return path
    if str(source).lower() in known:
        return known[str(source).lower()]
    if os.path.isdir(path):
        raise InputError(f"{source} is a folder; name the experiment file in it")
    if path.suffix or len(path.parts) > 1:
        raise InputError(f"{source}: no such file")
    raise InputError(f"{source}: no such file or preset; {nearest(str(source), known)}")


def load(
    source: str | os.PathLike[str] = DEFAULT_PRESET, *, read_outside: bool = False, **changes: Any
) -> Experiment:
    """Read an experiment.

    Args:
        source: a TOML file, an exported PNG or a preset's name.
        read_outside: lets a PNG name a data file outside its own folder.
        changes: such as runs=10, in place of the file's.
    """
    stored = read(locate(source), read_outside)
    data = {key: value for key, value in stored.items() if plain_key(key) not in changes}
    try:
        return Experiment.from_data(data | changes)
    except InputError as error:
        error.source = str(source)
        raise


def read(path: Path, read_outside: bool = False) -> dict[str, Any]:
    """Read an experiment's TOML or PNG file into a dict, with data files' paths made absolute."""
    try:
        with path.open("rb") as file:
            is_png = file.read(len(PNG_SIGNATURE)) == PNG_SIGNATURE
            if not is_png:
                file.seek(0)
            content = png_text(file, LARGEST_FILE) if is_png else file.read(LARGEST_FILE + 1)
        folder = path.resolve().parent
        if is_png and (whole := pointed_at(content, folder)):
            with whole.open("rb") as file:
                content = file.read(LARGEST_FILE + 1)
        is_preset = path.parent == _PRESETS  # known to be UTF-8
        data = parse(content.decode() if is_preset else text_of(content), folder)
        if is_png and not read_outside:
            for testbed, key in _data_files(data):
                check_inside(testbed[key], folder)
        return data
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except InputError as error:
        error.source = str(path)
        raise


def text_of(content: bytes) -> str:
    """Decode the bytes of a user's experiment file."""
    if len(content) > LARGEST_FILE:
        raise InputError(
            f"is larger than the limit of {LARGEST_FILE // 10**6} MB for an experiment"
        )
    text = decoded(content)
    if text is None or "\0" in text:
        raise InputError("is not a text file, so not an experiment")
    return text


def parse(text: str, folder: Path) -> dict[str, Any]:
    """Parse the text of an experiment file into a dict. Relative paths start at `folder`."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    try:
        data = tomllib.loads(text, parse_float=_decimal)
    except (ValueError, RecursionError) as error:
        end = f"line {len(text.splitlines())}, where the file ends"
        reason = str(error).replace("at end of document", f"at {end}")
        reason = reason.replace("newline or end of document after a statement", "the line to end")
        raise InputError(f"is not valid TOML: {reason}{hint_at(text, reason)}") from None
    check_lists(text)
    for testbed, key in _data_files(data):
        testbed[key] = os.path.normpath(folder / testbed[key].replace("\\", "/"))
    return data


def _data_files(data: dict[str, Any]) -> Iterator[tuple[dict[str, Any], str]]:
    """Yield `(testbed, key)` for each testbed dict that names a data file under `testbed[key]`."""
    testbeds = []
    for key, value in data.items():
        if plain_key(key) in ("testbed", "testbeds"):
            testbeds += value if isinstance(value, list) else [value]
    for testbed in testbeds:
        if not isinstance(testbed, dict):
            continue
        for key, file in testbed.items():
            if plain_key(key) == "file" and isinstance(file, str) and file and "\0" not in file:
                yield testbed, key


def _decimal(text: str) -> float:
    return Pointed(text) if has_pointed_thousands(text) else float(text)


def to_toml(experiment: Experiment, paths: Sequence[str | None] = ()) -> str:
    """Return an experiment as TOML.

    `paths` has the path to write for each testbed's data file. The default is the absolute one.
    """
    return fresh_text(to_stored(experiment, paths))


def to_stored(experiment: Experiment, paths: Sequence[str | None] = ()) -> dict[str, Any]:
    """Return the dict to save in an experiment's file. `paths` is as in `to_toml`."""
    testbeds = experiment.all_testbeds
    files = paths or [None] * len(testbeds)
    return _with_tables(experiment, list(map(_stored_testbed, testbeds, files)))


def _with_tables(experiment: Experiment, tables: list[dict[str, Any]]) -> dict[str, Any]:
    stored = {"testbeds": tables} if experiment.testbeds else {"testbed": tables[0]}
    return experiment.to_data() | stored


def _stored_testbed(testbed: Testbed, data_file: str | None) -> dict[str, Any]:
    """Return the dict to save for a testbed, with the path and checksum of its data, if any.

    A data frame has no path, so it is named by the file that its values are exported to.
    """
    if (source := testbed.source()) is None:
        return testbed.to_data()
    if source.path is None:
        testbed = source.reading_extract(Path(source.extract_name))
    file = data_file or (os.path.abspath(source.path) if source.path else source.extract_name)
    return testbed.to_data() | {"file": file, "checksum": source.checksum}


def on_extract(source: Source, written: Path) -> Testbed:
    """Export the data that a testbed uses to `written`, and return a testbed that reads it."""
    source.write_extract(written)
    return source.reading_extract(written)


def data_files(experiment: Experiment) -> list[Path | None]:
    """Return the file that each testbed reads, or None for one that reads no file."""
    sources = (testbed.source() for testbed in experiment.all_testbeds)
    return [source.path if source else None for source in sources]


def relative_data_files(experiment: Experiment, folder: Path) -> list[str | None]:
    """Return each testbed's data file as a path relative to `folder`, or None if it has no file."""
    return [
        _relative(file.resolve(), folder.resolve()) if file else None
        for file in data_files(experiment)
    ]


def _relative(file: Path, folder: Path) -> str:
    same_drive = file.anchor == folder.anchor
    return Path(os.path.relpath(file, folder) if same_drive else file).as_posix()


@checks_keys
def save(
    experiment: Experiment,
    path: str | os.PathLike[str],
    like: str | os.PathLike[str] | None = None,
) -> None:
    """Write an experiment file. Data that came from a data frame goes into a CSV file next to it.

    Args:
        experiment: what to save.
        path: the file to write.
        like: a file whose comments and order to keep; by default the one being replaced.
    """
    target = Path(path)
    if target.resolve() in [file.resolve() for file in data_files(experiment) if file]:
        raise InputError(f"{target} is the experiment's data file; save under another name")
    folder = target.resolve().parent
    pairs = zip(experiment.all_testbeds, relative_data_files(experiment, folder), strict=True)
    data = _with_tables(experiment, [_saved_testbed(*pair, folder / target.stem) for pair in pairs])
    earlier = _earlier_text(Path(like or target))
    text = revised_text(earlier, data) if earlier else fresh_text(data)
    write_whole(target, text.encode())


def _saved_testbed(testbed: Testbed, data_file: str | None, stem: Path) -> dict[str, Any]:
    """Return the dict to save for a testbed, after exporting its data frame if it has one.

    The exported file's path is `stem`, followed by a hash of the data.
    """
    source = testbed.source()
    if source is None or source.path is not None:
        return _stored_testbed(testbed, data_file)
    # Named by its contents, so that it replaces no other file.
    used = f"{source.checksum}{testbed.to_data()}"  # two testbeds may read one frame differently
    mark = hashlib.sha256(used.encode()).hexdigest()[:8]
    beside = stem.with_name(f"{stem.name}-{mark}{Path(source.extract_name).suffix}")
    with replacing(beside) as draft:
        return _stored_testbed(on_extract(source, draft), beside.name)


def _earlier_text(path: Path) -> str | None:
    with contextlib.suppress(OSError):
        if path.is_file() and path.stat().st_size <= LARGEST_FILE:
            return decoded(path.read_bytes())
    return None
