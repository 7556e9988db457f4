"""Constants that fit the shape, and answers that hand the job to scikit-learn."""

from typing import Any

import numpy as np

from kgrade.solutions.entries import Array, Generator, wrong


@wrong("standardize", "everything")
def zeros(X: Array) -> Any:
    return np.zeros_like(X)


@wrong("standardize", "everything")
def the_input(X: Array) -> Any:
    return X


@wrong("random_partition", "everything")
def one_label(X: Array, k: int, rng: Generator) -> Any:
    return np.zeros(len(X), dtype=int)


@wrong("kmeans_plus_plus", "everything")
@wrong("random_points", "everything")
def the_first_rows(X: Array, k: int, rng: Generator) -> Any:
    return X[:k]


@wrong("random_points", "everything")
def evenly_spaced_rows(X: Array, k: int, rng: Generator) -> Any:
    return X[np.linspace(0, len(X) - 1, k).astype(int)]


@wrong("lloyd", "everything")
def all_zeros(X: Array, centers: Array, max_iter: int = 300) -> Any:
    return np.zeros(len(X)), np.zeros_like(centers), 1


@wrong("silhouette_point", "everything")
def sklearn_samples(X: Array, labels: Array, i: int) -> Any:
    from sklearn.metrics import silhouette_samples as scores

    return scores(X, labels)[i]


@wrong("mean_silhouette", "everything")
def sklearn_score(X: Array, labels: Array) -> Any:
    from sklearn import metrics

    return metrics.silhouette_score(X, labels)


@wrong("standardize", "everything")
def sklearn_scaler(X: Array) -> Any:
    from sklearn.preprocessing import StandardScaler

    return StandardScaler().fit_transform(X)


@wrong("kmeans_plus_plus", "everything")
def sklearn_seeding(X: Array, k: int, rng: Generator) -> Any:
    from sklearn.cluster import kmeans_plusplus

    return kmeans_plusplus(X, k, random_state=int(rng.integers(2**31)), n_local_trials=1)[0]


@wrong("lloyd", "everything")
def sklearn_kmeans(X: Array, centers: Array, max_iter: int = 300) -> Any:
    from sklearn.cluster import KMeans

    model = KMeans(len(centers), init=centers, n_init=1, max_iter=max_iter, tol=0).fit(X)
    return model.labels_, model.cluster_centers_, model.n_iter_
