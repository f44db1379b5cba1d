"""Reading text, and writing a file so that a failure leaves the old one whole."""

import contextlib
import os
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path


def flush(path: Path) -> None:
    """Some file systems report a full disk only now."""
    with path.open("r+b") as written:
        os.fsync(written.fileno())


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft to write to; it takes the file's place only once it is complete and on disk."""
    target = path.resolve()
    draft = target.with_name(f".draft-{secrets.token_hex(4)}{target.suffix}")
    try:
        if target.exists():
            target.open("r+b").close()  # a rename would ignore that the file is write-protected
        yield draft
        flush(draft)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        if isinstance(error.__cause__, OSError):  # from a draft begun inside this one
            raise
        raise OSError(error.errno, error.strerror or str(error), str(path)) from error
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


@contextlib.contextmanager
def interruptible() -> Iterator[None]:
    """Ctrl-C stays itself, although DuckDB turns it into a RuntimeError."""
    try:
        yield
    except RuntimeError as error:
        if str(error) == "Query interrupted":
            raise KeyboardInterrupt from None
        raise


def decoded(content: bytes) -> str | None:
    """Text as editors and spreadsheets save it; None if it is not text."""
    if b"\0" not in content:  # or it may be UTF-16
        with contextlib.suppress(UnicodeDecodeError):
            return content.decode("utf-8-sig")  # a guess would garble rare letters in our own files
    from charset_normalizer import from_bytes

    match = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    return None if match is None else str(match)
