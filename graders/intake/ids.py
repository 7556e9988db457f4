"""Gives each upload the id that its student already has in the class, and no two the same."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from unicodedata import normalize

from msgspec.structs import replace

from kgrade.intake.lms.attempt import Attempt
from kgrade.results.lookup import loose_id
from kgrade.results.roster import Student


def as_known(attempts: Sequence[Attempt], known: Sequence[Student]) -> Iterator[Attempt]:
    """Fills in what a file that comes without its download cannot show."""
    by_id = {student.id: student for student in known}
    by_alias = defaultdict(set)
    for student in known:
        if student.lms != "folder":
            for key in (student.id, *student.aliases):
                by_alias[loose_id(key)].add(student.id)
    titles = {student.title for student in known if student.title}
    has_classmates = len({a.student.id for a in attempts if a.student.title}) > 1
    for attempt in attempts:
        student = attempt.student
        if student.lms == "folder" and student.id not in by_id:
            if len(ids := by_alias.get(loose_id(student.id), set())) == 1:
                attempt.student = replace(student, id=min(ids))
        elif student.lms == "blackboard" and not student.name:
            # Without a receipt, nothing in `K_means_m_oneil` shows where the username starts.
            owner = student.title + student.id
            title = max(filter(owner.startswith, titles), key=len, default=student.title)
            username = owner.removeprefix(title)
            name = by_id[username].name if username in by_id else ""
            is_sure = title in titles or has_classmates or owner.count("_") < 2
            attempt.student = replace(
                student, id=username, name=name, title=title if is_sure else ""
            )
            if not is_sure:
                attempt.flags.append(
                    f"From the name {owner}, the username is taken to be {username}."
                )
        yield attempt


def make_unique(
    students: Sequence[Student], known: Sequence[Student]
) -> Iterator[tuple[Student, int]]:
    """Each student under an id of their own, and how many people gave the id that they gave.

    On Gradescope students type their number, so a slip can give a classmate's. There, the e-mail
    address keeps each under the id that they had in earlier runs, with their own adjustments.
    """
    held = {_account(student): student.id for student in known if student.lms == "gradescope"}
    reserved = set(held.values())
    given = Counter(normalize("NFC", student.id) for student in students)
    taken = reserved | {student.id for student in students}
    used: set[str] = set()
    for student in students:
        new, alike = student.id, given[normalize("NFC", student.id)]
        is_anothers = False
        if student.lms == "gradescope":
            own = held.get(_account(student))
            new, is_anothers = own or new, own is None and new in reserved
        if new in used or is_anothers:
            new = next(each for n in count(2) if (each := f"{student.id}~{n}") not in taken)
        used.add(new)
        taken.add(new)
        yield replace(student, id=new), alike if new == student.id else max(alike, 2)


def former_ids(students: Sequence[Student], known: Sequence[Student]) -> dict[str, str]:
    """By present id, the id that a Gradescope student had before their number was corrected."""
    present = {student.id for student in students}
    gone = {_address(s): s.id for s in known if s.lms == "gradescope" and s.id not in present}
    return {
        s.id: gone[_address(s)] for s in students if s.lms == "gradescope" and _address(s) in gone
    }


def _address(student: Student) -> str:
    """A student who gave no number has their address as their id."""
    return loose_id(student.aliases[0] if student.aliases else student.id)


def _account(student: Student) -> tuple[str, tuple[str, ...]]:
    return student.given_id, tuple(map(loose_id, student.aliases))
