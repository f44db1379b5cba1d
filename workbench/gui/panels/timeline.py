"""Which agent and run are watched, and at which step."""

from PySide6.QtWidgets import QFrame, QMenu

from workbench.analysis.watch import RANKS
from workbench.gui.common.look import look
from workbench.gui.common.widgets import Choice, Slide, label, mark_faulty, row, tip
from workbench.gui.forms.entry import Entry
from workbench.gui.running.transport import Transport


class Timeline(QFrame):
    def __init__(self, transport: Transport) -> None:
        super().__init__()
        self.setObjectName("timeline")
        self._transport = transport
        self.agent = Choice("Watched agent", "The agent whose inside the lower plots show.")
        self.agent.setMinimumContentsLength(14)
        self.agent.activated.connect(self._choose_agent)
        self.run = Entry(self._fill_menu)
        self.run.setAccessibleName("Watched run")
        self.run.committed.connect(self._choose_run)
        self.slider = Slide("Timeline", 1)
        self.slider.setToolTip(tip("Drag back to any step that has been run."))
        self.slider.setMinimumWidth(60)
        self.slider.valueChanged.connect(self._scrub)
        self.step = label(wrap=False)
        names = label("Watch", wrap=False), label("in run", wrap=False)
        parts = names[0], self.agent, names[1], self.run, (self.slider, 1), self.step
        self.setLayout(row(*parts, margin=5))
        transport.commanded.connect(self._follow_wish)
        transport.updated.connect(self._follow_frame)

    def _fill_menu(self, menu: QMenu) -> None:
        for text in ("1", *RANKS):
            action = menu.addAction("The first" if text == "1" else f"The {text} by regret")
            action.triggered.connect(lambda _=False, text=text: self._choose_run(text))

    def _choose_agent(self) -> None:
        self._transport.watch(self.agent.value(), self._transport.request.run)

    def _choose_run(self, typed: str) -> None:
        text, request = typed.strip().lower().replace(",", ""), self._transport.request
        runs = request.experiment.runs if request.experiment else 0
        known = text in RANKS or (text.isdecimal() and len(text) < 10 and 1 <= int(text) <= runs)
        mark_faulty(self.run, not known)
        if known:
            self._transport.watch(request.agent, text if text in RANKS else int(text) - 1)

    def _scrub(self, step: int) -> None:
        furthest = self._transport.snapshot.furthest
        self._transport.seek(min(step, furthest))
        if step > furthest:
            self.slider.setValue(furthest)

    def _follow_wish(self) -> None:
        request = self._transport.request
        experiment = request.experiment
        self.setEnabled(experiment is not None)
        self.run.setFixedWidth(round(84 * look().magnification))
        if experiment:
            names = experiment.names()
            self.agent.offer(list(enumerate(names)), min(request.agent, len(names) - 1))
            run = (
                request.run
                if isinstance(request.run, str)
                else min(request.run + 1, experiment.runs)
            )
            self.run.show_text(str(run))
            self.run.setToolTip(tip(f"1 to {experiment.runs:,}, or {', '.join(RANKS)}."))
            mark_faulty(self.run, False)
            self.slider.blockSignals(True)
            self.slider.setMaximum(experiment.steps)
            self.slider.setPageStep(max(1, experiment.steps // 20))
            self.slider.blockSignals(False)
            widest = f"step {experiment.steps:,} / {experiment.steps:,}"
            self.step.setFixedWidth(self.step.fontMetrics().horizontalAdvance(widest) + 6)
        else:
            self.agent.offer([], None)
        self._follow_frame()

    def _follow_frame(self) -> None:
        experiment, position = self._transport.request.experiment, self._transport.position
        self.slider.show_value(position)
        self.step.setText(f"step {position:,} / {experiment.steps:,}" if experiment else "")
