"""`grades.csv` and `mistakes.csv`: plain UTF-8, as a byte-order mark would rename `student`."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from kgrade.lesson.source import Lesson
from kgrade.reports.wording import describe_change, number, one_line, shortened
from kgrade.results.roster import Row

# Where Excel expects semicolons between cells, each one in our text starts a cell too.
_FORMULA = re.compile(r'(^|;)(?=[\s"]*[=+\-@＝＋－＠])')


def as_text(cell: str) -> str:
    """`cell` on one line, with an apostrophe before anything that a spreadsheet would run."""
    return _FORMULA.sub(r"\1'", one_line(cell))


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(header)
    writer.writerows(rows)
    return text.getvalue().encode()


def grades_table(rows: Sequence[Row], lesson: Lesson) -> bytes:
    questions = [question.id for question in lesson.questions]
    header = ["student", *questions, "total", "status"]
    header += ["possible", "name", "changes", "flags", "feedback"]
    return _table(header, (_grades_row(row, questions) for row in rows))


def _grades_row(row: Row, questions: Sequence[str]) -> list[str]:
    marks = row.marks
    return [
        as_text(row.student.id),
        *(number(marks.points.get(question)) for question in questions),
        number(marks.total),
        marks.status,
        number(marks.possible),
        as_text(row.student.name),
        as_text(" | ".join(map(describe_change, marks.changes))),
        as_text(" | ".join(shortened(flag, 300) for flag in marks.flags)),
        as_text(f"students/{row.folder}/feedback.html"),
    ]


def mistakes_table(mistakes: Iterable[tuple[str, str, str]]) -> bytes:
    rows = ([as_text(student), question, mistake] for student, question, mistake in mistakes)
    return _table(["student", "question", "mistake"], rows)
