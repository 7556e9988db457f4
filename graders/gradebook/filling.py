"""Writes the class's marks into a gradebook, and accounts for every row that it leaves."""

import html
import re
from collections import defaultdict
from collections.abc import Sequence
from enum import Enum

from kgrade.errors import UserError
from kgrade.gradebook.matching import Evidence, Match
from kgrade.gradebook.sheets import Seat, Sheet
from kgrade.intake.tables import heading, read_number
from kgrade.reports.wording import describe_change, number
from kgrade.results.roster import Marks, Row

PLAUSIBLE_MAXIMUM = 99_999
EXCUSED = ("ex", "excused", "exempt", "exempted")
AWAITING_A_MARK = re.compile(r"|-+|(needs (grading|marking)|in progress)\b.*", re.I)
OUR_COMMENT = re.compile(r"\[Autograder: [^]]*\]")


class Topic(Enum):
    """The lists that the TA is shown, in their order."""

    FAULT = "Left as it was: the grader failed (grade again, or add a `total` adjustment)"
    FLAGGED = "Left as it was: needs a look (settle it in the adjustments, and grade again)"
    UNCLEAR = "Left as it was: unclear whose row it is (say so with --match STUDENT=ROW_ID)"
    EXCUSED = "Left as it was: excused"
    OTHER_TEXT = "Left as it was: the cell is locked, or holds text (clear it to have it filled)"
    NOT_GRADED = "Left as it was: in the gradebook, but not among those graded"
    NOT_LISTED = "Graded, but not in the gradebook"
    REPLACED = "Filled in place of another mark"
    CAPPED = "Filled with the maximum, as Moodle skips a higher grade"
    LOST_ZEROS = "Filled, but the gradebook's id has lost its leading zeros (export it afresh)"


Lists = dict[Topic, list[str]]


def column_maximum(sheet: Sheet) -> float:
    where = f"{sheet.table.path}: the maximum of {sheet.table.header[sheet.column]!r}"
    try:
        maximum = read_number(sheet.maximum, PLAUSIBLE_MAXIMUM) if sheet.maximum else 0
    except ValueError as error:
        raise UserError(f"{where} is unclear, as {error}; give it with --out-of") from None
    if not maximum:
        raise UserError(f"{where} is {sheet.maximum or 'not stated'}; give one with --out-of")
    return maximum


def is_released(marks: Marks, include_flagged: bool) -> bool:
    return marks.total is not None and (marks.status == "graded" or include_flagged)


def fill(
    sheet: Sheet,
    rows: Sequence[Row],
    matches: dict[str, Match],
    maximum: float,
    include_flagged: bool,
) -> tuple[int, Lists]:
    """Edit the sheet's table. Returns how many cells were filled, and what to tell the TA."""
    lists: Lists = defaultdict(list)
    filled = 0
    for row in rows:
        student, marks, match = row.student, row.marks, matches.get(row.student.id)
        who = f"{student.id} ({student.name})" if student.name else student.id
        if match is None:
            lists[Topic.NOT_LISTED].append(f"{who}: {_described(marks)}")
        elif not match.certain:
            lists[Topic.UNCLEAR].append(f"{who} could be {' or '.join(map(str, match.seats))}")
        else:
            for seat in match.seats:
                if topic := _reason_to_leave(sheet, seat, marks, include_flagged):
                    lists[topic].append(f"{seat}: {_described(marks)}")
                    continue
                _write(sheet, seat, marks, maximum, lists)
                filled += 1
                if match.evidence == Evidence.ID_WITHOUT_ZEROS:
                    lists[Topic.LOST_ZEROS].append(f"{seat} is {student.id}")
    claimed = {seat.line.number for match in matches.values() for seat in match.seats}
    for seat in sheet.seats:
        if seat.line.number not in claimed:
            excused = heading(seat.line[sheet.column]) in EXCUSED
            lists[Topic.EXCUSED if excused else Topic.NOT_GRADED].append(str(seat))
    return filled, lists


def _described(marks: Marks) -> str:
    if marks.total is None:
        return "no mark"
    return " ".join([f"{number(marks.total)} of {number(marks.possible)}.", *marks.flags[:1]])


def _reason_to_leave(sheet: Sheet, seat: Seat, marks: Marks, include_flagged: bool) -> Topic | None:
    cell = seat.line[sheet.column]
    if heading(cell) in EXCUSED:
        return Topic.EXCUSED
    if not is_released(marks, include_flagged):
        return Topic.FAULT if marks.total is None else Topic.FLAGGED
    # Text that we do not know may be a person's decision, or "excused" in another language.
    if seat.locked or (_mark_in(cell) is None and not AWAITING_A_MARK.fullmatch(cell)):
        return Topic.OTHER_TEXT
    return None


def _mark_in(cell: str) -> float | None:
    try:
        return read_number(cell, 0)
    except ValueError:
        return None


def _write(sheet: Sheet, seat: Seat, marks: Marks, maximum: float, lists: Lists) -> None:
    assert marks.total is not None
    mark = round(marks.total / marks.possible * maximum, 2)
    if sheet.lms == "moodle" and mark > maximum:
        lists[Topic.CAPPED].append(f"{seat}: {number(mark)}")
        mark = maximum
    earlier = _mark_in(seat.line[sheet.column])
    if earlier not in (None, mark):
        lists[Topic.REPLACED].append(f"{seat}: {number(earlier)} is now {number(mark)}")
    if earlier != mark:
        sheet.table.write_cell(seat.line, sheet.column, number(mark).replace(".", sheet.decimal))
    if sheet.comment is not None:
        theirs = OUR_COMMENT.sub("", seat.line[sheet.comment]).strip()
        sheet.table.write_cell(seat.line, sheet.comment, f"{theirs} {_comment(marks)}".lstrip())


def _comment(marks: Marks) -> str:
    """Moodle shows this as HTML. The brackets let a later export replace it and keep the rest."""
    changes = [f"{describe_change(change)} ({change.reason})." for change in marks.changes]
    text = " ".join([f"{number(marks.total)} of {number(marks.possible)}.", *changes])
    return f"[Autograder: {html.escape(text, quote=False).replace(']', '&#93;')}]"
