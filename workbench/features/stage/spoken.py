"""What the stage shows, in words, for those who use a screen reader."""

import math

from workbench.base.numerals import numeral, rough
from workbench.features.stage.state import StageRow, StageState, WorldStep
from workbench.figures.text import sentences


def in_words(state: StageState) -> str:
    """Describe what each player on the stage has done, without revealing any true mean."""
    context = f"Shown for {state.context}." if state.context else ""
    if not state.step:
        names = "; ".join(row.name for row in state.rows)
        return sentences(f"{state.arm_count:,} arms, not yet pulled by: {names}.", context)
    return sentences(f"Step {state.step:,}.", context, *(_row(state, row) for row in state.rows))


def latest_in_words(world: WorldStep) -> str:
    """Return a sentence about the latest episodes, without a full stop."""
    if not len(world.returns):
        return "No episode has ended yet"
    mean = rough(float(world.returns.mean()), whole_from=100)
    if len(world.returns) == 1:
        return f"The first episode returned {mean}"
    return f"The latest episodes returned {mean} on average"


def _row(state: StageState, row: StageRow) -> str:
    pulls = row.after.pulls
    favourite = f"{pulls.max():,.0f} of the pulls went to arm {state.names[pulls.argmax()]}."
    if row.place is None:
        return f"{row.name}: {favourite}"
    pull = f"{row.name} pulled arm {state.names[row.place]}"
    if row.world:
        pull += f" for {row.world.name}"
        favourite = f"{latest_in_words(row.world).lower()}."
    if row.verdict:
        pull += f" ({row.verdict})"
    if not (row.late or math.isnan(row.reward)):
        pull += f" and got {numeral(row.reward)}"
    return f"{pull}; {favourite}"
