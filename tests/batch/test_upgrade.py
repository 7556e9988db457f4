"""`released/out` is what kgrade 0.1.0 wrote, less its pages' heads and what nothing reads again.

It was graded with `--config course.json`, and again once its adjustments were written.
"""

import json
import os
import shutil
from pathlib import Path
from zipfile import ZipFile

import pytest
from grading_runs import files_in

from kgrade.settings import PLUGIN

NAMES = {
    "1001": "Núñez, José",
    "1002": "O'Neil, Jr., Mary",
    "1003": "Li, Wei",
    "1005": "Adler, Zoë",
}
MARKS = {"1001": "100", "1002": "80", "1003": "80", "1005": "0"}


@pytest.fixture
def old(course):
    shutil.copytree(Path(__file__).parent / "released", course.root, dirs_exist_ok=True)
    course.env = dict(os.environ)  # the real judge
    return course


def export(course):
    rows = [f"{name}\t{student}\tA" for student, name in NAMES.items()]
    header = ["Student\tID\tSection\tK-means (1)", "Points Possible\t\t\t100"]
    course.export(lines=[*header, *rows])
    lines = [line.split("\t") for line in (course.root / "up.txt").read_text().splitlines()[2:]]
    return {student: mark for _, student, _, mark in lines}


def test_it_exports_and_regrades_with_nothing_lost(old):
    rows = old.rows()
    assert export(old) == MARKS
    with ZipFile(old.root / "up-feedback.zip") as archive:
        assert b"Right but for the mean" in archive.read("liwei_1003_51003_feedback.html")
    printed = old.grade("class", "--config", "course.json", "--jobs", "1")
    assert "No marks moved" in printed and "4 in this run" in printed
    assert old.rows() == rows
    assert "0 in this run" in old.grade()
    assert export(old) == MARKS


def test_settings_that_it_did_not_record_are_asked_for(old):
    before = files_in(old.out)
    settings = json.loads((old.root / "course.json").read_text())
    assert "Give --config once" in old.grade(code=1)
    no_policy = {"plugins": [{PLUGIN: settings["plugins"][0][PLUGIN] | {"late": None}}]}
    for change in ({"seed": 1}, {"points_possible": 60}, {"score_threshold": 0.5}, no_policy):
        old.write("otter_config.json", json.dumps(settings | change))
        assert "Give --config once" in old.grade(code=1)
    assert files_in(old.out) == before | {".lock": b""}
    old.write("otter_config.json", json.dumps(settings))
    assert "No marks would move" in old.grade("class", "--only", "1005", "--dry-run")


def test_its_marks_count_as_exported_and_its_rows_as_made_for_them(old):
    (right,) = old.root.glob("class/nunez*")
    (wrong,) = old.root.glob("class/liwei*")
    work = right.read_bytes()
    right.write_bytes(wrong.read_bytes())
    wrong.write_bytes(work)
    printed = old.grade("class", "--config", "course.json", "--jobs", "1")
    assert "exported mark would fall: 1001" in printed and "1003: The `kmeans_cost` row" in printed
    assert export(old) == {"1002": "80", "1005": "0"}


def test_rows_that_it_had_flagged_stay_flagged(old):
    path = old.out / "register.json"
    register = json.loads(path.read_text())
    register["members"][-1]["decided_on"] = "an earlier upload"
    path.write_text(json.dumps(register))
    printed = old.grade("class", "--config", "course.json", "--only", "1005", "--dry-run")
    assert "1005: The `review` row was made for an earlier upload" in printed
