"""The reference answers. Each function's source is also a notebook cell and a worked solution."""

import math

import numpy as np


def kmeans_cost(X: np.ndarray, labels: np.ndarray, centers: np.ndarray) -> float:
    offsets = X - centers[labels]
    return float((offsets**2).sum())


def silhouette_point(X: np.ndarray, labels: np.ndarray, i: int) -> float:
    distances = np.sqrt(((X - X[i]) ** 2).sum(axis=1))
    own = labels == labels[i]
    companions = own.sum() - 1
    if companions == 0:
        return 0.0
    a = distances[own].sum() / companions  # i adds 0 to the sum
    b = min(distances[labels == other].mean() for other in set(labels[~own].tolist()))
    if max(a, b) == 0:
        return 0.0
    return float((b - a) / max(a, b))


def mean_silhouette(X: np.ndarray, labels: np.ndarray) -> float:
    return float(np.mean([silhouette_point(X, labels, i) for i in range(len(X))]))


def standardize(X: np.ndarray) -> np.ndarray:
    spread = X.std(axis=0)
    spread[spread == 0] = 1.0  # a constant column is all zeros once it is centred
    return np.asarray((X - X.mean(axis=0)) / spread)


def success_rate(costs: np.ndarray, best: float, tolerance: float = 0.01) -> float:
    return float(np.mean(costs <= (1 + tolerance) * best))


def restarts_needed(p: float, confidence: float = 0.99) -> int:
    if p == 1:
        return 1
    return max(1, math.ceil(math.log(1 - confidence) / math.log(1 - p)))


def random_partition(X: np.ndarray, k: int, rng: np.random.Generator) -> np.ndarray:
    return rng.integers(k, size=len(X))


def random_points(X: np.ndarray, k: int, rng: np.random.Generator) -> np.ndarray:
    return X[rng.choice(len(X), size=k, replace=False)]


def kmeans_plus_plus(X: np.ndarray, k: int, rng: np.random.Generator) -> np.ndarray:
    chosen = [int(rng.integers(len(X)))]
    nearest = np.full(len(X), np.inf)  # each row's squared distance to its nearest centre
    while len(chosen) < k:
        nearest = np.minimum(nearest, ((X - X[chosen[-1]]) ** 2).sum(axis=1))
        chosen.append(rng.choice(len(X), p=nearest / nearest.sum()))
    return X[chosen]


def lloyd(
    X: np.ndarray, centers: np.ndarray, max_iter: int = 300
) -> tuple[np.ndarray, np.ndarray, int]:
    def nearest(centers: np.ndarray) -> np.ndarray:
        squared = ((X[:, None, :] - centers[None, :, :]) ** 2).sum(axis=2)
        return np.asarray(squared.argmin(axis=1))

    centers = np.array(centers, dtype=float)  # a copy, so that the caller's stay where they are
    labels = nearest(centers)
    n_iter = 0
    while n_iter < max_iter:
        n_iter += 1
        for j in range(len(centers)):
            members = X[labels == j]
            if len(members) > 0:
                centers[j] = members.mean(axis=0)
        previous, labels = labels, nearest(centers)
        if (labels == previous).all():
            break
    return labels, centers, n_iter


def prob_no_empty_cluster(n: int, k: int) -> float:
    # Python's integers are exact, so the alternating terms cancel without error.
    onto = sum((-1) ** j * math.comb(k, j) * (k - j) ** n for j in range(k + 1))
    return float(onto / k**n)


def prob_one_seed_per_group(groups: int, size: int) -> float:
    return float(size**groups / math.comb(groups * size, groups))
