"""Decides by brute force, without the hidden tests, if an answer differs from the reference."""

from collections import Counter
from functools import cache
from typing import Any

import numpy as np
from scipy.special import chdtrc

from kgrade.judge.matchers import as_array, resembles
from kgrade.sandbox.inside import wire
from kgrade.sandbox.inside.messages import Call, Reply
from kgrade.sandbox.notebook import Notebook
from kgrade.solutions import reference
from kgrade.solutions.brute_force import INPUTS, OUTCOMES

INPUT_COUNT = 1000
RANDOM_INPUT_COUNT, DRAWS = 12, 2000
SMALL = 0.1  # results below this size are compared as if they were this large
DIFFERENT_LAW = 1e-7  # a chi-square test's p-value


def differing_calls(notebook: Notebook, question: str, ignore: frozenset[int]) -> list[int]:
    """The positions of the inputs that show a difference. It stops soon after the first."""
    cases = [(i, *case) for i, case in enumerate(_cases(question)) if i not in ignore]
    step = 1 if question in OUTCOMES else 50
    for start in range(0, len(cases), step):
        chunk = cases[start : start + step]
        replies = notebook.call([call for _, call, _ in chunk])
        pairs = zip(chunk, replies, strict=False)
        if found := [i for (i, call, right), reply in pairs if _differs(call, right, reply)]:
            return found
    return []


@cache
def _cases(question: str) -> list[tuple[Call, Any]]:
    rng, function = np.random.default_rng(2718), getattr(reference, question)
    cases = []
    for i in range(RANDOM_INPUT_COUNT if question in OUTCOMES else INPUT_COUNT):
        arguments = INPUTS[question](rng)
        if question in OUTCOMES:
            call = Call(question, wire.pack([*arguments, wire.Rng(i)]), DRAWS)
            cases.append((call, np.array([function(*arguments, rng) for _ in range(DRAWS)])))
        else:
            cases.append((Call(question, wire.pack(arguments)), function(*arguments)))
    return cases


def _differs(call: Call, expected: Any, reply: Reply) -> bool:
    if reply.problem or reply.arguments != call.arguments:
        return True
    with np.errstate(all="ignore"):
        if not call.draws:
            return not resembles(expected, reply.value, SMALL)
        got = as_array(reply.value)
        if got is None or got.shape != expected.shape:
            return True
        return not _same_law(OUTCOMES[call.name](expected), OUTCOMES[call.name](got))


def _same_law(ours: np.ndarray, theirs: np.ndarray) -> bool:
    """Two samples of equal size, compared on whole outcomes and then position by position."""
    # float32 moves a value a little, so each is replaced by the rank of the nearest of ours.
    known = np.unique(ours)
    a, b = (np.searchsorted((known[1:] + known[:-1]) / 2, sample) for sample in (ours, theirs))
    if not np.allclose(known[b], theirs, rtol=1e-4, atol=1e-2):
        return False
    for view in (slice(None), *(slice(i, i + 1) for i in range(a.shape[1]))):
        left, right = (Counter(map(tuple, sample[:, view].tolist())) for sample in (a, b))
        cells = left + right
        statistic = sum((left[cell] - right[cell]) ** 2 / both for cell, both in cells.items())
        if len(cells) > 1 and chdtrc(len(cells) - 1, statistic) < DIFFERENT_LAW:
            return False
    return True
