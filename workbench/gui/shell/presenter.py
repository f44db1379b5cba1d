"""The bar below the single plot of the presenter's view."""

from collections.abc import Callable

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame

from workbench.agents import AGENTS
from workbench.base.declare import KeyPath, Param, Spec
from workbench.base.numerals import numeral
from workbench.features.plots.catalogue import shows_one_run
from workbench.gui.forms.field import entries_of
from workbench.gui.forms.slider_scale import POSITIONS, position_of, value_at
from workbench.gui.running.display import Display
from workbench.gui.running.pacing import ReadingPace
from workbench.results.ranking import Ranking, rank
from workbench.results.statistics import SETTLING_LEVEL
from workbench.results.watch import explain
from workbench.testbeds import TESTBEDS
from workbench.widgets.look import letters
from workbench.widgets.tasks import Task
from workbench.widgets.widgets import Dropdown, JumpSlider, column, label, row

_STEP: KeyPath = ()


class PresenterBar(QFrame):
    """A bar for presenting: one sentence on the results, and a slider for one parameter.

    Args:
        display: The source of the results.
        shown_pane: Returns the name of the pane that the sentence should be about.
    """

    def __init__(self, display: Display, shown_pane: Callable[[], str]) -> None:
        super().__init__()
        self.setObjectName("presenter")
        self._display = display
        self._transport = display.transport
        self._document = display.transport.document
        self._shown_pane = shown_pane
        self._numbers: dict[KeyPath, tuple[Param, float]] = {}
        self._chosen: KeyPath | None = None  # until the presenter chooses, the first is shown
        self._drags = 0
        self.sentence = label(role="lead")
        self.subject = Dropdown("What the slider changes")
        self.subject.setSizeAdjustPolicy(Dropdown.SizeAdjustPolicy.AdjustToContents)
        self.subject.activated.connect(self._on_subject_chosen)
        self.value = label(role="lead", wrap=False)
        self.slider = JumpSlider("The presenter's slider", POSITIONS, self.value.text)
        self.slider.sliderPressed.connect(self._on_pressed)
        self.slider.valueChanged.connect(self._on_slid)
        self.value.setMinimumWidth(letters(18))
        rows = column(
            self.sentence, row(self.subject, (self.slider, 1), self.value, gap=18), gap=10
        )
        rows.setContentsMargins(28, 12, 28, 14)
        self.setLayout(rows)
        self._ranker = Task(self, keep_stale=True)
        self._ranker.done.connect(self._on_ranked)
        self.pace = ReadingPace(self, display.transport, self._show_sentence)
        self._document.changed.connect(self._offer_subjects)
        self._transport.updated.connect(self._show_slider)

    def showEvent(self, event: QShowEvent) -> None:
        self._offer_subjects()

    def _offer_subjects(self) -> None:
        """Fill the drop-down list with the parameters that have sliders, watched agent first."""
        if not self.isVisible():
            return
        document = self._document
        watched = self._transport.request.agent
        owners: list[tuple[str, KeyPath, type[Spec]]] = []
        for at, agent in enumerate(document.agents):
            if kind := AGENTS.members.get(agent["kind"]):
                title = agent.get("name") or kind.title
                owners.append((title, ("agents", at), kind))
        owners.sort(key=lambda owner: owner[1] != ("agents", watched))
        if testbed := TESTBEDS.members.get(document.testbed["kind"]):
            owners.append(("Testbed", document.testbed_path, testbed))
        choices = []
        self._numbers = {}
        for title, place, spec in owners:
            for name, (declared, default) in entries_of(spec).items():
                path = (*place, name)
                value = document.get(path, default)
                if declared.slider and type(value) in (int, float) and not declared.advanced:
                    self._numbers[path] = declared, value
                    choices.append((path, f"{title}: {declared.label or name}"))
        self.subject.offer([*choices, (_STEP, "Step")], self._chosen)
        self._show_slider()

    def _show_slider(self) -> None:
        if not self.isVisible():
            return
        if (path := self.subject.value()) in self._numbers:
            declared, value = self._numbers[path]
            assert declared.slider is not None
            self.slider.show_range(POSITIONS)
            self.slider.show_value(position_of(declared.slider, value))
        else:
            experiment = self._transport.request.experiment
            value = self._transport.position
            self.slider.show_range(experiment.steps if experiment else 0)
            self.slider.show_value(self._transport.position)
        self.value.setText(numeral(value))

    def _on_subject_chosen(self) -> None:
        self._chosen = self.subject.value()
        self._show_slider()

    def _on_pressed(self) -> None:
        self._drags += 1

    def _on_slid(self, position: int) -> None:
        path = self.subject.value()
        if path == _STEP:
            self._transport.seek(position)
            return
        declared, _ = self._numbers[path]
        assert declared.slider is not None
        value = value_at(declared.slider, position, declared.whole)
        self._document.set(path, value, f"change {declared.label}", (path, self._drags))

    def _is_about_one_run(self) -> bool:
        pane = self._shown_pane() or ""
        return shows_one_run(pane) or pane in ("stage", "why")

    def _show_sentence(self) -> None:
        watch = self._transport.snapshot.watch
        results = self._display.results()
        if watch and self._is_about_one_run():
            arm = watch.cell.testbed.arm_names()[watch.arm]
            pulled = f"At step {watch.step:,}, {watch.cell.label} pulled arm {arm}."
            self.sentence.setText(f"{pulled} {explain(watch).reason}")
        elif results:
            self._ranker.start(lambda: rank(*results, SETTLING_LEVEL, False))
        elif not self._transport.snapshot.outcomes:
            self._ranker.cancel()
            described = self._document.get(("description",)) or "Press Run, or the space bar."
            self.sentence.setText(str(described))

    def _on_ranked(self, ranking: Ranking) -> None:
        if not (self._transport.snapshot.watch and self._is_about_one_run()):
            self.sentence.setText(f"{ranking.scope}. {ranking.headline}".strip())
