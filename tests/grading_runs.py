"""Runs the real `kgrade grade` on a class whose judge is a stand-in."""

import csv
import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import chdir
from pathlib import Path

import psutil
from click.testing import CliRunner

import kgrade.assignment
import kgrade.solutions
from kgrade.cli import main
from kgrade.settings import PLUGIN

TESTS = Path(__file__).parent


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)


def has_ended(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def install_copy(folder):
    """The package, laid out as its wheel is."""
    for package in (kgrade, kgrade.assignment, kgrade.solutions):
        target = folder.joinpath(*package.__name__.split("."))
        shutil.copytree(package.__path__[0], target, dirs_exist_ok=True)


def files_in(folder):
    paths = filter(Path.is_file, folder.rglob("*"))
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths}


class Course:
    def __init__(self, root):
        self.root, self.out, self.log = root, root / "out", root / "judge.log"
        self.log.touch()
        path = os.pathsep.join(map(str, [TESTS / "batch" / "stand_in_judge", TESTS]))
        self.env = os.environ | {"PYTHONPATH": path, "JUDGE_LOG": str(self.log)}

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
        return path

    def hand_in(self, folder="class", **uploads):
        for student, words in uploads.items():
            self.write(f"{folder}/{student}.py", f"{student} {words}")

    def configure(self, otter=(), **options):
        self.write("otter_config.json", json.dumps(dict(otter, plugins=[{PLUGIN: options}])))

    def start(self, *arguments, out="out", **popen):
        command = [sys.executable, "-P", "-m", "kgrade", "grade", "--out", out, *arguments]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(command, cwd=self.root, env=self.env, text=True, **pipes, **popen)

    def grade(self, *arguments, code=0, **options):
        """All that the command printed."""
        process = self.start(*(arguments or ["class"]), **options)
        printed = "".join(process.communicate(timeout=120))
        assert process.returncode == code, printed
        assert "Traceback" not in printed, printed
        return printed

    def fail(self, *questions):
        """Change the stand-in's tests, so that every upload fails these and is due a regrade."""
        self.write("failing.txt", " ".join(questions))
        for record in self.out.glob("students/*/record.json"):
            stored = json.loads(record.read_text())
            stored["fingerprint"]["tests"] = "earlier"
            record.write_text(json.dumps(stored))

    def decide(self, *rows, name="out/adjustments.csv"):
        return self.write(name, "\n".join(["student,question,points,comment", *rows]))

    def export(self, *arguments, code=0, lines=()):
        """What the command printed, and the marks out of 100 that it gave each username."""
        header = "Username\tK-means [Total Pts: 100 Score] |1"
        self.write("book.txt", "\n".join(lines or [header, *self.rows()]))
        (self.root / "up.txt").unlink(missing_ok=True)
        line = "export out --gradebook book.txt --column K-means --out up.txt"
        with chdir(self.root):
            run = CliRunner().invoke(main, [*line.split(), *arguments], catch_exceptions=False)
        assert run.exit_code == code, run.output
        written = [] if code else (self.root / "up.txt").read_text().splitlines()[1:]
        return run.output, dict(line.rsplit("\t", 1) for line in written)

    def statuses(self):
        return {student: row["status"] for student, row in self.rows().items()}

    def gradings(self):
        """The stand-in's log: the upload's first word, the process, its parent, and its threads."""
        return [line.split() for line in self.log.read_text().splitlines()]

    def graded(self):
        return sorted(grading[0] for grading in self.gradings())

    def rows(self):
        with (self.out / "grades.csv").open(encoding="utf-8", newline="") as file:
            return {row["student"]: row for row in csv.DictReader(file)}

    def totals(self):
        return {student: row["total"] for student, row in self.rows().items()}
