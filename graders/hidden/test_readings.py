"""The readings' short answers. The written explanations go to the TA."""

from typing import Any

from kgrade.assignment.kmeans_checks import FORMS, WHOLE, understood
from kgrade.hidden import stand_ins
from kgrade.judge.failures import NoResult, Unclear, show
from kgrade.judge.rules import Question
from kgrade.judge.student import Student
from kgrade.solutions import reference
from kgrade.solutions.readings import ANSWERS

readings = Question(
    "readings",
    {
        "standardize": stand_ins.standardize,
        "success_rate": stand_ins.success_rate,
        "restarts_needed": stand_ins.restarts_needed,
    },
)


def wrong(student: Student, variable: str, expected: str) -> str:
    return f"{variable} is {show(student.read(variable))}, but {expected}."


def said(student: Student, variable: str) -> list[Any]:
    """The answer as the public check reads it."""
    value = student.read(variable)
    meaning = understood(value, FORMS[variable])
    if meaning is None:
        raise Unclear(f"{variable} is {show(value)}, which the grader cannot read for sure.")
    return meaning


def check(student: Student, variable: str) -> None:
    answer = ANSWERS[variable]
    expected = f"it should be {answer!r}"
    right = understood(answer, FORMS[variable])
    assert sorted(said(student, variable)) == right, wrong(student, variable, expected)


def checked_rate(student: Student, variable: str, lowest: float, highest: float) -> float:
    rates: list[float] = said(student, variable)
    expected = f"the experiment shows about {ANSWERS[variable]}"
    assert rates and lowest <= rates[0] <= highest, wrong(student, variable, expected)
    return rates[0]


@readings.reading(1)
def test_elbow(student: Student) -> None:
    """The elbow of the tight blobs."""
    check(student, "reading_1_elbow")


@readings.reading(2)
def test_silhouette_picks(student: Student) -> None:
    """The silhouette's picks for tight and for wide blobs."""
    check(student, "reading_2_pick_tight")
    check(student, "reading_2_pick_wide")


@readings.reading(3)
def test_pairs_of_blobs(student: Student) -> None:
    """The two elbows of the pairs of blobs, and the silhouette's pick."""
    check(student, "reading_3_elbows")
    check(student, "reading_3_pick")


@readings.reading(4)
def test_uniform_square(student: Student) -> None:
    """How the cost scales on the uniform square, and whether that is evidence of clusters."""
    check(student, "reading_4_scaling")
    check(student, "reading_4_evidence")


@readings.reading(5)
def test_rings(student: Student) -> None:
    """The pick for the two rings, and whether its clusters are the rings."""
    check(student, "reading_5_pick")
    check(student, "reading_5_are_rings")


@readings.reading(6)
def test_units(student: Student) -> None:
    """The picks in decimetres and in centimetres, and which is right."""
    check(student, "reading_6_pick_dm")
    check(student, "reading_6_pick_cm")
    # The right pick may be named by its number of clusters.
    if understood(student.read("reading_6_right"), WHOLE) != [ANSWERS["reading_6_pick_dm"]]:
        check(student, "reading_6_right")


@readings.reading(7)
def test_restarts(student: Student) -> None:
    """The two success rates, and the restarts that the first calls for."""
    # The ranges cover what 100 runs give with other seeds, or another scikit-learn.
    rate = checked_rate(student, "reading_7_rate_random", 0.01, 0.25)
    checked_rate(student, "reading_7_rate_plus_plus", 0.9, 1)
    written, needed = said(student, "reading_7_restarts"), reference.restarts_needed(rate)
    expected = f"a rate of {show(rate)} calls for {needed}"
    assert written == [needed] or is_own_rounding(student, rate, written), wrong(
        student, "reading_7_restarts", expected
    )


def is_own_rounding(student: Student, rate: float, written: list[float]) -> bool:
    """A number copied from a `restarts_needed` that rounds wrongly has been paid for there."""
    if len(written) != 1 or not abs(written[0] - reference.restarts_needed(rate)) <= 1:
        return False
    try:
        own = understood(student.restarts_needed(rate), WHOLE) or []
    except NoResult:
        return False
    return len(own) == 1 and abs(own[0] - written[0]) < 0.1


@readings.reading(8)
def test_race(student: Student) -> None:
    """The start that loses clusters, and the one that needs the fewest rounds."""
    check(student, "reading_8_loses_clusters")
    check(student, "reading_8_fewest_rounds")
