"""Results for an upload on which no test was run."""

from kgrade.lesson.source import Lesson
from kgrade.results.record import QuestionResult, Result, Verdict


def fault(cause: str, lesson: Lesson) -> Result:
    flags = [f"The grader failed: {cause[:1000]}"]
    return Result("grader_fault", flags=flags, questions=_questions(lesson, "fault"))


def unreadable(notes: list[str], flags: list[str], lesson: Lesson) -> Result:
    return Result("unreadable", notes=notes, flags=flags, questions=_questions(lesson, "missing"))


def _questions(lesson: Lesson, verdict: Verdict) -> list[QuestionResult]:
    return [QuestionResult(q.id, q.title, 0, q.points, verdict) for q in lesson.questions]
