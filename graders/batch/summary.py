"""What a run tells the TA when it ends."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from kgrade.reports.attention import concerns
from kgrade.reports.wording import STATUSES, counted, number, one_line, shortened
from kgrade.results.roster import Marks, Row

SHOWN = 8  # of a list that the class report holds in full


@dataclass(frozen=True)
class Summary:
    out: Path
    rows: list[Row]
    earlier_rows: list[Row]  # of the last run that finished
    graded_now: int
    new_uploads: set[str]
    kept: list[str]  # students of earlier runs, who are not in this run's paths
    superseded: list[str]
    unplaced: list[str]
    adjustments: Path | None
    notices: list[str]

    @property
    def faults(self) -> int:
        return sum(row.marks.total is None for row in self.rows)

    def text(self, settings_file: Path | None) -> str:
        lines = [
            f"Settings: {settings_file or 'the defaults'}",
            *([f"Adjustments: {self.adjustments}"] if self.adjustments else []),
            *self.notices,
            *self._moved(),
            *self._counts(),
            *self._for_a_human(),
            f"Class report: {self.out / 'index.html'}",
        ]
        return "\n".join(map(one_line, lines))

    def _moved(self) -> Iterator[str]:
        """In full, as no file keeps the earlier marks."""
        earlier = {row.student.id: row.marks for row in self.earlier_rows}
        moves = []
        for row in self.rows:
            who, new = row.student.id, row.marks
            old = earlier.get(who, new)
            if (old.total, old.points) != (new.total, new.points):
                why = [name for name, now in new.points.items() if old.points.get(name) != now]
                why = [_few(why, 3)] if why and old.total is not None else []
                why += ["from another upload"] if who in self.new_uploads else []
                move = f"  {who}: {_total(old)} -> {_total(new)}"
                moves.append(f"{move} ({'; '.join(why)})" if why else move)
        if moves:
            yield f"Marks moved for {counted(len(moves), 'student')}:"
            yield from moves
        elif earlier:
            yield "No marks moved."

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
                yield from (f"  {item}" for item in items[:SHOWN])
            if len(items) > SHOWN:
                yield f"  and {len(items) - SHOWN} more, in the class report"
        if any(row.marks.status != "graded" for row in self.rows):
            yield "Only `graded` students are exported. Settle the others with --adjustments."


def _total(marks: Marks) -> str:
    return number(marks.total) or "no mark"


def _few(names: Sequence[str], most: int = SHOWN) -> str:
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest
