"""Why lost marks may not be the student's fault."""

from collections.abc import Iterable

from kgrade.sandbox.inside.messages import Problem


def may_work_elsewhere(problems: Iterable[Problem | None]) -> str:
    """For the TA, if the answer met something that the student's own Jupyter may not have."""
    for problem in filter(None, problems):
        if problem.only_here:
            where = f" at {problem.place}" if problem.place else ""
            return f"It may work in the student's own Jupyter, but failed{where}: {problem.message}"
    return ""
