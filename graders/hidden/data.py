"""Builders of test data.

Hypothesis draws only a few small numbers, and these turn them into arrays: that keeps drawing and
shrinking cheap. Coordinates are whole numbers within ±99, times a power of two, so float32 holds
them and their dot products exactly.
"""

import numpy as np
from hypothesis import strategies as st

seeds = st.integers(0, 99)
reaches = st.sampled_from([9, 3, 99])
scales = st.sampled_from([1, 1 / 4, 2**-10, 2**14])
dimensions = st.integers(1, 4)


def grid(n: int, d: int, seed: int, reach: int = 9) -> np.ndarray:
    """n rows of whole numbers within ±reach. A smaller n gives the first of the same rows."""
    return np.random.default_rng(seed).integers(-reach, reach + 1, (n, d)).astype(float)


def distinct(n: int, d: int, seed: int, reach: int = 9) -> np.ndarray:
    """Like `grid`, with no two rows equal. The reach grows if it has to."""
    while (2 * reach + 1) ** d < 2 * n:
        reach += 1
    rows = list(dict.fromkeys(map(tuple, grid(4 * n + 20, d, seed, reach).tolist())))
    return np.array(rows[:n])


def labelling(n: int, k: int, seed: int, least: int = 1) -> np.ndarray:
    """Shuffled labels for k clusters of unequal sizes, each with at least `least` members."""
    rng = np.random.default_rng([seed, n, k])
    sizes = least + rng.multinomial(n - least * k, rng.dirichlet(np.ones(k)))
    return rng.permutation(np.repeat(np.arange(k), sizes))


def column(*values: float) -> np.ndarray:
    return np.array(values, dtype=float)[:, None]


def rows(*values: tuple[float, ...]) -> np.ndarray:
    return np.array(values, dtype=float)


def summing_error(X: np.ndarray) -> float:
    """The relative error that float32 may make in adding up the rows one by one."""
    return 1e-7 * len(X)
