import math
from typing import Any

import numpy as np

from kgrade.solutions.entries import Array, right


@right("lloyd")
def plain_lists(data: Array, start: Array, rounds: int = 300) -> Any:
    rows, means = data.tolist(), start.tolist()

    def assign() -> list[int]:
        return [min(range(len(means)), key=lambda j: math.dist(row, means[j])) for row in rows]

    labels, done = assign(), 0
    while True:
        for j in set(labels):
            members = [row for row, label in zip(rows, labels, strict=True) if label == j]
            means[j] = [sum(column) / len(members) for column in zip(*members, strict=True)]
        done += 1
        before, labels = labels, assign()
        if labels == before or done >= rounds:
            return [labels, means, done]


@right("lloyd")
def dot_products_in_float32(X: Array, centers: Array, max_iter: int = 300) -> Any:
    X, centers = X.astype(np.float32), centers.astype(np.float32)

    def assign(centers: Array) -> Any:
        squared = (X**2).sum(axis=1)[:, None] - 2 * X @ centers.T + (centers**2).sum(axis=1)
        return squared.argmin(axis=1)

    labels = assign(centers)
    for done in range(max_iter):
        member = np.eye(len(centers), dtype=np.float32)[labels]
        sizes = member.sum(axis=0)[:, None]
        centers = np.where(sizes > 0, member.T @ X / (sizes + 1e-8), centers)
        before, labels = labels, assign(centers)
        if np.array_equal(before, labels):
            return labels.astype(float), centers, float(done + 1)
    return labels.astype(float), centers, float(max_iter)


@right("lloyd")
def until_the_centres_would_stay(X: Array, centers: Array, max_iter: int = 300) -> Any:
    from scipy.spatial.distance import cdist

    n_iter = 0
    while True:
        labels = cdist(X, centers).argmin(axis=1)
        moved = [X[labels == j].mean(axis=0) if j in labels else c for j, c in enumerate(centers)]
        if n_iter == max_iter or (n_iter and np.allclose(moved, centers)):
            return labels, centers, n_iter
        centers, n_iter = np.array(moved), n_iter + 1


@right("lloyd")
def one_distance_at_a_time(X: Array, centers: Array, max_iter: int = 300) -> Any:
    """About the slowest way that students take, so it shows how much room the limits leave."""
    centers, labels = centers.copy(), None
    for n_iter in range(max_iter + 1):
        new = np.array([np.argmin([np.sqrt(np.sum((x - c) ** 2)) for c in centers]) for x in X])
        if n_iter == max_iter or new.tolist() == labels:
            return new, centers, n_iter
        labels = new.tolist()
        for j in set(labels):
            centers[j] = X[new == j].mean(axis=0)
