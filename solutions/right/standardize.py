import math
from typing import Any

import numpy as np

from kgrade.solutions.entries import Array, right


@right("standardize")
def plain_lists(table: Array) -> Any:
    columns = []
    for column in table.T.tolist():
        mean = sum(x / len(column) for x in column)
        spread = math.sqrt(sum((x - mean) ** 2 for x in column) / len(column))
        columns.append([(x - mean) / spread if spread else 0 for x in column])
    return [list(row) for row in zip(*columns, strict=True)]


@right("standardize")
def float32_with_epsilon(X: Array) -> Any:
    X = X.astype(np.float32)
    return (X - X.mean(axis=0)) / (X.std(axis=0) + 1e-8)


@right("standardize")
def epsilon_under_the_root(X: Array) -> Any:
    mean = X.mean(axis=0)
    return (X - mean) / np.sqrt((X**2).mean(axis=0) - mean**2 + 1e-8)


@right("standardize")
def column_by_column(X: Array) -> Any:
    Z = np.zeros_like(X)
    for j in range(X.shape[1]):
        if not np.allclose(X[:, j], X[0, j]):
            Z[:, j] = (X[:, j] - np.mean(X[:, j])) / np.std(X[:, j])
    return Z
