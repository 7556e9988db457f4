from typing import Any

import numpy as np

from kgrade.solutions.entries import Array, mistake, variant_of


def divided(values: Array, spread: Any) -> Any:
    return values / np.where(spread == 0, 1, spread)


@mistake("standardize")
def axis_missing(X: Array) -> Any:
    """One mean or one spread serves every column.

    Without `axis`, `mean` and `std` boil the whole table down to a single number. Each column has
    its own units, so it needs its own of both.
    """
    return divided(X - X.mean(), X.std())


@variant_of(axis_missing)
def axis_missing_on_the_mean(X: Array) -> Any:
    return divided(X - X.mean(), X.std(axis=0))


@variant_of(axis_missing)
def axis_missing_on_the_spread(X: Array) -> Any:
    return divided(X - X.mean(axis=0), X.std())


@variant_of(axis_missing)
def axis_missing_after_centring(X: Array) -> Any:
    centred = X - X.mean(axis=0)
    return divided(centred, centred.std())


@mistake("standardize")
def sample_deviation(X: Array) -> Any:
    """The spread is the sample standard deviation.

    Dividing by n - 1 (`ddof=1`, the default in pandas) estimates the spread of a larger
    population. Here the rows are the whole population.
    """
    return divided(X - X.mean(axis=0), X.std(axis=0, ddof=min(1, len(X) - 1)))


@mistake("standardize")
def variance_for_deviation(X: Array) -> Any:
    """The columns are divided by their variance.

    The variance is in squared units, so your result still changes with the units. The divisor has
    to be in the column's own.
    """
    return divided(X - X.mean(axis=0), X.var(axis=0))


@mistake("standardize")
def by_row(X: Array) -> Any:
    """The rows are standardized, not the columns.

    A row is one point and mixes units. `axis` names the direction that is averaged away.
    """
    return (X - X.mean(axis=1, keepdims=True)) / X.std(axis=1, keepdims=True)


@mistake("standardize")
def min_max_scaling(X: Array) -> Any:
    """The columns are squeezed between 0 and 1.

    That is min-max scaling, which only the two most extreme values decide. A standardized column
    has mean 0 and standard deviation 1.
    """
    return divided(X - X.min(axis=0), np.ptp(X, axis=0))


@mistake("standardize")
def not_centred(X: Array) -> Any:
    """The columns are scaled but not centred.

    A standardized column has mean 0, so some of its values are negative.
    """
    return divided(X, X.std(axis=0))


@mistake("standardize", breaks="side")
def constant_column_unguarded(X: Array) -> Any:
    """A constant column is divided by zero.

    Its standard deviation is 0, and 0/0 is NaN. What does the column hold once its mean is taken
    away, and does it need scaling at all?
    """
    return (X - X.mean(axis=0)) / X.std(axis=0)
