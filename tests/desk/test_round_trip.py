"""The TA's two commands, with the real judge and sandbox."""

import json
from pathlib import Path
from zipfile import ZipFile

import pytest
from click.testing import CliRunner
from lms_files import DOWNLOADS, GRADEBOOKS, JOSE, MARY, WEI_1, WEI_2, ZOE, id_in, marks_in
from notebooks import filled, zipped

from kgrade.cli import main
from kgrade.settings import PLUGIN

# Two questions are enough here, and keep the judge's share of the time small.
OFF = ["part_2", "readings", "silhouette_point", "mean_silhouette", "standardize"]
OPTIONS = {"off": [*OFF, "restarts_needed"], "points": {"kmeans_cost": 75, "success_rate": 25}}
WORK = {
    JOSE: filled(),
    MARY: filled({"success_rate": None}),
    WEI_1: filled({"kmeans_cost": None}),
    WEI_2: filled(),
    ZOE: b"%PDF-1.7",
}
PAGE_OF_JOSE = {
    "canvas": "núñezjosé_1001_51001_feedback.html",
    "moodle": "José Núñez_1001_assignsubmission_file_/feedback.html",
    "brightspace": "1001-77 - José Núñez - Oct 10, 2025 1022 AM/feedback.html",
    "blackboard": "jnunez/feedback.html",
    "gradescope": "00123/feedback.html",
}


@pytest.fixture(autouse=True)
def in_a_course(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    configure()


def configure(**options):
    Path("otter_config.json").write_text(json.dumps({"plugins": [{PLUGIN: OPTIONS | options}]}))


def kgrade(line, *more, code=0):
    run = CliRunner().invoke(main, [*line.split(), *more], catch_exceptions=False)
    assert run.exit_code == code, run.output
    return run.output


GRADE = "grade submissions.zip --out out --jobs 1"
EXPORT = "export out --gradebook grades.csv --column K-means --out upload.csv"


@pytest.mark.parametrize(
    ("lms", "book"), [*((lms, lms) for lms in GRADEBOOKS), ("gradescope", "canvas")]
)
def test_from_the_download_to_the_gradebook(lms, book):
    Path("submissions.zip").write_bytes(zipped(DOWNLOADS[lms](WORK)))
    Path("grades.csv").write_bytes(GRADEBOOKS[book]())
    kgrade(GRADE)
    told = ["--match=1003=00125", "--match=1004=00126"] if lms == "brightspace" else []
    output = kgrade(EXPORT, *told)

    marks = {JOSE: "20", MARY: "15", WEI_1: "5", WEI_2: "20"}
    assert marks_in(Path("upload.csv").read_bytes()) == marks
    assert "Adler" in output and "Absent" in output
    with ZipFile("upload-feedback.zip") as archive:
        assert len(archive.namelist()) == len(WORK)
        page = Path("out/students", id_in(lms, JOSE), "feedback.html")
        assert archive.read(PAGE_OF_JOSE[lms]) == page.read_bytes()


def test_decisions_reach_the_gradebook_and_the_student():
    Path("submissions.zip").write_bytes(zipped(DOWNLOADS["blackboard"](WORK)))
    Path("grades.csv").write_bytes(GRADEBOOKS["blackboard"]())
    configure(late={"due": "2025-10-09", "time_zone": "Europe/Paris", "extensions": {"wli2": 1}})
    kgrade(GRADE)
    Path("out/adjustments.csv").write_text(
        "student,question,points,comment\n"
        "m_oneil,success_rate,25,Shown in office hours\n42,late,0,Ill\nzadler,review,,\n"
    )
    assert "run `kgrade grade` again" in kgrade(EXPORT, code=1)
    kgrade(GRADE)
    kgrade(EXPORT)
    marks = {JOSE: "18", MARY: "18", WEI_1: "5", WEI_2: "20", ZOE: "0"}
    assert marks_in(Path("upload.csv").read_bytes()) == marks
    page = Path("out/students/m_oneil/feedback.html").read_text("utf-8")
    assert "Shown in office hours" in page and "1 day late: 10% off." in page
