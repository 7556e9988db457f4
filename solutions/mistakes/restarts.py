import math
from typing import Any

import numpy as np

from kgrade.solutions.entries import Array, mistake, variant_of


@mistake("success_rate", breaks="side")
def limit_excluded(costs: Array, best: float, tolerance: float = 0.01) -> Any:
    """A cost exactly on the limit is not counted.

    "At most" includes the limit itself. With a tolerance of 0, would the best run count?
    """
    return np.mean(costs < (1 + tolerance) * best)


@mistake("success_rate")
def absolute_tolerance(costs: Array, best: float, tolerance: float = 0.01) -> Any:
    """The tolerance is taken as an amount of cost.

    It is a share of the best cost, so the rate stays the same when the units change.
    """
    return np.mean(costs <= best + tolerance)


@variant_of(absolute_tolerance)
def absolute_on_both_sides(costs: Array, best: float, tolerance: float = 0.01) -> Any:
    return np.mean(abs(costs - best) <= tolerance)


@mistake("success_rate")
def count_for_fraction(costs: Array, best: float, tolerance: float = 0.01) -> Any:
    """The successes are counted, but not as a fraction.

    A rate lies between 0 and 1, however many runs there were.
    """
    return np.sum(costs <= (1 + tolerance) * best)


@mistake("success_rate")
def percentage_for_fraction(costs: Array, best: float, tolerance: float = 0.01) -> Any:
    """The rate is given as a percentage.

    It goes on to serve as a probability, so it lies between 0 and 1.
    """
    return 100 * np.mean(costs <= (1 + tolerance) * best)


@mistake("success_rate")
def tolerance_ignored(costs: Array, best: float, tolerance: float = 0.01) -> Any:
    """The tolerance is always 1%.

    0.01 is only the default. The caller may pass another.
    """
    return np.mean(costs <= 1.01 * best)


@mistake("success_rate")
def best_taken_from_costs(costs: Array, best: float, tolerance: float = 0.01) -> Any:
    """The lowest of the costs replaces `best`.

    The best cost known may come from other runs, and all of these may have missed it.
    """
    return np.mean(costs <= (1 + tolerance) * costs.min())


@mistake("success_rate")
def lower_costs_rejected(costs: Array, best: float, tolerance: float = 0.01) -> Any:
    """A run that beats `best` counts as a failure.

    The limit is on one side only: a cost cannot be too low.
    """
    return np.mean(abs(costs - best) <= tolerance * best)


def log_ratio(p: float, confidence: float) -> float:
    return 1 if p == 1 else math.log(1 - confidence) / math.log(1 - p)


@mistake("restarts_needed")
def rounded_to_nearest(p: float, confidence: float = 0.99) -> Any:
    """The number of restarts is rounded to the nearest whole number.

    If 4.2 runs are needed, do 4 reach the confidence?
    """
    return max(1, round(log_ratio(p, confidence)))


@variant_of(rounded_to_nearest)
def rounded_even_to_zero(p: float, confidence: float = 0.99) -> Any:
    return round(log_ratio(p, confidence))


@mistake("restarts_needed")
def rounded_down(p: float, confidence: float = 0.99) -> Any:
    """The number of restarts is rounded down.

    `int`, `floor` and `//` drop the fraction. If 4.8 runs are needed, do 4 reach the confidence?
    """
    return max(1, int(log_ratio(p, confidence)))


@variant_of(rounded_down)
def rounded_down_even_to_zero(p: float, confidence: float = 0.99) -> Any:
    return int(log_ratio(p, confidence))


@mistake("restarts_needed")
def not_rounded(p: float, confidence: float = 0.99) -> Any:
    """The number of restarts is not a whole number.

    There is no such thing as part of a run. Which neighbouring whole number is enough?
    """
    return log_ratio(p, confidence)


@mistake("restarts_needed")
def confidence_ignored(p: float, confidence: float = 0.99) -> Any:
    """The confidence is always 0.99.

    That is only the default. The caller may pass another.
    """
    return math.ceil(log_ratio(p, 0.99))


@mistake("restarts_needed", breaks="side")
def certain_success_crashes(p: float, confidence: float = 0.99) -> Any:
    """p = 1 raises an error.

    The chance of failing is then 0, which has no logarithm. That case needs no formula.
    """
    return math.ceil(math.log(1 - confidence) / math.log(1 - p))


@mistake("restarts_needed", breaks="side")
def certain_success_needs_no_run(p: float, confidence: float = 0.99) -> Any:
    """p = 1 gives no runs at all.

    NumPy takes the logarithm of 0 as minus infinity, which makes the ratio 0. Even a method that
    never fails has to be run.
    """
    return int(np.ceil(np.log(1 - confidence) / np.log(1 - p)))
