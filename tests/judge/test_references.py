"""The references against scikit-learn, and against cases worked by hand."""

from itertools import combinations, product

import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_samples, silhouette_score
from sklearn.preprocessing import StandardScaler

from kgrade.solutions import reference

LINE = np.array([[0.0], [2.0], [7.0], [10.0], [13.0]])


@pytest.fixture(params=range(5))
def X(request):
    return np.random.default_rng(request.param).normal(size=(30, request.param + 1))


def test_lloyd_and_cost_agree_with_sklearn(X):
    model = KMeans(3, init=X[:3], n_init=1, tol=0).fit(X)
    labels, centers, n_iter = reference.lloyd(X, X[:3])
    assert labels.tolist() == model.labels_.tolist()
    assert centers == pytest.approx(model.cluster_centers_)
    assert n_iter == model.n_iter_ - 1  # scikit-learn counts the first labelling
    assert reference.kmeans_cost(X, labels, centers) == pytest.approx(model.inertia_)


def test_silhouettes_agree_with_sklearn(X):
    labels = np.array([9, *[0, 2, 5, 5] * 7, 0])
    scores = [reference.silhouette_point(X, labels, i) for i in range(len(X))]
    assert scores == pytest.approx(silhouette_samples(X, labels), abs=1e-7)
    assert reference.mean_silhouette(X, labels) == pytest.approx(silhouette_score(X, labels))


def test_standardize_agrees_with_sklearn(X):
    X = np.column_stack([X, np.full(len(X), 2.5)])
    assert reference.standardize(X) == pytest.approx(StandardScaler().fit_transform(X))


def test_cases_worked_by_hand():
    labels = np.array([0, 0, 1, 1, 1])
    assert reference.kmeans_cost(LINE, labels, np.array([[0.0], [9.0]])) == 4 + 4 + 1 + 16
    assert reference.silhouette_point(LINE, labels, 2) == (6 - 4.5) / 6
    assert reference.silhouette_point(np.zeros((4, 1)), labels[:4], 0) == 0
    assert reference.success_rate(np.array([4.0, 6.0, 7.0, 3.0]), 4, 0.5) == 0.75
    assert [reference.restarts_needed(p) for p in (0.08, 0.5, 1)] == [56, 7, 1]
    _, centers, n_iter = reference.lloyd(LINE, np.array([[0.0], [3.0], [50.0]]))
    assert (centers.ravel().tolist(), n_iter) == ([1, 10, 50], 2)
    assert reference.prob_no_empty_cluster(1000, 200) == pytest.approx(0.2571, abs=5e-5)
    assert reference.prob_one_seed_per_group(4, 5) == 625 / 4845


@pytest.mark.parametrize(("a", "b"), list(product((1, 2, 3, 4), repeat=2)))
def test_probabilities_agree_with_enumeration(a, b):
    onto = [len(set(labels)) == b for labels in product(range(b), repeat=a)]
    assert reference.prob_no_empty_cluster(a, b) == pytest.approx(np.mean(onto))
    spread = [len({row // b for row in rows}) == a for rows in combinations(range(a * b), a)]
    assert reference.prob_one_seed_per_group(a, b) == pytest.approx(np.mean(spread))
