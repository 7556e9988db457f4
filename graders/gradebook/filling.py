"""Works out each row's new cells, and accounts for every row that it leaves."""

import html
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from enum import Enum
from hashlib import sha256

from kgrade.errors import UserError
from kgrade.gradebook.claims import Evidence
from kgrade.gradebook.matching import Match
from kgrade.gradebook.sheets import Seat, Sheet
from kgrade.gradebook.upload import Cells
from kgrade.intake.tables import heading, read_number
from kgrade.reports.wording import describe_change, number
from kgrade.results.exports import Exported, Written
from kgrade.results.roster import Marks, Row

PLAUSIBLE_MAXIMUM = 99_999
EXCUSED = ("ex", "excused", "exempt", "exempted")
AWAITING_A_MARK = re.compile(r"|-+|(needs (grading|marking)|in progress)\b.*", re.I)
OUR_COMMENT = re.compile(r"\[Autograder: [^]]*\]")


class Topic(Enum):
    """The lists that the TA is shown, in their order."""

    FAULT = "Left as it was: the grader failed (grade again, or add a `total` adjustment)"
    LOWERED = "Left as it was: the exported mark would fall (agree with a `lower` adjustment)"
    FLAGGED = "Left as it was: needs a look (settle it in the adjustments, and grade again)"
    UNCLEAR = "Left as it was: unclear whose row it is (say so with --match STUDENT=ROW_ID)"
    EXCUSED = "Left as it was: excused"
    OTHER_TEXT = "Left as it was: the cell is locked, or holds text (clear it to have it filled)"
    EDITED = (
        "Left as it was: changed in the LMS since our export, or not imported "
        "(clear the cell to have it filled)"
    )
    NOT_GRADED = "Left as it was: in the gradebook, but not among those graded"
    NOT_LISTED = "Graded, but not in the gradebook"
    REPLACED = "Filled in place of another mark"
    CAPPED = "Filled with the maximum, as Moodle skips a higher grade"
    LOST_ZEROS = "Filled, but the gradebook's id has lost its leading zeros (export it afresh)"
    ZERO = (
        "Filled with 0, which Moodle may skip (after the upload, enter it wherever it is missing)"
    )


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
    stands = marks.status == "graded" or (include_flagged and not marks.lowered)
    return stands and marks.total is not None


class Filling:
    """Gathers what to upload, to remember and to tell the TA."""

    def __init__(
        self, sheet: Sheet, maximum: float, include_flagged: bool, exports: Mapping[str, Exported]
    ) -> None:
        self.sheet, self.maximum, self.include_flagged = sheet, maximum, include_flagged
        self.digest = sha256(sheet.table.path.read_bytes()).hexdigest()
        self.filled: list[tuple[Seat, Cells]] = []
        self.lists: dict[Topic, list[str]] = defaultdict(list)
        self.exported: list[Row] = []
        self.cells = {student: dict(exported.cells) for student, exported in exports.items()}

    def add_class(self, rows: Sequence[Row], matches: Mapping[str, Match]) -> None:
        for row in rows:
            self._add(row, matches.get(row.student.id))
        claimed = {seat.line.number for match in matches.values() for seat in match.seats}
        for seat in self.sheet.seats:
            if seat.line.number not in claimed:
                excused = heading(seat.line[self.sheet.column]) in EXCUSED
                self.lists[Topic.EXCUSED if excused else Topic.NOT_GRADED].append(str(seat))

    def _add(self, row: Row, match: Match | None) -> None:
        student = row.student
        who = f"{student.id} ({student.name})" if student.name else student.id
        if match is None:
            self.lists[Topic.NOT_LISTED].append(f"{who}: {_described(row.marks)}")
        elif not match.certain:
            against = " and ".join(fact.value for fact in match.against)
            but = f", but {against} differ{'s' * (len(match.against) == 1)}" if against else ""
            seats = " or ".join(map(str, match.seats))
            self.lists[Topic.UNCLEAR].append(f"{who} could be {seats}{but}")
        else:
            count = len(self.filled)
            for seat in match.seats:
                if topic := self._reason_to_leave(seat, row):
                    self.lists[topic].append(f"{seat}: {_described(row.marks)}")
                    continue
                self._fill(seat, row)
                if match.evidence == Evidence.ID_WITHOUT_ZEROS:
                    self.lists[Topic.LOST_ZEROS].append(f"{seat} is {student.id}")
            if len(self.filled) > count:
                self.exported.append(row)

    def _reason_to_leave(self, seat: Seat, row: Row) -> Topic | None:
        cell, marks = seat.line[self.sheet.column], row.marks
        if heading(cell) in EXCUSED:
            return Topic.EXCUSED
        if marks.total is None:
            return Topic.FAULT
        if not is_released(marks, self.include_flagged):
            return Topic.LOWERED if marks.lowered else Topic.FLAGGED
        # Text that we do not know may be a person's decision, or "excused" in another language.
        if seat.locked or (_mark_in(cell) is None and not AWAITING_A_MARK.fullmatch(cell)):
            return Topic.OTHER_TEXT
        known = self.cells.get(row.student.id, {}).get(self._address(seat))
        is_later = known and known.gradebook != self.digest
        if known and is_later and _mark_in(cell) not in (None, self._scaled(marks), known.mark):
            return Topic.EDITED
        return None

    def _address(self, seat: Seat) -> str:
        """Names a cell across downloads of the gradebook."""
        return f"{self.sheet.table.header[self.sheet.column]}: {seat.id}"

    def _scaled(self, marks: Marks) -> float:
        assert marks.total is not None
        return round(marks.total / marks.possible * self.maximum, 2)

    def _fill(self, seat: Seat, row: Row) -> None:
        sheet, mark = self.sheet, self._scaled(row.marks)
        earlier = _mark_in(seat.line[sheet.column])
        if sheet.lms == "moodle" and mark > self.maximum:
            self.lists[Topic.CAPPED].append(f"{seat}: {number(mark)}")
            mark = self.maximum
        if sheet.lms == "moodle" and mark == 0 and earlier != 0:
            self.lists[Topic.ZERO].append(str(seat))
        if earlier not in (None, mark):
            self.lists[Topic.REPLACED].append(f"{seat}: {number(earlier)} is now {number(mark)}")
        cells = {sheet.column: number(mark).replace(".", sheet.decimal)}
        if sheet.comment is not None:
            theirs = OUR_COMMENT.sub("", seat.line[sheet.comment]).strip()
            cells[sheet.comment] = f"{theirs} {_comment(row.marks)}".lstrip()
        self.filled.append((seat, cells))
        self.cells.setdefault(row.student.id, {})[self._address(seat)] = Written(mark, self.digest)


def _described(marks: Marks) -> str:
    if marks.total is None:
        return "no mark"
    return " ".join([f"{number(marks.total)} of {number(marks.possible)}.", *marks.flags[:1]])


def _mark_in(cell: str) -> float | None:
    try:
        return read_number(cell, 0)
    except ValueError:
        return None


def _comment(marks: Marks) -> str:
    """Moodle shows this as HTML. The brackets let a later export replace it and keep the rest."""
    changes = [f"{describe_change(change)} ({change.reason})." for change in marks.changes]
    text = " ".join([f"{number(marks.total)} of {number(marks.possible)}.", *changes])
    return f"[Autograder: {html.escape(text, quote=False).replace(']', '&#93;')}]"
