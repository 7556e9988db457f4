from collections.abc import Iterator
from itertools import count, product
from typing import Any

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from kgrade.hidden import pictures, stand_ins
from kgrade.hidden.data import column, dimensions, grid, rows, scales, seeds, summing_error
from kgrade.judge.matchers import TOLERANCE, close_to, exactly, numbers, parts
from kgrade.judge.rules import Question, each, examples
from kgrade.judge.student import Student, remembered
from kgrade.solutions import reference

Start = tuple[Any, ...]  # X, centers, and max_iter unless its default is meant

lloyd = Question("lloyd", {"kmeans_cost": stand_ins.kmeans_cost}, pictures.lloyd)


def is_clear(X: np.ndarray, centers: np.ndarray) -> bool:
    """Whether no cluster is ever empty, and no point ever so near a tie that float32 could err."""
    while True:
        squared = ((X[:, None] - centers) ** 2).sum(axis=2)
        labels, gaps = squared.argmin(axis=1), np.diff(np.sort(squared)[:, :2])
        if len(set(labels.tolist())) < len(centers) or (gaps <= 1e-4 * (X**2).max()).any():
            return False
        moved = np.array([X[labels == j].mean(axis=0) for j in range(len(centers))])
        if (moved == centers).all():
            return True
        centers = moved


def start(k: int, extra: int, d: int, seed: int, scale: float = 1) -> Start:
    """The first clear start for this seed. Its centres lie near rows, but not on them."""
    reach = 9 if k + extra < 10 else 99
    candidates = (grid(k + extra, d, seed + 100 * attempt, reach) for attempt in count())
    X = next(X for X in candidates if is_clear(X, X[:k] + 1))
    return X * scale, (X[:k] + 1) * scale


def slow_start(rounds: int, scale: float = 1) -> Start:
    """Two clusters on a line, of which one wins a single point from the other in every round."""
    n = rounds + 1
    points = [2 ** (n * n).bit_length() * 2]
    boundary = 0.75 * points[0]
    for won in range(1, n - 1):
        # All the points will add up to 0, which fixes both means and the boundary between them.
        previous, boundary = boundary, sum(points) * (1 / won - 1 / (n - won)) / 2
        points.append(round((previous + boundary) / 2))
    return column(*points, -sum(points)) * scale, column(points[0] / 2, points[0]) * scale


def among_settled(values: np.ndarray, centers: np.ndarray) -> Start:
    """Far from these, and in the middle of X, the last two clusters trade one row in each round."""
    X = np.insert(values, len(values) // 2, column(9, 3, 2, 0), axis=0)
    return X, np.vstack([centers, column(3, 0)])


def with_caps(X: np.ndarray, centers: np.ndarray) -> Iterator[Start]:
    rounds = reference.lloyd(X, centers)[2]
    return ((X, centers, cap) for cap in sorted({1, 2, max(rounds - 1, 1), rounds, rounds + 1}))


@remembered
def the_run_from(X: np.ndarray, *rest: Any) -> tuple[close_to, close_to, close_to]:
    labels, centers, n_iter = reference.lloyd(X, *rest)
    slack = (TOLERANCE + summing_error(X)) * abs(X).max()
    return (
        exactly(labels, "`labels`"),
        close_to(centers, relative=0, absolute=slack, what="`centers`"),
        exactly(n_iter, "`n_iter`"),
    )


def run(student: Student, case: Start) -> list[Any]:
    return parts(student.lloyd(*case), "labels", "centers", "n_iter")


def check_whole_run(student: Student, case: Start) -> None:
    labels, centers, n_iter = run(student, case)
    right_labels, right_centers, right_n_iter = the_run_from(*case)
    assert centers == right_centers
    assert labels == right_labels
    assert n_iter == right_n_iter


SMALL = [start(k, extra, d, k + d) for k, extra, d in product((1, 2, 3), (0, 4), (1, 2, 3))]
PATIENT = [
    (rows((0, 0), (2, 1), (3, 0), (9, 2)), rows((0, 0), (3, 1))),
    (rows((-4, 0), (0, 7), (-9, -3), (6, 4)), rows((-5, -2), (-6, 0))),  # two points swap
    # Only the last points and centres move, and only in the last column.
    (
        rows((9, 9), (0, 9), (-9, 0), (-9, -9), (-9, -1), (-9, -3)),
        rows((9, 9), (0, 9), (-9, 1), (-9, -2)),
    ),
    (column(9, 3, 2, 0, -40), column(3, 0, -40)),  # only the first do
    (column(0, 2, 7, 9), column(1, 8)),  # settled from the start
    (column(0, 2, 7, 9), column(8, 3)),  # only the centres are new
    (column(1, 1, 1, 4, 6, 9), column(0, 5)),  # repeated rows
    slow_start(6, 2**-19),
    slow_start(4, 2**20),
    slow_start(23),
    # A wide and settled cluster holds nearly all the cost, so the other rounds barely lower it.
    (column(9, 3, 2, 0, 9000, 5000), column(3, 0, 7000)),
    start(4, 26, 2, 1),
    start(3, 9, 7, 2, 2**-16),
    start(2, 3, 20, 3),
]
starts = st.builds(start, st.integers(2, 4), st.integers(1, 16), dimensions, seeds, scales)


@lloyd.form
@each([PATIENT[0], start(1, 2, 1, 0), start(2, 1, 3, 0)])
def test_form(student: Student, case: Start) -> None:
    """The result is (labels, centers, n_iter), with a label for each row and k centres."""
    labels, centers, n_iter = run(student, case)
    numbers(labels, (len(case[0]),), "`labels`")
    numbers(centers, case[1].shape, "`centers`")
    numbers(n_iter, (), "`n_iter`")


@lloyd.main
@each((*case, 1) for case in [*PATIENT[:3], *SMALL[9::3]])
def test_one_round(student: Student, case: Start) -> None:
    """The first round moves each centre to the mean of the points that were nearest to it."""
    assert run(student, case)[1] == the_run_from(*case)[1]


@lloyd.main
@examples([*SMALL, *PATIENT])
@given(starts)
def test_runs_to_the_end(student: Student, case: Start) -> None:
    """Rounds go on until no label changes, and the last labels and centres are returned."""
    labels, centers, _ = run(student, case)
    assert centers == the_run_from(*case)[1]
    assert labels == the_run_from(*case)[0]


@lloyd.main
@each([*SMALL, *PATIENT])
def test_counts_the_rounds(student: Student, case: Start) -> None:
    """`n_iter` is the number of rounds done, including the one that changed no label."""
    assert run(student, case)[2] == the_run_from(*case)[2]


@lloyd.main
@each(capped for case in (PATIENT[0], PATIENT[4], slow_start(7)) for capped in with_caps(*case))
def test_stops_at_the_cap(student: Student, case: Start) -> None:
    """It stops after `max_iter` whole rounds, each of which ends by relabelling."""
    check_whole_run(student, case)


@lloyd.large
@each([slow_start(303)])
def test_default_cap(student: Student, case: Start) -> None:
    """A long run goes on to `max_iter` rounds, which is 300 if it is not given."""
    check_whole_run(student, case)


@lloyd.large
@each(
    [
        start(12, 20, 3, 0),
        among_settled(grid(1100, 1, 0) + 50, column(50)),
        among_settled(column(*range(30, 286, 2)), column(*range(30, 286, 2))),
    ]
)
def test_large(student: Student, case: Start) -> None:
    """The same holds for many points or clusters."""
    check_whole_run(student, case)


@lloyd.side
@each(
    [
        (rows((1, 1), (3, 1)), rows((1, 2), (9, 7))),
        (rows((1, 1), (3, 1), (8, 2)), rows((-9, 5), (1, 2), (7, 3))),
        (column(1, 2, 6, 8), column(1, -7, 5, 30), 1),  # two are empty
        (column(-6, 2, 3, 0), column(9, 8, -3)),  # the others go on for several rounds
        (column(6, -3, -6, -2, 5), column(2, 9, -7)),  # it moves, and only then is left empty
        (column(7, 3, -2, 2), column(7, 8)),  # it wins points later
        (rows((-5, -2), (8, -7), (6, 0), (-2, 4)), rows((1, 0), (-1, -1), (4, 4))),  # both
    ]
)
def test_empty_cluster(student: Student, case: Start) -> None:
    """A cluster with no points keeps its centre where it is."""
    check_whole_run(student, case)
