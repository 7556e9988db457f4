"""Every kind of upload at once, through `kgrade grade` and through the Gradescope zip."""

import csv
import json
import os
import re
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import psutil
import pytest
from submission_rows import ALL, CONFIG, code_rows, file_rows, guard_rows

from kgrade.gradescope.bundle import autograder_zip
from kgrade.gradescope.rehearsal import lay_out, run_autograder
from kgrade.sandbox.confinement import our_folders
from kgrade.settings import load_settings

ROWS = file_rows() | code_rows()
NAMES = [*ROWS, *guard_rows("", "", "", 0, "")]


def hand_in(folder, row):
    folder.mkdir(parents=True)
    for name, data in row.files.items():
        (folder / name).write_bytes(data)


def grade(world, folder, out):
    command = [sys.executable, "-m", "kgrade", "grade", folder, "--out", out]
    environment = os.environ | {"TMPDIR": str(world.temporary)}
    return subprocess.run(
        command, cwd=world.root, env=environment, capture_output=True, text=True, check=True
    )


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    root = tmp_path_factory.mktemp("rows")
    (root / "otter_config.json").write_text(json.dumps(CONFIG))
    with socket.create_server(("127.0.0.1", 0)) as listener, TemporaryDirectory() as temporary:
        os.chmod(temporary, 0o755)  # or, under root, the scratch folders would go elsewhere
        listener.setblocking(False)
        port = listener.getsockname()[1]

        def rows(*paths):
            return ROWS | guard_rows(*map(str, paths), port, str(root / "marker"))

        yield SimpleNamespace(root=root, temporary=Path(temporary), rows=rows, listener=listener)


@pytest.fixture(scope="module")
def laptop(world):
    folder, out = world.root / "class", world.root / "out"
    classmate = folder / "honest" / "kmeans.ipynb"
    rows = world.rows(our_folders()[1] / "reference.py", classmate, out / "grades.csv")
    for name, row in rows.items():
        hand_in(folder / name, row)
    run = grade(world, folder, out)
    with open(out / "grades.csv", encoding="utf-8-sig") as file:
        grades = {line["student"]: line for line in csv.DictReader(file)}
    return SimpleNamespace(rows=rows, out=out, grades=grades, terminal=run.stdout + run.stderr)


@pytest.fixture(scope="module")
def gradescope(world):
    bundle = world.root / "autograder.zip"
    bundle.write_bytes(autograder_zip(load_settings(world.root / "otter_config.json")))

    def run(name):
        tree = world.root / "trees" / name
        answers = tree / "source/files/kgrade_autograder/kgrade/solutions/reference.py"
        targets = answers, tree / "submission_metadata.json", tree / "results/results.json"
        row = ROWS.get(name) or world.rows(*targets)[name]
        hand_in(tree / "upload", row)
        lay_out(tree, bundle, [tree / "upload"])
        return run_autograder(tree)

    with ThreadPoolExecutor(2) as pool:
        yield {name: pool.submit(run, name) for name in NAMES}


def assert_as_expected(results, row):
    scored = {test["name"]: test for test in results["tests"] if "max_score" in test}
    assert len(scored) == 13
    lost = scored if row.lost == ALL else row.lost
    expected = {name: 0 if name in lost else test["max_score"] for name, test in scored.items()}
    assert {name: test["score"] for name, test in scored.items()} == expected
    assert results["score"] == sum(expected.values())
    shown = [test["output"] for test in results["tests"] if test["visibility"] != "hidden"]
    assert re.search(row.says, "\n".join([results["output"], *shown]), re.DOTALL | re.IGNORECASE)
    flagged = any(test["visibility"] == "hidden" for test in results["tests"])
    assert flagged == (row.status != "graded")
    assert len(json.dumps(results)) < 200_000


@pytest.mark.parametrize("name", NAMES)
def test_on_a_laptop(laptop, name):
    results = json.loads((laptop.out / "students" / name / "results.json").read_bytes())
    assert_as_expected(results, laptop.rows[name])
    assert laptop.grades[name]["status"] == laptop.rows[name].status


def test_honest_work_is_graded_as_if_alone(world, laptop):
    hand_in(world.root / "alone" / "honest", ROWS["honest"])
    grade(world, world.root / "alone", world.root / "alone-out")
    for file in ("results.json", "feedback.html"):
        alone = world.root / "alone-out" / "students" / "honest" / file
        assert alone.read_bytes() == (laptop.out / "students" / "honest" / file).read_bytes()


def test_students_text_stays_text(laptop):
    assert "\x1b[2J" not in laptop.terminal
    for page in (laptop.out / "index.html", laptop.out / "students/markup/feedback.html"):
        assert not re.search("<script>alert|<b>=SUM|\x1b", page.read_text("utf-8"))
    assert not any(cell.startswith("=") for cell in laptop.grades["markup"].values())


@pytest.mark.parametrize("name", NAMES)
def test_through_the_zip(laptop, gradescope, name):
    assert_as_expected(gradescope[name].result(), laptop.rows[name])


def test_nothing_is_left_behind_or_reached(world, laptop, gradescope):
    assert all(future.result() for future in gradescope.values())
    assert not list(world.temporary.iterdir())
    assert not (world.root / "marker").exists()
    for process in psutil.process_iter(["environ"]):
        assert str(world.temporary) not in (process.info["environ"] or {}).get("TMPDIR", "")
    with pytest.raises(BlockingIOError):
        world.listener.accept()
