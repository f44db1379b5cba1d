"""What a log's propensities and context add to the page of a finished test."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from workbench.features.abtest.logs.reading import LogReading
from workbench.features.abtest.widgets.chart import ChartView
from workbench.widgets.table_view import TableView
from workbench.widgets.widgets import STRETCH, button, column, label, make_selectable, row, say


class LogPart(QWidget):
    split_was_fixed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.headline = label(role="title")
        self.reason = label(role="lead")
        self.fixed_button = button(
            "The split was fixed",
            self.split_was_fixed.emit,
            "Take each variant's share of the rows for its chance.",
        )
        self.chart = ChartView("What each policy would have earned, with its interval")
        self.segment_verdict = label()
        self.segments = TableView("Segments")
        make_selectable(self.headline, self.reason, self.segment_verdict)
        answer = column(self.headline, self.reason, row(self.fixed_button, STRETCH), gap=6)
        self.setLayout(column(answer, self.chart, self.segment_verdict, self.segments, gap=10))
        self.hide()

    def show_reading(self, reading: LogReading | None) -> None:
        self.setVisible(reading is not None)
        if reading is None:
            return
        headline, reason = reading.answer
        self.headline.setText(headline)
        self.reason.setText(reason)
        self.fixed_button.setVisible(reading.could_be_fixed)
        chart = reading.chart()
        self.chart.setVisible(chart is not None)
        if chart:
            self.chart.show_figure(chart.figure, chart.height)
        say(self.segment_verdict, reading.segment_verdict)
        self.segments.setVisible(reading.segments is not None)
        if reading.segments:
            self.segments.fill(reading.segment_table())
            self.segments.fit_height()
