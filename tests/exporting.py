"""Rows to export, and what the `export` fixture's command wrote and printed."""

from pathlib import Path

from lms_files import PEOPLE, id_in, marks_in

from kgrade.results.roster import Marks, Row, Student


def row(person, lms, total, status="graded", changes=()):
    student = Student(id_in(lms, person), person.name, lms=lms)
    return row_of(student, total, status, changes)


def row_of(student, total, status="graded", changes=()):
    return Row(student, student.id, Marks(status, {}, total, 100, list(changes)))


def uploaded():
    return Path("up.csv").read_bytes()


def marks(people=PEOPLE):
    return marks_in(uploaded(), people)


def listed(output, heading):
    (block,) = [block for block in output.split("\n\n") if heading in block.splitlines()[0]]
    return [line.strip() for line in block.splitlines()[1:]]
