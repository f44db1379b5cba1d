"""Many fields of text as ranges of one buffer, so that NumPy can work on all of them at once."""

from __future__ import annotations

import functools
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.uint64]
Indices = NDArray[np.intp]

WORD = 8  # the bytes that are fetched together
LONGEST_SHORT = 128  # a field with more bytes than this is handled by itself, in Python
PADDING = bytes(LONGEST_SHORT + WORD)  # ends every buffer, so that no fetch runs off its end
DIGITS_ALIKE = bytes.maketrans(b"0123456789", b"1111111111")
_FEW = 200  # up to this many fields, Python decodes them more quickly than NumPy
_NO_TEXT = 0xFF  # a byte that UTF-8 never uses
_NO_TEXT_AS_ZERO = bytes.maketrans(bytes([_NO_TEXT]), b"\0")
_FIRST_BYTES = np.array([256**count - 1 for count in range(WORD + 1)], np.uint64)


@dataclass(frozen=True)
class Spans:
    """Many text fields that share one buffer of UTF-8 bytes.

    Field i has `lengths[i]` bytes and begins at `starts[i]`. No field holds a zero byte.
    """

    content: bytes | bytearray
    starts: Indices
    lengths: Indices

    @classmethod
    def of(cls, texts: Sequence[str]) -> Spans:
        """Copy texts into a new buffer."""
        encoded = [text.encode() for text in texts]
        lengths = np.array([len(one) for one in encoded], np.intp)
        return cls(b"".join([*encoded, PADDING]), np.cumsum(lengths) - lengths, lengths)

    def __getitem__(self, chosen: NDArray[Any]) -> Spans:
        return Spans(self.content, self.starts[chosen], self.lengths[chosen])

    def texts(self) -> list[str]:
        """Return the fields as strings."""
        if len(self.starts) > _FEW and self.lengths.max() <= LONGEST_SHORT:
            return self.joined().decode().split("\0")[:-1]
        content = self.content
        ranges = zip(self.starts.tolist(), (self.starts + self.lengths).tolist(), strict=True)
        return [content[start:end].decode() for start, end in ranges]

    def joined(self) -> bytes:
        """Join the fields, with a zero byte after each. They must be short (`LONGEST_SHORT`)."""
        words = [self.word(offset) for offset in range(0, int(self.lengths.max()), WORD)]
        padded = np.column_stack([*words, np.full(len(self.starts), _NO_TEXT, np.uint64)])
        return padded.tobytes().translate(_NO_TEXT_AS_ZERO, delete=b"\0")

    def word(self, offset: int = 0, translation: bytes | None = None) -> Hashes:
        """Return each field's eight bytes from `offset` on as one integer, padded with zeros."""
        count = len(self.content) - offset - WORD + 1
        every = np.ndarray(count, "<u8", self.content, offset, strides=(1,))
        words: Hashes = every[self.starts]
        words &= _FIRST_BYTES.take(self.lengths - offset, mode="clip")
        if translation is not None:
            return np.frombuffer(words.tobytes().translate(translation), "<u8")
        return words

    def hashes(self, translation: bytes | None = None) -> Hashes:
        """Return a 64-bit hash of each field, after `bytes.translate` with `translation`."""
        longest = int(self.lengths.max(initial=0))
        hashes = self.word(0, translation)
        for offset in range(WORD, min(longest, LONGEST_SHORT), WORD):
            hashes = hashes + _scrambled(self.word(offset, translation), offset)
        if longest > LONGEST_SHORT:
            long = self.lengths > LONGEST_SHORT
            whole = (text.encode().translate(translation) for text in self[long].texts())
            digests = b"".join(hashlib.sha256(one).digest()[:WORD] for one in whole)
            hashes[long] = np.frombuffer(digests, np.uint64)
        return hashes

    def holds(self, sought: bytes) -> NDArray[np.bool_]:
        """Tell which fields hold any of these bytes."""
        marks = _marks(sought)
        found = np.zeros(len(self.starts), np.uint64)
        for offset in range(0, min(int(self.lengths.max(initial=0)), LONGEST_SHORT), WORD):
            found |= self.word(offset, marks)
        long = self.lengths > LONGEST_SHORT
        found[long] = [1 in text.encode().translate(marks) for text in self[long].texts()]
        return found > 0

    def distinct(self, translation: bytes | None = None) -> tuple[list[str], Indices]:
        """Return the distinct fields, and each field's index in that list."""
        examples, places = grouped(self.hashes(translation))
        return self[examples].texts(), places


def grouped(keys: NDArray[Any]) -> tuple[Indices, Indices]:
    """Group equal keys. Return one index into `keys` for each group, and each key's group.

    `np.unique` gives the same, but takes several times as long where few keys differ.
    """
    ordered = np.sort(keys)
    different = np.concatenate([ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]])
    every = np.arange(len(keys))
    if len(different) == len(keys):
        return every, every
    places = different.searchsorted(keys)
    examples = np.empty(len(different), np.intp)
    examples[places] = every
    return examples, places


@functools.cache
def _marks(sought: bytes) -> bytes:
    return bytes(code > 0 and code in sought for code in range(256))


def _scrambled(words: Hashes, offset: int) -> Hashes:
    """Scramble the bits for a hash, differently for each `offset`. Zero stays zero."""
    words = words * np.uint64(0x9E3779B97F4A7C15 * (offset + 1) % 2**64)
    for factor in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        words ^= words >> np.uint64(31)
        words *= np.uint64(factor)
    return words ^ (words >> np.uint64(31))
