"""The class's tables. The CSV files are plain UTF-8: a byte-order mark would rename `student`."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from kgrade.lesson.source import Lesson
from kgrade.reports.wording import describe_change, number, one_line, shortened
from kgrade.results.roster import Row

# Where Excel expects semicolons between cells, each one in our text starts a cell too.
_FORMULA = re.compile(r'(^|;)(?=[\s"]*[=+\-@＝＋－＠])')


def as_text(cell: str) -> str:
    """`cell` on one line, with an apostrophe before anything that a spreadsheet would run."""
    return _FORMULA.sub(r"\1'", one_line(cell))


def csv_lines(rows: Iterable[Sequence[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()


def grades_table(rows: Sequence[Row], lesson: Lesson) -> bytes:
    return csv_lines(
        [as_text(cell) if isinstance(cell, str) else number(cell) for cell in line]
        for line in _grades(rows, lesson)
    )


def grades_workbook(rows: Sequence[Row], lesson: Lesson) -> bytes:
    """Its cells have types, so an id keeps its zeros and no text is run as a formula."""
    from xlsxwriter import Workbook

    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as workbook:
        workbook.set_properties({"created": datetime(2000, 1, 1)})  # for the same bytes each time
        sheet = workbook.add_worksheet("grades")
        heading, text = (
            workbook.add_format({"bold": True}),
            workbook.add_format({"num_format": "@"}),
        )
        for row, line in enumerate(_grades(rows, lesson)):
            for column, cell in enumerate(line):
                if isinstance(cell, str) and cell:
                    sheet.write_string(row, column, one_line(cell), text if row else heading)
                elif isinstance(cell, int | float):
                    sheet.write_number(row, column, round(cell, 4))
        sheet.freeze_panes(1, 1)
        sheet.autofit(300)  # pixels at most
    return file.getvalue()


def _grades(rows: Sequence[Row], lesson: Lesson) -> Iterator[Sequence[str | float | None]]:
    questions = [question.id for question in lesson.questions]
    after = ["total", "status", "possible", "name", "changes", "flags", "feedback"]
    yield ["student", *questions, *after]
    for row in rows:
        marks = row.marks
        yield [
            row.student.id,
            *(marks.points.get(question) for question in questions),
            marks.total,
            marks.status,
            marks.possible,
            row.student.name,
            " | ".join(map(describe_change, marks.changes)),
            " | ".join(shortened(flag, 300) for flag in marks.flags),
            f"students/{row.folder}/feedback.html",
        ]


def mistakes_table(mistakes: Iterable[tuple[str, str, str]]) -> bytes:
    rows = ([as_text(student), question, mistake] for student, question, mistake in mistakes)
    return csv_lines([["student", "question", "mistake"], *rows])
