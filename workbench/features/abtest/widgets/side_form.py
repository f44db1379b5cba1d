"""The place of the form at the left of both pages of the Plan workspace."""

from PySide6.QtWidgets import QWidget

from workbench.widgets.look import look
from workbench.widgets.widgets import scrolling

_WIDTH = 270


def side_form(form: QWidget) -> QWidget:
    """Return a scrolling area for a form. Both pages give it one width, so that nothing jumps."""
    area = scrolling(form)
    area.setFixedWidth(round(_WIDTH * look().magnification))
    return area
