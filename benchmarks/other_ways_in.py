"""Times every other command, small and large: `python -m benchmarks.other_ways_in`."""

import csv
import tempfile
import time
from pathlib import Path

import click

from benchmarks.made_up_class import write_class
from benchmarks.measure import measure
from benchmarks.worst_notebooks import with_stored_plots
from kgrade.assignment.kmeans_checks import run_check
from tests.notebooks import reference_cells


def show(what, usage):
    memory = f"{usage.peak_mb:7.0f} MB" if usage.peak_mb else ""
    print(f"{what:<52}{usage.seconds:8.2f} s{memory}", flush=True)


def time_public_checks():
    names, cells = {}, reference_cells()
    exec("\n".join(["import math, numpy as np", *cells.values()]), names)
    began = time.perf_counter()
    assert all(run_check(name, names)[0] for name in cells)
    print(f"{'all the public checks':<52}{time.perf_counter() - began:8.2f} s")


def time_class(work, size):
    folder, out = work / f"class-{size}", work / f"out-{size}"
    write_class(folder, size, seed=1)
    grade = ("kgrade", "grade", folder, "--out", out)
    show(f"{size} students", measure(*grade, cwd=work, memory=True))
    show("  a rerun with nothing changed", measure(*grade, cwd=work))
    (out / "index.html").unlink()
    (out / "adjustments.csv").write_text("student,question,points,comment\ns0001,lloyd,1,Seen\n")
    show("  a rerun with an adjustment and a new class report", measure(*grade, cwd=work))
    with open(work / "gradebook.csv", "w", newline="") as file:
        rows = [[f"s{student:04}", ""] for student in range(size)]
        csv.writer(file).writerows([["Username", "K-means [Total Pts: 100 Score] |1"], *rows])
    export = ("kgrade", "export", out, "--gradebook", "gradebook.csv", "--column", "K-means")
    show("  export", measure(*export, "--out", f"upload-{size}.csv", cwd=work))
    (out / "adjustments.csv").write_text("student,question,points,comment\n*,lloyd,9,Unclear\n")
    show("  a dry run of a mark for the whole class", measure(*grade, "--dry-run", cwd=work))


@click.command()
@click.option("--students", multiple=True, default=[300, 3000], show_default=True)
def main(students):
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        show("kgrade --help", measure("kgrade", "--help"))
        show("kgrade doctor", measure("kgrade", "doctor"))
        show("kgrade build", measure("kgrade", "build", "--out", "dist", cwd=work))
        show("kgrade validate", measure("kgrade", "validate", cwd=work))
        time_public_checks()
        for megabytes in (5, 50):
            (work / "plots.ipynb").write_bytes(with_stored_plots(megabytes))
            grade = ("kgrade", "grade", "plots.ipynb", "--out", f"out-plots-{megabytes}")
            show(f"one notebook of {megabytes} MB", measure(*grade, cwd=work))
        write_class(work / "loops", students[0], seed=1, loops_every=20)
        usage = measure("kgrade", "grade", "loops", "--out", "out-loops", cwd=work)
        show(f"{students[0]} students, of whom one in 20 loops forever", usage)
        for size in students:
            time_class(work, size)


if __name__ == "__main__":
    main()
