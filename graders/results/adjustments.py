"""The staff's decisions, from a CSV file of student, question, points and comment."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from kgrade.intake.tables import Line, Table, column_named, heading, read_number, read_table
from kgrade.lesson.source import Lesson
from kgrade.results.lookup import as_spreadsheet_saves, index, loose_id, loose_name
from kgrade.results.roster import Student
from kgrade.settings import Settings

TOTAL, LATE, REVIEW = "total", "late", "review"
COLUMNS = (
    ("student", "student id", "id"),
    ("question", "question id"),
    ("points", "score", "mark", "marks"),
    ("comment", "comments", "reason"),
)


class Adjustment(Struct, frozen=True):
    question: str  # a question's id, `explanation_<n>`, `total`, `late` or `review`
    points: float = 0  # the new mark; for `late`, the points to take off
    reason: str = ""
    days: int | None = None  # for `late`, in place of points: the policy sets their cost


def explanation_id(reading: int) -> str:
    return f"explanation_{reading}"


def read_adjustments(
    path: Path, students: Sequence[Student], lesson: Lesson, settings: Settings
) -> dict[str, list[Adjustment]]:
    """Each student's adjustments, by id. Any row that cannot be applied is an error."""
    table = read_table(path, _is_header, "the columns student, question, points and comment")
    columns = [column_named(table.header, *names) for names in COLUMNS]
    who, what, points, comment = columns
    directory, ceilings = _Directory(students), _ceilings(lesson, settings)
    questions = {heading(question): question for question in ceilings}
    adjustments = defaultdict(list)
    decided: dict[tuple[str, str], int] = {}
    for row in table.rows:
        if not any(row[column] for column in columns):
            continue
        try:
            student = directory.find(row[who])
            question = questions.get(heading(row[what]))
            if question is None:
                raise ValueError(f"unknown question {row[what]!r}; use {', '.join(ceilings)}")
            first = decided.setdefault((student, question), row.number)
            if first != row.number:
                raise ValueError(f"row {first} already sets {question} for {student}")
            reason = _comment(table, row, points, comment)
            adjustment = _adjustment(question, row[points], ceilings[question], reason)
            if adjustment.days and settings.options.late is None:
                raise ValueError("days late need a late policy; give the points to take off")
        except ValueError as error:
            raise table.error(row, str(error)) from None
        adjustments[student].append(adjustment)
    return dict(adjustments)


def _is_header(line: Line, _below: Sequence[Line]) -> bool:
    return all(column_named(line, *names) is not None for names in COLUMNS[:3])


def _ceilings(lesson: Lesson, settings: Settings) -> dict[str, float]:
    """All that the question column may hold, with the most that the points may then be."""
    ceilings: dict[str, float] = {question.id: question.points for question in lesson.questions}
    each = settings.options.explanation_points
    possible = sum(ceilings.values()) + each * len(lesson.readings)
    # An explanation that is worth nothing earns extra credit, which has no ceiling of its own.
    ceilings |= {explanation_id(reading.number): each or possible for reading in lesson.readings}
    return ceilings | dict.fromkeys((TOTAL, LATE, REVIEW), settings.points_possible or possible)


def _adjustment(question: str, points: str, ceiling: float, reason: str) -> Adjustment:
    if question == REVIEW:
        if points:
            raise ValueError("a `review` row takes no points; use `total` to set the mark")
        return Adjustment(question, reason=reason)
    if question == LATE:
        if days := re.fullmatch(r"(\d{1,3}) ?days?", loose_id(points)):
            return Adjustment(question, reason=reason, days=int(days[1]))
        points = points.removeprefix("-")
    if not points:
        raise ValueError(f"the points for {question} are missing")
    # A spreadsheet saves +2 as 2, so a change could not be told from a mark.
    if points[0] in "+-\N{MINUS SIGN}":
        raise ValueError(f"give the new mark, not a change such as {points!r}")
    value = read_number(points, ceiling)
    if value > ceiling:
        raise ValueError(f"{points} is more than the {ceiling:g} that {question} can be")
    return Adjustment(question, value, reason)


def _comment(table: Table, row: Line, points: int | None, comment: int | None) -> str:
    """The comment, whole even where it was typed with commas and no quotation marks."""
    width = max(column for column, name in enumerate(table.header.cells) if name.strip()) + 1
    spill = [row[column] for column in range(width, len(row.cells)) if row[column]]
    if table.separator == "," and points is not None:
        split = f"{row[points]},{row[points + 1]}"
        if (
            re.fullmatch(r"\d+,\d+", split)
            and split in row.raw
            and (spill or points + 1 == comment)
        ):
            raise ValueError(f"{split} is split over two columns: write a decimal point")
    if spill and comment != width - 1:
        raise ValueError("more cells than the header has: put the comment in quotation marks")
    return " ".join(f"{table.separator} ".join([row[comment], *spill]).split())


class _Directory:
    """Finds a student by id, e-mail address or name, trying the most exact reading first."""

    def __init__(self, students: Sequence[Student]) -> None:
        self.students = students
        ids = [(student.id, at) for at, student in enumerate(students)]
        aliases = [(alias, at) for at, student in enumerate(students) for alias in student.aliases]
        self.by_id = index(ids)
        self.by_loose_id = index((loose_id(key), at) for key, at in ids + aliases)
        self.by_number = index((as_spreadsheet_saves(key), at) for key, at in ids)
        self.by_name = index((loose_name(student.name), at) for at, student in enumerate(students))

    def find(self, text: str) -> str:
        # 7 may be what a spreadsheet left of 007, so it is ambiguous if both are in the class.
        is_number = re.fullmatch(r"[1-9][0-9.,]*", text)
        found = (
            (is_number and self.by_number.get(as_spreadsheet_saves(text)))
            or self.by_id.get(text)
            or self.by_id.get(text.removeprefix("'"))  # a spreadsheet's way to say "as written"
            or self.by_loose_id.get(loose_id(text))
            or self.by_name.get(loose_name(text))
        )
        if not found:
            raise ValueError(f"unknown student {text!r}; use an id from grades.csv")
        ids = sorted(self.students[at].id for at in found)
        if len(ids) > 1:
            raise ValueError(
                f"{text!r} could be {' or '.join(ids)}: write the id, as in '{ids[-1]}"
            )
        return ids[0]
