"""Writes output files into a folder without overwriting files that belong to the user."""

import contextlib
import errno
import itertools
import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path

from workbench.base.declare import InputError
from workbench.base.files import (
    check_replaceable,
    clear_drafts,
    digest,
    draft_beside,
    flush,
    replacing,
)

RECORD = ".bandit-workbench.sha256"  # lists the files that the app wrote, as `sha256sum` does
_RECORD_LINE = re.compile(r"^([0-9a-f]{64})  ((?:data/)?[^/\\:\n]+)$", re.MULTILINE)


class OutputFolder:
    """An output folder that protects the user's files.

    A file is replaced only if this app wrote it, nobody has changed it since, and it is not an
    input.

    Args:
        path: the folder, which need not exist.
        inputs: the files that the results were made from.
    """

    def __init__(self, path: Path, inputs: Iterable[Path | None] = ()) -> None:
        self.path = path
        self._inputs = [one for one in inputs if one is not None]
        self._recorded = self._read_record()
        self.written_here = {
            name: checksum
            for checksum, name in self._recorded
            if (path / name).is_file() and digest(path / name) == checksum
        }

    def _read_record(self) -> list[tuple[str, str]]:
        with contextlib.suppress(OSError, ValueError):
            return _RECORD_LINE.findall((self.path / RECORD).read_text(encoding="utf-8"))
        return []

    def is_recorded(self, name: str) -> bool:
        """Tell whether the app has written a file of that name here, whatever it holds now."""
        return any(name == recorded for _, recorded in self._recorded)

    def is_input(self, name: str) -> bool:
        """Tell whether the file `name` in this folder is one of the inputs of the results."""
        for file in self._inputs:
            with contextlib.suppress(OSError):
                if (self.path / name).samefile(file):
                    return True
        return False

    def is_own(self, name: str) -> bool:
        """Tell whether the app wrote this file, it is unchanged, and it is not an input."""
        return name in self.written_here and not self.is_input(name)

    def is_free(self, name: str) -> bool:
        """Tell whether a file name is unused here, or belongs to a file that may be replaced."""
        return self.is_own(name) or not os.path.lexists(self.path / name)

    def free_name(self, name: str, mark: str) -> str:
        """Return a file name that may be written: "a.csv", else "a-mark.csv", "a-mark-2.csv"…"""
        stem, suffix = os.path.splitext(name)
        numbered = (f"{stem}-{mark}-{number}{suffix}" for number in itertools.count(2))
        candidates = itertools.chain([name, f"{stem}-{mark}{suffix}"], numbered)
        return next(filter(self.is_free, candidates))

    def check(self, names: Iterable[str]) -> None:
        """Raise if any of these files is locked, read-only, an input, or the user's own file."""
        for name in names:
            file = self.path / name
            if self.is_input(name):
                raise InputError(f"the results would replace their input {file}; save elsewhere")
            if file.is_file():
                check_replaceable(file)
            if not self.is_free(name):
                why = "has been changed since it was" if self.is_recorded(name) else "was not"
                raise InputError(
                    f"{file} {why} written by Bandit Workbench, so it is never replaced; "
                    "move it, or choose another folder"
                )

    def prepare(self) -> None:
        """Create the folder if needed, and raise `InputError` if it is not writable."""
        probe = draft_beside(self.path / RECORD)  # `tempfile` would try for ever on Windows
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            probe.open("xb").close()
            probe.unlink()
        except OSError as error:
            cause = "it is a file, not a folder" if error.errno == errno.EEXIST else error.strerror
            raise InputError(f"cannot write to {self.path}: {cause}") from None

    @contextlib.contextmanager
    def writing(self, stale: Collection[str] = ()) -> Iterator[Callable[[str], Path]]:
        """Yield a function that maps a file's name to a temporary path to write it to.

        The real files are replaced only when the block succeeds. Then any `stale` files that the
        app wrote earlier, and did not write again, are deleted.
        """
        self.check(filter(self.is_own, stale))
        self.prepare()
        for folder in (self.path, self.path / "data"):
            clear_drafts(folder)
        drafts: dict[str, Path] = {}
        with contextlib.ExitStack() as stack:

            def draft_of(name: str) -> Path:
                if drafts:
                    flush(list(drafts.values())[-1])  # now, so that a full disk names that file
                self.check([name])
                (self.path / name).parent.mkdir(exist_ok=True)
                drafts[name] = stack.enter_context(replacing(self.path / name))
                return drafts[name]

            yield draft_of
            flush(list(drafts.values())[-1])
            new = {name: digest(draft) or "" for name, draft in drafts.items()}
            # Record old and new checksums, in case the process is killed while replacing the files.
            self._record([*self.written_here.items(), *new.items()])
        for name in stale:
            if self.is_own(name) and name not in new:
                (self.path / name).unlink()
                del self.written_here[name]
        self.written_here |= new
        self._record(self.written_here.items())

    def _record(self, files: Iterable[tuple[str, str]]) -> None:
        lines = (f"{checksum}  {name}\n" for name, checksum in sorted(set(files)))
        with replacing(self.path / RECORD) as draft:
            draft.write_bytes("".join(lines).encode())
