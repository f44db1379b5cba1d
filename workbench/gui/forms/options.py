"""The entries of a field's menu, such as "A number", "A formula" or "Stop sweeping"."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from workbench.agents.schedules import STEP_SIZES
from workbench.base.declare import InputError, Param, Spec
from workbench.gui.forms.slider_scale import POSITIONS, value_at
from workbench.gui.forms.typed import SWEEP, is_sweep


class MenuOption(NamedTuple):
    """One entry of the menu, with the value that choosing it sets."""

    text: str
    value: Any
    help: str = ""


@dataclass(frozen=True)
class MenuOptions:
    """The entries of the menu for one parameter with its present value."""

    declared: Param
    value: Any
    default: Any
    arms: Any  # the testbed's number of arms as typed, which is the length of a new list

    def forms(self) -> Iterator[MenuOption]:
        """Yield an entry for each form that the value can take, such as a word or a list."""
        declared = self.declared
        if declared.unset:
            yield MenuOption(declared.unset.capitalize(), None)
        for word in declared.words:
            yield MenuOption(word.capitalize(), word)
        if declared.takes("number") and (declared.words or declared.kinds):
            yield MenuOption("A number", self._a_number())
        if declared.takes("list") and declared.kinds:
            yield MenuOption("A list to type, paste or drag", self._a_list())
        if declared.takes_formula:
            formula = "1/n" if declared.kinds is STEP_SIZES else "1/t"
            yield MenuOption(
                f"A formula, such as {formula}", formula, "Type any other in its place."
            )
        if declared.kinds:
            for kind, member in declared.kinds.members.items():
                yield MenuOption(
                    member.title, _fresh(member, kind), getattr(member, "rule_text", "")
                )

    def sweeps(self) -> Iterator[MenuOption]:
        """Yield the entries that start or stop a sweep. A sweep of numbers has a dialog instead."""
        declared = self.declared
        if declared.sweepable and not declared.takes("number"):
            if not declared.forms and len(declared.words) > 1:
                words = [word for word in declared.words if word != "auto"]
                yield MenuOption("Sweep them all", {SWEEP: words})
            elif declared.takes("list"):
                help = "Type each further list in brackets."
                yield MenuOption("Sweep lists", {SWEEP: [self._a_list()]}, help)
        if is_sweep(self.value) and (swept := self.value[SWEEP]):
            yield MenuOption("Stop sweeping", swept[len(swept) // 2])

    def _a_number(self) -> float:
        for known in (self.value, self.default):
            if isinstance(known, int | float):
                return known
        slider = self.declared.slider
        return value_at(slider, POSITIONS * 2 // 3, self.declared.whole) if slider else 1.0

    def _a_list(self) -> list[float]:
        if isinstance(self.value, list):
            return self.value
        count = self.arms if isinstance(self.arms, int) and 0 < self.arms <= 10_000 else 5
        return [round((arm + 1) / (count + 1), 2 + count // 100) for arm in range(count)]


def _fresh(member: type[Spec], kind: str) -> dict[str, Any]:
    """Return the default data for the class `member`, whose registered name is `kind`.

    A required parameter gets the value that validation suggests.
    """
    try:
        return member().to_data()
    except InputError as error:
        return {member.tag: kind, **error.faults[0].fix}
