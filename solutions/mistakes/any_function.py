"""Mistakes that every function can make. The judge sees these directly."""

import inspect
from typing import Any

import numpy as np

from kgrade.solutions import reference
from kgrade.solutions.entries import Function, mistake


def enter_for(question: str, right_answer: Function) -> None:
    @mistake(question, seen_directly=True)
    def returns_nothing(*arguments: Any) -> Any:
        """The function returns nothing.

        Printing shows a value to you but hands None to the caller. Every way through the function
        has to end at a `return`.
        """
        print(right_answer(*arguments))

    @mistake(question, seen_directly=True)
    def wrong_shape(*arguments: Any) -> Any:
        """The result has the wrong shape.

        Compare what you return with what the question asks for. Print `np.shape` of each step to
        find where an axis is gained or lost.
        """
        return [right_answer(*arguments)]

    if next(iter(inspect.signature(right_answer).parameters.values())).annotation is np.ndarray:

        @mistake(question, breaks="side", seen_directly=True)
        def changes_arguments(*arguments: Any) -> Any:
            """The function changes its arguments.

            An array is passed without being copied, so `-=`, `a[j] = ...`, `sort` and `shuffle`
            alter the caller's data. Work on a copy, or build a new array.
            """
            result = right_answer(*arguments)
            arguments[0][0] += 1
            return result


for name, function in inspect.getmembers(reference, inspect.isfunction):
    enter_for(name, function)
