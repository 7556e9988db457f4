"""Several files, rows for the class, unfinished rows, and workbooks."""

import io
from datetime import date
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from lms_files import as_workbook
from xlsxwriter import Workbook

from kgrade.errors import UserError
from kgrade.intake import tables
from kgrade.lesson.source import load_lesson
from kgrade.results.adjustments import Adjustment, read_adjustments
from kgrade.results.roster import Student
from kgrade.settings import Settings

HEADER = ["student", "question", "points", "comment"]
CLASS = [Student("007"), Student("7"), Student("bob"), Student("1001")]


@pytest.fixture
def read(tmp_path):
    """Each file is a workbook's bytes, or the rows of a CSV file."""

    def read(*files):
        paths = [tmp_path / name for name in "ab"[: len(files)]]
        for path, file in zip(paths, files, strict=True):
            is_text = isinstance(file, str)
            path.write_bytes(f"{','.join(HEADER)}\n{file}".encode() if is_text else file)
        return read_adjustments(paths, CLASS, load_lesson(), Settings())

    return read


def test_files_merge_and_may_agree_on_a_mark(read):
    merged = read("bob,lloyd,7,Good\nbob,review,,", "bob,lloyd,7,Seen\nbob,review\n007,total,5")
    assert merged.by_student == {
        "bob": [Adjustment("lloyd", 7, "Good Seen"), Adjustment("review")],
        "007": [Adjustment("total", 5)],
    }


def test_a_clash_names_both_rows(read):
    with pytest.raises(UserError, match=r"b, row 3: .*a, row 2 already sets lloyd for bob"):
        read("bob,lloyd,7,", "007,lloyd,1,\nBOB,lloyd,8,")


def test_rows_with_no_points_yet_are_skipped_and_counted(read):
    found = read("bob,explanation_1,,\nabsent,lloyd,,To do\n007,,,\n,,,\nbob,explanation_1,1,")
    assert (found.by_student, found.skipped) == ({"bob": [Adjustment("explanation_1", 1)]}, 3)


def test_a_students_own_row_takes_the_place_of_the_classs(read):
    found = read("*,lloyd,9,Unclear\nbob,lloyd,0,Copied")
    assert [each.points for who in ("bob", "007") for each in found.of(who)] == [0, 9]


def workbook(points, style="General", student="bob", student_style="General"):
    file = io.BytesIO()
    with Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, HEADER)
        sheet.write(1, 0, student, book.add_format({"num_format": student_style}))
        sheet.write(1, 1, "lloyd")
        result = [7.5] if str(points).startswith("=") else []
        sheet.write(1, 2, points, book.add_format({"num_format": style}), *result)
    return file.getvalue()


def test_a_workbook_gives_what_the_spreadsheet_shows(read):
    rows = [["Marks"], [], HEADER, ["1001", "lloyd", "7.5", "Très bien"], ["bob", "lloyd", None]]
    found = read(as_workbook([["Read me"]], Marks=rows, Spare=[HEADER]))
    assert (found.by_student, found.skipped) == (
        {"1001": [Adjustment("lloyd", 7.5, "Très bien")]},
        1,
    )
    assert read(workbook("=15/2")).of("bob")[0].points == 7.5
    assert read(workbook(0.1 + 0.2)).of("bob")[0].points == 0.3
    assert list(read(workbook(1, student=7, student_style="000")).by_student) == ["007"]


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (workbook(0.5, "0%"), "row 2: '50%' is not a number"),
        (workbook(date(2027, 5, 7), "d.m"), "row 2: .* is not a number"),
        (as_workbook([HEADER, ["bob", "lloyd", "=1+1"]]), "C2 has no result"),
        (as_workbook([HEADER, ["bob", "review"]], More=[HEADER, ["7"]]), "'Sheet' and 'More'"),
        (as_workbook([["a", "b"]]), "no header row"),
        (workbook(1)[:-200], "damaged"),
        (b"\xd0\xcf\x11\xe0 an old .xls", "save it as CSV or as .xlsx"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_workbook_that_cannot_be_trusted_is_refused(read, file, cause):
    with pytest.raises(UserError, match=cause):
        read(file)


def test_a_workbook_past_a_limit_is_refused(read, monkeypatch):
    file = io.BytesIO()
    with Workbook(file) as book:
        sheet = book.add_worksheet()
        for row in range(200):
            sheet.write(row, 16_000, 1)
    with pytest.raises(UserError, match="2,000,000 cells"):
        read(file.getvalue())
    monkeypatch.setattr(tables, "MAX_BYTES", 2**20)
    with ZipFile(file, "a", ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", b" " * 2**20)
    with pytest.raises(UserError, match="1 MB when unpacked"):
        read(file.getvalue())
