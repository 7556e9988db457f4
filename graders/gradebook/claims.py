"""The gradebook rows that a student's ids, or else their name, point to."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from kgrade.errors import UserError
from kgrade.gradebook.sheets import Sheet
from kgrade.intake.tables import heading
from kgrade.results.lookup import as_spreadsheet_saves, index, loose_id
from kgrade.results.names import name_key, name_words, names_agree, spelt_words
from kgrade.results.roster import Student

PATTERN = 3  # this many students show a habit of the site, and not a coincidence


class Evidence(IntEnum):
    """How a row was found, from the weakest to the strongest."""

    NAME = 1
    ID_WITHOUT_ZEROS = 2
    ID = 3
    GROUP = 4
    TOLD = 5


class Claim(NamedTuple):
    rows: set[int]  # places in the sheet's seats
    evidence: Evidence


class Finder:
    def __init__(self, sheet: Sheet, students: Sequence[Student]) -> None:
        self.sheet = sheet
        seats = list(enumerate(sheet.seats))
        self.by_lms_id = index((loose_id(seat.lms_id), row) for row, seat in seats)
        self.by_school_id = index(
            (loose_id(school_id), row) for row, seat in seats for school_id in seat.school_ids
        )
        self.by_name = index((name_key(seat.name), row) for row, seat in seats)
        self.by_words = index((name_key(seat.name, any_order=True), row) for row, seat in seats)
        self.by_word = index((word, row) for row, seat in seats for word in spelt_words(seat.name))
        self.keeps_zeros = any(key[0] == "0" for key in (*self.by_lms_id, *self.by_school_id))
        self.by_group = _moodle_groups(sheet, students)
        self.alias_counts = Counter(alias for student in students for alias in student.aliases)
        self.surnames_first = self._surnames_come_first(students)

    def school_ids(self, student: Student) -> list[str]:
        """An LMS's own numbers mean nothing in another LMS, nor among student numbers."""
        if student.lms == "brightspace":
            # What stands before the name may also be a group or a section.
            return [a for a in student.aliases if " " not in a and self.alias_counts[a] == 1]
        if student.lms in ("canvas", "moodle"):
            return []
        return [student.given_id if student.lms == "gradescope" else student.id, *student.aliases]

    def claim(self, student: Student) -> Claim:
        if student.lms == "moodle" and self.by_group:
            return Claim(self.by_group.get(_group_key(student.name), set()), Evidence.GROUP)
        ids, indexes = self.school_ids(student), [self.by_school_id]
        if student.lms == "folder":
            indexes.append(self.by_lms_id)
        elif student.lms == self.sheet.lms != "brightspace":
            ids, indexes = [student.id], [self.by_lms_id]

        def rows_with(keys: list[str]) -> set[int]:
            return {row for key in keys for by_id in indexes for row in by_id.get(key, ())}

        if rows := rows_with([loose_id(identifier) for identifier in ids]):
            return Claim(rows, Evidence.ID)
        if not self.keeps_zeros and (rows := rows_with(list(map(as_spreadsheet_saves, ids)))):
            return Claim(rows, Evidence.ID_WITHOUT_ZEROS)
        usernames = [loose_id(key).partition("@")[0] for key in ids if "@" in key]
        if student.lms == "gradescope" and (rows := rows_with(usernames)):
            return Claim(rows, Evidence.ID)
        return Claim(self._by_name_alone(student), Evidence.NAME)

    def _by_name_alone(self, student: Student) -> set[int]:
        if student.lms == "folder":  # a file's name has no agreed order
            return self.with_words_of(student.id)
        if student.lms != "brightspace":
            return set()
        rows = self.named(student.name)
        if self.surnames_first:
            rows = self.with_words_of(student.name) - rows
        if student.name.isascii():
            return rows
        # Two names may differ in their accents alone.
        words = name_words(student.name)
        return {row for row in rows if name_words(self.sheet.seats[row].name) == words} or rows

    def named(self, name: str) -> set[int]:
        return self.by_name.get(name_key(name), set())

    def with_words_of(self, name: str) -> set[int]:
        return self.by_words.get(name_key(name, any_order=True), set())

    def near(self, name: str) -> set[int]:
        """The rows whose name could be another spelling of this one."""
        rows = {row for word in spelt_words(name) for row in self.by_word.get(word, ())}
        return {row for row in rows if names_agree(name, self.sheet.seats[row].name)}

    def _surnames_come_first(self, students: Sequence[Student]) -> bool:
        """Whether the class shows that this Brightspace site writes "Lee Ann" for Ann Lee."""
        names = {student.name for student in students if student.lms == "brightspace"}
        straight = sum(bool(self.named(name)) for name in names)
        swapped = sum(bool(self.with_words_of(name) and not self.named(name)) for name in names)
        return swapped >= PATTERN * max(straight, 1)

    def told(self, row_id: str) -> int:
        key = loose_id(row_id).removeprefix("#")
        rows = self.by_lms_id.get(key) or self.by_school_id.get(key, set())
        if len(rows) != 1:
            raise UserError(f"--match: {len(rows)} rows of the gradebook have the id {row_id!r}")
        return min(rows)


def _moodle_groups(sheet: Sheet, students: Sequence[Student]) -> dict[str, set[int]]:
    """The rows of each group, if the download's folders are named after groups.

    Such a folder holds the group's id, which may also be some participant's. The column of groups
    has another heading in each language, so it is known by holding most of the folders' names.
    """
    names = [_group_key(student.name) for student in students if student.lms == "moodle"]
    for column in range(len(sheet.table.header.cells) if sheet.lms == "moodle" else 0):
        groups = index(
            (_group_key(seat.line[column]), row)
            for row, seat in enumerate(sheet.seats)
            if seat.line[column] != seat.name
        )
        if 2 * sum(name in groups for name in names) > len(names):
            return groups
    return {}


def _group_key(name: str) -> str:
    """Moodle drops punctuation from a folder's name, but group 1-1 is not group 11."""
    return heading(re.sub(r"(?<=\d)[\W_]+(?=\d)", "and", name))
