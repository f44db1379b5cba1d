"""Reads the experiment that is embedded in an exported PNG file."""

import hashlib
import os
import re
import struct
import zlib
from pathlib import Path
from typing import BinaryIO

from workbench.base.declare import InputError
from workbench.base.files import digest

PNG_KEY = "bandit-workbench"
PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_POINTER = "# The whole experiment is in the file beside this picture with the SHA-256 "


class OutsideFile(InputError):  # noqa: N818
    """The experiment in a PNG names a data file outside the PNG's folder, without permission."""

    def __init__(self, file: str) -> None:
        super().__init__(
            f"this picture would read {file}, outside its own folder. If you trust it, add "
            "--read-outside (in Python, read_outside=True)"
        )
        self.file = file


def check_inside(file: str, folder: Path) -> None:
    """Raise `OutsideFile` if a data file that a PNG refers to is outside the PNG's `folder`.

    The user cannot see the path inside a picture, so it might point at a private file.
    """
    # The text of the path is checked first: resolving a network path would send credentials there.
    if not (Path(file).is_relative_to(folder) and Path(file).resolve().is_relative_to(folder)):
        raise OutsideFile(file)


def pointer_to(toml: str) -> str:
    """Return a comment line with the hash of `toml`, by which a PNG finds its experiment file."""
    return f"{_POINTER}{hashlib.sha256(toml.encode()).hexdigest()}\n"


def pointed_at(carried: bytes, folder: Path) -> Path | None:
    """Return the file in `folder` whose hash is in a PNG's embedded text `carried`, or None."""
    pointer = re.match(f"{_POINTER}([0-9a-f]{{64}})\n".encode(), carried)
    if pointer is None:
        return None
    files = filter(Path.is_file, folder.glob("experiment*.toml"))
    return next((file for file in files if digest(file) == pointer[1].decode()), None)


def png_text(file: BinaryIO, most: int) -> bytes:
    """Return the experiment in a PNG's text chunks, up to `most` bytes. This needs no Qt.

    The file has been read up to the end of its signature.
    """
    while len(head := file.read(8)) == 8:
        length, kind = struct.unpack(">I4s", head)
        if kind not in (b"tEXt", b"zTXt", b"iTXt") or length > most:
            file.seek(length + 4, os.SEEK_CUR)
            continue
        key, _, body = file.read(length + 4)[:-4].partition(b"\0")
        if key != PNG_KEY.encode():
            continue
        packed = kind == b"zTXt" or (kind == b"iTXt" and body[:1] == b"\1")
        if kind == b"iTXt":  # two flags, a language and a translated key come first
            body = body[2:].split(b"\0", 2)[-1]
        elif packed:  # the compression method comes first
            body = body[1:]
        try:
            text: bytes = zlib.decompressobj().decompress(body, most + 1) if packed else body
        except zlib.error:
            break
        return text if kind == b"iTXt" else text.decode("latin-1").encode()
    raise InputError("is a picture with no experiment in it")
