"""Known answers, and what the judge makes of each in the real sandbox."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cache
from typing import Literal

from kgrade.judge.functions import MAIN_CEILING, SIDE_FLOOR
from kgrade.judge.questions import function_result
from kgrade.judge.rules import discover
from kgrade.lesson.source import Question
from kgrade.results.record import QuestionResult
from kgrade.sandbox.notebook import Notebook, open_source
from kgrade.settings import Settings
from kgrade.solutions import catalog, reference
from kgrade.solutions.entries import Band

WORTHLESS_BODIES = {
    "zero": "return 0",
    "one": "return 1.0",
    "nan": "return float('nan')",
    "blank": "return ______",
    "dots": "...",
}


@dataclass(frozen=True)
class Answer:
    question: str
    name: str
    source: str
    breaks: Band | Literal["nothing"]
    mistake: str = ""  # what it should be told


def known_answers(question: str) -> Iterator[Answer]:
    for name, source in catalog.right_answers(question).items():
        yield Answer(question, name, source, "nothing")
    for mistake in catalog.named_mistakes(question):
        source = catalog.as_cell(mistake.function, question)
        name = " as ".join(dict.fromkeys([mistake.name, mistake.function.__name__]))
        yield Answer(question, name, source, mistake.breaks, mistake.name)
    for function, breaks in catalog.unnamed_wrong_answers(question):
        yield Answer(question, function.__name__, catalog.as_cell(function, question), breaks)
    for name, body in WORTHLESS_BODIES.items():
        yield Answer(question, name, f"def {question}(*arguments):\n    {body}\n", "everything")


def open_answer(question: str, source: str, settings: Settings) -> AbstractContextManager[Notebook]:
    """A notebook with this answer, and right answers for the helpers that it may call."""
    return open_source(_helpers_of(question) + source, settings)


@cache
def _helpers_of(question: str) -> str:
    helpers = discover()[question].helpers
    return "".join(catalog.as_cell(getattr(reference, name), name) for name in helpers)


def judge_answer(answer: Answer, seed: int, settings: Settings) -> QuestionResult:
    """Out of one point, so that the points are the share."""
    asked = Question(answer.question, answer.question, 1, (answer.question,))
    with open_answer(answer.question, answer.source, settings) as notebook:
        return function_result(notebook, asked, discover()[answer.question], {}, seed)


def wrong_mark(answer: Answer, result: QuestionResult) -> str:
    """What is amiss with the mark, if anything."""
    share = result.points
    in_band, band = {
        "nothing": (share == 1 and not result.doubt, "all"),
        "side": (SIDE_FLOOR <= share < 1, f"at least {SIDE_FLOOR:.0%} but not all"),
        "main": (share <= MAIN_CEILING, f"at most {MAIN_CEILING:.0%}"),
        "everything": (share == 0, "nothing"),
    }[answer.breaks]
    if in_band:
        return ""
    broken = [f'"{rule.text}" {rule.reason}' for rule in result.rules if rule.outcome == "broken"]
    return " ".join([f"earns {share:.0%}, but should earn {band}.", *broken[:1], result.doubt])


def wrong_diagnosis(answer: Answer, result: QuestionResult) -> str:
    told = [mistake.name for mistake in result.mistakes]
    # A constant may truly have the wrong shape.
    if answer.breaks == "everything" and told == ["wrong_shape"]:
        return ""
    if told == ([answer.mistake] if answer.mistake else []):
        return ""
    return f"is told {' and '.join(told) or 'nothing'}, not {answer.mistake or 'nothing'}."
