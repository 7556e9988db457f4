"""One run of `kgrade grade`: find who changed, grade them, then publish the whole class."""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from importlib.util import find_spec
from pathlib import Path

from msgspec.structs import replace

from kgrade.batch import folder, format_1
from kgrade.batch.dispatch import grade_members
from kgrade.batch.fingerprint import all_settings_digest
from kgrade.batch.history import add_to_history, events_between
from kgrade.batch.publish import publish_grades, publish_pages
from kgrade.batch.records import Records
from kgrade.batch.register import REGISTER, Member, Register, enrol, read_register
from kgrade.batch.request import Request
from kgrade.batch.staff_files import choose_adjustments, choose_settings, remember
from kgrade.batch.standing import ClassMarks
from kgrade.batch.summary import Summary
from kgrade.errors import UserError
from kgrade.intake.downloads import find_students
from kgrade.intake.ids import former_ids
from kgrade.intake.uploads import read_upload, upload_digest
from kgrade.lesson.source import load_lesson
from kgrade.results import store
from kgrade.results.adjustments import read_adjustments
from kgrade.results.exports import read_exports, write_exports
from kgrade.results.late import late_warning, unused_extensions
from kgrade.results.roster import Roster


def grade_class(request: Request) -> Summary:
    """Whatever can be wrong with the request is found before the folder is changed."""
    _require_usable(request)
    run = _Run(request)
    with nullcontext() if request.dry_run else folder.locked(request.out):
        if read_register(request.out) != run.register:
            raise UserError(f"Another `kgrade grade` has just changed {request.out}. Run again.")
        run.plan()
        return run.try_out() if request.dry_run else run.carry_out()


def _require_usable(request: Request) -> None:
    if request.cluster and not find_spec("distributed"):
        raise UserError("--cluster needs Dask: install kgrade with its extra, `kgrade[cluster]`.")
    for path in filter(None, (*request.paths, request.out, request.config, *request.adjustments)):
        if re.search("[\ud800-\udfff]", str(path.resolve())):  # Python's stand-ins for such bytes
            raise UserError(f"The path {path.resolve()} is not valid UTF-8. Rename it.")
    folder.require_own(request.out, request.paths)


class _Run:
    def __init__(self, request: Request) -> None:
        """Reads what was asked for. A mistake found here leaves not even an empty folder."""
        self.request, self.out = request, request.out
        self.register = read_register(self.out)
        self.earlier = {member.student.id: member for member in self.register.members}
        self.settings, self.settings_file, self.notices = choose_settings(
            self.out, request.config, self.register
        )
        self.files, forgotten = choose_adjustments(self.out, request.adjustments, self.register)
        self.notices += forgotten
        self.lesson = load_lesson(self.settings.options)
        # No student's work, wherever it lies.
        self.staff_paths = [self.out, *self.files, *filter(None, [self.settings_file])]
        known = [member.student for member in self.register.members]
        self.download = find_students(request.paths, self.staff_paths, known)
        self.chosen = request.narrow(self.download.entries)

    def plan(self) -> None:
        """Works out who is in the class, what the staff have decided, and who is to be graded."""
        request, settings = self.request, self.settings
        self.before = store.read_stored(self.out / store.ROSTER, Roster)
        if self.register.format == 1 and self.before and not request.config:
            format_1.require_same_settings(self.out, self.before.rows, settings)
        self.exports = read_exports(self.out)
        members = self._enrol()
        students = {e.student.id: e.student for e in self.download.entries}
        known = [member.student for member in self.register.members]
        for now, before in former_ids(list(students.values()), known).items():
            if before in self.exports:  # a corrected student number is still the same person's
                self.exports.setdefault(now, self.exports[before])
        self.kept = sorted(self.earlier.keys() - students.keys())
        everyone = list((students | {m.student.id: m.student for m in members}).values())
        # Before they are read: an edit during the run must then show as a change.
        self.read_files = [remember(self.out, path) for path in self.files]
        self.adjustments = read_adjustments(self.files, everyone, self.lesson, settings)
        late = settings.options.late
        self.notices += filter(
            None, (unused_extensions(late, everyone), late_warning(late, everyone))
        )

        self.records = Records(self.out, settings, request.confined, request.dry_run)
        self.marks = ClassMarks(self.records, self.adjustments)
        rows_before = self.before.rows if self.before else []
        self.members = self.marks.with_decisions(members, self.register, rows_before)
        if self.register.format == 1:
            self._take_over_format_1()
        self.due = [
            member
            for member in self.members
            if member.student.id in self.entries
            if not request.shortcuts or not self.records.stands(member)
        ]

    def _enrol(self) -> list[Member]:
        with ThreadPoolExecutor(self.request.jobs) as threads:  # zlib and hashlib release the GIL
            uploads = threads.map(lambda e: upload_digest(read_upload(e.sources)), self.chosen)
            arrivals = list(zip(self.chosen, uploads, strict=True))
        members, self.superseded = enrol(self.earlier, arrivals)
        passed_over = set(self.superseded)
        self.entries = {e.student.id: e for e in self.chosen if e.student.id not in passed_over}
        if self.request.shortcuts:
            return members
        if self.superseded:
            raise UserError(
                f"--no-shortcuts: the folder holds later work of {self.superseded[0]}'s than these "
                "paths do. Give the file or download that it came from."
            )
        return [
            replace(m, without_shortcuts=m.upload) if m.student.id in self.entries else m
            for m in members
        ]

    def _take_over_format_1(self) -> None:
        self.members = format_1.with_earlier_doubts(self.out, self.members)
        if self.before is None:
            return
        self.before = format_1.with_fingerprints(self.out, self.before, self.settings)
        self.exports = format_1.assumed_exports(self.before.rows, self.adjustments, self.exports)
        self.notices.append(format_1.TAKEN_AS_EXPORTED)

    def try_out(self) -> Summary:
        self._grade()
        rows = [standing.row for standing in self.marks.standings(self.members, self.exports)]
        return self._summary(Roster(store.FORMAT, rows, all_settings_digest(self.settings)))

    def carry_out(self) -> Summary:
        out = self.out
        unplaced = sorted({*self.download.unplaced, *(self.register.unplaced if self.kept else [])})
        with folder.unfinished(out, self.members):
            if self.exports:
                write_exports(out, self.exports)
            self._write_register(self.members, unplaced)
            self._grade()
            standings = self.marks.standings(self.members, self.exports)
            members, rows = publish_pages(out, standings, unplaced, self.lesson, self.settings)
            if members != self.members:
                self._write_register(members, unplaced)
            last_workbook = self.before.workbook if self.before else ""
            workbook, moved_aside = publish_grades(out, rows, self.lesson, last_workbook)
            self.notices += moved_aside
            roster = Roster(store.FORMAT, rows, all_settings_digest(self.settings), workbook)
            summary = self._summary(roster)
            add_to_history(out, summary.events)
            store.write_json(out / store.ROSTER, roster)
        return summary

    def _grade(self) -> None:
        if self.due:
            private = [*self.request.paths, *filter(Path.exists, self.staff_paths)]
            grade_members(self.request, self.due, self.entries, self.records, private)

    def _write_register(self, members: Sequence[Member], unplaced: list[str]) -> None:
        register = Register(
            members=list(members),
            unplaced=unplaced,
            adjustment_files=self.read_files,
            class_rows=self.adjustments.for_class,
            settings_file=remember(self.out, self.settings_file) if self.settings_file else None,
            settings=self.settings,
        )
        store.write_json(self.out / REGISTER, register)

    def _summary(self, roster: Roster) -> Summary:
        return Summary(
            out=self.out,
            dry_run=self.request.dry_run,
            rows=roster.rows,
            is_rerun=self.before is not None,
            events=events_between(self.before, roster),
            graded_now=len(self.due),
            kept=self.kept,
            superseded=self.superseded,
            unplaced=self.download.unplaced,
            settings_file=self.settings_file,
            adjustments=self.files,
            skipped_rows=self.adjustments.skipped,
            notices=self.notices,
        )
