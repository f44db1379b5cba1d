"""Finding a sheet's hidden rows and unsaved formulas, which the calamine library does not tell.

A survey also finds how far a sheet reaches. Calamine takes memory for every cell up to there, even
an empty one, and ends the whole process if it gets none.
"""

import functools
import io
import re
import struct
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from xml.etree import ElementTree

from workbench.base.declare import refuse
from workbench.base.declare.errors import quoted
from workbench.data.tables.limits import LARGEST_FILE, check_memory, check_size, too_large

Place = tuple[int, int]  # a row and a column, from 0

_BYTES_FOR_A_CELL = 80  # in calamine, and as a Python object
_MOST_EMPTY_CELLS = 5_000_000  # a sheet up to this size is read however empty it is
_MOST_CELLS_FOR_A_FILLED_ONE = 100  # a larger sheet that is emptier than this has a stray cell
_BYTES_AT_ONCE = 2**22
_LONGEST_TAG = 1000  # bytes by which pieces overlap, so that no tag is cut in two
# An XML parser would take several times as long as reading the values does.
_CELL = rb"<(?:\w+:)?c (?:[^>]*? )??r=.([A-Z]{1,7}+)%b[^>]*+(?<!/)>"
_FILLED_COLUMN = _CELL % b""
_FILLED_CELL = _CELL % rb"(\d{1,9})"
_FORMULA = rb"<(?:\w+:)?f\b[^>]*+(?:(?<=/)>|>[^<]*+<[^>]*+>)\s*(?:<(?:\w+:)?v\b[^>]*+>([^<]*+))?"
_HIDDEN_ROW = rb"<(?:\w+:)?row (?=[^>]*\bhidden=.[1t])[^>]*?\br=.(\d{1,9})"
# The kinds of record in an .xlsb file, by their numbers in Microsoft's specification, [MS-XLSB].
_ROW_RECORD, _SHEET_RECORD = 0, 156
_FILLED_CELL_RECORDS = frozenset({*range(2, 12), 62})
_ROW_HEAD = struct.Struct("<I7xB")  # the row's number, and its flags
_HIDDEN_FLAG = 0x10
_WHOLE = struct.Struct("<I")


@dataclass
class Survey:
    """What the raw file says about one sheet. Rows and columns count from 0."""

    height: int = 0  # as far as the last row that holds something
    width: int = 0
    filled: int = 0  # how many cells hold something
    hidden_rows: list[int] = field(default_factory=list)
    unsaved: list[Place] = field(default_factory=list)  # formulas that have no saved value
    merged: list[tuple[Place, Place]] = field(default_factory=list)  # each range's two corners

    def check(self, sheet: str) -> None:
        """Raise `InputError` if the sheet is too large, or has a stray cell far from its data."""
        cells = self.height * self.width
        if cells > max(_MOST_EMPTY_CELLS, _MOST_CELLS_FOR_A_FILLED_ONE * self.filled):
            raise refuse(
                "file",
                f"the sheet {quoted(sheet)} fills only {self.filled:,} cells, but they reach to "
                f"{cell_name((self.height - 1, self.width - 1))}; delete what strayed far from "
                "the table, or save the table alone as CSV",
            )
        check_size(self.height, self.width)
        check_memory("file", _BYTES_FOR_A_CELL * cells, "the number of columns or of rows")


def cell_name(place: Place) -> str:
    """Name a cell as a spreadsheet does, such as C2."""
    letters, rest = "", place[1] + 1
    while rest:
        rest, letter = divmod(rest - 1, 26)
        letters = chr(ord("A") + letter) + letters
    return f"{letters}{place[0] + 1}"


def surveyor(content: bytes, file: str) -> Callable[[str], Survey]:
    """Return a function that surveys a workbook's sheet by its name. `file` is for messages."""
    if not content.startswith(b"PK"):
        return functools.partial(_xls_sheet, content)
    archive = zipfile.ZipFile(io.BytesIO(content))
    if sum(part.file_size for part in archive.infolist()) > LARGEST_FILE:
        raise too_large(file)
    for part in archive.infolist():
        # Reading a part fails if it is larger than it says. The survey itself reads the sheets.
        if not re.fullmatch(r"xl/worksheets/[^/]*\.xml|content\.xml", part.filename):
            archive.read(part)
    parts = {name.lower().replace("\\", "/"): name for name in archive.namelist()}
    for book, survey_of in (("xl/workbook.xml", _xlsx_sheet), ("xl/workbook.bin", _xlsb_sheet)):
        if book in parts:
            return functools.partial(survey_of, lambda name: archive.read(parts[name.lower()]))
    surveys = _ods_sheets(archive) if "content.xml" in parts else {}
    for name, survey in surveys.items():  # calamine reads all of these on opening the file
        survey.check(name)
    return lambda name: surveys.get(name, Survey())


def _linked_part(read: Callable[[str], bytes], book: str, link: str) -> bytes:
    """Return the part of the archive to which the part `book` links by this id."""
    links = ElementTree.fromstring(read(f"xl/_rels/{book}.rels"))
    target = {one.get("Id"): one.get("Target", "") for one in links}[link]
    return read(target[1:] if target.startswith("/") else f"xl/{target}")


def _xlsx_sheet(read: Callable[[str], bytes], name: str) -> Survey:
    book = ElementTree.fromstring(read("xl/workbook.xml"))
    sheets = {sheet.get("name"): _attributes(sheet) for sheet in book.iterfind(".//{*}sheet")}
    xml = _linked_part(read, "workbook.xml", sheets[name]["id"])
    survey = Survey()
    columns, last = re.compile(_FILLED_COLUMN), 0
    for start in range(0, len(xml), _BYTES_AT_ONCE):
        if letters := columns.findall(xml, start, start + _BYTES_AT_ONCE + _LONGEST_TAG):
            survey.filled += len(letters)
            survey.width = max(survey.width, max(map(_column, set(letters))) + 1)
            last = start
    cells = re.compile(_FILLED_CELL).findall(xml, last)
    survey.height = max((int(row) for _, row in cells), default=0)
    if b"hidden=" in xml:
        survey.hidden_rows = [int(row) - 1 for row in re.findall(_HIDDEN_ROW, xml)]
    if b"</f>" in xml or b":f>" in xml:
        settings = book.iterfind("{*}calcPr")
        is_pending = any(one.get("fullCalcOnLoad") in ("1", "true") for one in settings)
        survey.unsaved = _unsaved_formulas(xml, is_pending)
    return survey


def _unsaved_formulas(xml: bytes, is_pending: bool) -> list[Place]:
    """Return the cells whose formulas have no saved value.

    Libraries that write formulas leave their values out, or give them all the value 0.
    `is_pending` says that the workbook asks to be calculated when it is opened.
    """
    empty, zeros, has_values = [], [], False
    for cell in re.finditer(_FILLED_CELL + rb"\s*" + _FORMULA, xml):
        letters, row, value = cell.groups()
        if not value and (is_pending or not re.search(rb"\bt=.str", cell[0])):
            empty.append((int(row) - 1, _column(letters)))
        elif value == b"0" and is_pending:
            zeros.append((int(row) - 1, _column(letters)))
        else:
            has_values = True
    return empty if has_values else sorted(empty + zeros)


def _column(letters: bytes) -> int:
    return functools.reduce(lambda number, letter: 26 * number + letter - 64, letters, 0) - 1


def _attributes(element: ElementTree.Element) -> dict[str, str]:
    return {key.rpartition("}")[2]: value for key, value in element.items()}


def _xlsb_sheet(read: Callable[[str], bytes], name: str) -> Survey:
    book, links = read("xl/workbook.bin"), {}
    for kind, start in _records(book):
        if kind == _SHEET_RECORD:
            link, end = _text_at(book, start + 8)
            links[_text_at(book, end)[0]] = link
    sheet = _linked_part(read, "workbook.bin", links[name])
    survey, row = Survey(), 0
    for kind, start in _records(sheet):
        if kind == _ROW_RECORD:
            row, flags = _ROW_HEAD.unpack_from(sheet, start)
            if flags & _HIDDEN_FLAG:
                survey.hidden_rows.append(row)
        elif kind in _FILLED_CELL_RECORDS:
            (column,) = _WHOLE.unpack_from(sheet, start)
            survey.filled += 1
            survey.height, survey.width = max(survey.height, row + 1), max(survey.width, column + 1)
    return survey


def _records(part: bytes) -> Iterator[tuple[int, int]]:
    """Yield the kind of each record in a part of an .xlsb file, and where its content starts."""
    at = 0
    while at < len(part):
        kind, at = _number_at(part, at)
        size, at = _number_at(part, at)
        yield kind, at
        at += size


def _number_at(part: bytes, at: int) -> tuple[int, int]:
    """Read a number with seven bits in each of up to four bytes. Return it, and where it ends."""
    number = 0
    for shift in (0, 7, 14, 21):
        byte = part[at]
        number, at = number | (byte & 0x7F) << shift, at + 1
        if byte < 0x80:
            break
    return number, at


def _text_at(part: bytes, at: int) -> tuple[str, int]:
    """Read UTF-16 text that follows its length. Return it, and where it ends."""
    start = at + _WHOLE.size
    end = start + 2 * _WHOLE.unpack_from(part, at)[0]
    return part[start:end].decode("utf-16-le"), end


def _xls_sheet(content: bytes, name: str) -> Survey:
    import xlrd

    options = {"formatting_info": True, "on_demand": True, "ragged_rows": True}
    try:
        with xlrd.open_workbook(file_contents=content, logfile=io.StringIO(), **options) as book:
            rows = book.sheet_by_name(name).rowinfo_map
    except Exception as error:  # xlrd has no common class for its errors
        raise ValueError(error) from None
    return Survey(hidden_rows=sorted(row for row, facts in rows.items() if facts.hidden))


def _ods_sheets(archive: zipfile.ZipFile) -> dict[str, Survey]:
    surveys, survey, row = {}, Survey(), 0
    with archive.open("content.xml") as xml:
        for _, element in ElementTree.iterparse(xml):
            if element.tag.endswith("}table-row"):
                row += _add_ods_row(survey, element, row)
                element.clear()
            elif element.tag.endswith("}table"):
                surveys[_attributes(element).get("name", "")] = survey
                survey, row = Survey(), 0
    return surveys


def _add_ods_row(survey: Survey, element: ElementTree.Element, row: int) -> int:
    """Add a row to the survey, and return how many equal rows it stands for."""
    facts = _attributes(element)
    rows, column = int(facts.get("number-rows-repeated", 1)), 0
    for cell_element in element:
        cell = _attributes(cell_element)
        columns = int(cell.get("number-columns-repeated", 1))
        if "value-type" in cell or "formula" in cell:
            survey.filled += rows * columns
            survey.height, survey.width = row + rows, max(survey.width, column + columns)
            if "value-type" not in cell and len(cell_element) == 0:  # empty text has a paragraph
                survey.unsaved.append((row, column))
        if (spanned := int(cell.get("number-rows-spanned", 1))) > 1:
            survey.merged.append(((row, column), (row + spanned - 1, column)))
        column += columns
    if survey.height > row and facts.get("visibility", "visible") != "visible":
        check_size(survey.height, survey.width)
        survey.hidden_rows += range(row, row + rows)
    return rows
