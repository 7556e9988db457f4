"""Who needs a human, and why."""

from collections.abc import Sequence
from typing import NamedTuple

from kgrade.reports.wording import STATUSES
from kgrade.results.record import Status
from kgrade.results.roster import Row

URGENCY: tuple[Status, ...] = ("grader_fault", "unreadable", "review", "graded")


class Concern(NamedTuple):
    status: Status
    reason: str
    rows: list[Row]


def needs_human(row: Row) -> bool:
    return bool(row.marks.flags) or row.marks.status != "graded"


def concerns(rows: Sequence[Row]) -> list[Concern]:
    """Each reason once, with all whom it touches, the most urgent first."""
    found: dict[tuple[Status, str], list[Row]] = {}
    for row in filter(needs_human, rows):
        status = row.marks.status
        for reason in dict.fromkeys(row.marks.flags or [STATUSES[status]]):
            found.setdefault((status, reason), []).append(row)
    listed = [Concern(status, reason, touched) for (status, reason), touched in found.items()]
    return sorted(listed, key=lambda concern: URGENCY.index(concern.status))
