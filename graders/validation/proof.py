"""Holds the hidden tests against every known answer, and counts what went as it should."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from kgrade.grading import grade_upload
from kgrade.intake.files import Upload
from kgrade.judge.questions import judge_notebook
from kgrade.judge.rules import EVERY_FUNCTION, discover
from kgrade.lesson.source import READINGS, Lesson
from kgrade.lesson.template import template_notebook
from kgrade.results.record import QuestionResult
from kgrade.sandbox.confinement import Confinement
from kgrade.sandbox.notebook import open_source
from kgrade.settings import Settings
from kgrade.solutions import catalog, reference
from kgrade.solutions.readings import ANSWERS
from kgrade.validation.answers import (
    Answer,
    judge_answer,
    known_answers,
    wrong_diagnosis,
    wrong_mark,
)

LEAST_RIGHT_ANSWERS = 3
Map = Callable[..., Iterable[Any]]  # the built-in `map`, or a pool's


@dataclass
class Findings:
    """A table of passed and tried, by row and column, and a sentence for each failure."""

    passed: Counter[tuple[str, str]] = field(default_factory=Counter)
    tried: Counter[tuple[str, str]] = field(default_factory=Counter)
    failures: list[str] = field(default_factory=list)

    def count(self, row: str, column: str, subject: str, failure: str) -> None:
        self.tried[row, column] += 1
        self.passed[row, column] += not failure
        if failure:
            self.failures.append(f"{row}: {subject} {failure}".strip())


def missing_parts(lesson: Lesson) -> list[str]:
    """What an instructor who adds or renames a question has yet to write."""
    tests, asked = discover(), {question.id for question in lesson.questions}
    gaps = [f"{name}: the lesson has no such question." for name in sorted(tests.keys() - asked)]
    for name in sorted(asked - {READINGS}):
        if not hasattr(reference, name):
            gaps.append(f"{name}: solutions/reference.py has no such function.")
        if name not in tests or not any(rule.kind == "main" for rule in tests[name].rules):
            gaps.append(f"{name}: no file in graders/hidden/ has a main rule for it.")
    tested = {rule.part for rule in tests[READINGS].rules}
    for reading in lesson.readings:
        if reading.number not in tested or not ANSWERS.keys() >= set(reading.variables):
            gaps.append(f"reading_{reading.number}: it needs a hidden test and model answers.")
    return gaps


def functions_of(lesson: Lesson) -> list[str]:
    return [question.id for question in lesson.questions if question.id != READINGS]


def prove(
    questions: Sequence[str], seeds: range, right_only: bool, settings: Settings, map_: Map
) -> Findings:
    answers = [answer for question in questions for answer in known_answers(question)]
    answers = [answer for answer in answers if answer.breaks == "nothing" or not right_only]
    jobs = [(answer, seed, settings) for seed in seeds for answer in answers]
    findings = Findings()
    rejecting: dict[str, set[str]] = defaultdict(set)
    for (answer, seed, _), result in zip(jobs, map_(_judged, jobs), strict=True):
        subject = answer.name + (f", under seed {seed}," if len(seeds) > 1 else "")
        if isinstance(result, str):
            findings.failures.append(f"{answer.question}: {subject} {result}")
            continue
        marks, diagnosis = _columns(answer)
        findings.count(answer.question, marks, subject, wrong_mark(answer, result))
        findings.count(answer.question, diagnosis, subject, wrong_diagnosis(answer, result))
        rejecting[answer.question] |= _broken_rules(result)
    for question in questions:
        if len(catalog.right_answers(question)) < LEAST_RIGHT_ANSWERS:
            failure = f"it needs {LEAST_RIGHT_ANSWERS} right answers, counting the reference."
            findings.failures.append(f"{question}: {failure}")
        for rule in [] if right_only else discover()[question].rules:
            failure = "" if rule.text in rejecting[question] else "rejects no known answer."
            findings.count(question, "tests that reject", rule.test.__name__, failure)
    if not right_only and discover().keys() <= {*questions, READINGS}:
        for rule in EVERY_FUNCTION.rules:
            if not any(rule.text in texts for texts in rejecting.values()):
                findings.failures.append(f"{rule.test.__name__} rejects no known answer.")
    return findings


def _judged(job: tuple[Answer, int, Settings]) -> QuestionResult | str:
    try:
        return judge_answer(*job)
    except Exception as error:
        return f"makes a hidden test raise {error!r}."


def _columns(answer: Answer) -> tuple[str, str]:
    if answer.breaks == "nothing":
        return "right: full marks", "right: told nothing"
    return "wrong: in band", "mistakes: named" if answer.mistake else "others: told nothing"


def _broken_rules(result: QuestionResult) -> set[str]:
    return {rule.text for rule in result.rules if rule.outcome == "broken"}


def prove_whole_notebooks(lesson: Lesson, seed: int, findings: Findings) -> None:
    """The untouched template earns nothing, and the readings accept the model answers alone."""
    template = Upload({"kmeans.ipynb": json.dumps(template_notebook(lesson)).encode()})
    result = grade_upload(template, Settings.with_options(seed=seed), Confinement())
    for each in result.questions:
        failure = (
            "" if each.verdict == "blank" and not each.points else f"is judged {each.verdict}."
        )
        findings.count(
            each.id, "template: 0", "the template", failure and f"{failure} {each.doubt}"
        )

    asked = [question for question in lesson.questions if question.id == READINGS]
    readings_only = Lesson(asked, lesson.readings, [])
    for column, subject, values, outcome in (
        ("right: full marks", "the model answer to", ANSWERS, "held"),
        ("tests that reject", "the answer -1 to", dict.fromkeys(ANSWERS, -1), "broken"),
    ):
        with open_source("\n".join(f"{k} = {v!r}" for k, v in values.items())) as notebook:
            (judged,) = judge_notebook(notebook, readings_only, seed)
        if judged.verdict == "fault":
            findings.failures.append(f"{READINGS}: {judged.doubt}")
        for rule in judged.rules:
            failure = "" if rule.outcome == outcome else f"has {rule.outcome} it. {rule.reason}"
            findings.count(READINGS, column, f'{subject} "{rule.text}"', failure)
