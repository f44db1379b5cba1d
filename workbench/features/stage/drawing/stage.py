"""Drawing the whole stage."""

from collections.abc import Sequence
from dataclasses import replace

from workbench.features.stage.drawing import agent, arms, labels, machines
from workbench.features.stage.drawing.layout import MARGIN, TINY, lay_out
from workbench.features.stage.drawing.pose import Pose, poses_of
from workbench.features.stage.drawing.ties import draw_choices, draw_ties
from workbench.features.stage.drawing.worlds import pictures
from workbench.features.stage.state import StageRow, StageState
from workbench.figures.canvas import Canvas, Font, Pen, Size
from workbench.figures.theme import Theme, agent_colours


class StageDrawing:
    """Draws one state of the stage at one size.

    The fixed background and the moving parts can be drawn separately, so that a widget can cache
    the background. `truth` says whether the arms' true means and distributions are shown.
    """

    def __init__(self, state: StageState, size: Size, truth: bool = True) -> None:
        self.state = state
        self.size = size
        self.truth = truth
        self.layouts = lay_out(state, size.width, size.height)

    def _colour(self, row: StageRow, theme: Theme) -> str:
        if row.agent_index is None:
            return theme.ink
        return theme.legible(agent_colours(self.state.colours)[row.agent_index])

    def draw(self, canvas: Canvas, progress: float = 1.0) -> None:
        """Draw everything. `progress` is how far the step has been played, from 0 to 1."""
        poses = poses_of(self.state, progress)
        self.draw_backdrop(canvas, poses)
        self.draw_action(canvas, poses)

    def backdrop_key(self, poses: Sequence[Pose]) -> object:
        """Return a value that is equal for backdrops that look the same."""
        state = self.state
        unit = (state.span[1] - state.span[0]) / 2000
        spans = [(round(pose.span[0] / unit), round(pose.span[1] / unit)) for pose in poses]
        outlines = [(one.rewards.tobytes(), one.widths.tobytes()) for one in state.outlines]
        return self.layouts, self.truth, state.coins, state.names, state.note, spans, outlines

    def draw_backdrop(self, canvas: Canvas, poses: Sequence[Pose]) -> None:
        """Draw the parts that stay the same from one step to the next."""
        state = self.state
        for row, at, pose in zip(state.rows, self.layouts, poses, strict=True):
            if at.top:
                y = round(at.top) - 0.5
                canvas.line(
                    (MARGIN, y), (at.width - MARGIN, y), Pen(canvas.theme.border, opacity=0.7)
                )
            if state.has_machines(row):
                machines.draw_cabinets(canvas, state, at, pose.span)
            elif not row.style.is_strip:
                arms.draw_backdrop(canvas, state, at, pose.span, self.truth)
                if state.tie_game and row.agent_index is None:
                    draw_choices(canvas, at)
        if state.note:
            width, y = self.size.width, self.size.height - 9
            room = (width - 2 * MARGIN) / (2 if state.context else 1)
            note = canvas.ruler.cut_middle(state.note, room, TINY)
            canvas.text(width - MARGIN, y, note, canvas.theme.muted, TINY, anchor=1)

    def draw_aim(self, canvas: Canvas, place: int) -> None:
        """Outline the arm in the first row that a click or a key would pull."""
        frame = arms.frame_of(self.layouts[0], place)
        canvas.box(frame, 7, "", canvas.theme.accent, 2.5, 0.6)

    def _draw_context(self, canvas: Canvas) -> None:
        state, width = self.state, self.size.width - 2 * MARGIN
        room = width / 2 if state.note else width
        font = Font(11, bold=True)
        words = f"Shown for {state.context}"
        if world := state.rows[0].world:
            is_alone = all(row.style.is_strip for row in state.rows[1:])
            words = f"The state: {world.name}" if is_alone else words
        words = canvas.ruler.cut_middle(words, room, font)
        canvas.text(MARGIN, self.size.height - 9, words, canvas.theme.ink, font)

    def draw_action(self, canvas: Canvas, poses: Sequence[Pose]) -> None:
        """Draw the parts that move."""
        if self.state.context:
            self._draw_context(canvas)
        for row, at, pose in zip(self.state.rows, self.layouts, poses, strict=True):
            state = self.state.in_world(row.world)
            colour = self._colour(row, canvas.theme)
            labels.draw_heading(canvas, state, row, at, pose, colour, self.truth)
            if row.style.is_strip and row.world:
                pictures.draw_strip(canvas, row.world, at, colour)
                continue
            if row.style.is_strip:
                agent.draw_strip(canvas, state, at, pose, colour)
                continue
            labels.draw_phases(canvas, state, row, at, pose, colour)
            if state.has_machines(row):
                machines.draw_play(canvas, state, row, at, pose)
                continue
            if row.world:
                pictures.draw_world(canvas, row.world, at, pose, colour, self.truth)
                # draw the learning target in place of the reward
                row = replace(row, reward=row.world.target)
            labels.draw_labels(canvas, state, at, pose)
            agent.draw_light(canvas, at, pose, colour)
            paid = machines.COIN if row.agent_index is None else colour
            arms.draw_rewards(canvas, state, at, pose.span, pose.known, paid)
            arms.draw_waiting(canvas, at, pose.known, colour)
            if self.truth:
                arms.draw_truth(canvas, state, at, pose.span)
            agent.draw_knowledge(canvas, state, row, at, pose, colour)
            arms.draw_away(canvas, state, at, "taken" if row.world else "away")
            agent.draw_pull(canvas, state, row, at, pose, colour)
            if state.tie_game:
                draw_ties(canvas, row, at, pose)
