"""From a graded folder and the LMS's gradebook to the two files that the TA uploads."""

from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

from kgrade.batch.folder import ADJUSTMENTS
from kgrade.batch.register import REGISTER, read_register
from kgrade.errors import UserError
from kgrade.gradebook.archive import page_names, write_archive
from kgrade.gradebook.filling import Topic, column_maximum, fill, is_released
from kgrade.gradebook.matching import match_students
from kgrade.gradebook.sheets import Sheet, read_sheet
from kgrade.reports.wording import counted, number, one_line
from kgrade.results import store
from kgrade.results.roster import Row


def export_marks(
    results: Path,
    gradebook: Path,
    title: str,
    out: Path,
    *,
    out_of: float | None = None,
    told: Sequence[tuple[str, str]] = (),
    include_flagged: bool = False,
) -> str:
    """Write `out` and the feedback archive beside it. Returns what to tell the TA."""
    rows = store.read_roster(results).rows
    archive = out.with_name(f"{out.stem}-feedback.zip")
    register = read_register(results)
    adjustments = results / (register.adjustments or ADJUSTMENTS)
    _require_new_files([out, archive], [gradebook, adjustments], results)
    if adjustments.is_file() and (
        sha256(adjustments.read_bytes()).hexdigest() != register.adjustments_digest
    ):
        raise UserError(f"{adjustments} has changed since grading; run `kgrade grade` again first")
    if any(not row.marks.possible for row in rows):
        raise UserError("the assignment is worth 0 points, so its marks cannot be scaled")

    sheet = read_sheet(gradebook, title)
    maximum = out_of or column_maximum(sheet)
    matches = match_students([row.student for row in rows], sheet, told)
    if not matches:
        raise UserError(_why_nobody_matches(rows, sheet))
    filled, lists = fill(sheet, rows, matches, maximum, include_flagged)
    pages = [
        (name, row)
        for row in rows
        # The page of an unreadable upload says what to send, which is of use at once.
        if is_released(row.marks, include_flagged) or row.marks.status == "unreadable"
        for name in page_names(row, sheet, matches.get(row.student.id))
    ]
    out.parent.mkdir(parents=True, exist_ok=True)
    write_archive(archive, results, pages)
    store.write_atomically(out, sheet.table.to_bytes())

    lines = [
        f"{sheet.lms.title()} column: {sheet.table.header[sheet.column]}",
        f"Filled {filled:,} of {counted(len(sheet.seats), 'row')}, out of {number(maximum)}: {out}",
        f"{counted(len(pages), 'feedback page')}: {archive}",
    ]
    if sheet.lms == "brightspace":
        lines.append("Brightspace shows students their grades as soon as you import them.")
    for topic in Topic:
        if topic in lists:
            lines += ["", f"{topic.value}:", *(f"  {entry}" for entry in lists[topic])]
    return "\n".join(map(one_line, lines))


def _require_new_files(outputs: list[Path], inputs: list[Path], results: Path) -> None:
    """`samefile` also sees through links, and through a disk that ignores letter case."""
    inputs = [*inputs, *(results / name for name in (*store.CLASS_FILES, REGISTER))]
    for output in filter(Path.exists, outputs):
        for source in filter(Path.exists, inputs):
            if output.samefile(source):
                raise UserError(f"writing {output} would overwrite {source}; use another --out")


def _why_nobody_matches(rows: Sequence[Row], sheet: Sheet) -> str:
    if sheet.lms == "brightspace" and not any(seat.name for seat in sheet.seats):
        cause = "export it again with First Name and Last Name, as a download has no other key"
    else:
        ours = ", ".join(row.student.id for row in rows[:3])
        theirs = ", ".join(map(str, sheet.seats[:3])) or "nobody"
        cause = f"they have ids such as {ours}, and it lists {theirs}"
    return f"none of the graded students is in {sheet.table.path}: {cause}"
