"""The bar above the policy map."""

from PySide6.QtWidgets import QWidget

from workbench.features.policy_map.figures.policy import map_axes
from workbench.features.policy_map.slices import measures
from workbench.gui.running.display import Display
from workbench.widgets.widgets import STRETCH, Dropdown, label, row


class MapAxesBar(QWidget):
    """Lets the user choose the map's two features, if the context has more than two."""

    def __init__(self, display: Display) -> None:
        super().__init__()
        self._display = display
        self._axes: tuple[int, ...] = ()
        self.across = Dropdown("Feature across the map")
        self.up = Dropdown("Feature up the map")
        for choice in (self.across, self.up):
            choice.activated.connect(self._on_chosen)
        across = label("Across", "muted", wrap=False)
        up = label("Up", "muted", wrap=False)
        self.setLayout(row(across, self.across, up, self.up, STRETCH, gap=8))
        self.setContentsMargins(12, 2, 12, 2)
        display.transport.commanded.connect(self._refresh)
        self.hide()

    def _on_chosen(self) -> None:
        x, y = self.across.value(), self.up.value()
        if x == y:  # the user chose the other axis's feature, so swap the two
            y, x = self._axes
        self._display.set_options(x_feature=x, y_feature=y)
        self._refresh()

    def _refresh(self) -> None:
        cell = self._display.transport.watched
        self._axes = map_axes(cell, self._display.options) if cell else ()
        offered = measures(cell.testbed) if cell and len(self._axes) == 2 else []
        self.setVisible(len(offered) > 2)
        if cell and offered:
            features = cell.testbed.context_features()
            for choice, axis in zip((self.across, self.up), self._axes, strict=True):
                choice.offer([(at, features[at].name) for at in offered], axis)
