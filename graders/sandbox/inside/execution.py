"""Runs a notebook's statements in order, skipping each one that fails."""

import builtins
import os
import re
import sys
from collections.abc import Callable, Iterable
from inspect import CO_COROUTINE
from pathlib import Path
from traceback import walk_tb
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any

from . import wire
from .messages import SLOW_IMPORTS, Load, Loaded, Origin, Place, Problem
from .plan import Plan
from .statements import BLANK, Statement, statements_of

MAX_PROBLEMS = 60
# A statement that no answer needs is tried only for this many lines, and only this many are given
# up on. Counting lines, not seconds, keeps the report the same on every machine.
EXPLORE_LINES = 5_000
EXPLORE_GIVE_UPS = 3
EXPLORE_SECONDS = 1.0

_ADDRESS = re.compile(r"0x[0-9a-fA-F]{8,}")


class _TooLong(BaseException):
    pass


class Execution:
    def __init__(self, load: Load, provided: set[str], scratch: str) -> None:
        self._load, self._provided, self._scratch = load, provided, scratch
        self._located = statements_of(load.program)
        self._plan = Plan([statement for _, statement in self._located], provided)
        self._needed = self._plan.needed(load.names)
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

    def run(self, start: Callable[[int, Place, float], None], stand_ins: dict[str, Any]) -> Loaded:
        """`start` is told of each statement, and its time limit, just before it runs."""
        self.names.update(stand_ins)
        for index, (cell, statement) in enumerate(self._located):
            place = _within(cell, statement.line)
            if statement.code is None:
                self._fail(Problem("syntax", self._tidy(statement.error), place), statement)
            elif index in self._load.overruns:
                self._fail(self._load.overruns[index], statement)
                self._leave_out(index)
                self._give_ups = EXPLORE_GIVE_UPS
            elif index in self._needed or self._worth_exploring(index):
                self._cell_starts[statement.code.co_filename] = cell
                seconds = self._load.seconds
                start(index, place, seconds if index in self._needed else EXPLORE_SECONDS)
                self._run_statement(index, statement.code, place)
                self.names.update(stand_ins)
            else:
                self._leave_out(index)
        for name in self._load.names:  # a function from a sibling module looks for helpers there
            if isinstance(function := self.names.get(name), FunctionType):
                function.__globals__.update(stand_ins)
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
            outcome = eval(code, self.names)
            if code.co_flags & CO_COROUTINE:
                __import__("asyncio").run(outcome)
        except _TooLong:
            self._give_ups += 1
            self._leave_out(index)
            message = "This statement runs long and no answer needs it, so it was left out."
            self._failures.append((Problem("timeout", message, place), set()))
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

    def _fail(self, problem: Problem, statement: Statement) -> None:
        self._failures.append((problem, statement.effects.binds))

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
        causes = [problem for problem, binds in self._failures if name in binds or binds & missing]
        return Origin(place, blank, causes[-1] if causes else None)

    def problem_from(self, error: BaseException, default: Place | None = None) -> Problem:
        place = self.place_in(walk_tb(error.__traceback__)) or default
        if isinstance(error, NameError | AttributeError) and BLANK.fullmatch(str(error.name)):
            return Problem("blank", "A blank is not filled in.", place)
        try:
            text = str(error)
        except Exception:
            text = ""
        message = f"{type(error).__name__}: {text[:600]}" if text else type(error).__name__
        return Problem("error", self._tidy(message), place)

    def place_in(self, frames: Iterable[tuple[FrameType, int]]) -> Place | None:
        """The last of `frames` that is in the student's own code."""
        places = [self._place_of(frame.f_code, line) for frame, line in frames]
        return next(filter(None, reversed(places)), None)

    def _place_of(self, code: CodeType, line: int | None) -> Place | None:
        line = max(line or code.co_firstlineno, 1)
        if code.co_filename in self._cell_starts:
            return _within(self._cell_starts[code.co_filename], line)
        file = os.path.normpath(code.co_filename).removeprefix(self._scratch + os.sep)
        return Place(0, line, file) if file in self._load.program.siblings else None

    def _tidy(self, message: str) -> str:
        """Without what differs from run to run."""
        return wire.clipped(_ADDRESS.sub("0x…", message.replace(self._scratch, ".")), 500)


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
