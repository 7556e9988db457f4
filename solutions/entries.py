"""The decorators that enter a function in the catalog, as right, as wrong or as a named mistake."""

import inspect
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeVar

import numpy as np

Array = np.ndarray
Generator = np.random.Generator
Function = Callable[..., Any]
# What a wrong answer breaks: a side rule, the main rule, or everything, so that it earns nothing.
Band = Literal["side", "main", "everything"]
F = TypeVar("F", bound=Function)
# Given a call's arguments and its result (for a random function, its results over many draws).
# None means that this call says nothing either way.
Signature = Callable[[list[Any], Any], bool | None]


@dataclass(frozen=True, eq=False)
class NamedMistake:
    name: str
    title: str
    advice: str
    breaks: Literal["main", "side"]
    function: Function
    # For a family that no one implementation stands for, such as every fixed seed: says whether a
    # result is of the family. `function` is then one member of it.
    signature: Signature | None = None
    # The judge sees this mistake directly, so `function` serves only to prove that it does.
    seen_directly: bool = False


RIGHT: dict[str, dict[str, Function]] = defaultdict(dict)
WRONG: dict[str, list[tuple[Function, Band]]] = defaultdict(list)
MISTAKES: dict[str, list[NamedMistake]] = defaultdict(list)


def right(question: str) -> Callable[[F], F]:
    """Enter another right answer to `question`."""

    def enter(function: F) -> F:
        RIGHT[question][function.__name__] = function
        return function

    return enter


def wrong(question: str, breaks: Band = "main") -> Callable[[F], F]:
    """Enter a wrong answer that has no name and no advice."""

    def enter(function: F) -> F:
        WRONG[question].append((function, breaks))
        return function

    return enter


def mistake(
    question: str,
    *,
    breaks: Literal["main", "side"] = "main",
    signature: Signature | None = None,
    seen_directly: bool = False,
) -> Callable[[F], F]:
    """Enter a mistake. The docstring's first paragraph is its title, and the rest its advice.

    The function's name is the mistake's name in `mistakes.csv`.
    """

    def enter(function: F) -> F:
        title, advice = (
            " ".join(part.split()) for part in (inspect.getdoc(function) or "").split("\n\n", 1)
        )
        MISTAKES[question].append(
            NamedMistake(
                function.__name__,
                title.rstrip("."),
                advice,
                breaks,
                function,
                signature,
                seen_directly,
            )
        )
        return function

    return enter


def variant_of(original: Function) -> Callable[[F], F]:
    """Enter another way to make a mistake, which gives other results but needs the same advice."""

    def enter(function: F) -> F:
        for entries in MISTAKES.values():
            entries += [replace(m, function=function) for m in entries if m.function is original]
        return function

    return enter
