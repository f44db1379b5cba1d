"""How a test was run, from the user's settings and from unambiguous names in the file."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from workbench.base.declare import Answer, Fault, nearest, refuse
from workbench.base.declare.errors import quoted
from workbench.data.checks.splits import ADAPTIVE, SCHEDULED, planned_shares
from workbench.data.model.log import Log
from workbench.data.model.request import NONE, ROW, SHARES
from workbench.data.observed import observe
from workbench.data.tables import names
from workbench.data.tables.table import Floats
from workbench.stats.shares import minimum_share
from workbench.testbeds.data import Data
from workbench.testbeds.data_keys import LESS, MORE

_ANSWERS_OF_BETTER = (
    Answer("More is better", {"better": MORE}),
    Answer("Less is better", {"better": LESS}),
)
# The last word of a column's name that says what it counts, as in "patient_id" or "Total visitors".
_NOUN = re.compile(
    r"(.*[ _])?(visitor|user|customer|client|member|account|player|patient|participant|subject|"
    r"recipient|impression|session|visit|view|email|trial|store|shop|school|classroom|clinic|"
    r"hospital|household|team|cluster|device)s?([ _]?(id|no|number|name|key))?"
)


@dataclass(frozen=True)
class Facts:
    data: Data
    log: Log
    notes: tuple[str, ...]  # sentences that say which rows or columns were left out

    @classmethod
    def of(cls, data: Data) -> "Facts":
        observed = observe(data.request(for_verdict=True))
        facts = cls(data, observed.log, observed.notes)
        if len(facts.variants) < 2:
            key = "keep" if data.keep else "arm"
            raise refuse(
                key, f"there is only the arm {quoted(facts.variants[0])}; a test needs two"
            )
        return facts

    @property
    def variants(self) -> tuple[str, ...]:
        return self.log.about.variants

    @property
    def metric(self) -> str:
        """The name of what was measured; empty for a table with a column for each arm."""
        return self.data.metric()

    @property
    def better(self) -> str | None:
        """Whether "more" or "less" is better, or None if that must be asked."""
        return self.data.known_better()

    @property
    def questions(self) -> tuple[Fault, ...]:
        """The questions that must be answered before a verdict."""
        if self.better:
            return self.log.about.questions
        metric = quoted(self.metric) if self.metric else "the reward"
        reason = f"is it better to have more of {metric}, or less?"
        return (*self.log.about.questions, Fault(("better",), reason, answers=_ANSWERS_OF_BETTER))

    @property
    def control(self) -> int | None:
        return control_among(self.variants, self.data.control)

    @property
    def is_adaptive(self) -> bool:
        return self.data.split == ADAPTIVE

    @property
    def is_within(self) -> bool:
        """Whether the split changed on purpose, so that variants are compared within periods."""
        return self.data.split in (SCHEDULED, ADAPTIVE)

    @property
    def shares(self) -> Floats | None:
        """Each variant's planned share of the traffic, or None if no fixed split was planned."""
        has_chances = self.data.propensity == SHARES or self.log.chance is not None
        if self.is_within or (self.data.split is None and has_chances):
            return None
        return planned_shares(self.data.split, self.variants, bool(self.data.keep))

    @property
    def min_share(self) -> float:
        arms, least = len(self.variants), self.data.min_share
        if least is not None and least * arms > 1:
            raise refuse("min_share", f"must be at most 1/{arms:,} for {arms:,} variants")
        return minimum_share(arms) if least is None else least

    @property
    def noun(self) -> str:
        """The plural noun for what the test counted, such as "visitors", "patients" or "rows"."""
        about, data = self.log.about, self.data
        counts = [name for name in (data.trials, data.weight) if name not in (None, NONE)]
        column = "" if about.unit == ROW else about.counted or next(iter(counts), None) or ""
        if found := _NOUN.fullmatch(column.casefold()):
            return f"{found[2]}s"
        if about.unit:
            return "units"
        return "observations" if counts or data.failures or data.arm is None else "rows"


def control_among(variants: Sequence[str], control: str | None) -> int | None:
    """Return the index of the variant `control`, or else of the only one named like a control.

    The result is None if `control` is None and the names do not settle it.
    """
    if control is None:
        named = [at for at, name in enumerate(variants) if name in names.CONTROLS]
        return named[0] if len(named) == 1 else None
    if control not in variants:
        hint = nearest(control, variants[:50])
        raise refuse("control", f"no arm is named {quoted(control)}; {hint}")
    return variants.index(control)
