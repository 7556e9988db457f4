"""Digests that tell whether a stored result still stands."""

import hashlib
from importlib.metadata import version
from pathlib import Path

import msgspec
from msgspec.structs import replace

import kgrade
import kgrade.assignment
import kgrade.solutions
from kgrade.settings import Settings

# What runs only before an upload is read or after it is judged. All else counts, new files too:
# a needless regrade costs time, and a missed one costs a wrong mark.
BYSTANDERS = (
    "batch/",
    "cli.py",
    "commands/",
    "gradebook/",
    "gradescope/",
    "intake/downloads.py",
    "intake/lms/",
    "reports/",
    "results/adjustments.py",
    "results/late.py",
    "results/marks.py",
    "results/roster.py",
    "results/store.py",
    "validation/",
)
SUFFIXES = (".py", ".md", ".txt", ".json")
LIBRARIES = ("hypothesis", "numpy", "scikit-learn", "scipy")


def _digest(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value, order="sorted")).hexdigest()


def code_digest() -> str:
    """Covers the tests, answers, lesson and engine. A checkout and its wheel have the same one."""
    sources = {}
    packages = {"": kgrade, "assignment/": kgrade.assignment, "solutions/": kgrade.solutions}
    for prefix, package in packages.items():
        root = Path(package.__path__[0])
        for path in root.rglob("*"):
            name = prefix + path.relative_to(root).as_posix()
            is_editors = "/." in f"/{name}"
            if path.suffix in SUFFIXES and not is_editors and not name.startswith(BYSTANDERS):
                sources[name] = path.read_bytes()
    return _digest([sources, [version(library) for library in LIBRARIES]])


def settings_digest(settings: Settings, confined: bool) -> str:
    """Leaves out the settings that only change how a result is added up or shown."""
    judging = replace(settings.options, explanation_points=0, show_at_once=False, late=None)
    return _digest([judging, settings.seed, confined])
