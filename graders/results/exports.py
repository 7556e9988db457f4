"""What has gone to the gradebook, so that no mark there falls unless the staff agree."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from kgrade.errors import UserError
from kgrade.results import store
from kgrade.results.adjustments import LATE, TOTAL, Adjustment
from kgrade.results.marks import final_marks
from kgrade.results.record import Result
from kgrade.results.roster import Marks, Student
from kgrade.settings import Settings


class Written(Struct, frozen=True):
    """What went into one cell. Any other number in a later gradebook is a person's own entry."""

    mark: float
    gradebook: str  # the digest of the file that was filled, which still shows what we replaced


class Exported(Struct, frozen=True):
    """The last mark that was exported for one student."""

    marks: Marks
    adjustments: list[Adjustment] = []  # those that it was made with
    cells: dict[str, Written] = {}  # by the column's heading and the row's id
    told: dict[str, str] = {}  # the id and the name of each row that --match gave them


class _Exports(Struct, frozen=True):
    """The output folder's `exported.json`."""

    format: int
    students: dict[str, Exported]


def read_exports(out: Path) -> dict[str, Exported]:
    path = out / store.EXPORTS
    if not path.exists():
        return {}
    exports = store.read_stored(path, _Exports)
    if exports is None:
        raise UserError(f"{path} is damaged. Restore it, or delete it to forget what was exported.")
    return exports.students


def write_exports(out: Path, students: dict[str, Exported]) -> None:
    store.write_json(out / store.EXPORTS, _Exports(store.FORMAT, dict(sorted(students.items()))))


def is_lower(marks: Marks, than: Marks) -> bool:
    """As shares of their maximum, which is what a gradebook receives."""
    if marks.total is None or than.total is None or not marks.possible or not than.possible:
        return False
    # Totals are rounded to four decimals, so a mere change of scale moves the share a little.
    rounding = 0 if marks.possible == than.possible else 1e-4 / min(marks.possible, than.possible)
    return marks.total / marks.possible < than.total / than.possible - rounding


def lowered_by_staff(
    exported: Exported,
    result: Result,
    student: Student,
    settings: Settings,
    adjustments: Sequence[Adjustment],
) -> bool:
    """Whether the rows that were written, changed or deleted since explain all of the fall."""
    edited = {each.question for each in set(adjustments) ^ set(exported.adjustments)}
    if any(each.question == TOTAL for each in adjustments) and TOTAL in edited:
        return True
    then = exported.marks
    penalty = sum((c.before or 0) - c.after for c in then.changes if c.question == LATE)
    # Deleting a row agrees to the mark that it replaced, and to no fall in that mark since.
    deleted = edited - {each.question for each in adjustments}
    automatic = {question.id: question.points for question in result.questions}
    fallen = {
        change.question: max((change.before or 0) - automatic[change.question], 0)
        for change in then.changes
        if change.question in deleted & automatic.keys()
    }
    as_exported = [
        Adjustment(question, points - fallen.get(question, 0))
        for question, points in {**then.points, LATE: penalty}.items()
        if question in edited and points is not None
    ]
    undone = final_marks(result, student, settings, [*exported.adjustments, *as_exported])
    return undone.total is not None and not is_lower(undone, then)
