"""Who belongs to an output folder. The class grows over runs: none loses another's students."""

import hashlib
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from kgrade.errors import UserError
from kgrade.intake.downloads import Entry
from kgrade.results.adjustments import Adjustment
from kgrade.results.decisions import Decision
from kgrade.results.roster import Student
from kgrade.results.store import FORMAT, read_stored, stored_format, student_folder
from kgrade.settings import Settings

REGISTER = "register.json"
MAX_FOLDER_BYTES = 120
_UNSAFE = re.compile(r'[/\\:*?"<>|]|^[. ]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.I)


class Member(Struct, frozen=True):
    student: Student
    folder: str
    upload: str  # the digest of the upload that counts
    notes: list[str] = []  # these two are the download's, which a result knows nothing of
    flags: list[str] = []
    replaces: str = ""  # the digest of the LMS's upload, if the staff gave a file in its place
    order: float | None = None  # greater for a later attempt, where the LMS shows it
    decisions: list[Decision] = []
    without_shortcuts: str = ""  # the digest of an upload for which the staff asked for that

    @property
    def shortcuts(self) -> bool:
        return self.without_shortcuts != self.upload


class StaffFile(Struct, frozen=True):
    """A file of settings or adjustments, as the last run found it."""

    from_folder: str  # its path from the output folder
    absolute: str  # "" if it lies in that folder
    digest: str  # its SHA-256, by which export notices an edit


class Register(Struct, frozen=True):
    """The output folder's `register.json`, written before any grading."""

    format: int = FORMAT
    members: list[Member] = []
    unplaced: list[str] = []
    adjustment_files: list[StaffFile] = []
    class_rows: list[Adjustment] = []
    settings_file: StaffFile | None = None
    settings: Settings | None = None  # None in a new folder, and in one of format 1


class _MemberOfFormat1(Struct, frozen=True):
    student: Student
    folder: str
    upload: str
    notes: list[str]
    flags: list[str]
    replaces: str
    order: float | None = None
    decided_on: str = ""  # the upload that they had when their adjustments last changed


class RegisterOfFormat1(Struct, frozen=True):
    members: list[_MemberOfFormat1]
    unplaced: list[str]
    adjustments: str
    adjustments_digest: str = ""


def read_register(out: Path) -> Register:
    """The folder's register, without the students whose folders the staff have deleted."""
    path = out / REGISTER
    if not path.exists():
        return Register()
    register = _from_format_1(path) if stored_format(path) == 1 else read_stored(path, Register)
    if register is None:
        raise UserError(f"{path} is damaged. Grade into another output folder.")
    members = [m for m in register.members if student_folder(out, m.folder).is_dir()]
    return replace(register, members=members)


def _from_format_1(path: Path) -> Register | None:
    old = read_stored(path, RegisterOfFormat1)
    if old is None:
        return None
    members = [
        Member(m.student, m.folder, m.upload, m.notes, m.flags, m.replaces, m.order)
        for m in old.members
    ]
    files = [StaffFile(old.adjustments, "", old.adjustments_digest)] if old.adjustments else []
    return Register(1, members, old.unplaced, files)


def enrol(
    earlier: dict[str, Member], arrivals: Sequence[tuple[Entry, str]]
) -> tuple[list[Member], list[str]]:
    """The whole class once each entry has arrived with its upload's digest, and who came stale."""
    members = dict(earlier)
    superseded = []
    taken = {_as_a_disk_sees(member.folder) for member in members.values()}
    for entry, upload in sorted(arrivals, key=lambda arrival: arrival[0].student.id):
        student, known = entry.student, earlier.get(entry.student.id)
        folder = known.folder if known else folder_name(student.id, taken)
        taken.add(_as_a_disk_sees(folder))
        member = Member(student, folder, upload, entry.notes, entry.flags, order=entry.order)
        if known:
            member = replace(
                member, decisions=known.decisions, without_shortcuts=known.without_shortcuts
            )
        if known and student.lms == "folder" and known.student.lms != "folder":
            # A file that came by mail has neither the gradebook's ids nor a hand-in time.
            replaces = known.replaces or known.upload
            member = replace(member, student=known.student, replaces=replaces, order=known.order)
        elif known and (upload == known.replaces or _is_earlier(member, known)):
            superseded.append(student.id)
            continue
        members[student.id] = member
    return [members[student_id] for student_id in sorted(members)], superseded


def _is_earlier(attempt: Member, other: Member) -> bool:
    same_lms = attempt.student.lms == other.student.lms
    return bool(same_lms and attempt.order and other.order and attempt.order < other.order)


def folder_name(student_id: str, taken: set[str]) -> str:
    """The id itself, if every common file system can hold it apart from the names in `taken`."""
    is_safe = (
        student_id.isprintable()
        and 0 < len(student_id.encode()) <= MAX_FOLDER_BYTES
        and not _UNSAFE.search(student_id)
    )
    if is_safe and _as_a_disk_sees(student_id) not in taken:
        return student_id
    readable = re.sub(r"\W+", "_", student_id).strip("_")[:24] or "student"
    suffix = hashlib.sha256(student_id.encode()).hexdigest()[:8]
    return folder_name(f"{readable}-{suffix}", taken)


def _as_a_disk_sees(name: str) -> str:
    return unicodedata.normalize("NFD", name).casefold()
