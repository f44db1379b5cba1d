"""The dialog that exports a plot as a picture, or its data as CSV."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication, QPixmap, QResizeEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QFormLayout,
    QLabel,
    QSizePolicy,
    QSpacerItem,
    QWidget,
)

from workbench.base.declare import InputError
from workbench.experiment import Experiment
from workbench.features.plots.carried import text_for_folder
from workbench.features.plots.finished import ALL
from workbench.features.stage.staged_run import FILM_STEPS
from workbench.features.stage.state import StageState
from workbench.features.stage.still import STAGE, is_film
from workbench.figures.figure import Figure
from workbench.figures.page import SMALLEST, Page
from workbench.figures.painting.picture import image, preview, save_figures
from workbench.figures.theme import LIGHT, Theme
from workbench.gui.dialogs.picture_forms import EditFields, PageFields
from workbench.widgets import prompts
from workbench.widgets.look import letters
from workbench.widgets.preferences import last_folder, remember_folder
from workbench.widgets.tasks import Task
from workbench.widgets.widgets import (
    STRETCH,
    Dialog,
    Dropdown,
    button,
    column,
    holder,
    label,
    row,
    say,
    sentence,
    tip,
)

_FORMATS = [
    ("png", "PNG picture"),
    ("svg", "SVG drawing"),
    ("pdf", "PDF"),
    ("csv", "CSV of its data"),
]
_GIF = ("gif", "GIF animation")
_CARRIES_HELP = (
    "The PNG holds the settings of what it shows, so that anyone can run it again. It never holds "
    "the description, a hidden agent, your data, or a path outside its own folder."
)
_SCREEN = 1920  # pixels


def _for_screen(page: Page) -> Page:
    """Return the page scaled down to fit a screen, since an animation needs no more pixels."""
    share = min(_SCREEN / max(page.width, page.height), 1.0)
    width, height = (max(round(side * share), SMALLEST) for side in (page.width, page.height))
    return replace(page, width=width, height=height, dpi=max(round(page.dpi * share), 10))


class PictureDialog(Dialog):
    """Shows a preview of a plot beside its export options.

    Args:
        parent: The window that owns the dialog.
        titles: The title of each plot on offer, by name.
        figures: Returns the figures of a named plot in a theme.
        current: The name of the plot that is chosen at first.
        experiments: The experiment to store inside a PNG of each plot, by name.
        film: Returns the frames of the stage's GIF.
    """

    exported = Signal(str)

    def __init__(
        self,
        parent: QWidget,
        titles: Mapping[str, str],
        figures: Callable[[str, Theme], Sequence[Figure]],
        current: str,
        experiments: Mapping[str, Experiment] | None = None,
        film: Callable[[], Sequence[StageState]] | None = None,
    ) -> None:
        super().__init__(parent, "Export a picture", 1040, 500)
        self._figures = figures
        self._experiments = experiments or {}
        self._film = film
        self.plot = Dropdown("Plot")
        self.format = Dropdown("Format")
        self.plot.offer([*titles.items(), (ALL, "All of them")], current)
        self.format.offer(_FORMATS, "png")
        form = QFormLayout()
        form.addRow("&Plot", self.plot)
        form.addRow("&Format", self.format)
        self.page = PageFields(form)
        form.addItem(QSpacerItem(0, 8))
        self.edits = EditFields(form)
        self.carries = QCheckBox("Carry the &experiment")
        self.carries.setChecked(True)
        self.carries.setToolTip(tip(_CARRIES_HELP))
        self._size = label(role="muted")
        self._message = label(role="fault")
        self.preview = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        self.preview.setAccessibleName("Preview")
        self.preview.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._copy = button("Copy", self.copy)
        self.save_button = button("Save…", self._choose_file)
        left = holder(column(form, self.carries, STRETCH))
        left.setFixedWidth(letters(55))
        sides = row(left, (column((self.preview, 1), self._message, self._size), 1), gap=16)
        self.setLayout(column((sides, 1), self.buttons(self._copy, self.save_button), margin=12))
        self._task = Task(self)
        self._task.done.connect(self._finish)
        self._task.failed.connect(self._fail)
        self._soon = QTimer(self, singleShot=True, interval=30)
        self._soon.timeout.connect(self._refresh)
        self.plot.currentIndexChanged.connect(self._on_plot_chosen)
        choices = (box.currentIndexChanged for box in (self.plot, self.format))
        for signal in (*choices, self.page.changed, self.edits.changed, self.carries.toggled):
            signal.connect(lambda *_: self._soon.start())
        self._on_plot_chosen()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._soon.start()

    def _on_plot_chosen(self) -> None:
        moves = self._film and self.plot.value() == STAGE
        self.format.offer([*_FORMATS, _GIF] if moves else _FORMATS, self.format.value())
        try:
            first, *others = self._figures(self.plot.value(), LIGHT)
        except InputError:  # the preview says why
            self.edits.start_from(None)
        else:
            self.edits.start_from(None if others or first.drawing else first)

    def _chosen(self) -> Sequence[Figure]:
        return self.edits.edits().applied(self._figures(self.plot.value(), self.page.page().theme))

    def _refresh(self) -> None:
        problem = ""
        self.carries.setVisible(bool(self._experiments) and self.format.value() == "png")
        try:
            page = self.page.page()
            ratio = self.devicePixelRatio()
            self._size.setText(self._about(page))
            picture = preview(self._chosen(), page, self.preview.size() * ratio)
            picture.setDevicePixelRatio(ratio)
            self.preview.setPixmap(QPixmap.fromImage(picture))
        except InputError as error:
            self.preview.setPixmap(QPixmap())
            problem = sentence(str(error))
        if (self.plot.value(), self.format.value()) == (ALL, "csv"):
            problem = "A CSV file holds the data of one plot."
        say(self._message, problem)
        for one in (self._copy, self.save_button):
            one.setEnabled(not problem)

    def _about(self, page: Page) -> str:
        size = "{:.1f} × {:.1f} cm in print".format(*page.centimetres)
        if self.format.value() == "gif":
            page = _for_screen(page)
            return f"The run's first {FILM_STEPS} steps, {page.width:,} × {page.height:,} pixels."
        if self.format.value() != "png":
            return f"{size}."
        size += f", {page.width:,} × {page.height:,} pixels."
        if not (self._experiments and self.carries.isChecked()):
            return size
        return f"{size} It carries the experiment: drop it on the window to have that back."

    def _can_export(self) -> bool:
        """Tell whether the options are valid now. The buttons' state lags behind an edit."""
        self._refresh()
        return self.save_button.isEnabled()

    def copy(self) -> None:
        """Put the picture on the clipboard, and close the dialog."""
        if not self._can_export():
            return
        QGuiApplication.clipboard().setImage(image(self._chosen(), self.page.page()))
        self._finish("Copied the picture.")

    def _choose_file(self) -> None:
        if not self._can_export():
            return
        suggestion = last_folder() / f"{self.plot.value()}.{self.format.value()}"
        if path := prompts.file_to_write(self, "Export a picture", suggestion):
            self.save(path)

    def save(self, path: Path) -> None:
        """Write the picture off the GUI thread, and close the dialog when that is done."""
        figures = self._chosen()
        page = self.page.page()
        plot = self.plot.value()
        experiment = self._experiments.get(plot) if self.carries.isChecked() else None
        edits = self.edits.edits()
        film = self._film
        remember_folder(path.parent)

        def write() -> str:
            if film and is_film(plot, path):
                from workbench.features.stage.film import save_film

                save_film(film(), path, _for_screen(page))
            else:
                text = text_for_folder(experiment, path.parent, edits) if experiment else ""
                save_figures(figures, path, page, text)
            return f"Wrote {path}"

        self.setEnabled(False)
        self._task.start(write)

    def _finish(self, message: str) -> None:
        self.exported.emit(message)
        self.accept()

    def _fail(self, error: Exception) -> None:
        self.setEnabled(True)
        prompts.complain(self, "The picture was not saved.", error)
