"""Names a mistake when the student's results match it, however their code is written."""

import warnings
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from kgrade.judge.cases import Case
from kgrade.judge.chance import Counts
from kgrade.judge.failures import Broken
from kgrade.judge.matchers import as_array
from kgrade.judge.student import Function, Student
from kgrade.judge.trials import Trial
from kgrade.results.record import Mistake
from kgrade.sandbox.inside import wire
from kgrade.sandbox.inside.messages import Call, Problem, Reply
from kgrade.solutions.catalog import named_mistakes
from kgrade.solutions.entries import NamedMistake

# Two versions of one mistake part ways on extreme inputs, say over an epsilon in a divisor.
MOST_DISAGREEMENT = 0.1
SAME_VALUE = 1e-3
BATCHES = 4  # of draws from each side, when distributions are compared
SAME_FREQUENCY = 5.0  # standard errors
DIVISION_ERRORS = ("ZeroDivisionError", "StatisticsError", "FloatingPointError")


def diagnose(question_id: str, trials: Sequence[Trial], student: Student) -> dict[Trial, Mistake]:
    """The mistakes that are recognised, each by the first broken rule that it explains."""
    known = named_mistakes(question_id)
    main = [trial for trial in trials if trial.rule.kind != "side"]
    groups = [("main", main)] + [("side", [trial]) for trial in trials if trial not in main]
    found: dict[Trial, NamedMistake] = {}
    for band, group in groups:
        broken = next((trial for trial in group if not trial.held), None)
        if broken is None:
            continue
        direct = [
            m for m in known if m.seen_directly and m.name == broken.failures[0].error.mistake
        ]
        candidates = [m for m in known if m.breaks == band and not m.seen_directly]
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("ignore")
            matches = _matches(candidates, group, student)
        # A side rule's inputs show a wrong shape too, but that is no mistake of its own.
        matches = matches or [m for m in direct if m.breaks == band]
        if len({m.name for m in matches}) == 1 and matches[0] not in found.values():
            found[broken] = matches[0]
    return {trial: Mistake(m.name, m.title, m.advice) for trial, m in found.items()}


def _matches(
    candidates: Sequence[NamedMistake], trials: Sequence[Trial], student: Student
) -> list[NamedMistake]:
    """The closest implementations; failing those, the families whose signature fits."""
    failed = [each.case for trial in trials for each in trial.failures if each.case]
    if not failed or any(trial.stopped_by for trial in trials):
        return []
    passed = [c for t in trials if not t.rule.large for c in t.tried if c not in failed]
    for families in (False, True):
        misses = {
            m: count
            for m in candidates
            if bool(m.signature) == families
            and (count := _disagreements(m, failed, passed, student)) is not None
        }
        if misses:
            return [m for m, count in misses.items() if count == min(misses.values())]
    return []


def _disagreements(
    mistake: NamedMistake, failed: Sequence[Case], passed: Sequence[Case], student: Student
) -> int | None:
    """None if there are too many, or if the mistake explains no failure."""
    explained = misses = 0
    for cases in (failed, passed):
        allowed = misses + int(MOST_DISAGREEMENT * len(cases))
        for case in cases:
            agrees = _agrees(mistake, case, student)
            explained += agrees is True
            misses += agrees is False
            if misses > allowed:
                return None
        if not explained:
            return None
    return misses


def _agrees(mistake: NamedMistake, case: Case, student: Student) -> bool | None:
    """None where the case says nothing either way."""
    theirs = student.replies[case.call]
    if mistake.signature:
        try:
            return mistake.signature(wire.unpack(case.call.arguments), theirs.value)
        except (TypeError, ValueError, IndexError, AttributeError, OverflowError):
            return False  # a result of another form altogether
    if case.experiment:
        ours, their_counts = _counts_of(mistake, case, student.seed), _counts(student, case)
        return _same_frequencies(ours, their_counts) if ours and their_counts else False
    ours_reply = _reply_of(mistake, case.call)
    if _is_undefined(ours_reply):
        # Where a main mistake divides by zero, each student's guard does something else.
        return _is_undefined(theirs) if mistake.breaks == "side" else None
    if case.call.draws:  # these draws are checked only for their form
        return None
    if ours_reply.problem or theirs.problem:
        return bool(ours_reply.problem and theirs.problem)
    return _same_value(ours_reply.value, theirs.value)


def _is_undefined(reply: Reply) -> bool:
    if reply.problem:
        return reply.problem.message.startswith(DIVISION_ERRORS)
    items = reply.value if isinstance(reply.value, list) else [reply.value]
    arrays = (as_array(item) for item in items)
    return any(array is not None and not np.isfinite(array).all() for array in arrays)


def _same_value(ours: Any, theirs: Any) -> bool:
    if isinstance(ours, list):
        same_length = isinstance(theirs, list) and len(ours) == len(theirs)
        return same_length and all(map(_same_value, ours, theirs))
    ours, theirs = np.asarray(ours), as_array(theirs)
    if theirs is None or theirs.shape != ours.shape:
        return False
    # Whole numbers that differ by one are different, however large they are.
    slack = min(SAME_VALUE * abs(ours).max() + 1e-7, 0.5 if ours.dtype.kind == "i" else np.inf)
    return bool((abs(ours - theirs) <= slack).all())


def _same_frequencies(ours: list[Counts], theirs: list[Counts]) -> bool:
    """The arcsine of a frequency's root has the same standard error whatever the chance."""
    for a, b in zip(ours, theirs, strict=True):
        gap = np.arcsin(np.sqrt(a.hits / a.trials)) - np.arcsin(np.sqrt(b.hits / b.trials))
        if abs(gap).max() > SAME_FREQUENCY * np.sqrt(1 / a.trials + 1 / b.trials) / 2:
            return False
    return True


def _counts(student: Student, case: Case) -> list[Counts] | None:
    assert case.experiment
    try:
        return case.experiment.counts(Function(student, case.call.name).draws, BATCHES)
    except Broken:
        return None


@lru_cache(maxsize=256)
def _counts_of(mistake: NamedMistake, case: Case, seed: int) -> list[Counts] | None:
    return _counts(Student(_InProcess(mistake), seed), case)


@lru_cache(maxsize=8192)
def _reply_of(mistake: NamedMistake, call: Call) -> Reply:
    """Mistakes are the staff's code, so they can run here, outside the sandbox."""
    arguments = [
        np.random.default_rng(each.seed) if isinstance(each, wire.Rng) else each
        for each in wire.unpack(call.arguments)
    ]
    try:
        values = [wire.plain(mistake.function(*arguments)) for _ in range(call.draws or 1)]
    except Exception as error:
        return Reply(problem=Problem("error", type(error).__name__))
    return Reply(wire.stacked(values) if call.draws else values[0])


class _InProcess:
    def __init__(self, mistake: NamedMistake) -> None:
        self._mistake = mistake

    def call(self, calls: Sequence[Call]) -> list[Reply]:
        return [_reply_of(self._mistake, call) for call in calls]
