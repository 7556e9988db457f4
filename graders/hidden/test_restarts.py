import math
from itertools import product
from typing import Any

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from kgrade.hidden.data import scales, seeds
from kgrade.judge.matchers import check_sign, close_to, exactly, numbers
from kgrade.judge.rules import Question, each, examples
from kgrade.judge.student import Student, remembered
from kgrade.solutions import reference

Arguments = tuple[Any, ...]  # the last may be left out, to try its default

rate = Question("success_rate")
restarts = Question("restarts_needed")

# Where a cost lies, in tolerances above the best. The limit, at 1, is a side rule's business.
PLACES = [0, 0, 0.25, 0.5, 0.875, 1.125, 1.5, 2.5, 40]


def runs(n: int, seed: int, best: float, *tolerance: float) -> Arguments:
    places = np.random.default_rng(seed).choice(PLACES, n)
    costs = best * (1 + places * (tolerance[0] if tolerance else 0.01))
    return np.array([float(f"{cost:.7g}") for cost in costs]), best, *tolerance


def near_the_limit(best: float, *tolerance: float) -> Arguments:
    """One cost just under the limit and two just over, yet far enough for float32 to tell."""
    limit = best * (1 + (tolerance[0] if tolerance else 0.01))
    costs = [float(f"{limit * (1 + gap):.7g}") for gap in (4e-5, -4e-5, 9e-5)]
    return np.array(costs), best, *tolerance


def costs(*values: float) -> np.ndarray:
    return np.array(values, dtype=float)


@remembered
def the_rate_of(*arguments: Any) -> close_to:
    return close_to(reference.success_rate(*arguments), relative=0, absolute=1e-6)


@rate.form
@each([(costs(4, 9), 4.0), (costs(5), 4.0, 0.5), (costs(7, 2, 5), 2.0, 0.25)])
def test_rate_is_a_number(student: Student, case: Arguments) -> None:
    """The result is one number."""
    numbers(student.success_rate(*case))


@rate.main
@each([(costs(4, 9), 4.0), (costs(7, 9), 4.0)])
def test_rate_is_zero_without_a_success(student: Student, case: Arguments) -> None:
    """The rate is positive if a run reached the best, and 0 if none came near it."""
    check_sign(student.success_rate(*case), reference.success_rate(*case))


@rate.main
@each(
    [
        (costs(4, 9), 4.0),
        (costs(4), 4.0),
        (costs(203, 200, 201), 200.0),
        (costs(0.5, 0.508, 0.5, 0.502, 0.5), 0.5),
        (costs(100, 101.004, 100.996, 101.5), 100.0),
        *(runs(n, n, best) for n, best in ((7, 2**-10), (12, 60.0), (30, 5e6))),
    ]
)
def test_rate_within_one_percent(student: Student, case: Arguments) -> None:
    """By default, it is the fraction of the costs that are at most 1% above the best."""
    assert student.success_rate(*case) == the_rate_of(*case)


@rate.main
@examples(
    [
        (costs(5, 4, 7), 4.0, 0.5),
        (costs(5, 4, 7), 4.0, 0.125),  # only the tolerance is new
        (costs(5, 4, 7), 3.0, 0.5),  # only the best is
        (costs(5, 7), 4.0, 0.5),  # no run reached the best
        (costs(9, 5), 2.0, 0.5),  # nor came near it
        (costs(1, 5, 9), 4.0, 0.5),  # one run beat it
        (costs(3, 4.02, 5), 4.0, 0.0),
        (costs(5, 2, 9, 7), 2.0, 3.0),
        (costs(5, 3, 9), 4, 1),  # Python ints
    ]
)
@examples(
    near_the_limit(best, *tolerance)
    for best, tolerance in product((2**-9, 3.0, 7e5), ((), (0.001,), (0.3,)))
)
@given(st.builds(runs, st.integers(1, 40), seeds, scales, st.sampled_from([0.5, 0.05, 0.002, 2.0])))
def test_rate_for_any_best_and_tolerance(student: Student, case: Arguments) -> None:
    """The limit is (1 + tolerance) × best, for the `best` and `tolerance` that are given."""
    assert student.success_rate(*case) == the_rate_of(*case)


@rate.large
@each([runs(101, 0, 200.0), runs(1100, 1, 16.0, 0.5)])
def test_rate_large(student: Student, case: Arguments) -> None:
    """The same holds for many runs."""
    assert student.success_rate(*case) == the_rate_of(*case)


# Binary floats hold these limits exactly, however they are worked out.
@rate.side
@each([(costs(6, 4, 7), 4.0, 0.5), (costs(2, 3), 2.0, 0.0), (costs(10, 11, 10, 9), 8.0, 0.25)])
def test_rate_on_the_limit(student: Student, case: Arguments) -> None:
    """A cost exactly on the limit counts as a success."""
    assert student.success_rate(*case) == the_rate_of(*case)


def is_clear(case: Arguments) -> bool:
    """Whether the answer stays the same when the arguments are off by float32's rounding."""
    p, confidence = (*case, 0.99)[:2]
    ratios = [math.log1p(-confidence - e) / math.log1p(-p + e) for e in (-1e-7, 1e-7)]
    return math.ceil(ratios[0] - 1e-5) == math.ceil(ratios[1] + 1e-5)


def needing(exact: float, p: float) -> Arguments:
    """Arguments for which the two sides are equal at this number of runs."""
    return p, round(1 - (1 - p) ** exact, 9)


@remembered
def the_restarts_for(*arguments: float) -> close_to:
    return exactly(reference.restarts_needed(*arguments))


@restarts.form
@each([(0.5,), (0.2, 0.5)])
def test_restarts_is_a_number(student: Student, case: Arguments) -> None:
    """The result is one number."""
    numbers(student.restarts_needed(*case))


@restarts.main
@each([(0.5,), (0.2,), (0.08,)])
def test_restarts_roughly(student: Student, case: Arguments) -> None:
    """The result is within one of the number of runs that are needed."""
    needed = reference.restarts_needed(*case)
    assert student.restarts_needed(*case) == close_to(needed, relative=0, absolute=1)


@restarts.main
@each((p,) for p in (0.5, 0.2, 0.7, 0.08, 0.95, 0.989, 0.991, 0.9999, 0.33, 0.0123, 0.005))
def test_restarts_by_default(student: Student, case: Arguments) -> None:
    """By default, it is the least number of runs that gives a confidence of 0.99."""
    assert student.restarts_needed(*case) == the_restarts_for(*case)


@restarts.main
@examples(filter(is_clear, product((0.02, 0.3, 0.6, 0.9), (0.05, 0.5, 0.8, 0.95, 0.9995))))
@examples(needing(whole + gap, 0.5) for whole in (1, 3) for gap in (-2e-5, 2e-5))
@examples([needing(700.5, 0.001), (0.5, 2**-23), (0.7, 1 - 2**-20), (0.9999, 0.99999)])
@given(st.tuples(*[st.integers(1, 99).map(lambda percent: percent / 100)] * 2).filter(is_clear))
def test_restarts_for_any_confidence(student: Student, case: Arguments) -> None:
    """It is the least whole r ≥ 1 with 1 - (1 - p)^r ≥ confidence."""
    assert student.restarts_needed(*case) == the_restarts_for(*case)


# Both arguments are exact in float32.
@restarts.large
@each([(9 / 8192, 1 - 2**-16)])
def test_restarts_large(student: Student, case: Arguments) -> None:
    """The same holds when thousands of runs are needed."""
    assert student.restarts_needed(*case) == the_restarts_for(*case)


@restarts.side
@each([(1.0,), (1, 0.5), (1.0, 0.999)])
def test_certain_success(student: Student, case: Arguments) -> None:
    """p = 1 gives 1."""
    assert student.restarts_needed(*case) == the_restarts_for(*case)
