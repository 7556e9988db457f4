"""Which of several files is the work."""

import pytest
from notebooks import as_bytes, blank, code_cell, filled, zipped
from submission_rows import exported, script

from kgrade.intake.downloads import find_students
from kgrade.intake.files import Upload
from kgrade.intake.submission import read_submission
from kgrade.lesson.source import load_lesson
from kgrade.solutions.readings import EXPLANATIONS

WORK = script().encode()
NOT_DONE = {"lloyd": "def lloyd(X, centers):\n    '''To do.'''\n    pass"}
RULED = {"lloyd": "def lloyd(X, centers):\n    print('________')\n    return 1"}
RUNS_TOOLS = ["%run kmeans_tools.py"]


def submitted(files):
    return read_submission(Upload(files), load_lesson())


def cells(*sources):
    return as_bytes({"cells": [code_cell(source) for source in sources]})


@pytest.mark.parametrize(
    ("work", "other"),
    [
        (("kmeans.py", WORK), ("a_test.py", b"from kmeans import kmeans_cost")),
        (("kmeans.py", WORK), ("a_test.py", b"from kmeans import *")),
        (("kmeans.py", WORK), ("a_plot.py", b"import kmeans")),
        (("kmeans.ipynb", filled()), ("a_scratch.ipynb", cells("%run kmeans.ipynb"))),
        (("kmeans.ipynb", filled({}, RUNS_TOOLS)), ("backup.ipynb", filled(NOT_DONE, RUNS_TOOLS))),
        (("final.ipynb", filled(RULED)), ("draft.ipynb", filled(NOT_DONE))),
        (("main.ipynb", cells("from mine import *")), ("mine.py", WORK)),
        (("work.ipynb", filled()), ("kmeans.ipynb", blank())),
    ],
    ids=lambda file: file[0],
)
def test_the_work_is_chosen_without_a_flag(work, other):
    submission = submitted(dict([other, work]))
    assert (submission.file, submission.flags) == (work[0], [])


def test_work_split_over_two_notebooks_is_flagged():
    parts = {
        "1.ipynb": filled({"lloyd": None}),
        "2.ipynb": filled({"kmeans_cost": None, "standardize": None}),
    }
    assert "answers that it lacks" in submitted(parts).flags[0]


def test_a_virtual_environment_of_any_name_is_ignored():
    environment = {f"hw/env/bin/{number}": "" for number in range(1_500)} | {
        "hw/env/pyvenv.cfg": ""
    }
    upload = zipped({"hw/kmeans.ipynb": filled()} | environment)
    assert submitted({"hw.zip": upload}).file == "hw.zip/hw/kmeans.ipynb"


def test_a_students_zip_among_others_is_never_split_into_students(tmp_path):
    (tmp_path / "ann.zip").write_bytes(zipped({"kmeans.ipynb": ""}))
    (tmp_path / "bob.zip").write_bytes(zipped({"elbow.ipynb": "", "silhouette.ipynb": ""}))
    entries = find_students(sorted(tmp_path.iterdir())).entries
    assert [entry.student.id for entry in entries] == ["ann", "bob"]


def test_explanations_are_gathered():
    assert submitted({"kmeans.ipynb": filled()}).explanations == EXPLANATIONS
    assert set(submitted({"kmeans.ipynb": blank()}).explanations.values()) == {""}
    assert submitted({"kmeans.py": exported("jupyter")}).explanations == EXPLANATIONS
