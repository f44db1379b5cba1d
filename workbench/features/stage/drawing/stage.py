"""Painting the stage, on screen or into a file."""

from collections.abc import Sequence

from workbench.features.stage.drawing import agent, arms, labels
from workbench.features.stage.drawing.layout import MARGIN, TINY, lay_out
from workbench.features.stage.drawing.pose import Pose, poses_of
from workbench.features.stage.drawing.ties import draw_ties
from workbench.features.stage.shot import Row, Shot, Style
from workbench.figures.canvas import Canvas, Font, Pen, Size
from workbench.figures.theme import Theme, agent_colours


class StageDrawing:
    """One shot at one size. The backdrop is painted apart, so that a screen can keep it."""

    def __init__(self, shot: Shot, size: Size, truth: bool = True) -> None:
        """`truth` shows each arm's true mean and the outline of its rewards."""
        self.shot = shot
        self.size = size
        self.truth = truth
        self.layouts = lay_out(shot, size.width, size.height)

    def _colour(self, row: Row, theme: Theme) -> str:
        if row.agent_index is None:
            return theme.ink
        return theme.legible(agent_colours(self.shot.colours)[row.agent_index])

    def draw(self, canvas: Canvas, phase: float = 1.0) -> None:
        """`phase` is how far the step has been played, from 0 to 1."""
        poses = poses_of(self.shot, phase)
        self.draw_backdrop(canvas, poses)
        self.draw_action(canvas, poses)

    def backdrop_key(self, poses: Sequence[Pose]) -> object:
        """Equal for equal backdrops, to a fraction of a pixel."""
        shot = self.shot
        unit = (shot.span[1] - shot.span[0]) / 2000
        spans = [(round(pose.span[0] / unit), round(pose.span[1] / unit)) for pose in poses]
        outlines = [(one.rewards.tobytes(), one.widths.tobytes()) for one in shot.outlines]
        return self.layouts, self.truth, shot.coins, shot.note, spans, outlines

    def draw_backdrop(self, canvas: Canvas, poses: Sequence[Pose]) -> None:
        shot = self.shot
        for row, at, pose in zip(shot.rows, self.layouts, poses, strict=True):
            if at.top:
                y = round(at.top) - 0.5
                canvas.line(
                    (MARGIN, y), (at.width - MARGIN, y), Pen(canvas.theme.border, opacity=0.7)
                )
            if row.style is not Style.VEILED:
                arms.draw_backdrop(canvas, shot, at, pose.span, self.truth)
        if shot.note:
            width, y = self.size.width, self.size.height - 9
            room = (width - 2 * MARGIN) / (2 if shot.context else 1)
            note = canvas.ruler.cut_middle(shot.note, room, TINY)
            canvas.text(width - MARGIN, y, note, canvas.theme.muted, TINY, anchor=1)

    def draw_aim(self, canvas: Canvas, place: int) -> None:
        """The arm of the first row that a click or a key would pull."""
        frame = arms.frame_of(self.layouts[0], place)
        canvas.box(frame, 7, "", canvas.theme.accent, 2.5, 0.6)

    def _draw_context(self, canvas: Canvas) -> None:
        shot, width = self.shot, self.size.width - 2 * MARGIN
        room = width / 2 if shot.note else width
        font = Font(11, bold=True)
        words = canvas.ruler.cut_middle(f"Shown for {shot.context}", room, font)
        canvas.text(MARGIN, self.size.height - 9, words, canvas.theme.ink, font)

    def draw_action(self, canvas: Canvas, poses: Sequence[Pose]) -> None:
        shot = self.shot
        if shot.context:
            self._draw_context(canvas)
        for row, at, pose in zip(shot.rows, self.layouts, poses, strict=True):
            colour = self._colour(row, canvas.theme)
            labels.draw_heading(canvas, shot, row, at, pose, colour, self.truth)
            labels.draw_labels(canvas, shot, row, at, pose)
            agent.draw_light(canvas, at, pose, colour)
            if row.style is Style.VEILED:
                agent.draw_veiled(canvas, at, pose, colour)
                continue
            arms.draw_rewards(canvas, shot, at, pose.span, pose.piled, colour)
            arms.draw_waiting(canvas, at, pose.piled, colour)
            if self.truth:
                arms.draw_truth(canvas, shot, at, pose.span)
            if row.agent_index is None and not (shot.outlines or shot.coins):
                agent.draw_untried(canvas, at, pose)
            agent.draw_holdings(canvas, row, at, pose, colour)
            agent.draw_pull(canvas, shot, row, at, pose, colour)
            labels.draw_beats(canvas, shot, row, at, pose, colour)
            if shot.tie_game:
                draw_ties(canvas, row, at, pose)
