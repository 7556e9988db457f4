"""Names a mistake when the student's results match it, however their code is written."""

import warnings
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from kgrade.judge.cases import Case, cases_of
from kgrade.judge.chance import Counts
from kgrade.judge.failures import Broken
from kgrade.judge.matchers import as_array, resembles
from kgrade.judge.student import Function, Student
from kgrade.judge.trials import Trial
from kgrade.results.record import Mistake
from kgrade.sandbox.inside import wire
from kgrade.sandbox.inside.messages import Call, Problem, Reply
from kgrade.solutions import reference
from kgrade.solutions.catalog import named_mistakes
from kgrade.solutions.entries import NamedMistake

# Two versions of one mistake part ways on extreme inputs, say over an epsilon in a divisor.
MOST_DISAGREEMENT = 0.1  # of the inputs on which the student fails
TINY = 1e-4  # results below this size are compared as if they were this large
# Frequencies this many standard errors apart are different.
DIFFERENT_FREQUENCY = 5.0
# For each look: the mistake's batches, the student's, and a gap so small that the search can end.
LOOKS = ((1, 1, 0.0), (4, 1, 2.7), (4, 4, DIFFERENT_FREQUENCY))
DIVISION_ERRORS = ("ZeroDivisionError", "StatisticsError", "FloatingPointError")


def diagnose(question_id: str, trials: Sequence[Trial], student: Student) -> dict[Trial, Mistake]:
    """The mistakes that are recognised, each by the first broken rule that it explains."""
    main = [trial for trial in trials if trial.rule.kind != "side"]
    main_broken = next((trial for trial in main if not trial.held), None)
    found: dict[Trial, NamedMistake] = {}

    def look(band: str, broken: Trial, compared: Sequence[Trial]) -> None:
        known = [m for m in named_mistakes(question_id) if m.breaks == band]
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("ignore")
            matches = _matches([m for m in known if not m.seen_directly], compared, student)
        matches = matches or [m for m in known if m.name == broken.failures[0].error.mistake]
        if len({m.name for m in matches}) == 1 and matches[0] not in found.values():
            found[broken] = matches[0]

    if main_broken:
        look("main", main_broken, main)
    # An answer that is wrong in some unknown way may match a side mistake by accident.
    understood = main_broken is None or main_broken in found
    for trial in trials:
        if trial.rule.kind == "side" and not trial.held:
            look("side", trial, [trial] if understood else [])
    return {trial: Mistake(m.name, m.title, m.advice) for trial, m in found.items()}


def _matches(
    candidates: Sequence[NamedMistake], trials: Sequence[Trial], student: Student
) -> list[NamedMistake]:
    """The closest implementations; failing those, the families whose signature fits."""
    failed = [each.case for trial in trials for each in trial.failures if each.case]
    if not failed or any(trial.stopped_by for trial in trials):
        return []
    rules = [trial.rule for trial in trials if not trial.rule.large]
    others = [c for rule in rules for c in cases_of(rule, student.seed) if c not in failed]
    for families in (False, True):
        misses = {
            m: count
            for m in candidates
            if bool(m.signature) == families
            and (count := _disagreements(m, failed, others, student)) is not None
        }
        if misses:
            return [m for m, count in misses.items() if count == min(misses.values())]
    return []


def _disagreements(
    mistake: NamedMistake, failed: Sequence[Case], others: Sequence[Case], student: Student
) -> int | None:
    """None if there are too many, or if the mistake explains no failure."""
    explained = misses = 0
    for case in failed:
        agrees = _agrees(mistake, case, student)
        explained += agrees is True
        misses += agrees is False
        if misses > MOST_DISAGREEMENT * len(failed):
            return None
    if explained and all(_agrees(mistake, case, student) is not False for case in others):
        return misses
    return None


def _agrees(mistake: NamedMistake, case: Case, student: Student) -> bool | None:
    """None where the case says nothing either way."""
    student.fetch([case.call])
    theirs = student.replies[case.call]
    if mistake.signature:
        try:
            return mistake.signature(wire.unpack(case.call.arguments), theirs.value)
        except (TypeError, ValueError, IndexError, AttributeError, OverflowError):
            return False  # a result of another form altogether
    if case.experiment:
        return _same_frequencies(mistake, student, case)
    if case.call.draws:  # these few are only for checking the form
        return None
    ours = _reply_of(mistake.function, case.call)
    if _is_undefined(ours):
        # Where a main mistake divides by zero, each student's guard does something else.
        return _is_undefined(theirs) if mistake.breaks == "side" else None
    if ours.problem or theirs.problem:
        return bool(ours.problem and theirs.problem)
    if not resembles(ours.value, theirs.value, TINY):
        return False
    right = _reply_of(getattr(reference, case.call.name), case.call)
    return None if resembles(right.value, ours.value, TINY) else True


def _is_undefined(reply: Reply) -> bool:
    if reply.problem:
        return reply.problem.message.startswith(DIVISION_ERRORS)
    items = reply.value if isinstance(reply.value, list) else [reply.value]
    arrays = (as_array(item) for item in items)
    return any(array is not None and not np.isfinite(array).all() for array in arrays)


def _same_frequencies(mistake: NamedMistake, student: Student, case: Case) -> bool:
    for our_batches, their_batches, close_enough in LOOKS:
        ours = _counts_of(mistake, case, student.seed, our_batches)
        theirs = _counts(student, case, their_batches)
        gap = max(map(_standard_errors_apart, ours, theirs)) if ours and theirs else np.inf
        if not close_enough < gap < DIFFERENT_FREQUENCY:
            break
    return gap < DIFFERENT_FREQUENCY


def _standard_errors_apart(a: Counts, b: Counts) -> float:
    """The arcsine of a frequency's root has the same standard error whatever the chance."""
    gaps = np.arcsin(np.sqrt(a.hits / a.trials)) - np.arcsin(np.sqrt(b.hits / b.trials))
    return float(2 * abs(gaps).max() / np.sqrt(1 / a.trials + 1 / b.trials))


def _counts(student: Student, case: Case, batches: int) -> list[Counts] | None:
    assert case.experiment
    try:
        return case.experiment.counts(Function(student, case.call.name).draws, batches)
    except Broken:
        return None


@lru_cache(maxsize=1024)
def _counts_of(mistake: NamedMistake, case: Case, seed: int, batches: int) -> list[Counts] | None:
    return _counts(Student(_InProcess(mistake), seed), case, batches)


@lru_cache(maxsize=8192)
def _reply_of(function: Callable[..., Any], call: Call) -> Reply:
    """This is the staff's code, so it can run here, outside the sandbox."""
    arguments = [
        np.random.default_rng(each.seed) if isinstance(each, wire.Rng) else each
        for each in wire.unpack(call.arguments)
    ]
    try:
        values = [wire.plain(function(*arguments)) for _ in range(call.draws or 1)]
    except Exception as error:
        return Reply(problem=Problem("error", type(error).__name__))
    return Reply(wire.stacked(values) if call.draws else values[0])


class _InProcess:
    def __init__(self, mistake: NamedMistake) -> None:
        self._mistake = mistake

    def call(self, calls: Sequence[Call], long: bool = False) -> list[Reply]:
        return [_reply_of(self._mistake.function, call) for call in calls]
