from itertools import product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from kgrade.hidden import pictures
from kgrade.hidden.data import (
    column,
    dimensions,
    grid,
    labelling,
    reaches,
    rows,
    scales,
    seeds,
    summing_error,
)
from kgrade.judge.matchers import TOLERANCE, check_sign, close_to, numbers
from kgrade.judge.rules import Question, each, examples
from kgrade.judge.student import Student, remembered
from kgrade.solutions import reference

Clustering = tuple[np.ndarray, np.ndarray, np.ndarray]

cost = Question("kmeans_cost", picture=pictures.cost)


def clustering(
    k: int, extra: int, d: int, seed: int, reach: int = 9, scale: float = 1
) -> Clustering:
    n = k + extra
    X, centers = grid(n, d, seed, reach), grid(k, d, seed + 100, reach)
    return X * scale, labelling(n, k, seed), centers * scale


def at_the_means(k: int, d: int, seed: int) -> Clustering:
    """Separate clusters, each balanced about its centre."""
    centers = grid(k, d, seed, 2) + 10 * np.arange(k)[:, None]
    labels, offsets = labelling(k + 1, k, seed), grid(k + 1, d, seed, 2)
    X = np.vstack([centers[labels] + offsets, centers[labels] - offsets])
    return X, np.tile(labels, 2), centers


@remembered
def the_cost_of(X: np.ndarray, labels: np.ndarray, centers: np.ndarray) -> close_to:
    return close_to(
        reference.kmeans_cost(X, labels, centers),
        relative=TOLERANCE + summing_error(X),
        absolute=2e-8 * len(X),
    )


@cost.form
@each([clustering(1, 1, 2, 2), clustering(2, 1, 1, 3), clustering(2, 2, 3, 4)])
def test_is_a_number(student: Student, case: Clustering) -> None:
    """The result is one number."""
    numbers(student.kmeans_cost(*case))


@cost.main
@each(
    [
        (rows((1, 2), (1, 2)), np.array([0, 0]), rows((1, 2))),
        (rows((1, 2), (4, 6)), np.array([0, 0]), rows((1, 2))),
        (rows((0, 3), (4, 3)), np.array([0, 0]), rows((2, 3))),
    ]
)
def test_zero_on_the_centres(student: Student, case: Clustering) -> None:
    """The cost is 0 if every point sits on its centre, and positive otherwise."""
    check_sign(student.kmeans_cost(*case), reference.kmeans_cost(*case))


@cost.main
@each(at_the_means(k, d, seed=k + d) for k, d in product((1, 2, 3), (1, 2, 3)))
def test_converged(student: Student, case: Clustering) -> None:
    """For a finished clustering, it is the sum of the squared distances to the own centres."""
    assert student.kmeans_cost(*case) == the_cost_of(*case)


@cost.main
@examples(
    clustering(k, extra, d, seed=k + extra + d, scale=(1, 1, 1 / 4)[(k + d) % 3])
    for k, extra, d in product((1, 2, 3), (0, 1, 4), (1, 2, 3))
)
@examples(clustering(5, 9, d, d, 99, scale) for d, scale in ((4, 2**-10), (7, 2**14), (20, 1)))
@examples(
    [
        (rows((1, 2), (3, 4)), np.array([1, 0]), rows((3, 4), (1, 2))),  # a cost of 0
        (column(2, 2, 2, 5), np.array([0, 0, 1, 1]), column(0, 3)),  # repeated rows
        (column(1, 4, 6), np.array([0, 1, 1]), column(2, 2)),  # repeated centres
        # Each differs from the one before in one argument, which shows a stale cache.
        (column(1, 4, 6), np.array([0, 1, 1]), column(2, 7)),
        (column(1, 4, 6), np.array([0, 0, 1]), column(2, 7)),
        (column(1, 4, 9), np.array([0, 0, 1]), column(2, 7)),
    ]
)
@given(
    st.builds(clustering, st.integers(1, 6), st.integers(0, 20), dimensions, seeds, reaches, scales)
)
def test_any_labels_and_centres(student: Student, case: Clustering) -> None:
    """The given labels and centres count, whether or not k-means would have chosen them."""
    assert student.kmeans_cost(*case) == the_cost_of(*case)


@cost.large
@each([clustering(12, 90, 2, 0, 99), clustering(3, 1100, 1, 1), clustering(260, 10, 1, 2, 99)])
def test_large(student: Student, case: Clustering) -> None:
    """The same holds with many points and many clusters."""
    assert student.kmeans_cost(*case) == the_cost_of(*case)


@cost.side
@each(
    (rows((1, 2), (4, 0), (-2, 3))[:, :d], np.array(labels), grid(k, d, 5))
    for labels, k in (([0, 1, 0], 3), ([2, 0, 2], 3), ([1, 2, 1], 3), ([3, 3, 3], 5))
    for d in (1, 2)
)
def test_unused_centre(student: Student, case: Clustering) -> None:
    """A centre may have no points."""
    assert student.kmeans_cost(*case) == the_cost_of(*case)
