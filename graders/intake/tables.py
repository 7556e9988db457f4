"""A gradebook or an adjustments file: read however it was saved, and edited cell by cell."""

import csv
import io
import math
import re
import unicodedata
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator, Sequence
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
    raw: str  # as it stands in the file, line end included

    def __getitem__(self, column: int | None) -> str:
        """The cell without outer spaces, or "" if there is no such cell."""
        return "" if column is None or column >= len(self.cells) else self.cells[column].strip()

    @property
    def blank(self) -> bool:
        return not "".join(self.cells).strip()


@dataclass
class Table:
    path: Path
    lines: list[Line]  # all of them, so that the file can be written again
    header: Line
    separator: str
    encoding: str
    byte_order_mark: bytes

    @property
    def rows(self) -> list[Line]:
        return [line for line in self.lines[self.header.number :] if not line.blank]

    def error(self, line: Line, message: str) -> UserError:
        return UserError(f"{self.path}, row {line.number}: {message}")

    def write_cell(self, line: Line, column: int, value: str) -> None:
        """Change one cell. `csv.writer` would also respell the quoting of all the others."""
        body = line.raw.rstrip("\r\n")
        pieces = iter(body.split(self.separator))
        raw_cells = [
            self.separator.join(islice(pieces, cell.count(self.separator) + 1))
            for cell in line.cells
        ]
        for cells in (raw_cells, line.cells):
            cells += [""] * (column + 1 - len(cells))
        quoted = raw_cells[column].lstrip().startswith('"') or re.search(
            f'["\r\n{self.separator}]', value
        )
        raw_cells[column] = '"' + value.replace('"', '""') + '"' if quoted else value
        line.cells[column] = value
        line.raw = self.separator.join(raw_cells) + line.raw[len(body) :]

    def to_bytes(self) -> bytes:
        text = "".join(line.raw for line in self.lines)
        # The only new text is Moodle's comment, which is HTML.
        return self.byte_order_mark + text.encode(self.encoding, "xmlcharrefreplace")


def heading(text: str) -> str:
    """A column's name, without differences of case, spacing or punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).casefold())


def columns_named(header: Line, *names: str) -> list[int]:
    wanted = set(map(heading, names))
    return [column for column, cell in enumerate(header.cells) if heading(cell) in wanted]


def column_named(header: Line, *names: str) -> int | None:
    """The column with the first of `names` that the header has."""
    return next((column for name in names for column in columns_named(header, name)), None)


def read_table(path: Path, is_header: Callable[[Line, Sequence[Line]], bool], needs: str) -> Table:
    """Read `path` with the separator that makes a row pass `is_header(row, rows_below)`."""
    from bs4.dammit import UnicodeDammit

    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if not data.removeprefix(BOM_UTF8):
        raise UserError(f"{path} is empty; it needs {needs}")
    if len(data) > MAX_BYTES:
        raise UserError(f"{path} is over the limit of {MAX_BYTES >> 20} MB")
    if data.startswith(WORKBOOK_SIGNATURES):
        raise UserError(f"{path} is a workbook or an archive: save it as CSV")
    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    text, encoding = decoded.unicode_markup or "", decoded.original_encoding or "utf-8"
    if decoded.contains_replacement_characters:
        raise UserError(f"{path} is damaged, or is not text: save it as CSV UTF-8")
    mark = data[: len(data) - len(decoded.markup)]
    for separator in SEPARATORS:
        top = list(islice(_lines(path, text, separator, strict=False), 2 * HEADER_WITHIN))
        filled = [line for line in top if not line.blank]
        for place, line in enumerate(filled[:HEADER_WITHIN]):
            if is_header(line, filled[place + 1 :]):
                lines = list(_lines(path, text, separator, strict=True))
                return Table(path, lines, lines[line.number - 1], separator, encoding, mark)
    raise UserError(f"{path}: found no header row; it needs {needs}")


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
