"""The status bar."""

import math

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar

from workbench.base.numerals import duration
from workbench.gui.running.transport import Transport
from workbench.widgets.widgets import label


class Status(QStatusBar):
    """The status bar: what the engine is doing, the time left, and short-lived messages."""

    def __init__(self, transport: Transport) -> None:
        super().__init__()
        self._transport = transport
        self.setSizeGripEnabled(False)
        self.text = label(role="muted", wrap=False)
        self.bar = QProgressBar(maximum=1000, textVisible=False)
        self.bar.setAccessibleName("Progress")
        self.bar.setFixedSize(140, 8)
        self.addPermanentWidget(self.text)
        self.addPermanentWidget(self.bar)
        self.setContentsMargins(6, 0, 8, 0)
        # No signal comes while the worker compiles, so a timer refreshes the bar too.
        self._timer = QTimer(self, interval=200)
        self._timer.timeout.connect(self.refresh)
        self._timer.start()
        transport.commanded.connect(self.refresh)

    def tell(self, message: str) -> None:
        """Show a message for a few seconds."""
        self.showMessage(message, 12_000)

    def refresh(self) -> None:
        """Show the run's present state and progress."""
        text, share = self._state()
        self.text.setText(text)
        self.bar.setVisible(share is not None)
        self.bar.setValue(round(1000 * (share or 0)))

    def _state(self) -> tuple[str, float | None]:
        """Return the status text, and the fraction done or None for no progress bar."""
        transport = self._transport
        snapshot = transport.snapshot
        running = transport.is_running
        known = running and not math.isnan(snapshot.seconds_left)
        left = f", about {duration(snapshot.seconds_left)} left" if known else ""
        if notice := transport.worker.notice:
            return notice, None
        if transport.document.is_checking:
            return "Reading and checking…", None
        if transport.is_study and snapshot.swept:
            done = f"{len(snapshot.study):,} of {len(snapshot.swept.cells):,} settings finished"
            return f"Study: {done}{left}", snapshot.done if running else None
        if snapshot.experiment is None or snapshot.error or transport.document.faults:
            return "", None
        if snapshot.done < 1:
            state = "Catching up" if running else "Paused while catching up"
            return f"{state} with the edit{left}", snapshot.done
        if running:
            return f"Running{left}", snapshot.position / snapshot.experiment.steps
        if snapshot.finished:
            return (
                "Finished. Drag a slider, raise Steps to go on, or press F8 for larger plots.",
                None,
            )
        return "Paused" if snapshot.position else "Ready", None
