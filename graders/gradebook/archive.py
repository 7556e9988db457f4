"""The feedback pages as one zip, named as the LMS wants them back."""

import re
from collections.abc import Iterable
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from kgrade.gradebook.matching import Match
from kgrade.gradebook.sheets import Sheet
from kgrade.results.roster import Row
from kgrade.results.store import atomic_file, student_folder

PAGE = "feedback.html"


def page_names(row: Row, sheet: Sheet, match: Match | None) -> list[str]:
    if sheet.lms == "moodle":
        # Moodle reads a participant's id here, which a group's folder in the download lacks.
        # It splits the name at underscores, so the student's name may hold none.
        return [
            re.sub(r"[\W_]+", " ", seat.name).strip()
            + f"_{seat.lms_id}_assignsubmission_file_/{PAGE}"
            for seat in (match.seats if match and match.certain else ())
        ]
    if row.student.return_name:
        return [row.student.return_name]
    # Under an id that may be a classmate's, the page could be sent to them.
    return [] if match and not match.certain else [f"{row.folder}/{PAGE}"]


def write_archive(path: Path, results: Path, pages: Iterable[tuple[str, Row]]) -> None:
    with atomic_file(path) as file, ZipFile(file, "w") as archive:
        for name, row in pages:
            member = ZipInfo(name)  # with a fixed date, so that the same pages give the same bytes
            member.external_attr = 0o644 << 16
            page = student_folder(results, row.folder) / PAGE
            archive.writestr(member, page.read_bytes(), ZIP_DEFLATED, compresslevel=1)
