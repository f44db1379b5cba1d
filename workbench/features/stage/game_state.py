"""The stage during a game: the person's row, with the agents' rows beneath it."""

import dataclasses

import numpy as np

from workbench.base.numerals import numeral
from workbench.engine.driver import arrived_by
from workbench.engine.pulls import Pulls
from workbench.features.stage.arms import empty_state, knowledge_of, latest_days
from workbench.features.stage.game import YOU, Game, Rival
from workbench.features.stage.state import MOST_ROWS, Knowledge, RowStyle, StageRow, StageState
from workbench.kernels.layout import Floats


def game_state(game: Game, revealed: bool) -> StageState:
    """Return the stage of a game. The means and the agents' rewards show only once `revealed`.

    The agents get the same noise as the person, so one of their rewards would give away the gap
    between two arms.
    """
    step = len(game.pulls)
    if game.context(1):
        return _segment_state(game, revealed)
    truth = game.truth[max(step - 1, 0)] if revealed else None
    arms = np.arange(game.testbed.arm_count())
    state = empty_state(game.experiment, game.testbed, step, arms, truth)
    mine = game.own_pulls()
    rows = [
        _revealed_row(state, YOU, None, mine, game.regret()) if revealed else _own_row(state, game)
    ]
    for name, rival in _shown_rivals(game):
        pulls = rival.pulls.until(step)
        if revealed:
            rows.append(_revealed_row(state, name, rival.agent_index, pulls, rival.regret))
        else:
            rows.append(_hidden_row(state, name, rival.agent_index, pulls))
    return dataclasses.replace(state, rows=tuple(rows))


def _shown_rivals(game: Game) -> list[tuple[str, Rival]]:
    agents = game.experiment.agents
    shown = [item for item in game.rivals.items() if not agents[item[1].agent_index].hidden]
    return shown[:MOST_ROWS]


def _segment_state(game: Game, revealed: bool) -> StageState:
    """Return the stage for a game with a context, showing one segment's pulls.

    This is the segment of the next pull, or of the last pull once the game has ended.
    """
    step = len(game.pulls)
    testbed = game.testbed
    faced = max(step, 1) if revealed or game.is_over else step + 1
    truth = game.truth[faced - 1] if revealed else None
    state = empty_state(game.experiment, testbed, step, np.arange(testbed.arm_count()), truth)
    is_here = game.segments[:step] == game.segments[faced - 1]

    def knowledge(pulls: Pulls, arrived: int, regret: Floats) -> Knowledge:
        here = Pulls(pulls.arm[:step][is_here], pulls.reward[:step][is_here])
        return dataclasses.replace(
            knowledge_of(state, here, int(np.count_nonzero(is_here[:arrived]))),
            earned=float(pulls.reward[:arrived].sum()),
            regret=float(regret[step - 1]) if revealed else np.nan,
        )

    mine = game.own_pulls()
    own = knowledge(mine, step if revealed else len(game.seen()), game.regret())
    lines = ("" if revealed else _last_pull(game), "", "")
    rows = [StageRow(YOU, None, RowStyle.MEANS, own, own, lines=lines)]
    for name, rival in _shown_rivals(game):
        theirs = knowledge(rival.pulls, step if revealed else 0, rival.regret)
        style = RowStyle.MEANS if revealed else RowStyle.HIDDEN
        rows.append(StageRow(name, rival.agent_index, style, theirs, theirs))
    return dataclasses.replace(state, rows=tuple(rows), context=game.context(faced))


def _last_pull(game: Game) -> str:
    step = len(game.pulls)
    if not step:
        return ""
    paid = f"paid {numeral(game.earned()[-1])}" if len(game.seen()) == step else "has yet to pay"
    arm = game.testbed.arm_names()[game.pulls[-1]]
    return f"Last pull, for {game.context(step)}: arm {arm} {paid}."


def _own_row(state: StageState, game: Game) -> StageRow:
    step = state.step
    testbed = game.testbed
    pulls = game.own_pulls()
    had = arrived_by(max(step - 1, 0), testbed.batch, testbed.delay)
    has = len(game.seen())
    before = knowledge_of(state, pulls.until(max(step - 1, 0)), had)
    after = knowledge_of(state, pulls, has)
    if not step:
        return StageRow(YOU, None, RowStyle.MEANS, before, after)
    arm = game.pulls[-1]
    late = has < step
    chosen = state.names[arm] if state.tie_game else f"arm {state.names[arm]}"
    if late:
        lines = (chosen, "on its way", "")
    else:
        old, new = numeral(before.estimates[arm]), numeral(after.estimates[arm])
        change = f"{old} → {new}" if before.pulls[arm] > before.waiting[arm] else new
        lines = (chosen, numeral(pulls.reward[-1]), f"its mean so far: {change}")
    return StageRow(
        YOU,
        None,
        RowStyle.MEANS,
        before,
        after,
        place=arm,
        reward=np.nan if late else float(pulls.reward[-1]),
        late=late,
        lines=lines,
        days=latest_days(state, pulls, has),
    )


def _hidden_row(state: StageState, name: str, agent_index: int, pulls: Pulls) -> StageRow:
    before = knowledge_of(state, pulls.until(max(state.step - 1, 0)), 0)
    place = int(pulls.arm[-1]) if state.step else None
    return StageRow(
        name, agent_index, RowStyle.HIDDEN, before, knowledge_of(state, pulls, 0), place=place
    )


def _revealed_row(
    state: StageState, name: str, agent_index: int | None, pulls: Pulls, regret: Floats
) -> StageRow:
    """Return a row for a finished game, in which every reward has arrived."""
    known = dataclasses.replace(
        knowledge_of(state, pulls, state.step), regret=float(regret[state.step - 1])
    )
    return StageRow(
        name, agent_index, RowStyle.MEANS, known, known, days=latest_days(state, pulls, state.step)
    )
