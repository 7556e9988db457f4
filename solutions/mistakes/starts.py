from typing import Any

import numpy as np

from kgrade.solutions import reference
from kgrade.solutions.entries import Array, Function, Generator, Signature, mistake, variant_of

MANY_ROWS = 30  # from here on, a random choice no longer looks regular by chance


def has_equal_sizes(arguments: list[Any], draws: Array) -> bool:
    k = arguments[1]
    return bool(np.ptp((draws[:, :, None] == np.arange(k)).sum(axis=1), axis=1).max() < k)


def is_one_scattered_partition(arguments: list[Any], draws: Array) -> bool:
    X, k, _ = arguments
    labels = draws[0]
    scattered = len(set(np.diff(labels) % k)) > k / 2 and not has_equal_sizes(arguments, draws)
    return bool((draws == labels).all()) and (len(X) < MANY_ROWS or scattered)


def is_one_scattered_choice(arguments: list[Any], draws: Array) -> bool:
    X, k, _ = arguments
    rows = sorted(X.tolist().index(row) for row in draws[0].tolist())
    scattered = len(X) < MANY_ROWS or k < 5 or np.ptp(np.diff(rows)) > 1
    return bool((draws == draws[0]).all() and scattered)


def enter_for(question: str, right_answer: Function, is_fixed: Signature) -> None:
    @mistake(question, signature=is_fixed)
    def own_fixed_seed(X: Array, k: int, rng: Generator) -> Any:
        """The same random choice is made every time.

        A generator that is made or seeded inside the function starts afresh on each call, so every
        restart is the same run. The caller has already seeded `rng`.
        """
        return right_answer(X, k, np.random.default_rng(42))

    @mistake(question, breaks="side", seen_directly=True)
    def global_generator(X: Array, k: int, rng: Generator) -> Any:
        """The randomness does not all come from `rng`.

        `np.random.something`, the `random` module and a generator of your own all ignore the
        caller's seed, so a run cannot be repeated. Every draw should be a method of `rng`.
        """
        return right_answer(X, k, np.random.default_rng(np.random.randint(2**31)))


enter_for("random_partition", reference.random_partition, is_one_scattered_partition)
enter_for("random_points", reference.random_points, is_one_scattered_choice)
enter_for("kmeans_plus_plus", reference.kmeans_plus_plus, is_one_scattered_choice)


@mistake("random_partition", signature=has_equal_sizes)
def equal_blocks(X: Array, k: int, rng: Generator) -> Any:
    """The rows are dealt into clusters of equal size.

    Each row draws its label without regard to the others, so the sizes vary and a cluster may even
    be empty.
    """
    return rng.permutation(len(X)) % k


def has_the_shape_of_centres(arguments: list[Any], draws: Array) -> bool:
    X, k, _ = arguments
    return draws.shape[1:] == (k, X.shape[1])


@mistake("random_partition", signature=has_the_shape_of_centres)
def centres_for_labels(X: Array, k: int, rng: Generator) -> Any:
    """The function returns centres.

    This start is a partition: one label for each row. The centres are worked out from it later.
    """
    labels = rng.integers(k, size=len(X))
    return np.array([X[labels == j].mean(axis=0) for j in range(k)])


@mistake("random_partition")
def last_label_never_drawn(X: Array, k: int, rng: Generator) -> Any:
    """The last label is never drawn.

    Like `range`, `rng.integers` stops before its upper end.
    """
    return rng.integers(0, k - 1, size=len(X))


@mistake("random_points")
def with_replacement(X: Array, k: int, rng: Generator) -> Any:
    """The same row can be drawn twice.

    Two centres at one place act as one, and a cluster is lost. Unless told otherwise, `rng.choice`
    puts each row back, and `rng.integers` always does.
    """
    return X[rng.integers(len(X), size=k)]


def fills_the_bounding_box(arguments: list[Any], draws: Array) -> bool:
    X, k, _ = arguments
    if len(X) == 1:
        return True
    across = (draws - X.min(axis=0)) / np.ptp(X, axis=0)
    evenly = abs(across.std() - 12**-0.5) < 1 / np.sqrt(across.size)
    inside = ((across >= 0) & (across <= 1)).all()
    return bool(evenly and inside and not np.isin(draws, X).all())


@mistake("random_points", signature=fills_the_bounding_box)
def from_the_bounding_box(X: Array, k: int, rng: Generator) -> Any:
    """The centres are drawn from the box around the data.

    Most of that box may be empty space. This start picks among the rows themselves.
    """
    return rng.uniform(X.min(axis=0), X.max(axis=0), size=(k, X.shape[1]))


def are_row_numbers(arguments: list[Any], draws: Array) -> bool:
    X, k, _ = arguments
    return draws.shape[1:] == (k,) and bool(np.isin(draws, np.arange(len(X))).all())


@mistake("random_points", signature=are_row_numbers)
def row_numbers_for_rows(X: Array, k: int, rng: Generator) -> Any:
    """The function returns row numbers.

    A centre is a point, with one coordinate for each column of X.
    """
    return rng.choice(len(X), size=k, replace=False)


def seeded_by(weigh: Function, X: Array, k: int, rng: Generator, first: int | None = None) -> Any:
    """`weigh` turns squared distances, with a column for each centre so far, into weights."""
    chosen = [int(rng.integers(len(X))) if first is None else first]
    while len(chosen) < k:
        weights = weigh(((X[:, None] - X[chosen]) ** 2).sum(axis=2))
        chosen.append(rng.choice(len(X), p=weights / weights.sum()))
    return X[chosen]


@mistake("kmeans_plus_plus")
def weight_is_distance(X: Array, k: int, rng: Generator) -> Any:
    """Rows are weighted by their distance, not its square.

    A row's weight is what it adds to the cost: twice as far away, four times as likely.
    """
    return seeded_by(lambda squared: np.sqrt(squared.min(axis=1)), X, k, rng)


@mistake("kmeans_plus_plus")
def weight_squared_twice(X: Array, k: int, rng: Generator) -> Any:
    """The distances are squared twice.

    A row twice as far away should be four times as likely, and yours is sixteen times. Is what you
    square already a squared distance?
    """
    return seeded_by(lambda squared: squared.min(axis=1) ** 2, X, k, rng)


@mistake("kmeans_plus_plus")
def weights_ignored(X: Array, k: int, rng: Generator) -> Any:
    """Every remaining row is equally likely.

    That is the random-points start. The distances have to reach the draw as its probabilities.
    """
    return seeded_by(lambda squared: squared.min(axis=1) > 0, X, k, rng)


@mistake("kmeans_plus_plus")
def first_centre_fixed(X: Array, k: int, rng: Generator) -> Any:
    """The first centre is always the first row.

    The order of the rows means nothing, so each should have the same chance to come first.
    """
    return seeded_by(lambda squared: squared.min(axis=1), X, k, rng, first=0)


def all_on_the_farthest(squared: Array) -> Any:
    return np.arange(len(squared)) == squared.min(axis=1).argmax()


@mistake("kmeans_plus_plus")
def always_the_farthest(X: Array, k: int, rng: Generator) -> Any:
    """The farthest row is always taken.

    That would put a centre on every outlier. A far row is more likely to be next, never certain.
    """
    return seeded_by(all_on_the_farthest, X, k, rng)


@variant_of(always_the_farthest)
def farthest_from_the_first_row(X: Array, k: int, rng: Generator) -> Any:
    return seeded_by(all_on_the_farthest, X, k, rng, first=0)


@mistake("kmeans_plus_plus")
def sum_over_centres(X: Array, k: int, rng: Generator) -> Any:
    """A row's distances to all the centres are added up.

    A row beside one centre is well served, however far it is from the rest. Only one of its
    distances matters.
    """
    return seeded_by(lambda squared: squared.sum(axis=1), X, k, rng)


@variant_of(sum_over_centres)
def sum_without_repeats(X: Array, k: int, rng: Generator) -> Any:
    return seeded_by(lambda squared: squared.sum(axis=1) * squared.all(axis=1), X, k, rng)


@variant_of(sum_over_centres)
def square_of_the_sum(X: Array, k: int, rng: Generator) -> Any:
    return seeded_by(lambda squared: np.sqrt(squared).sum(axis=1) ** 2, X, k, rng)


@mistake("kmeans_plus_plus")
def latest_centre_only(X: Array, k: int, rng: Generator) -> Any:
    """Only the latest centre is considered.

    A row beside an earlier centre is still well served. Each weight depends on all the centres
    chosen so far.
    """
    return seeded_by(lambda squared: squared[:, -1], X, k, rng)


@variant_of(latest_centre_only)
def latest_without_repeats(X: Array, k: int, rng: Generator) -> Any:
    return seeded_by(lambda squared: squared[:, -1] * squared.all(axis=1), X, k, rng)
