"""Reading the setting `split`, which says how a test's traffic was shared between variants."""

import json
import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from workbench.base.declare import InputError, refuse
from workbench.base.declare.errors import quoted
from workbench.base.declare.param import is_list
from workbench.base.declare.typed_numbers import number, numbers
from workbench.data.model.entries import unknown_arm
from workbench.data.tables.table import Floats, listed

EVEN, SCHEDULED, ADAPTIVE = "even", "scheduled", "adaptive"
_SHARE = r"(?:[^\s,;%]|,(?=\d+\s*(?:[,;%]|$)))+"  # a comma is a part of it unless a name follows
_NAMED = re.compile(rf'\s*("(?:[^"\\]|\\.)*"|[^=]+?)\s*=\s*({_SHARE})\s*%?\s*(?:[,;]|$)')
_LONGEST_EXAMPLE = 5  # shares in a message


def split_text(given: Any) -> Any:
    """Convert a list or mapping of shares to text, such as "90, 10" or "A = 90, B = 10".

    Any other value is returned unchanged.
    """
    if isinstance(given, Mapping):
        return ", ".join(f"{_written(str(name))} = {share}" for name, share in given.items())
    return ", ".join(map(str, given)) if is_list(given) else given


def _written(name: str) -> str:
    return json.dumps(name, ensure_ascii=False) if re.search('[=,;"]', name) else name


def planned_shares(split: str | None, variants: Sequence[str], has_left_out: bool) -> Floats:
    """Return each variant's planned share of the traffic. The shares add up to 1.

    Args:
        split: text such as "90,10" or "A = 90, B = 10", or None for an even split.
        variants: the variants' names, in the order of any shares that have no names.
        has_left_out: whether `keep` is given, so that shares may name other variants too.
    """
    if split in (None, EVEN):
        return np.full(len(variants), 1 / len(variants))
    assert split is not None
    try:
        if "=" in split:
            parts = [number(share) for share in _by_name(split, variants, has_left_out)]
        else:
            parts = numbers(split.translate(str.maketrans(":/%", ";; ")), fewest=len(variants))
        shares = np.array([float(part) for part in parts])
    except InputError:
        raise
    except ValueError:
        shares = np.empty(0)
    if len(shares) != len(variants) or not all(0 < share < math.inf for share in shares):
        example = (
            ",".join(["80", *["10"] * min(len(variants) - 1, _LONGEST_EXAMPLE - 1)])
            if variants[2:]
            else "90,10"
        )
        names = listed([quoted(name) for name in variants])
        raise refuse(
            "split",
            f"needs a share above 0 for each of the {len(variants):,} arms ({names}), as in "
            f'{example}, or else "{SCHEDULED}" or "{ADAPTIVE}"',
        )
    return np.asarray(shares / shares.sum())


def _by_name(split: str, variants: Sequence[str], has_left_out: bool) -> list[str]:
    shares = {
        json.loads(name) if name.startswith('"') else name: share
        for name, share in _NAMED.findall(split)
    }
    for name in () if has_left_out else shares:
        if name not in variants:
            raise unknown_arm("split", name, variants)
    return [shares[name] for name in variants if name in shares]
