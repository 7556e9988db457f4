"""One student's work, given without the download that it came from."""

import pytest
from lms_files import DOWNLOADS, JOSE, MARY, id_in
from notebooks import zipped

from kgrade.intake.downloads import find_students
from kgrade.intake.uploads import read_upload
from kgrade.results.roster import Student


def students(*paths, known=()):
    return [entry.student for entry in find_students(paths, known=known).entries]


@pytest.mark.parametrize("lms", DOWNLOADS)
def test_one_file_or_folder_of_a_download_is_its_students(lay_out, lms):
    download = lay_out(DOWNLOADS[lms]({JOSE: b"his", MARY: b"hers"}))
    known = students(download)
    (file,) = [path for path in download.rglob("*.ipynb") if path.read_bytes() == b"hers"]
    for path in {file, file.parent} - {download}:
        (entry,) = find_students([path], known=known).entries
        assert [entry.student] == [s for s in known if s.id == id_in(lms, MARY)]
        assert read_upload(entry.sources).files == {"kmeans.ipynb": b"hers"} and not entry.flags


@pytest.mark.parametrize(
    ("name", "student"),
    [
        ("doejane_LATE_1001_50001_kmeans.ipynb", "1001"),
        ("doejane_1001_50001_work.zip", "1001"),
        ("Jane Doe_17_assignsubmission_file_kmeans.ipynb", "17"),
        ("5-77 - Jane Doe - Oct 2, 2025 905 AM - kmeans.ipynb", "5"),
        ("ann_2025_10_kmeans.ipynb", "ann_2025_10_kmeans"),
        ("ann_20251010_2359_kmeans.ipynb", "ann_20251010_2359_kmeans"),
        ("hw_3_1_ann.ipynb", "hw_3_1_ann"),
    ],
)
def test_a_file_alone_in_a_new_class(lay_out, name, student):
    assert [each.id for each in students(lay_out([name]) / name)] == [student]


def test_a_blackboard_username_that_nothing_confirms_is_flagged(lay_out):
    name = "K_means_m_oneil_attempt_2025-10-10-10-22-33_k.ipynb"
    assert "taken to be oneil" in find_students([lay_out([name]) / name]).entries[0].flags[0]


def test_late_files_of_every_kind_in_one_folder(lay_out):
    known = [Student("1", "ann", lms="canvas"), Student("2", "bo", lms="canvas")]
    known.append(Student("007", aliases=("cy@example.edu",), lms="gradescope"))
    files = ["ann_1_7_k.ipynb", "eve_2_900_k.ipynb", "Cy@example.edu.ipynb", "di.py", "ed.py"]
    found = [each.id for each in students(lay_out(files), known=known)]
    assert found == ["007", "1", "di", "ed", "eve_2_900_k"]


@pytest.mark.parametrize("name", ["1002.zip", "ann.zip", "1002"])
@pytest.mark.parametrize(
    "files",
    [["lloyd.ipynb", "silhouette.ipynb"], ["part1_cost.ipynb", "Elbow.ipynb", "restarts.ipynb"]],
)
def test_files_named_for_the_lessons_topics_are_one_students(lay_out, name, files):
    (entry,) = find_students([lay_out(files, name)]).entries
    assert (entry.student.id, entry.flags) == (name.removesuffix(".zip"), [])


def test_lloyd_can_also_be_a_student(lay_out):
    assert len(students(lay_out(["lloyd.ipynb", "ann.ipynb"], "week3.zip"))) == 2


@pytest.mark.parametrize("name", ["1002.zip", "1002"])
def test_whatever_a_known_students_zip_or_folder_holds_is_theirs(lay_out, name):
    path = lay_out(["foo.ipynb", "bar.ipynb"], name)
    (entry,) = find_students([path], known=[Student("1002", lms="canvas")]).entries
    assert (entry.student.id, entry.flags) == ("1002", [])


def test_a_zip_named_like_a_student_is_not_split_in_silence(lay_out):
    (entry,) = find_students([lay_out(["foo.ipynb", "bar.ipynb"], "s1002.zip")]).entries
    assert "may hold several" in entry.flags[0]
    assert len(students(lay_out(["1001.ipynb", "1002.ipynb"], "cs4780.zip"))) == 2


@pytest.mark.parametrize("before", ["", "501 - "])
@pytest.mark.parametrize("date", ["Oct 10, 2025 1022 AM", "2025-10-10 1022"])
def test_a_brightspace_name_with_no_space_before_the_dash(lay_out, before, date):
    (student,) = students(lay_out([f"11-7 - {before}Ann Lee-Ray- {date}/k.ipynb"]))
    assert (student.name, student.aliases) == ("Ann Lee-Ray", ("501",) if before else ())
    assert f"{student.submitted_at}" == "2025-10-10 10:22:00"


def test_two_who_gave_one_number_keep_their_ids_from_run_to_run(tmp_path):
    def run(people, known):
        path = tmp_path / "x.zip"
        path.write_bytes(zipped(DOWNLOADS["gradescope"](dict.fromkeys(people, b""))))
        return find_students([path], known=known).entries

    slip = MARY._replace(number=JOSE.number)
    (first,) = run([slip], [])
    for people in ([JOSE], [JOSE, slip]):
        found = {entry.student.name: entry for entry in run(people, [first.student])}
        assert found[JOSE.name].student.id == "00123~2" and found[JOSE.name].flags
    assert found[MARY.name].student.id == "00123"


@pytest.mark.parametrize("typed", ["00132", ""])
def test_a_corrected_number_points_to_the_id_that_holds_the_adjustments(lay_out, typed):
    known = students(lay_out(DOWNLOADS["gradescope"]({JOSE._replace(number=typed): b""}), "a"))
    download = lay_out(DOWNLOADS["gradescope"]({JOSE: b"", MARY: b""}), "b")
    jose, mary = find_students([download], known=known).entries
    assert f"also in the class as {typed or JOSE.email}" in jose.flags[0] and not mary.flags


def test_a_canvas_file_under_a_changed_name_is_its_students_and_flagged(lay_out):
    file = lay_out(["raybobby_1002_71002_kmeans.ipynb"]) / "raybobby_1002_71002_kmeans.ipynb"
    (entry,) = find_students([file], known=[Student("1002", "raybob", lms="canvas")]).entries
    assert entry.student.id == "1002" and "was raybob" in entry.flags[0]
