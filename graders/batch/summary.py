"""What a run tells the TA when it ends."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from kgrade.batch.history import Event
from kgrade.reports.attention import concerns
from kgrade.reports.wording import STATUSES, counted, number, one_line, shortened
from kgrade.results import store
from kgrade.results.roster import Marks, Row

SHOWN = 8  # of a list that the class report holds in full


@dataclass(frozen=True)
class Summary:
    out: Path
    dry_run: bool
    rows: list[Row]
    is_rerun: bool
    events: list[Event]  # since the last run that finished
    graded_now: int
    kept: list[str]  # students of earlier runs, who are not in this run's paths
    superseded: list[str]
    unplaced: list[str]
    settings_file: Path | None
    adjustments: list[Path]
    skipped_rows: int
    notices: list[str]

    @property
    def faults(self) -> int:
        return sum(row.marks.total is None for row in self.rows)

    def text(self) -> str:
        lines = [
            f"Settings: {self.settings_file or 'the defaults'}",
            *(f"Adjustments: {path}" for path in self.adjustments),
            *self._skipped(),
            *self.notices,
            *self._moved(),
            *self._joined(),
            *self._counts(),
            *self._for_a_human(),
            f"Dry run: nothing in {self.out} was changed."
            if self.dry_run
            else f"Class report: {self.out / 'index.html'}",
        ]
        return "\n".join(map(one_line, lines))

    def _skipped(self) -> Iterator[str]:
        if self.skipped_rows:
            yield f"Skipped {counted(self.skipped_rows, 'row')} with no points yet."

    def _moved(self) -> Iterator[str]:
        """In full, as a dry run leaves no other account of them."""
        moves = [_move(event) for event in self.events if event.kind == "moved"]
        verb = "would move" if self.dry_run else "moved"
        if moves:
            kept_in = "" if self.dry_run else f" (kept in {self.out / store.HISTORY})"
            yield f"Marks {verb} for {counted(len(moves), 'student')}{kept_in}:"
            yield from moves
        elif self.is_rerun:
            yield f"No marks {verb}."
        if lowered := [row.student.id for row in self.rows if row.marks.lowered]:
            yield (
                f"Held back, as their exported mark would fall: {_few(lowered)}. "
                "A `lower` row in the adjustments agrees to that, for one student or for `*`."
            )

    def _joined(self) -> Iterator[str]:
        joined = [event.student for event in self.events if event.kind == "joined"]
        if joined:
            yield f"New in the class: {_few([student.id for student in joined])}."
        from_files = any(student.lms == "folder" for student in joined)
        if from_files and any(row.student.lms != "folder" for row in self.rows):
            yield "To replace a student's work, name the file for their id in grades.csv."

    def _counts(self) -> Iterator[str]:
        reused = len(self.rows) - self.graded_now
        students = counted(len(self.rows), "student")
        yield f"{students}: {self.graded_now} in this run, {reused} from earlier runs."
        statuses = Counter(row.marks.status for row in self.rows)
        found = [
            f"{statuses[status]} {word}" for status, word in STATUSES.items() if statuses[status]
        ]
        yield f"Status: {', '.join(found)}."
        if totals := [row.marks.total for row in self.rows if row.marks.total is not None]:
            low, middle, high = map(number, (min(totals), median(totals), max(totals)))
            yield f"Totals: lowest {low}, median {middle}, highest {high}."
        if self.kept:
            yield (
                f"Kept from earlier runs, though not in these paths: {_few(self.kept)}. "
                f"To drop one, delete its folder in {self.out / 'students'} and run again."
            )
        if self.superseded:
            yield f"Passed over, as the folder holds later work of theirs: {_few(self.superseded)}."

    def _for_a_human(self) -> Iterator[str]:
        lines = [
            f"{_few([row.student.id for row in concern.rows])}: {shortened(concern.reason, 200)}"
            for concern in concerns(self.rows)
        ]
        for title, items in (("Needs a human", lines), ("Files not placed", self.unplaced)):
            if items:
                yield f"{title}:"
                yield from (f"  {item}" for item in (items if self.dry_run else items[:SHOWN]))
            if len(items) > SHOWN and not self.dry_run:
                yield f"  and {len(items) - SHOWN} more, in the class report"
        if any(row.marks.status != "graded" for row in self.rows):
            yield "Only `graded` students are exported. Settle the others with --adjustments."


def _move(event: Event) -> str:
    old, new = event.before, event.after
    assert old and new
    with_maximum = old.possible != new.possible
    why = "; ".join(filter(None, [_few(list(event.questions), 3), *event.why]))
    move = f"  {event.student.id}: {_total(old, with_maximum)} -> {_total(new, with_maximum)}"
    return f"{move} ({why})" if why else move


def _total(marks: Marks, with_maximum: bool) -> str:
    if marks.total is None:
        return "no mark"
    return number(marks.total) + (f" of {number(marks.possible)}" if with_maximum else "")


def _few(names: Sequence[str], most: int = SHOWN) -> str:
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest
