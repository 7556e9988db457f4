import math

from kgrade.solutions.entries import mistake
from kgrade.solutions.reference import prob_no_empty_cluster as chance_that_all_are_used


@mistake("prob_no_empty_cluster")
def clusters_independent(n: int, k: int) -> float:
    """The clusters are treated as independent.

    If one cluster is empty, the others share all the rows and are less likely to be. So their
    chances cannot be multiplied: try your formula with fewer rows than clusters.
    """
    return (1 - (1 - 1 / k) ** n) ** k


@mistake("prob_no_empty_cluster")
def first_term_only(n: int, k: int) -> float:
    """Inclusion-exclusion stops after its first step.

    A partition with two empty clusters has been taken away twice, and the later terms put that
    right.
    """
    return 1 - k * (1 - 1 / k) ** n


@mistake("prob_no_empty_cluster")
def opposite_event(n: int, k: int) -> float:
    """The result is the chance that some cluster is empty.

    With very many rows, should your answer be near 0 or near 1?
    """
    return 1 - chance_that_all_are_used(n, k)


@mistake("prob_one_seed_per_group")
def with_replacement(groups: int, size: int) -> float:
    """The rows are drawn with replacement.

    A row that has been drawn cannot come up again, so each draw has one row fewer to choose from.
    With groups of size 1 the chance should be 1.
    """
    return float(math.factorial(groups) / groups**groups)


@mistake("prob_one_seed_per_group")
def groups_in_a_fixed_order(groups: int, size: int) -> float:
    """The groups have to be hit in one particular order.

    Count the good draws and all the draws in the same way: both in order, or both as sets.
    """
    return float(size**groups / math.perm(groups * size, groups))
