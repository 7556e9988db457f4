"""Words and numbers that every report shares."""

import re

from kgrade.results.record import QuestionResult, Status, Verdict
from kgrade.results.roster import Change
from kgrade.sandbox.inside.messages import Problem

VERDICTS: dict[Verdict, str] = {
    "right": "Right",
    "side_rule": "Nearly right: a side rule is broken",
    "wrong": "Not right yet",
    "blank": "A blank is not filled in",
    "missing": "Not found",
    "barred": "Handed to scikit-learn's own version",
    "stopped": "Did not finish",
    "fault": "Not marked: the grader failed",
}
STATUSES: dict[Status, str] = {
    "graded": "graded",
    "review": "to review",
    "unreadable": "unreadable",
    "grader_fault": "grader fault",
}
OUR_FAULT = (
    "The grader failed, so this submission has no mark yet. The fault is ours, not yours, "
    "and this is not a zero. Please tell the course staff, who will grade it again."
)

# Controls other than tab and newline, what reorders or breaks a line unseen, and lone surrogates.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
)


def visible(text: str) -> str:
    """`text` with the characters that could steer a terminal or a page spelled as escapes."""
    return _INVISIBLE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return re.sub(r"[\t\n]+", " ", visible(text))


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[:limit] + "…"


def number(value: float | None) -> str:
    """Points without trailing zeros. A mark that does not exist is empty, never 0."""
    return "" if value is None else f"{round(value, 4) + 0:.12g}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def describe_problem(problem: Problem) -> str:
    return f"{problem.place}: {problem.message}" if problem.place else problem.message


def remark(question: QuestionResult) -> str:
    """The question's note and its place, unless the verdict or a broken rule already says them."""
    broken = [rule for rule in question.rules if rule.outcome == "broken"]
    said = [f"{VERDICTS[question.verdict]}.", *(rule.reason for rule in broken)]
    note, place = "" if question.note in said else question.note, question.place
    if place and str(place) not in note and place not in (rule.place for rule in broken):
        return f"{note} See {place}.".strip()
    return note


def describe_change(change: Change) -> str:
    subject = {"late": "Late", "total": "Total"}.get(change.question, change.question)
    subject = re.sub(r"^explanation_", "Explanation ", subject)
    if change.question == "late" and change.before == change.after:
        return "Late: no penalty"
    if change.before is None or change.before == change.after:
        return f"{subject}: {number(change.after)}"
    return f"{subject}: from {number(change.before)} to {number(change.after)}"
