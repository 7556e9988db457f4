"""A rule's inputs. They do not depend on the student, so each process draws them once."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NoReturn

import hypothesis
from hypothesis import Phase, given, settings
from hypothesis.internal.conjecture import providers

from kgrade.judge.chance import Experiment
from kgrade.judge.counterexamples import size_of
from kgrade.judge.rules import SETTINGS, Rule, discover
from kgrade.judge.student import Student
from kgrade.sandbox.inside.messages import Call

SHRINK_STEPS = 40


@dataclass(frozen=True, eq=False)
class Case:
    value: Any  # what the test is given
    call: Call  # the first that the test makes with it
    size: int
    experiment: Experiment | None  # set if the test judges a distribution
    drawn: bool = False


class _Stop(BaseException):
    """Not an `Exception`, which hypothesis would take for a failure to shrink."""


class _Recorder(Student):
    """Takes the student's place, and ends the test at its first call."""

    def __init__(self, seed: int) -> None:
        self.seed, self.last_call, self.last_experiment = seed, None, None

    def result(self, call: Call) -> NoReturn:
        self.last_call = call
        raise _Stop


def case_of(rule: Rule, value: Any, seed: int, drawn: bool = False) -> Case:
    recorder = _Recorder(seed)
    with suppress(_Stop):
        rule.body(recorder, value)
    assert recorder.last_call, f"{rule.test.__name__} never calls the student's function"
    call = recorder.last_call
    return Case(value, call, size_of(call), recorder.last_experiment, drawn)


@lru_cache(maxsize=256)
def cases_of(rule: Rule, seed: int) -> Sequence[Case]:
    """The explicit examples and the drawn ones, smallest first."""
    cases = [case_of(rule, value, seed) for value in rule.examples]
    if rule.strategy is not None:
        _search(rule, seed, lambda value: cases.append(case_of(rule, value, seed, drawn=True)))
    return sorted(cases, key=lambda case: case.size)


def shrink(rule: Rule, seed: int, fails: Callable[[Case], bool | None]) -> None:
    """Have hypothesis find a drawn failure again, and offer `fails` ever simpler cases.

    It ends after a fixed number of steps, or when `fails` gives None.
    """
    steps = 0

    def attempt(value: Any) -> None:
        nonlocal steps
        failed = fails(case_of(rule, value, seed))
        steps += bool(failed or steps)
        if failed is None or steps > SHRINK_STEPS:
            raise _Stop
        assert not failed

    # Flaky: an answer that keeps state between calls.
    with suppress(_Stop, AssertionError, hypothesis.errors.Flaky):
        _search(rule, seed, attempt)


def _search(rule: Rule, seed: int, attempt: Callable[[Any], None]) -> None:
    assert rule.strategy is not None

    @hypothesis.seed(seed_for(rule, seed))
    @settings(SETTINGS, phases=[Phase.generate, Phase.shrink])
    @given(rule.strategy)
    def search(value: Any) -> None:
        attempt(value)

    with without_local_constants():
        search()


def seed_for(rule: Rule, seed: int) -> str:
    """Tests that share a strategy still get different cases."""
    return f"{seed} {rule.test.__name__}"


@contextmanager
def without_local_constants() -> Iterator[None]:
    """Hypothesis mixes in numbers from the modules that it takes for local, and offers no switch.

    That would make the cases differ between a checkout and a wheel, and write a cache folder.
    """
    original = providers._get_local_constants
    providers._get_local_constants = providers.Constants  # type: ignore[attr-defined]
    providers.CONSTANTS_CACHE.cache.clear()
    try:
        yield
    finally:
        providers._get_local_constants = original


def inputs_digest(seed: int) -> str:
    """Equal on two installs exactly when they put the same inputs to the students."""
    digest = hashlib.sha256()
    for _, question in sorted(discover().items()):
        for rule in question.rules:
            for case in cases_of(rule, seed):
                digest.update(case.call.arguments + b"%d" % case.call.draws)
    return digest.hexdigest()[:16]
