"""Nothing lost and nothing done twice, as the TA's commands show it."""

import json
import shutil
from zipfile import ZipFile

from grading_runs import files_in

from kgrade.results.store import read_roster

HEADER = "student,question,points,comment\n"


def brightspace(course, name, attempts):
    with ZipFile(course.root / name, "w") as archive:
        for student, day, words in attempts:
            folder = f"{student}-9 - Zoë No{student} - Oct {day}, 2025 1022 AM"
            archive.writestr(f"{folder}/kmeans.py", f"{student} {words}")


def test_a_first_run_writes_every_output(graded):
    assert graded.totals() == {"ada": "100", "bo": "93.25", "cy": "94"}
    assert (graded.out / "mistakes.csv").read_text().splitlines() == [
        "student,question,mistake",
        "bo,lloyd,not_squared",
        "cy,readings,not_squared",
    ]
    assert json.loads((graded.out / "students/bo/results.json").read_text())["score"] == 93.25
    assert "<b>93.25</b> of 100" in (graded.out / "students/bo/feedback.html").read_text()
    assert [row.marks.total for row in read_roster(graded.out).rows] == [100, 93.25, 94]


def test_an_unchanged_rerun_grades_nothing_writes_nothing_and_stays_light(graded):
    def times():
        names = set(files_in(graded.out)) - {".lock"}
        return {name: (graded.out / name).stat().st_mtime_ns for name in names}

    before = times()
    graded.env |= {"PYTHONPROFILEIMPORTTIME": "1", "NO_SANDBOX": "1"}
    printed = graded.grade()
    assert "No marks moved." in printed
    assert graded.graded() == []
    assert times() == before
    assert "jinja2" in printed and "numpy" not in printed and "kgrade.judge" not in printed


def test_a_changed_upload_alone_is_regraded_and_its_move_reported(graded):
    graded.hand_in(bo="")
    assert "bo: 93.25 -> 100 (lloyd; from another upload)" in graded.grade()
    assert graded.graded() == ["bo"]
    assert "<b>100</b> of 100" in (graded.out / "students/bo/feedback.html").read_text()


def test_only_the_settings_that_decide_results_cause_a_regrade(graded):
    graded.configure({"points_possible": 10, "show_hidden": False}, show_at_once=True)
    assert "Settings: otter_config.json" in graded.grade()
    assert (graded.graded(), graded.totals()["cy"]) == ([], "9.4")
    graded.configure(points={"lloyd": 1})
    graded.grade()
    assert (graded.graded(), graded.totals()["ada"]) == (["ada", "bo", "cy"], "92")


def test_results_reached_unconfined_do_not_stand_in_a_confined_run(course):
    course.hand_in(ada="")
    assert "Unconfined" in course.grade("class", "--unconfined")
    course.grade()
    assert course.graded() == ["ada", "ada"]


def test_deleted_and_damaged_files_are_made_again(graded):
    before = files_in(graded.out)
    (graded.out / "students/ada/feedback.html").unlink()
    (graded.out / "students/bo/record.json").write_bytes(b"\0" * 100)
    (graded.out / "students/cy/results.json").write_text("{}")
    (graded.out / "students/cy/.record.json.1.kgrade-part").write_text("{")
    graded.grade()
    assert graded.graded() == ["bo"]
    assert files_in(graded.out) == before


def test_a_late_notebook_joins_the_class(graded):
    graded.hand_in("late", dee="standardize")
    assert "Kept from earlier runs, though not in these paths: ada, bo, cy" in graded.grade(
        "late/dee.py"
    )
    assert graded.totals() == {"ada": "100", "bo": "93.25", "cy": "94", "dee": "91"}
    assert graded.graded() == ["dee"]


def test_a_student_leaves_only_when_their_folder_is_deleted(graded):
    (graded.root / "class/bo.py").unlink()
    assert "not in these paths: bo" in graded.grade()
    shutil.rmtree(graded.out / "students/bo")
    graded.grade()
    assert list(graded.rows()) == ["ada", "cy"]


def test_only_leaves_the_others_and_says_that_their_marks_are_old(graded):
    graded.configure(off=["lloyd"])
    printed = graded.grade("class", "--only", "bo")
    assert graded.graded() == ["bo"]
    assert graded.totals() == {"ada": "100", "bo": "90", "cy": "94"}  # reading 8 needs lloyd
    assert "ada, cy: Marked under earlier tests or settings" in printed
    assert graded.rows()["ada"]["status"] == "review"  # so that export holds it back
    assert "earlier tests" not in graded.grade()


def test_adjustments_made_for_an_earlier_upload_are_flagged(graded):
    graded.write("out/adjustments.csv", HEADER + "bo,total,0,Sent a PDF\n")
    graded.grade()
    assert graded.rows()["bo"]["status"] == "graded"
    graded.hand_in(bo="")
    assert "made for an earlier upload" in graded.grade()
    assert graded.rows()["bo"]["status"] == "review"
    graded.write("out/adjustments.csv", HEADER + "bo,total,50,Sent again\n")
    graded.grade()
    assert (graded.rows()["bo"]["status"], graded.totals()["bo"]) == ("graded", "50")


def test_an_old_canvas_download_does_not_undo_a_later_attempt(course):
    for attachment, words in ((5090, ""), (5001, "lloyd")):
        with ZipFile(course.root / "submissions.zip", "w") as archive:
            archive.writestr(f"ada_101_{attachment}_kmeans.py", f"ada {words}")
            archive.writestr("bo_102_5002_kmeans.py", "bo")
        course.grade("submissions.zip")
    assert course.totals() == {"101": "100", "102": "100"}


def test_an_old_download_undoes_neither_a_later_attempt_nor_a_file_given_by_hand(course):
    brightspace(course, "first.zip", [("11", 10, "lloyd"), ("22", 10, "lloyd")])
    brightspace(course, "second.zip", [("11", 12, ""), ("33", 12, "")])
    course.write("22.py", "22 readings")
    for path in ("first.zip", "second.zip", "22.py"):
        course.grade(path)
    assert "later work of theirs: 11, 22" in course.grade("first.zip")
    assert course.totals() == {"11": "100", "22": "94", "33": "100"}
    assert course.rows()["22"]["name"] == "Zoë No22"


def test_a_group_shares_one_grading(course):
    course.write("export/submission_1/kmeans.py", "pair lloyd")
    course.write("export/submission_2/kmeans.py", "solo")
    course.write(
        "export/submission_metadata.yml",
        "submission_1:\n  :submitters:\n  - {':name': A, ':sid': '007'}\n"
        "  - {':name': B, ':sid': '008'}\n"
        "submission_2:\n  :submitters:\n  - {':name': C, ':sid': '009'}\n",
    )
    course.grade("export", "--only", "007")
    assert course.totals() == {"007": "93.25", "008": "93.25"}
    assert course.graded() == ["pair"]


def test_a_fault_is_no_zero_fails_the_command_and_is_retried(course):
    course.hand_in(ada="", bo="fault-once")
    assert "bo: The grader failed: The judge tripped." in course.grade(code=1)
    row = course.rows()["bo"]
    assert (row["total"], row["lloyd"], row["status"]) == ("", "", "grader_fault")
    assert "bo: no mark -> 100" in course.grade()
    assert course.graded() == ["ada", "bo", "bo"]


def test_adjustments_survive_a_regrade_and_are_never_silently_dropped(graded):
    file = graded.write("decided.csv", HEADER + "bo,lloyd,8,Only a typo\n")
    assert "bo: 93.25 -> 99" in graded.grade("class", "--adjustments", "decided.csv")
    assert "Only a typo" in (graded.out / "students/bo/feedback.html").read_text()
    graded.configure(seed=1)
    graded.write("out/adjustments.csv", HEADER + "cy,total,1,\n")
    graded.grade()
    assert graded.totals() == {"ada": "100", "bo": "99", "cy": "1"}
    file.unlink()
    assert "decided.csv, which is gone" in graded.grade(code=1)
    graded.write("none.csv", HEADER)
    assert "No longer applied: decided.csv" in graded.grade("class", "--adjustments", "none.csv")
    assert graded.totals() == {"ada": "100", "bo": "93.25", "cy": "1"}


def test_adjustments_in_the_output_folder_are_found_and_move_with_it(graded):
    graded.write("out/adjustments.csv", HEADER + "cy,total,50,Agreed\n")
    assert "cy: 94 -> 50" in graded.grade()
    graded.out.rename(graded.root / "moved")
    assert "No marks moved" in graded.grade(out="moved")


def test_the_output_folder_may_lie_inside_the_class_folder(course):
    course.hand_in(ada="", bo="")
    course.env["NO_SANDBOX"] = "1"
    course.grade(out="class/results", code=1)
    del course.env["NO_SANDBOX"]
    for _ in range(2):
        printed = course.grade(out="class/results")
        assert "2 students" in printed and "not placed" not in printed


def test_a_mistaken_request_gets_one_line_and_changes_nothing(graded):
    graded.write("bad.csv", HEADER + "nobody,lloyd,1,\n")
    graded.write("mine/grades.csv", "the TA's gradebook")
    before = files_in(graded.root)
    for arguments, out, code, cause in [
        (["nowhere"], "out", 2, "does not exist"),
        (["class", "--jobs", "0"], "out", 2, "--jobs"),
        (["class", "--only", "zed"], "out", 1, "no student with this id"),
        (["class", "--adjustments", "bad.csv"], "out", 1, "unknown student 'nobody'"),
        (["class"], "class", 1, "also an input"),
        (["class"], "caf\udce9", 1, "not valid UTF-8"),
        (["class"], "mine", 1, "would be lost"),
    ]:
        printed = graded.grade(*arguments, out=out, code=code)
        assert cause in printed and len(printed.strip().splitlines()) == 1, printed
    assert files_in(graded.root) == before


def test_a_newer_format_is_refused_and_left_alone(graded):
    graded.write("out/students/bo/record.json", '{"format": 99, "verdicts": []}')
    before = files_in(graded.out)
    assert "newer kgrade" in graded.grade(code=1)
    assert files_in(graded.out) == before


def test_students_text_cannot_steer_the_terminal(course):
    course.hand_in(**{"=eve\x1b[31m[bold]": "hostile", "ada": ""})
    course.write("class/notes\x1b[2J.txt", "notes")
    printed = course.grade()
    assert r"\x1b[2J\u202e" in printed and "[bold]" in printed
    assert "\x1b" not in printed and "\u202e" not in printed
