from collections.abc import Iterable, Iterator

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from kgrade.hidden import pictures, stand_ins
from kgrade.hidden.data import column, dimensions, distinct, labelling, reaches, rows, scales, seeds
from kgrade.judge.failures import Broken, show
from kgrade.judge.matchers import TOLERANCE, check_sign, close_to, numbers
from kgrade.judge.rules import Question, each, examples
from kgrade.judge.student import Student, remembered
from kgrade.solutions import reference

Clustering = tuple[np.ndarray, np.ndarray]
Point = tuple[np.ndarray, np.ndarray, int]

point = Question("silhouette_point", picture=pictures.silhouette)
mean = Question(
    "mean_silhouette", {"silhouette_point": stand_ins.silhouette_point}, pictures.clusters
)


def clustering(
    k: int, extra: int, d: int, seed: int, reach: int = 9, scale: float = 1
) -> Clustering:
    """No side rule applies: rows differ, and each of the labels 0 to k - 1 has two or more."""
    n = 2 * k + extra
    return distinct(n, d, seed, reach) * scale, labelling(n, k, seed, least=2)


def separated(k: int, extra: int, d: int, seed: int) -> Clustering:
    """Random labels give scores near 0 or below it. These give scores near 1."""
    X, labels = clustering(k, extra, d, seed, reach=2)
    X[:, 0] += 20 * labels
    return X, labels


def with_a_point(case: Clustering, i: int) -> Point:
    return *case, i % len(case[0])


def every_point(cases: Iterable[Clustering]) -> Iterator[Point]:
    return ((X, labels, i) for X, labels in cases for i in range(len(X)))


def some_points(cases: Iterable[Clustering]) -> Iterator[Point]:
    """The first, a middle and the last row take turns."""
    return (with_a_point(case, (0, 2, -1)[turn % 3]) for turn, case in enumerate(cases))


def clusterings(k: st.SearchStrategy[int], extra: int) -> st.SearchStrategy[Clustering]:
    return st.builds(clustering, k, st.integers(0, extra), dimensions, seeds, reaches, scales)


def slack(X: np.ndarray) -> float:
    """An epsilon in a divisor or under a root counts for more when the data is tiny."""
    return TOLERANCE + 1e-5 / float(np.ptp(X) or 1)


@remembered
def the_score_of(X: np.ndarray, labels: np.ndarray, i: int) -> close_to:
    return close_to(reference.silhouette_point(X, labels, i), relative=0, absolute=slack(X))


@remembered
def sklearns_score_of(X: np.ndarray, labels: np.ndarray) -> close_to:
    from sklearn.metrics import silhouette_score  # slow to import, and a blank answer never asks

    return close_to(silhouette_score(X, labels), relative=0, absolute=slack(X))


WELL_PLACED = (rows((0, 0), (0, 3), (8, 0), (8, 3)), np.array([0, 0, 1, 1]))
MISPLACED = (rows((0, 0), (1, 0), (0, 1), (8, 3), (9, 3)), np.array([0, 1, 1, 0, 0]))
TWO_CLUSTERS = [
    (rows((0, 0), (0, 3), (4, 0), (4, 6)), np.array([0, 0, 1, 1])),
    *(clustering(2, extra, d, extra + d) for extra, d in ((1, 2), (3, 1), (0, 4), (2, 3))),
    separated(2, 5, 2, 0),
    clustering(2, 1, 2, 1, 9, 2**-14),
]
MORE_CLUSTERS = [
    # From the first point, the nearest centroid, the nearest point and the least total distance
    # each belong to another cluster than the least mean distance does.
    (
        rows((0, 0), (1, 2), (0, 7), (0, -6), (5, 0), (4, 2), (4, -1), (-3, 0), (-9, 5)),
        np.array([0, 0, 1, 1, 2, 2, 2, 3, 3]),
    ),
    clustering(3, 0, 2, 1),
    (clustering(3, 0, 2, 1)[0], np.array([0, 1, 2, 2, 0, 1])),  # only the labels are new
    clustering(3, 2, 1, 2, 9, 1 / 4),
    separated(3, 3, 3, 3),
    clustering(4, 2, 7, 4, 99, 2**14),
    clustering(3, 1, 20, 5),
]
LONE_POINTS = [
    (rows((0, 0), (0, 3), (4, 1)), np.array([0, 0, 1])),
    (rows((5, 1), (0, 3), (1, 1), (7, 4), (2, 5)), np.array([0, 1, 1, 2, 1])),
    (column(1, 3, 4, 9, -5), np.array([2, 1, 0, 2, 3])),  # n - 1 clusters
    (column(0, 1, 2, 9, 10), np.array([0, 0, 1, 2, 2])),  # a lone point is the neighbour
]
COINCIDING = [
    (rows((0, 0), (0, 0), (0, 3), (4, 0), (4, 3)), np.array([0, 0, 0, 1, 1])),
    (column(1, 5, 1, 3, 3, 3), np.array([0, 0, 1, 1, 1, 1])),  # across clusters too
    (column(2, 2, 6, 7), np.array([1, 1, 0, 0])),  # a = 0
    (column(2, 5, 2, 2, 8, 9), np.array([0, 0, 1, 1, 2, 2])),  # b = 0
]
ALL_IN_ONE_PLACE = [
    (rows((1, 2), (1, 2), (1, 2), (1, 2)), np.array([0, 0, 1, 1])),
    (column(3, 3, 3, 3, 7, 9), np.array([0, 1, 0, 1, 2, 2])),
]
SKIPPED_LABELS = [
    (X, np.array(names)[labels])
    for (X, labels), names in (
        (TWO_CLUSTERS[0], [0, 2]),
        (TWO_CLUSTERS[1], [2, 1]),
        (MORE_CLUSTERS[1], [7, 3, 400]),
    )
]


@point.form
@each(some_points(TWO_CLUSTERS[:3]))
def test_point_is_a_number(student: Student, case: Point) -> None:
    """The result is one number."""
    numbers(student.silhouette_point(*case))


@point.main
@each(with_a_point(case, 0) for case in (WELL_PLACED, MISPLACED))
def test_point_sign(student: Student, case: Point) -> None:
    """A point that is plainly in the right cluster scores above 0, and one in the wrong, below."""
    check_sign(student.silhouette_point(*case), reference.silhouette_point(*case))


@point.main
@examples([*every_point(TWO_CLUSTERS[:2]), *some_points(TWO_CLUSTERS[2:] * 2)])
@examples([(column(0, 4, 3, -5), np.array([0, 0, 1, 1]), 0)])  # a = b
@given(st.builds(with_a_point, clusterings(st.just(2), 20), seeds))
def test_point_with_two_clusters(student: Student, case: Point) -> None:
    """With two clusters, the score is (b - a) / max(a, b)."""
    assert student.silhouette_point(*case) == the_score_of(*case)


@point.main
@examples([*every_point(MORE_CLUSTERS[:3]), *some_points(MORE_CLUSTERS[3:] * 2)])
@given(st.builds(with_a_point, clusterings(st.integers(3, 7), 20), seeds))
def test_point_with_more_clusters(student: Student, case: Point) -> None:
    """With more clusters, b comes from the one whose members are nearest on average."""
    assert student.silhouette_point(*case) == the_score_of(*case)


@point.large
@each([*some_points([clustering(30, 50, 2, 1, 99)] * 3), (*clustering(2, 530, 2, 2, 30), 270)])
def test_point_large(student: Student, case: Point) -> None:
    """The same holds with many points and many clusters."""
    assert student.silhouette_point(*case) == the_score_of(*case)


@point.side
@each(every_point(LONE_POINTS))
def test_point_alone(student: Student, case: Point) -> None:
    """A point that is alone in its cluster scores 0, and is a cluster to the others."""
    assert student.silhouette_point(*case) == the_score_of(*case)


@point.side
@each(every_point(COINCIDING))
def test_point_with_twins(student: Student, case: Point) -> None:
    """Points may coincide, and each still counts as a member of its cluster."""
    assert student.silhouette_point(*case) == the_score_of(*case)


@point.side
@each(some_points(ALL_IN_ONE_PLACE))
def test_point_at_zero_over_zero(student: Student, case: Point) -> None:
    """If a and b are both 0, the score is 0."""
    assert student.silhouette_point(*case) == the_score_of(*case)


@point.side
@each(every_point(SKIPPED_LABELS))
def test_point_with_skipped_labels(student: Student, case: Point) -> None:
    """Labels may skip numbers."""
    assert student.silhouette_point(*case) == the_score_of(*case)


@mean.form
@each(TWO_CLUSTERS[:3])
def test_mean_is_a_number(student: Student, case: Clustering) -> None:
    """The result is one number."""
    numbers(student.mean_silhouette(*case))


@mean.main
@each([(WELL_PLACED[0], np.array([0, 1, 0, 1])), (MISPLACED[0], np.array([0, 1, 0, 1, 0]))])
def test_mean_prefers_the_better(student: Student, case: Clustering) -> None:
    """Labels that follow two plain groups score higher than labels that mix them."""
    X, mixed = case
    tidy = (X[:, 0] > 4).astype(int)
    low, high = (numbers(student.mean_silhouette(X, labels)) for labels in (mixed, tidy))
    if not low < high < np.inf:
        reason = f"These labels should score higher than the mixed ones, {mixed.tolist()}."
        raise Broken(reason, f"more than {show(low)}", show(high))


@mean.main
@each([TWO_CLUSTERS[0], clustering(2, 0, 1, 7), separated(2, 0, 3, 1)])
def test_mean_of_two_pairs(student: Student, case: Clustering) -> None:
    """For two clusters of equal size, the result is the mean of the points' scores."""
    assert student.mean_silhouette(*case) == sklearns_score_of(*case)


@mean.main
@examples([*TWO_CLUSTERS[1:], *MORE_CLUSTERS])
@given(clusterings(st.integers(2, 4), 5))
def test_mean_agrees_with_sklearn(student: Student, case: Clustering) -> None:
    """For any clusters, it equals scikit-learn's `silhouette_score`."""
    assert student.mean_silhouette(*case) == sklearns_score_of(*case)


@mean.large
@each([clustering(12, 3, 2, 0, 99), clustering(2, 206, 2, 1, 99)])
def test_mean_large(student: Student, case: Clustering) -> None:
    """The same holds with many points and many clusters."""
    assert student.mean_silhouette(*case) == sklearns_score_of(*case)


@mean.side
@each(LONE_POINTS)
def test_mean_with_lone_points(student: Student, case: Clustering) -> None:
    """A point that is alone in its cluster scores 0, and counts in the mean."""
    assert student.mean_silhouette(*case) == sklearns_score_of(*case)


@mean.side
@each(COINCIDING)
def test_mean_with_twins(student: Student, case: Clustering) -> None:
    """Points may coincide, and each still counts as a member of its cluster."""
    assert student.mean_silhouette(*case) == sklearns_score_of(*case)


@mean.side
@each(ALL_IN_ONE_PLACE)
def test_mean_at_zero_over_zero(student: Student, case: Clustering) -> None:
    """A point whose a and b are both 0 scores 0."""
    assert student.mean_silhouette(*case) == sklearns_score_of(*case)


@mean.side
@each(SKIPPED_LABELS)
def test_mean_with_skipped_labels(student: Student, case: Clustering) -> None:
    """Labels may skip numbers."""
    assert student.mean_silhouette(*case) == sklearns_score_of(*case)
