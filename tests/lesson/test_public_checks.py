"""The checks that students run."""

import math

import numpy as np
import pytest
from lesson_support import FILLINGS, SKELETONS, filled_skeleton

from kgrade.assignment.kmeans_checks import check, run_check
from kgrade.solutions.catalog import right_answers
from kgrade.solutions.readings import ANSWERS


def checked(name, *sources):
    namespace = {"np": np, "math": math}
    for source in (*map(filled_skeleton, FILLINGS), *sources):
        exec(source, namespace)
    return run_check(name, namespace)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("question", FILLINGS)
def test_every_right_answer_passes_and_is_told_of_hidden_tests(question):
    for source in [filled_skeleton(question), *right_answers(question).values()]:
        passed, message = checked(question, source)
        assert passed, (message, source)
        assert "Hidden tests remain" in message


@pytest.mark.parametrize("question", SKELETONS)
def test_any_one_blank_is_noticed(question):
    partly = [filled_skeleton(question, n) for n in range(len(FILLINGS.get(question, [])))]
    for source in [SKELETONS[question], *partly]:
        passed, message = checked(question, source)
        assert not passed
        assert "a blank is left" in message


def test_a_blank_in_a_function_that_is_called_is_placed_there():
    sources = SKELETONS["silhouette_point"], filled_skeleton("mean_silhouette")
    assert (
        "a blank is left in silhouette_point, on line 3" in checked("mean_silhouette", *sources)[1]
    )


def test_a_wrong_result_shows_input_expected_and_got():
    assert checked("restarts_needed", "restarts_needed = lambda p, c=0.99: 6") == (
        False,
        "restarts_needed: not yet.\n  input:    restarts_needed(0.5)\n  expected: 7\n  got:      6",
    )


@pytest.mark.parametrize(
    ("name", "body", "told"),
    [
        ("standardize", "print(X)", "`return` missing"),
        ("standardize", "return ...", "a blank is left"),
        ("standardize", "return X[9]", "IndexError"),
        ("standardize", "X -= X.mean(0); X /= X.std(0); return X", "unchanged"),
        ("standardize", "return [[1], [2, 3]]", "got:      [[1], [2, 3]]"),
        ("standardize", "return X * np.nan", "nan"),
        ("lloyd", "return X, k", "expected: ([0, 0, 1, 1, 1]"),
        ("random_partition", "return rng.integers(k + 1, size=len(X))", "each 0, 1 or 2"),
        ("random_partition", "return np.random.default_rng().integers(k, size=20)", "only rng"),
        ("random_points", "return X[:k]", "for every seed"),
        ("random_points", "return X[[rng.integers(9)] * k]", "different rows"),
        ("kmeans_plus_plus", "return rng.uniform(size=(k, 2))", "rows of X"),
    ],
)
def test_a_fault_is_described(name, body, told):
    passed, message = checked(name, f"def {name}(X, k=0, rng=0):\n    {body}")
    assert not passed
    assert told in message


def test_a_deprecated_idiom_passes_with_a_warning_that_names_its_line():
    source = "def kmeans_cost(X, l, c):\n    return np.sum(x @ x for x in X - c[l])"
    passed, message = checked("kmeans_cost", source)
    assert passed and "Line 2 is deprecated" in message and "np.sum(generator)" in message
    assert "deprecated" not in checked("kmeans_cost")[1]


def test_an_interrupt_is_not_swallowed():
    with pytest.raises(KeyboardInterrupt):
        checked("standardize", "def standardize(X): raise KeyboardInterrupt")


@pytest.mark.parametrize(
    ("variable", "value", "fits"),
    [
        ("reading_1_elbow", 7, True),
        ("reading_1_elbow", np.float64(4), True),
        ("reading_1_elbow", 4.5, False),
        ("reading_1_elbow", None, False),
        ("reading_3_elbows", {4, 2}, True),
        ("reading_3_elbows", 2, False),
        ("reading_4_scaling", " 1 / K**2", True),
        ("reading_4_evidence", True, True),
        ("reading_4_evidence", "perhaps", False),
        ("reading_6_right", "Centimeters", True),
        ("reading_7_rate_random", 8, False),
        ("reading_7_rate_random", "8%", True),
        ("reading_1_elbow", "k = 4", True),
        ("reading_5_are_rings", "No, they are wedges", True),
        ("reading_6_right", "cm", True),
        ("reading_8_loses_clusters", "K-Means++", True),
    ],
)
def test_a_reading_is_checked_for_form_alone(variable, value, fits):
    passed, message = run_check(variable[:9], ANSWERS | {variable: value})
    assert passed == fits
    assert ("Hidden tests" if fits else variable) in message


def test_check_reads_the_callers_names(capsys):
    exec("reading_1_elbow = 3\ncheck('reading_1')\ncheck('lloyd')\ncheck('x')", {"check": check})
    right_form, undefined, unknown = capsys.readouterr().out.splitlines()
    assert right_form.startswith("✓ reading_1")
    assert "Run the cell that defines it" in undefined
    assert unknown == "✗ There is no check called 'x'."
