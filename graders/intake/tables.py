"""A gradebook or an adjustments file: read however it was saved."""

import csv
import io
import math
import re
import unicodedata
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from kgrade.errors import UserError

MAX_BYTES = 50 * 2**20
HEADER_WITHIN = 30  # rows
SEPARATORS = ",;\t"
WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass
class Line:
    """One row, which may span several lines of the file."""

    number: int  # as a spreadsheet counts rows
    cells: list[str]
    raw: str = ""  # as it stands in a CSV file, line end included

    def __getitem__(self, column: int | None) -> str:
        """The cell without outer spaces, or "" if there is no such cell."""
        return "" if column is None or column >= len(self.cells) else self.cells[column].strip()

    @property
    def blank(self) -> bool:
        return not "".join(self.cells).strip()


@dataclass
class Table:
    path: Path
    header: Line
    rows: list[Line]  # those below the header that are not blank
    separator: str = ","
    encoding: str = "utf-8"
    byte_order_mark: bytes = b""

    def place(self, line: Line) -> str:
        return f"{self.path}, row {line.number}"

    def error(self, line: Line, message: str) -> UserError:
        return UserError(f"{self.place(line)}: {message}")

    def as_csv(self, rows: Iterable[Sequence[str]], quote_all: bool) -> bytes:
        """`rows`, with the separator, line ends and encoding that this table came with."""
        text = io.StringIO()
        csv.writer(
            text,
            delimiter=self.separator,
            lineterminator="\n" if re.search(r"[^\r]\n$", self.header.raw) else "\r\n",
            quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL,
        ).writerows(rows)
        # The only new text is Moodle's comment, which is HTML.
        return self.byte_order_mark + text.getvalue().encode(self.encoding, "xmlcharrefreplace")


IsHeader = Callable[[Line, Sequence[Line]], bool]  # given a row, and those below it


def heading(text: str) -> str:
    """A column's name, without differences of case, spacing or punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).casefold())


def columns_named(header: Line, *names: str) -> list[int]:
    wanted = set(map(heading, names))
    return [column for column, cell in enumerate(header.cells) if heading(cell) in wanted]


def column_named(header: Line, *names: str) -> int | None:
    """The column with the first of `names` that the header has."""
    return next((column for name in names for column in columns_named(header, name)), None)


def read_table(path: Path, is_header: IsHeader, needs: str) -> Table:
    """Read a CSV file with the separator, or a workbook at the sheet, that shows a header."""
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if not data.removeprefix(BOM_UTF8):
        raise UserError(f"{path} is empty; it needs {needs}")
    if len(data) > MAX_BYTES:
        raise UserError(f"{path} is over the limit of {MAX_BYTES >> 20} MB")
    read = _from_workbook if data.startswith(WORKBOOK_SIGNATURES) else _from_text
    table = read(path, data, is_header)
    if table is None:
        raise UserError(f"{path}: found no header row; it needs {needs}")
    return table


def _from_text(path: Path, data: bytes, is_header: IsHeader) -> Table | None:
    from bs4.dammit import UnicodeDammit

    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    text, encoding = decoded.unicode_markup or "", decoded.original_encoding or "utf-8"
    if decoded.contains_replacement_characters:
        raise UserError(f"{path} is damaged, or is not text: save it as CSV UTF-8")
    mark = data[: len(data) - len(decoded.markup)]
    for separator in SEPARATORS:
        if header := _header(_lines(path, text, separator, strict=False), is_header):
            rows = _below(header, _lines(path, text, separator, strict=True))
            return Table(path, header, rows, separator, encoding, mark)
    return None


def _from_workbook(path: Path, data: bytes, is_header: IsHeader) -> Table | None:
    from kgrade.intake.workbooks import read_workbook

    tables = {}
    for title, rows in read_workbook(path, data, MAX_BYTES).items():
        lines = [Line(number, cells) for number, cells in rows.items()]
        if header := _header(lines, is_header):
            tables[title] = Table(path, header, _below(header, lines))
    filled = [title for title, table in tables.items() if table.rows]
    if len(filled) > 1:
        titles = " and ".join(map(repr, filled))
        raise UserError(f"{path} has a table on each of the sheets {titles}: keep one to a file")
    return tables[filled[0]] if filled else next(iter(tables.values()), None)


def _header(lines: Iterable[Line], is_header: IsHeader) -> Line | None:
    top = [line for line in islice(lines, 2 * HEADER_WITHIN) if not line.blank]
    for place, line in enumerate(top[:HEADER_WITHIN]):
        if is_header(line, top[place + 1 :]):
            return line
    return None


def _below(header: Line, lines: Iterable[Line]) -> list[Line]:
    return [line for line in lines if line.number > header.number and not line.blank]


def _lines(path: Path, text: str, separator: str, strict: bool) -> Iterator[Line]:
    csv.field_size_limit(MAX_BYTES)  # Moodle's worksheet holds whole online-text submissions
    taken: list[str] = []

    def physical_lines() -> Iterator[str]:
        for line in io.StringIO(text, newline=""):
            taken.append(line)
            yield line

    number = 1
    try:
        for cells in csv.reader(
            physical_lines(), delimiter=separator, skipinitialspace=True, strict=strict
        ):
            yield Line(number, cells, "".join(taken))
            taken.clear()
            number += 1
    except csv.Error as error:
        raise UserError(
            f"{path}, row {number}: a cell starts with a quotation mark and does not end with one"
        ) from error


def read_number(text: str, most: float) -> float:
    """A number with a decimal point or comma. `most` says whether 1,250 could mean thousands."""
    digits = "".join(unicodedata.normalize("NFKC", text).split())
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits) and int(re.sub("[.,]", "", digits)) <= most:
        raise ValueError(f"{text!r} may have a decimal mark or a thousands mark")
    if grouped := re.fullmatch(r"\d{1,3}([.,])\d{3}(?!\1)[.,]\d+", digits):
        digits = digits.replace(grouped[1], "")
    digits = digits.replace(",", ".")
    if not re.fullmatch(r"(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", digits) or math.isinf(float(digits)):
        raise ValueError(f"{text!r} is not a number")
    return float(digits)
