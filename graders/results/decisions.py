"""Each adjustment with what it was about, so that it is put to the staff again if that changes."""

from collections.abc import Sequence
from hashlib import sha256
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from kgrade.results.adjustments import LATE, LOWER, REVIEW, TOTAL, Adjustment, explanation_id
from kgrade.results.exports import Exported, is_lower, lowered_by_staff
from kgrade.results.late import UnknownLateness, days_late
from kgrade.results.marks import final_marks, open_flags
from kgrade.results.record import Result
from kgrade.results.roster import Marks, Student
from kgrade.settings import Settings

TO_KEEP = "Delete the row, or change it (its comment will do) to keep it."
WRITTEN_EARLIER = "The `{}` row is older than this flag. Change its comment to make it count."


class Subject(Struct, frozen=True, omit_defaults=True):
    """What the staff had before them when they wrote a row."""

    work: str = ""  # the digest of the upload or explanation; for `late`, which hand-in it was
    mark: float | None = None  # what stood without the row; for `late`, the days late
    most: float = 0
    flags: list[str] = []  # those that the row settles


class Decision(Struct, frozen=True):
    adjustment: Adjustment
    subject: Subject | None = None  # None until the run that first meets the row has graded


class Case(NamedTuple):
    """One student's work at one moment, and the rows that apply to it."""

    student: Student
    upload: str
    attempt: str  # the LMS's upload, which differs where the staff gave a file in its place
    result: Result
    settings: Settings
    adjustments: Sequence[Adjustment]
    class_rows: Sequence[Adjustment]


def subject_of(row: Adjustment, case: Case, shown: Sequence[str] = ()) -> Subject:
    """`shown` are the flags that the staff saw besides the result's own."""
    result = case.result
    if row.question == LATE:
        when = case.student.submitted_at
        most = final_marks(result, case.student, case.settings).possible if row.points else 0
        return Subject(when.isoformat() if when else case.attempt, _days_late(case), most)
    if row.question in (REVIEW, TOTAL):
        # A review accepts the automatic marks. A total takes the place of the adjusted ones.
        others = [each for each in case.adjustments if each.question not in (TOTAL, LATE)]
        others = [Adjustment(LATE), *(others if row.question == TOTAL else ())]
        marks = final_marks(result, case.student, case.settings, others)
        flags = sorted({*result.flags, *shown})
        return Subject(case.upload, marks.total, marks.possible, flags)
    question = next((each for each in result.questions if each.id == row.question), None)
    if question is None:
        texts = {explanation_id(number): text for number, text in result.explanations.items()}
        text = sha256(texts.get(row.question, "").encode()).hexdigest()
        return Subject(text, most=case.settings.options.explanation_points)
    without = final_marks(result, case.student, case.settings, case.class_rows)
    flags = sorted(set(result.flags) - set(open_flags(result, [row.question])))
    return Subject(case.upload, without.points[row.question], question.max_points, flags)


def _days_late(case: Case) -> int | None:
    policy = case.settings.options.late
    try:
        return days_late(policy, case.student) if policy else 0
    except UnknownLateness:
        return None


def settle(
    case: Case, decisions: Sequence[Decision], exported: Exported | None
) -> tuple[Marks, list[Decision]]:
    """The marks, flagged wherever no row answers for things as they are now.

    A row that has no subject yet is given the present one.
    """
    result = case.result
    marks = final_marks(result, case.student, case.settings, case.adjustments)
    outdated = {d.adjustment.question: _what_changed(d, case) for d in decisions}
    fall = _fall(marks, case, exported)
    asked = list(filter(None, [fall, *outdated.values()]))

    def with_subject(decision: Decision) -> Decision:
        row = decision.adjustment
        if decision.subject is not None and (outdated[row.question] or not _is_for_any_work(row)):
            return decision
        if row.question == LOWER:
            return Decision(row, Subject(flags=[fall] if fall else []))
        return Decision(row, subject_of(row, case, asked))

    decisions = list(map(with_subject, decisions))
    answered = {
        flag
        for decision in decisions
        if decision.subject and not outdated[decision.adjustment.question]
        if _accepts_these_marks(decision, case)
        for flag in decision.subject.flags
    }
    cleared_unseen = [flag for flag in result.flags if flag not in marks.flags]
    reopened = [flag for flag in (*asked, *cleared_unseen) if flag not in answered]
    if not reopened or marks.total is None:
        return marks, decisions
    if REVIEW in outdated and not outdated[REVIEW]:
        reopened.append(WRITTEN_EARLIER.format(REVIEW))
    if LOWER in outdated and fall in reopened:
        reopened.append(WRITTEN_EARLIER.format(LOWER))
    return replace(
        marks,
        status="unreadable" if result.status == "unreadable" else "review",
        flags=reopened + marks.flags,
        lowered=fall in reopened,
    ), decisions


def _is_for_any_work(row: Adjustment) -> bool:
    """A mark for the whole class does not turn on what anyone handed in."""
    return row.for_class and row.question not in (LATE, REVIEW, LOWER)


def _accepts_these_marks(decision: Decision, case: Case) -> bool:
    row, then = decision.adjustment, decision.subject
    if row.question != REVIEW or then is None:
        return True
    now = subject_of(row, case)
    return (then.work, then.mark) == (now.work, now.mark)


def _what_changed(decision: Decision, case: Case) -> str:
    """A flag if the row was written for something else, else ""."""
    row, then = decision.adjustment, decision.subject
    if then is None or row.question == LOWER:
        return ""
    now, named = subject_of(row, case), f"The `{row.question}` row"
    # A subject is empty where the row was written before it applied to this student.
    if row.question != REVIEW and then != Subject() and then.most != now.most:
        return f"{named} was made when the maximum was {then.most:g}, not {now.most:g}. {TO_KEEP}"
    if row.question == LATE:
        return _what_changed_of_lateness(row, then, now)
    if row.for_class:
        return ""
    if then.work != now.work:
        return f"{named} was made for an earlier upload. {TO_KEEP}"
    if row.question == REVIEW:
        return ""
    if now.mark not in (then.mark, row.points, None):
        replaced = "a fault" if then.mark is None else f"{then.mark:g}"
        return (
            f"{named} gives {row.points:g} in place of {replaced}, but without it the mark is now "
            f"{now.mark:g}. {TO_KEEP}"
        )
    return ""


def _what_changed_of_lateness(row: Adjustment, then: Subject, now: Subject) -> str:
    is_waiver = not row.points and not row.days
    if then == now or (is_waiver and now.mark is not None and now.mark <= (then.mark or 0)):
        return ""
    other = "another hand-in" if then.work != now.work else "another due date"
    days = f" The work is now {now.mark:g} day{'s' * (now.mark != 1)} late." if now.mark else ""
    return f"The `late` row was made for {other}.{days} {TO_KEEP}"


def _fall(marks: Marks, case: Case, exported: Exported | None) -> str:
    if exported is None or not is_lower(marks, exported.marks):
        return ""
    if lowered_by_staff(exported, case.result, case.student, case.settings, case.adjustments):
        return ""
    then = exported.marks
    return (
        f"The exported mark, {then.total:g} of {then.possible:g}, would fall to {marks.total:g} of "
        f"{marks.possible:g}. Agree with a `lower` row, or set the mark."
    )
