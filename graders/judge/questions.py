"""Judges every question of one notebook, so that one mistake costs once."""

import re
from collections.abc import Iterable, Sequence
from graphlib import TopologicalSorter

from kgrade.errors import GraderFault
from kgrade.judge.functions import Judgement, explain, judge_function
from kgrade.judge.readings import Readings
from kgrade.judge.rules import Question, StandIns, discover
from kgrade.judge.student import Student
from kgrade.lesson import source
from kgrade.results.record import QuestionResult, RuleResult
from kgrade.sandbox.inside.messages import Definition, Listing
from kgrade.sandbox.notebook import Notebook


def judge_notebook(
    notebook: Notebook, lesson: source.Lesson, seed: int, settled: Sequence[QuestionResult] = ()
) -> list[QuestionResult]:
    """One result for each of the lesson's questions, in its order, keeping those `settled`."""
    results = {result.id: result for result in settled}
    tests, asked = discover(), {q.id: q for q in lesson.questions if q.id not in results}
    if untested := asked.keys() - tests.keys():
        raise GraderFault(f"No hidden test file has a question called {min(untested)}.")
    readings: Readings | Exception | None = None
    if source.READINGS in asked:
        try:
            readings = Readings(tests[source.READINGS], lesson, notebook, seed)
        except Exception as error:
            readings = error

    helpers_first = TopologicalSorter({name: tests[name].helpers for name in asked}).static_order()
    for name in filter(asked.__contains__, helpers_first):
        stand_ins = {
            helper: stand_in
            for helper, stand_in in tests[name].helpers.items()
            if helper not in results or results[helper].verdict != "right"
        }
        try:
            if name != source.READINGS:
                results[name] = function_result(notebook, asked[name], tests[name], stand_ins, seed)
            elif isinstance(readings, Readings):
                results[name] = _readings_result(notebook, asked[name], readings, stand_ins)
            else:
                results[name] = _fault(asked[name], readings)
        except Exception as error:
            results[name] = _fault(asked[name], error)
    return [results[name] for name in (question.id for question in lesson.questions)]


def function_result(
    notebook: Notebook, asked: source.Question, tests: Question, stand_ins: StandIns, seed: int
) -> QuestionResult:
    """`stand_ins` are for the helpers that are not known to be right."""
    notebook.begin(asked.names)
    definition = notebook.describe(asked.id)
    words = re.findall(r"\w+", definition.listing.source) if definition.listing else []
    called = stand_ins.keys() & words
    attempts: list[StandIns] = [{}, stand_ins] if stand_ins and words else [{}]
    if called:
        attempts.reverse()  # so that a helper which hangs costs no time
    judgement, used = _best_attempt(notebook, tests, definition, attempts, seed)
    rules, mistakes = explain(judgement)
    note = _why(judgement, definition)
    if used and (called or judgement.verdict == "right"):
        note = f"{note} {_stand_in_note(called or used)}".strip()
    problems = [judgement.problem, definition.cause if judgement.verdict != "right" else None]
    places = [each.place for each in problems if each]
    if judgement.verdict == "blank":
        places.insert(bool(judgement.problem), definition.blank)
    place = next(filter(None, places), None)
    listings = [definition.listing, notebook.listing_at(place) if place else None]
    return QuestionResult(
        asked.id,
        asked.title,
        _points(asked, judgement.share),
        asked.points,
        judgement.verdict,
        rules,
        mistakes,
        note,
        place,
        _listings(notebook, listings, rules),
        judgement.doubt,
    )


def _best_attempt(
    notebook: Notebook, tests: Question, definition: Definition, attempts: list[StandIns], seed: int
) -> tuple[Judgement, StandIns]:
    """Leaves the notebook as that attempt had it, since diagnosis makes further calls."""
    made = []
    for stand_ins in attempts:
        notebook.begin([tests.id], stand_ins)
        judgement = judge_function(tests, Student(notebook, seed), definition)
        made.append((judgement, stand_ins))
        stopped_at = (judgement.problem and judgement.problem.place) or definition.blank
        own_blank = judgement.verdict == "blank" and stopped_at == definition.blank
        if judgement.verdict == "right" or own_blank:
            break
    # In a tie the stand-ins win, so that a helper's mistake is not named twice.
    best = max(made, key=lambda each: (each[0].share, bool(each[1])))
    if best is not made[-1]:
        notebook.begin([tests.id], best[1])
    return best


def _readings_result(
    notebook: Notebook, asked: source.Question, readings: Readings, stand_ins: StandIns
) -> QuestionResult:
    readings.retry(stand_ins)
    rules = readings.explain()
    return QuestionResult(
        asked.id,
        asked.title,
        _points(asked, readings.share),
        asked.points,
        readings.verdict,
        rules,
        note=_stand_in_note(stand_ins) if readings.used_stand_ins else "",
        listings=_listings(notebook, [], rules),
        doubt=readings.doubt,
    )


def _points(asked: source.Question, share: float) -> float:
    return round(asked.points * share, 6)  # without the noise of binary fractions


def _why(judgement: Judgement, definition: Definition) -> str:
    if judgement.verdict == "right":
        return ""
    if judgement.verdict == "blank":
        return "A blank is not filled in."
    note = judgement.problem.message if judgement.problem else ""
    if cause := definition.cause:
        where = f" at {cause.place}" if cause.place else ""
        note += f" It depends on code that failed{where}: {cause.message}"
    return note.strip()


def _stand_in_note(helpers: Iterable[str]) -> str:
    names = " and ".join(sorted(helpers))
    return f"This was judged with a correct {names} in place of yours, so one mistake costs once."


def _listings(
    notebook: Notebook, first: list[Listing | None], rules: Iterable[RuleResult]
) -> list[Listing]:
    failing = [notebook.listing_at(rule.place) for rule in rules if rule.place]
    return list(dict.fromkeys(filter(None, first + failing)))


def _fault(asked: source.Question, error: Exception | None) -> QuestionResult:
    cause = str(error) if isinstance(error, GraderFault) else f"A hidden test raised {error!r}."
    note = "The grader could not judge this question. That is not your fault."
    return QuestionResult(asked.id, asked.title, 0, asked.points, "fault", note=note, doubt=cause)
