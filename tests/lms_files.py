"""One made-up class, as each LMS would download it and as each would export its gradebook."""

import csv
import io
import re
from typing import NamedTuple

from openpyxl import Workbook


class Person(NamedTuple):
    first: str
    last: str
    number: str  # the school's
    username: str
    lms_id: int

    @property
    def name(self):
        return f"{self.first} {self.last}"

    @property
    def email(self):
        return f"{self.username}@example.edu"


JOSE = Person("José", "Núñez", "00123", "jnunez", 1001)
MARY = Person("Mary", "O'Neil, Jr.", "00124", "m_oneil", 1002)
WEI_1 = Person("Wei", "Li", "00125", "0042", 1003)
WEI_2 = Person("Wei", "Li", "00126", "wli2", 1004)
ZOE = Person("Zoë", "Adler", "00127", "zadler", 1005)
SAM = Person("Sam", "Absent", "00128", "sabsent", 1006)
PEOPLE = [JOSE, MARY, WEI_1, WEI_2, ZOE, SAM]


def canvas_download(work):
    return {
        "".join(filter(str.isalnum, (person.last + person.first).lower()))
        + f"_{person.lms_id}_{person.lms_id + 50000}_kmeans.ipynb": data
        for person, data in work.items()
    }


def moodle_download(work):
    return {
        person.name.replace("'", "") + f"_{person.lms_id}_assignsubmission_file/kmeans.ipynb": data
        for person, data in work.items()
    }


def brightspace_download(work):
    return {"index.html": b"<html></html>"} | {
        f"{person.lms_id}-77 - {person.name} - Oct 10, 2025 1022 AM/kmeans.ipynb": data
        for person, data in work.items()
    }


def blackboard_download(work):
    files = {}
    for person, data in work.items():
        prefix = f"K_means_{person.username}_attempt_2025-10-10-10-22-33"
        files[prefix + ".txt"] = f"Name: {person.name} ({person.username})\nAssignment:".encode()
        files[prefix + "_kmeans.ipynb"] = data
    return files


def gradescope_download(work):
    files, metadata = {}, "---\n"
    for person, data in work.items():
        files[f"assignment_7_export/submission_{person.lms_id}/kmeans.ipynb"] = data
        metadata += (
            f"submission_{person.lms_id}:\n  :submitters:\n  - :name: {person.name}\n"
            f"    :sid: {person.number}\n    :email: {person.email}\n"
            "  :created_at: 2025-10-10 17:22:33.000000000 Z\n  :score: 0.0\n"
        )
    return files | {"assignment_7_export/submission_metadata.yml": metadata.encode()}


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def canvas_gradebook(cells=None, people=PEOPLE):
    """Each gradebook's K-means column is out of 20, and holds `cells`, by person."""
    cells = cells or {}
    header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
    rows = [
        [*header, "K-means quiz (11)", "K-means (4321)", "Current Score"],
        [*[""] * 6, "Manual Posting", ""],
        ["    Points Possible", *[""] * 4, "5.00", "20.00", "(read only)"],
    ]
    for p in people:
        ids = [p.lms_id, p.number, p.username]
        rows.append([f"{p.last}, {p.first}", *ids, "A and B", "4.50", cells.get(p, ""), "90.00"])
    return as_csv(rows, lineterminator="\n").encode()


def moodle_gradebook(cells=None, people=PEOPLE):
    cells = cells or {}
    rows = [
        ["Identifier", "Full name", "Email address", "Status", "Grade", "Maximum Grade"]
        + ["Grade can be changed", "Last modified (submission)", "Last modified (grade)"]
        + ["Feedback comments"]
    ]
    for p in people:
        rows.append(
            [f"Participant {p.lms_id}", p.name, p.email, "Submitted for grading", cells.get(p, "")]
            + ["20.00", "Yes", "Friday, 10 October 2025, 10:22 AM", "-", ""]
        )
    return as_csv(rows, lineterminator="\n").encode("utf-8-sig")


def brightspace_gradebook(cells=None, people=PEOPLE):
    cells = cells or {}
    column = "K-means Points Grade <Numeric MaxPoints:20 Weight:12.5 Category:Labs>"
    rows = [
        ["OrgDefinedId", "Username", "Last Name", "First Name", column, "End-of-Line Indicator"]
    ]
    for p in people:
        rows.append([f"#{p.number}", f"#{p.username}", p.last, p.first, cells.get(p, ""), "#"])
    return as_csv(rows).encode()


def blackboard_gradebook(cells=None, people=PEOPLE):
    cells = cells or {}
    rows = [
        ["Last Name", "First Name", "Username", "Student ID", "Availability"]
        + ["Total [Total Pts: up to 25 Score] |120", "K-means [Total Pts: 20 Score] |123456"]
    ]
    for p in people:
        rows.append([p.last, p.first, p.username, p.number, "Yes", "4.50", cells.get(p, "")])
    return as_csv(rows, delimiter="\t", quoting=csv.QUOTE_ALL).encode("utf-16")


DOWNLOADS = {
    "canvas": canvas_download,
    "moodle": moodle_download,
    "brightspace": brightspace_download,
    "blackboard": blackboard_download,
    "gradescope": gradescope_download,
}
GRADEBOOKS = {
    "canvas": canvas_gradebook,
    "moodle": moodle_gradebook,
    "brightspace": brightspace_gradebook,
    "blackboard": blackboard_gradebook,
}


def id_in(lms, person):
    return {"blackboard": person.username, "gradescope": person.number}.get(lms, str(person.lms_id))


def table_in(data):
    """The rows of a CSV file that one of the gradebooks above became."""
    is_blackboards = data.startswith(b"\xff\xfe")
    text = io.StringIO(data.decode("utf-16" if is_blackboards else "utf-8-sig"), newline="")
    return list(csv.DictReader(text, delimiter="\t" if is_blackboards else ","))


def marks_in(upload, people=PEOPLE):
    """The marks that an LMS would import from this file, by person."""
    keys = {key: p for p in people for key in (f"Participant {p.lms_id}", p.username)}
    marks = {}
    for row in table_in(upload):
        key = row.get("Identifier") or row.get("SIS Login ID") or row.get("Username")
        (mark,) = [cell for name, cell in row.items() if name == "Grade" or "K-means" in name]
        if key:
            marks[keys[key.removeprefix("#")]] = mark
    return marks


def as_workbook(rows, **sheets):
    """As a spreadsheet saves it: whatever looks like a number is one."""
    workbook = Workbook()
    for title, lines in {"Sheet": rows, **sheets}.items():
        sheet = workbook[title] if title in workbook else workbook.create_sheet(title)
        for line in lines:
            sheet.append([_typed(cell) for cell in line])
    file = io.BytesIO()
    workbook.save(file)
    return file.getvalue()


def _typed(cell):
    return float(cell) if re.fullmatch(r"[1-9][\d.]*|0", str(cell)) else cell
