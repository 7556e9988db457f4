"""An `.xlsx` workbook's cells, as the text that a spreadsheet would save in a CSV file."""

import re
import warnings
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from openpyxl import load_workbook

from kgrade.errors import UserError

MAX_CELLS = 2_000_000  # with the empty rows and cells that come before a filled one

Rows = dict[int, list[str]]  # by the row's number


def read_workbook(path: Path, data: bytes, max_bytes: int) -> dict[str, Rows]:
    """The sheets that are not hidden, by title."""
    try:
        with ZipFile(BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > max_bytes:
                raise UserError(f"{path} is over the limit of {max_bytes >> 20} MB when unpacked")
        with warnings.catch_warnings(action="ignore"):  # about styles and the like, which we skip
            return _read(path, data)
    except UserError:
        raise
    except Exception as error:  # the zip and XML readers raise a dozen kinds for a damaged file
        raise UserError(
            f"{path} is damaged, has a password, or is not an .xlsx workbook: "
            "save it as CSV or as .xlsx"
        ) from error


def _read(path: Path, data: bytes) -> dict[str, Rows]:
    # A file holds formulas and their last results, and the library reads one or the other.
    sheets = _cells(path, data, results=False)
    formulas = [
        (title, number, column)
        for title, rows in sheets.items()
        for number, cells in rows.items()
        for column, cell in enumerate(cells)
        if cell.data_type == "f"
    ]
    if formulas:
        sheets = _cells(path, data, results=True)
    for title, number, column in formulas:
        cell = sheets[title][number][column]
        if cell.value is None and cell.data_type == "n":
            raise UserError(
                f"{path}, row {number}: the formula in {cell.coordinate} has no result yet. "
                "Open the file in a spreadsheet, and save it."
            )
    return {
        title: {number: list(map(_text, cells)) for number, cells in rows.items()}
        for title, rows in sheets.items()
    }


def _cells(path: Path, data: bytes, results: bool) -> dict[str, dict[int, Any]]:
    workbook: Any = load_workbook(BytesIO(data), read_only=True, data_only=results)
    sheets: dict[str, dict[int, Any]] = {}
    count = 0
    for sheet in workbook.worksheets:
        if sheet.sheet_state != "visible":
            continue
        sheet.reset_dimensions()  # the size that a file states may be wrong, or huge
        rows = sheets[sheet.title] = {}
        for number, cells in enumerate(sheet.iter_rows(), 1):
            count += len(cells) or 1
            if count > MAX_CELLS:
                raise UserError(f"{path} is over the limit of {MAX_CELLS:,} cells")
            if cells:
                rows[number] = cells
    return sheets


def _text(cell: Any) -> str:
    if cell.value is None:
        return ""
    if cell.data_type != "n":
        return str(cell.value)
    style = re.sub(r'"[^"]*"|\\.', "", cell.number_format)
    if "%" in style:  # 50% is stored as 0.5, which must not pass for half a point
        return f"{cell.value * 100:.15g}%"
    text = f"{cell.value:.15g}"
    if re.fullmatch(r"\d+\.\d{3}", text):
        return text + "0"  # or 1.125 could be read as thousands
    # A format such as 00000 is how a spreadsheet shows an id's leading zeros.
    return text.zfill(len(style)) if set(style) == {"0"} and text.isdigit() else text
