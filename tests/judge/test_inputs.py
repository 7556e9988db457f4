"""The hidden tests' inputs keep the promises that the lesson makes about them."""

import math
import os
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest

from kgrade.hidden.test_lloyd import is_clear, slow_start
from kgrade.judge import chance
from kgrade.judge.cases import cases_of, inputs_digest
from kgrade.judge.rules import discover
from kgrade.sandbox.inside import wire
from kgrade.solutions import reference


def inputs(question, sides=False):
    rules = [rule for rule in discover()[question].rules if (rule.kind == "side") == sides]
    cases = [case for seed in range(5) for rule in rules for case in cases_of(rule, seed)]
    assert cases
    return [wire.unpack(case.call.arguments) for case in cases]


def test_main_inputs_hold_no_side_rule_case():
    for _, labels, centers in inputs("kmeans_cost"):
        assert set(labels) == set(range(len(centers)))
    for X, labels, *i in inputs("silhouette_point") + inputs("mean_silhouette"):
        sizes = np.bincount(labels)
        assert len(np.unique(X, axis=0)) == len(X) and len(sizes) >= 2 and sizes.all()
        assert sizes[labels[i or slice(None)]].min() >= 2
    for (X,) in inputs("standardize"):
        assert np.ptp(X, axis=0).all()
    for costs, best, *tolerance in inputs("success_rate"):
        assert abs(costs / best / (1 + [*tolerance, 0.01][0]) - 1).min() > 2e-5


def test_no_number_of_restarts_turns_on_rounding():
    for p, *confidence in inputs("restarts_needed"):
        ratio = math.log1p(-[*confidence, 0.99][0]) / math.log1p(-p)
        assert 0.001 <= p < 1 and abs(ratio - max(round(ratio), 1)) > 1e-6


def test_limits_that_are_hit_are_exact():
    for costs, best, tolerance in inputs("success_rate", sides=True):
        assert (1 + Fraction(tolerance)) * Fraction(best) in map(Fraction, costs)


@pytest.mark.parametrize("sides", [False, True])
def test_lloyd_meets_no_tie_and_empty_clusters_only_in_its_side_rule(sides):
    for X, centers, *_ in inputs("lloyd", sides):
        emptied = False
        while True:
            squared = ((X[:, None] - centers) ** 2).sum(axis=2)
            nearest = np.sort(squared)[:, :2]
            assert (np.diff(nearest) > 1e-4 * nearest[:, :1]).all()
            labels = squared.argmin(axis=1)
            emptied |= len(set(labels)) < len(centers)
            moved = [X[labels == j].mean(0) if j in labels else c for j, c in enumerate(centers)]
            if np.array_equal(moved, centers):
                break
            centers = np.array(moved)
        assert emptied == sides
    assert not is_clear(np.array([[0.0], [1.0], [2.0]]), np.array([[0.0], [2.0]]))


@pytest.mark.parametrize("rounds", [4, 6, 7, 23, 104, 303])
def test_a_slow_start_takes_as_many_rounds_as_it_says(rounds):
    assert reference.lloyd(*slow_start(rounds), 1000)[2] == rounds


def test_a_right_random_answer_fails_less_than_once_in_a_billion():
    rules = [rule for question in discover().values() for rule in question.rules]
    experiments = sum(bool(case.experiment) for rule in rules for case in cases_of(rule, 0))
    tallies_per_case = 2
    assert 0 < experiments * tallies_per_case * len(chance.LOOKS) * chance.REJECT < 1e-9


def test_inputs_are_the_same_in_ci_and_beside_other_modules(tmp_path):
    (tmp_path / "local.py").write_text("NUMBERS = [101, 17, 53, 120, 0.37]")
    code = "import local, kgrade.judge.cases as c; print(c.inputs_digest(0))"
    environment = os.environ | {"CI": "true", "PYTHONHASHSEED": "7"}
    printed = subprocess.check_output(
        [sys.executable, "-B", "-c", code], cwd=tmp_path, env=environment, text=True
    )
    assert printed.strip() == inputs_digest(0) != inputs_digest(1)
    assert [path.name for path in tmp_path.iterdir()] == ["local.py"]
