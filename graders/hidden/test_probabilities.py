from itertools import product

from hypothesis import given
from hypothesis import strategies as st

from kgrade.judge.matchers import close_to, numbers
from kgrade.judge.rules import Question, each, examples
from kgrade.judge.student import Student, remembered
from kgrade.solutions import reference

Pair = tuple[int, int]

no_empty = Question("prob_no_empty_cluster")
one_each = Question("prob_one_seed_per_group")


@remembered
def the_chance_of_no_empty(n: int, k: int) -> close_to:
    return close_to(reference.prob_no_empty_cluster(n, k), relative=0, absolute=1e-9)


@remembered
def the_chance_of_one_each(groups: int, size: int) -> close_to:
    return close_to(reference.prob_one_seed_per_group(groups, size), absolute=1e-12)


@no_empty.form
@each([(3, 2), (5, 3)])
def test_no_empty_is_a_number(student: Student, case: Pair) -> None:
    """The result is one number."""
    numbers(student.prob_no_empty_cluster(*case))


@no_empty.main
@each(product((1, 2, 3, 6), (1, 2)))
def test_no_empty_of_one_or_two(student: Student, case: Pair) -> None:
    """It is the chance that every label is used, for one or two labels."""
    assert student.prob_no_empty_cluster(*case) == the_chance_of_no_empty(*case)


@no_empty.main
@examples((n, k) for k in (3, 4, 7, 10, 15) for n in (1, k - 1, k, k + 1, 3 * k, 18 * k))
@given(st.tuples(st.integers(1, 99), st.integers(3, 15)))
def test_no_empty_of_more(student: Student, case: Pair) -> None:
    """The same holds for up to 15 labels, to within 1e-9."""
    assert student.prob_no_empty_cluster(*case) == the_chance_of_no_empty(*case)


@no_empty.large
@each([(1000, 200), (400, 12)])
def test_no_empty_large(student: Student, case: Pair) -> None:
    """The same holds for hundreds of points, and for 1000 points with 200 labels."""
    assert student.prob_no_empty_cluster(*case) == the_chance_of_no_empty(*case)


@one_each.form
@each([(2, 2), (3, 4)])
def test_one_each_is_a_number(student: Student, case: Pair) -> None:
    """The result is one number."""
    numbers(student.prob_one_seed_per_group(*case))


@one_each.main
@each(product((1, 2), (1, 2, 3, 8)))
def test_one_each_of_one_or_two(student: Student, case: Pair) -> None:
    """It is the chance that the rows drawn hit each group once, for one or two groups."""
    assert student.prob_one_seed_per_group(*case) == the_chance_of_one_each(*case)


@one_each.main
@each(product((3, 4, 5), (1, 2, 3, 5)))
def test_one_each_of_more(student: Student, case: Pair) -> None:
    """The same holds for more groups."""
    assert student.prob_one_seed_per_group(*case) == the_chance_of_one_each(*case)


@one_each.large
@examples([(10, 30), (3, 1000), (22, 40), (30, 1), (25, 2)])
@given(st.tuples(st.integers(1, 15), st.integers(1, 99)))
def test_one_each_large(student: Student, case: Pair) -> None:
    """The same holds for many groups and for large ones."""
    assert student.prob_one_seed_per_group(*case) == the_chance_of_one_each(*case)
