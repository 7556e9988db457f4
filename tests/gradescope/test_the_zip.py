"""The real zip, through each door that it has."""

import json
import os
import pickle
import re
import subprocess
import sys
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import msgspec
import pytest
import yaml
from notebooks import filled, reference_cells

from kgrade.gradescope.bundle import autograder_zip
from kgrade.gradescope.rehearsal import lay_out, run_autograder
from kgrade.settings import PLUGIN, Settings

NO_LANDLOCK = [sys.executable, str(Path(__file__).parents[1] / "without_landlock.py")]
WRONG_COST = {"kmeans_cost": "def kmeans_cost(X, labels, centers): return 0"}
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="Gradescope runs the zip as root")


def configured(otter=None, **options):
    return msgspec.convert({**(otter or {}), "plugins": [{PLUGIN: options}]}, Settings)


@pytest.fixture
def tree_for(tmp_path):
    def tree_for(upload, settings=None):
        (tmp_path / "autograder.zip").write_bytes(autograder_zip(settings or Settings()))
        (tmp_path / "kmeans.ipynb").write_bytes(upload)
        lay_out(tmp_path / "tree", tmp_path / "autograder.zip", [tmp_path / "kmeans.ipynb"])
        return tmp_path / "tree"

    return tree_for


def without_landlock(tree):
    subprocess.run([*NO_LANDLOCK, sys.executable, tree / "source" / "run_otter.py"], check=True)
    return json.loads((tree / "results" / "results.json").read_bytes())


def text(results, visibility):
    return "\n".join(t["output"] for t in results["tests"] if t["visibility"] == visibility)


def assert_our_fault(results):
    assert "score" not in results
    assert "fault" in results["output"]
    assert all(test["max_score"] == 0 for test in results["tests"])


def test_the_zip_is_reproducible_and_pinned():
    data = autograder_zip(Settings())
    assert data == autograder_zip(Settings())
    with ZipFile(BytesIO(data)) as archive:
        assert {"setup.sh", "run_autograder", "otter_config.json"} <= set(archive.namelist())
        assert {entry.date_time[0] for entry in archive.infolist()} == {1980}
        pins = yaml.safe_load(archive.read("environment.yml"))["dependencies"][-1]["pip"]
    assert "otter-grader==7.0.0" in pins
    assert all(re.match(r"[\w.-]+==\d", pin) and "kgrade" not in pin for pin in pins)


def test_every_door_gives_the_same_results(tree_for, tmp_path):
    marker = tmp_path / "marker"
    marks_where_it_runs = f"open({str(marker)!r}, 'w')"
    from_zip = run_autograder(tree_for(filled(WRONG_COST, after=[marks_where_it_runs])))
    assert from_zip["score"] == 88
    commands = Path(sys.executable).parent
    environment = os.environ | {"PATH": f"{commands}{os.pathsep}{os.environ['PATH']}"}
    for command in (
        "otter run -a autograder.zip kmeans.ipynb",
        "kgrade grade kmeans.ipynb --out o",
    ):
        subprocess.run(command.split(), cwd=tmp_path, env=environment, check=True)
    for path in ("results.json", "o/students/kmeans/results.json"):
        assert json.loads((tmp_path / path).read_bytes()) == from_zip
    assert not marker.exists()


def test_otter_run_loads_nothing_that_was_uploaded(tree_for, tmp_path):
    tree_for(b"")
    marker = tmp_path / "marker"
    with ZipFile(tmp_path / "upload.zip", "w") as upload:
        upload.writestr("kmeans.ipynb", filled())
        upload.writestr(".OTTER_LOG", f"cbuiltins\nopen\n(V{marker}\nVw\ntR.")
        for name in ("otter.py", "numpy.py", "__init__.py", "kgrade_autograder/kgrade/grading.py"):
            upload.writestr(name, f"open({str(marker)!r}, 'w')")
    otter = Path(sys.executable).with_name("otter")
    subprocess.run([otter, "run", "upload.zip"], cwd=tmp_path, check=True)
    assert json.loads((tmp_path / "results.json").read_bytes())["score"] == 100
    assert not marker.exists()


def test_the_tree_that_otter_grade_makes_gets_its_pickle(tree_for):
    tree = tree_for(filled(WRONG_COST))
    (tree / "submission_metadata.json").write_text("")
    config = tree / "source" / "otter_config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | dict(zips=False, pdf=False)))
    run_autograder(tree)
    pickled = (tree / "results" / "results.pkl").read_bytes()
    assert b"kgrade." not in pickled
    results = pickle.loads(pickled)
    assert (results.total, results.possible, results.get_score("lloyd")) == (88, 100, 9)


def test_what_shows_early_is_the_same_for_right_and_subtly_wrong_work(tree_for):
    wrong = {
        "kmeans_cost": "def kmeans_cost(X, labels, centers):\n"
        "    if X.shape[1] > 3: raise ValueError(X)\n"
        "    return ((X - centers[labels]) ** 2).sum()",
        "reading_1": "reading_1_elbow = 7",
    }
    tree = tree_for(filled())
    right = run_autograder(tree)
    (tree / "submission" / "kmeans.ipynb").write_bytes(filled(wrong))
    subtle = run_autograder(tree)
    assert subtle["score"] < 99
    assert (text(subtle, "visible"), subtle["output"]) == (text(right, "visible"), right["output"])


def test_settings_reach_the_zip(tree_for):
    settings = configured(
        {"points_possible": 10}, off=["part_2"], points={"kmeans_cost": 45}, show_at_once=True
    )
    results = run_autograder(tree_for(filled(WRONG_COST), settings))
    assert results["score"] == 5.5  # 55 of the 100 points that are left
    assert {test["visibility"] for test in results["tests"]} == {"visible"}
    assert "lloyd" not in [test["name"] for test in results["tests"]]


@pytest.mark.parametrize(("own_due_date", "score"), [("", 80), ("2027-03-04T00:00:00-08:00", 100)])
def test_lateness_comes_from_the_metadata(tree_for, own_due_date, score):
    tree = tree_for(filled(), configured(late={"percent_per_day": 10}))
    metadata = {
        "created_at": "2027-03-02T14:22:32.365935-08:00",
        "assignment": {"due_date": "2027-03-01T12:00:00.000000-08:00", "total_points": "100.0"},
        "users": [{"email": "a@example.edu", "id": 1, "assignment": {"due_date": own_due_date}}],
        "unknown": [],
    }
    (tree / "submission_metadata.json").write_text(json.dumps(metadata))
    assert run_autograder(tree)["score"] == score


def test_a_crash_of_ours_leaves_a_fault_report(tree_for):
    tree = tree_for(filled())
    (tree / "source/files/kgrade_autograder/kgrade/grading.py").write_text("raise SystemExit(1)")
    assert_our_fault(run_autograder(tree))


def test_the_deadline_leaves_a_fault_report(tree_for):
    names = [name for name in reference_cells() if "reading" not in name]
    hanging = {name: f"def {name}(*_):\n    while True: pass" for name in names}
    results = run_autograder(tree_for(filled(hanging), configured(limits={"deadline_seconds": 2})))
    assert_our_fault(results)
    assert "deadline" in text(results, "hidden")


@needs_root
def test_without_landlock_the_drop_of_privileges_guards_the_tree(tree_for, tmp_path):
    targets = ["source/otter_config.json", "submission_metadata.json", "results/results.json"]
    tries = [f"open({str(tmp_path / 'tree' / target)!r})" for target in targets]
    tries += ["import socket; socket.socket()", "import os; os.kill(os.getppid(), 0)"]
    tries += ["os.rename(os.getcwd(), os.getcwd() + '-kept')"]
    late_import = "def kmeans_cost(X, labels, centers):\n    import colorsys, numpy.fft\n"
    answer = {"kmeans_cost": late_import + "    return ((X - centers[labels]) ** 2).sum()"}
    results = without_landlock(tree_for(filled(answer, after=tries)))
    assert results["score"] == 100
    assert text(results, "visible").count("PermissionError") == len(tries)


@pytest.mark.skipif(sys.platform != "linux", reason="it needs seccomp to take Landlock away")
def test_a_failed_probe_is_reported_as_our_fault(tree_for):
    tree = tree_for(filled())
    (tree / "source/files/kgrade_autograder/kgrade/sandbox/inside/syscalls.py").unlink()
    results = without_landlock(tree)
    assert_our_fault(results)
    assert "use the network" in text(results, "hidden")
