"""Turns the bytes of a user's file into text."""

# The encodings that chardet may choose from. The Central European and traditional Chinese code
# pages are left out: tables have few words, and chardet would mistake many Western ones for them.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1251", "cp1253", "cp1254", "cp932", "gb18030", "cp949"),
)


def encoding_of(content: bytes | bytearray) -> str | None:
    """Return the likeliest encoding of a text, or None if it is not text."""
    import chardet  # slow to import

    found = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)
    return found["encoding"]


def is_code_page(encoding: str) -> bool:
    """Tell whether an encoding is a legacy code page, such as cp1252, and not UTF or ASCII."""
    return not encoding.lower().startswith(("utf", "ascii"))


def decoded(content: bytes) -> str | None:
    """Decode bytes in their likeliest encoding. Return None if they are not text."""
    encoding = encoding_of(content)
    return None if encoding is None else content.decode(encoding, errors="replace")
