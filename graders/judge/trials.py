"""Tries one rule on one student, and finds the smallest input that breaks it."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from kgrade.judge.cases import Case, cases_of, shrink
from kgrade.judge.failures import Broken, NoResult
from kgrade.judge.rules import Rule
from kgrade.judge.student import Student
from kgrade.sandbox.inside.messages import Call, Problem

# Characters. Below this a counterexample is a few one-digit numbers, and shrinking gains nothing.
SMALL_ENOUGH = 150


@dataclass(frozen=True)
class Failure:
    error: Broken
    call: Call | None
    case: Case | None = None

    @property
    def problem(self) -> Problem | None:
        return self.error.problem if isinstance(self.error, NoResult) else None

    @property
    def fatal(self) -> bool:
        return bool(self.problem and self.problem.fatal)


@dataclass(eq=False)
class Trial:
    rule: Rule
    tried: list[Case] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)  # smallest first

    @property
    def held(self) -> bool:
        return not self.failures

    @property
    def stopped_by(self) -> Problem | None:
        return next((each.problem for each in self.failures if each.fatal), None)


def try_rule(rule: Rule, student: Student) -> Trial:
    trial, student.patient = Trial(rule), rule.large
    if not rule.has_cases:
        trial.failures += filter(None, [_attempt(rule, student, None)])
        return trial
    cases = cases_of(rule, student.seed)
    student.fetch([case.call for case in cases if not case.experiment])
    for case in cases:
        trial.tried.append(case)
        if failure := _attempt(rule, student, case):
            trial.failures.append(failure)
            if failure.fatal or case.experiment:  # each further case would cost many draws
                break
    return trial


def smallest_failure(trial: Trial, student: Student) -> Failure:
    """The first failure, made smaller by hypothesis where that can help."""
    best, student.patient = trial.failures[0], False
    drawn = any(each.case and each.case.drawn for each in trial.failures)
    if not drawn or trial.stopped_by or (best.case and best.case.size <= SMALL_ENOUGH):
        return best

    def fails(case: Case) -> bool | None:
        nonlocal best
        failure = _attempt(trial.rule, student, case)
        if failure and failure.fatal:
            return None
        if failure and best.case and case.size < best.case.size:
            best = failure
        return failure is not None

    shrink(trial.rule, student.seed, fails)
    return best


def _attempt(rule: Rule, student: Student, case: Case | None) -> Failure | None:
    arguments: list[Any] = [case.value] if case else []
    student.last_call = None
    try:
        with np.errstate(all="ignore"):
            rule.body(student, *arguments)
    except Broken as error:
        call = case.call if case and error.picture else student.last_call  # the first batch
        return Failure(error.with_traceback(None), call, case)
    except AssertionError as error:
        return Failure(Broken(str(error) or "The rule does not hold."), student.last_call, case)
    return None
