"""The file that goes back to the LMS, and how to give it to each."""

from collections.abc import Sequence
from pathlib import Path

from kgrade.gradebook.sheets import NAMES, Seat, Sheet
from kgrade.intake.tables import columns_named
from kgrade.reports.tables import as_text

Cells = dict[int, str]  # the new text, by column


def upload_file(sheet: Sheet, filled: Sequence[tuple[Seat, Cells]]) -> bytes:
    """Only our cells and what the importer needs.

    It would take any other cell for a change, and so undo what was graded since the download.
    """
    table = sheet.table
    ours = [sheet.column] if sheet.comment is None else [sheet.column, sheet.comment]
    columns = sorted({*sheet.returned, *ours})
    names = columns_named(table.header, *NAMES)
    rows = [[table.header[column] for column in columns]]
    if points := sheet.maximum_row:
        rows.append([points[column] for column in columns])
    for seat, cells in sorted(filled, key=lambda pair: pair[0].line.number):
        cells = {column: as_text(seat.line[column]) for column in names} | cells
        rows.append([cells.get(column, seat.line[column]) for column in columns])
    # A workbook has no quoting to keep, and Blackboard asks for it around every cell.
    quote_all = table.header.raw.startswith('"') if table.header.raw else sheet.lms == "blackboard"
    return table.as_csv(rows, quote_all)


def next_steps(sheet: Sheet, upload: Path, archive: Path) -> list[str]:
    steps = {
        "canvas": [
            f"In Grades, choose Import and give it {upload}.",
            f"On the assignment's page, choose Re-Upload Submissions and give it {archive}.",
        ],
        "moodle": [
            f"First choose Upload grading worksheet, and give it {upload}.",
            f"Only then choose Upload multiple feedback files in a zip, and give it {archive}. "
            "In the other order, Moodle skips every mark.",
            "Download a fresh worksheet before any later export, as Moodle skips the rows of an "
            "older one.",
        ],
        "brightspace": [
            f"In Grades, choose Import and give it {upload}. "
            "Brightspace shows students their grades as soon as you import them.",
            f"In the assignment, choose Add Feedback Files and give it {archive}.",
        ],
        "blackboard": [
            f"In the Grade Center, choose Work Offline, then Upload, and give it {upload}.",
            f"Blackboard has no bulk upload of feedback: the pages are in {archive}.",
        ],
    }
    return [f"{place}. {step}" for place, step in enumerate(steps[sheet.lms], 1)]
