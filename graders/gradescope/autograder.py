"""Grades the one upload in a Gradescope-shaped tree."""

import json
import os
import signal
from pathlib import Path
from typing import Any

import msgspec

from kgrade.gradescope.metadata import read_metadata
from kgrade.intake.uploads import read_upload, sources_at
from kgrade.reports.gradescope import gradescope_results
from kgrade.results.marks import final_marks
from kgrade.results.store import write_json
from kgrade.sandbox.confinement import Confinement
from kgrade.sandbox.inside import ONE_THREAD
from kgrade.settings import CONFIG_NAME, Settings

GRADESCOPE_TREE = Path("/autograder")
METADATA_NAME = "submission_metadata.json"
SECONDS_AFTER_DEADLINE = 20  # for writing what was found; then the standing fault report is left
_ADDED_BY_OTTER_GRADE = ("zips", "pdf", "debug")


def main(tree: Path) -> None:
    os.environ.update(ONE_THREAD)
    config = json.loads((tree / "source" / CONFIG_NAME).read_bytes())
    ours = {key: value for key, value in config.items() if key not in _ADDED_BY_OTTER_GRADE}
    settings = msgspec.convert(ours, Settings)
    signal.signal(signal.SIGALRM, lambda *_: os._exit(0))
    signal.alarm(int(settings.options.limits.deadline_seconds) + SECONDS_AFTER_DEADLINE)

    results = _grade(tree, settings)
    write_json(tree / "results" / "results.json", results)
    metadata = tree / METADATA_NAME
    if metadata.exists() and not metadata.stat().st_size:  # only `otter grade` leaves it empty
        from kgrade.gradescope.otter_results import write_pickle

        write_pickle(results, tree / "results" / "results.pkl")


def _grade(tree: Path, settings: Settings) -> dict[str, Any]:
    from kgrade.grading import grade_upload  # it loads NumPy, which must see ONE_THREAD

    private = [tree / name for name in ("source", "submission", "results", METADATA_NAME)]
    private = [path for path in private if path.exists()]
    for path in (*private, *([tree] if tree == GRADESCOPE_TREE else [])):
        path.chmod(path.stat().st_mode & 0o700)  # without Landlock, modes are all that guards them
    confinement = Confinement(private=tuple(map(str, private)))
    result = grade_upload(read_upload(sources_at(tree / "submission")), settings, confinement)
    student, due = read_metadata(tree / METADATA_NAME)
    return gradescope_results(result, final_marks(result, student, settings, due=due), settings)
