"""A student never gets less than a real kernel gives, unless a TA is told."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from idioms import cells_for
from real_kernel import WORTH, earned_in_a_kernel, graded, shortfalls

SEEDS = range(16)


@pytest.fixture(scope="module")
def in_kernels():
    with ThreadPoolExecutor(1) as thread:
        yield [thread.submit(earned_in_a_kernel, cells_for(seed)) for seed in SEEDS]


@pytest.mark.parametrize("seed", SEEDS)
def test_no_answer_gets_less_without_a_flag(in_kernels, seed):
    result = graded(cells_for(seed))
    assert result.status != "grader_fault"
    unflagged = [q.id for q in shortfalls(result, in_kernels[seed].result()) if not q.doubt]
    assert unflagged == [], "\n# %%\n".join(cells_for(seed))


def test_most_of_these_answers_work_in_the_kernel(in_kernels):
    assert sum(len(each.result()) for each in in_kernels) > 0.8 * len(SEEDS) * len(WORTH)
