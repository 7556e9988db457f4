import math
from typing import Any

import numpy as np

from kgrade.solutions.entries import Array, right
from kgrade.solutions.reference import silhouette_point


@right("silhouette_point")
def plain_loops(points: Array, clusters: Array, index: int) -> Any:
    distances: dict[int, list[float]] = {}
    for j in range(len(points)):
        if j != index:
            distance = math.dist(points[index], points[j])
            distances.setdefault(int(clusters[j]), []).append(distance)
    if clusters[index] not in distances:
        return 0
    means = {label: sum(found) / len(found) for label, found in distances.items()}
    a = means.pop(clusters[index])
    b = min(means.values())
    if a < b:
        return 1 - a / b
    return b / a - 1 if a > b else 0


@right("silhouette_point")
def float32_with_epsilon(X: Array, labels: Array, i: int) -> Any:
    X = X.astype(np.float32)
    distances = np.sqrt((X * X).sum(axis=1) - 2 * X @ X[i] + X[i] @ X[i])
    others = labels == labels[i]
    others[i] = False
    if not others.any():
        return np.float32(0)
    a = distances[others].mean()
    b = np.min([distances[labels == c].mean() for c in np.unique(labels) if c != labels[i]])
    return (b - a) / (max(a, b) + 1e-8)


@right("silhouette_point")
def sklearn_distances(X: Array, labels: Array, i: int) -> Any:
    from sklearn.metrics import pairwise_distances

    sizes = np.bincount(labels)
    if sizes[labels[i]] == 1:
        return 0.0
    sums = np.bincount(labels, weights=pairwise_distances(X[[i]], X)[0])
    a = sums[labels[i]] / (sizes[labels[i]] - 1)
    sizes[labels[i]] = 0
    b = (sums[sizes > 0] / sizes[sizes > 0]).min()
    return 0.0 if np.isclose(max(a, b), 0) else (b - a) / max(a, b)


@right("mean_silhouette")
def running_total(data: Array, clusters: Array) -> Any:
    total = 0.0
    for i in range(len(clusters)):
        total += silhouette_point(data, clusters, i)
    return total / len(clusters)


@right("mean_silhouette")
def whole_matrix(X: Array, labels: Array) -> Any:
    from scipy.spatial.distance import cdist

    member = labels[:, None] == np.unique(labels)
    sums, sizes = cdist(X, X) @ member, member.sum(axis=0)
    companions = member @ sizes - 1
    a = sums[member] / np.maximum(companions, 1)
    b = np.where(member, np.inf, sums / sizes).min(axis=1)
    return np.where(companions > 0, (b - a) / (np.maximum(a, b) + 1e-8), 0).mean()


@right("mean_silhouette")
def own_helper_in_float32(X: Array, labels: Array) -> Any:
    return np.mean([float32_with_epsilon(X, labels, i) for i in range(len(X))], dtype=np.float32)
