import csv
import io
from pathlib import Path
from zipfile import ZipFile

import pytest
from exporting import listed, marks, row, row_of, uploaded
from lms_files import GRADEBOOKS, JOSE, MARY, SAM, WEI_1, WEI_2, ZOE, as_workbook, table_in

from kgrade.results.roster import Change, Student


def column(name, **dialect):
    text = io.StringIO(uploaded().decode("utf-8-sig"), newline="")
    return [line[name] for line in csv.DictReader(text, **dialect)]


def pages():
    with ZipFile("up-feedback.zip") as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


RETURNED = {
    "canvas": ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "K-means (4321)"],
    "moodle": ["Identifier", "Full name", "Grade", "Maximum Grade", "Last modified (grade)"]
    + ["Feedback comments"],
    "brightspace": ["OrgDefinedId", "Username"]
    + ["K-means Points Grade <Numeric MaxPoints:20 Weight:12.5 Category:Labs>"]
    + ["End-of-Line Indicator"],
    "blackboard": ["Last Name", "First Name", "Username", "Student ID"]
    + ["K-means [Total Pts: 20 Score] |123456"],
}


@pytest.mark.parametrize("lms", GRADEBOOKS)
def test_only_our_column_and_the_filled_rows_go_back(export, lms):
    rows = [row(JOSE, lms, 87.5), row(MARY, lms, 0), row(ZOE, lms, 100 / 3)]
    output = export(rows, GRADEBOOKS[lms]({MARY: "Needs Grading", ZOE: "5.00", SAM: "3"}))
    assert marks() == {JOSE: "17.5", MARY: "0", ZOE: "6.67"}
    assert list(table_in(uploaded())[0]) == RETURNED[lms]
    assert "Filled 3 of 6 rows" in output
    assert listed(output, "in place of another")[0].endswith("5 is now 6.67")
    assert len(listed(output, "not among those graded")) == 3


@pytest.mark.parametrize("lms", GRADEBOOKS)
@pytest.mark.parametrize(
    ("cell", "total", "status", "why"),
    [
        ("12", None, "grader_fault", "the grader failed"),
        ("", None, "grader_fault", "the grader failed"),
        ("", 50, "review", "needs a look"),
        ("", 0, "unreadable", "needs a look"),
        ("EX", 50, "graded", "excused"),
        ("Exempt", 50, "graded", "excused"),
        ("N/A", 50, "graded", "holds text"),
    ],
)
def test_cells_that_are_left_and_listed(export, lms, cell, total, status, why):
    gradebook = GRADEBOOKS[lms]({JOSE: cell})
    output = export([row(JOSE, lms, total, status)], gradebook)
    assert marks() == {}
    assert "Núñez" in listed(output, why)[0]
    assert bool(pages()) == (status in ("graded", "unreadable"))


def test_flagged_marks_can_be_released_but_a_fault_never(export):
    rows = [row(JOSE, "canvas", 50, "review"), row(MARY, "canvas", 0, "unreadable")]
    rows.append(row(ZOE, "canvas", None, "grader_fault"))
    export(rows, GRADEBOOKS["canvas"](), "--include-flagged")
    assert marks() == {JOSE: "10", MARY: "0"}


def test_brightspace_does_not_guess_between_equal_names(export):
    gradebook = GRADEBOOKS["brightspace"]()
    rows = [row(WEI_1, "brightspace", 50), row(WEI_2, "brightspace", 100)]
    assert len(listed(export(rows[:1], gradebook), "unclear")) == 1
    assert len(listed(export(rows, GRADEBOOKS["brightspace"](people=[WEI_1])), "unclear")) == 2
    assert len(listed(export(rows, gradebook), "unclear")) == 2
    assert marks() == {}
    export(rows, gradebook, "--match", "1003=#00125", "--match", "1004=wli2")
    assert marks() == {WEI_1: "10", WEI_2: "20"}


def test_one_upload_can_be_given_to_each_member_of_a_group(export):
    options = ["--match", "1001=1001", "--match", "1001=1002"]
    export([row(JOSE, "canvas", 50)], GRADEBOOKS["canvas"](), *options)
    assert marks() == {JOSE: "10", MARY: "10"}


def test_students_of_a_plain_folder_and_of_gradescope_join_on_any_id(export):
    students = [Student("JNunez"), Student("00124"), Student("1003"), Student("adler_zoë")]
    students += [Student("stranger"), Student("1006", "Sam Absent", lms="gradescope")]
    output = export([row_of(student, 50) for student in students], GRADEBOOKS["canvas"]())
    assert marks() == dict.fromkeys([JOSE, MARY, WEI_1, ZOE], "10")
    assert len(listed(output, "not in the gradebook")) == 2


def test_a_student_number_and_an_address_that_disagree_are_not_guessed_at(export):
    typo = Student(MARY.number, aliases=(JOSE.username,), lms="gradescope")
    assert listed(export([row_of(typo, 50)], GRADEBOOKS["canvas"]()), "unclear")
    assert marks() == {}


def test_ids_whose_zeros_a_spreadsheet_dropped(export):
    sheet = "Username,K-means [Total Pts: 20 Score] |5\n42,\n"
    output = export([row(WEI_1, "blackboard", 50)], sheet.encode())
    assert uploaded().endswith(b"42,10\n") and listed(output, "leading zeros") == ["42 is 0042"]
    # Another id kept its zero, so 42 is someone else.
    export([row(WEI_1, "blackboard", 50)], f"{sheet}007,\n".encode(), code=1)


def test_moodles_comment_keeps_a_persons_words_and_holds_no_markup(export):
    change = Change("lloyd", 1, 2, '=SUM(A1) <b>[ok]</b>, "fine"')
    rows = [row(JOSE, "moodle", 105, changes=[change])]
    gradebook = GRADEBOOKS["moodle"](people=[JOSE]).replace(b",-,", b",-,See me.")
    assert "21" in listed(export(rows, gradebook), "maximum")[0]
    assert column("Grade") == ["20"]
    assert column("Feedback comments") == [
        "See me. [Autograder: 105 of 100. lloyd: from 1 to 2 "
        '(=SUM(A1) &lt;b&gt;[ok&#93;&lt;/b&gt;, "fine").]'
    ]
    export([row(JOSE, "moodle", 50)], uploaded())
    assert column("Feedback comments") == ["See me. [Autograder: 50 of 100.]"]
    assert pages() == {"José Núñez_1001_assignsubmission_file_/feedback.html": "1001"}


GERMAN = """\
ID,Vollständiger Name,Status,Gruppe,Bewertung,Bestwertung,Zuletzt geändert,Feedback als Kommentar
Teilnehmer/in1,Ann A,-,Gruppe 2,,"10,00",-,
Teilnehmer/in2,Bo B,-,Gruppe 1,,"10,00",-,
Teilnehmer/in3,Cy C,-,Gruppe 1,,"10,00",-,
""".encode()


def test_moodle_in_another_language(export):
    rows = [row_of(Student("2", "Bo B", lms="moodle"), 87.5)]
    assert "it has 'Bewertung'" in export(rows, GERMAN, code=1)
    export(rows, GERMAN, "--column", "Bewertung")
    assert (column("ID"), column("Bewertung")) == (["Teilnehmer/in2"], ["8,75"])
    assert column("Zuletzt geändert") == ["-"]
    assert column("Feedback als Kommentar")[0] == "[Autograder: 87.5 of 100.]"


def test_a_moodle_groups_id_is_not_taken_for_a_participants(export):
    export([row_of(Student("1", "Gruppe 1", lms="moodle"), 50)], GERMAN, "--column", "Bewertung")
    assert column("Bewertung") == ["5", "5"]
    assert [name[:6] for name in pages()] == ["Bo B_2", "Cy C_3"]


def test_a_locked_moodle_grade_is_left(export):
    gradebook = GRADEBOOKS["moodle"]().replace(b"Yes", b"No")
    assert listed(export([row(JOSE, "moodle", 50)], gradebook), "locked")
    assert marks() == {}


def test_a_gradebook_saved_by_a_european_excel(export):
    text = (
        "Student;ID;Section;K-means (4)\r\n  Points Possible;;;1.000,00\r\nNúñez, José;1001,00;A;"
    )
    export([row(JOSE, "canvas", 87.55)], text.encode("cp1252"))
    assert uploaded() == (text.replace("  Points", "Points") + "875,5\r\n").encode("cp1252")


@pytest.mark.parametrize(
    ("lms", "old", "new", "options", "cause"),
    [
        ("canvas", "", "", ["--column", "K"], "it has 'K-means quiz', 'K-means'"),
        ("canvas", "", "", ["--column", "Current Score"], "no column"),
        ("canvas", "K-means quiz", "K-means", [], "'K-means (11)' or 'K-means (4321)'"),
        ("canvas", "20.00", "0.00", [], "--out-of"),
        ("canvas", "20.00", "1.000", [], "thousands"),
        ("canvas", '"Núñez, José"', "Núñez, José", [], "row 4: it has more cells"),
        ("canvas", "Student,", "Pupil,", [], "no header row"),
        ("canvas", "1001", "9", [], "none of the graded students"),
        ("canvas", "", "", ["--match", "5=1001"], "not an id in grades.csv"),
        ("canvas", "", "", ["--match", "1001=5"], "0 rows"),
        ("moodle", "z@example.edu,Submitted for grading,,20", "z,,,2", [], "row 2: its maximum"),
        ("moodle", "", "", ["--column", "Maximum Grade"], "it has 'Grade'"),
        ("brightspace", "MaxPoints:20", "", [], "not stated"),
        ("brightspace", " Name", "", [], "First Name and Last Name"),
        ("blackboard", " |123456", "", [], "lost the id"),
        ("blackboard", "20 Score", "20 Percentage", [], "display a Score"),
    ],
)
def test_refusals(export, lms, old, new, options, cause):
    text = GRADEBOOKS[lms]().decode("utf-16" if lms == "blackboard" else "utf-8")
    output = export([row(JOSE, lms, 50)], text.replace(old, new).encode(), *options, code=1)
    assert cause in output and output.count("\n") == 1
    assert not list(Path().glob("up*"))


def test_a_maximum_can_be_given(export):
    export([row(JOSE, "canvas", 50)], GRADEBOOKS["canvas"](), "--out-of", "3")
    assert marks() == {JOSE: "1.5"}


@pytest.mark.parametrize("out", ["in.csv", "out/../in.csv", "soft", "hard", "out/class.json", "a"])
def test_no_input_is_overwritten(export, out):
    Path("in.csv").touch()
    Path("soft").symlink_to("in.csv")
    Path("hard").hardlink_to("in.csv")
    Path("a-feedback.zip").symlink_to("in.csv")
    rows, gradebook = [row(JOSE, "canvas", 50)], GRADEBOOKS["canvas"]()
    assert "would overwrite" in export(rows, gradebook, "--out", out, code=1)


def test_names_cannot_steer_the_terminal(export):
    rows = [row(JOSE, "canvas", 50), row_of(Student("9", "\x1b]0;x\x07\nFilled", lms="canvas"), 1)]
    (line,) = listed(export(rows, GRADEBOOKS["canvas"]()), "not in the gradebook")
    assert line.isprintable()


def test_canvas_gets_its_header_first_and_its_points_possible(export):
    export([row(JOSE, "canvas", 50)], b"Week 3,,\n\n" + GRADEBOOKS["canvas"]())
    assert uploaded().decode().splitlines() == [
        "Student,ID,SIS User ID,SIS Login ID,Section,K-means (4321)",
        "Points Possible,,,,,20.00",
        '"Núñez, José",1001,00123,jnunez,A and B,10',
    ]


def test_moodles_steps_come_in_order_and_its_zeros_are_listed(export):
    output = export([row(JOSE, "moodle", 0), row(MARY, "moodle", 50)], GRADEBOOKS["moodle"]())
    first, second, _ = listed(output, "Next, in Moodle")
    assert "up.csv" in first and "up-feedback.zip" in second and "skips every mark" in second
    assert listed(output, "Moodle may skip") == ["1001 (José Núñez)"]


def test_a_mark_that_someone_changed_in_the_lms_is_not_undone(export):
    rows, book = [row(JOSE, "canvas", 50), row(MARY, "canvas", 50)], GRADEBOOKS["canvas"]
    for _ in range(2):
        export(rows, book({JOSE: "3"}))
        assert marks() == {JOSE: "10", MARY: "10"}
    rows = [row(JOSE, "canvas", 60), row(MARY, "canvas", 50)]
    output = export(rows, book({JOSE: "10.00", MARY: "14.00"}))
    assert marks() == {JOSE: "12"} and "Mary" in listed(output, "changed in the LMS")[0]
    export(rows, book({JOSE: "10.00"}))  # put back by a person, or else never imported
    assert marks() == {MARY: "10"}


@pytest.mark.parametrize("lms", GRADEBOOKS)
def test_a_gradebook_saved_as_a_workbook(export, lms):
    lines = table_in(GRADEBOOKS[lms]({ZOE: "5.00"}))
    cells = [["Week 3"], [], list(lines[0]), *(line.values() for line in lines)]
    rows = [row(JOSE, lms, 87.5), row(ZOE, lms, 100)]
    output = export(rows, as_workbook([["Notes"]], Grades=cells))
    assert marks() == {JOSE: "17.5", ZOE: "20"} and "5 is now 20" in output
    assert list(table_in(uploaded())[0]) == RETURNED[lms]
    assert "end it in .csv" in export(rows, as_workbook(cells), "--out", "up.xlsx", code=2)


def test_a_name_goes_back_as_text(export):
    person = JOSE._replace(last="=SUM(A1)")
    export([row(person, "canvas", 50)], GRADEBOOKS["canvas"](people=[person]))
    assert column("Student")[1] == "'=SUM(A1), José"
