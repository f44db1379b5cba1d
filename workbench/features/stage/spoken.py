"""What the stage shows, in words, for those who use a screen reader."""

import math

from workbench.base.numerals import numeral
from workbench.features.stage.state import StageRow, StageState
from workbench.figures.text import sentences


def in_words(state: StageState) -> str:
    """Return sentences that say what each row has done. They give away no true mean."""
    context = f"Shown for {state.context}." if state.context else ""
    if not state.step:
        names = "; ".join(row.name for row in state.rows)
        return sentences(f"{state.arm_count:,} arms, not yet pulled by: {names}.", context)
    return sentences(f"Step {state.step:,}.", context, *(_row(state, row) for row in state.rows))


def _row(state: StageState, row: StageRow) -> str:
    pulls = row.after.pulls
    favourite = f"{pulls.max():,.0f} of the pulls went to arm {state.names[pulls.argmax()]}."
    if row.place is None:
        return f"{row.name}: {favourite}"
    pull = f"{row.name} pulled arm {state.names[row.place]}"
    if row.verdict:
        pull += f" ({row.verdict})"
    if not (row.late or math.isnan(row.reward)):
        pull += f" and got {numeral(row.reward)}"
    return f"{pull}; {favourite}"
