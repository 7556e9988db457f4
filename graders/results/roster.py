"""Who handed in what, and the marks that stand once the staff's decisions are applied."""

import re
from datetime import datetime
from typing import Literal

from msgspec import Struct

from kgrade.results.record import Status

Lms = Literal["folder", "gradescope", "canvas", "moodle", "brightspace", "blackboard"]


class Student(Struct, frozen=True):
    id: str  # unique in the class
    name: str = ""
    aliases: tuple[str, ...] = ()  # other ids that a gradebook may use, such as an e-mail address
    lms: Lms = "folder"
    group: tuple[str, ...] = ()  # the ids of the other members
    submitted_at: datetime | None = None
    marked_late: bool = False  # by the LMS
    return_name: str = ""  # the feedback's path in an archive that the LMS takes back
    title: str = ""  # what Blackboard puts before the username in a file's name

    @property
    def given_id(self) -> str:
        """Without the `~2` that keeps apart two people who gave one id."""
        return re.sub(r"~\d+$", "", self.id)


class Change(Struct, frozen=True):
    """An adjustment or a late penalty, as the student is told of it."""

    question: str  # a question's id, `explanation_<n>`, `total` or `late`
    before: float | None
    after: float
    reason: str


class Marks(Struct, frozen=True):
    status: Status
    points: dict[str, float | None]  # by question, adjusted; None where the grader failed
    total: float | None  # None where the grader failed and nobody has decided instead
    possible: float
    changes: list[Change] = []
    flags: list[str] = []  # all that the TA should look at: the result's, and any added here
    lowered: bool = False  # below the mark that was exported, and the staff have not agreed


class Fingerprint(Struct, frozen=True):
    """Digests of all that a result depends on."""

    upload: str
    tests: str
    settings: str
    libraries: str = ""  # those that this upload imports
    shortcuts: bool = True


class Row(Struct, frozen=True):
    student: Student
    folder: str  # under `students/`: the id, made safe for a file name
    marks: Marks
    graded_from: Fingerprint | None = None  # by which a later run tells why a mark moved


class Roster(Struct, frozen=True):
    """The output folder's `class.json`."""

    format: int
    rows: list[Row]
    settings: str = ""  # the digest of all of the settings
    workbook: str = ""  # that of grades.xlsx, which tells ours from one that the staff have saved
