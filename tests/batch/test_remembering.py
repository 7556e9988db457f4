"""The folder remembers its settings, and what each decision was about."""

import json
import shutil

import pytest
from lms_files import as_workbook

from kgrade.settings import PLUGIN

LATE = {"due": "2025-10-09", "time_zone": "UTC"}


def hand_in_on(course, day, student="bo", words=""):
    course.write(f"class/HW_{student}_attempt_2025-10-{day}-10-00-00_k.py", f"{student} {words}")


def write_settings(course, name="course.json", **options):
    return course.write(name, json.dumps({"plugins": [{PLUGIN: options}]}))


def test_settings_are_remembered_and_a_new_maximum_is_a_new_mark(graded):
    file = write_settings(graded, explanation_points=2)
    printed = graded.grade("class", "--config", "course.json")
    assert "ada: 100 of 100 -> 100 of 116 (the settings changed)" in printed
    graded.configure()
    printed = graded.grade()
    assert "Settings: course.json" in printed and "Not applied: otter_config.json" in printed
    file.unlink()
    assert "course.json is gone" in graded.grade()
    assert graded.rows()["ada"]["possible"] == "116"
    assert graded.export("--include-flagged")[1]["ada"] == "86.21"
    assert "100 of 116 -> 100 of 100" in graded.grade("class", "--config", "otter_config.json")


def test_the_staffs_files_are_found_when_the_course_is_copied_or_the_folder_moved(graded):
    write_settings(graded, points={"lloyd": 19})
    graded.decide("bo,lloyd,15,", name="decided.csv")
    graded.grade("class", "--config", "course.json", "--adjustments", "decided.csv")
    for name in ("out", "course.json", "decided.csv"):
        copy = shutil.copytree if name == "out" else shutil.copy
        copy(graded.root / name, graded.root / "copy" / name)
    graded.decide("bo,lloyd,16,", name="copy/decided.csv")
    assert "bo: 106 -> 107" in graded.grade(out="copy/out")
    (graded.root / "a/b").mkdir(parents=True)
    graded.out.rename(graded.root / "a/b/out")
    printed = graded.grade(out="a/b/out")
    assert "No marks moved" in printed and "gone" not in printed


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda course: write_settings(course, points={"lloyd": 1}), "course.json has changed"),
        (lambda course: course.decide("cy,total,1,"), "out/adjustments.csv has not been applied"),
        (
            lambda course: course.write("out/adjustments.xlsx", ""),
            "adjustments.xlsx has not been applied",
        ),
        (lambda course: course.decide("cy,total,1,", name="a.csv"), "a.csv has changed"),
        (lambda course: (course.root / "a.csv").unlink(), "a.csv, which is gone"),
    ],
)
def test_export_refuses_marks_that_are_behind_the_staffs_files(graded, change, cause):
    write_settings(graded)
    graded.decide("bo,lloyd,8,", name="a.csv")
    graded.grade("class", "--config", "course.json", "--adjustments", "a.csv")
    graded.write("course.json", "{ }")  # which means the same
    assert graded.export()[1]["bo"] == "99"
    change(graded)
    assert cause in graded.export(code=1)[0]


def test_export_notices_a_first_settings_file(graded):
    graded.configure({"points_possible": 10})
    assert "otter_config.json has changed" in graded.export(code=1)[0]


def test_files_of_adjustments_add_up_over_runs(graded):
    graded.decide("bo,lloyd,8,", "cy,lloyd,,", name="a.csv")
    graded.decide("cy,total,50,", name="b.csv")
    rows = [["student", "question", "points"], ["ada", "total", "7"]]
    (graded.root / "c.xlsx").write_bytes(as_workbook(rows))
    printed = graded.grade("class", "--adjustments", "a.csv", "--adjustments", "b.csv")
    assert "Skipped 1 row with no points yet" in printed
    graded.grade("class", "--adjustments", "c.xlsx")
    assert graded.totals() == {"ada": "7", "bo": "99", "cy": "50"}


@pytest.mark.parametrize("graded_in_between", [True, False])
def test_an_appeal_is_put_to_the_ta_again_when_the_test_is_fixed(graded, graded_in_between):
    graded.fail("kmeans_cost")
    graded.grade()
    graded.decide("ada,kmeans_cost,11,Appeal", "bo,kmeans_cost,12,Appeal", "cy,total,90,Oral")
    if graded_in_between:
        graded.grade()
        assert set(graded.statuses().values()) == {"graded"}
    graded.fail()
    assert "gives 11 in place of 3, but without it the mark is now 12" in graded.grade()
    graded.grade()
    assert graded.export()[1] == {"bo": "93.25"}
    graded.decide("cy,total,90,Oral; it stands")
    graded.grade()
    assert graded.export()[1] == {"ada": "100", "bo": "93.25", "cy": "90"}


def test_a_new_review_row_keeps_an_outdated_one_until_the_next_change(graded):
    graded.decide("bo,lloyd,8,")
    graded.grade()
    for words, row in [("lloyd again", "bo,review,,"), ("lloyd thrice", "bo,review,,Seen again")]:
        graded.hand_in(bo=words)
        assert "earlier upload" in graded.grade() and graded.statuses()["bo"] == "review"
        graded.decide("bo,lloyd,8,", row)
        graded.grade()
        assert (graded.statuses()["bo"], graded.totals()["bo"]) == ("graded", "99")


def test_a_total_is_put_to_the_ta_again_when_the_maximum_changes(graded):
    graded.decide("bo,total,9,")
    graded.configure({"points_possible": 10})
    graded.grade()
    assert graded.statuses()["bo"] == "graded"
    graded.configure()
    assert "the maximum was 10, not 100" in graded.grade()


@pytest.mark.parametrize("student", ["bo", "*"])
def test_a_waiver_does_not_cover_a_later_hand_in(course, student):
    course.configure(late=LATE)
    hand_in_on(course, "09", "ada")
    hand_in_on(course, "10")
    course.decide(f"{student},late,0,Ill")
    course.grade()
    assert course.export()[1] == {"ada": "100", "bo": "100"}
    hand_in_on(course, "25", words="again")
    hand_in_on(course, "12", "cy")
    assert "another hand-in. The work is now 16 days late" in course.grade()
    assert course.export()[1] == {"ada": "100"} | ({"cy": "70"} if student == "bo" else {})


def test_an_old_review_row_clears_no_later_flag(course):
    course.hand_in(ada="", bo="flag:Slow")
    course.grade()
    course.decide("bo,review,,")
    course.grade()
    assert course.statuses()["bo"] == "graded"
    for seed in (1, 2):
        course.configure(seed=seed)
        assert "earlier tests" in course.grade("class", "--only", "ada")
        assert course.statuses()["bo"] == "review"
        course.decide(f"bo,review,,Seen with seed {seed}")
        course.grade("class", "--only", "ada")
        assert course.statuses()["bo"] == "graded"
    course.grade()
    assert course.statuses()["bo"] == "graded"
    for change in ("flag:Denied", "lloyd"):
        course.fail(change)
        course.grade()
        assert course.statuses()["bo"] == "review"


def test_a_review_row_for_the_class_covers_only_what_had_been_seen(course):
    course.hand_in(ada="flag:Slow", bo="")
    course.grade()
    course.decide("*,review,,")
    for student in ("cy", "di"):
        course.hand_in(**{student: "flag:Slow"})
        course.grade()
    assert list(course.export()[1]) == ["ada", "bo"]


def test_a_mark_for_the_class_reaches_late_arrivals_and_questions_an_earlier_appeal(graded):
    graded.decide("bo,lloyd,7,Appeal")
    graded.grade()
    graded.decide("bo,lloyd,7,Appeal", "*,lloyd,9,The question was unclear")
    graded.grade()
    graded.hand_in(ada="lloyd", di="lloyd")
    assert "without it the mark is now 9" in graded.grade()
    assert graded.export()[1] == {"ada": "100", "cy": "94", "di": "100"}


def test_an_extension_for_someone_yet_to_hand_in_is_listed(course):
    course.configure(late=LATE | {"extensions": {"cy": 3}})
    hand_in_on(course, "09", "ada")
    hand_in_on(course, "09", "bo")
    assert "handed in nothing yet: cy" in course.grade()
    hand_in_on(course, "12", "cy")
    assert "nothing yet" not in course.grade()
    assert course.totals()["cy"] == "100"


def test_one_canvas_file_or_a_folder_in_its_place_regrades_its_student(course):
    course.write("class/ada_101_5001_k.py", "ada lloyd")
    course.write("class/bo_102_5002_k.py", "bo lloyd")
    course.grade()
    course.write("ada_101_5090_k-1.py", "ada")
    course.write("102/lloyd.py", "bo")
    course.write("102/silhouette.py", "")
    course.grade("ada_101_5090_k-1.py")
    course.grade("102")
    assert course.totals() == {"101": "100", "102": "100"}
    course.write("kmeans.py", "who")
    assert "name the file for their id" in course.grade("kmeans.py")
