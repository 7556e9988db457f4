"""Answers that are right on most inputs. Each shows that some hidden test is needed."""

import math
from typing import Any

import numpy as np

from kgrade.solutions.entries import Array, Generator, wrong
from kgrade.solutions.reference import kmeans_cost as right_cost
from kgrade.solutions.reference import kmeans_plus_plus as right_seeding
from kgrade.solutions.reference import lloyd as right_lloyd
from kgrade.solutions.reference import prob_no_empty_cluster as right_chance
from kgrade.solutions.reference import silhouette_point
from kgrade.solutions.reference import silhouette_point as right_score
from kgrade.solutions.reference import standardize as right_standardize


@wrong("kmeans_cost")
def two_columns_only(X: Array, labels: Array, centers: Array) -> Any:
    return right_cost(X[:, :2], labels, centers[:, :2])


@wrong("kmeans_cost")
def cost_rounded(X: Array, labels: Array, centers: Array) -> Any:
    return round(right_cost(X, labels, centers), 4)


@wrong("kmeans_cost")
def labels_in_one_byte(X: Array, labels: Array, centers: Array) -> Any:
    return right_cost(X, labels.astype(np.uint8), centers)


@wrong("silhouette_point")
def score_rounded(X: Array, labels: Array, i: int) -> Any:
    return round(right_score(X, labels, i), 4)


@wrong("silhouette_point")
def first_rows_only(X: Array, labels: Array, i: int) -> Any:
    return right_score(X[: max(500, i + 1)], labels[: max(500, i + 1)], i)


@wrong("silhouette_point", "side")
def labels_as_positions(X: Array, labels: Array, i: int) -> Any:
    return right_score(X, np.arange(len(set(labels)))[labels], i)


@wrong("mean_silhouette")
def first_hundred_scores(X: Array, labels: Array) -> Any:
    return np.mean([silhouette_point(X, labels, i) for i in range(min(len(X), 100))])


@wrong("mean_silhouette", "side")
def label_numbers_as_positions(X: Array, labels: Array) -> Any:
    return np.mean([labels_as_positions(X, labels, i) for i in range(len(X))])


@wrong("mean_silhouette", "side")
def lone_points_left_out(X: Array, labels: Array) -> Any:
    counted = np.flatnonzero(np.bincount(labels)[labels] > 1).tolist()
    return np.mean([silhouette_point(X, labels, i) for i in counted])


@wrong("standardize")
def outliers_clipped(X: Array) -> Any:
    return np.clip(right_standardize(X), -5, 5)


@wrong("standardize")
def narrow_columns_taken_for_constant(X: Array) -> Any:
    return right_standardize(X) * (X.std(axis=0) > 1e-3)


@wrong("standardize")
def moments_from_a_sample(X: Array) -> Any:
    return (X - X[:1000].mean(axis=0)) / (X[:1000].std(axis=0) + 1e-12)


@wrong("success_rate")
def first_hundred_runs(costs: Array, best: float, tolerance: float = 0.01) -> Any:
    return np.mean(costs[:100] <= (1 + tolerance) * best)


@wrong("success_rate")
def another_default(costs: Array, best: float, tolerance: float = 0.0101) -> Any:
    return np.mean(costs <= (1 + tolerance) * best)


@wrong("restarts_needed")
def search_gives_up(p: float, confidence: float = 0.99) -> Any:
    return next((r for r in range(1, 10_000) if 1 - (1 - p) ** r >= confidence), 10_000)


@wrong("random_partition")
def long_runs_repeat(X: Array, k: int, rng: Generator) -> Any:
    return np.resize(rng.integers(k, size=min(len(X), 256)), len(X))


@wrong("random_partition")
def drawn_again_until_none_is_empty(X: Array, k: int, rng: Generator) -> Any:
    labels = rng.integers(k, size=len(X))
    while len(X) > k > len(set(labels)):
        labels = rng.integers(k, size=len(X))
    return labels


@wrong("random_points")
def among_the_first_rows(X: Array, k: int, rng: Generator) -> Any:
    return rng.permutation(X[:500])[:k]


@wrong("random_points")
def consecutive_rows(X: Array, k: int, rng: Generator) -> Any:
    return np.roll(X, rng.integers(len(X)), axis=0)[:k]


@wrong("kmeans_plus_plus")
def seeded_from_a_sample(X: Array, k: int, rng: Generator) -> Any:
    return right_seeding(X[:500], k, rng)


@wrong("kmeans_plus_plus")
def nearest_starts_at_9999(X: Array, k: int, rng: Generator) -> Any:
    chosen = [int(rng.integers(len(X)))]
    while len(chosen) < k:
        weights = ((X[:, None] - X[chosen]) ** 2).sum(axis=2).min(axis=1, initial=9999)
        chosen.append(rng.choice(len(X), p=weights / weights.sum()))
    return X[chosen]


@wrong("kmeans_plus_plus")
def order_lost(X: Array, k: int, rng: Generator) -> Any:
    return rng.permutation(right_seeding(X, k, rng))


@wrong("kmeans_plus_plus")
def best_of_two_candidates(X: Array, k: int, rng: Generator) -> Any:
    squared = ((X[:, None] - X) ** 2).sum(axis=2) if len(X) < 200 else (X - X.T) ** 2
    chosen = [rng.integers(len(X))]
    while len(chosen) < k:
        weights = squared[chosen].min(axis=0)
        pair = rng.choice(len(X), size=2, p=weights / weights.sum())
        chosen.append(pair[np.minimum(squared[pair], weights).sum(axis=1).argmin()])
    return X[chosen]


@wrong("lloyd")
def no_cap_by_default(X: Array, centers: Array, max_iter: int = 1000) -> Any:
    return right_lloyd(X, centers, max_iter)


@wrong("lloyd")
def first_ten_centres_only(X: Array, centers: Array, max_iter: int = 300) -> Any:
    labels, moved, n_iter = right_lloyd(X, centers[:10], max_iter)
    return labels, np.vstack([moved, centers[10:]]), n_iter


@wrong("lloyd")
def centres_rounded(X: Array, centers: Array, max_iter: int = 300) -> Any:
    labels, centers, n_iter = right_lloyd(X, centers, max_iter)
    return labels, centers.round(6), n_iter


@wrong("prob_no_empty_cluster")
def approximated_when_large(n: int, k: int) -> Any:
    return right_chance(n, k) if k < 100 else math.exp(-k * math.exp(-n / k))


@wrong("prob_one_seed_per_group")
def products_overflow(groups: int, size: int) -> Any:
    steps = np.arange(groups)
    return np.prod((groups - steps) * size) / np.prod(groups * size - steps)
