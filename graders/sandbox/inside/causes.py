"""What each failed statement means for the graded names."""

import builtins
import sys
from importlib.util import find_spec
from typing import Any

from .messages import Problem
from .plan import HISTORY, Plan
from .statements import BLANK, Statement

_ANY_NAME, _FROM_A_MAGIC = "*", "?"


class Causes:
    def __init__(self, plan: Plan, names: dict[str, Any]) -> None:
        self._plan, self._names = plan, names
        self._failures: list[tuple[Problem, set[str]]] = []  # with the names that each left unset
        self._doubts: dict[str, Problem] = {}  # the names that may hold something else in Jupyter

    @property
    def problems(self) -> list[Problem]:
        return [problem for problem, _ in self._failures]

    def report(self, problem: Problem) -> None:
        """A problem that no answer depends on."""
        self._failures.append((problem, set()))

    def failed(self, statement: Statement, problem: Problem) -> None:
        unknown = statement.kind == "star" or (statement.magic and statement.magic.file)
        binds = {_ANY_NAME} if unknown else statement.effects.binds
        self._failures.append((problem, binds))
        if problem.only_here:
            self._doubts |= dict.fromkeys(binds, problem)
            if "get_ipython" in statement.effects.uses:  # a magic may set names that we cannot see
                self._doubts[_FROM_A_MAGIC] = problem

    def follow(self, index: int, statement: Statement, problem: Problem | None) -> None:
        """Pass any doubt on, from what a statement reads or met to all that it may change."""
        effects = self._plan.effects[index]
        doubt = problem if problem and problem.only_here else None
        if statement.kind != "definition":  # which reads nothing until it is called
            doubt = doubt or self._doubt_among(effects.uses)
        if not (doubt or problem) and (statement.branches or statement.kind == "definition"):
            doubt = _missing_library(statement)
        if doubt and statement.kind == "definition":
            self._doubts |= dict.fromkeys(statement.effects.binds, doubt)
        elif doubt:
            changed = effects.binds | (effects.uses & self._plan.changeable) | {"_"}
            self._doubts |= dict.fromkeys(changed, doubt)
        elif statement.branches and not problem:  # such as `if "google.colab" in sys.modules`
            for name in statement.effects.binds - self._names.keys():
                message = f"{name} is set only under a condition that does not hold here."
                self._doubts[name] = Problem("error", message, only_here=True)
        elif not problem:
            for name in statement.effects.binds - effects.uses:
                self._doubts.pop(name, None)

    def of(self, name: str) -> tuple[Problem | None, Problem | None]:
        """The last failure that left `name` or a part of it unset; and any doubt about it."""
        parts = self._plan.depends_on(name)
        missing = parts - self._names.keys()
        missing |= {_ANY_NAME} if missing - vars(builtins).keys() else set()
        causes = [problem for problem, binds in self._failures if name in binds or binds & missing]
        from_nowhere = any(
            not (self._plan.is_bound(part) or BLANK.fullmatch(part)) for part in parts - {name}
        )
        doubt = self._doubt_among(parts | {_ANY_NAME, _FROM_A_MAGIC if from_nowhere else name})
        return (causes[-1] if causes else None), doubt

    def _doubt_among(self, names: set[str]) -> Problem | None:
        keys = {"_" if HISTORY.fullmatch(name) else name for name in names} & self._doubts.keys()
        return self._doubts[min(keys)] if keys else None


def _missing_library(statement: Statement) -> Problem | None:
    """Code that catches a failed import takes another branch here than where it was written."""
    for package in sorted(statement.effects.packages - sys.modules.keys() - {""}):
        if not find_spec(package):
            return Problem("error", f"The library {package} is not installed.", only_here=True)
    return None
