"""Right helpers, for judging an answer whose own helper is faulty.

They run in the judge on arguments that the student chose, so each checks and bounds them first.
Raising is how a stand-in refuses.
"""

import operator
from typing import Any

import numpy as np

from kgrade.judge.matchers import as_array
from kgrade.sandbox.inside.wire import Rng
from kgrade.solutions import reference

MOST_NUMBERS = 20_000
MOST_CLUSTERS = 100


def _array(value: Any, ndim: int) -> np.ndarray:
    array = as_array(value)
    if array is None or array.ndim != ndim or not 0 < array.size <= MOST_NUMBERS:
        raise ValueError("not an array of a usable size")
    return array


def _labels(value: Any, X: np.ndarray) -> np.ndarray:
    return _array(value, 1).astype(int).reshape(len(X))


def kmeans_cost(X: Any, labels: Any, centers: Any) -> float:
    X = _array(X, 2)
    return reference.kmeans_cost(X, _labels(labels, X), _array(centers, 2).reshape(-1, X.shape[1]))


def silhouette_point(X: Any, labels: Any, i: Any) -> float:
    X = _array(X, 2)
    labels = _labels(labels, X)
    if len(set(labels.tolist())) > MOST_CLUSTERS:
        raise ValueError("too many clusters")
    return reference.silhouette_point(X, labels, operator.index(i))


def standardize(X: Any) -> np.ndarray:
    return reference.standardize(_array(X, 2))


def success_rate(costs: Any, best: Any, tolerance: Any = 0.01) -> float:
    return reference.success_rate(_array(costs, 1), float(best), float(tolerance))


def restarts_needed(p: Any, confidence: Any = 0.99) -> int:
    return reference.restarts_needed(float(p), float(confidence))


def random_points(X: Any, k: Any, rng: Rng) -> np.ndarray:
    return reference.random_points(_array(X, 2), operator.index(k), np.random.default_rng(rng.seed))
