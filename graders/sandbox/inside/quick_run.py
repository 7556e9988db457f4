"""The first run of a notebook: only what the answers need, each statement on its own.

It is a shortcut, so it may award points but never take them. It notes each liberty that could
change a value without an error, and the judge then gives a lost answer a run of `shell_run.py`.
"""

import builtins
import sys
from collections.abc import Callable
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

from . import surroundings
from .execution import LEFT_OUT, Execution, Start, execute
from .libraries import slow_words
from .messages import Cell, Loaded, Problem
from .plan import HISTORY
from .stand_ins import StandIn

# A statement that no answer needs is tried only for this many lines, and only this many are given
# up on. Counting lines, not seconds, keeps the report the same on every machine.
EXPLORE_LINES = 5_000
EXPLORE_GIVE_UPS = 3
EXPLORE_SECONDS = 1.0


class _TooLong(BaseException):
    pass


class QuickRun(Execution):
    def run(self, start: Start, stand_ins: list[StandIn]) -> Loaded:
        self._stale: set[str] = set()  # names that a left-out statement would have changed
        self._give_ups = 0
        self._has_star = any(statement.kind == "star" for _, statement in self._located)
        words = {word for index in self._plan.needed for word in self._plan.effects[index].words}
        if "tqdm" in words:
            surroundings.switch_off_progress_bars()
        own_modules = {Path(name).stem for name in self._load.program.siblings} - self._provided
        self._took_liberties = bool(
            any(statement.skips or statement.magic for _, statement in self._located)
            or any(cell.start.file for cell, _ in self._located)  # from a `%run`
            or words & {"tqdm", *own_modules}
            or any(map(HISTORY.fullmatch, words))
        )
        return super().run(start, stand_ins)

    def _run_cell(self, cell: Cell, indexes: list[int]) -> None:
        if cell.source not in self._setup.template and self._shell.is_bare_magic(cell.source):
            self._took_liberties = True
            return
        self._register(cell)
        may_have_stopped = False  # Jupyter ends a cell at its first error
        for index in indexes:
            statement = self._located[index].statement
            needed = index in self._plan.needed
            if self._cannot_run(index) or not (needed or self._worth_exploring(index)):
                self._leave_out(index)
                self._give_ups += EXPLORE_GIVE_UPS * (index in self._load.overruns)
                may_have_stopped = True
                continue
            known = vars(builtins) | self.names if may_have_stopped and needed else {}
            assert statement.code
            with self._turn(index, self._load.seconds if needed else EXPLORE_SECONDS):
                ran = self._run_statement(index, statement.code, needed)
            if known:
                # A name that is only added can raise a mark. One that is changed can lower it.
                binds = self.names if statement.kind == "star" else statement.effects.binds
                self._took_liberties |= bool(
                    any(known[name] is not self.names.get(name) for name in binds & known.keys())
                    or (statement.kind == "other" and statement.effects.uses & known.keys())
                )
            may_have_stopped |= not ran

    def _worth_exploring(self, index: int) -> bool:
        """A short statement is tried even if no answer needs it, so that its error is reported."""
        statement, effects = self._located[index].statement, self._plan.effects[index]
        if not self._load.explore or statement.kind == "definition":
            return self._load.explore
        return not (
            self._give_ups >= EXPLORE_GIVE_UPS
            or effects.uses & self._stale
            or (self._has_star and not all(map(self._plan.is_bound, effects.uses)))
            or slow_words(effects, self._provided)
            or "get_ipython" in effects.uses
            or any(map(HISTORY.fullmatch, effects.uses))
        )

    def _leave_out(self, index: int) -> None:
        effects = self._plan.effects[index]
        self._stale |= effects.binds | (effects.uses & self._plan.changeable)

    def _run_statement(self, index: int, code: CodeType, needed: bool) -> bool:
        """Whether it ran to its end."""
        effects = self._located[index].statement.effects
        try:
            if not needed:
                sys.settrace(_line_limit())
            execute(code, self.names)
        except _TooLong:
            self._give_ups += 1
            self._leave_out(index)
            self._causes.report(Problem("timeout", LEFT_OUT, self._place(index)))
        except BaseException as error:
            self._shell.error = error
        else:
            self._stale -= effects.binds
            return self._shell.error is None
        finally:
            sys.settrace(None)
        return False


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
