"""From the stored results and the staff's decisions to every page and table."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from kgrade.batch.fingerprint import digest, reports_digest
from kgrade.batch.register import Member
from kgrade.lesson.source import Lesson
from kgrade.reports.class_report import ClassReport
from kgrade.reports.feedback import feedback_page
from kgrade.reports.gradescope import gradescope_results
from kgrade.reports.tables import grades_table, mistakes_table
from kgrade.results import store
from kgrade.results.adjustments import Adjustment
from kgrade.results.marks import final_marks
from kgrade.results.record import Result
from kgrade.results.roster import Roster, Row
from kgrade.results.store import Fingerprint
from kgrade.results.ungraded import fault
from kgrade.settings import Settings

NOT_GRADED = "No result is stored, as a run was stopped. Grade the upload again."
OUT_OF_DATE = "Marked under earlier tests or settings. Grade the upload again to bring it in line."
DECIDED_EARLIER = (
    "Their adjustments were made for an earlier upload. Delete those rows, or change one (its "
    "comment will do) to keep them."
)


def publish(
    out: Path,
    members: Sequence[Member],
    unplaced: Sequence[str],
    basis: Fingerprint,
    lesson: Lesson,
    settings: Settings,
    adjustments: Mapping[str, Sequence[Adjustment]],
) -> list[Row]:
    rows = []
    mistakes = []
    design = digest([reports_digest(), lesson.readings])
    with ClassReport(lesson, spool_in=out) as report:
        for member in members:
            student, folder = member.student, store.student_folder(out, member.folder)
            result = _result(out, member, basis, lesson)
            marks = final_marks(result, student, settings, adjustments.get(student.id, ()))
            if member.decided_on not in ("", member.upload):
                status = "review" if marks.status == "graded" else marks.status
                marks = replace(marks, status=status, flags=[*marks.flags, DECIDED_EARLIER])
            store.write_json(folder / "results.json", gradescope_results(result, marks, settings))
            # Rendering is most of a rerun's time, so each page ends by saying what it came from.
            page = folder / "feedback.html"
            stamp = f"\n<!-- {digest([design, student, result, marks])} -->\n".encode()
            if not (page.exists() and page.read_bytes().endswith(stamp)):
                html = feedback_page(student, result, marks, lesson)
                store.write_atomically(page, html.encode() + stamp)
            rows.append(Row(student, member.folder, marks))
            report.add(rows[-1], result)
            mistakes += [(student.id, q.id, m.name) for q in result.questions for m in q.mistakes]
        with store.atomic_file(out / "index.html") as file:
            file.writelines(part.encode() for part in report.page(unplaced))
    store.write_atomically(out / "grades.csv", grades_table(rows, lesson))
    store.write_atomically(out / "mistakes.csv", mistakes_table(mistakes))
    store.write_json(out / store.ROSTER, Roster(store.FORMAT, rows))
    return rows


def _result(out: Path, member: Member, basis: Fingerprint, lesson: Lesson) -> Result:
    """The stored result, with what the download and the folder's history have to add."""
    record = store.read_record(out, member.folder)
    if record is None or record.fingerprint.upload != member.upload:
        return fault(NOT_GRADED, lesson)
    result, flags = record.result, member.flags
    if replace(record.fingerprint, upload="") != basis:
        flags = [*flags, OUT_OF_DATE]
    status = "review" if flags and result.status == "graded" else result.status
    return replace(
        result, status=status, notes=member.notes + result.notes, flags=result.flags + flags
    )
