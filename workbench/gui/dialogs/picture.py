"""Exporting a plot as a picture, or its data."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication, QPixmap
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLabel, QSizePolicy, QSpinBox, QWidget

from workbench.declare import InputError
from workbench.experiment import Experiment
from workbench.gui.common.preferences import last_folder, remember_folder
from workbench.gui.common.tasks import Task
from workbench.gui.common.widgets import Choice, Dialog, button, column, label, row, say, sentence
from workbench.gui.dialogs import prompts
from workbench.plots.export import ALL
from workbench.plots.figure import Figure
from workbench.plots.painting.picture import LARGEST, SMALLEST, Page, image, save_figures
from workbench.plots.theme import Theme

_FORMATS = [
    ("png", "PNG picture"),
    ("svg", "SVG drawing"),
    ("pdf", "PDF"),
    ("csv", "CSV of its data"),
]


class PictureDialog(Dialog):
    exported = Signal(str)

    def __init__(
        self,
        parent: QWidget,
        titles: Mapping[str, str],
        figures: Callable[[str, Theme], Sequence[Figure]],
        current: str,
        experiments: Mapping[str, Experiment] | None = None,
    ) -> None:
        """`experiments` are those for a PNG to carry, by plot."""
        super().__init__(parent, "Export a picture", 900, 470)
        self._figures, self._experiments = figures, experiments or {}
        self.plot, self.format = Choice("Plot"), Choice("Format")
        self.plot.offer([*titles.items(), (ALL, "All of them")], current)
        self.format.offer(_FORMATS, "png")
        usual = Page()
        self.pixels_wide, self.pixels_high = (
            QSpinBox(minimum=SMALLEST, maximum=LARGEST, value=side, singleStep=100, suffix=" px")
            for side in (usual.width, usual.height)
        )
        self.dpi = QSpinBox(minimum=10, maximum=2400, value=usual.dpi, singleStep=50, suffix=" dpi")
        self.dark = QCheckBox("&Dark background")
        self._size, self._message = label(role="muted"), label(role="fault")
        self.preview = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        self.preview.setAccessibleName("Preview")
        self.preview.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._copy, self._save = button("Copy", self.copy), button("Save…", self._choose_file)
        form = QFormLayout()
        fields = {"&Plot": self.plot, "&Format": self.format, "&Width": self.pixels_wide}
        for name, field in (
            fields | {"&Height": self.pixels_high, "&Resolution": self.dpi}
        ).items():
            form.addRow(name, field)
        left = column(form, self.dark, self._size, self._message, "stretch")
        sides = row((left, 1), (self.preview, 3), gap=14)
        self.setLayout(column((sides, 1), self.buttons(self._copy, self._save), margin=12))
        self._task = Task(self)
        self._task.done.connect(self._finish)
        self._task.failed.connect(self._fail)
        soon = QTimer(self, singleShot=True, interval=30)
        soon.timeout.connect(self._refresh)
        numbers = (box.valueChanged for box in (self.pixels_wide, self.pixels_high, self.dpi))
        choices = (box.currentIndexChanged for box in (self.plot, self.format))
        for signal in (*choices, self.dark.toggled, *numbers):
            signal.connect(lambda *_: soon.start())
        soon.start()

    def _page(self) -> Page:
        sides = self.pixels_wide.value(), self.pixels_high.value()
        return Page(*sides, self.dpi.value(), self.dark.isChecked())

    def _chosen(self) -> Sequence[Figure]:
        return self._figures(self.plot.value(), self._page().theme)

    def _refresh(self) -> None:
        page, problem = self._page(), ""
        centimetres = (f"{side / page.dpi * 2.54:.1f}" for side in (page.width, page.height))
        carries = bool(self._experiments) and self.format.value() == "png"
        reopens = "\n\nIt carries the experiment: drop it on the window to have that back."
        self._size.setText(f"{' × '.join(centimetres)} cm in print.{reopens * carries}")
        try:
            ratio = self.devicePixelRatio()
            room = self.preview.size() * ratio
            scale = min(room.width() / page.width, room.height() / page.height)
            sides = (max(SMALLEST, round(side * scale)) for side in (page.width, page.height))
            picture = image(self._chosen(), Page(next(sides), next(sides), dark=page.dark))
            picture.setDevicePixelRatio(ratio)
            self.preview.setPixmap(QPixmap.fromImage(picture))
        except InputError as error:
            self.preview.clear()
            problem = sentence(str(error))
        if (self.plot.value(), self.format.value()) == (ALL, "csv"):
            problem = "A CSV file holds the data of one plot."
        say(self._message, problem)
        for one in (self._copy, self._save):
            one.setEnabled(not problem)

    def copy(self) -> None:
        QGuiApplication.clipboard().setImage(image(self._chosen(), self._page()))
        self._finish("Copied the picture.")

    def _choose_file(self) -> None:
        suggestion = last_folder() / f"{self.plot.value()}.{self.format.value()}"
        if path := prompts.file_to_write(self, "Export a picture", suggestion):
            self.save(path)

    def save(self, path: Path) -> None:
        figures, page = self._chosen(), self._page()
        experiment = self._experiments.get(self.plot.value())
        remember_folder(path.parent)

        def write() -> str:
            save_figures(figures, path, page, experiment)
            return f"Wrote {path}"

        self.setEnabled(False)
        self._task.start(write)

    def _finish(self, message: str) -> None:
        self.exported.emit(message)
        self.accept()

    def _fail(self, error: Exception) -> None:
        self.setEnabled(True)
        prompts.complain(self, "The picture was not saved.", error)
