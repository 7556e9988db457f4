import math
from typing import Any

import numpy as np

from kgrade.solutions.entries import Array, right


@right("success_rate")
def counted_as_a_fraction(runs: Array, lowest: float, slack: float = 0.01) -> Any:
    from fractions import Fraction

    hits = 0
    for cost in runs:
        if cost <= lowest + slack * lowest:
            hits += 1
    return Fraction(hits, len(runs))


@right("success_rate")
def relative_excess(costs: Array, best: float, tolerance: float = 0.01) -> Any:
    return 1 - np.count_nonzero((costs - best) / (best + 1e-8) > tolerance) / costs.size


@right("success_rate")
def sorted_in_float32(costs: Array, best: float, tolerance: float = 0.01) -> Any:
    ordered = np.sort(costs.astype(np.float32))
    return np.searchsorted(ordered, np.float32(best * (1 + tolerance)), side="right") / len(costs)


@right("restarts_needed")
def counting_up(rate: float, wanted: float = 0.99) -> Any:
    r = 1
    while 1 - (1 - rate) ** r < wanted:
        r += 1
    return r


@right("restarts_needed")
def held_as_a_float(p: float, confidence: float = 0.99) -> Any:
    if p >= 1:
        return 1.0
    return np.ceil(np.log1p(-confidence) / np.log1p(-p))


@right("restarts_needed")
def float32_logarithms(p: float, confidence: float = 0.99) -> Any:
    ratio = np.log(1 - np.float32(confidence)) / np.log(1 - np.float32(p))
    return max(1, math.ceil(ratio))


@right("restarts_needed")
def running_product(p: float, confidence: float = 0.99) -> Any:
    r, all_miss = 1, 1 - p
    while all_miss > 1 - confidence + 1e-12:
        r, all_miss = r + 1, all_miss * (1 - p)
    return np.int64(r)
