from typing import Any

import numpy as np

from kgrade.solutions.entries import Array, right


@right("kmeans_cost")
def plain_loops(points: Array, assignment: Array, means: Array) -> Any:
    total = 0
    for row, label in zip(points.tolist(), assignment.tolist(), strict=True):
        for x, c in zip(row, means[label].tolist(), strict=True):
            total += (x - c) ** 2
    return total


@right("kmeans_cost")
def cluster_by_cluster(X: Array, labels: Array, centers: Array) -> Any:
    print("clusters:", len(centers))
    return sum(np.linalg.norm(X[labels == j] - c) ** 2 for j, c in enumerate(centers))


@right("kmeans_cost")
def dot_products_in_float32(X: Array, labels: Array, centers: Array) -> Any:
    X, own = X.astype(np.float32), centers[labels].astype(np.float32)
    return (X * X).sum() - 2 * (X * own).sum() + (own * own).sum()


@right("kmeans_cost")
def scipy_distances(X: Array, labels: Array, centers: Array) -> Any:
    from scipy.spatial.distance import cdist

    return cdist(X, centers, "sqeuclidean")[np.arange(len(X)), labels].sum()
