"""Starts the first run slowly, so that a newcomer sees single pulls before they blur together."""

from PySide6.QtCore import QObject

from workbench.gui.running.transport import USUAL_PACE, Transport, speed_at

_FIRST_SPEED = 0.6  # steps a second
_GROWTH_SECONDS = 5.0  # the time in which the speed grows by a factor of e


class SlowStart(QObject):
    """Speeds the first run up gradually, until the usual speed or until the user sets one."""

    def __init__(self, transport: Transport) -> None:
        super().__init__(transport)
        self._transport = transport
        self._pace: int | None = None  # the pace that this last set, or None once it has ended

    def begin(self) -> None:
        """Set the slowest pace, and raise it as the run goes on."""
        self._pace = 0
        self._transport.set_pace(0)
        self._transport.updated.connect(self._on_updated)
        self._transport.document.replaced.connect(self.skip)
        self._on_updated()

    def skip(self) -> None:
        """Go straight to the usual pace, unless the user has chosen another."""
        if self._pace == self._transport.pace:
            self._transport.set_pace(USUAL_PACE)
        self._pace = None

    def _on_updated(self) -> None:
        transport, pace = self._transport, self._pace
        experiment = transport.request.experiment
        if pace != transport.pace:
            self._pace = None
        elif experiment and pace is not None:
            speed = _FIRST_SPEED + transport.position / _GROWTH_SECONDS
            while pace < USUAL_PACE and speed_at(pace + 1, experiment.steps) <= speed:
                pace += 1
            if pace != self._pace:
                self._pace = pace
                transport.set_pace(pace)
