"""The readings' short answers. The written explanations go to the TA."""

from typing import Any

from kgrade.hidden import stand_ins
from kgrade.hidden.short_answers import YES_OR_NO, choices_in, numbers_in, rate_in
from kgrade.judge.failures import NoResult, show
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

SQUARE = r"(\^|\*\*)?\(?2|squared|\*k"
SCALINGS = {
    "constant": r"const",
    "1/k": rf"(1|one)(/|⁄|over)\(?k(?!\)?({SQUARE}))|k(\^|\*\*)\(?-1\b|^inverse(ly)?$",
    "1/k^2": rf"(1|one)(/|⁄|over)\(?k\)?({SQUARE})|k(\^|\*\*)\(?-2",
}
UNITS = {"decimetres": r"d[eé]cimet|\bdm\b", "centimetres": r"centimet|\bcm\b"}
STARTS = {
    "random_partition": r"partition",
    "random_points": r"point|forgy",
    "kmeans_plus_plus": r"\+\+|plus|^k-?means-?pp$",
}


def wrong(variable: str, value: Any, expected: str) -> str:
    return f"{variable} is {show(value)}, but {expected}."


def check_numbers(student: Student, variable: str) -> None:
    value, answer = student.read(variable), ANSWERS[variable]
    expected = f"the experiment shows {answer}"
    assert sorted(numbers_in(value)) == numbers_in(answer), wrong(variable, value, expected)


def check_choice(student: Student, variable: str, patterns: dict[str, str]) -> None:
    value, answer = student.read(variable), ANSWERS[variable]
    assert choices_in(value, patterns) == [answer], wrong(
        variable, value, f"it should be {answer!r}"
    )


def checked_rate(student: Student, variable: str, lowest: float, highest: float) -> float:
    value = student.read(variable)
    expected = f"the experiment shows about {ANSWERS[variable]}"
    assert lowest <= rate_in(value) <= highest, wrong(variable, value, expected)
    return rate_in(value)


@readings.reading(1)
def test_elbow(student: Student) -> None:
    """The elbow of the tight blobs."""
    check_numbers(student, "reading_1_elbow")


@readings.reading(2)
def test_silhouette_picks(student: Student) -> None:
    """The silhouette's picks for tight and for wide blobs."""
    check_numbers(student, "reading_2_pick_tight")
    check_numbers(student, "reading_2_pick_wide")


@readings.reading(3)
def test_pairs_of_blobs(student: Student) -> None:
    """The two elbows of the pairs of blobs, and the silhouette's pick."""
    check_numbers(student, "reading_3_elbows")
    check_numbers(student, "reading_3_pick")


@readings.reading(4)
def test_uniform_square(student: Student) -> None:
    """How the cost scales on the uniform square, and whether that is evidence of clusters."""
    check_choice(student, "reading_4_scaling", SCALINGS)
    check_choice(student, "reading_4_evidence", YES_OR_NO)


@readings.reading(5)
def test_rings(student: Student) -> None:
    """The pick for the two rings, and whether its clusters are the rings."""
    check_numbers(student, "reading_5_pick")
    check_choice(student, "reading_5_are_rings", YES_OR_NO)


@readings.reading(6)
def test_units(student: Student) -> None:
    """The picks in decimetres and in centimetres, and which is right."""
    check_numbers(student, "reading_6_pick_dm")
    check_numbers(student, "reading_6_pick_cm")
    if numbers_in(student.read("reading_6_right")) != [ANSWERS["reading_6_pick_dm"]]:
        check_choice(student, "reading_6_right", UNITS)


@readings.reading(7)
def test_restarts(student: Student) -> None:
    """The two success rates, and the restarts that the first calls for."""
    # The ranges cover what 100 runs give with other seeds, or another scikit-learn.
    rate = checked_rate(student, "reading_7_rate_random", 0.01, 0.25)
    checked_rate(student, "reading_7_rate_plus_plus", 0.9, 1)
    value, needed = student.read("reading_7_restarts"), reference.restarts_needed(rate)
    written = numbers_in(value)
    expected = f"a rate of {show(rate)} calls for {needed}"
    assert written == [needed] or is_own_rounding(student, rate, written), wrong(
        "reading_7_restarts", value, expected
    )


def is_own_rounding(student: Student, rate: float, written: list[float]) -> bool:
    """A number copied from a `restarts_needed` that rounds wrongly has been paid for there."""
    if len(written) != 1 or not abs(written[0] - reference.restarts_needed(rate)) <= 1:
        return False
    try:
        own = numbers_in(student.restarts_needed(rate))
    except NoResult:
        return False
    return len(own) == 1 and abs(own[0] - written[0]) < 0.1


@readings.reading(8)
def test_race(student: Student) -> None:
    """The start that loses clusters, and the one that needs the fewest rounds."""
    check_choice(student, "reading_8_loses_clusters", STARTS)
    check_choice(student, "reading_8_fewest_rounds", STARTS)
