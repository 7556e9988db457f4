"""Inputs for telling a mutant from the reference. They share nothing with the hidden tests.

Each generator gives one list of arguments within the lesson's rules. Values are continuous, so
ties and exact limits have no chance, except where a side rule is put in on purpose.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from kgrade.solutions.entries import Array, Generator


def _up_to(rng: Generator, least: int, most: int) -> int:
    """Small values are the likelier."""
    return least - 1 + int((most - least + 2) ** rng.random())


def _cloud(rng: Generator, n: int) -> Array:
    return rng.normal(rng.normal(), 1, (n, _up_to(rng, 1, 8))) * 10 ** rng.uniform(-0.5, 2)


def _optional(rng: Generator, value: Any) -> list[Any]:
    return [value] if rng.random() < 0.7 else []


def _cost(rng: Generator) -> list[Any]:
    n, k = _up_to(rng, 1, 200), _up_to(rng, 1, 12)
    both = _cloud(rng, n + k)
    return [both[:n], rng.integers(k, size=n), both[n:]]


def _clustering(rng: Generator) -> list[Any]:
    n = _up_to(rng, 3, 30)
    k = _up_to(rng, 2, min(n - 1, 8))
    labels = rng.permutation([*range(k), *rng.integers(k, size=n - k)])
    X = _cloud(rng, n)
    X += rng.choice([0, 3]) * X.std() * labels[:, None]
    if rng.random() < 0.3:
        # Whole numbers, or a sum of dot products would not find coinciding points 0 apart.
        X = rng.integers(_up_to(rng, 1, 4), size=(n, _up_to(rng, 1, 2))).astype(float)
    return [X, rng.permutation(20)[labels] if rng.random() < 0.3 else labels]


def _point(rng: Generator) -> list[Any]:
    X, labels = _clustering(rng)
    return [X, labels, int(rng.integers(len(X)))]


def _table(rng: Generator) -> list[Any]:
    X = _cloud(rng, _up_to(rng, 4, 200))
    if rng.random() < 0.3:
        X = X[: 2 ** rng.integers(3)]
        X[:, rng.integers(X.shape[1])] = rng.integers(-3, 4)
    return [X]


def _costs(rng: Generator) -> list[Any]:
    n = _up_to(rng, 1, 200)
    if rng.random() < 0.2:
        return [rng.integers(6, 14, n).astype(float), 8.0, rng.choice([0, 0.25, 0.5])]
    best, tolerance = 10 ** rng.uniform(-2, 5), _optional(rng, 10 ** rng.uniform(-3, 0.5))
    excess = rng.exponential(1, n) - rng.choice([0, 0, 0.2])
    return [best * (1 + excess * [*tolerance, 0.01][0]), best, *tolerance]


def _chances(rng: Generator) -> list[Any]:
    p = 1.0 if rng.random() < 0.05 else 10 ** rng.uniform(-3, 0)
    return [p, *_optional(rng, rng.choice([rng.random(), 1 - 10 ** rng.uniform(-4, 0)]))]


def _start(rng: Generator) -> list[Any]:
    n = int(rng.integers(3, 8))
    X = rng.normal(size=(n, rng.integers(1, 5))) * rng.choice([1, 30])
    return [X, int(rng.choice([1, 2, 2, 3, 3, n]))]


def _run(rng: Generator) -> list[Any]:
    n, k = _up_to(rng, 2, 80), _up_to(rng, 1, 6)
    both = _cloud(rng, n + k)
    return [both[:n], both[n:], *_optional(rng, _up_to(rng, 1, 30))]


def _sizes(rng: Generator) -> list[Any]:
    return [1000, 200] if rng.random() < 0.005 else [_up_to(rng, 1, 300), _up_to(rng, 1, 15)]


INPUTS: dict[str, Callable[[Generator], list[Any]]] = {
    "kmeans_cost": _cost,
    "silhouette_point": _point,
    "mean_silhouette": _clustering,
    "standardize": _table,
    "success_rate": _costs,
    "restarts_needed": _chances,
    "random_partition": _start,
    "random_points": _start,
    "kmeans_plus_plus": _start,
    "lloyd": _run,
    "prob_no_empty_cluster": _sizes,
    "prob_one_seed_per_group": lambda rng: [_up_to(rng, 1, 15), _up_to(rng, 1, 200)],
}

# For each random function, one draw as an outcome, without what the rules leave free.
OUTCOMES: dict[str, Callable[[Array], Array]] = {
    "random_partition": lambda labels: labels,
    "random_points": lambda centers: np.sort(centers.sum(axis=-1)),
    "kmeans_plus_plus": lambda centers: centers.sum(axis=-1),
}
