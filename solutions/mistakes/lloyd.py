from typing import Any

import numpy as np

from kgrade.solutions.entries import Array, Function, mistake
from kgrade.solutions.reference import lloyd as right_lloyd


def nearest(X: Array, centers: Array) -> Any:
    return ((X[:, None] - centers) ** 2).sum(axis=2).argmin(axis=1)


def iterate(X: Array, centers: Array, max_iter: int, centre_of: Function) -> Any:
    labels, n_iter = nearest(X, centers), 0
    while n_iter < max_iter:
        n_iter += 1
        centers = np.array([centre_of(X[labels == j]) for j in range(len(centers))])
        previous, labels = labels, nearest(X, centers)
        if (labels == previous).all():
            break
    return labels, centers, n_iter


def same_centres(got: Any, expected: Array) -> bool:
    return np.allclose(got, expected, rtol=0, atol=1e-4 * abs(expected).max())


@mistake("lloyd", breaks="side")
def empty_cluster_is_nan(X: Array, centers: Array, max_iter: int = 300) -> Any:
    """An empty cluster's centre becomes NaN.

    The mean of no points is 0/0, and the NaN then spoils every distance to it. Check that a cluster
    has members before you move its centre.
    """
    return iterate(X, centers, max_iter, lambda members: members.sum(axis=0) / len(members))


@mistake("lloyd", breaks="side")
def empty_cluster_at_origin(X: Array, centers: Array, max_iter: int = 300) -> Any:
    """An empty cluster's centre jumps to the origin.

    The origin means nothing to the data. If the new centres start as zeros, what is left in the row
    of a cluster with no members?
    """
    return iterate(X, centers, max_iter, lambda members: members.sum(axis=0) / max(len(members), 1))


def is_on_the_way(arguments: list[Any], result: Any) -> bool:
    X, start = arguments[:2]
    labels, centers, n_iter = result
    if not 1 <= n_iter <= right_lloyd(*arguments)[2]:
        return False
    labels_then, centers_then, _ = right_lloyd(X, start, n_iter)
    return np.array_equal(labels, labels_then) and same_centres(centers, centers_then)


@mistake("lloyd", signature=is_on_the_way)
def stops_early(X: Array, centers: Array, max_iter: int = 300) -> Any:
    """The iteration stops while labels are still changing.

    Your rounds are right, but there are too few. A single changed label calls for another, however
    little the centres moved. Check what you compare, and that nothing but `max_iter`, 300 by
    default, limits the rounds.
    """
    return right_lloyd(X, centers, min(max_iter, 2))


@mistake("lloyd")
def cap_ignored(X: Array, centers: Array, max_iter: int = 300) -> Any:
    """`max_iter` is ignored.

    There are two reasons to stop, and the one that comes first wins.
    """
    return right_lloyd(X, centers, 10**6)


def are_unmoved(arguments: list[Any], result: Any) -> bool:
    return same_centres(result[1], arguments[1])


@mistake("lloyd", signature=are_unmoved)
def centres_never_move(X: Array, centers: Array, max_iter: int = 300) -> Any:
    """The centres come back where they started.

    Follow the means that you compute: are they stored, used for the next labels, and returned?
    """
    return nearest(X, centers), centers, 1


def is_miscounted(arguments: list[Any], result: Any) -> bool | None:
    _, centers, n_iter = right_lloyd(*arguments)
    if not same_centres(result[1], centers):
        return False
    return None if result[2] == n_iter else bool(abs(result[2] - n_iter) == 1)


@mistake("lloyd", signature=is_miscounted)
def rounds_miscounted(X: Array, centers: Array, max_iter: int = 300) -> Any:
    """The count of rounds is off by one.

    A round moves the centres and then relabels. The first labelling is not a round, and the round
    in which no label changes is the last. Trace a start that is settled after one.
    """
    labels, centers, n_iter = right_lloyd(X, centers, max_iter)
    return labels, centers, n_iter - 1


@mistake("lloyd")
def labels_out_of_date(X: Array, centers: Array, max_iter: int = 300) -> Any:
    """At `max_iter`, the labels belong to the centres of the round before.

    A round ends by relabelling, so the labels that you return always fit the centres that you
    return.
    """
    _, moved, n_iter = right_lloyd(X, centers, max_iter)
    before = right_lloyd(X, centers, n_iter - 1)[1] if n_iter > 1 else centers
    return nearest(X, before), moved, n_iter
