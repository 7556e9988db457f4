"""Runs a notebook's statements in order, skipping each one that fails."""

import builtins
import os
import re
import sys
from collections.abc import Callable, Iterable
from importlib import import_module
from importlib.util import decode_source
from inspect import CO_COROUTINE
from pathlib import Path
from traceback import walk_tb
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any

from . import wire
from .messages import DENIED, SLOW_IMPORTS, Load, Loaded, Origin, Place, Problem
from .own_files import OwnFiles
from .plan import Plan
from .stand_ins import StandIn, put_in_place
from .statements import BLANK, Statement, compile_cell, statements_of

MAX_PROBLEMS = 60
# A statement that no answer needs is tried only for this many lines, and only this many are given
# up on. Counting lines, not seconds, keeps the report the same on every machine.
EXPLORE_LINES = 5_000
EXPLORE_GIVE_UPS = 3
EXPLORE_SECONDS = 1.0

_LEFT_OUT = "This statement runs long and no answer needs it, so it was left out."
_ANY_NAME = "*"
_ADDRESS = re.compile(r"0x[0-9a-fA-F]{8,}")


class _TooLong(BaseException):
    pass


class Execution:
    def __init__(self, load: Load, provided: set[str], scratch: str) -> None:
        self._load, self._provided, self._scratch = load, provided, scratch
        self._located = statements_of(load.program)
        self._plan = Plan([statement for _, statement in self._located], load.names, provided)
        self._needed = self._plan.needed
        self._cell_starts: dict[str, Place] = {}
        self._failures: list[tuple[Problem, set[str]]] = []
        self._last_binder: dict[str, int] = {}
        self._stale: set[str] = set()  # names that a left-out statement would have changed
        self._give_ups = 0
        self._has_star = any(statement.kind == "star" for _, statement in self._located)
        module = sys.modules["__main__"] = ModuleType("__main__")
        self.names = vars(module)
        self.names["__builtins__"] = builtins

    def slow_imports(self) -> list[str]:
        words = {word for index in self._needed for word in self._slow_words(index)}
        if any(map(self._plan.reaches_any_name, self._needed)):
            words.add("sklearn")
        imported = {word for index in self._needed for word in self._plan.effects[index].imports}
        modules = {Path(name).stem: cells for name, cells in self._load.program.siblings.items()}
        if imported & modules.keys() - self._provided:  # the student's own, which we do not parse
            text = "".join(cell.source for cells in modules.values() for cell in cells)
            words |= {word for word in SLOW_IMPORTS if word in text}
        return sorted(words)

    def _slow_words(self, index: int) -> set[str]:
        effects = self._plan.effects[index]
        words = effects.packages & SLOW_IMPORTS.keys()
        if "scipy" in words and "stats" in effects.words:
            words.add("stats")
        if effects.packages & self._provided:  # their functions import it when called
            words.add("sklearn")
        return words

    def run(self, start: Callable[[int, Place, float], None], stand_ins: list[StandIn]) -> Loaded:
        """`start` is told of each statement, and its time limit, just before it runs."""
        OwnFiles(self._scratch, self._provided, self._run_file, self.names).install()
        put_in_place(stand_ins, self.names)
        for index, (cell, statement) in enumerate(self._located):
            place = _within(cell, statement.line)
            if statement.code is None:
                self._fail(Problem("syntax", self._tidy(statement.error), place), statement)
            elif index in self._load.overruns:
                problem = self._load.overruns[index]
                if problem.kind == "timeout" and index not in self._needed:
                    problem = Problem("timeout", _LEFT_OUT, place)
                self._fail(problem, statement)
                self._leave_out(index)
                self._give_ups = EXPLORE_GIVE_UPS
            elif index in self._needed or self._worth_exploring(index):
                self._cell_starts[statement.code.co_filename] = cell
                seconds = self._load.seconds
                start(index, place, seconds if index in self._needed else EXPLORE_SECONDS)
                self._run_statement(index, statement.code, place)
                put_in_place(stand_ins, self.names)
            else:
                self._leave_out(index)
        for name in self._load.names:  # a function from a sibling module looks for helpers there
            if isinstance(function := self.names.get(name), FunctionType):
                put_in_place(stand_ins, function.__globals__)
        problems = [problem for problem, _ in self._failures[:MAX_PROBLEMS]]
        return Loaded(problems, {name: self._origin(name) for name in self._load.names})

    def _worth_exploring(self, index: int) -> bool:
        if not self._load.explore:
            return False
        statement, effects = self._located[index][1], self._plan.effects[index]
        if statement.kind == "definition":
            return True
        unknown = self._has_star and not all(map(self._plan.is_bound, effects.uses))
        return not (
            self._give_ups >= EXPLORE_GIVE_UPS
            or effects.uses & self._stale
            or unknown
            or self._slow_words(index)
        )

    def _leave_out(self, index: int) -> None:
        effects = self._plan.effects[index]
        self._stale |= effects.binds | (effects.uses & self._plan.changeable)

    def _run_statement(self, index: int, code: CodeType, place: Place) -> None:
        statement = self._located[index][1]
        before = {name: self.names.get(name, self) for name in self._load.names}
        try:
            if index not in self._needed:
                sys.settrace(_line_limit())
            _execute(code, self.names)
        except _TooLong:
            self._give_ups += 1
            self._leave_out(index)
            self._failures.append((Problem("timeout", _LEFT_OUT, place), set()))
        except BaseException as error:
            sys.settrace(None)
            if isinstance(error, MemoryError):
                raise
            if index in self._needed or self._stale.isdisjoint(statement.effects.uses):
                self._fail(self.problem_from(error, place), statement)
        else:
            self._stale -= statement.effects.binds
            if statement.kind != "other":
                before.update(dict.fromkeys(statement.effects.binds & before.keys(), self))
        finally:
            sys.settrace(None)
        for name, value in before.items():
            if self.names.get(name, self) is not value:
                self._last_binder[name] = index

    def _run_file(self, path: Path, names: dict[str, Any]) -> None:
        """A module of the student's own is run by the notebook's rule, with nothing left out."""
        start = Place(0, 1, self._tidy(os.path.relpath(path, self._scratch)))
        for statement in compile_cell(decode_source(path.read_bytes()), False, True):
            place = _within(start, statement.line)
            if statement.code is None:
                self._fail(Problem("syntax", self._tidy(statement.error), place), statement)
                continue
            self._cell_starts[statement.code.co_filename] = start
            try:
                _execute(statement.code, names)
            except (MemoryError, RecursionError):
                raise
            except (Exception, SystemExit) as error:
                self._fail(self.problem_from(error, place), statement)

    def _fail(self, problem: Problem, statement: Statement) -> None:
        unknown = statement.kind == "star" or statement.runs
        self._failures.append((problem, {_ANY_NAME} if unknown else statement.effects.binds))

    def _origin(self, name: str) -> Origin:
        place = blank = None
        if name in self._last_binder:
            cell, statement = self._located[self._last_binder[name]]
            place = _within(cell, statement.line)
            blank = _within(cell, statement.blank) if statement.blank else None
        code = getattr(self.names.get(name), "__code__", None)
        if isinstance(code, CodeType):
            place = self._place_of(code, code.co_firstlineno) or place
        missing = {each for each in self._plan.depends_on(name) if each not in self.names}
        missing |= {_ANY_NAME} if missing - vars(builtins).keys() else set()
        causes = [problem for problem, binds in self._failures if name in binds or binds & missing]
        is_data = name in self.names and not callable(self.names[name])
        return Origin(place, blank, causes[-1] if causes else None, is_data)

    def problem_from(self, error: BaseException, default: Place | None = None) -> Problem:
        place = self.place_in(walk_tb(error.__traceback__)) or default
        if isinstance(error, NameError | AttributeError) and BLANK.fullmatch(str(error.name)):
            return Problem("blank", "A blank is not filled in.", place)
        try:
            text = str(error)
        except Exception:
            text = ""
        message = f"{type(error).__name__}: {text[:600]}" if text else type(error).__name__
        if isinstance(error, PermissionError):
            message += f". {DENIED}"
        return Problem("error", self._tidy(message), place)

    def place_in(self, frames: Iterable[tuple[FrameType, int]]) -> Place | None:
        """The last of `frames` that is in the student's own code."""
        places = [self._place_of(frame.f_code, line) for frame, line in frames]
        return next(filter(None, reversed(places)), None)

    def _place_of(self, code: CodeType, line: int | None) -> Place | None:
        line = max(line or code.co_firstlineno, 1)
        cell = self._cell_starts.get(code.co_filename)
        return _within(cell, line) if cell else None

    def _tidy(self, message: str) -> str:
        """Without what differs from run to run."""
        return wire.clipped(_ADDRESS.sub("0x…", message.replace(self._scratch, ".")), 500)


def _execute(code: CodeType, names: dict[str, Any]) -> None:
    outcome = eval(code, names)
    if code.co_flags & CO_COROUTINE:  # a top-level `await`
        import_module("asyncio").run(outcome)


def _within(cell: Place, line: int) -> Place:
    return Place(cell.cell, cell.line + line - 1, cell.file)


def _line_limit() -> Callable[..., Any]:
    left = EXPLORE_LINES

    def trace(frame: FrameType, event: str, argument: Any) -> Any:
        nonlocal left
        if not frame.f_code.co_filename.startswith("<cell"):
            return None
        left -= 1
        if left < 0:
            raise _TooLong
        return trace

    return trace
