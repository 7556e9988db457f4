from typing import Any

import numpy as np

from kgrade.solutions.entries import Array, mistake, variant_of


@mistake("kmeans_cost")
def distances_not_squared(X: Array, labels: Array, centers: Array) -> Any:
    """The distances are not squared.

    A point twice as far from its centre should cost four times as much. `np.linalg.norm` and
    `np.sqrt` give the distance itself.
    """
    return np.linalg.norm(X - centers[labels], axis=1).sum()


@mistake("kmeans_cost")
def root_of_the_total(X: Array, labels: Array, centers: Array) -> Any:
    """The result is the square root of the cost.

    The cost is measured in squared units. Look for a root, or a norm, taken over everything.
    """
    return np.linalg.norm(X - centers[labels])


@mistake("kmeans_cost")
def mean_for_sum(X: Array, labels: Array, centers: Array) -> Any:
    """The cost is averaged.

    Every point adds its own share, so listing each point twice should double the cost.
    """
    return ((X - centers[labels]) ** 2).sum(axis=1).mean()


@variant_of(mean_for_sum)
def mean_of_all_entries(X: Array, labels: Array, centers: Array) -> Any:
    return ((X - centers[labels]) ** 2).mean()


@variant_of(mean_for_sum)
def mean_within_each_cluster(X: Array, labels: Array, centers: Array) -> Any:
    squared = ((X - centers[labels]) ** 2).sum(axis=1)
    return sum(squared[labels == j].mean() for j in np.unique(labels))


@mistake("kmeans_cost")
def summed_over_all_centres(X: Array, labels: Array, centers: Array) -> Any:
    """Every point is charged for every centre.

    A point pays for one centre only. Which argument says which?
    """
    return ((X[:, None] - centers) ** 2).sum()


@mistake("kmeans_cost")
def nearest_centre_for_label(X: Array, labels: Array, centers: Array) -> Any:
    """Each point is charged for its nearest centre.

    Before k-means has converged, a point's label need not name the centre nearest to it. The cost
    scores the labels that you are given.
    """
    return ((X[:, None] - centers) ** 2).sum(axis=2).min(axis=1).sum()


@mistake("kmeans_cost")
def centres_recomputed(X: Array, labels: Array, centers: Array) -> Any:
    """The clusters' means replace the given centres.

    Before k-means has converged, a centre need not sit at its cluster's mean. The cost scores the
    centres that you are given.
    """
    clusters = [X[labels == j] for j in np.unique(labels)]
    return sum(((members - members.mean(axis=0)) ** 2).sum() for members in clusters)


@mistake("kmeans_cost", breaks="side")
def clusters_counted_from_labels(X: Array, labels: Array, centers: Array) -> Any:
    """An unused centre hides the last cluster.

    The number of different labels is not the number of centres when a centre has no points.
    """
    return sum(((X[labels == j] - centers[j]) ** 2).sum() for j in range(len(set(labels))))
