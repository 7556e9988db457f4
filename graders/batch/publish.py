"""From the marks as they stand to every page and table."""

from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path

from kgrade.batch.fingerprint import digest, reports_digest
from kgrade.batch.register import Member
from kgrade.batch.standing import Standing
from kgrade.lesson.source import Lesson
from kgrade.reports.class_report import ClassReport
from kgrade.reports.feedback import feedback_page
from kgrade.reports.gradescope import gradescope_results
from kgrade.reports.tables import grades_table, grades_workbook, mistakes_table
from kgrade.results import store
from kgrade.results.roster import Row
from kgrade.settings import Settings


def publish_pages(
    out: Path,
    standings: Iterable[Standing],
    unplaced: Sequence[str],
    lesson: Lesson,
    settings: Settings,
) -> tuple[list[Member], list[Row]]:
    members = []
    mistakes = []
    design = digest([reports_digest(), lesson.readings])
    with ClassReport(lesson, spool_in=out) as report:
        for member, row, result in standings:
            student, marks, folder = row.student, row.marks, store.student_folder(out, row.folder)
            store.write_json(folder / "results.json", gradescope_results(result, marks, settings))
            # Rendering is most of a rerun's time, so each page ends by saying what it came from.
            page = folder / "feedback.html"
            stamp = f"\n<!-- {digest([design, student, result, marks])} -->\n".encode()
            if not (page.exists() and page.read_bytes().endswith(stamp)):
                html = feedback_page(student, result, marks, lesson)
                store.write_atomically(page, html.encode() + stamp)
            members.append(member)
            report.add(row, result)
            mistakes += [(student.id, q.id, m.name) for q in result.questions for m in q.mistakes]
        with store.atomic_file(out / "index.html") as file:
            file.writelines(part.encode() for part in report.page(unplaced))
    store.write_atomically(out / "mistakes.csv", mistakes_table(mistakes))
    return members, report.rows


def publish_grades(
    out: Path, rows: Sequence[Row], lesson: Lesson, last_workbook: str
) -> tuple[str, list[str]]:
    """Returns the workbook's digest, and a notice if one of the staff's was moved aside."""
    table, csv, xlsx = grades_table(rows, lesson), out / "grades.csv", out / store.WORKBOOK
    found = digest(xlsx.read_bytes()) if xlsx.exists() else None
    if found == last_workbook and csv.exists() and csv.read_bytes() == table:
        return last_workbook, []
    workbook, notices = grades_workbook(rows, lesson), []
    if found not in (None, last_workbook, digest(workbook)):
        names = (out / f"grades-edited-{n}.xlsx" for n in count(1))
        aside = xlsx.rename(next(name for name in names if not name.exists()))
        notices.append(
            f"{xlsx} had been saved by someone, and is kept as {aside}. It sets no mark."
        )
    store.write_atomically(xlsx, workbook)
    store.write_atomically(csv, table)
    return digest(workbook), notices
