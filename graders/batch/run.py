"""One run of `kgrade grade`: find who changed, grade them, then publish the whole class."""

import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path

import msgspec
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from kgrade.batch import folder, pools
from kgrade.batch.fingerprint import code_digest, settings_digest
from kgrade.batch.job import Job, result_of
from kgrade.batch.publish import publish
from kgrade.batch.register import REGISTER, Member, Register, enrol, read_register, with_decisions
from kgrade.batch.summary import Summary
from kgrade.errors import UserError
from kgrade.intake.downloads import Entry, find_students
from kgrade.intake.uploads import read_upload, upload_digest
from kgrade.lesson.source import load_lesson
from kgrade.results import store
from kgrade.results.adjustments import read_adjustments
from kgrade.results.late import check_extensions, late_warning
from kgrade.results.roster import Roster
from kgrade.results.store import Fingerprint
from kgrade.settings import Settings


@dataclass(frozen=True)
class Request:
    paths: Sequence[Path]
    out: Path
    settings: Settings
    jobs: int = 1
    adjustments: Path | None = None
    only: Sequence[str] = ()
    confined: bool = True
    cluster: str | None = None
    config: Path | None = None  # where `settings` came from

    @property
    def staff_paths(self) -> list[Path]:
        """What is no student's work, wherever it lies, and must be out of their code's reach."""
        return [self.out, *filter(None, [self.config, self.adjustments])]


def grade_class(request: Request) -> Summary:
    """Whatever can be wrong with the request is found before the folder is changed."""
    out, settings = request.out, request.settings
    if request.cluster and not find_spec("distributed"):
        raise UserError("--cluster needs Dask: install kgrade with its extra, `kgrade[cluster]`.")
    for path in (*request.paths, *request.staff_paths):
        if re.search("[\ud800-\udfff]", str(path.resolve())):  # Python's stand-ins for such bytes
            raise UserError(f"The path {path.resolve()} is not valid UTF-8. Rename it.")
    lesson = load_lesson(settings.options)
    folder.require_own(out, request.paths)
    download = find_students(request.paths, skip=request.staff_paths)
    chosen = _narrow(download.entries, request.only)
    with folder.locked(out):
        register = read_register(out)
        before = store.read_stored(out / store.ROSTER, Roster)
        earlier = {member.student.id: member for member in register.members}
        with ThreadPoolExecutor(request.jobs) as threads:  # unzipping and hashing release the GIL
            arrivals = list(
                threads.map(lambda e: (e, upload_digest(read_upload(e.sources))), chosen)
            )
        members, superseded = enrol(earlier, arrivals)
        entries = {e.student.id: e for e in chosen if e.student.id not in superseded}

        known = {e.student.id: e.student for e in download.entries}
        students = list((known | {m.student.id: m.student for m in members}).values())
        file, notices = folder.find_adjustments(out, request.adjustments, register.adjustments)
        applied = sha256((out / file).read_bytes()).hexdigest() if file else ""
        adjustments = read_adjustments(out / file, students, lesson, settings) if file else {}
        members = [with_decisions(m, adjustments.get(m.student.id, ())) for m in members]
        check_extensions(settings.options.late, students)
        notices += filter(None, [late_warning(settings.options.late, students)])

        basis = Fingerprint("", code_digest(), settings_digest(settings, request.confined))
        due = [m for m in members if m.student.id in entries and not _stands(out, m, basis)]
        kept = sorted(earlier.keys() - known.keys())
        unplaced = sorted({*download.unplaced, *(register.unplaced if kept else [])})
        with folder.unfinished(out, members):
            store.write_json(
                out / REGISTER, Register(store.FORMAT, members, unplaced, file, applied)
            )
            if due:
                _grade(request, due, entries, basis)
            rows = publish(out, members, unplaced, basis, lesson, settings, adjustments)
    return Summary(
        out=out,
        rows=rows,
        earlier_rows=before.rows if before else [],
        graded_now=len(due),
        new_uploads={m.student.id for m in due if earlier.get(m.student.id, m).upload != m.upload},
        kept=kept,
        superseded=superseded,
        unplaced=download.unplaced,
        adjustments=out / file if file else None,
        notices=notices,
    )


def _narrow(entries: list[Entry], only: Sequence[str]) -> list[Entry]:
    """The students whom --only names by id or alias, with their groups."""
    wanted: set[str] = set()
    for name in only:
        named = [e.student for e in entries if e.student.id == name] or [
            e.student for e in entries if name in (*e.student.aliases, e.student.name)
        ]
        if not named:
            raise UserError(f"--only {name}: the given paths hold no student with this id.")
        wanted.update(member for student in named for member in (student.id, *student.group))
    return [entry for entry in entries if not only or entry.student.id in wanted]


def _stands(out: Path, member: Member, basis: Fingerprint) -> bool:
    record = store.read_record(out, member.folder)
    return (
        record is not None
        and record.fingerprint == Fingerprint(member.upload, basis.tests, basis.settings)
        and record.result.status != "grader_fault"
    )


def _grade(
    request: Request, due: list[Member], entries: dict[str, Entry], basis: Fingerprint
) -> None:
    owners: dict[str, list[Member]] = {}  # of each upload: a group's is graded once
    for member in due:
        owners.setdefault(member.upload, []).append(member)
    private = tuple(str(path.resolve()) for path in (*request.paths, *request.staff_paths))

    def jobs() -> Iterator[tuple[str, bytes]]:
        for digest, (member, *_) in owners.items():
            upload = read_upload(entries[member.student.id].sources)
            if upload_digest(upload) != digest:
                raise UserError(f"{member.student.id}'s files changed during the run. Run again.")
            job = Job(upload, request.settings, basis.tests, request.confined, private)
            yield digest, msgspec.msgpack.encode(job)

    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with (
        Progress(*columns, console=console, refresh_per_second=2) as progress,
        closing(_replies(request, jobs(), len(owners), basis.tests)) as replies,
    ):
        bar = progress.add_task("Grading", total=len(due))
        for digest, reply in replies:
            result = result_of(reply, load_lesson(request.settings.options))
            fingerprint = Fingerprint(digest, basis.tests, basis.settings)
            for member in owners[digest]:
                store.write_record(request.out, member.folder, fingerprint, result)
                progress.advance(bar)


def _replies(request: Request, jobs: pools.Jobs, count: int, code: str) -> pools.Replies:
    # The judge keeps its own deadline. This one is for a judge that has itself hung.
    patience = 2 * request.settings.options.limits.deadline_seconds + 120
    if request.cluster:
        from kgrade.batch.cluster import run_on_cluster

        return run_on_cluster(jobs, request.cluster, code, patience)
    processes = min(request.jobs, count)
    return (
        pools.run_in_workers(jobs, processes, patience) if processes > 1 else pools.run_here(jobs)
    )
