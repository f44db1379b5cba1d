"""Splitting delimited text into rows and fields."""

import csv
import io
import itertools
import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from workbench.base.declare import refuse
from workbench.data.tables.grid import Block
from workbench.data.tables.header import records, single_spaced
from workbench.data.tables.limits import LONGEST_ROW, check_size, too_long
from workbench.data.tables.origin import Text, as_csv

_TOP = 2**18  # characters in which the separator and the header are looked for
_PIECE = 2**16  # characters that are split at once
_NO_TABLE = re.compile(
    r"""\s*(<[!?]|<(html|head|body|table|div|meta|script)[\s>]|(\[\s*)?\{\s*"[^"]*"\s*:)""",
    re.IGNORECASE,
)


def pieces(text: Text, name: str, size: int = _PIECE) -> Iterator[str]:
    """Yield the text in pieces of whole lines. `name` is the file's name, for errors."""
    lines = text.lines()
    try:
        while piece := lines.read(size) + lines.readline(LONGEST_ROW):
            if len(piece) == size + LONGEST_ROW:
                raise too_long(name)
            if "\0" in piece:
                reason = f"{name} is not a text file, since it holds binary bytes such as NUL"
                raise refuse("file", f"{reason}; save the table as CSV")
            yield piece.removeprefix("\ufeff").rstrip("\x1a")
    except UnicodeError:
        raise refuse("encoding", f"{name} is not all in {text.encoding}; name another") from None


def top_of(text: Text, name: str) -> str:
    """Return the beginning of the text. Raise `InputError` if it is HTML, XML or JSON."""
    top = next(pieces(text, name, _TOP), "")
    if _NO_TABLE.match(top):
        raise refuse("file", f"{name} holds a web page, XML or JSON, not a table")
    return top


def rows_of(text: Text, name: str, separator: str) -> Iterator[list[str]]:
    """Yield each row's fields. This is slower than `blocks`, and suits a text that is rewritten."""
    lines = (line for piece in pieces(text, name) for line in io.StringIO(piece))
    try:
        yield from records(map(single_spaced, lines) if separator == " " else lines, separator)
    except csv.Error as error:
        raise refuse("file", f"cannot be read as a table: {error}") from None


def unguarded(text: Text, name: str, separator: str) -> Text:
    """Take away the apostrophe that `extract` writes before text that looks like a formula."""
    if b"'" not in text.content:
        return text
    rows = ([field.removeprefix("'") for field in row] for row in rows_of(text, name, separator))
    return replace(text, content=as_csv(rows, separator), encoding="utf-8")


def transposed(text: Text, name: str, separator: str, most_rows: int) -> Text:
    """Turn rows into columns. A row with a single field is a title or a remark, and is dropped."""
    found = rows_of(text, name, separator)
    rows = list(itertools.islice((row for row in found if sum(map(bool, row)) > 1), most_rows + 1))
    if len(rows) > most_rows:
        raise refuse("transpose", f"can turn at most {most_rows:,} rows into columns")
    check_size(max(map(len, rows), default=0), len(rows))
    content = as_csv(itertools.zip_longest(*rows), separator.replace(" ", "\t"))
    return replace(text, content=content, encoding="utf-8", headed=False)


def blocks(text: Text, name: str, separator: str) -> Iterator[Block]:
    """Split the text into blocks of rows. Empty rows are kept, so row numbers stay right."""
    rows = 0
    unfinished = ""  # a row with a line break between quotes, which goes on in the next piece
    for piece in pieces(text, name):
        lines = unfinished + (single_spaced(piece) if separator == " " else piece)
        lines += "" if lines.endswith("\n") else "\n"
        block = _split_plain(lines, separator)
        if block is None:
            block, unfinished = _split_any(lines, separator)
        if len(block.counts):
            rows += len(block.counts)
            yield block
        if len(unfinished) > LONGEST_ROW:
            break
    if unfinished:
        raise refuse(
            "file",
            f"a quote opens a field in row {rows + 1:,} but does not close it; put the whole "
            "field in quotes, and double those inside it",
        )


def _split_plain(lines: str, separator: str) -> Block | None:
    """Split lines quickly, or return None if they have quotes or spaces to remove."""
    if '"' in lines or not separator.isascii():
        return None
    if not lines.isascii() and re.search(r"[^\S\0-\x7f]", lines):
        return None
    encoded = lines.encode()
    content = encoded.replace(separator.encode(), b"\0").replace(b"\n", b"\0")
    codes = np.frombuffer(content, np.uint8)
    is_end = codes == 0
    is_space = (codes <= ord(" ")) ^ is_end
    if is_space[0] or (is_space[1:] & is_end[:-1]).any() or (is_space[:-1] & is_end[1:]).any():
        return None
    ends = np.flatnonzero(is_end)
    lasts = np.flatnonzero(np.frombuffer(encoded, np.uint8)[ends] == ord("\n"))
    return Block(content, ends, np.diff(lasts, prepend=-1))


def _split_any(lines: str, separator: str) -> tuple[Block, str]:
    """Split lines that may have quotes. Return a block of rows, and the text left over.

    The text left over begins at the first row with a quote that is not closed.
    """
    mark = re.escape(separator)
    if re.search(rf'" +[{mark}\n]', lines):  # the csv module allows no space after a closing quote
        in_quotes = rf'((?<![^{mark}\n]) *"(?:[^"]++|"")*+(?:"|\Z))(?: +(?=[{mark}\n]))?'
        lines = re.sub(in_quotes, r"\1", lines)
    fields: list[str] = []
    counts = []
    source = io.StringIO(lines)
    try:
        for row in records(source, separator, strict=True):
            fields += row or [""]
            counts.append(len(row) or 1)
        rest = ""
    except csv.Error:
        lines_used = len(counts) + "".join(fields).count("\n")
        rest = lines.split("\n", lines_used)[-1]
    return Block.of(fields, np.array(counts, np.intp)), rest
