"""The CSV files, and what the pages compute."""

import csv
import io
import math

import pytest
from made_up_results import SCATTER, made_up

from kgrade.lesson.source import load_lesson
from kgrade.reports.class_report import histogram
from kgrade.reports.feedback import feedback_page, numbered_lines
from kgrade.reports.pictures import MOST_HEIGHT, WIDTH, lay_out
from kgrade.reports.tables import as_text, grades_table
from kgrade.reports.wording import number
from kgrade.results.marks import final_marks
from kgrade.results.record import QuestionResult, Scatter
from kgrade.results.roster import Row, Student
from kgrade.results.ungraded import fault
from kgrade.sandbox.inside.messages import Listing, Place
from kgrade.settings import Settings

LESSON = load_lesson()


def test_ordinary_ids_and_names_come_back_as_they_were():
    students = [Student("007", 'Núñez, Zoë "Z"'), Student("a-b@example.edu", "O'Neil")]
    rows = [Row(each, each.id, final_marks(made_up(), each, Settings())) for each in students]
    table = csv.DictReader(io.StringIO(grades_table(rows, LESSON).decode()))
    questions = [question.id for question in LESSON.questions]
    assert table.fieldnames[: len(questions) + 3] == ["student", *questions, "total", "status"]
    assert [Student(row["student"], row["name"]) for row in table] == students


@pytest.mark.parametrize(
    "text", ["=SUM(A1)", "+1", "-1", "@x", " =1", "\t=1", "\r=1", "\n=1", "a;=1", 'a;"=1', "＝1"]
)
def test_no_cell_starts_a_formula_whichever_separator_excel_expects(text):
    for cell in as_text(text).split(";"):
        assert not cell.lstrip(' \t\r\n"').startswith(tuple("=+-@＝"))


def test_points_are_written_plainly():
    values = [100.0, 0.1 + 0.2, -0.0, 1e6, 2 / 3, None]
    assert list(map(number, values)) == ["100", "0.3", "0", "1000000", "0.6667", ""]


def test_a_total_on_an_edge_falls_in_the_upper_bin():
    bins = histogram([0, 0.29, 0.3, 0.7, 1, 1.2], possible=1)
    assert [each.students for each in bins] == [1, 0, 1, 1, 0, 0, 0, 1, 0, 2]


def test_a_long_listing_keeps_its_failing_line_and_only_in_its_own_cell():
    question = QuestionResult("f", "F", 0, 1, "wrong", place=Place(3, 500))
    source = "\n".join(f"line {n}" for n in range(10, 2000))
    lines = numbered_lines(Listing(Place(3, 10), source), question)
    assert [(line.number, line.text) for line in lines if line.failed] == [(500, "line 500")]
    assert len(lines) < 60
    for elsewhere in (Place(4, 10), Place(3, 10, "helpers.py")):
        assert not any(line.failed for line in numbered_lines(Listing(elsewhere, source), question))


def test_a_scatter_keeps_distances_in_proportion():
    spots = [dot.at for dot in lay_out(SCATTER).dots]
    scales = [math.dist(spots[0], spots[n]) / math.hypot(*SCATTER.points[n]) for n in range(1, 6)]
    assert max(scales) == pytest.approx(min(scales), rel=0.01)


@pytest.mark.parametrize(
    "points", [[], [(1, 1)], [(2, 2), (2, 2)], [(0, 0), (1e-9, 0)], [(0, -1e300), (0, 1e300)]]
)
def test_any_scatter_fits_its_frame(points):
    layout = lay_out(Scatter("", points, [0] * len(points)))
    assert 0 < layout.height <= MOST_HEIGHT
    assert len(layout.dots) == len(points)
    assert all(0 < x < WIDTH and 0 < y < layout.height for (x, y), *_ in layout.dots)


def test_the_page_of_a_fault_shows_neither_a_mark_nor_the_staffs_details():
    result, student = fault("KeyError in the judge", LESSON), Student("ada")
    page = feedback_page(student, result, final_marks(result, student, Settings()), LESSON)
    assert "No mark yet" in page and "The fault is ours" in page
    assert "KeyError" not in page and "of 100" not in page and " / 12" not in page
