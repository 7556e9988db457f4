"""From the paths that the TA gave to each student's files. Only listings are read here."""

import zlib
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from msgspec import Struct
from msgspec.structs import replace

from kgrade.errors import UserError
from kgrade.intake.files import Source
from kgrade.intake.ids import as_known, former_ids, make_unique
from kgrade.intake.listing import DiskItem, Item, ZipItem
from kgrade.intake.lms import blackboard, brightspace, canvas, folder, gradescope, moodle
from kgrade.intake.lms.attempt import Attempt
from kgrade.intake.lms.picked import read_picked
from kgrade.results.roster import Student

# Canvas is last because other layouts' names can hold two numbers in a row, as its names do.
LAYOUTS = (gradescope, moodle, brightspace, blackboard, canvas)
MAX_WRAPPERS = 3  # folders around a download
MAY_BE_A_CLASS = (
    "{name} was graded as one student's work, but may hold several students'. "
    "If it does, unpack it and grade the folder that has one item per student."
)
TWICE = (
    "They are also in the class as {id}. Move any adjustments from that id to this one, delete its "
    "folder under students/, and grade again."
)


class Entry(Struct, frozen=True):
    student: Student
    sources: list[Source]
    notes: list[str] = []  # for the student
    flags: list[str] = []  # for the TA
    order: float | None = None  # greater for a later attempt


class Download(Struct, frozen=True):
    entries: list[Entry]  # in order of id
    unplaced: list[str] = []  # each a file or folder, and why it is nobody's


def find_students(
    paths: Sequence[Path], skip: Sequence[Path] = (), known: Sequence[Student] = ()
) -> Download:
    """Each path is one student's work, a class folder or an LMS download, zipped or not.

    `skip` is passed over in silence, as is any folder that `kgrade grade` wrote. `known` are the
    students of earlier runs, whose work a single file may be.
    """
    skipped = frozenset(path.resolve() for path in skip)
    search = _Search(known)
    given = []
    for real, path in {path.resolve(): path for path in paths}.items():
        if not path.is_dir() and not path.is_file():
            raise UserError(f"{path}: no such file or folder")
        if not (path.is_dir() and real in skipped):
            given.append(DiskItem.at(path, skipped))
    search.attempts, given = read_picked(given)
    for item in given:
        if item.is_folder:
            search.in_folder(item)
    search.in_files([item for item in given if not item.is_folder])
    if not search.attempts:
        example = f" ({search.unplaced[0]})" if search.unplaced else ""
        raise UserError(f"found no student's work in {', '.join(map(str, paths))}{example}")

    by_person = defaultdict(list)
    for attempt in as_known(search.attempts, known):
        if attempt.person in search.doubts:
            attempt.flags.append(search.doubts[attempt.person])
        by_person[attempt.student.lms, attempt.student.id, attempt.person].append(attempt)
    entries = _with_unique_ids([_latest(attempts) for attempts in by_person.values()], known)
    return Download(sorted(entries, key=lambda entry: entry.student.id), search.unplaced)


class _Search:
    def __init__(self, known: Sequence[Student]) -> None:
        self.attempts: list[Attempt] = []
        self.unplaced: list[str] = []
        self.doubts: dict[str, str] = {}  # by the place of what was taken for one student
        self.ids = {key for student in known for key in (student.id, *student.aliases)}
        self.lms_ids = {student.id for student in known if student.lms != "folder"}
        self.on_canvas = {s.id: s.name for s in known if s.lms == "canvas"}

    def in_files(self, files: list[DiskItem]) -> None:
        # A shell pattern can name all of a download's files.
        if len(files) > 1 and self.as_lms(list(files)):
            return
        rest = set(self._without_lms_files(list(files)))
        uploads: list[Item] = [f for f in files if f in rest and not self.in_zip(f, len(files) > 1)]
        if len(files) == 1:
            self.attempts += folder.read(uploads)
        else:
            self.as_plain(uploads)

    def _without_lms_files(self, items: list[Item]) -> list[Item]:
        """Read those that are named by an LMS, though too few are to make a download.

        In a plain class, a student could name a file so. It needs to come alone, or into a class
        that an LMS's download made.
        """
        if len(items) > 1 and not self.lms_ids:
            return items
        for layout in LAYOUTS:
            attempts = [
                attempt
                for attempt in layout.read([item for item in items if not item.problem])
                if layout is not canvas or canvas.is_credible(attempt, self.on_canvas)
            ]
            for attempt in attempts if layout is canvas else ():
                who, name = attempt.student.id, attempt.student.name
                if (earlier := self.on_canvas.get(who, name)) != name:
                    attempt.flags.append(f"The file is named for {name}, but {who} was {earlier}.")
            self.attempts += attempts
            claimed = {item for attempt in attempts for item in attempt.items}
            items = [item for item in items if item not in claimed]
        return items

    def in_folder(self, root: DiskItem) -> None:
        items = root.children()
        if self.as_lms(items):
            return
        is_known = root.name in self.ids and self._whose(root, items) == "student"
        if is_known or (folder.STUDENT_ID.search(root.name) and folder.is_named_for_topics(items)):
            self.attempts += folder.read([root])
            return
        only = _only_candidate(items)
        if isinstance(only, DiskItem) and self.in_zip(only, among_others=True):
            self._list_others(items, only)
            return
        if only and only.is_folder and self._whose(only, only.children()) != "student":
            self._doubt(only)
        self.as_plain(self._without_lms_files(items))

    def in_zip(self, file: DiskItem, among_others: bool = False) -> bool:
        """Read `file` if it is a zip of a class. Among other files, only an LMS's is sure to be."""
        if file.is_folder or not file.name.lower().endswith(".zip"):
            return False
        try:
            archive = ZipFile(file.path)
        except (BadZipFile, NotImplementedError, ValueError):
            return False  # the reader of uploads says what is wrong with it
        with archive:
            root = ZipItem.root(archive, file)
            try:
                if self.as_lms(root.children()):
                    return True
            except (BadZipFile, zlib.error, EOFError, RuntimeError) as error:
                raise UserError(f"{file.place} cannot be read ({error})") from error
            items, around = _unwrapped(root)
            whose = self._whose(file, items)
            if whose == "class" and not among_others:
                self._list_others(around)
                self.as_plain(items)
                return True
        if whose != "student":
            self._doubt(file)
        return False

    def as_lms(self, items: list[Item], wrappers: int = MAX_WRAPPERS) -> bool:
        """Read `items` if most fit one LMS's layout, so that no single name decides."""
        usable = [item for item in items if not item.problem]
        for layout in LAYOUTS:
            attempts = layout.read(usable)
            claimed = {item for attempt in attempts for item in attempt.items}
            others = [item for item in items if item not in claimed]
            if len(claimed) > sum(map(folder.is_candidate, others)):
                self.attempts += attempts
                # Brightspace's index.html is the LMS's own table of contents.
                self._list_others([item for item in others if item.name != "index.html"])
                return True
        only = _only_candidate(items)
        if wrappers and only and only.is_folder and self.as_lms(only.children(), wrappers - 1):
            self._list_others(items, only)
            return True
        return False

    def as_plain(self, items: list[Item]) -> None:
        self.attempts += folder.read([item for item in items if folder.is_candidate(item)])
        self._list_others([item for item in items if not folder.is_candidate(item)])

    def _list_others(self, items: list[Item], placed: Item | None = None) -> None:
        for item in items:
            if item is not placed:
                why = (
                    "not named for a student"
                    if folder.is_candidate(item)
                    else "not a student's work"
                )
                self.unplaced.append(f"{item.place}: {item.problem or why}")

    def _whose(self, container: Item, items: list[Item]) -> folder.Owner:
        name = folder.stem(container)
        if name in self.lms_ids:
            return "student"
        owner = folder.whose(name, items)
        return "unclear" if owner == "class" and name in self.ids else owner

    def _doubt(self, item: Item) -> None:
        self.doubts[item.place] = MAY_BE_A_CLASS.format(name=item.name)


def _only_candidate(items: list[Item]) -> Item | None:
    candidates = list(filter(folder.is_candidate, items))
    return candidates[0] if len(candidates) == 1 else None


def _unwrapped(root: Item) -> tuple[list[Item], list[Item]]:
    """What lies inside the folders that wrap a zip's contents, and what lies beside those."""
    items, around = root.children(), []
    for _ in range(MAX_WRAPPERS):
        wrapper = _only_candidate(items)
        if not wrapper or not wrapper.is_folder:
            break
        around += [item for item in items if item is not wrapper]
        items = wrapper.children()
    return items, around


def _latest(attempts: list[Attempt]) -> Entry:
    *earlier, latest = sorted(attempts, key=lambda attempt: attempt.order or 0)
    notes, flags = [], list(latest.flags)
    if earlier:
        when = latest.student.submitted_at
        which = f"The latest, of {when:%Y-%m-%d %H:%M}," if when else "The latest"
        notes.append(f"You handed in {len(attempts)} attempts. {which} was graded.")
    if earlier and (earlier[0].order is None or earlier[-1].order == latest.order):
        flags.append(
            f"The download does not show which of {len(attempts)} attempts is the latest. "
            f"{latest.items[-1].place} was graded."
        )
    with_work = [attempt for attempt in earlier if _has_work(attempt)]
    if with_work and not _has_work(latest):
        flags.append(
            f"The latest attempt has no notebook, but {with_work[-1].items[-1].place} has."
        )
    return Entry(latest.student, latest.sources, notes, flags, latest.order)


def _has_work(attempt: Attempt) -> bool:
    return any(folder.WORK.search(source.name) for source in attempt.sources)


def _with_unique_ids(entries: list[Entry], known: Sequence[Student]) -> list[Entry]:
    """Keep entries with one id apart, and flag them: only a person knows whose they are."""
    students = list(make_unique([entry.student for entry in entries], known))
    former = former_ids([student for student, _ in students], known)
    unique = []
    for entry, (student, count) in zip(entries, students, strict=True):
        if count > 1:
            given = entry.student.id
            files = ", ".join(source.name for source in entry.sources[:3]) or "no files"
            flag = f"{count} uploads have the id {given}. This one ({files}) is {student.id}."
            entry = replace(entry, student=student, flags=[*entry.flags, flag])
        if student.id in former:
            entry = replace(entry, flags=[*entry.flags, TWICE.format(id=former[student.id])])
        unique.append(entry)
    return unique
