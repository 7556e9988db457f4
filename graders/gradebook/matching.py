"""Which gradebook row is whose. A row that could be two people's is nobody's."""

from collections import defaultdict
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from kgrade.errors import UserError
from kgrade.gradebook.sheets import Seat, Sheet
from kgrade.intake.tables import heading
from kgrade.results.lookup import as_spreadsheet_saves, index, loose_id, loose_name
from kgrade.results.roster import Student


class Evidence(IntEnum):
    """Where two students claim one row, the stronger evidence takes it."""

    NAME = 1
    ID_WITHOUT_ZEROS = 2
    SIMILAR_ID = 3
    SAME_ID = 4
    GROUP = 5
    TOLD = 6


class Match(NamedTuple):
    seats: list[Seat]
    evidence: Evidence
    certain: bool


def match_students(
    students: Sequence[Student], sheet: Sheet, told: Sequence[tuple[str, str]] = ()
) -> dict[str, Match]:
    """By student id. `told` pairs a student's id with an id in the gradebook."""
    finder = _Finder(sheet, students)
    claims = {student.id: finder.claim(student) for student in students}
    for student_id in {student_id for student_id, _ in told}:
        if student_id not in claims:
            raise UserError(f"--match: {student_id!r} is not an id in grades.csv")
        rows = {finder.told(row_id) for who, row_id in told if who == student_id}
        claims[student_id] = rows, Evidence.TOLD

    rivals = defaultdict(list)
    for rows, evidence in claims.values():
        for row in rows:
            rivals[row].append(evidence)
    matches = {}
    for student_id, (rows, evidence) in claims.items():
        held = sorted(row for row in rows if evidence == max(rivals[row]))
        alone = all(rivals[row].count(evidence) == 1 for row in held)
        certain = alone and (len(rows) == 1 or evidence >= Evidence.GROUP)
        if held:
            matches[student_id] = Match([sheet.seats[row] for row in held], evidence, certain)
    return matches


class _Finder:
    def __init__(self, sheet: Sheet, students: Sequence[Student]) -> None:
        self.sheet = sheet
        seats = list(enumerate(sheet.seats))
        self.by_lms_id = index((loose_id(seat.lms_id), row) for row, seat in seats)
        self.by_school_id = index(
            (loose_id(school_id), row) for row, seat in seats for school_id in seat.school_ids
        )
        self.by_name = index((loose_name(seat.name), row) for row, seat in seats)
        self.keeps_zeros = any(key[0] == "0" for key in (*self.by_lms_id, *self.by_school_id))
        self.by_group = _moodle_groups(sheet, students)

    def claim(self, student: Student) -> tuple[set[int], Evidence]:
        if student.lms == "moodle" and self.by_group:
            return self.by_group.get(heading(student.name), set()), Evidence.GROUP
        # An LMS's own numbers mean nothing in another LMS, nor in its column of student numbers.
        ids, indexes = [student.id, *student.aliases], [self.by_school_id]
        if student.lms == "folder":
            indexes.append(self.by_lms_id)
        elif student.lms == "brightspace":
            ids = list(student.aliases)
        elif student.lms == self.sheet.lms:
            indexes = [self.by_lms_id]
        elif student.lms in ("canvas", "moodle"):
            ids = []

        def rows_with(keys: list[str]) -> set[int]:
            return {row for key in keys for by_id in indexes for row in by_id.get(key, ())}

        if rows := rows_with([loose_id(identifier) for identifier in ids]):
            seat = self.sheet.seats[min(rows)]
            same = student.id in (seat.lms_id, *seat.school_ids)
            return rows, Evidence.SAME_ID if same else Evidence.SIMILAR_ID
        if not self.keeps_zeros and (rows := rows_with(list(map(as_spreadsheet_saves, ids)))):
            return rows, Evidence.ID_WITHOUT_ZEROS
        name = {"brightspace": student.name, "folder": student.id}.get(student.lms, "")
        return self.by_name.get(loose_name(name), set()), Evidence.NAME

    def told(self, row_id: str) -> int:
        key = loose_id(row_id).removeprefix("#")
        rows = self.by_lms_id.get(key) or self.by_school_id.get(key, set())
        if len(rows) != 1:
            raise UserError(f"--match: {len(rows)} rows of the gradebook have the id {row_id!r}")
        return min(rows)


def _moodle_groups(sheet: Sheet, students: Sequence[Student]) -> dict[str, set[int]]:
    """The rows of each group, if the download's folders are named after groups.

    Such a folder holds the group's id, which may also be some participant's. The column of groups
    has another heading in each language, so it is known by holding most of the folders' names.
    """
    names = [heading(student.name) for student in students if student.lms == "moodle"]
    for column in range(len(sheet.table.header.cells) if sheet.lms == "moodle" else 0):
        groups = index(
            (heading(seat.line[column]), row)
            for row, seat in enumerate(sheet.seats)
            if seat.line[column] != seat.name
        )
        if 2 * sum(name in groups for name in names) > len(names):
            return groups
    return {}
