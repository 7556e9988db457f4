"""The staff's decisions, from tables of student, question, points and comment."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from kgrade.intake.tables import Line, Table, column_named, heading, read_number, read_table
from kgrade.lesson.source import Lesson
from kgrade.results.lookup import as_spreadsheet_saves, index, loose_id
from kgrade.results.names import name_key
from kgrade.results.roster import Student
from kgrade.settings import Settings

TOTAL, LATE, REVIEW, LOWER = "total", "late", "review", "lower"
WITHOUT_POINTS = (REVIEW, LOWER)
EVERYONE = "*"
COLUMNS = (
    ("student", "student id", "id"),
    ("question", "question id"),
    ("points", "score", "mark", "marks"),
    ("comment", "comments", "reason"),
)


class Adjustment(Struct, frozen=True):
    question: str  # a question's id, `explanation_<n>`, `total`, `late`, `review` or `lower`
    points: float = 0  # the new mark; for `late`, the points to take off
    reason: str = ""
    days: int | None = None  # for `late`, in place of points: the policy sets their cost
    for_class: bool = False


class Adjustments(NamedTuple):
    by_student: dict[str, list[Adjustment]]
    for_class: list[Adjustment]
    skipped: int  # rows with no points yet

    def of(self, student_id: str) -> list[Adjustment]:
        """A student's own row takes the place of the class's."""
        both = [*self.for_class, *self.by_student.get(student_id, ())]
        return list({each.question: each for each in both}.values())


class _Row(NamedTuple):
    table: Table
    line: Line
    student: str
    adjustment: Adjustment


def explanation_id(reading: int) -> str:
    return f"explanation_{reading}"


def read_adjustments(
    paths: Sequence[Path], students: Sequence[Student], lesson: Lesson, settings: Settings
) -> Adjustments:
    """The files, merged. Any row that has points and cannot be applied is an error."""
    directory, most = _Directory(students), ceilings(lesson, settings)
    rows = [row for path in paths for row in _rows(path, directory, most, settings)]
    merged: dict[tuple[str, str], _Row] = {}
    for row in filter(None, rows):
        key = row.student, row.adjustment.question
        merged[key] = _merged(merged[key], row) if key in merged else row
    by_student = defaultdict(list)
    for row in merged.values():
        by_student[row.student].append(row.adjustment)
    for_class = by_student.pop("", [])
    return Adjustments(dict(by_student), for_class, rows.count(None))


def _rows(
    path: Path, directory: "_Directory", most: dict[str, float], settings: Settings
) -> Iterator[_Row | None]:
    """None for a row with no points yet. The whole class is the student ""."""
    table = read_table(path, _is_header, "the columns student, question, points and comment")
    columns = [column_named(table.header, *names) for names in COLUMNS]
    who, what, points, comment = columns
    questions = {heading(question): question for question in most}
    for line in table.rows:
        if not any(line[column] for column in columns):
            continue
        try:
            question = questions.get(heading(line[what]), "")
            if not question and (line[what] or line[points]):
                raise ValueError(f"unknown question {line[what]!r}; use {', '.join(most)}")
            if not line[points] and question not in WITHOUT_POINTS:
                yield None
                continue
            student = "" if line[who] == EVERYONE else directory.find(line[who])
            reason = _comment(table, line, points, comment)
            adjustment = _adjustment(question, line[points], most[question], reason)
            if adjustment.days and settings.options.late is None:
                raise ValueError("days late need a late policy; give the points to take off")
        except ValueError as error:
            raise table.error(line, str(error)) from None
        yield _Row(table, line, student, replace(adjustment, for_class=not student))


def _merged(first: _Row, second: _Row) -> _Row:
    """Two files may give one mark. Within a file, a second row is more likely a slip in an id."""
    ours, theirs = first.adjustment, second.adjustment
    same_file = first.table is second.table
    differ = (ours.points, ours.days) != (theirs.points, theirs.days)
    if differ or (same_file and ours.question not in WITHOUT_POINTS):
        place = f"row {first.line.number}" if same_file else first.table.place(first.line)
        raise second.table.error(
            second.line,
            f"{place} already sets {ours.question} for {first.student or 'the class'}; "
            "keep one of the two rows",
        )
    reason = ours.reason if theirs.reason in ours.reason else f"{ours.reason} {theirs.reason}"
    return first._replace(adjustment=replace(ours, reason=reason.strip()))


def _is_header(line: Line, _below: Sequence[Line]) -> bool:
    return all(column_named(line, *names) is not None for names in COLUMNS[:3])


def ceilings(lesson: Lesson, settings: Settings) -> dict[str, float]:
    """All that the question column may hold, with the most that the points may then be."""
    most: dict[str, float] = {question.id: question.points for question in lesson.questions}
    each = settings.options.explanation_points
    possible = sum(most.values()) + each * len(lesson.readings)
    # An explanation that is worth nothing earns extra credit, which has no ceiling of its own.
    most |= {explanation_id(reading.number): each or possible for reading in lesson.readings}
    return most | dict.fromkeys((TOTAL, LATE, REVIEW, LOWER), settings.points_possible or possible)


def _adjustment(question: str, points: str, ceiling: float, reason: str) -> Adjustment:
    if question in WITHOUT_POINTS:
        if points:
            raise ValueError(f"a `{question}` row takes no points; use `total` to set the mark")
        return Adjustment(question, reason=reason)
    if question == LATE:
        if days := re.fullmatch(r"(\d{1,3}) ?days?", loose_id(points)):
            return Adjustment(question, reason=reason, days=int(days[1]))
        points = points.removeprefix("-") or points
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
        self.by_words = index(
            (name_key(each.name, any_order=True), at) for at, each in enumerate(students)
        )

    def find(self, text: str) -> str:
        # 7 may be what a spreadsheet left of 007, so it is ambiguous if both are in the class.
        is_number = re.fullmatch(r"[1-9][0-9.,]*", text)
        found = (
            (is_number and self.by_number.get(as_spreadsheet_saves(text)))
            or self.by_id.get(text)
            or self.by_id.get(text.removeprefix("'"))  # a spreadsheet's way to say "as written"
            or self.by_loose_id.get(loose_id(text))
            or self.by_words.get(name_key(text, any_order=True))
        )
        if not found:
            raise ValueError(f"unknown student {text!r}; use an id from grades.csv")
        ids = sorted(self.students[at].id for at in found)
        if len(ids) > 1:
            raise ValueError(
                f"{text!r} could be {' or '.join(ids)}: write the id, as in '{ids[-1]}"
            )
        return ids[0]
