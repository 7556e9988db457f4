"""Datasets, reports and experiments for the k-means problem set.

Scikit-learn and matplotlib are imported only where they are used, as both are slow to load.
"""

import functools
import time
import traceback
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy import ndarray as Array

Function = Callable[..., Any]


def _blobs(centers: Sequence[Sequence[float]], spread: float, size: int) -> Array:
    rng = np.random.default_rng(0)
    return np.vstack([rng.normal(center, spread, (size, len(center))) for center in centers])


def four_blobs(spread: float = 0.5) -> Array:
    """Blobs of 50 points at the corners of a square."""
    return _blobs([(0, 0), (7, 0), (0, 7), (7, 7)], spread, 50)


def pairs_of_blobs() -> Array:
    """Blobs of 50 points at the corners of a long, thin rectangle."""
    return _blobs([(0, 0), (0, 3), (20, 0), (20, 3)], 0.4, 50)


def uniform_square() -> Array:
    """200 points, uniform in the unit square."""
    return np.random.default_rng(0).uniform(size=(200, 2))


def two_rings() -> Array:
    """100 noisy points on each of two circles, of radii 1 and 3."""
    rng = np.random.default_rng(0)
    rings = []
    for radius in (1, 3):
        angles = rng.uniform(0, 2 * np.pi, 100)
        circle = radius * np.column_stack([np.cos(angles), np.sin(angles)])
        rings.append(circle + rng.normal(0, 0.1, (100, 2)))
    return np.vstack(rings)


def units_example() -> Array:
    """The positions of 200 seedlings, in decimetres."""
    return _blobs([(0, 0), (4, 0), (0, 2.5), (4, 2.5)], 0.35, 50)


def ten_groups() -> Array:
    """Blobs of 30 points on a 5 by 2 grid."""
    return _blobs([(5 * column, 5 * row) for column in range(5) for row in range(2)], 0.5, 30)


def ten_on_a_line() -> Array:
    """Tight groups of 20 points in one dimension, at the odd numbers from -9 to 9."""
    return _blobs([(place,) for place in range(-9, 10, 2)], 0.1, 20)


def _waits_for_blanks(experiment: Function) -> Function:
    """Lets a notebook run to its end while the student's functions are unfinished."""

    @functools.wraps(experiment)
    def patient(*arguments: Any, **named: Any) -> None:
        try:
            experiment(*arguments, **named)
        except NameError as error:
            if set(error.name or "") != {"_"}:
                raise
            frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
            name = frames[-1].f_code.co_qualname.split(".")[0]
            print(f"This experiment is waiting for your {name}. Finish it, then run this again.")

    return patient


def _panels(count: int, title: str = "") -> Any:
    import matplotlib.pyplot as plt

    width = 3.3 * count if count > 1 else 6.6
    figure, axes = plt.subplots(1, count, figsize=(width, 3.3), layout="constrained")
    if title:
        figure.suptitle(title)
    return axes


def _show() -> None:
    import matplotlib.pyplot as plt

    plt.show()


def _draw(axis: Any, X: Array, labels: Any, title: str, centers: Any = None) -> None:
    """Data in one dimension is drawn along a line, and data in many by its first two columns."""

    def plane(points: Any, height: float = 0) -> Array:
        return np.column_stack([points, np.full(len(points), height)]).T[:2]

    axis.scatter(*plane(X), c=np.asarray(labels) % 10, cmap="tab10", vmin=0, vmax=9, s=12)
    if centers is not None:
        axis.scatter(*plane(centers, 0.15), marker="X", c="black", edgecolors="white", s=90)
    if np.shape(X)[1] == 1:
        axis.set(yticks=[], ylim=(-1, 1))
    axis.set_title(title, fontsize=11)


class Fit(NamedTuple):
    cost: float
    silhouette: float
    labels: Array


def fit(X: Array, k: int) -> Fit:
    """Scikit-learn's best of ten k-means++ runs."""
    from sklearn.cluster import KMeans
    from sklearn.metrics import silhouette_score

    model = KMeans(k, n_init=10, random_state=0).fit(X)
    return Fit(
        model.inertia_, silhouette_score(X, model.labels_) if k > 1 else np.nan, model.labels_
    )


def report(X: Array, title: str, k_show: int | None = None) -> None:
    """Print and draw cost and silhouette for k = 1..8, and the best clustering or `k_show`'s."""
    fits = {k: fit(X, k) for k in range(1, 9)}
    left, middle, right = _panels(3, title)
    print(f"{title}\n k       cost  silhouette")
    for k, found in fits.items():
        print(f"{k:2} {found.cost:10.1f}  {f'{found.silhouette:.3f}' if k > 1 else '-':>10}")
    left.plot(list(fits), [found.cost for found in fits.values()], "o-")
    left.set(xlabel="k", ylabel="cost", xticks=list(fits), ylim=(0, None))
    middle.plot(list(fits), [found.silhouette for found in fits.values()], "o-", color="tab:orange")
    middle.set(xlabel="k", ylabel="mean silhouette", xticks=list(fits), ylim=(0, 1))
    if k_show is None:
        best = max(list(fits.values())[1:], key=lambda found: found.silhouette)
        _draw(right, X, best.labels, "Clusters with the best silhouette")
    else:
        _draw(right, X, fit(X, k_show).labels, f"Clusters for k = {k_show}")
    _show()


@_waits_for_blanks
def report_after(transform: Function, X: Array, title: str) -> None:
    """The report on `transform(X)`."""
    report(np.asarray(transform(X)), title)


def show_silhouette() -> None:
    """Draw the distances that go into one point's a and b."""
    X = _blobs([(0, 0), (4, 1), (9, -0.5)], 0.7, 6)
    axis = _panels(1)
    for members, style, name in [
        (X[1:6], "C0-", "a: the mean of these"),
        (X[6:12], "C1--", "b: the mean of these"),
    ]:
        lines = [axis.plot(*zip(X[0], member, strict=True), style, lw=1)[0] for member in members]
        lines[0].set_label(name)
    _draw(axis, X, np.arange(18) // 6, "One point, its own cluster and the nearest other cluster")
    axis.plot(*X[0], "k*", markersize=14, label="point i")
    axis.set_aspect("equal", adjustable="datalim")
    axis.legend(loc="lower center", ncols=3, fontsize=9)
    _show()


def single_run_costs(X: Array, k: int, init: str) -> Array:
    """The costs of 100 single runs of scikit-learn's k-means."""
    from sklearn.cluster import KMeans

    models = (KMeans(k, init=init, n_init=1, random_state=seed) for seed in range(100))
    return np.array([model.fit(X).inertia_ for model in models])


@_waits_for_blanks
def compare_restarts(X: Array, k: int, success_rate: Function) -> None:
    """Score and draw single runs from scikit-learn's two kinds of start."""
    success_rate(np.ones(2), 1.0)  # if it is unfinished, say so before the slow part
    costs = {init: single_run_costs(X, k, init) for init in ("random", "k-means++")}
    best = min(found.min() for found in costs.values())
    axis = _panels(1, "Where 100 single runs end")
    for init, found in costs.items():
        print(f"{init:10} success rate {float(success_rate(found.copy(), best)):.2f}")
    axis.hist(list(costs.values()), bins=25, label=list(costs))
    axis.set(xlabel="final cost", ylabel="runs")
    axis.legend()
    _show()


class Run(NamedTuple):
    start: Array
    labels: Array
    centers: Array
    rounds: int
    seconds: float

    @property
    def clusters(self) -> int:
        return len(np.unique(self.labels))


def run_many(X: Array, k: int, start: Function, lloyd: Function, count: int) -> list[Run]:
    """Run `lloyd` from `count` seeded starts. `start` may give centres, or labels to average."""
    runs = []
    for seed in range(count):
        began = time.perf_counter()
        first = np.asarray(start(X.copy(), k, np.random.default_rng(seed)), dtype=float)
        if first.ndim == 1:
            belongs = first == np.arange(k)[:, None]
            belongs[~belongs.any(axis=1)] = True  # an unused label starts in the middle of the data
            first = belongs @ X / belongs.sum(axis=1, keepdims=True)
        labels, centers, rounds = lloyd(X.copy(), first.copy())
        seconds = time.perf_counter() - began
        runs.append(Run(first, np.asarray(labels, int), np.asarray(centers), int(rounds), seconds))
    return runs


def _draw_run(X: Array, run: Run, title: str) -> None:
    before, after = _panels(2, title)
    _draw(before, X, np.full(len(X), 7), "The starting centres", run.start)  # colour 7 is grey
    _draw(after, X, run.labels, f"The end: {run.clusters} clusters", run.centers)
    _show()


@_waits_for_blanks
def show_partition_start(X: Array, k: int, random_partition: Function, lloyd: Function) -> None:
    """Draw the run, of 20 from random partitions, that ends with the fewest clusters."""
    runs = run_many(X, k, random_partition, lloyd, 20)
    _draw_run(X, min(runs, key=lambda run: run.clusters), f"A random partition, k = {k}")
    print("Clusters at the end of each run:", *(run.clusters for run in runs))


@_waits_for_blanks
def show_bad_start(
    X: Array, k: int, random_points: Function, lloyd: Function, kmeans_cost: Function
) -> None:
    """Draw the run, of 30 from random points, that ends with the highest cost."""
    runs = run_many(X, k, random_points, lloyd, 30)
    costs = [float(kmeans_cost(X, run.labels, run.centers)) for run in runs]
    _draw_run(X, runs[np.argmax(costs)], f"Random points, k = {k}")
    print(f"This run costs {max(costs):.0f}. The best of the 30 costs {min(costs):.0f}.")


def next_chances(X: Array, chosen: list[int], kmeans_plus_plus: Function) -> Array:
    """How often each row is drawn next, in runs that began by drawing the rows `chosen`.

    Many copies of those rows make such runs common, and have no say once their row is a centre.
    """
    crowded = np.vstack([X, *[X[chosen]] * 50])
    rng = np.random.default_rng(0)
    counts = np.zeros(len(X))
    for _ in range(1000):
        *earlier, last = _rows_of(X, kmeans_plus_plus(crowded.copy(), len(chosen) + 1, rng))
        counts[last] += set(earlier) == set(chosen)
    return counts / float(max(counts.sum(), 1))


def _rows_of(X: Array, points: Any) -> list[int]:
    return [int(np.abs(X[:, 0] - point[0]).argmin()) for point in points]


@_waits_for_blanks
def show_plus_plus_steps(kmeans_plus_plus: Function, seed: int = 0) -> None:
    """Draw one run on 20 points, shading each point by its chance of being the next centre."""
    X = _blobs([(0, 0), (7, 0), (0, 7), (7, 7)], 0.9, 5)
    chosen = _rows_of(X, kmeans_plus_plus(X.copy(), 4, np.random.default_rng(seed)))
    axes = _panels(4, "Crosses are centres so far. The ring is the point that was drawn next.")
    chances = [next_chances(X, chosen[:step], kmeans_plus_plus) for step in range(4)]
    for step, axis in enumerate(axes):
        shades = {"c": chances[step], "cmap": "Blues", "vmin": 0, "vmax": np.max(chances)}
        dots = axis.scatter(*X.T, s=70, edgecolors="grey", **shades)
        axis.scatter(*X[chosen[:step]].T, marker="X", c="black", s=70)
        axis.scatter(*X[chosen[step]], s=260, facecolors="none", edgecolors="tab:red")
        axis.set(title=f"Centre {step + 1}", xticks=[], yticks=[])
        axis.margins(0.1)
    axis.figure.colorbar(dots, ax=axes, label="chance of being next", pad=0.01)
    _show()


@_waits_for_blanks
def show_empty_chance(
    n: int, k: int, prob_no_empty_cluster: Function, random_partition: Function
) -> None:
    """Print the exact chance that all k labels are used, beside 2000 trials."""
    exact = float(prob_no_empty_cluster(n, k))
    X, rng = np.zeros((n, 1)), np.random.default_rng(0)
    full = sum(len(np.unique(random_partition(X, k, rng))) == k for _ in range(2000))
    print(f"{n} points use all {k} labels:\n  formula     {exact:.4f}")
    print(f"  simulation  {full / 2000:.4f}  ({full} of 2000 trials)")


@_waits_for_blanks
def show_seed_chance(prob_one_seed_per_group: Function) -> None:
    """Print the chance of a perfect start for more and more groups of 30."""
    chances = {groups: float(prob_one_seed_per_group(groups, 30)) for groups in (2, 4, 6, 8, 10)}
    print("groups of 30  chance of one seed in each")
    for groups, chance in chances.items():
        print(f"{groups:12}  {chance:.4f}")


@_waits_for_blanks
def compare_starts(
    X: Array,
    k: int,
    random_partition: Function,
    random_points: Function,
    kmeans_plus_plus: Function,
    lloyd: Function,
    kmeans_cost: Function,
    success_rate: Function,
) -> None:
    """Print and draw how 100 runs from each kind of start end."""
    starts = {
        "random_partition": random_partition,
        "random_points": random_points,
        "kmeans_plus_plus": kmeans_plus_plus,
    }
    runs = {name: run_many(X, k, start, lloyd, 100) for name, start in starts.items()}
    costs = {
        name: np.array([float(kmeans_cost(X, run.labels, run.centers)) for run in runs[name]])
        for name in starts
    }
    best = min(found.min() for found in costs.values())
    rates = {name: float(success_rate(costs[name].copy(), best)) for name in starts}

    axes = _panels(3, "Where 100 runs from each start end")
    jitter = np.random.default_rng(0)
    print("start             success  mean rounds  runs that lost a cluster  ms per run")
    for number, (name, axis) in enumerate(zip(starts, axes, strict=True)):
        rounds = np.array([run.rounds for run in runs[name]])
        lost = sum(run.clusters < k for run in runs[name])
        ms = 1000 * np.mean([run.seconds for run in runs[name]])
        print(f"{name:17} {rates[name]:7.2f} {rounds.mean():12.1f} {lost:25} {ms:11.2f}")
        x = rounds + jitter.uniform(-0.25, 0.25, 100)
        y = costs[name] * jitter.uniform(0.93, 1.07, 100)
        axis.sharex(axes[0])
        axis.sharey(axes[0])
        axis.scatter(x, y, s=14, alpha=0.6, color=f"C{number}")
        axis.set(title=name, xlabel="rounds", ylabel="final cost", yscale="log")
    _show()
