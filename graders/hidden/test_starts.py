"""The random starts. They are judged by how often each outcome comes up, never by their stream."""

import numpy as np

from kgrade.hidden import stand_ins, tallies
from kgrade.hidden.data import column, distinct, rows
from kgrade.judge.failures import Broken
from kgrade.judge.rules import Question, each
from kgrade.judge.student import Function, Student
from kgrade.sandbox.inside.wire import pack

Start = tuple[np.ndarray, int]
Sample = tuple[np.ndarray, int, int]  # X, k, and the number of draws to begin with

partition = Question("random_partition")
points = Question("random_points")
plus_plus = Question(
    "kmeans_plus_plus",
    {"random_points": stand_ins.random_points, "kmeans_cost": stand_ins.kmeans_cost},
)

FORMS = [
    (rows((1, 5), (4, 2), (7, 3)), 2),
    (rows((3, -2)), 1),
    (column(4, -1.5, 0.25), 1),
    (column(6, 2, 9, 0), 4),
    (distinct(3, 3, 0), 3),
    (column(1 + 2**-13, -3 - 2**-15), 2),  # shows any rounding
    (distinct(4, 6, 1) * 2**10, 2),
]
ROOMY = [(distinct(12, 1, 0), 4)]


def check_only_rng_is_used(function: Function, case: Start) -> None:
    first, again = (function.draws(*case, count=8, ambient=other) for other in (0, 1))
    if pack(first) != pack(again):
        raise Broken(
            "Two generators with the same seed gave different results.",
            "the same result every time",
            "results that differ",
            mistake="global_generator",
            last_line=f"[{function.name}(X, k, np.random.default_rng(0)) for _ in range(5)]",
        )
    if pack(first) == pack(function.draws(*case, count=8, batch=1)):
        raise Broken(
            "Generators with different seeds gave the same results.",
            "results that differ",
            "the same result every time",
            last_line=f"[{function.name}(X, k, np.random.default_rng(seed)) for seed in range(5)]",
        )


@partition.form
@each(FORMS)
def test_partition_form(student: Student, case: Start) -> None:
    """The result is one label for each row, from 0 to k - 1."""
    tallies.labels_in(*case, student.random_partition.draws(*case, count=10))


PARTITIONS = [
    (column(5, 1, 3), 2, 200),
    (rows((1, 5), (4, 2), (7, 3)), 3, 150),
    (distinct(5, 5, 0), 5, 60),
    (column(5, 1), 3, 60),
    (column(2, 2, 7, 2, 7, 0, 1), 4, 100),
]


@partition.main
@each(PARTITIONS)
def test_labels_are_uniform(student: Student, case: Sample) -> None:
    """Each row is equally likely to get any of the k labels."""
    X, k, draws = case
    student.random_partition.assert_chances(X, k, draws=draws, tally=tallies.each_label)


@partition.main
@each([*PARTITIONS, (distinct(120, 1, 0), 3, 40)])
def test_labels_are_independent(student: Student, case: Sample) -> None:
    """The labels are independent, so the clusters' sizes vary and one may be empty."""
    X, k, draws = case
    student.random_partition.assert_chances(X, k, draws=draws, tally=tallies.labels_together)


@partition.large
@each([(distinct(1100, 1, 1), 7, 30), (distinct(300, 1, 2), 300, 12)])
def test_partition_large(student: Student, case: Sample) -> None:
    """The same holds with many rows and many labels."""
    X, k, draws = case
    student.random_partition.assert_chances(X, k, draws=draws, tally=tallies.each_label)
    student.random_partition.assert_chances(X, k, draws=draws, tally=tallies.labels_together)


@partition.side
@each(ROOMY)
def test_partition_uses_rng(student: Student, case: Start) -> None:
    """The randomness comes from `rng` alone."""
    check_only_rng_is_used(student.random_partition, case)


@points.form
@each(FORMS)
def test_points_form(student: Student, case: Start) -> None:
    """The result is k rows of X, in an array of shape (k, d)."""
    tallies.rows_in(*case, student.random_points.draws(*case, count=10))


@points.main
@each([(rows((1, 5), (4, 2), (7, 3)), 1, 150)])
def test_one_row_is_uniform(student: Student, case: Sample) -> None:
    """With k = 1, every row is equally likely."""
    X, k, draws = case
    student.random_points.assert_chances(X, k, draws=draws, tally=tallies.subsets)


@points.main
@each(
    [
        (column(6, 2, 9, 0), 2, 500),
        (column(3, 1, 2) * 2**-12, 2, 40),
        (rows((1, 5), (4, 2), (1, 3), (7, 2), (0, 0)), 3, 250),
        (distinct(4, 4, 0) / 4, 3, 80),
        (distinct(3, 3, 1), 3, 20),
        (distinct(30, 2, 2), 15, 300),
    ]
)
def test_subsets_are_uniform(student: Student, case: Sample) -> None:
    """The k rows are different, and every set of k is equally likely."""
    X, k, draws = case
    student.random_points.assert_chances(X, k, draws=draws, tally=tallies.subsets)


@points.large
@each([(distinct(1100, 1, 1), 8, 40), (distinct(150, 2, 2, 99), 16, 30)])
def test_points_large(student: Student, case: Sample) -> None:
    """The same holds with many rows."""
    X, k, draws = case
    student.random_points.assert_chances(X, k, draws=draws, tally=tallies.subsets)


@points.side
@each(ROOMY)
def test_points_use_rng(student: Student, case: Start) -> None:
    """The randomness comes from `rng` alone."""
    check_only_rng_is_used(student.random_points, case)


# The weights always add up to 1 or more, or `rng.choice` would refuse 1e-8 added to their sum.
NEAR_AND_FAR = (column(1, 0, 9, 3), 2, 250)
FRACTIONS = (column(0.75, 0, 1.5, 0.5), 2, 200)  # shows a constant added to the weights
# One far row weighs as much as all the near ones, which tells the powers of distance apart best.
BALANCED = (np.vstack([distinct(24, 3, 0, 2), (17, 0, 0)]), 2, 200)
# Every other way of measuring distance ranks these rows differently.
DIAGONALS = (rows((0, 0, 0, 0), (1, -1, 1, -1), (0, 0, 0, 2)), 2, 200)
IN_A_PLANE = (rows((0, 0), (1, 1), (6, 0), (6, 3)), 3, 250)
IN_PAIRS = (column(0, 1, 20, 22, 41, 40, 63, 60, 80, 81), 6, 50)


@plus_plus.form
@each(FORMS)
def test_plus_plus_form(student: Student, case: Start) -> None:
    """The result is k rows of X, in an array of shape (k, d)."""
    tallies.rows_in(*case, student.kmeans_plus_plus.draws(*case, count=4))


@plus_plus.main
@each([NEAR_AND_FAR, IN_A_PLANE, IN_PAIRS, (column(4, 0, 9), 1, 100)])
def test_first_centre_is_uniform(student: Student, case: Sample) -> None:
    """Every row is equally likely to be the first centre."""
    X, k, draws = case
    student.kmeans_plus_plus.assert_chances(X, k, draws=draws, tally=tallies.first_centre)


@plus_plus.main
@each([NEAR_AND_FAR, BALANCED, FRACTIONS, DIAGONALS, (column(2, 7, 2, 2, 4), 2, 100)])
def test_second_centre(student: Student, case: Sample) -> None:
    """A row's chance of being second is proportional to its squared distance from the first."""
    X, k, draws = case
    student.kmeans_plus_plus.assert_chances(X, k, draws=draws, tally=tallies.later_centres)


@plus_plus.main
@each(
    [
        IN_A_PLANE,
        IN_PAIRS,
        (distinct(30, 3, 0), 7, 10),
        (column(5, 0, 5, 9, 0, 2), 4, 20),
        (column(0, 2**20, 2**21), 3, 30),
    ]
)
def test_later_centres(student: Student, case: Sample) -> None:
    """After that, what counts is the squared distance to the nearest centre chosen so far."""
    X, k, draws = case
    student.kmeans_plus_plus.assert_chances(X, k, draws=draws, tally=tallies.later_centres)


@plus_plus.large
@each([(distinct(24, 2, 0, 99), 12, 8), (np.sort(distinct(1100, 1, 1), axis=0), 2, 20)])
def test_plus_plus_large(student: Student, case: Sample) -> None:
    """The same holds with many rows and many centres."""
    X, k, draws = case
    student.kmeans_plus_plus.assert_chances(X, k, draws=draws, tally=tallies.later_centres)
    student.kmeans_plus_plus.assert_chances(X, k, draws=draws, tally=tallies.first_centre)


@plus_plus.large
@each([(NEAR_AND_FAR[0] * 2**10, 2, 80), (column(*[0, 1 / 16] * 300, 17 / 16), 2, 80)])
def test_plus_plus_at_any_scale(student: Student, case: Sample) -> None:
    """The same holds for distances that are very long, and for very short ones."""
    X, k, draws = case
    student.kmeans_plus_plus.assert_chances(X, k, draws=draws, tally=tallies.later_centres)


@plus_plus.side
@each(ROOMY)
def test_plus_plus_uses_rng(student: Student, case: Start) -> None:
    """The randomness comes from `rng` alone."""
    check_only_rng_is_used(student.kmeans_plus_plus, case)
