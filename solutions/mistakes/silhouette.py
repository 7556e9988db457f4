"""Mistakes in one point's silhouette. `mean_silhouette` can make each in code of its own."""

from dataclasses import replace
from typing import Any

import numpy as np

from kgrade.solutions.entries import MISTAKES, Array, Function, mistake, variant_of
from kgrade.solutions.reference import silhouette_point


def distances_from(X: Array, i: int) -> Any:
    return np.linalg.norm(X - X[i], axis=1)


def inside(distances: Array, labels: Array, i: int) -> Any:
    return distances[labels == labels[i]].sum() / ((labels == labels[i]).sum() - 1)


def outside(distances: Array, labels: Array, i: int) -> Any:
    return [distances[labels == c].mean() for c in np.unique(labels) if c != labels[i]]


def score(a: float, b: float, labels: Array, i: int) -> Any:
    if (labels == labels[i]).sum() == 1 or max(a, b) == 0:
        return 0.0
    return (b - a) / max(a, b)


@mistake("silhouette_point")
def point_counts_itself(X: Array, labels: Array, i: int) -> Any:
    """The point is counted among its own companions.

    a(i) is a mean over the other members of the cluster. The point's distance to itself adds
    nothing to the sum, so look at what you divide by.
    """
    distances = distances_from(X, i)
    a = distances[labels == labels[i]].mean()
    return score(a, min(outside(distances, labels, i)), labels, i)


@mistake("silhouette_point")
def neighbour_by_centroid(X: Array, labels: Array, i: int) -> Any:
    """The neighbouring cluster is judged by its centroid.

    A wide cluster can have its centroid close to the point and every member far from it. The
    silhouette uses distances between points only.
    """
    distances = distances_from(X, i)
    others = [c for c in np.unique(labels) if c != labels[i]]
    neighbour = min(others, key=lambda c: float(np.linalg.norm(X[labels == c].mean(axis=0) - X[i])))
    return score(inside(distances, labels, i), distances[labels == neighbour].mean(), labels, i)


@variant_of(neighbour_by_centroid)
def distance_to_the_centroid(X: Array, labels: Array, i: int) -> Any:
    centroids = [X[labels == c].mean(axis=0) for c in np.unique(labels) if c != labels[i]]
    b = np.linalg.norm(centroids - X[i], axis=1).min()
    return score(inside(distances_from(X, i), labels, i), b, labels, i)


@mistake("silhouette_point")
def other_clusters_pooled(X: Array, labels: Array, i: int) -> Any:
    """All the other clusters are pooled into one.

    b(i) asks how well the point would fit its second-best cluster. A third cluster, far away,
    should not change it.
    """
    distances = distances_from(X, i)
    return score(inside(distances, labels, i), distances[labels != labels[i]].mean(), labels, i)


@mistake("silhouette_point")
def nearest_outside_point(X: Array, labels: Array, i: int) -> Any:
    """b(i) is the distance to a single point.

    Each other cluster is judged by all of its members. Check the order in which you take the mean
    and the minimum.
    """
    distances = distances_from(X, i)
    return score(inside(distances, labels, i), distances[labels != labels[i]].min(), labels, i)


@mistake("silhouette_point")
def farthest_cluster(X: Array, labels: Array, i: int) -> Any:
    """b(i) comes from the farthest cluster.

    The rival that matters is the cluster that the point could most easily have joined.
    """
    distances = distances_from(X, i)
    return score(inside(distances, labels, i), max(outside(distances, labels, i)), labels, i)


@mistake("silhouette_point")
def squared_distances(X: Array, labels: Array, i: int) -> Any:
    """The distances are squared.

    The cost uses squared distances, but the silhouette averages ordinary ones.
    """
    squared = distances_from(X, i) ** 2
    return score(inside(squared, labels, i), min(outside(squared, labels, i)), labels, i)


@mistake("silhouette_point")
def sign_flipped(X: Array, labels: Array, i: int) -> Any:
    """The sign is flipped.

    A point close to its own cluster and far from the next should score near +1. Which of a and b
    is the larger one there?
    """
    distances = distances_from(X, i)
    return score(min(outside(distances, labels, i)), inside(distances, labels, i), labels, i)


@mistake("silhouette_point", breaks="side")
def lone_point_scores_one(X: Array, labels: Array, i: int) -> Any:
    """A point alone in its cluster scores 1.

    Taking a(i) as 0 gives it a perfect score, so that splitting off single points would always
    pay. A lone point needs a rule of its own for the score, not for a(i).
    """
    if (labels == labels[i]).sum() == 1:
        return 1.0
    distances = distances_from(X, i)
    return score(inside(distances, labels, i), min(outside(distances, labels, i)), labels, i)


@mistake("silhouette_point", breaks="side")
def lone_point_is_nan(X: Array, labels: Array, i: int) -> Any:
    """A point alone in its cluster has no score.

    With no companions, a(i) is a mean of nothing, which is 0/0. Deal with that case before you
    take the mean.
    """
    distances = distances_from(X, i)
    a, b = inside(distances, labels, i), min(outside(distances, labels, i))
    return 0.0 if a == b else (b - a) / max(a, b)


@mistake("silhouette_point", breaks="side")
def twins_left_out(X: Array, labels: Array, i: int) -> Any:
    """A companion at the same place as the point is left out.

    Leave the point out by its index. A distance of 0 may belong to another point.
    """
    distances = distances_from(X, i)
    apart = distances[(labels == labels[i]) & (distances > 0)]
    a = apart.mean() if len(apart) else 0.0
    return score(a, min(outside(distances, labels, i)), labels, i)


@mistake("silhouette_point", breaks="side")
def zero_over_zero(X: Array, labels: Array, i: int) -> Any:
    """The score is 0/0 when a and b are both 0.

    When points coincide, the divisor can be 0. Deal with that case before you divide.
    """
    if (labels == labels[i]).sum() == 1:
        return 0.0
    distances = distances_from(X, i)
    a, b = inside(distances, labels, i), min(outside(distances, labels, i))
    return (b - a) / max(a, b)


def averaged(point_score: Function) -> Function:
    def mean(X: Array, labels: Array) -> Any:
        return np.mean([point_score(X, labels, i) for i in range(len(X))])

    return mean


MISTAKES["mean_silhouette"] += [
    replace(entry, function=averaged(entry.function))
    for entry in MISTAKES["silhouette_point"]
    if not entry.seen_directly
]


@mistake("mean_silhouette")
def mean_of_cluster_means(X: Array, labels: Array) -> Any:
    """Each cluster counts equally, whatever its size.

    Every point has one vote, so a large cluster weighs more than a small one.
    """
    scores = np.array([silhouette_point(X, labels, i) for i in range(len(X))])
    return np.mean([scores[labels == c].mean() for c in np.unique(labels)])


@mistake("mean_silhouette")
def sum_for_mean(X: Array, labels: Array) -> Any:
    """The scores are added up but not averaged.

    Like each point's score, the result lies between -1 and 1, however many points there are.
    """
    return sum(silhouette_point(X, labels, i) for i in range(len(X)))
