"""Everything that crosses between the judge and the sandbox."""

from typing import Any, Literal

from msgspec import Struct


class Place(Struct, frozen=True):
    cell: int  # counted from 1 over all cells, text included; 0 in a script
    line: int  # counted from 1 within the cell, or within the script
    file: str = ""  # empty for the graded file

    def __str__(self) -> str:
        where = f"cell {self.cell}, line {self.line}" if self.cell else f"line {self.line}"
        return f"{self.file}, {where}" if self.file else where


class Cell(Struct, frozen=True):
    start: Place
    source: str


class Listing(Struct, frozen=True):
    """A piece of the student's code."""

    start: Place
    source: str


ProblemKind = Literal[
    "syntax",
    "error",
    "blank",
    "missing",  # the name holds nothing
    "barred",  # a library's own version of the function was called
    "timeout",  # this and the next three end the process
    "memory",
    "crash",
    "budget",  # no one call overran, but all of a question's calls together did
]


class Problem(Struct, frozen=True):
    kind: ProblemKind
    message: str
    place: Place | None = None

    @property
    def fatal(self) -> bool:
        return self.kind in ("timeout", "memory", "crash", "budget")


class PublicCheck(Struct, frozen=True):
    passed: bool
    text: str


class Reply(Struct, frozen=True, array_like=True):
    """The outcome of one call, or of reading one variable."""

    value: Any = None
    problem: Problem | None = None
    arguments: bytes = b""  # as they were after the call, in `wire.pack`'s form


class Definition(Struct, frozen=True):
    """What the notebook says about one graded name."""

    listing: Listing | None = None  # the statement that last bound it, or the cell that was lost
    blank: Place | None = None  # the first blank in that statement
    cause: Problem | None = None  # a failure in the notebook that this name depends on


class Call(Struct, frozen=True, array_like=True):
    """One call of a graded function. It is hashable, so it can key a cache of outcomes."""

    name: str
    arguments: bytes  # `wire.pack` of the positional arguments, as a list
    # With draws, the function is called that often, on fresh arguments but one running generator.
    # The value is then the results stacked in one array, or a list of them if their shapes differ.
    draws: int = 0
