"""Writing a data file and reading it back, for the tests in this folder."""

import pytest
import xlsxwriter

from workbench.base.declare import InputError, Question
from workbench.testbeds.data import Data

LOG = {"arm": "arm", "reward": "reward"}


def written(folder, content):
    """A new file each time, so that no reading is answered from the cache."""
    path = folder / f"data{len(list(folder.iterdir()))}.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def lines(rows, separator=",", end="\n"):
    return "".join(separator.join(map(str, row)) + end for row in rows)


def read(folder, content, **settings):
    return Data(file=str(written(folder, content)), **settings).observed()


def arms(observed):
    """Each arm's rewards, in the file's order."""
    log = observed.log
    return {
        name: log.reward[log.arms.codes == at].tolist() for at, name in enumerate(log.arms.names)
    }


def means(observed):
    return dict(zip(observed.labels, observed.means, strict=True))


def question(folder, content, **settings):
    with pytest.raises(Question) as caught:
        read(folder, content, **settings)
    return caught.value.faults[0]


def answered(folder, content, answer=0, **settings):
    """Read after one click on an answer."""
    values = question(folder, content, **settings).answers[answer].values
    return read(folder, content, **settings | values)


def refusal(folder, content, **settings):
    with pytest.raises(InputError) as caught:
        read(folder, content, **settings)
    assert len(caught.value.faults) == 1
    assert "\n" not in str(caught.value)
    return str(caught.value)


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for at, row in enumerate(rows):
                sheet.write_row(at, 0, row)
    return path
