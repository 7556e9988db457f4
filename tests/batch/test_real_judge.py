"""The command with the real judge and the real sandbox."""

import os
import signal

import psutil
from grading_runs import files_in, has_ended, wait_until
from notebooks import filled


def test_workers_and_a_killed_and_resumed_process_reach_the_same_results(course):
    course.env = dict(os.environ)
    (course.root / "class").mkdir()
    slip = "def kmeans_cost(X, y, centers):\n    return ((X - centers[y]) ** 2).sum(1).mean()"
    (course.root / "class/ada.ipynb").write_bytes(filled())
    (course.root / "class/bo.ipynb").write_bytes(filled({"kmeans_cost": slip}))
    course.grade("class", "--jobs", "2")
    rows = course.rows()
    assert rows["ada"]["total"] == "100" and float(rows["bo"]["kmeans_cost"]) <= 6
    assert "bo,kmeans_cost," in (course.out / "mistakes.csv").read_text()

    run = course.start("class", "--jobs", "1", out="serial")
    wait_until((course.root / "serial/students/ada/record.json").exists)
    sandbox = psutil.Process(run.pid).children(recursive=True)
    run.send_signal(signal.SIGKILL)
    run.communicate()
    wait_until(lambda: all(map(has_ended, sandbox)))
    assert "2 in this run" not in course.grade("class", "--jobs", "1", out="serial")
    assert files_in(course.out) == files_in(course.root / "serial")
