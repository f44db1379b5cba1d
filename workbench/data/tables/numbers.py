"""Reading numbers as people write them: 1,5 and 1.5, 1,200.50, 12%, $3, (4), TRUE."""

import enum
import functools
import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.data.tables.spans import DIGITS_ALIKE, LONGEST_SHORT, Spans

MARKS = {"point": ".", "comma": ","}
_TRUE = ("true", "yes", "y", "wahr", "vrai", "verdadero", "vero", "ja", "oui", "sí", "sì", "si")
_FALSE = ("false", "no", "n", "falsch", "faux", "falso", "nein", "non")
MISSING = ("", "na", "n/a", "nan", "null", "none", "-", "–", "?", "inf", "-inf", "infinity")
_ERROR = "#.*(?:[!?]|N/A)"  # a spreadsheet's error value, such as #DIV/0!
_MINUS = "[-−–]"
_SPACE = "[ \t\u00a0\u202f]*"
_MONEY = "(?:[$€£¥₹₩₽₺]|US[$]|R[$]|USD|EUR|GBP|CHF|JPY|kr|zł|Kč)"
_FULL_WIDTH = "０１２３４５６７８９．，－％"  # as East Asian keyboards type them
_HALF_WIDTH = str.maketrans(_FULL_WIDTH, "0123456789.,-%")


class Form(enum.IntEnum):
    """What a field holds. The members from `WHOLE` on are numbers."""

    EMPTY = 0  # or a word for "missing"
    TEXT = 1
    WHOLE = 2  # a number with no decimal or thousands mark
    POINT = 3  # a number only with decimal points: 1.5 or 1,200.50
    COMMA = 4  # a number only with decimal commas
    EITHER_POINT = 5  # 1.200, which is read as 1200 until the mark is known
    EITHER_COMMA = 6  # 1,200


def _unsigned(mark: str) -> str:
    thousands = "[" + ".,".replace(mark, "") + "'’ \u00a0\u202f]"
    whole = f"[1-9][0-9]{{0,2}}(?:{thousands}[0-9]{{3}})+|[0-9]+"
    if mark == ".":
        whole = f"[1-9][0-9]?(?:,[0-9][0-9])+,[0-9]{{3}}|{whole}"  # India's lakhs
    return f"(?:(?:{whole})(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][-+]?[0-9]+)?"


def _number(mark: str) -> str:
    amount = f"(?:{_MONEY}{_SPACE})?{_unsigned(mark)}(?:{_SPACE}(?:%|{_MONEY}))?"
    forms = (
        f"(?:[+]|{_MINUS}|{_MONEY}{_SPACE}{_MINUS})?{amount}",
        f"{amount}{_MINUS}",
        f"(?:{_MONEY}{_SPACE})?[(]{amount}[)]",
    )
    return f"{_SPACE}(?:{'|'.join(forms)}){_SPACE}"


# These are compiled on first use, which keeps the launch quick.
_WITH_POINT, _WITH_COMMA = _number("."), _number(",")
_REWARD = "|".join((_WITH_POINT, _WITH_COMMA, *_TRUE, *_FALSE))
# A quick first test. A field that fails it cannot be a number, a word such as "yes" or an error
# value, so it is plain text.
_MAY_BE_MORE_THAN_TEXT = f"[^0-9]{{0,9}}|#.*|(?:[^a-df-zA-DF-Z]++|{_MONEY}|UR)*+"


def is_reward(field: str) -> bool:
    """Tell whether a field is a number, or a word such as "yes" that stands for one."""
    return re.fullmatch(_REWARD, field, re.IGNORECASE) is not None


def is_missing(field: str) -> bool:
    """Tell whether a field is empty, a word such as "NA", or a spreadsheet's error."""
    return field.lower() in MISSING or re.fullmatch(_ERROR, field) is not None


class _Layout(NamedTuple):
    """How to read all the fields that differ only in their digits, such as $1.50 and $2.75."""

    form: int
    form_after_zero: int  # the form if the first digit is 0; 0.125 cannot have a thousands mark
    start: int = 0  # with `length`, the bytes from the first digit (or leading mark) to the last
    length: int = 0
    divisor: int = 1  # it is negative for a negative number, and 100 for a percentage
    truth: int = 0  # the value of a word such as "yes", which has no digits


def read_numbers(
    spans: Spans, missing: frozenset[str]
) -> tuple[NDArray[np.float64], NDArray[np.uint8]]:
    """Return each field's value, or NaN, and its `Form`. `missing` has extra words for NaN.

    A layout is a field's shape without its digits, such as $1.11. Even a million numbers have only
    a few layouts, so Python examines each layout once, and NumPy does the rest.
    """
    examples, among = spans.distinct(DIGITS_ALIKE)
    if re.search(f"[{_FULL_WIDTH}]", "".join(examples)):
        return read_numbers(Spans.of([t.translate(_HALF_WIDTH) for t in spans.texts()]), missing)
    layouts = np.full((len(examples), len(_Layout._fields)), _Layout(Form.TEXT, Form.TEXT))
    for at, is_candidate in enumerate(map(re.compile(_MAY_BE_MORE_THAN_TEXT).fullmatch, examples)):
        if is_candidate:
            layouts[at] = _layout(examples[at].encode().translate(DIGITS_ALIKE))
    form, form_after_zero, start, length, divisor, truth = layouts.T.take(among, axis=1)
    digits = Spans(spans.content, spans.starts + start, length)
    begins_with_zero = np.frombuffer(spans.content, np.uint8)[digits.starts] == ord("0")
    forms = np.asarray(np.where(begins_with_zero, form_after_zero, form), np.uint8)
    if missing:
        spellings, among = spans.distinct()
        forms[np.array([text.lower() in missing for text in spellings])[among]] = Form.EMPTY
    is_number = forms >= Form.WHOLE
    values = np.where(is_number, truth, np.nan)
    has_digits = is_number & (length > 0)
    has_comma = (forms == Form.COMMA) | (forms == Form.EITHER_POINT)
    for mark, chosen in ((b".", has_digits & ~has_comma), (b",", has_digits & has_comma)):
        if chosen.any():
            values[chosen] = _unsigned_values(digits[chosen], mark)
    return values / divisor, forms


@functools.lru_cache(maxsize=4096)
def _layout(example: bytes) -> _Layout:
    """Work out how to read fields shaped like `example`, whose digits were replaced by 1."""
    field = example.decode()
    form = _form(field) if len(example) <= LONGEST_SHORT else Form.TEXT
    digits = re.search(rb"[.,]?1(.*1)?", example)
    if form < Form.WHOLE or not digits:
        return _Layout(form, form, truth=field.lower() in _TRUE)
    sign = -1 if re.search(f"[(]|(?:^|[^eE]){_MINUS}", field) else 1
    divisor = sign * (100 if "%" in field else 1)
    return _Layout(form, _form(field.replace("1", "0", 1)), digits.start(), len(digits[0]), divisor)


def _form(field: str) -> Form:
    if is_missing(field):
        return Form.EMPTY
    if field.lower() in (*_TRUE, *_FALSE):
        return Form.WHOLE
    fits_comma = re.fullmatch(_WITH_COMMA, field)
    if not re.fullmatch(_WITH_POINT, field):
        return Form.COMMA if fits_comma else Form.TEXT
    if not fits_comma:
        return Form.POINT
    return Form.EITHER_POINT if "." in field else Form.EITHER_COMMA if "," in field else Form.WHOLE


def _unsigned_values(digits: Spans, mark: bytes) -> NDArray[np.float64]:
    """Convert unsigned numbers with the decimal `mark` to floats, ignoring thousands marks."""
    others = bytes(range(256)).translate(None, b"0123456789eE+-\0" + mark)
    plain = digits.joined().translate(bytes.maketrans(mark + b"\0", b". "), others).split()
    return np.fromiter(map(float, plain), np.float64, len(plain))
