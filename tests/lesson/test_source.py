"""Points, and questions that are switched off."""

import ast
import re

import pytest
from lesson_support import BLANK, FILLINGS

from kgrade.assignment.kmeans_checks import FORMS
from kgrade.errors import UserError
from kgrade.lesson.source import load_lesson
from kgrade.lesson.template import SETUP_ID, template_cells
from kgrade.settings import Options
from kgrade.solutions.readings import ANSWERS

FUNCTIONS = list(FILLINGS)


def lesson_with(**options):
    return load_lesson(Options(**options))


def points_of(lesson):
    return {question.id: question.points for question in lesson.questions}


def text_of(lesson):
    return "\n".join(block.text for block in lesson.blocks)


def test_the_questions_and_their_points():
    points = [12, 16, 6, 12, 10, 4, 4, 5, 10, 9, 2, 2, 8]
    expected = list(zip([*FUNCTIONS, "readings"], points, strict=True))
    assert list(points_of(load_lesson()).items()) == expected
    assert "worth 100 points" in text_of(load_lesson())


def test_every_reading_variable_has_a_form_and_an_answer():
    assert list(load_lesson().questions[-1].names) == list(FORMS) == list(ANSWERS)


def test_every_blank_has_a_hint():
    blocks = {block.id: block.text for block in load_lesson().blocks}
    answers = [name for name in blocks if name.endswith("-answer")]
    assert len(answers) == 20
    for name in answers:
        blanks = blocks[name].count(BLANK) + blocks[name].count("= ...")
        numbers = re.findall(r"^(\d+)\. ", blocks[name.replace("-answer", "-hints")], re.MULTILINE)
        assert blanks > 0
        assert numbers == [str(n + 1) for n in range(blanks)]


def test_chosen_points_show_in_the_lesson():
    lesson = lesson_with(points={"lloyd": 20.5, "readings": 16}, explanation_points=3)
    assert points_of(lesson)["lloyd"] == 20.5
    assert "Lloyd's algorithm (20.5 points)" in text_of(lesson)
    assert "The race (2 points, and 3 for the explanation)" in text_of(lesson)
    assert "worth 143.5 points" in text_of(lesson)


@pytest.mark.parametrize("off", [("part_2",), tuple(FUNCTIONS[6:])])
def test_part_one_can_be_set_alone(off):
    lesson = lesson_with(off=off)
    assert list(points_of(lesson)) == [*FUNCTIONS[:6], "readings"]
    assert points_of(lesson)["readings"] == 7
    assert "Part 2" not in text_of(lesson)
    assert "worth 67 points" in text_of(lesson)
    assert "## Handing in" in text_of(lesson)


@pytest.mark.parametrize("off", [*FUNCTIONS, "part_1", "part_2", "readings"])
def test_no_remaining_code_needs_what_is_off(off):
    lesson = lesson_with(off=(off,))
    gone = set(FUNCTIONS) - set(points_of(lesson))
    code = [c.source for c in template_cells(lesson) if c.kind == "code" and c.id != SETUP_ID]
    names = {n.id for n in ast.walk(ast.parse("\n".join(code))) if isinstance(n, ast.Name)}
    assert off not in points_of(lesson)
    assert not gone & names


def test_a_reading_can_be_switched_off_and_the_rest_keep_their_numbers():
    lesson = lesson_with(off=("reading_3", "restarts_needed"))
    assert [reading.number for reading in lesson.readings] == [1, 2, 4, 5, 6, 8]
    assert points_of(lesson)["readings"] == 6


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"off": ("loyd",)}, "`off` names `loyd`.*lloyd"),
        ({"points": {"reading_1": 2}}, "`points` names `reading_1`.*readings"),
        ({"off": ("part_1", "part_2")}, "every question"),
    ],
)
def test_a_wrong_setting_is_named(options, message):
    with pytest.raises(UserError, match=message):
        lesson_with(**options)
