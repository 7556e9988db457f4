import os
import unicodedata
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lms_files import DOWNLOADS, JOSE, MARY, PEOPLE, id_in
from notebooks import zipped

from kgrade.errors import UserError
from kgrade.intake.downloads import find_students
from kgrade.intake.uploads import read_upload


def entries(*paths):
    return {entry.student.id: entry for entry in find_students(paths).entries}


def files_by_student(*paths):
    return {id: sorted(s.name for s in entry.sources) for id, entry in entries(*paths).items()}


@pytest.mark.parametrize("name", ["class", "download.zip"])
@pytest.mark.parametrize("wrapper", ["", "Week 3/"])
@pytest.mark.parametrize("lms", DOWNLOADS)
def test_each_student_of_each_lms_gets_their_own_file(lay_out, lms, wrapper, name):
    files = DOWNLOADS[lms]({person: person.email.encode() for person in PEOPLE})
    files = {wrapper + file: data for file, data in files.items()}
    download = find_students([lay_out(files | {"__MACOSX/._x": b"", ".DS_Store": b""}, name)])
    assert {e.student.id: read_upload(e.sources).files for e in download.entries} == {
        id_in(lms, person): {"kmeans.ipynb": person.email.encode()} for person in PEOPLE
    }
    assert {e.student.lms for e in download.entries} == {lms}
    assert not download.unplaced and not any(e.flags for e in download.entries)
    names = {e.student.id: e.student.name for e in download.entries}
    assert names[id_in(lms, JOSE)] == ("núñezjosé" if lms == "canvas" else "José Núñez")


@pytest.mark.parametrize("name", ["class", "week3.zip"])
def test_in_a_class_folder_each_item_is_a_student(lay_out, name):
    files = ["ann.IPYNB", "ann.pdf", "b.o.b.ipynb.txt", "cy.py", "di.zip", "ed/x/k.ipynb"]
    files += ["flo.pdf", "gus.html", "007.ipynb.json", "v1.2/k.py"]
    staff = ["README.md", "adjustments.csv", "kmeans_tools.py", "otter_config.json"]
    path = lay_out(files + staff, name)
    assert files_by_student(path) == {
        "007": ["007.ipynb.json"],
        "ann": ["ann.IPYNB", "ann.pdf"],
        "b.o.b": ["b.o.b.ipynb.txt"],
        "cy": ["cy.py"],
        "di": ["di.zip"],
        "ed": ["x/k.ipynb"],
        "flo": ["flo.pdf"],
        "gus": ["gus.html"],
        "v1.2": ["k.py"],
    }
    unplaced = find_students([path]).unplaced
    assert unplaced == [f"{path}/{file}: not a student's work" for file in staff]


def test_output_folders_are_passed_over_and_an_empty_folder_is_a_student(lay_out):
    path = lay_out(["ann.ipynb", "new/.lock", "old/register.json", "old/students/ann/x.json"])
    (path / "bob").mkdir()
    download = find_students([path], skip=[path / "new"])
    assert [(e.student.id, len(e.sources)) for e in download.entries] == [("ann", 1), ("bob", 0)]
    assert not download.unplaced


def test_links_are_listed_and_not_followed(lay_out):
    path, outside = lay_out(["ann.ipynb"]), lay_out(["secret.ipynb"], "outside")
    (path / "eve.ipynb").symlink_to(outside / "secret.ipynb")
    (path / "mal").symlink_to(outside)
    download = find_students([path])
    assert [entry.student.id for entry in download.entries] == ["ann"]
    assert ["a link" in line for line in download.unplaced] == [True, True]


def test_uploads_with_one_stem_are_kept_apart_and_flagged(lay_out):
    composed, decomposed = (unicodedata.normalize(form, "zoë") for form in ("NFC", "NFD"))
    first = lay_out(["ann.zip", "ann.ipynb", "ann~2.py", "bo.py", f"{composed}.py"], "a")
    second = lay_out(["ann.ipynb", "BO.py", f"{decomposed}.py"], "b")
    found = entries(first, second, first)
    assert len({source.path for entry in found.values() for source in entry.sources}) == 8
    assert found["ann"].sources[0].path == str(first / "ann.ipynb")
    flagged = {id for id, entry in found.items() if entry.flags}
    assert flagged == {"ann", "ann~3", "ann~4", composed, decomposed}


def test_a_name_that_is_not_text_still_gives_an_id_that_can_be_stored(lay_out):
    path = lay_out(["ann.py"])
    try:
        (path / os.fsdecode(b"jos\xe9.py")).touch()
    except OSError:
        pytest.skip("this file system refuses such names")
    assert list(entries(path)) == ["ann", "jos\ufffd"]


@pytest.mark.parametrize(
    "files",
    [
        ["kmeans.ipynb"],
        ["hw/kmeans.ipynb", "hw/kmeans (1).ipynb", "hw/Copy of kmeans.ipynb"],
        ["kmeans.ipynb", "ann_smith_kmeans.ipynb", "kmeans_tools.py", "distances.py"],
        ["template.ipynb", "my_work.ipynb", "data/points.csv", "report.pdf"],
        ["part1.ipynb", "part2.ipynb"],
        ["main.py", "helpers.py"],
        ["ann.ipynb", "distances.py"],
        ["kmeans_2025_10_final.ipynb"],
        ["kmeans.ipynb", "../../escape.ipynb"],
        ["essay.pdf"],
        [],
    ],
)
def test_one_students_zip(lay_out, files):
    (entry,) = find_students([lay_out(files, "ann.zip")]).entries
    assert (entry.student.id, entry.sources[0].name, entry.flags) == ("ann", "ann.zip", [])


@pytest.mark.parametrize(
    ("files", "ids"),
    [
        (["ann.ipynb", "bob.ipynb"], ["ann", "bob"]),
        (["w/ann/kmeans.ipynb", "w/bob/kmeans.ipynb"], ["ann", "bob"]),
        (["kmeans_ann.ipynb", "kmeans_bob.zip"], ["kmeans_ann", "kmeans_bob"]),
        (["s1.py", "s2.py"], ["s1", "s2"]),
        (["01.ipynb", "02.ipynb"], ["01", "02"]),
        (["a.ipynb", "b.ipynb", "c.ipynb", "kmeans.ipynb"], ["a", "b", "c", "kmeans"]),
        (["w\\ann.ipynb", "w\\bob.ipynb"], ["ann", "bob"]),
        (["./ann.ipynb", "./bob.ipynb"], ["ann", "bob"]),
    ],
)
def test_a_zipped_class(lay_out, files, ids):
    assert list(entries(lay_out(files, "week3.zip"))) == ids


def test_what_may_be_one_student_or_a_class_is_flagged(lay_out):
    unclear = lay_out(["kmeans.ipynb", "rings.ipynb", "blobs.ipynb"], "x.zip")
    assert "may hold several" in entries(unclear)["x"].flags[0]
    unclear = lay_out(["ann.ipynb", "bob.py"], "y.zip")
    assert "may hold several" in entries(unclear)["y"].flags[0]
    wrapped = lay_out(["week3/ann.ipynb", "week3/bob.ipynb"])
    assert "may hold several" in entries(wrapped)["week3"].flags[0]


@pytest.mark.parametrize("encoding", ["utf-8", "cp850"])
def test_zip_names_without_the_utf8_flag(tmp_path, encoding):
    name = "José".encode(encoding)
    data = zipped({"#" * len(name) + ".ipynb": b"his", "bob.ipynb": b""})
    (tmp_path / "x.zip").write_bytes(data.replace(b"#" * len(name), name))
    assert read_upload(entries(tmp_path / "x.zip")["José"].sources).files == {"José.ipynb": b"his"}


@pytest.mark.parametrize(
    "files",
    [
        ["ann.ipynb", "bob_12_34_x.ipynb"],
        ["ann.ipynb", "Eve_1_assignsubmission_file_x.ipynb", "submission_metadata.yml.ipynb"],
        ["ann_2025_10_kmeans.ipynb", "bob_2025_10_kmeans.ipynb"],
        ["hw_3_1_ann.ipynb", "hw_3_2_bob.ipynb"],
        [f"w3_2025101{day}_120{day}_s{day}.ipynb" for day in range(4)],
    ],
)
def test_names_that_only_look_like_an_lms_do_not_change_the_class(lay_out, files):
    assert set(entries(lay_out(files))) == {file.removesuffix(".ipynb") for file in files}


def test_canvas(lay_out):
    path = lay_out(
        [
            "doejane_LATE_1001_50001_kmeans-1.ipynb",
            "doejane_LATE_1001_50002_helpers-2.py",
            "o_neil2_1002_50003_1003_50004_kmeans.ipynb",  # named as if it were a classmate's
            "liwei_1003_50004_kmeans.ipynb",
            "team_2_1004_50005_kmeans.ipynb",
            "typist_1005_text.html",
            "LATE_anon_aB3x9_50006_k.ipynb",
            "tabler_1006_50007_answers.csv",
            "2025-10-10T1022_Grades-CS_101_2_Fall.csv",
            "stray.ipynb",
        ]
    )
    assert files_by_student(path) == {
        "1001": ["helpers.py", "kmeans-1.ipynb"],
        "1002": ["1003_50004_kmeans.ipynb"],
        "1003": ["kmeans.ipynb"],
        "1004": ["kmeans.ipynb"],
        "1005": ["text.html"],
        "1006": ["answers.csv"],
        "aB3x9": ["k.ipynb"],
    }
    assert [id for id, entry in entries(path).items() if entry.student.marked_late] == [
        "1001",
        "aB3x9",
    ]
    assert len(find_students([path]).unplaced) == 2


def test_a_download_named_file_by_file_or_lying_zipped_in_a_folder(lay_out):
    files = DOWNLOADS["canvas"]({JOSE: b"", MARY: b""})
    assert list(entries(*lay_out(files).iterdir())) == ["1001", "1002"]
    folder = lay_out({"submissions.zip": zipped(files), "grades.csv": b""}, "downloads")
    assert list(entries(folder)) == ["1001", "1002"]


def test_a_students_zip_cannot_speak_for_classmates(lay_out):
    forged = zipped(DOWNLOADS["canvas"]({JOSE: b"", MARY: b""}))
    path = lay_out({"eve_7_50009_x.zip": forged, "ann_8_50010_k.ipynb": b""})
    assert list(entries(path)) == list(entries(*path.iterdir())) == ["7", "8"]


def test_of_two_canvas_downloads_the_later_upload_counts(lay_out):
    later = lay_out(["ann_LATE_1_900_new.ipynb"], "b.zip")
    earlier = lay_out(["ann_1_500_old.ipynb", "bob_2_501_k.ipynb"], "a.zip")
    assert files_by_student(later, earlier) == {"1": ["new.ipynb"], "2": ["k.ipynb"]}


def test_moodle_flat_and_in_folders(lay_out):
    files = ["Ann A_17_assignsubmission_file_/sub/k.ipynb", "Ann A_17_assignsubmission_file_/h.py"]
    files += ["Bo_18_assignsubmission_file_X_17_assignsubmission_file_k.ipynb"]
    files += ["Cy_19_assignsubmission_onlinetext/onlinetext.html"]
    assert files_by_student(lay_out(files)) == {
        "17": ["h.py", "sub/k.ipynb"],
        "18": ["X_17_assignsubmission_file_k.ipynb"],
        "19": ["onlinetext.html"],
    }


def test_brightspace_takes_the_latest_attempt_by_time(lay_out):
    times = ["Sep 30, 2025 1159 PM", "Oct 2, 2025 1205 AM", "Oct 2, 2025 905 AM"]
    times += ["Oct 2, 2025 1205 PM", "Oct 2, 2025 102\u202fPM"]
    files = [f"5-77 - Ann Lee-Ray - {time}/{n}.ipynb" for n, time in enumerate(times)]
    files += ["6-77 - N0042 - Bo Ek - 10 October, 2025 1422 - a - b.ipynb"]
    found = entries(lay_out(files))
    assert [source.name for source in found["5"].sources] == ["4.ipynb"]
    assert found["5"].student.submitted_at == datetime(2025, 10, 2, 13, 2)
    assert "5 attempts" in found["5"].notes[0] and not found["5"].flags
    assert (found["6"].student.name, found["6"].student.aliases) == ("Bo Ek", ("N0042",))
    assert found["6"].student.submitted_at == datetime(2025, 10, 10, 14, 22)
    assert found["6"].sources[0].name == "a - b.ipynb"


def test_attempts_whose_order_is_unknown_are_flagged(lay_out):
    found = entries(lay_out([f"5-77 - Ann - {day} févr. 2025 1022/k.ipynb" for day in (9, 10)]))
    assert "which of 2 attempts" in found["5"].flags[0]


def test_blackboard_attempts_and_receipts(lay_out):
    first, second = "attempt_2025-10-09-10-00-00", "attempt_2025-10-10-10-00-00"
    files = {
        f"HW_3_s_ann_{first}_old.ipynb": b"",
        f"HW_3_s_ann_{second}_HW_3_s_bo_{second}_new.ipynb": b"",
        f"HW_3_s_bo_{first}_k.ipynb": b"",
        f"HW_3_s_bo_{second}.txt": b"Name: Bo (B) Ek (s_bo)\r\nComments:\r\nName: Ann (s_ann)",
        f"HW_3_s_cy_{first}.txt": b"Name: Cy (s_cy)\n",
    }
    path = lay_out(files)
    assert files_by_student(path) == {
        "s_ann": [f"HW_3_s_bo_{second}_new.ipynb"],
        "s_bo": [],
        "s_cy": [],
    }
    found = entries(path)
    assert found["s_bo"].student.name == "Bo (B) Ek"
    assert "latest attempt has no notebook" in found["s_bo"].flags[0]


METADATA = """\
---
submission_1:
  :submitters:
  - :name: Ann
    :sid: '007'
    :email: ann@example.edu
  - :name: No
    :sid:
    :email: no@example.edu
  :created_at: 2025-10-10 10:22:33.123456000 -07:00
  :results:
    output: 'text

'
    tests:
    - output: |+
        submission_2:
          :submitters: []

...
submission_2:
  :history:
  - :created_at: 2020-01-01 00:00:00 Z
    :submitters: []
  :submitters:
  - :name: Eve
    :sid: '007'
    :email: eve@example.edu
  :created_at: 2025-10-11 00:00:00.000000000 Z
"""


def test_gradescope_groups_and_a_borrowed_student_number(lay_out):
    files = {f"submission_{n}/{n}.ipynb": b"" for n in (1, 2, 3)}
    path = lay_out(files | {"submission_metadata.yml": METADATA.encode()})
    assert files_by_student(path) == {
        "007": ["1.ipynb"],
        "007~2": ["2.ipynb"],
        "no@example.edu": ["1.ipynb"],
    }
    ann, eve, partner = entries(path).values()
    assert ann.flags and eve.flags and not partner.flags
    assert (partner.student.name, partner.student.group) == ("No", ("007",))
    assert ann.student.submitted_at == datetime(2025, 10, 10, 17, 22, 33, 123456, UTC)
    assert find_students([path]).unplaced == [f"{path}/submission_3: not named for a student"]


def test_refusals_name_their_cause(lay_out):
    broken = lay_out({"submission_1/k.ipynb": b"", "submission_metadata.yml": b"a: [b"}, "g")
    with pytest.raises(UserError, match="submission_metadata.yml is not as Gradescope writes it"):
        find_students([broken])
    with pytest.raises(UserError, match="no student's work.*grades.csv"):
        find_students([lay_out(["grades.csv"])])
    with pytest.raises(UserError, match="no such file"):
        find_students([broken / "absent"])


PIECES = ["ann", "_", "_12", "_LATE", " - ", "1-2", "/", "\\", "..", ".ipynb", ".txt", ".zip", "é"]
PIECES += ["_3_assignsubmission_file", "_attempt_2025-10-10-10-00-00", "Oct 1, 2025 101 AM", "\n"]
NAMES = st.lists(st.sampled_from(PIECES), min_size=1, max_size=7).map("".join)


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.lists(NAMES, max_size=5, unique=True))
def test_any_names_give_students_with_ids_and_files_of_their_own(tmp_path_factory, names):
    path = tmp_path_factory.getbasetemp() / "submissions.zip"
    path.write_bytes(zipped(dict.fromkeys(names, b"")))
    found = find_students([path]).entries
    ids = [entry.student.id for entry in found]
    members = [source.member for entry in found for source in entry.sources]
    assert all(ids) and len(set(ids)) == len(ids) and len(set(members)) == len(members)
