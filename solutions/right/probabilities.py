import math
from typing import Any

import numpy as np

from kgrade.solutions.entries import right


@right("prob_no_empty_cluster")
def in_floats(rows: int, clusters: int) -> Any:
    total = 0.0
    for j in range(clusters):
        total += (-1) ** j * math.comb(clusters, j) * (1 - j / clusters) ** rows
    return total


@right("prob_no_empty_cluster")
def in_fractions(n: int, k: int) -> Any:
    from fractions import Fraction

    if n < k:
        return 0
    return 1 - sum((-1) ** (k - j + 1) * math.comb(k, j) * Fraction(j, k) ** n for j in range(k))


@right("prob_no_empty_cluster")
def row_by_row(n: int, k: int) -> Any:
    used = np.arange(k + 1)
    chance = (used == 0) * 1.0
    for _ in range(n):
        chance = chance * used / k + np.roll(chance * (k - used) / k, 1)
    return chance[k]


@right("prob_one_seed_per_group")
def draw_by_draw(g: int, m: int) -> Any:
    chance = 1.0
    for drawn in range(g):
        chance *= (g - drawn) * m / (g * m - drawn + 1e-8)
    return np.float32(chance)


@right("prob_one_seed_per_group")
def ordered_draws(groups: int, size: int) -> Any:
    from fractions import Fraction

    return Fraction(math.factorial(groups) * size**groups, math.perm(groups * size, groups))


@right("prob_one_seed_per_group")
def in_logarithms(groups: int, size: int) -> Any:
    n = groups * size
    subsets = math.lgamma(n + 1) - math.lgamma(groups + 1) - math.lgamma(n - groups + 1)
    return math.exp(groups * math.log(size) - subsets)
