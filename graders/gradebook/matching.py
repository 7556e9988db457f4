"""Which gradebook row is whose. A row that could be two people's is nobody's."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from kgrade.errors import UserError
from kgrade.gradebook.claims import Claim, Evidence, Finder
from kgrade.gradebook.contradictions import Checker, Fact
from kgrade.gradebook.sheets import Seat, Sheet
from kgrade.results.roster import Student


class Match(NamedTuple):
    seats: list[Seat]
    evidence: Evidence
    certain: bool
    against: Sequence[Fact] = ()  # what contradicts it


def match_students(
    students: Sequence[Student], sheet: Sheet, told: Sequence[tuple[str, str]] = ()
) -> dict[str, Match]:
    """By student id. `told` pairs a student's id with an id in the gradebook."""
    finder = Finder(sheet, students)
    claims = {student.id: finder.claim(student) for student in students}
    checker = Checker(finder, students, claims)
    for student_id in {student_id for student_id, _ in told}:
        if student_id not in claims:
            raise UserError(f"--match: {student_id!r} is not an id in grades.csv")
        rows = {finder.told(row_id) for who, row_id in told if who == student_id}
        claims[student_id] = Claim(rows, Evidence.TOLD)

    matches = {}
    claimants = defaultdict(list)
    for student in students:
        rows, evidence = claims[student.id]
        against = {
            row: checker.contradictions(student, row, evidence) if evidence < Evidence.GROUP else []
            for row in rows
        }
        # A contradicted claim must not cost the row's real owner their mark.
        for row in rows:
            if not against[row]:
                claimants[row].append(student)
        if len(rows) == 1 and against[min(rows)]:
            matches[student.id] = Match(_seats(sheet, rows), evidence, False, against[min(rows)])
        elif not rows and student.lms == "brightspace" and (rows := finder.near(student.name)):
            matches[student.id] = Match(_seats(sheet, rows), Evidence.NAME, False)

    def beats(one: Student, other: Student) -> bool:
        # Otherwise the two may be one person, and the weaker claim their later work.
        ours, theirs = claims[one.id].evidence, claims[other.id].evidence
        return ours > theirs and (ours == Evidence.TOLD or one.lms == other.lms == "brightspace")

    for student in students:
        rows, evidence = claims[student.id]
        held = {row for row in rows if not any(beats(other, student) for other in claimants[row])}
        if held and student.id not in matches:
            rivals = (other for row in held for other in claimants[row] if other is not student)
            alone = all(beats(student, rival) for rival in rivals)
            certain = alone and (len(rows) == 1 or evidence >= Evidence.GROUP)
            matches[student.id] = Match(_seats(sheet, held), evidence, certain)
    return matches


def _seats(sheet: Sheet, rows: set[int]) -> list[Seat]:
    return [sheet.seats[row] for row in sorted(rows)]
