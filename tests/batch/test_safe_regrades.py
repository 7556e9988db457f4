"""Dry runs, exported marks, the history, appeals and libraries."""

import csv
import os
import shutil

import pytest
from grading_runs import files_in
from lms_files import DOWNLOADS, ZOE
from notebooks import zipped
from openpyxl import load_workbook


def history(course):
    with (course.out / "history.csv").open(encoding="utf-8", newline="") as file:
        columns = ("student", "event", "before", "after", "questions", "why")
        return [tuple(line[name] for name in columns) for line in csv.DictReader(file)]


def test_a_dry_run_says_who_would_move_and_why_and_changes_nothing(graded):
    graded.export()
    graded.hand_in(bo="", di="")
    graded.fail("standardize")
    graded.decide("cy,total,10,")
    before = files_in(graded.out)
    printed = graded.grade("class", "--dry-run")
    assert files_in(graded.out) == before
    assert "Marks would move for 3 students" in printed and "New in the class: di" in printed
    assert "bo: 93.25 -> 91 (standardize, lloyd; from another upload)" in printed
    assert "exported mark would fall: ada, bo" in printed
    moves = [line for line in printed.splitlines() if " -> " in line]
    assert moves == [line for line in graded.grade().splitlines() if " -> " in line]
    graded.grade("class", "--dry-run", out="new")
    assert not (graded.root / "new").exists()


def test_a_mark_that_was_never_exported_may_fall(graded):
    graded.fail("standardize")
    graded.grade()
    assert graded.export()[1]["ada"] == "91"


@pytest.mark.parametrize("say", ["ada,lower,,", "*,lower,,", "ada,review,,", "ada,total,91,"])
def test_an_exported_mark_falls_only_with_the_tas_say_and_only_that_once(graded, say):
    graded.export()
    graded.fail("standardize")
    assert "100 of 100, would fall to 91 of 100" in graded.grade()
    graded.grade()
    printed, marks = graded.export("--include-flagged")
    assert not marks and "the exported mark would fall" in printed
    graded.decide(say)
    graded.grade()
    assert graded.export()[1]["ada"] == "91"
    graded.fail("standardize", "lloyd")
    graded.grade()
    assert "ada" not in graded.export()[1]


def test_a_lower_row_can_follow_a_dry_run_and_clears_no_other_flag(graded):
    graded.export()
    graded.hand_in(bo="lloyd flag:Slow")
    graded.fail("standardize")
    graded.decide("*,lower,,")
    graded.grade()
    assert graded.export()[1] == {"ada": "91", "cy": "85"}


def test_a_higher_maximum_is_a_fall_but_another_scale_is_none(graded):
    graded.export()
    graded.configure({"points_possible": 0.777})
    assert "would fall" not in graded.grade()
    graded.configure(points={"lloyd": 90})
    assert "exported mark would fall: bo." in graded.grade()


def test_a_row_is_the_tas_say_for_its_own_question_alone(graded):
    graded.export()
    graded.decide("ada,lloyd,1,Copied", "bo,late,5,")
    graded.grade()
    assert graded.export()[1] == {"ada": "92", "bo": "88.25", "cy": "94"}
    graded.fail("standardize")
    graded.decide("ada,lloyd,1,Copied", "bo,late,5,", "cy,explanation_1,1,")
    graded.grade()
    assert graded.export()[1] == {}


def test_deleting_a_row_agrees_to_no_fall_but_its_own(graded):
    graded.decide("ada,lloyd,8,", "bo,lloyd,9,")
    graded.grade()
    graded.export()
    graded.decide()
    graded.hand_in(ada="lloyd")
    assert "exported mark would fall: ada." in graded.grade()


@pytest.mark.parametrize(
    ("row", "otter", "options"),
    [
        ("*,lloyd,9,", {}, {"points": {"lloyd": 20}}),
        ("ada,late,10,", {"points_possible": 10}, {}),
    ],
)
def test_a_row_in_points_comes_back_when_the_maximum_changes(graded, row, otter, options):
    graded.decide(row)
    graded.grade()
    graded.configure(otter, **options)
    for _ in range(2):
        graded.grade()
        assert "was made when the maximum was" in graded.rows()["ada"]["flags"]
    graded.decide(row + "Still meant")
    graded.grade()
    assert graded.rows()["ada"]["status"] == "graded"


def test_a_mark_put_back_in_the_lms_is_not_replaced_again(graded):
    header = "Username\tK-means [Total Pts: 100 Score] |1"
    for _ in range(2):
        assert graded.export(lines=[header, "ada\t0", "bo\t"])[1]["ada"] == "100"
    printed, marks = graded.export(lines=[header, "ada\t0", "bo\t93.25"])
    assert "ada" not in marks and "changed in the LMS" in printed


def test_the_folders_copy_of_its_settings_is_no_change(course):
    course.hand_in(ada="")
    file = course.write("course.json", '{"points_possible": 20}')
    course.grade("class", "--config", "course.json")
    file.unlink()
    assert "0 in this run" in course.grade()


def test_a_moved_folder_does_not_take_another_assignments_settings(course):
    course.hand_in(ada="")
    course.configure({"points_possible": 20})
    course.grade()
    course.write("other/otter_config.json", '{"points_possible": 10}')
    course.out = course.out.rename(course.root / "other" / "out")
    assert "has moved" in course.grade(out="other/out", code=1)
    course.grade("class", "--config", "otter_config.json", out="other/out")
    assert course.totals() == {"ada": "20"}


def test_an_exported_mark_follows_a_corrected_student_number(course):
    def grade(person, work):
        (course.root / "x.zip").write_bytes(zipped(DOWNLOADS["gradescope"]({person: work})))
        return course.grade("x.zip")

    grade(ZOE._replace(number="520"), b"zoe")
    assert course.export()[1] == {"520": "100"}
    grade(ZOE._replace(number="502"), b"zoe lloyd")
    shutil.rmtree(course.out / "students/520")
    assert "exported mark would fall: 502" in grade(ZOE._replace(number="502"), b"zoe lloyd")


def test_the_history_keeps_every_change(graded):
    assert history(graded) == []
    graded.decide("bo,lloyd,8,")
    graded.hand_in(**{"=di": ""})
    shutil.rmtree(graded.out / "students/cy")
    (graded.root / "class/cy.py").unlink()
    for _ in range(2):
        graded.grade()
    changes = [
        ("'=di", "joined", "", "100 of 100", "", ""),
        ("bo", "moved", "93.25 of 100", "99 of 100", "lloyd 2.25 -> 8", "the adjustments changed"),
        ("cy", "left", "94 of 100", "", "", ""),
    ]
    assert history(graded) == changes
    for _ in range(2):
        graded.export()
    assert [line[:4] for line in history(graded)[3:]] == [
        ("ada", "exported", "", "100 of 100"),
        ("bo", "exported", "", "99 of 100"),
    ]


def test_the_workbook_holds_the_tables_text_as_text(course):
    course.hand_in(**{"007": "lloyd", "=Zoë": "hostile"})
    course.grade()
    header, first, second = load_workbook(course.out / "grades.xlsx").active.rows
    assert [cell.value for cell in header] == list(course.rows()["007"])
    total = [cell.value for cell in header].index("total")
    assert (first[0].value, first[total].value, second[0].value) == ("007", 93.25, "=Zoë")
    assert {cell.data_type for cell in (*first, *second)} == {"s", "n"}


def test_a_workbook_that_the_staff_saved_is_not_lost(graded):
    path = graded.out / "grades.xlsx"
    ours, workbook = path.read_bytes(), load_workbook(path)
    workbook.active["Z2"] = "Ask about the elbow"
    workbook.save(path)
    theirs = path.read_bytes()
    assert "kept as out/grades-edited-1.xlsx" in graded.grade()
    assert (path.read_bytes(), (graded.out / "grades-edited-1.xlsx").read_bytes()) == (ours, theirs)


def test_an_appeal_without_shortcuts_is_remembered_for_that_upload(course):
    course.hand_in(ada="lloyd shortcut", bo="lloyd shortcut")
    course.grade()
    assert "add --only ID" in course.grade("class", "--no-shortcuts", code=1)
    printed = course.grade("class", "--only", "bo", "--no-shortcuts")
    assert "bo: 93.25 -> 100 (lloyd; run without shortcuts)" in printed
    assert "0 in this run" in course.grade()
    assert "1 in this run" in course.grade("class/bo.py", "--no-shortcuts")
    course.configure(seed=1)
    assert "2 in this run" in course.grade()
    assert course.totals() == {"ada": "93.25", "bo": "100"}
    course.hand_in(bo="lloyd shortcut again")
    course.grade()
    assert course.totals()["bo"] == "93.25"


def install(course, name, version, module="", requires=()):
    """The record that pip leaves of a package, which is all that is looked at."""
    fields = [f"Name: {name}", f"Version: {version}", *(f"Requires-Dist: {r}" for r in requires)]
    course.write(f"site/{name}-0.dist-info/METADATA", "\n".join(["Metadata-Version: 2.1", *fields]))
    course.write(f"site/{name}-0.dist-info/top_level.txt", module or name)


def test_a_change_of_libraries_regrades_those_whom_it_can_affect(course):
    course.env["PYTHONPATH"] += f"{os.pathsep}{course.root / 'site'}"
    course.hand_in(ada="import:os import:own_helper", bo="import:charts", cy="import:ink")
    course.grade()

    def regraded():
        course.log.write_text("")
        course.grade()
        return course.graded()

    install(course, "paint", 1)
    assert regraded() == []
    install(course, "py_charts", 1, "charts", ["Ink>=1", "paint; extra == 'colour'"])
    assert regraded() == ["bo"]
    install(course, "ink", 1)
    assert regraded() == ["bo", "cy"]
    install(course, "paint", 2)
    assert regraded() == []
    install(course, "py_charts", 2, "charts")
    assert regraded() == ["bo"]
    shutil.rmtree(course.root / "site/ink-0.dist-info")
    assert regraded() == ["cy"]
    install(course, "pandas", 99)
    assert regraded() == ["ada", "bo", "cy"]
