"""The fields of the picture dialog, for the page's size and for changes to the figure."""

from PySide6.QtCore import QObject, QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QDoubleSpinBox,
    QFormLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QSpinBox,
)

from workbench.base.declare import InputError, typed_numbers
from workbench.figures.edits import Edits, Range
from workbench.figures.figure import Figure
from workbench.figures.page import (
    LARGEST,
    LARGEST_TEXT,
    PRINT_DPI,
    SIZES,
    SMALLEST,
    SMALLEST_TEXT,
    Page,
)
from workbench.figures.scale import Axis
from workbench.figures.text import sentences
from workbench.widgets.decimal_box import DecimalBox
from workbench.widgets.widgets import STRETCH, Dropdown, label, mark_faulty, row, tip

PIXELS, OTHER = "pixels", "other"
_LABELS = [
    ("auto", "On the curves, if they fit"),
    ("curves", "On the curves"),
    ("legend", "In a legend"),
    ("none", "None"),
]
_WORDS_HELP = "Empty it to remove it. TeX between dollar signs is typeset: $\\bar R_t$."


def _named(box: QSpinBox | QDoubleSpinBox, name: str) -> None:
    box.setAccessibleName(name)
    box.setToolTip(tip(name))
    box.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)


class PageFields(QObject):
    """Adds rows to a form for the page's size, resolution and theme."""

    changed = Signal()

    def __init__(self, form: QFormLayout) -> None:
        super().__init__(form)
        self._form = form
        usual = Page()
        self.size = Dropdown("Size")
        presets = [(name, preset.title) for name, preset in SIZES.items()]
        self.size.offer([(PIXELS, "For a screen"), *presets, (OTHER, "Other, for print")], PIXELS)
        self.pixels_wide, self.pixels_high = (
            QSpinBox(minimum=SMALLEST, maximum=LARGEST, value=side, singleStep=100, suffix=" px")
            for side in (usual.width, usual.height)
        )
        self.wide, self.high = (
            DecimalBox(minimum=1, maximum=200, decimals=1, value=side, suffix=" cm")
            for side in SIZES["column"].centimetres
        )
        self.font_size = DecimalBox(
            minimum=SMALLEST_TEXT, maximum=LARGEST_TEXT, decimals=1, suffix=" pt"
        )
        self.font_size.setValue(SIZES["column"].font_size)
        self.dpi = QSpinBox(minimum=10, maximum=2400, value=usual.dpi, singleStep=50, suffix=" dpi")
        self.dark = QCheckBox("&Dark")
        boxes: dict[str, QSpinBox | QDoubleSpinBox] = {
            "Width in pixels": self.pixels_wide,
            "Height in pixels": self.pixels_high,
            "Width in centimetres": self.wide,
            "Height in centimetres": self.high,
            "Font size": self.font_size,
            "Resolution": self.dpi,
        }
        for name, box in boxes.items():
            _named(box, name)
            box.valueChanged.connect(self.changed)
        self._in_pixels = row((self.pixels_wide, 1), label("×", wrap=False), (self.pixels_high, 1))
        self._in_print = row(
            (self.wide, 1),
            label("×", wrap=False),
            (self.high, 1),
            label("text", wrap=False),
            (self.font_size, 1),
        )
        form.addRow("Si&ze", self.size)
        form.addRow("", self._in_pixels)
        form.addRow("", self._in_print)
        form.addRow("Resolution", row(self.dpi, STRETCH, self.dark))
        form.setRowVisible(self._in_print, False)
        self.size.currentIndexChanged.connect(self._on_size_chosen)
        self.dark.toggled.connect(self.changed)
        for side in (self.wide, self.high):
            side.valueChanged.connect(self._on_side_typed)

    def _on_size_chosen(self) -> None:
        name = self.size.value()
        if self.dpi.value() in (Page.dpi, PRINT_DPI):
            self.dpi.setValue(Page.dpi if name == PIXELS else PRINT_DPI)
        if preset := SIZES.get(name):
            for side, value in zip((self.wide, self.high), preset.centimetres, strict=True):
                with QSignalBlocker(side):
                    side.setValue(value)
            self.font_size.setValue(preset.font_size)
        self._form.setRowVisible(self._in_pixels, name == PIXELS)
        self._form.setRowVisible(self._in_print, name != PIXELS)
        self.changed.emit()

    def _on_side_typed(self) -> None:
        self.size.setCurrentIndex(self.size.count() - 1)

    def page(self) -> Page:
        """Return the page that the fields describe."""
        dpi = self.dpi.value()
        dark = self.dark.isChecked()
        if self.size.value() == PIXELS:
            return Page(self.pixels_wide.value(), self.pixels_high.value(), dpi, dark)
        size = self.wide.value(), self.high.value()
        return Page.for_print(size, dpi, dark, self.font_size.value())


class FigureTextBox(QLineEdit):
    """A box for a title, a caption or a label, which starts with the figure's own text."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setToolTip(tip(_WORDS_HELP))
        self._own = ""

    def start_from(self, words: str | None) -> None:
        """Show the figure's original text. None disables the box."""
        self._own = words or ""
        self.setText(self._own)
        self.setCursorPosition(0)
        self.setEnabled(words is not None)
        self.setPlaceholderText("" if words is None else "none")

    def change(self) -> str | None:
        """Return the user's text, or None if it still equals the figure's original text."""
        return None if self.text() == self._own else self.text()


class AxisFields:
    """Adds rows to a form for one axis: its label, its range and its scale."""

    def __init__(self, form: QFormLayout, name: str) -> None:
        self._name = name
        self._axis = Axis()
        self.label = FigureTextBox(f"Label of the {name} axis")
        self.low, self.high = QLineEdit(), QLineEdit()
        self.low.setAccessibleName(f"Start of the {name} axis")
        self.high.setAccessibleName(f"End of the {name} axis")
        self.log = QCheckBox("Log")
        self.log.setAccessibleName(f"Logarithmic {name} axis")
        form.addRow(f"&{name.upper()} axis", self.label)
        form.addRow("", row(self.low, self.high, self.log))

    def start_from(self, axis: Axis | None) -> None:
        """Fill the fields from the figure's original axis. None disables the fields."""
        self._axis = axis or Axis()
        self.label.start_from(axis.label if axis else None)
        self.log.setChecked(self._axis.log)
        self.log.setEnabled(axis is not None and (axis.names is None or axis.log))
        unit = " %" if self._axis.percent else ""
        for end, hint in ((self.low, "from"), (self.high, "to")):
            end.clear()
            end.setPlaceholderText(hint + unit)
            end.setEnabled(axis is not None)

    def is_log(self) -> bool | None:
        """Tell whether the user chose a logarithmic scale, or return None if it is unchanged."""
        return None if self.log.isChecked() == self._axis.log else self.log.isChecked()

    def ends(self) -> Range | None:
        """Return the range that the user typed, or None if both ends are empty."""
        ends = self._number(self.low), self._number(self.high)
        return None if ends == (None, None) else ends

    def _number(self, field: QLineEdit) -> float | None:
        """Read one end of the range. On an axis of percentages, 80 and 80% mean the same."""
        text = field.text().strip()
        mark_faulty(field, False)
        if not text:
            return None
        plain = text.removesuffix("%") if self._axis.percent else text
        number = typed_numbers.number(plain, self._axis.whole)
        if isinstance(number, str):
            mark_faulty(field, True)
            raise InputError(f'the {self._name} axis needs a number, not "{text}"')
        return number / 100 if self._axis.percent else number


class EditFields(QObject):
    """Adds rows to a form for a figure's texts, axes, curve names and panels."""

    changed = Signal()

    def __init__(self, form: QFormLayout) -> None:
        super().__init__(form)
        self.title = FigureTextBox("Title")
        self.caption = FigureTextBox("Caption")
        form.addRow("&Title", self.title)
        form.addRow("C&aption", self.caption)
        self.x, self.y = AxisFields(form, "x"), AxisFields(form, "y")
        self.labels = Dropdown("Names of the curves")
        self.labels.offer(_LABELS, "auto")
        form.addRow("&Names", self.labels)
        self.labels.currentIndexChanged.connect(self.changed)
        self._form = form
        self.panels = QListWidget()
        self.panels.setAccessibleName("Panels")
        self.panels.setToolTip(tip("Tick the panels to keep. With none ticked, all are shown."))
        self.panels.setMaximumHeight(5 * self.panels.fontMetrics().height())
        form.addRow("Only pane&ls", self.panels)
        self.panels.itemChanged.connect(self.changed)
        for words in (self.title, self.caption):
            words.textChanged.connect(self.changed)
        for axis in (self.x, self.y):
            axis.log.toggled.connect(self.changed)
            for field in (axis.label, axis.low, axis.high):
                field.textChanged.connect(self.changed)

    def start_from(self, figure: Figure | None) -> None:
        """Fill the fields from a figure. Pass None for several figures, or one without axes."""
        self.title.start_from(figure.title if figure else None)
        self.caption.start_from(sentences(figure.caption, figure.footnote) if figure else None)
        plot = next(iter(figure.panels), figure) if figure else None
        self.x.start_from(plot.x if plot else None)
        self.y.start_from(plot.y if plot else None)
        self._offer_panels([panel.title for panel in figure.panels] if figure else [])

    def _offer_panels(self, titles: list[str]) -> None:
        ticked = self._ticked_panels()
        with QSignalBlocker(self.panels):
            self.panels.clear()
            for title in titles:
                state = Qt.CheckState.Checked if title in ticked else Qt.CheckState.Unchecked
                QListWidgetItem(title, self.panels).setCheckState(state)
        self._form.setRowVisible(self.panels, len(titles) > 1)

    def _ticked_panels(self) -> list[str]:
        items = (self.panels.item(at) for at in range(self.panels.count()))
        return [item.text() for item in items if item.checkState() == Qt.CheckState.Checked]

    def edits(self) -> Edits:
        """Return the changes that the user has made."""
        return Edits(
            title=self.title.change(),
            caption=self.caption.change(),
            x_label=self.x.label.change(),
            y_label=self.y.label.change(),
            x_range=self.x.ends(),
            y_range=self.y.ends(),
            log_x=self.x.is_log(),
            log_y=self.y.is_log(),
            labels=self.labels.value(),
            panels=self._ticked_panels(),
        )
