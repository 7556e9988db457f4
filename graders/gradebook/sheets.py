"""The four gradebooks: where each keeps its students, an assignment's marks and their maximum."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import mode
from unicodedata import normalize

from kgrade.errors import UserError
from kgrade.intake.tables import Line, Table, column_named, columns_named, heading, read_table
from kgrade.results.lookup import as_spreadsheet_saves, loose_id
from kgrade.results.roster import Lms

EXPECTED = (
    "the header of a Canvas, Brightspace or Blackboard gradebook, or of a Moodle grading worksheet"
)
STUDENT_NUMBERS = ("SIS User ID", "OrgDefinedId", "Student ID", "ID number")
SCHOOL_IDS = (
    *STUDENT_NUMBERS,
    *("SIS Login ID", "Integration ID", "Username", "Email", "Email address"),
)
NAMES = ("Student", "Full name", "First Name", "Last Name")  # spaces do not count
# Canvas knows these by their places, so all that it exported go back.
CANVAS_STUDENT = (
    *("Student", "LastName", "FirstName", "ID", "SIS User ID", "SIS Login ID", "Integration ID"),
    *("Root Account", "Section"),
)
CANVAS_ITEM = re.compile(r"(?P<title>.*?) ?\(\d+\)", re.S)
BRIGHTSPACE_ITEM = re.compile(
    r"(?P<title>.*) Points Grade(?: ?<(?:.*?Max ?Points: ?(?P<most>[\d.,]+))?.*>)?", re.I | re.S
)
BLACKBOARD_ITEM = re.compile(
    r"(?P<title>.*?) ?\[[^][:]*:\D*(?P<most>\d[\d., ]*)(?P<display>[^][]*)\] ?(?P<id>\| ?\d+)?",
    re.S,
)
MOODLE_PARTICIPANT = re.compile(r"(?P<word>\D+)(?P<id>\d+)")
MOODLE_COMMENT = re.compile(r"feedback|[ck]omm?ent", re.I)


@dataclass(frozen=True)
class Seat:
    """One student's row."""

    line: Line
    lms_id: str  # the id that this LMS's download uses, if the gradebook has it
    school_ids: list[str]  # student numbers, usernames and e-mail addresses
    name: str
    locked: bool = False

    @property
    def id(self) -> str:
        return self.lms_id or next(iter(self.school_ids), "")

    def __str__(self) -> str:
        return f"{self.id} ({self.name})" if self.name else self.id


@dataclass(frozen=True)
class Sheet:
    lms: Lms
    table: Table
    seats: list[Seat]
    column: int
    maximum: str  # as it is written; "" if the gradebook does not say
    returned: list[int]  # the other columns that the importer needs, or that say who is who
    comment: int | None = None
    maximum_row: Line | None = None  # Canvas's Points Possible

    @cached_property
    def decimal(self) -> str:
        """The decimal mark of the column's own numbers, or else a point."""
        numbers = (self.maximum, *(seat.line[self.column] for seat in self.seats))
        marks = (re.search(r"\d([.,])(\d{1,2}|\d{4,})$", number) for number in numbers)
        return next((mark[1] for mark in marks if mark), ".")


def read_sheet(path: Path, title: str) -> Sheet:
    table = read_table(path, lambda line, below: bool(_reader(line, below)), EXPECTED)
    rows = table.rows
    for row in rows:
        if "".join(row.cells[len(table.header.cells) :]).strip():
            raise table.error(row, "it has more cells than the header, so its columns are unclear")
    reader = _reader(table.header, rows)
    if not reader or not rows:
        raise UserError(f"{path} lists no students below its header")
    return reader(table, title)


def _reader(header: Line, below: Sequence[Line]) -> Callable[[Table, str], Sheet] | None:
    def has(*names: str) -> bool:
        return bool(columns_named(header, *names))

    if has("ID") and has("Student", "LastName"):
        return _canvas
    if has("OrgDefinedId", "Username") and _items(header, BRIGHTSPACE_ITEM):
        return _brightspace
    if has("Username") and _items(header, BLACKBOARD_ITEM):
        return _blackboard
    if has("Identifier") and has("Grade"):
        return _moodle
    # In another language, a worksheet is known by its first column: one word, and a number.
    firsts = [MOODLE_PARTICIPANT.fullmatch(line[0]) for line in (header, *below[:5])]
    words = {first and first["word"] for first in firsts[1:]}
    if len(header.cells) > 5 and header[0] and not firsts[0] and len(words) == 1 and all(words):
        return _moodle
    return None


def _canvas(table: Table, title: str) -> Sheet:
    header = table.header
    name = column_named(header, "Student", "LastName")
    points = next((row for row in table.rows if heading(row[name]) == "pointspossible"), None)
    titles = {column: item["title"] for column, item in _items(header, CANVAS_ITEM).items()}
    # Canvas creates an assignment from a column that the TA added with its points.
    for column, cell in enumerate(points.cells if points else ()):
        if cell.strip()[:1].isdigit():
            titles.setdefault(column, header[column])
    column = _choose(table, title, titles)
    seats = _seats(table, column_named(header, "ID"), ("Student", "FirstName", "LastName"))
    maximum, returned = points[column] if points else "", columns_named(header, *CANVAS_STUDENT)
    return Sheet("canvas", table, seats, column, maximum, returned, maximum_row=points)


def _brightspace(table: Table, title: str) -> Sheet:
    items = _items(table.header, BRIGHTSPACE_ITEM)
    column = _choose(table, title, {column: item["title"] for column, item in items.items()})
    seats = _seats(table, None, ("First Name", "Last Name"))
    returned = columns_named(table.header, "OrgDefinedId", "Username", "End-of-Line Indicator")
    return Sheet("brightspace", table, seats, column, items[column]["most"] or "", returned)


def _blackboard(table: Table, title: str) -> Sheet:
    items = _items(table.header, BLACKBOARD_ITEM)
    column = _choose(table, title, {column: item["title"] for column, item in items.items()})
    item = items[column]
    if not item["id"]:
        raise table.error(
            table.header,
            f"{item[0]!r} has lost the id at its end, so Blackboard would make a new column of it",
        )
    if heading(item["display"]) in ("percentage", "letter", "text", "completeincomplete"):
        raise table.error(table.header, f"set {item[0]!r} to display a Score, and download again")
    seats = _seats(table, column_named(table.header, "Username"), ("First Name", "Last Name"))
    returned = columns_named(table.header, "Last Name", "First Name", "Username", "Student ID")
    return Sheet("blackboard", table, seats, column, item["most"].strip(), returned)


def _moodle(table: Table, title: str) -> Sheet:
    header = table.header
    identifier, grade = column_named(header, "Identifier"), column_named(header, "Grade")
    if identifier is not None and grade is not None:
        name, most = column_named(header, "Full name"), column_named(header, "Maximum Grade")
        comment = column_named(header, "Feedback comments")
        needed = ("Identifier", "Full name", "Maximum Grade", "Last modified (grade)")
        returned = columns_named(header, *needed)
        # A worksheet is one assignment's, so the assignment's title also means its grade.
        if columns_named(header, title):
            _choose(table, title, {grade: header[grade]})
    else:
        # The columns' order is the same in every language, and the maximum follows the grade.
        identifier, name = 0, 1
        before_a_maximum = {
            column: header[column]
            for column in range(1, len(header.cells) - 1)
            if len({row[column + 1] for row in table.rows}) == 1
            and re.fullmatch(r"[\d.,]+", table.rows[0][column + 1])
        }
        grade = _choose(table, title, dict(list(before_a_maximum.items())[-1:]))
        most = grade + 1
        later = range(most + 1, len(header.cells))
        comment = next((c for c in reversed(later) if MOODLE_COMMENT.search(header[c])), None)
        # Moodle needs the time of the grade's last change, which is one of the later columns.
        returned = [identifier, name, most, *later]

    school_ids = columns_named(header, *SCHOOL_IDS)
    open_to_change = column_named(header, "Grade can be changed")
    seats = [
        Seat(row, who["id"], _ids(row, school_ids), row[name], heading(row[open_to_change]) == "no")
        for row in table.rows
        if (who := MOODLE_PARTICIPANT.fullmatch(row[identifier]))
    ]
    maximum = mode([seat.line[most] for seat in seats] or [""])
    for seat in seats:
        if as_spreadsheet_saves(seat.line[most]) != as_spreadsheet_saves(maximum):
            raise table.error(seat.line, f"its maximum is {seat.line[most]!r}, not {maximum!r}")
    return Sheet("moodle", table, seats, grade, maximum, returned, comment)


def _items(header: Line, pattern: re.Pattern[str]) -> dict[int, re.Match[str]]:
    names = (" ".join(normalize("NFKC", cell).split()) for cell in header.cells)
    return {column: item for column, name in enumerate(names) if (item := pattern.fullmatch(name))}


def _choose(table: Table, title: str, titles: dict[int, str]) -> int:
    """The column with this title, or with this whole heading."""
    header = table.header
    for key in (loose_id, heading):
        found = [c for c, own in titles.items() if key(title) in (key(own), key(header[c]))]
        if len(found) == 1:
            return found[0]
        if found:
            headings = " or ".join(repr(header[column]) for column in found)
            raise UserError(f"{table.path} has several columns {title!r}: give --column {headings}")
    choices = ", ".join(map(repr, titles.values())) or "none that takes points"
    raise UserError(f"{table.path} has no column {title!r} for marks; it has {choices}")


def _seats(table: Table, lms_id: int | None, name_headings: Sequence[str]) -> list[Seat]:
    """The rows that have an id, which leaves out those such as Canvas's Points Possible."""
    school_ids = columns_named(table.header, *SCHOOL_IDS)
    names = [column_named(table.header, name) for name in name_headings]
    seats = []
    for row in table.rows:
        name = " ".join(filter(None, (row[column] for column in names)))
        seats.append(Seat(row, _id(row[lms_id]), _ids(row, school_ids), name))
    return [seat for seat in seats if seat.lms_id or seat.school_ids]


def _ids(row: Line, columns: list[int]) -> list[str]:
    return list(filter(None, (_id(row[column]) for column in columns)))


def _id(cell: str) -> str:
    """Brightspace writes # before an id, and a number format can add .0 after one."""
    return re.sub(r"^(\d+)[.,]0+$", r"\1", cell.removeprefix("#"))
