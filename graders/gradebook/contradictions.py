"""Whether anything known of a student speaks against the row that was found for them."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum

from kgrade.gradebook.claims import PATTERN, Claim, Evidence, Finder
from kgrade.gradebook.sheets import STUDENT_NUMBERS, Seat
from kgrade.intake.tables import columns_named, heading
from kgrade.results.lookup import as_spreadsheet_saves, loose_id
from kgrade.results.names import name_key, name_words, names_agree, share_a_word
from kgrade.results.roster import Student


class Fact(Enum):
    NAME = "the name"
    NUMBER = "the student number"
    ADDRESS = "the e-mail address"
    USERNAME = "the username in the e-mail address"


class Checker:
    """Two systems may number or address everyone differently, so the whole class is looked at."""

    def __init__(
        self, finder: Finder, students: Sequence[Student], claims: Mapping[str, Claim]
    ) -> None:
        self.finder, self.seats = finder, finder.sheet.seats
        self.number_columns = columns_named(finder.sheet.table.header, *STUDENT_NUMBERS)
        found = [(s, min(rows)) for s in students if len(rows := claims[s.id].rows) == 1]
        self.settled = {row for s, row in found if row in finder.named(s.name)}
        # A Moodle group's id can be any participant's, and then few of the names agree.
        moodles = [names_agree(s.name, self.seats[r].name) for s, r in found if s.lms == "moodle"]
        self.may_be_groups = 2 * sum(moodles) < len(moodles)
        self.tally = Counter(
            (_kind(fact, student), agrees)
            for student, row in found
            # Plain slips must not pass for a habit of the school's.
            if names_agree(student.name, self.seats[row].name)
            for fact, agrees in self._compare_ids(student, self.seats[row])
        )

    def contradictions(self, student: Student, row: int, evidence: Evidence) -> list[Fact]:
        seat = self.seats[row]
        compared = dict(self._compare_ids(student, seat))
        against = [
            fact
            for fact, agrees in compared.items()
            if not agrees and self._tells(fact, student, seat, evidence)
        ]
        if compared.get(Fact.USERNAME) is False and self._is_anothers_username(student):
            against = [*against, Fact.USERNAME]
        if evidence != Evidence.NAME and not self._name_fits(student, row, compared):
            against = [Fact.NAME, *against]
        return list(dict.fromkeys(against))

    def _compare_ids(self, student: Student, seat: Seat) -> Iterator[tuple[Fact, bool]]:
        """Each id of the student's of which the row has a counterpart, and whether they agree."""
        theirs = set(map(as_spreadsheet_saves, seat.school_ids))
        domains = {key.partition("@")[2] for key in theirs}
        ids = (
            self.finder.school_ids(student) if student.lms in ("gradescope", "brightspace") else []
        )
        for key in map(as_spreadsheet_saves, ids):
            user, at, domain = key.partition("@")
            if not at:
                yield Fact.NUMBER, key in theirs
            elif domain in domains:  # an address elsewhere may be the same person's private one
                yield Fact.ADDRESS, key in theirs
            else:
                yield Fact.USERNAME, as_spreadsheet_saves(user) in theirs

    def _tells(self, fact: Fact, student: Student, seat: Seat, evidence: Evidence) -> bool:
        """Whether a difference in `fact` means another person, in this class."""
        agree, differ = (self.tally[_kind(fact, student), agrees] for agrees in (True, False))
        if fact == Fact.ADDRESS:
            return bool(agree) or differ < PATTERN
        if fact == Fact.USERNAME:
            return agree >= PATTERN * differ
        if evidence != Evidence.NAME:
            return bool(agree) and any(seat.line[column] for column in self.number_columns)
        # A name alone is weak, so any id of the same sort outweighs it.
        sorts = {key.isdigit() for key in seat.school_ids if "@" not in key}
        return bool(agree) or any(k.isdigit() in sorts for k in self.finder.school_ids(student))

    def _is_anothers_username(self, student: Student) -> bool:
        users = (loose_id(key).partition("@")[0] for key in student.aliases)
        return any(user in self.finder.by_school_id for user in users)

    def _name_fits(self, student: Student, row: int, compared: dict[Fact, bool]) -> bool:
        ours, theirs = student.name, self.seats[row].name
        if sum(compared.values()) > 1:
            return names_agree(ours, theirs) or share_a_word(ours, theirs)
        if row in self.finder.named(ours) or not (ours and theirs):
            return True
        # Both give a whole name, so a part of one is a group's, or shows too little.
        is_a_part = name_key(ours) in map(name_key, name_words(theirs))
        if student.lms == "gradescope" and not compared.get(Fact.ADDRESS):
            # Students type their number, so it may be that of someone with nearly their name.
            rivals = self.finder.named(ours) | (self.finder.near(ours) - self.settled - {row})
            if is_a_part or rivals or row in self.finder.with_words_of(ours):
                return False
        if student.lms == "moodle":
            if _is_anonymous(student, self.seats[row]):
                return True
            if is_a_part or self.may_be_groups:
                return False
        return names_agree(ours, theirs)


def _kind(fact: Fact, student: Student) -> tuple[Fact, str]:
    """What holds for the school's addresses says nothing of those at another domain."""
    address = loose_id([student.id, *student.aliases][-1])
    return fact, "" if fact == Fact.NUMBER else address.partition("@")[2]


def _is_anonymous(student: Student, seat: Seat) -> bool:
    """Under blind marking, a folder is named as the worksheet's first column is: Participant."""
    word = heading(re.sub(rf"\b{re.escape(student.id)}$", "", student.name))
    return len(word) > 2 and heading(seat.line[0]).startswith(word)
