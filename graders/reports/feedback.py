"""`feedback.html`, the student's page."""

from typing import NamedTuple

from kgrade.lesson.source import READINGS, Lesson
from kgrade.reports.pages import templates
from kgrade.reports.pictures import lay_out
from kgrade.reports.wording import shortened
from kgrade.results.record import QuestionResult, Result
from kgrade.results.roster import Marks, Student
from kgrade.sandbox.inside.messages import Listing, Place

OPENING_LINES = 40  # of a longer listing, which also shows the lines around a failure
CONTEXT_LINES = 6


class Line(NamedTuple):
    number: int | None  # None stands for lines left out
    text: str
    failed: bool


def numbered_lines(listing: Listing, question: QuestionResult) -> list[Line]:
    start = listing.start
    places = [question.place, *(rule.place for rule in question.rules if rule.outcome == "broken")]
    failing = {p.line for p in places if p and Place(p.cell, start.line, p.file) == start}
    lines: list[Line] = []
    for number, text in enumerate(listing.source.rstrip().split("\n"), start.line):
        is_near = any(abs(number - line) <= CONTEXT_LINES for line in failing)
        if is_near or number < start.line + OPENING_LINES:
            lines.append(Line(number, shortened(text.rstrip(), 400), number in failing))
        elif lines[-1].number is not None:
            lines.append(Line(None, "…", False))
    return lines


def feedback_page(student: Student, result: Result, marks: Marks, lesson: Lesson) -> str:
    template = templates().get_template("feedback.html")
    return template.render(
        student=student,
        result=result,
        marks=marks,
        readings=[reading for reading in lesson.readings if reading.number in result.explanations],
        numbered_lines=numbered_lines,
        lay_out=lay_out,
        READINGS=READINGS,
    )
