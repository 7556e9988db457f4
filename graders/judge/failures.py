"""How a test says that its rule is broken."""

from typing import Any

import numpy as np

from kgrade.results.record import Frequencies
from kgrade.sandbox.inside.messages import Problem

LONGEST_SHOWN = 400


class Broken(AssertionError):
    """`reason`, `expected` and `got` are read by the student."""

    def __init__(
        self,
        reason: str,
        expected: str = "",
        got: str = "",
        *,
        mistake: str = "",
        picture: Frequencies | None = None,
        last_line: str = "",
    ) -> None:
        super().__init__(reason)
        self.reason, self.expected, self.got = reason, expected, got
        self.mistake = mistake  # the name of a mistake that this failure shows directly
        self.picture = picture
        self.last_line = last_line  # of the counterexample, with {call} for the call itself


class NoResult(Broken):
    """The student's code raised an error, or was stopped."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem.message, "a result", problem.message)
        self.problem = problem


class Unclear(Broken):
    """The answer cannot be read, and may be right. A person must look."""


def show(value: Any) -> str:
    """Any value from the sandbox as short text, with numbers to six digits."""
    text = _text(value, [LONGEST_SHOWN // 2])
    return text if len(text) <= LONGEST_SHOWN else text[:LONGEST_SHOWN] + " ..."


def _text(value: Any, room: list[int]) -> str:
    room[0] -= 1
    if isinstance(value, np.ndarray | np.generic) and not value.ndim:
        value = value.item()
    if isinstance(value, list | tuple | np.ndarray):
        items = ", ".join(_text(item, room) for item in value[:LONGEST_SHOWN] if room[0] > 0)
        return f"({items})" if isinstance(value, tuple) else f"[{items}]"
    if isinstance(value, float):
        return f"{value + 0.0:.6g}"  # adding 0 turns -0 into 0
    return "a dictionary" if isinstance(value, dict) else repr(value)
