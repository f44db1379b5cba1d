"""Saving a one-page report together with its tables."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar

from workbench.base.data_table import Table, write_csv
from workbench.base.declare import InputError
from workbench.base.declare.keywords import checks_keys
from workbench.results.saving.output import OutputFolder


class Reported:
    """The base class of test plans and analyses. It saves a report and its tables to a folder."""

    _report_name: ClassVar[str]
    _table_names: ClassVar[tuple[str, ...]]  # every table that a report of this kind may write

    def report(self) -> str:
        """Return one page of HTML, written for a reader who knows no statistics."""
        raise NotImplementedError

    @property
    def _tables(self) -> Mapping[str, Table]:
        """The tables to save, by their file names."""
        raise NotImplementedError

    def _texts(self) -> dict[str, str]:
        """Return the text of each file that is not a table, by its file name."""
        return {self._report_name: self.report()}

    def _inputs(self) -> list[Path | None]:
        """Return the files that the report was made from. Saving never replaces them."""
        return []

    def earlier_in(self, folder: Path) -> list[str]:
        """Return the files of another report that saving into `folder` would replace."""
        output = OutputFolder(folder, self._inputs())
        page = self._report_name
        texts = self._texts()
        output.check([*self._tables, *texts])
        earlier = [name for name in (*self._table_names, page) if output.is_own(name)]
        if page in earlier and (folder / page).read_bytes() == texts[page].encode():
            return []
        return earlier

    @checks_keys
    def save(self, folder: str | os.PathLike[str], *, force: bool = False) -> list[str]:
        """Write the tables as CSV and the report as HTML, and return the files' names.

        Args:
            folder: where to write them. It is created if it does not exist.
            force: whether to replace the files of another report there.
        """
        path = Path(folder)
        if (earlier := self.earlier_in(path)) and not force:
            raise InputError(f"{path} already holds {earlier[0]}; force=True replaces it")
        with OutputFolder(path, self._inputs()).writing(self._table_names) as draft_of:
            for name, found in self._tables.items():
                write_csv(draft_of(name), [found])
            for name, text in (texts := self._texts()).items():
                draft_of(name).write_bytes(text.encode())
        return [*self._tables, *texts]
