"""What each failed statement means for the graded names."""

import builtins
import sys
from typing import Any

from .messages import Problem
from .plan import HISTORY, Plan
from .statements import Statement

_ANY_NAME = "*"


class Causes:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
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

    def follow(self, index: int, statement: Statement, problem: Problem | None) -> None:
        """Pass any doubt on, from what a statement reads or met to all that it may change."""
        effects = self._plan.effects[index]
        if statement.kind == "definition":  # it reads nothing until it is called
            doubt = None
        elif problem and problem.only_here:
            doubt = problem
        else:
            doubt = self._doubt_among(effects.uses) or (None if problem else _caught(statement))
        if doubt:
            changed = effects.binds | (effects.uses & self._plan.changeable) | {"_"}
            self._doubts |= dict.fromkeys(changed, doubt)
        elif not problem and statement.kind != "other":
            for name in statement.effects.binds:
                self._doubts.pop(name, None)

    def of(self, name: str, names: dict[str, Any]) -> tuple[Problem | None, Problem | None]:
        """The last failure that left `name` or a part of it unset; and any doubt about it."""
        parts = self._plan.depends_on(name)
        missing = parts - names.keys()
        missing |= {_ANY_NAME} if missing - vars(builtins).keys() else set()
        causes = [problem for problem, binds in self._failures if name in binds or binds & missing]
        doubt = self._doubt_among(parts) or self._doubts.get(_ANY_NAME)
        return (causes[-1] if causes else None), doubt

    def _doubt_among(self, names: set[str]) -> Problem | None:
        keys = {"_" if HISTORY.fullmatch(name) else name for name in names} & self._doubts.keys()
        return self._doubts[min(keys)] if keys else None


def _caught(statement: Statement) -> Problem | None:
    """A `try` round an import takes another branch here if the library is missing."""
    for package in sorted(statement.tried_packages - sys.modules.keys()):
        return Problem("error", f"The library {package} is not installed.", only_here=True)
    return None
