"""Kills, Ctrl-C, a full disk, and two runs at once."""

import os
import random
import resource
import signal
import time

import psutil
import pytest
from grading_runs import files_in, has_ended, wait_until

from kgrade.errors import UserError
from kgrade.results.store import read_roster


def test_any_number_of_jobs_gives_the_same_bytes(course):
    course.hand_in(**{f"s{n}": "varied slow" for n in range(8)})
    course.env["OMP_NUM_THREADS"] = "8"
    course.grade("class", "--jobs", "1", out="one")
    assert len({pid for _, pid, _, _ in course.gradings()}) == 1
    course.grade("class", "--jobs", "3", out="three")
    assert len({pid for _, pid, _, _ in course.gradings()}) == 4
    assert {threads for *_, threads in course.gradings()} == {"1"}
    assert files_in(course.root / "one") == files_in(course.root / "three")


def test_a_run_killed_at_random_moments_ends_as_an_unbroken_one(course):
    students = 40
    course.hand_in(**{f"s{n}": "varied" for n in range(students)})
    course.grade(out="unbroken")
    course.log.write_text("")
    rng = random.Random(0)
    # Progress, not the clock, places each kill, so that every stage is hit on any machine.
    stages = [("UNFINISHED.txt", 1), ("students/*", 5)]
    for name in ("record.json", "feedback.html"):
        stages += [(f"students/*/{name}", n) for n in sorted(rng.sample(range(1, students), 4))]
    kills = 0
    for pattern, count in stages:
        run = course.start("class", "--jobs", str(rng.choice([1, 2])))
        wait_until(lambda p=pattern, n=count: len(list(course.out.glob(p))) >= n)
        time.sleep(rng.random() / 100)
        run.kill()
        run.communicate()
        kills += run.returncode == -signal.SIGKILL
    course.grade()
    assert kills >= 6
    assert files_in(course.out) == files_in(course.root / "unbroken")
    assert len(course.gradings()) <= students + 3 * kills  # only work in flight is done again


@pytest.mark.parametrize(
    ("stop", "jobs", "code"),
    [(signal.SIGKILL, 2, -9), (signal.SIGINT, 2, 130), (signal.SIGINT, 1, 130)],
)
def test_a_stopped_run_leaves_no_worker_and_cannot_be_exported(course, stop, jobs, code):
    course.hand_in(ada="")
    course.grade()
    course.hand_in(bo="hang-once", cy="hang-once")
    # A test runner in the background ignores Ctrl-C, and its children would inherit that.
    run = course.start(
        "class",
        "--jobs",
        str(jobs),
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    wait_until(lambda: len(course.gradings()) == 1 + jobs)
    workers = psutil.Process(run.pid).children()
    assert "Another `kgrade grade` is writing" in course.grade(code=1)
    os.kill(run.pid, stop)
    printed = "".join(run.communicate(timeout=30))
    assert run.returncode == code and "Traceback" not in printed
    wait_until(lambda: all(map(has_ended, workers)))
    with pytest.raises(UserError, match="has not finished"):
        read_roster(course.out)

    # Another path does not make the class look complete.
    assert "bo, cy: The grader failed: No result is stored" in course.grade("class/ada.py", code=1)
    course.hand_in(bo="", cy="")
    course.grade()
    assert [row.marks.total for row in read_roster(course.out).rows] == [100] * 3


def test_a_dying_worker_costs_one_retry_and_then_only_its_student(course):
    course.hand_in(ada="", bo="die-once", cy="die", dee="", eli="")
    assert "cy: The grader failed: The grading process died" in course.grade(
        "class", "--jobs", "2", code=1
    )
    assert course.totals() == {"ada": "100", "bo": "100", "cy": "", "dee": "100", "eli": "100"}
    assert course.graded() == ["ada", "bo", "bo", "cy", "cy", "dee", "eli"]


def test_a_result_that_cannot_be_stored_costs_only_its_student(course):
    course.hand_in(ada="surrogate", bo="nan", cy="")
    assert course.grade("class", "--jobs", "1", code=1).count("could not be stored") == 2
    assert course.totals() == {"ada": "", "bo": "", "cy": "100"}


@pytest.mark.parametrize("room", [2_000, 14_000])
def test_a_disk_that_refuses_a_write_is_reported_and_the_next_run_finishes(course, room):
    course.hand_in(ada="", bo="lloyd")
    course.grade(out="unbroken")
    printed = course.grade(
        code=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
    )
    assert "Could not write out/students/" in printed
    assert not list(course.out.rglob("*.kgrade-part"))
    course.grade()
    assert files_in(course.out) == files_in(course.root / "unbroken")


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_failed_probe_stops_the_run_before_any_grading(course, jobs):
    course.hand_in(ada="", bo="")
    course.env["NO_SANDBOX"] = "1"
    private = [(course.root / name).resolve() for name in ("class", "out")]
    assert "could read {} and {}".format(*private) in course.grade("class", "--jobs", jobs, code=1)
    assert course.graded() == []
    assert not (course.out / "grades.csv").exists()


def test_a_worker_never_imports_from_the_working_folder(course):
    course.hand_in(ada="", bo="")
    course.write("msgspec.py", "raise SystemExit('a student wrote this')")
    course.grade("class", "--jobs", "2")
    assert course.totals() == {"ada": "100", "bo": "100"}
