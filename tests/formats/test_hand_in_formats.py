"""Hand-ins in each format, which every later version must mark. Add to them; never edit them."""

import shutil
from pathlib import Path

import pytest

import workbench as wb
from workbench.features.lessons.homework.record import FORMAT

HERE = Path(__file__).parent / "hand-ins"


def test_the_current_format_has_a_file():
    assert list((HERE / str(FORMAT)).glob("*.pdf"))


@pytest.mark.parametrize("name", ["student.pdf", "student.html"])
def test_format_1_earns_what_it_earned(tmp_path, name):
    shutil.copy(HERE / "1" / name, tmp_path)
    table = wb.mark_homework(HERE / "1" / "homework.md", tmp_path).table
    assert [column[0] for column in table.values()][:9] == [
        *("Student É", "007", 3.5, "Yes, Δ / 2 a step (attempt 2)", 2, 0.5, 1),
        *("It never learns.\n</script>", "sketch: a valley"),
    ]
