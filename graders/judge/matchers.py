"""Comparisons that survive anything a student can return, and say what was wrong with it."""

from itertools import repeat
from typing import Any

import numpy as np

from kgrade.judge.failures import Broken, show

# Wide enough for float32, narrow enough to notice rounding to four decimals.
TOLERANCE = 2e-5


def as_array(value: Any) -> np.ndarray | None:
    """`value` as floats, or None unless it is a number or a rectangular block of numbers."""
    try:
        array = np.asarray(value)
    except (ValueError, OverflowError):
        return None
    return array.astype(float, copy=False) if array.dtype.kind in "biuf" else None


def numbers(value: Any, shape: tuple[int, ...] = (), what: str = "The result") -> np.ndarray:
    """`value` as floats, which must have this shape."""
    array = as_array(value)
    if array is not None and array.shape == shape:
        return array
    expected = f"an array of shape {shape}" if shape else "one number"
    if value is None:
        raise Broken(f"{what} is None.", expected, "None", mistake="returns_nothing")
    if array is None:
        raise Broken(f"{what} should be {expected}.", expected, show(value))
    found = f"has shape {array.shape}" if array.shape else "is one number"
    reason = f"{what} {found}, but should be {expected}."
    raise Broken(reason, expected, show(value), mistake="wrong_shape")


def parts(value: Any, *names: str) -> list[Any]:
    """`value` as a tuple with one item for each name."""
    if isinstance(value, list) and len(value) == len(names):
        return value
    mistake = "returns_nothing" if value is None else "wrong_shape"
    expected = f"({', '.join(names)})"
    raise Broken(f"The result should be {expected}.", expected, show(value), mistake=mistake)


class close_to:
    """`assert got == close_to(expected)` checks the shape, and then every number.

    A number may be off by `relative` times the largest expected one, plus `absolute`. A mismatch
    raises at once, so that both values reach the student without pytest's help.
    """

    __array_ufunc__ = None  # makes `array == close_to(...)` come here

    def __init__(
        self,
        expected: Any,
        *,
        relative: float = TOLERANCE,
        absolute: float = 0.0,
        what: str = "The result",
    ) -> None:
        self.expected, self.what = np.asarray(expected), what
        self.slack = absolute + (relative and relative * abs(self.expected).max())

    def __eq__(self, value: object) -> bool:
        got = numbers(value, self.expected.shape, self.what)
        near = abs(got - self.expected) <= self.slack
        if near.all():
            return True
        reason = f"{self.what} is not what the rule gives."
        expected_text, got_text = show(self.expected), show(got)
        first = np.unravel_index(near.argmin(), near.shape)
        if not np.isfinite(got).all():
            reason = f"{self.what} holds NaN or infinity, which often comes of dividing by 0."
        elif got.size > 6:
            place = ", ".join(map(str, first))
            reason += f" At [{place}] it has {show(got[first])} for {show(self.expected[first])}."
        elif expected_text == got_text:
            expected_text, got_text = repr(self.expected.tolist()), repr(got.tolist())
        raise Broken(reason, expected_text, got_text)


def exactly(expected: Any, what: str = "The result") -> close_to:
    """For whole numbers, which may be held as floats."""
    return close_to(expected, relative=0, what=what)


def check_sign(value: Any, expected: float) -> None:
    """A near miss passes this, so it can earn partial credit. A constant cannot have two signs."""
    got = float(numbers(value))
    if not np.isfinite(got) or np.sign(round(got, 5)) != np.sign(expected):
        wanted = ["a negative number", "0", "a positive number"][int(np.sign(expected)) + 1]
        raise Broken(f"The result should be {wanted}.", show(expected), show(got))


def resembles(expected: Any, value: Any, floor: float) -> bool:
    """A loose match, part by part, for comparing two answers with each other.

    Numbers may differ by a thousandth of the largest, or of `floor`. Whole numbers must agree.
    """
    if isinstance(expected, list | tuple):
        same_length = isinstance(value, list) and len(value) == len(expected)
        return same_length and all(map(resembles, expected, value, repeat(floor)))
    expected, got = np.asarray(expected), as_array(value)
    if got is None or got.shape != expected.shape:
        return False
    scale = floor if expected.dtype.kind == "i" else max(abs(expected).max(), floor)
    return bool((abs(got - expected) <= scale / 1000).all())
