"""Everything that crosses between the judge and the sandbox."""

from collections.abc import Container
from posixpath import basename
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

MAX_FILE_BYTES = 16 * 2**20  # in the scratch folder

Text = Annotated[str, Meta(max_length=4_000)]
Count = Annotated[int, Meta(ge=0, lt=2**31)]


# Place, Listing, Problem and PublicCheck are stored in results too: changing one changes that
# format.
class Place(Struct, frozen=True):
    cell: Count  # counted from 1 over all cells, text included; 0 in a script
    line: Count  # counted from 1 within the cell, or within the script
    file: Text = ""  # empty for the graded file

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
    "timeout",  # this and the rest end the process
    "memory",
    "crash",
    "budget",  # no one call overran, but all of a question's calls together did
    "disk",  # the grader's own disk failed, which is never part of a result
]


class Problem(Struct, frozen=True):
    kind: ProblemKind
    message: Text
    place: Place | None = None
    # It comes of a library, file, right or version that the student may have had and we have not.
    only_here: bool = False

    @property
    def fatal(self) -> bool:
        return self.kind in ("timeout", "memory", "crash", "budget", "disk")


DENIED = "The grader's sandbox does not allow this."


def out_of_time(seconds: float) -> str:
    return f"It was stopped after {seconds:g} s of CPU time. Is there a loop that never ends?"


def out_of_memory(megabytes: int) -> str:
    return f"It was stopped for needing more than {megabytes} MB of memory."


class PublicCheck(Struct, frozen=True):
    passed: bool
    text: str


class Reply(Struct, frozen=True, array_like=True, tag=True):
    """The outcome of one call, or of reading one variable."""

    value: Any = None
    problem: Problem | None = None
    arguments: bytes = b""  # as they were after the call, in `wire.pack`'s form


class Definition(Struct, frozen=True):
    """What the notebook says about one graded name."""

    listing: Listing | None = None  # the statement that last bound it, or the cell that was lost
    blank: Place | None = None  # the first blank in that statement
    cause: Problem | None = None  # a failure in the notebook that this name depends on
    doubt: Problem | None = None  # one, however far back, that may not happen in Jupyter


class Call(Struct, frozen=True, array_like=True):
    """One call of a graded function. It is hashable, so it can key a cache of outcomes."""

    name: str
    arguments: bytes  # `wire.pack` of the positional arguments, as a list
    # With draws, the function is called that often, on fresh arguments but one running generator.
    # The value is then the results stacked in one array, or a list of them if their shapes differ.
    draws: int = 0


class Setup(Struct, frozen=True):
    """What a warm parent is told, once. It names paths and modules, and holds no answer."""

    scratch: str
    confined: bool
    private: list[bytes]  # as bytes, because a path need not be UTF-8
    memory_mb: int
    barred: tuple[str, ...]  # modules
    not_barred: tuple[str, ...]  # names within them
    provided: dict[str, bytes]  # the modules that every student has, by file name
    checks: str  # which of them holds the public checks
    template: list[str]  # its code cells, to compile once for the whole class

    @property
    def modules(self) -> set[str]:
        return {name.removesuffix(".py") for name in self.provided}


class Program(Struct, frozen=True):
    """A student's code, and the files that it may use."""

    cells: list[Cell]
    siblings: dict[str, list[Cell]] = {}  # the other notebooks and scripts, for `%run`
    files: dict[str, bytes] = {}


def file_to_run(path: str, files: Container[str]) -> str | None:
    """Which of `files` `%run path` means. The folders on the student's own machine are gone."""
    names = (name + ending for name in (path, basename(path)) for ending in ("", ".py"))
    return next((name for name in names if path and name in files), None)


class Way(Struct, frozen=True):
    """How a notebook is run."""

    # A quick run leaves out what no answer needs, and what only prints or draws. Any other run
    # gives each cell to IPython's shell, as a kernel does.
    quick: bool = True
    go_on: bool = True  # with the rest of a cell, past a statement that fails
    demonstrations: bool = False  # also run the lesson's own, which change no name


class Load(Struct, frozen=True, array_like=True, tag=True):
    program: Program
    way: Way
    names: list[str]
    stand_ins: dict[str, int]  # with the number of arguments that each takes
    overruns: dict[int, Problem]  # the statements that ended an earlier process, by index
    seconds: float  # for each statement
    seed: int
    explore: bool  # also try the short statements that no answer needs, to report their errors


class Calls(Struct, frozen=True, array_like=True, tag=True):
    calls: list[Call]
    seconds: float


class Read(Struct, frozen=True, array_like=True, tag=True):
    name: str
    seconds: float


class Check(Struct, frozen=True, array_like=True, tag=True):
    name: str
    seconds: float


# Imports that take longer than grading a notebook, by the word that shows the need for them.
SLOW_IMPORTS = {
    "scipy": ["scipy.spatial.distance", "scipy.special"],
    "stats": ["scipy.stats"],
    "sklearn": ["sklearn.metrics", "sklearn.cluster", "sklearn.preprocessing"],
    "pandas": ["pandas"],
    "matplotlib": ["matplotlib.pyplot", "matplotlib_inline.backend_inline"],
    "pylab": ["pylab", "matplotlib_inline.backend_inline"],
    "seaborn": ["seaborn"],
}


class Wants(Struct, frozen=True, array_like=True, tag=True):
    """The notebook needs slow imports, which a parent should make once for the whole class."""

    libraries: list[str]


class Started(Struct, frozen=True, array_like=True, tag=True):
    index: Count
    place: Place


class Origin(Struct, frozen=True):
    place: Place | None
    blank: Place | None
    cause: Problem | None
    doubt: Problem | None = None
    is_data: bool = False  # it holds something, and not a function


class Loaded(Struct, frozen=True, array_like=True, tag=True):
    problems: Annotated[list[Problem], Meta(max_length=100)]
    origins: dict[str, Origin]
    took_liberties: bool  # the next way of running it could give other values, with no error


class Ask(Struct, frozen=True, array_like=True, tag=True):
    """A stand-in wants the judge's value."""

    name: str
    arguments: list[Any]
    keywords: dict[str, Any]


ToSandbox = Load | Calls | Read | Check | Reply
FromSandbox = Reply | Wants | Started | Loaded | Ask
