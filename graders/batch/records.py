"""The students' stored results, and whether each still stands."""

import zlib
from pathlib import Path

import msgspec
from msgspec.structs import replace

from kgrade.batch.fingerprint import code_digest, digest, settings_digest
from kgrade.batch.libraries import libraries_digest
from kgrade.batch.register import Member
from kgrade.lesson.source import load_lesson
from kgrade.results import store
from kgrade.results.record import Result
from kgrade.results.roster import Fingerprint
from kgrade.results.store import Record
from kgrade.results.ungraded import fault
from kgrade.settings import Settings

NOT_GRADED = "No result is stored, as a run was stopped. Grade the upload again."
# The code tells one change of the tests from the next, so that a `review` row covers only one.
OUT_OF_DATE = (
    "Marked under earlier tests or settings than today's ({code}). "
    "Grade the upload again to bring it in line."
)


class Records:
    """In a dry run, new results are kept in memory and the folder's stay as they are."""

    def __init__(self, out: Path, settings: Settings, confined: bool, dry_run: bool) -> None:
        self.out, self.settings = out, settings
        self.code = code_digest()
        self._judging = settings_digest(settings, confined)
        self._dry_run = dry_run
        self._unwritten: dict[str, bytes] = {}

    def read(self, member: Member) -> Record | None:
        if packed := self._unwritten.get(member.folder):
            return msgspec.json.decode(zlib.decompress(packed), type=Record)
        return store.read_record(self.out, member.folder)

    def write(self, member: Member, result: Result) -> None:
        fingerprint = self._fingerprint(member, result)
        if self._dry_run:
            record = Record(store.FORMAT, fingerprint, result)
            self._unwritten[member.folder] = zlib.compress(msgspec.json.encode(record))
        else:
            store.write_record(self.out, member.folder, fingerprint, result)

    def stands(self, member: Member) -> bool:
        record = self.read(member)
        return (
            record is not None
            and record.fingerprint == self._fingerprint(member, record.result)
            and record.result.status != "grader_fault"
        )

    def current(self, member: Member) -> tuple[Result, Fingerprint | None]:
        """The result, with what the download and the folder's history have to add."""
        record = self.read(member)
        if record is None or record.fingerprint.upload != member.upload:
            return fault(NOT_GRADED, load_lesson(self.settings.options)), None
        result, flags = record.result, member.flags
        due = self._fingerprint(member, result)
        if record.fingerprint != due:
            flags = [*flags, OUT_OF_DATE.format(code=digest(replace(due, upload=""))[:6])]
        status = "review" if flags and result.status == "graded" else result.status
        notes, flags = member.notes + result.notes, result.flags + flags
        return replace(result, status=status, notes=notes, flags=flags), record.fingerprint

    def _fingerprint(self, member: Member, result: Result) -> Fingerprint:
        libraries = libraries_digest(result.imports)
        return Fingerprint(member.upload, self.code, self._judging, libraries, member.shortcuts)
