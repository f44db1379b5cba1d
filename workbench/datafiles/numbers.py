"""Numbers as people write them: 1,5 and 1.5, 1,200.50, 12%, $3, (4), TRUE."""

import enum
import re

MARKS = {"point": ".", "comma": ","}
_TRUE = ("true", "yes", "y", "wahr", "vrai", "verdadero", "vero", "ja", "oui", "sí", "sì", "si")
_FALSE = ("false", "no", "n", "falsch", "faux", "falso", "nein", "non")
MISSING = ("", "na", "n/a", "nan", "null", "none", "-", "–", "?", "inf", "-inf", "infinity")
_ERROR = "#.*(?:[!?]|N/A)"  # of a spreadsheet's formula
_MINUS = "[-−–]"
_SPACE = "[ \t\u00a0\u202f]*"
_MONEY = "(?:[$€£¥₹₩₽₺]|US[$]|R[$]|USD|EUR|GBP|CHF|JPY|kr|zł|Kč)"


class Form(enum.IntEnum):
    """What a field holds. All from `WHOLE` on are numbers."""

    EMPTY = 0  # or a word for "missing"
    TEXT = 1
    WHOLE = 2  # has no mark
    POINT = 3  # a number only with decimal points: 1.5 or 1,200.50
    COMMA = 4  # only with decimal commas
    EITHER_POINT = 5  # 1.200, which is read as 1200 until the mark is known
    EITHER_COMMA = 6  # 1,200


# The patterns keep to the syntax that Python and DuckDB share, so the search for the header and
# the full reading agree on what a number is.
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


_REWARD = "|".join((_number("."), _number(","), *_TRUE, *_FALSE))  # compiled on first use


def is_reward(field: str) -> bool:
    return re.fullmatch(_REWARD, field, re.IGNORECASE) is not None


def is_missing(field: str) -> bool:
    return field.lower() in MISSING or re.fullmatch(_ERROR, field) is not None


def with_plain_digits(text: str) -> str:
    """SQL that undoes the full-width digits of East Asian keyboards."""
    plain = f"translate({text}, '０１２３４５６７８９．，－％', '0123456789.,-%')"
    return f"if(strlen({text}) = length({text}), {text}, {plain})"


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _is(pattern: str) -> str:
    return f"regexp_full_match(field, {_literal(pattern)})"


def _parsed(mark: str) -> str:
    digits = f"regexp_extract(field, {_literal(_unsigned(mark))})"
    return f"""replace(regexp_replace({digits}, '[^-+0-9eE{mark}]', '', 'g'), ',', '.')::DOUBLE
        * if(regexp_matches(field, '[(]|(?:^|[^eE]){_MINUS}'), -1, 1)
        / if(contains(field, '%'), 100, 1)"""


# SQL for the `form` and `value` of a `raw` field, in a fraction of the time. Any field that is not
# plain is TEXT here, and then the full reading below is needed.
_PLAIN = "-?(?:[0-9]+(?:[.](?:[0-9]{1,2}|[0-9]{4,}))?|0[.][0-9]+)"
PLAIN = f"""(CASE WHEN raw IS NULL THEN {Form.EMPTY}
    WHEN regexp_full_match(raw, '{_PLAIN}') THEN if(contains(raw, '.'), {Form.POINT}, {Form.WHOLE})
    ELSE {Form.TEXT} END)::UTINYINT AS form, coalesce(try_cast(raw AS DOUBLE), 'NaN') AS value"""

# SQL for the `form` and then the value of a trimmed `field`. The cases with a short pattern are
# only short cuts: most files hold nothing else.
FORM = f"""CASE
    WHEN {_is("-?[0-9]+")} THEN {Form.WHOLE}
    WHEN {_is("-?(?:[0-9]+[.](?:[0-9]{1,2}|[0-9]{4,})|0[.][0-9]+)")} THEN {Form.POINT}
    WHEN list_contains($missing, lower(field)) OR {_is(_ERROR)} THEN {Form.EMPTY}
    WHEN list_contains({[*_TRUE, *_FALSE]}, lower(field)) THEN {Form.WHOLE}
    WHEN {_is(_number("."))} THEN CASE
        WHEN NOT {_is(_number(","))} THEN {Form.POINT}
        WHEN contains(field, '.') THEN {Form.EITHER_POINT}
        WHEN contains(field, ',') THEN {Form.EITHER_COMMA}
        ELSE {Form.WHOLE} END
    WHEN {_is(_number(","))} THEN {Form.COMMA}
    ELSE {Form.TEXT} END"""
VALUE = f"""CASE
    WHEN form < {Form.WHOLE} THEN 'NaN'::DOUBLE
    WHEN form <= {Form.POINT} AND try_cast(field AS DOUBLE) IS NOT NULL THEN field::DOUBLE
    WHEN list_contains({[*_TRUE]}, lower(field)) THEN 1
    WHEN list_contains({[*_FALSE]}, lower(field)) THEN 0
    WHEN form IN ({Form.COMMA}, {Form.EITHER_POINT}) THEN {_parsed(",")}
    ELSE {_parsed(".")} END"""
