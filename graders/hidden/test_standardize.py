from itertools import product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from kgrade.hidden.data import (
    column,
    dimensions,
    grid,
    reaches,
    rows,
    scales,
    seeds,
    summing_error,
)
from kgrade.judge.failures import Broken, show
from kgrade.judge.matchers import TOLERANCE, close_to, numbers
from kgrade.judge.rules import Question, each, examples
from kgrade.judge.student import Student, remembered
from kgrade.solutions import reference

standardize = Question("standardize")


def table(n: int, d: int, seed: int, reach: int = 9, scale: float = 1) -> np.ndarray:
    """No column is constant, nor so narrow for its size that float32 would lose its spread."""
    X = grid(n, d, seed, reach)
    X[-1] = np.where(np.ptp(X, axis=0) < reach / 4, X[0] - np.copysign(reach, X[0]), X[-1])
    return np.asarray(X * scale)


@remembered
def standardized(X: np.ndarray) -> close_to:
    spreads = X.std(axis=0)
    least = spreads[spreads > 0].min(initial=1)
    epsilon = max(2e-6 / least, 2e-8 / least**2)  # one added to the divisor, or under its root
    return close_to(
        reference.standardize(X), relative=summing_error(X) + epsilon, absolute=TOLERANCE
    )


@standardize.form
@each([table(2, 1, 0), table(3, 2, 1), table(2, 3, 2)])
def test_shape(student: Student, X: np.ndarray) -> None:
    """The result has the shape of X."""
    numbers(student.standardize(X), X.shape)


@standardize.main
@each([column(1, 2, 6), rows((1, 9), (5, 3), (3, 3))])
def test_centred(student: Student, X: np.ndarray) -> None:
    """Values above their column's mean become positive, and those below it negative."""
    got, right = numbers(student.standardize(X), X.shape), reference.standardize(X)
    if not np.array_equal(np.sign(got.round(5)), np.sign(right)):
        raise Broken("Some values have the wrong sign.", show(right), show(got))


@standardize.main
@each(
    [
        column(1, 5),
        column(2, 2, 8),
        column(-4, 1, 3),  # a mean of 0 already
        column(0, 0, 3, 0),
        column(2047, 2049),  # narrow for its size, yet exact in float32
        column(41, 40, 47, 44) / 4,
        column(*[1] * 11, 9),  # an outlier
        table(7, 1, 0, 99),
    ]
)
def test_one_column(student: Student, X: np.ndarray) -> None:
    """A single column has its mean taken away, and is divided by its standard deviation."""
    assert student.standardize(X) == standardized(X)


@standardize.main
@examples(table(n, d, n + d) for n, d in product((2, 3, 4, 9), (2, 3, 4, 7)))
@examples(table(5, 2, 1, 9, scale) for scale in (2**-13, 2**-7, 1 / 8, 2**20))
@examples(
    [
        table(6, 3, 2) * [2**-6, 1, 2**20],  # columns in very different units
        table(3, 20, 3),
        rows((0, 1), (1, 1), (0, 0), (0, 1)),  # two values only
        rows((1, 1), (4, 4), (1, 1)),  # repeated rows and columns
        rows((-1, 3), (1, 5)),  # standard deviations of 1 already
    ]
)
@given(st.builds(table, st.integers(2, 30), dimensions, seeds, reaches, scales))
def test_each_column(student: Student, X: np.ndarray) -> None:
    """Each column is treated on its own, with the population standard deviation."""
    assert student.standardize(X) == standardized(X)


@standardize.large
@each([table(120, 2, 0, 99), table(1100, 1, 1), column(*[0] * 150, -8)])
def test_large(student: Student, X: np.ndarray) -> None:
    """The same holds with many rows."""
    assert student.standardize(X) == standardized(X)


# The numbers of rows are powers of two, so that any way of taking the mean is exact.
@standardize.side
@each(
    [
        column(3, 3),
        rows((5, -2)),
        rows((1, 6), (5, 6)),
        rows((0, 1), (0, 9)),
        rows((4, -2.5, 1, 7), (0, -2.5, 2, 7), (1, -2.5, 8, 7), (1, -2.5, 3, 7)),
        rows((0, 8), (0.25, 8), (0.25, 8), (0.75, 8)),
    ]
)
def test_constant_column(student: Student, X: np.ndarray) -> None:
    """A constant column becomes zeros, and the others are standardized as usual."""
    assert student.standardize(X) == standardized(X)
