"""`index.html`, the class report."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

import msgspec

from kgrade.lesson.source import Lesson
from kgrade.reports.attention import concerns, needs_human
from kgrade.reports.pages import templates
from kgrade.results.record import Mistake, Result
from kgrade.results.roster import Row

BINS = 10
# How a question's answers are grouped, from best to worst.
BANDS = {
    "right": "right",
    "side_rule": "side rule broken",
    "wrong": "wrong",
    "blank": "blank or missing",
}
_BAND_OF = {"barred": "wrong", "stopped": "wrong", "missing": "blank"}


class Bin(NamedTuple):
    low: float
    high: float
    students: int


class ClassReport(ExitStack):
    """Takes one student at a time. Their explanations wait on disk, so that memory stays flat."""

    def __init__(self, lesson: Lesson, spool_in: Path) -> None:
        super().__init__()
        self.lesson = lesson
        self.rows: list[Row] = []
        self.bands: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.made_by: defaultdict[tuple[str, Mistake], list[Row]] = defaultdict(list)
        self.written: Counter[int] = Counter()
        self._spools = {
            reading.number: self.enter_context(TemporaryFile(dir=spool_in))  # noqa: SIM115
            for reading in lesson.readings
        }

    def add(self, row: Row, result: Result) -> None:
        for question in result.questions:
            if question.verdict != "fault" and result.status != "unreadable":
                self.bands[question.id][_BAND_OF.get(question.verdict, question.verdict)] += 1
            for mistake in question.mistakes:
                self.made_by[question.id, mistake].append(row)
        for reading, spool in self._spools.items():
            if text := result.explanations.get(reading):
                self.written[reading] += 1
                spool.write(msgspec.json.encode([len(self.rows), text]) + b"\n")
        self.rows.append(row)

    def explanations(self, reading: int) -> Iterator[tuple[Row, str]]:
        self._spools[reading].seek(0)
        for line in self._spools[reading]:
            index, text = msgspec.json.decode(line)
            yield self.rows[index], text

    def mean_points(self, question: str) -> float | None:
        """Over the students whose upload could be read, as the bands are."""
        readable = (row.marks for row in self.rows if row.marks.status != "unreadable")
        points = [p for marks in readable if (p := marks.points.get(question)) is not None]
        return round(statistics.fmean(points), 1) if points else None

    def page(self, unplaced: Sequence[str]) -> Iterator[str]:
        totals = [row.marks.total for row in self.rows if row.marks.total is not None]
        possible = max((row.marks.possible for row in self.rows), default=0)
        template = templates().get_template("class_report.html")
        return template.generate(
            report=self,
            BANDS=BANDS,
            unplaced=unplaced,
            concerns=concerns(self.rows),
            in_need=sum(map(needs_human, self.rows)),
            totals=totals,
            possible=possible,
            mean=round(statistics.fmean(totals), 1) if totals else None,
            median=round(statistics.median(totals), 1) if totals else None,
            bins=histogram(totals, possible),
            mistakes=sorted(self.made_by.items(), key=lambda item: -len(item[1])),
        )


def histogram(totals: Sequence[float], possible: float) -> list[Bin]:
    """Each bin holds its lower edge. The last also holds full marks, and any bonus."""
    width = (possible or 1) / BINS
    counts = Counter(min(max(int(round(total / width, 9)), 0), BINS - 1) for total in totals)
    return [Bin(index * width, (index + 1) * width, counts[index]) for index in range(BINS)]
