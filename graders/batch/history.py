"""Whose marks moved and why, and `history.csv`, which keeps every such change."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import Literal, NamedTuple

from kgrade.reports.tables import as_text, csv_lines
from kgrade.reports.wording import number
from kgrade.results import store
from kgrade.results.adjustments import LATE
from kgrade.results.roster import Marks, Roster, Row, Student

HEADER = ["time", "student", "name", "event", "before", "after", "questions", "why"]


class Event(NamedTuple):
    kind: Literal["joined", "left", "moved", "status", "exported"]
    student: Student
    before: Marks | None
    after: Marks | None
    why: Sequence[str] = ()

    @property
    def questions(self) -> dict[str, tuple[float | None, float | None]]:
        """Those whose points differ, with the old and the new."""
        if not (self.before and self.after) or self.before.total is None:
            return {}
        old, new = self.before.points, self.after.points
        return {q: (old.get(q), new.get(q)) for q in new | old if old.get(q) != new.get(q)}


def events_between(before: Roster | None, after: Roster) -> list[Event]:
    """A first run has no events, so its files are the same whenever it is made."""
    if before is None:
        return []
    earlier = {row.student.id: row for row in before.rows}
    events = []
    for row in after.rows:
        old = earlier.pop(row.student.id, None)
        if old is None:
            events.append(Event("joined", row.student, None, row.marks))
        elif _mark(old.marks) != _mark(row.marks):
            why = list(_causes(old, row, before.settings not in ("", after.settings)))
            events.append(Event("moved", row.student, old.marks, row.marks, why))
        elif old.marks.status != row.marks.status:
            events.append(Event("status", row.student, old.marks, row.marks, row.marks.flags[:1]))
    return events + [Event("left", row.student, row.marks, None) for row in earlier.values()]


def _mark(marks: Marks) -> tuple[object, ...]:
    return marks.total, marks.possible, marks.points


def _causes(old: Row, new: Row, other_settings: bool) -> Iterator[str]:
    then, now = old.graded_from, new.graded_from
    if then and now:
        differences = {
            "from another upload": then.upload != now.upload,
            "the tests or the grader changed": then.tests != now.tests,
            "a library changed": then.libraries != now.libraries and then.upload == now.upload,
            "run without shortcuts": then.shortcuts and not now.shortcuts,
        }
        yield from (cause for cause, differs in differences.items() if differs)
        other_settings |= then.settings != now.settings
    if other_settings:
        yield "the settings changed"
    if _set_by_hand(old.marks) != _set_by_hand(new.marks):
        yield "the adjustments changed"
    if _lateness(old.marks) != _lateness(new.marks):
        yield "the late penalty changed"


def _set_by_hand(marks: Marks) -> dict[str, float]:
    return {change.question: change.after for change in marks.changes if change.question != LATE}


def _lateness(marks: Marks) -> list[tuple[bool, str]]:
    return [(c.before != c.after, c.reason) for c in marks.changes if c.question == LATE]


def add_to_history(out: Path, events: Sequence[Event]) -> None:
    path = out / store.HISTORY
    earlier = path.read_bytes() if path.exists() else csv_lines([HEADER])
    now = datetime.now().astimezone().isoformat(" ", "seconds")
    lines = (
        [
            now,
            as_text(event.student.id),
            as_text(event.student.name),
            event.kind,
            _described(event.before),
            _described(event.after),
            "; ".join(
                f"{question} {number(old) or 'none'} -> {number(new) or 'none'}"
                for question, (old, new) in event.questions.items()
            ),
            as_text("; ".join(event.why)),
        ]
        for event in events
    )
    store.write_atomically(path, earlier + csv_lines(lines))


def _described(marks: Marks | None) -> str:
    if marks is None:
        return ""
    if marks.total is None:
        return "no mark"
    status = "" if marks.status == "graded" else f" ({marks.status})"
    return f"{number(marks.total)} of {number(marks.possible)}{status}"
