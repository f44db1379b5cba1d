"""Describes the context of one step of a contextual bandit as text."""

from workbench.agents.moments import Moment
from workbench.base.numerals import numeral
from workbench.testbeds import Testbed

_MOST_NAMED = 3


def segment_words(testbed: Testbed, segment: int) -> str:
    """Return a segment's name, with the word "segment" before it if it is a number."""
    name = testbed.segment_names()[segment]
    return f"segment {name}" if name.isdecimal() else name


def context_words(testbed: Testbed, m: Moment) -> str:
    """Return a step's context, such as "x1 = 0.3, x2 = −0.5", in the user's own units."""
    if m.problem.segments:
        return segment_words(testbed, int(m.segment))
    pairs = zip(testbed.context_features(), m.context.tolist(), strict=True)
    present = [(feature, value) for feature, value in pairs if value or not feature.is_text]
    words = ", ".join(
        feature.name if feature.is_text else f"{feature.name} = {numeral(feature.unscaled(value))}"
        for feature, value in present[:_MOST_NAMED]
    )
    rest = len(present) - _MOST_NAMED
    return f"{words} and {rest:,} more" if rest > 0 else words
