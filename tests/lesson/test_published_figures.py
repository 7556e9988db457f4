"""The lesson's published results, from the datasets and experiments that students run."""

import re
from importlib import import_module

import numpy as np
import pytest
from pytest import approx
from threadpoolctl import threadpool_limits

from kgrade.assignment import kmeans_tools as tools
from kgrade.solutions import reference

STARTS = (reference.random_partition, reference.random_points, reference.kmeans_plus_plus)


@pytest.fixture(autouse=True)
def plots(monkeypatch):
    """The figures that were shown."""
    import matplotlib.pyplot as plt

    plt.switch_backend("agg")
    shown = []
    monkeypatch.setattr(plt, "show", lambda: shown.append(plt.gcf()))
    yield shown
    plt.close("all")


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    """On data this small, threads make k-means many times slower on a busy machine."""
    import_module("sklearn.cluster")  # only libraries that are loaded can be limited
    with threadpool_limits(1):
        yield


def curves(X):
    fits = {k: tools.fit(X, k) for k in range(1, 9)}
    return {k: f.cost for k, f in fits.items()}, {k: fits[k].silhouette for k in range(2, 9)}


def pick(silhouettes):
    return max(silhouettes, key=silhouettes.get)


def bends(costs):
    """For each k, how many times larger the drop into it is than the drop after it."""
    return {k: (costs[k - 1] - costs[k]) / (costs[k] - costs[k + 1]) for k in range(2, 8)}


def test_tight_blobs_have_a_sharp_elbow():
    costs, silhouettes = curves(tools.four_blobs())
    assert (costs[3], costs[4]) == approx((1300, 100), rel=0.05)
    assert (pick(silhouettes), round(silhouettes[4], 2)) == (4, 0.87)
    assert bends(costs)[4] > 50


def test_blobs_come_in_order():
    means = tools.four_blobs().reshape(4, 50, 2).mean(axis=1)
    assert means == approx(np.array([(0, 0), (7, 0), (0, 7), (7, 7)]), abs=0.2)


def test_wider_blobs_have_a_softer_elbow():
    bend = bends(curves(tools.four_blobs(1.5))[0])
    assert pick(bend) == 4
    assert 5 < bend[4] < 20


def test_the_widest_blobs_have_no_elbow_and_a_narrow_pick():
    costs, silhouettes = curves(tools.four_blobs(2.5))
    assert max(bends(costs).values()) < 3
    assert round(silhouettes.pop(4), 2) == 0.40
    assert all(0.36 <= round(value, 2) <= 0.38 for value in silhouettes.values())


def test_pairs_have_two_elbows():
    costs, silhouettes = curves(tools.pairs_of_blobs())
    assert (costs[1], costs[2], costs[4]) == approx((20000, 500, 60), rel=0.05)
    assert [k for k, bend in bends(costs).items() if bend > 5] == [2, 4]
    assert (pick(silhouettes), round(silhouettes[2], 2)) == (2, 0.91)


def test_uniform_points_cost_one_over_k():
    costs, silhouettes = curves(tools.uniform_square())
    assert max(bends(costs).values()) < 3
    assert all(30 <= k * cost <= 42 for k, cost in costs.items())
    assert list(silhouettes.values()) == approx([0.4] * 7, abs=0.03)
    assert pick(silhouettes) == 8


def test_rings_are_cut_into_wedges():
    X = tools.two_rings()
    costs, silhouettes = curves(X)
    assert max(bends(costs).values()) < 3
    assert pick(silhouettes) == 8
    inner, outer = tools.fit(X, 2).labels.reshape(2, 100)
    assert set(inner) == set(outer) == {0, 1}


def test_units_change_the_pick():
    X = tools.units_example()
    stretched = X * [10, 1]
    assert np.ptp(stretched, axis=0) == approx([60, 4], rel=0.15)
    versions = (X, stretched, reference.standardize(stretched))
    assert [pick(curves(version)[1]) for version in versions] == [4, 2, 4]


def test_ten_groups_need_a_good_start(capsys):
    tools.compare_restarts(tools.ten_groups(), 10, reference.success_rate)
    assert re.findall(r"\d\.\d+", capsys.readouterr().out) == ["0.08", "0.99"]


def test_the_probabilities(capsys):
    assert reference.restarts_needed(0.08) == 56
    assert reference.prob_one_seed_per_group(4, 5) == approx(625 / 4845)
    tools.show_seed_chance(reference.prob_one_seed_per_group)
    assert capsys.readouterr().out.split()[-2:] == ["10", "0.0004"]
    tools.show_empty_chance(1000, 200, reference.prob_no_empty_cluster, reference.random_partition)
    exact, simulated = map(float, re.findall(r"\d\.\d+", capsys.readouterr().out))
    assert exact == 0.2571
    assert simulated == approx(exact, abs=0.03)


@pytest.mark.parametrize(("X", "k"), [(tools.four_blobs(), 4), (tools.ten_on_a_line(), 10)])
def test_partitions_start_near_the_mean_and_lose_clusters(X, k):
    runs = tools.run_many(X, k, reference.random_partition, reference.lloyd, 20)
    offsets = np.array([run.start - X.mean(axis=0) for run in runs])
    assert offsets.std() < X.std() / 4
    assert min(run.clusters for run in runs) < k


def test_the_bad_start_merges_two_groups_and_splits_another(plots):
    X = tools.four_blobs()
    tools.show_bad_start(X, 4, reference.random_points, reference.lloyd, reference.kmeans_cost)
    colours = plots[0].axes[1].collections[0].get_array().reshape(4, 50)
    groups = [frozenset(group.tolist()) for group in colours]
    assert sorted(map(len, groups)) == [1, 1, 1, 2]
    assert len(set(groups)) == 3


@pytest.mark.parametrize("chosen", [[], [3], [3, 60, 110]])
def test_the_shading_is_each_points_chance_of_being_next(chosen):
    X = tools.four_blobs(1.5)[::10]
    rows = [row // 10 for row in chosen]
    weights = np.min([((X - X[row]) ** 2).sum(axis=1) for row in rows] or [np.ones(20)], axis=0)
    chances = tools.next_chances(X, rows, reference.kmeans_plus_plus)
    assert chances == approx(weights / weights.sum(), abs=0.05)


def test_the_race(capsys):
    others = (reference.lloyd, reference.kmeans_cost, reference.success_rate)
    tools.compare_starts(tools.four_blobs(), 4, *STARTS, *others)
    rows = [line.split()[1:] for line in capsys.readouterr().out.splitlines()[1:]]
    rates, rounds, lost, _ = np.array(rows, dtype=float).T
    assert rates == approx([0.45, 0.67, 0.95], abs=0.1)
    assert all(0 < rate < 1 for rate in rates)
    assert (lost.argmax(), rounds.argmin()) == (0, 2)


@pytest.mark.parametrize(("k_show", "colours"), [(None, 4), (3, 3), (9, 9)])
def test_report_prints_a_table_and_draws_three_panels(k_show, colours, capsys, plots):
    tools.report(tools.four_blobs(), "Blobs", k_show)
    assert capsys.readouterr().out.splitlines()[5].split() == ["4", "96.4", "0.869"]
    _, _, clusters = plots[0].axes
    assert len(set(clusters.collections[0].get_array())) == colours
