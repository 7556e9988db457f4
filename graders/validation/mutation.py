"""Every mutant of a right answer that differs from the reference must lose points."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial

from kgrade.judge.functions import judge_function
from kgrade.judge.rules import discover
from kgrade.judge.student import Student
from kgrade.sandbox.inside.messages import Definition
from kgrade.settings import Limits, Settings
from kgrade.solutions import catalog
from kgrade.solutions.brute_force import INPUTS
from kgrade.validation.answers import open_answer
from kgrade.validation.mutants import mutants_of
from kgrade.validation.oracle import differing_calls
from kgrade.validation.proof import Findings, Map

# Many mutants loop for ever, and no right answer needs a fifth of this for one call.
SETTINGS = Settings.with_options(limits=Limits(call_seconds=0.5))


@dataclass(frozen=True)
class Mutant:
    question: str
    parent: str
    change: str
    source: str


def mutate(questions: Sequence[str], most: int, seeds: range, map_: Map) -> Findings:
    """Of more than `most` mutants, a fixed sample is tried."""
    findings = Findings()
    for question in set(questions) - INPUTS.keys():
        findings.failures.append(f"{question}: solutions/brute_force.py has no inputs for it.")
    mutants = [
        Mutant(question, parent, change, mutant)
        for question in filter(INPUTS.__contains__, questions)
        for parent, source in catalog.right_answers(question).items()
        for mutant, change in mutants_of(source).items()
    ]
    sample = random.Random(0).sample(range(len(mutants)), min(most, len(mutants)))
    mutants = [mutants[i] for i in sorted(sample)]
    outcomes = map_(partial(_try_mutant, seeds=seeds), mutants)
    for mutant, (differs, full_marks) in zip(mutants, outcomes, strict=True):
        subject = f"{mutant.parent}, with {mutant.change},"
        if differs:
            failure = f"earns full marks under seed {full_marks[0]}." if full_marks else ""
            findings.count(mutant.question, "differ: lose points", subject, failure)
        else:
            # The hidden tests may see what brute force did not, so this is no failure.
            cell = mutant.question, "others: keep them"
            findings.tried[cell] += 1
            findings.passed[cell] += len(full_marks) == len(seeds)
    return findings


def _try_mutant(mutant: Mutant, seeds: range) -> tuple[bool, list[int]]:
    """Whether brute force tells it from the reference, and the seeds that give it full marks."""
    question, full_marks = discover()[mutant.question], []
    with open_answer(mutant.question, mutant.source, SETTINGS) as notebook:
        notebook.begin([question.id])
        rounding = _where_rounding_decides(question.id, mutant.parent)
        differs = bool(differing_calls(notebook, question.id, rounding))
        for seed in seeds:
            notebook.begin([question.id])
            if judge_function(question, Student(notebook, seed), Definition()).share == 1:
                full_marks.append(seed)
    return differs, full_marks


@cache
def _where_rounding_decides(question: str, parent: str) -> frozenset[int]:
    """The inputs on which the right answer itself, say in float32, parts from the reference."""
    found: frozenset[int] = frozenset()
    with open_answer(question, catalog.right_answers(question)[parent], Settings()) as notebook:
        notebook.begin([question])
        while more := differing_calls(notebook, question, found):
            found |= set(more)
            notebook.begin([question])
    return found
