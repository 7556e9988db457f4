from typing import Any

import numpy as np

from kgrade.solutions.entries import Array, Generator, right
from kgrade.solutions.reference import random_points


@right("random_partition")
def one_draw_per_row(data: Array, clusters: int, generator: Generator) -> Any:
    return [int(generator.integers(0, clusters)) for _ in data]


@right("random_partition")
def floors_held_as_floats(X: Array, k: int, rng: Generator) -> Any:
    return np.floor(rng.random(X.shape[0]) * k)


@right("random_partition")
def shuffled_multinomial(X: Array, k: int, rng: Generator) -> Any:
    sizes = rng.multinomial(len(X), np.ones(k) / k)
    return rng.permutation(np.repeat(np.arange(k), sizes))


@right("random_points")
def head_of_a_permutation(X: Array, k: int, rng: Generator) -> Any:
    return rng.permutation(X)[:k].astype(np.float32)


@right("random_points")
def redrawn_and_sorted(data: Array, count: int, generator: Generator) -> Any:
    rows: set[int] = set()
    while len(rows) < count:
        rows.add(int(generator.integers(len(data))))
    return [data[i].tolist() for i in sorted(rows)]


@right("random_points")
def python_generator_seeded_from_rng(X: Array, k: int, rng: Generator) -> Any:
    import random

    return np.array(random.Random(int(rng.integers(2**32))).sample(list(X), k))


@right("kmeans_plus_plus")
def plain_loops(data: Array, count: int, generator: Generator) -> Any:
    rows = data.tolist()
    centers = [rows[generator.integers(len(rows))]]
    for _ in range(count - 1):
        weights = [
            min(sum((x - y) ** 2 for x, y in zip(row, c, strict=True)) for c in centers)
            for row in rows
        ]
        target = generator.random() * sum(weights)
        for row, weight in zip(rows, weights, strict=True):
            target -= weight
            if target < 0:
                centers.append(row)
                break
    return centers


@right("kmeans_plus_plus")
def cumulative_sums_in_float32(X: Array, k: int, rng: Generator) -> Any:
    X = X.astype(np.float32)
    centers = X[[rng.choice(len(X))]]
    while len(centers) < k:
        squared = (X**2).sum(axis=1)[:, None] - 2 * X @ centers.T + (centers**2).sum(axis=1)
        totals = np.cumsum(squared.min(axis=1))
        centers = np.vstack([centers, X[np.searchsorted(totals, rng.uniform(0, totals[-1]))]])
    return centers


@right("kmeans_plus_plus")
def scipy_distances(X: Array, k: int, rng: Generator) -> Any:
    from scipy.spatial.distance import cdist

    centers = [random_points(X, 1, rng)[0]]
    for _ in range(1, k):
        weights = cdist(X, centers).min(axis=1) ** 2
        centers.append(X[rng.multinomial(1, weights / (weights.sum() + 1e-8)).argmax()])
    return centers
