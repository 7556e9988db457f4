"""From a graded folder and the LMS's gradebook to the two files that the TA uploads."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from kgrade.batch.folder import locked
from kgrade.batch.history import Event, add_to_history
from kgrade.batch.register import REGISTER, Register, read_register
from kgrade.batch.staff_files import ADJUSTMENTS, find, require_unchanged
from kgrade.errors import UserError
from kgrade.gradebook.archive import page_names, write_archive
from kgrade.gradebook.claims import Evidence
from kgrade.gradebook.filling import Filling, Topic, column_maximum, is_released
from kgrade.gradebook.matching import Match, match_students
from kgrade.gradebook.sheets import Sheet, read_sheet
from kgrade.gradebook.upload import next_steps, upload_file
from kgrade.reports.wording import counted, number, one_line
from kgrade.results import store
from kgrade.results.exports import Exported, read_exports, write_exports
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
    archive = out.with_name(f"{out.stem}-feedback.zip")
    store.read_roster(results)  # so that no lock is left in a folder that is not ours
    with locked(results):
        rows, register = store.read_roster(results).rows, read_register(results)
        _require_new_files([out, archive], gradebook, results, register)
        require_unchanged(results, register)
        if any(not row.marks.possible for row in rows):
            raise UserError("the assignment is worth 0 points, so its marks cannot be scaled")

        sheet = read_sheet(gradebook, title)
        exports = read_exports(results)
        told = [*told, *_told_earlier(rows, sheet, exports, told)]
        matches = match_students([row.student for row in rows], sheet, told)
        if not matches:
            raise UserError(_why_nobody_matches(rows, sheet))
        filling = Filling(sheet, out_of or column_maximum(sheet), include_flagged, exports)
        filling.add_class(rows, matches)
        pages = [
            (name, row)
            for row in rows
            # The page of an unreadable upload says what to send, which is of use at once.
            if is_released(row.marks, include_flagged) or row.marks.status == "unreadable"
            for name in page_names(row, sheet, matches.get(row.student.id))
        ]
        out.parent.mkdir(parents=True, exist_ok=True)
        write_archive(archive, results, pages)
        _remember(results, register, exports, filling, matches)
        store.write_atomically(out, upload_file(sheet, filling.filled))
    return _report(filling, len(pages), out, archive)


def _told_earlier(
    rows: Sequence[Row], sheet: Sheet, exports: dict[str, Exported], told: Sequence[tuple[str, str]]
) -> list[tuple[str, str]]:
    """Each --match of an earlier export whose row is still there, unless it is overruled now."""
    seats = {seat.id: seat for seat in sheet.seats}
    students, taken = {who for who, _ in told}, {row_id for _, row_id in told}
    return [
        (who, row_id)
        for who in {row.student.id for row in rows} & exports.keys() - students
        for row_id, name in exports[who].told.items()
        if (seat := seats.get(row_id)) and seat.name == name
        if taken.isdisjoint([seat.lms_id, *seat.school_ids])
    ]


def _remember(
    results: Path,
    register: Register,
    exports: dict[str, Exported],
    filling: Filling,
    matches: dict[str, Match],
) -> None:
    decisions = {member.student.id: member.decisions for member in register.members}
    column = filling.sheet.table.header[filling.sheet.column]
    events = []
    filled = {seat.id for seat, _ in filling.filled}
    for who, exported in exports.items():  # a row that another student has now filled is theirs
        exports[who] = replace(
            exported, told={k: v for k, v in exported.told.items() if k not in filled}
        )
    for row in filling.exported:
        who = row.student.id
        before = exports[who].marks if who in exports else None
        if before != row.marks or exports[who].cells.keys() != filling.cells[who].keys():
            events.append(Event("exported", row.student, before, row.marks, [f"to {column}"]))
        adjustments = [decision.adjustment for decision in decisions.get(who, ())]
        seats = matches[who].seats if matches[who].evidence == Evidence.TOLD else []
        told = {seat.id: seat.name for seat in seats}
        exports[who] = Exported(row.marks, adjustments, filling.cells[who], told)
    add_to_history(results, events)
    write_exports(results, exports)


def _report(filling: Filling, pages: int, out: Path, archive: Path) -> str:
    sheet, rows = filling.sheet, counted(len(filling.sheet.seats), "row")
    lines = [
        f"{sheet.lms.title()} column: {sheet.table.header[sheet.column]}",
        f"Filled {len(filling.filled):,} of {rows}, out of {number(filling.maximum)}: {out}",
        f"{counted(pages, 'feedback page')}: {archive}",
    ]
    if not any(seat.name for seat in sheet.seats):
        lines.append("The gradebook has no names, so a mistyped student number would go unnoticed.")
    sections = {topic.value: filling.lists[topic] for topic in Topic if topic in filling.lists}
    if filling.filled:
        sections[f"Next, in {sheet.lms.title()}"] = next_steps(sheet, out, archive)
    for title, entries in sections.items():
        lines += ["", f"{title}:", *(f"  {entry}" for entry in entries)]
    return "\n".join(map(one_line, lines))


def _require_new_files(
    outputs: list[Path], gradebook: Path, results: Path, register: Register
) -> None:
    """`samefile` also sees through links, and through a disk that ignores letter case."""
    remembered = filter(None, [*register.adjustment_files, register.settings_file])
    inputs = [gradebook, *(find(results, file) for file in remembered)]
    inputs += [results / name for name in (*store.CLASS_FILES, REGISTER, *ADJUSTMENTS)]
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
