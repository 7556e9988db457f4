"""What every run of a notebook has: each statement's turn, and what came of it."""

import ast
import builtins
import linecache
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.util import decode_source
from inspect import CO_COROUTINE
from itertools import groupby
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

from IPython.core.error import UsageError
from msgspec.structs import replace

from .causes import Causes
from .for_show import rewrite
from .libraries import slow_imports
from .messages import Cell, Load, Loaded, Origin, Place, Problem, Setup
from .own_files import OwnFiles
from .plan import Plan
from .problems import Problems, within
from .shell import Shell, name_of_cell
from .stand_ins import StandIn, put_in_place
from .statements import compile_cell, showing_of, statements_of

MAX_PROBLEMS = 60

LEFT_OUT = "This statement runs long and no answer needs it, so it was left out."
_GO_ON = "__go_on__"

Start = Callable[[int, Place, float], None]


class DiskFailed(Exception):
    def __init__(self, problem: Problem) -> None:
        self.problem = problem


class Execution(ABC, ast.NodeTransformer):
    def __init__(self, load: Load, shell: Shell, setup: Setup) -> None:
        self._load, self._shell, self._setup = load, shell, setup
        self._provided, self._scratch = provided, scratch = setup.modules, setup.scratch
        self._way, self.names = load.way, shell.user_ns
        siblings = [cell for cells in load.program.siblings.values() for cell in cells]
        self._showing = showing_of([*siblings, *load.program.cells], provided)
        self._located = statements_of(load.program, self._showing, self._way.quick)
        self._plan = Plan([statement for _, statement in self._located], load.names, provided)
        self.problems, self._causes = Problems(scratch), Causes(self._plan, self.names)
        self._last_binder: dict[str, int] = {}
        self._took_liberties = False
        self._running = 0
        self.shows = False  # whether its functions print or draw for real

    def slow_imports(self) -> list[str]:
        return slow_imports(self._load.program, self._plan, self._provided, self._way.quick)

    def run(self, start: Start, stand_ins: list[StandIn]) -> Loaded:
        """`start` is told of each statement, and its time limit, just before it runs."""
        self._start, self._stand_ins = start, stand_ins
        OwnFiles(self._scratch, self._provided, self._run_file).install()
        self._shell.run_file = self._run_file
        self._shell.ast_transformers.append(self)
        self._shell.compile.rename = self._name_inner_code
        vars(builtins)[_GO_ON] = self._going_on
        if not any(cell.start.cell for cell in self._load.program.cells):
            self.names["__file__"] = os.path.join(self._scratch, "script.py")
        put_in_place(stand_ins, self.names)
        for cell, group in groupby(range(len(self._located)), lambda i: self._located[i].cell):
            self._run_cell(cell, list(group))
        for name in self._load.names:  # a function from a sibling module looks for helpers there
            if isinstance(function := self.names.get(name), FunctionType):
                put_in_place(stand_ins, function.__globals__)
        origins = {name: self._origin(name) for name in self._load.names}
        return Loaded(self._causes.problems[:MAX_PROBLEMS], origins, self._took_liberties)

    @abstractmethod
    def _run_cell(self, cell: Cell, indexes: list[int]) -> None: ...

    def _place(self, index: int) -> Place:
        cell, statement = self._located[index]
        return within(cell.start, statement.line)

    def _cannot_run(self, index: int) -> bool:
        """Whether it is not Python, or ended an earlier process. That is then on record."""
        statement = self._located[index].statement
        if statement.error:
            problem = self.problems.of_syntax(statement.error, self._place(index))
        elif index in self._load.overruns:
            problem = self._load.overruns[index]
            if problem.kind == "timeout" and index not in self._plan.needed:
                problem = replace(problem, message=LEFT_OUT)
        else:
            return False
        self._causes.failed(statement, problem)
        self._causes.follow(index, statement, problem)
        return True

    @contextmanager
    def _turn(self, index: int, seconds: float) -> Iterator[None]:
        """Whatever goes wrong within it must be left in the shell's `error`."""
        statement = self._located[index].statement
        before = {name: self.names.get(name, self) for name in self._load.names}
        self._running, self._shell.error = index, None
        self._start(index, self._place(index), seconds)
        yield
        problem = self._problem(self._shell.error, self._place(index))
        if problem:
            # IPython has no error of its own for a file, or a magic, that is not here.
            lacking = statement.magic and statement.magic.file
            if lacking or isinstance(self._shell.error, UsageError):
                problem = replace(problem, only_here=True)
            self._causes.failed(statement, problem)
        elif statement.kind != "other":
            before.update(dict.fromkeys(statement.effects.binds & before.keys(), self))
        self._causes.follow(index, statement, problem)
        for name, value in before.items():
            if self.names.get(name, self) is not value:
                self._last_binder[name] = index
        put_in_place(self._stand_ins, self.names)

    def _problem(self, error: BaseException | None, place: Place) -> Problem | None:
        if isinstance(error, MemoryError):
            raise error
        problem = self.problems.of(error, place) if error is not None else None
        if problem and problem.kind == "disk":
            raise DiskFailed(problem)
        return problem

    def _run_file(self, path: Path, names: dict[str, Any]) -> None:
        """A module of the student's own, with nothing left out."""
        start = Place(0, 1, self.problems.tidy(os.path.relpath(path, self._scratch)))
        cell = Cell(start, decode_source(path.read_bytes()))
        self._register(cell)
        showing = showing_of([cell], self._provided)
        self.shows = not self._way.quick
        for statement in compile_cell(cell.source, True, showing, self._way.quick):
            place = within(start, statement.line)
            self._took_liberties |= statement.skips
            try:
                if statement.code is None:
                    raise statement.error or SyntaxError
                execute(statement.code, names)
            except (Exception, SystemExit) as error:
                self._took_liberties = True
                if isinstance(error, RecursionError) or not self._way.go_on:
                    raise
                if statement.code is None:
                    self._causes.failed(statement, self.problems.of_syntax(error, place))
                elif problem := self._problem(error, place):
                    self._causes.failed(statement, problem)

    def _register(self, cell: Cell) -> None:
        """So that an error has its place, and `inspect` finds the source."""
        name = name_of_cell(cell.source)
        self.problems.starts[name] = cell.start
        linecache.cache[name] = (len(cell.source), None, f"{cell.source}\n".splitlines(True), name)

    def _name_inner_code(self, filename: str) -> str:
        """For the code inside a magic, which IPython calls `<timed exec>` whatever its cell."""
        if filename not in self.problems.starts:
            magic, place = self._located[self._running].statement.magic, self._place(self._running)
            if not filename.startswith("<cell"):
                filename = f"<cell {place}>"
            self.problems.starts[filename] = within(place, 2 if magic and magic.body else 1)
        return filename

    def visit_Module(self, tree: ast.Module) -> ast.Module:
        """IPython calls this on each cell, and on the code inside a magic, before compiling."""
        if rewrite(tree.body, self._showing, skip=self._way.quick):
            self.shows = not self._way.quick
        if self._way.go_on and self._shell.turns is None:
            for position, node in enumerate(tree.body[:-1]):
                context = ast.withitem(ast.Call(ast.Name(_GO_ON, ast.Load()), [], []))
                tree.body[position] = ast.copy_location(ast.With([context], [node]), node)
        return tree

    @contextmanager
    def _going_on(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self._shell.error = error

    def _origin(self, name: str) -> Origin:
        place = blank = None
        if name in self._last_binder:
            cell, statement = self._located[self._last_binder[name]]
            place = within(cell.start, statement.line)
            blank = within(cell.start, statement.blank) if statement.blank else None
        code = getattr(self.names.get(name), "__code__", None)
        if isinstance(code, CodeType):
            place = self.problems.place_of(code, code.co_firstlineno) or place
        is_data = name in self.names and not callable(self.names[name])
        return Origin(place, blank, *self._causes.of(name), is_data)


def execute(code: CodeType, names: dict[str, Any]) -> None:
    outcome = eval(code, names)
    if code.co_flags & CO_COROUTINE:  # a top-level `await`
        import_module("asyncio").run(outcome)
