"""What to count in the draws of a random start, and how often each outcome should come up.

Each count is over independent trials, so that its law is exactly binomial.
"""

import math
from itertools import combinations, permutations, product
from typing import Any

import numpy as np
from scipy.special import bdtr

from kgrade.judge.chance import Counts, events, outcomes, stacked
from kgrade.judge.failures import Broken, show
from kgrade.solutions.reference import prob_no_empty_cluster

EARLY_DRAWS = 10  # fewer than any sample
MOST_OUTCOMES = 30  # beyond this, each is too rare to be worth a count of its own


def labels_in(X: np.ndarray, k: int, results: Any) -> np.ndarray:
    labels = stacked(results, (len(X),))
    valid = ((labels >= 0) & (labels < k) & (labels == labels.round())).all(axis=1)
    if not valid.all():
        expected = f"whole numbers from 0 to {k - 1}"
        raise Broken(f"The labels should be {expected}.", expected, show(labels[valid.argmin()]))
    return labels.astype(int)


def rows_in(X: np.ndarray, k: int, results: Any) -> np.ndarray:
    """The row number of each centre in each draw. Of equal rows, the first stands for all."""
    centers = stacked(results, (k, X.shape[1]))
    direction = np.sqrt([2, 3, 5, 7, 11, 13])[: X.shape[1]]  # tells any two rows apart
    keys, firsts = np.unique(X @ direction, return_index=True)
    chosen = firsts[np.searchsorted((keys[1:] + keys[:-1]) / 2, centers @ direction)]
    valid = (abs(X[chosen] - centers) <= 1e-6).all(axis=(1, 2))
    if not valid.all():
        got = show(centers[valid.argmin()])
        raise Broken("Every centre should be a row of X.", f"{k} of the rows of X", got)
    return np.asarray(chosen)


def evenly(caption: str, noun: str, values: np.ndarray, count: int) -> Counts:
    """`values` should be uniform on 0 to count - 1. Many are taken together in ten ranges."""
    ranges = np.array_split(np.arange(count), min(count, 10))
    law = {
        f"{noun} {r[0]}" if len(r) == 1 else f"{noun}s {r[0]} to {r[-1]}": len(r) / count
        for r in ranges
    }
    return outcomes(caption, law, np.searchsorted([r[-1] for r in ranges], values))


def each_label(X: np.ndarray, k: int, results: Any) -> list[Counts]:
    labels = labels_in(X, k, results)
    return [
        evenly("The labels of all rows", "label", labels, k),
        *(evenly(f"The label of row {i}", "label", labels[:, i], k) for i in {0, len(X) - 1}),
    ]


def labels_together(X: np.ndarray, k: int, results: Any) -> list[Counts]:
    labels, n = labels_in(X, k, results), len(X)
    counts = []
    if k**n <= MOST_OUTCOMES:
        law = {str(list(each)): k**-n for each in product(range(k), repeat=n)}
        counts.append(outcomes("The labels", law, labels @ k ** np.arange(n)[::-1]))
    # Differences modulo k along a chain of independent uniform labels are independent too.
    for gap in sorted({1, 2, k, n // 2, n - 1} & set(range(1, n))):
        same = (labels[:, gap:] == labels[:, :-gap]).reshape(-1, 1)
        counts.append(events(f"Two rows {gap} apart", {"the same label": 1 / k}, same))
    law = {f"row {i}": 1 / k for i in range(1, min(n, 300))}
    counts.append(events("The same label as row 0", law, labels[:, 1:300] == labels[:, :1]))
    sizes = (labels == 0).sum(axis=1)
    for spread in (1, math.ceil(3 * math.sqrt(n / k))):
        least, most = max(n // k - spread, 0), min(n // k + spread, n)
        chance = bdtr(most, n, 1 / k) - (bdtr(least - 1, n, 1 / k) if least else 0)
        inside = ((least <= sizes) & (sizes <= most))[:, None]
        counts.append(events("The size of cluster 0", {f"{least} to {most}": chance}, inside))
    if n <= 10:
        used = (labels[:, :, None] == np.arange(k)).any(axis=1).all(axis=1, keepdims=True)
        counts.append(events("The clusters", {"none is empty": prob_no_empty_cluster(n, k)}, used))
    return counts + variety(labels, k**n)


def repeats(chosen: np.ndarray) -> Counts:
    twice = (np.diff(np.sort(chosen)) == 0).any(axis=1, keepdims=True)
    law = {"all different": 1.0, "a row twice": 0.0}
    return events("The rows chosen", law, np.hstack([~twice, twice]))


def variety(draws: np.ndarray, possible: int) -> list[Counts]:
    """Among so many equally likely results, a repeat shows that only a few can come up."""
    if possible < 10**8:
        return []
    early = {draw.tobytes() for draw in draws[:EARLY_DRAWS]}
    again = np.array([[draw.tobytes() in early] for draw in draws[EARLY_DRAWS:]])
    return [events("The results", {"the same as an early one": len(early) / possible}, again)]


def subsets(X: np.ndarray, k: int, results: Any) -> list[Counts]:
    chosen, n = rows_in(X, k, results), len(X)
    taken = np.zeros((len(chosen), n), dtype=bool)
    np.put_along_axis(taken, chosen, True, axis=1)
    total = math.comb(n, k)
    counts = [repeats(chosen)]
    if total <= MOST_OUTCOMES:
        every = list(combinations(range(n), k))
        law = {f"row{'s' * (k > 1)} {', '.join(map(str, rows))}": 1 / total for rows in every}
        counts.append(events("The rows chosen", law, taken[:, every].all(axis=2)))
    blocks = np.array_split(np.arange(n), n if n <= 40 else 10)
    law = {
        f"row {b[0]}" if len(b) == 1 else f"any of rows {b[0]} to {b[-1]}": 1
        - math.comb(n - len(b), k) / total
        for b in blocks
    }
    hit = np.logical_or.reduceat(taken, [b[0] for b in blocks], axis=1)
    counts.append(events("Among the rows chosen", law, hit))
    return [*counts, _patterns(taken, k), *variety(taken, total)]


def _patterns(taken: np.ndarray, k: int) -> Counts:
    """Biases too slight to see in any one row add up here: bunching, and a lean to one end."""
    n = taken.shape[1]
    half, total = n // 2, math.comb(n, k)
    pairs, early = (taken[:, 1:] & taken[:, :-1]).sum(axis=1), taken[:, :half].sum(axis=1)
    usual_pairs, usual_early = k * (k - 1) // n, k * half // n
    bunched = (math.comb(k - 1, j) * math.comb(n - k + 1, k - j) for j in range(usual_pairs + 1, k))
    leaning = (
        math.comb(half, j) * math.comb(n - half, k - j) for j in range(usual_early + 1, k + 1)
    )
    law = {
        f"over {usual_pairs} pairs of neighbours": sum(bunched) / total,
        f"over {usual_early} of the first {half} rows": sum(leaning) / total,
    }
    happened = np.column_stack([pairs > usual_pairs, early > usual_early])
    return events("Among the rows chosen", law, happened)


def first_centre(X: np.ndarray, k: int, results: Any) -> list[Counts]:
    return [evenly("The first centre", "row", rows_in(X, k, results)[:, 0], len(X))]


def later_centres(X: np.ndarray, k: int, results: Any) -> list[Counts]:
    chosen = rows_in(X, k, results)
    small = math.perm(len(X), k) <= MOST_OUTCOMES
    return [repeats(chosen), *([_orders(X, chosen)] if small else []), *_by_weight(X, chosen)]


def _orders(X: np.ndarray, chosen: np.ndarray) -> Counts:
    squared = ((X[:, None] - X) ** 2).sum(axis=2).tolist()
    first_equal = [row.index(0) for row in squared]
    law: dict[tuple[int, ...], float] = {}
    for order in permutations(range(len(X)), chosen.shape[1]):
        chance = 1 / len(X)
        for step in range(1, len(order)):
            weights = [min(row[i] for i in order[:step]) for row in squared]
            chance *= weights[order[step]] / sum(weights)
        same = tuple(first_equal[i] for i in order)
        law[same] = law.get(same, 0) + chance
    named = {"row " + " then ".join(map(str, order)): chance for order, chance in law.items()}
    return events("The rows chosen, in order", named, (chosen[:, None] == list(law)).all(axis=2))


def _by_weight(X: np.ndarray, chosen: np.ndarray) -> list[Counts]:
    """Line the rows up, each as wide as its chance of being next, and see where the choice fell.

    A random spot within the chosen row is then uniform along the line, at every step and whatever
    came before. That lets all the steps of all the draws be counted together.
    """
    squared = sum((x[chosen[:, :-1], None] - x) ** 2 for x in X.T)
    weights = np.minimum.accumulate(squared, axis=1)
    following = chosen[:, 1:, None]
    own = np.take_along_axis(weights, following, axis=2)
    spot = np.random.default_rng([1, 1]).random(own.shape)  # a stream that no student is given
    numbered = rows_in(X, len(X), X[None])[0]
    counts = []
    for ends, before, level in (
        (("nearest", "farthest"), weights < own, weights == own),
        (("first", "last"), numbered < following, numbered == following),
    ):
        place = (weights * (before + spot * level)).sum(axis=2) / weights.sum(axis=2)
        shares = {f"the {ends[0]} {share:.0%}": share for share in (0.05, 0.2, 0.5)}
        shares |= {f"the {ends[1]} {share:.0%}": share for share in (0.2, 0.05)}
        fell = place[..., None] < [0.05, 0.2, 0.5, 0.8, 0.95]
        fell[..., 3:] ^= True
        for which, steps in (("later centres", fell), ("last centre", fell[:, -1])):
            caption = f"The {which}, among the rows weighted by squared distance"
            counts.append(events(caption, shares, steps.reshape(-1, len(shares))))
    return counts
