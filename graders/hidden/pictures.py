"""Pictures of counterexamples, where the points fit in a plane."""

import numpy as np

from kgrade.results.record import Scatter, Segment
from kgrade.solutions import reference

MOST_POINTS = 60


def _drawable(X: np.ndarray) -> bool:
    return len(X) <= MOST_POINTS and X.shape[1] <= 2


def _plane(X: np.ndarray) -> list[tuple[float, float]]:
    return [(row[0], row[1] if len(row) > 1 else 0.0) for row in X.tolist()]


def cost(X: np.ndarray, labels: np.ndarray, centers: np.ndarray) -> Scatter | None:
    if not _drawable(X):
        return None
    points, crosses = _plane(X), _plane(centers)
    segments = [
        Segment(point, crosses[label], "from a point to its own centre")
        for point, label in zip(points, labels, strict=True)
    ]
    caption = "Each point is tied to the centre that its label names."
    return Scatter(caption, points, labels.tolist(), None, crosses, segments)


def silhouette(X: np.ndarray, labels: np.ndarray, i: int) -> Scatter | None:
    if not _drawable(X):
        return None
    points, distances = _plane(X), np.linalg.norm(X - X[i], axis=1)
    others = sorted(set(labels.tolist()) - {labels[i]})
    neighbour = min(others, key=lambda label: float(distances[labels == label].mean()))
    companions = (labels == labels[i]) & (np.arange(len(X)) != i)
    segments = [
        Segment(
            points[i], points[j], f"{name} = {distances[members].mean():.3g}, the mean of these"
        )
        for name, members in (("a", companions), ("b", labels == neighbour))
        for j in np.flatnonzero(members)
    ]
    caption = f"Point {i}, with its distances to its own cluster (a) and to the nearest other (b)."
    return Scatter(caption, points, labels.tolist(), i, [], segments)


def clusters(X: np.ndarray, labels: np.ndarray) -> Scatter | None:
    return Scatter("The clusters.", _plane(X), labels.tolist()) if _drawable(X) else None


def lloyd(X: np.ndarray, start: np.ndarray, *max_iter: int) -> Scatter | None:
    if not _drawable(X):
        return None
    labels, centers, _ = reference.lloyd(X, start, *max_iter)
    moves = [
        Segment(old, new, "from a centre's start to its end")
        for old, new in zip(_plane(start), _plane(centers), strict=True)
        if old != new
    ]
    caption = "Where the labels and the centres should end."
    return Scatter(caption, _plane(X), labels.tolist(), None, _plane(centers), moves)
