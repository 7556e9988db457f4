"""The marks that stand: a result, then the staff's decisions, the course's scale and lateness."""

from collections.abc import Container, Sequence
from datetime import datetime

from kgrade.lesson.source import load_lesson
from kgrade.results.adjustments import LATE, REVIEW, TOTAL, Adjustment, explanation_id
from kgrade.results.late import LatePolicy, UnknownLateness, days_late
from kgrade.results.record import Result, Status
from kgrade.results.roster import Change, Marks, Student
from kgrade.settings import Settings

DECIMALS = 4  # enough for any mark, and few enough to hide the noise of float sums
NO_REASON = "Set by the course staff."

Decisions = dict[str, Adjustment]


def final_marks(
    result: Result,
    student: Student,
    settings: Settings,
    adjustments: Sequence[Adjustment] = (),
    due: datetime | None = None,
) -> Marks:
    """`due` is Gradescope's due date for this student."""
    decided = {adjustment.question: adjustment for adjustment in adjustments}
    points, changes = _question_marks(result, decided)
    written = _written_explanations(result, settings)
    marked = [
        _change(decision, None)
        for key, decision in decided.items()
        if key.startswith("explanation_")
    ]
    changes += marked
    possible = sum(question.max_points for question in result.questions)
    possible += settings.options.explanation_points * len(written)

    total = None
    if None not in points.values():
        earned = sum(filter(None, points.values())) + sum(change.after for change in marked)
        total = _on_course_scale(earned, possible, settings)
    if TOTAL in decided:
        changes.append(_change(decided[TOTAL], total))
        total = decided[TOTAL].points

    settled = REVIEW in decided or TOTAL in decided
    flags = [] if settled and total is not None else open_flags(result, decided)
    # What follows needs a number from the staff, so a `review` row does not settle it.
    waiting = []
    unmarked = [key for key, text in written.items() if text and key not in decided]
    if unmarked and TOTAL not in decided:
        waiting.append(f"Not yet marked: {', '.join(unmarked)}.")
    if total is not None:
        try:
            penalty = _lateness(total, student, settings.options.late, decided, due)
        except UnknownLateness as unknown:
            waiting.append(f"{unknown}. Add a `late` row to the adjustments (0 waives it).")
        else:
            if penalty:
                changes.append(penalty)
                total = penalty.after

    status: Status = "graded"
    if total is None:
        status = "grader_fault"
    elif result.status == "unreadable" and not settled:
        status = "unreadable"
    elif waiting or (result.status != "graded" and not settled and (flags or not result.flags)):
        status = "review"
    possible = round(settings.points_possible or possible, DECIMALS)
    return Marks(status, points, total, possible, changes, flags + waiting)


def _change(decision: Adjustment, before: float | None) -> Change:
    return Change(decision.question, before, decision.points, decision.reason or NO_REASON)


def _question_marks(
    result: Result, decided: Decisions
) -> tuple[dict[str, float | None], list[Change]]:
    faulty = {question.id for question in result.questions if question.verdict == "fault"}
    # A fault that names no question leaves all of them in doubt.
    if result.status == "grader_fault" and not faulty:
        faulty = {question.id for question in result.questions}
    points = {q.id: None if q.id in faulty else q.points for q in result.questions}
    changes = [_change(decided[key], before) for key, before in points.items() if key in decided]
    return points | {change.question: change.after for change in changes}, changes


def _written_explanations(result: Result, settings: Settings) -> dict[str, str]:
    """The text of each explanation that carries points."""
    if not settings.options.explanation_points:
        return {}
    return {
        explanation_id(reading.number): result.explanations.get(reading.number, "")
        for reading in load_lesson(settings.options).readings
    }


def _on_course_scale(earned: float, possible: float, settings: Settings) -> float:
    """Otter's `score_threshold` and `points_possible`."""
    full = settings.points_possible or possible
    share = earned / possible if possible else 0
    if settings.score_threshold is not None:
        return round(full, DECIMALS) if round(share, 9) >= settings.score_threshold else 0
    return round(share * full if settings.points_possible else earned, DECIMALS)


def open_flags(result: Result, decided: Container[str]) -> list[str]:
    """A flag about one question starts with its id, and is answered by marking that question."""
    answered = tuple(f"{q.id}{end}" for q in result.questions if q.id in decided for end in ": ")
    return [flag for flag in result.flags if not flag.startswith(answered)]


def _lateness(
    total: float,
    student: Student,
    policy: LatePolicy | None,
    decided: Decisions,
    due: datetime | None,
) -> Change | None:
    decision = decided.get(LATE)
    if decision and not decision.days:
        reason = decision.reason or (NO_REASON if decision.points else "Lateness is waived.")
        return Change(LATE, total, round(max(0, total - decision.points), DECIMALS), reason)
    if policy is None or (TOTAL in decided and not decision):  # a total set by hand is final
        return None
    days = decision.days if decision else days_late(policy, student, due)
    if not days:
        return None
    percent = policy.percent_off(days)
    reason = f"{days} day{'s' * (days > 1)} late: {percent:g}% off. "
    reason += decision.reason if decision else ""
    return Change(LATE, total, round(total * (1 - percent / 100), DECIMALS), reason.strip())
