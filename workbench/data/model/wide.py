"""A wide table as it was read. It has one column for each arm."""

from dataclasses import dataclass, replace

import numpy as np

from workbench.data.model.log import About, Log
from workbench.data.tables.numbers import is_reward
from workbench.data.tables.table import Floats, Labels, Whole


@dataclass(frozen=True)
class Wide:
    """The rewards of a table with one column for each arm."""

    labels: tuple[str, ...]
    values: Floats  # a row for each arm, with NaN where it has no reward
    row: Whole  # the spreadsheet's number of each row that was read
    about: About
    period: Labels | None = None

    def as_log(self) -> Log:
        """Convert the table to a log, with one entry for each reward, row by row."""
        index, arm = np.nonzero(~np.isnan(self.values.T))
        log = Log(
            Labels(self.labels, arm), self.values[arm, index], None, self.row[index], self.about
        )
        return replace(log, period=self.period.of(index)) if self.period else log

    def extract_columns(self) -> dict[str, Labels | Floats]:
        """Return the columns to save as CSV, by their names."""
        columns: dict[str, Labels | Floats] = dict(zip(self.labels, self.values, strict=True))
        if period := self.period:  # as text, so that it is not read back as an arm
            name = self.about.period
            texts = tuple(f"{name} {one}" if is_reward(one) else one for one in period.names)
            columns[name] = Labels(texts, period.codes)
        return columns
