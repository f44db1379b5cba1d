"""Painting the stage, on screen or into a file."""

from collections.abc import Sequence

from PySide6.QtCore import QSizeF
from PySide6.QtGui import QPainter

from workbench.features.stage.painting import agent, arms, words
from workbench.features.stage.painting.brush import Brush, shortened
from workbench.features.stage.painting.layout import MARGIN, lay_out
from workbench.features.stage.painting.pose import Pose, poses_of
from workbench.features.stage.painting.ties import paint_ties
from workbench.features.stage.shot import Row, Shot, Style
from workbench.figures.theme import Theme, agent_colours


class StagePainter:
    """One shot at one size. The backdrop is painted apart, so that a screen can keep it."""

    def __init__(self, shot: Shot, size: QSizeF, theme: Theme, truth: bool = True) -> None:
        """`truth` shows each arm's true mean and the outline of its rewards."""
        self.shot = shot
        self.size = size
        self.theme = theme
        self.truth = truth
        self.layouts = lay_out(shot, size.width(), size.height())

    def colour(self, row: Row) -> str:
        if row.agent_index is None:
            return self.theme.ink
        return self.theme.legible(agent_colours(self.shot.colours)[row.agent_index])

    def paint(self, painter: QPainter, phase: float = 1.0) -> None:
        """`phase` is how far the step has been played, from 0 to 1."""
        poses = poses_of(self.shot, phase)
        self.paint_backdrop(painter, poses)
        self.paint_action(painter, poses)

    def _brush(self, painter: QPainter) -> Brush:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        return Brush(painter, self.theme)

    def backdrop_key(self, poses: Sequence[Pose]) -> object:
        """Equal for equal backdrops, to a fraction of a pixel."""
        shot = self.shot
        unit = (shot.span[1] - shot.span[0]) / 2000
        spans = [(round(pose.span[0] / unit), round(pose.span[1] / unit)) for pose in poses]
        outlines = [(one.rewards.tobytes(), one.widths.tobytes()) for one in shot.outlines]
        return self.layouts, self.theme, self.truth, shot.coins, shot.note, spans, outlines

    def paint_backdrop(self, painter: QPainter, poses: Sequence[Pose]) -> None:
        brush, shot = self._brush(painter), self.shot
        for row, at, pose in zip(shot.rows, self.layouts, poses, strict=True):
            if at.top:
                y = round(at.top) - 0.5
                brush.line((MARGIN, y), (at.width - MARGIN, y), self.theme.border, opacity=0.7)
            if row.style is not Style.VEILED:
                arms.paint_backdrop(brush, shot, at, pose.span, self.truth)
        if shot.note:
            width, y = self.size.width(), self.size.height() - 9
            room = (width - 2 * MARGIN) / (2 if shot.context else 1)
            note = shortened(shot.note, room, 10)
            brush.text(width - MARGIN, y, note, self.theme.muted, anchor=1, pixels=10)

    def paint_aim(self, painter: QPainter, place: int) -> None:
        """The arm of the first row that a click or a key would pull."""
        frame = arms.frame_of(self.layouts[0], place)
        self._brush(painter).box(frame, 7, "", self.theme.accent, 2.5, 0.6)

    def _paint_context(self, brush: Brush) -> None:
        shot, width = self.shot, self.size.width() - 2 * MARGIN
        room = width / 2 if shot.note else width
        words = shortened(f"Shown for {shot.context}", room, 11, True)
        brush.text(MARGIN, self.size.height() - 9, words, self.theme.ink, pixels=11, bold=True)

    def paint_action(self, painter: QPainter, poses: Sequence[Pose]) -> None:
        brush, shot = self._brush(painter), self.shot
        if shot.context:
            self._paint_context(brush)
        for row, at, pose in zip(shot.rows, self.layouts, poses, strict=True):
            colour = self.colour(row)
            words.paint_heading(brush, shot, row, at, pose, colour, self.truth)
            words.paint_labels(brush, shot, row, at, pose)
            agent.paint_light(brush, at, pose, colour)
            if row.style is Style.VEILED:
                agent.paint_veiled(brush, at, pose, colour)
                continue
            arms.paint_rewards(brush, shot, at, pose.span, pose.piled, colour)
            arms.paint_waiting(brush, at, pose.piled, colour)
            if self.truth:
                arms.paint_truth(brush, shot, at, pose.span)
            if row.agent_index is None and not (shot.outlines or shot.coins):
                agent.paint_untried(brush, at, pose)
            agent.paint_holdings(brush, row, at, pose, colour)
            agent.paint_pull(brush, shot, row, at, pose, colour)
            words.paint_beats(brush, shot, row, at, pose, colour)
            if shot.tie_game:
                paint_ties(brush, row, at, pose)
