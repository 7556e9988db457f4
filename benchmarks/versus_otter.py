"""Stock Otter and kgrade on the same notebooks and cores: `python -m benchmarks.versus_otter`."""

import json
import os
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

import click

from benchmarks.made_up_class import write_class
from benchmarks.measure import measure
from kgrade.gradescope.bundle import autograder_zip
from kgrade.gradescope.rehearsal import lay_out
from kgrade.sandbox.inside import ONE_THREAD
from kgrade.settings import Settings

TRIVIAL_TEST = """from otter.test_files import test_case
OK_FORMAT = False
name = "trivial"

@test_case(points=1)
def test_defined(kmeans_cost):
    assert callable(kmeans_cost)
"""


def otter_run(work, notebook):
    with tempfile.TemporaryDirectory() as out:
        # Otter gets kgrade's one thread per process too, which is the faster setting for it.
        command = ("otter", "run", "-a", work / "autograder.zip", "-o", out, notebook)
        seconds = measure(*command, environment=ONE_THREAD).seconds
        assert json.loads(Path(out, "results.json").read_bytes())["tests"][-1]["score"] == 1
    return seconds


def kgrade_grade(work, path, jobs):
    with tempfile.TemporaryDirectory() as out:
        return measure("kgrade", "grade", path, "--out", out, "--jobs", jobs, cwd=work).seconds


def kgrade_zip(work, notebook):
    with tempfile.TemporaryDirectory() as folder:
        lay_out(Path(folder), work / "kgrade.zip", [notebook])
        return measure("python", Path(folder, "source", "run_otter.py")).seconds


@click.command()
@click.option("--students", default=200, show_default=True)
@click.option("--otter-students", type=int, help="Time Otter on only the first so many.")
@click.option("--jobs", default=os.cpu_count(), show_default=True)
@click.option("--seed", default=0, show_default=True, help="Which class to make up.")
def main(students, otter_students, jobs, seed):
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        write_class(work / "class", students, seed)
        notebooks = sorted((work / "class").iterdir())
        (work / "tests").mkdir()
        (work / "tests" / "trivial.py").write_text(TRIVIAL_TEST)
        measure("otter", "generate", cwd=work)
        (work / "kgrade.zip").write_bytes(autograder_zip(Settings()))

        print("One notebook from a cold start (median of the class's first 7)")
        otter = median(otter_run(work, notebook) for notebook in notebooks[:7])
        print(f"  otter run      {otter:7.2f} s")
        for door, seconds in (
            ("kgrade grade", median(kgrade_grade(work, each, jobs) for each in notebooks[:7])),
            ("kgrade's zip", median(kgrade_zip(work, each) for each in notebooks[:7])),
        ):
            print(f"  {door:<15}{seconds:7.2f} s  {otter / seconds:5.1f}x", flush=True)

        ours = kgrade_grade(work, work / "class", jobs)
        sample, began = notebooks[:otter_students], time.perf_counter()
        with ThreadPoolExecutor(jobs) as pool:
            list(pool.map(lambda notebook: otter_run(work, notebook), sample))
        theirs = time.perf_counter() - began
        ratio = (students / ours) / (len(sample) / theirs)
        print(f"A class, {jobs} at a time")
        print(f"  otter run      {theirs:7.1f} s for {len(sample)}")
        print(f"  kgrade grade   {ours:7.1f} s for {students}  {ratio:5.1f}x")


if __name__ == "__main__":
    main()
