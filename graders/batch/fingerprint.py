"""Digests that tell whether a stored result still stands."""

import hashlib
import re
import sys
from importlib.metadata import version
from pathlib import Path
from types import ModuleType

import msgspec
from msgspec.structs import replace

import kgrade
import kgrade.assignment
import kgrade.reports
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
    "intake/ids.py",
    "intake/lms/",
    "intake/tables.py",
    "intake/workbooks.py",
    "reports/",
    "results/adjustments.py",
    "results/decisions.py",
    "results/exports.py",
    "results/late.py",
    "results/marks.py",
    "results/names.py",
    "results/roster.py",
    "results/store.py",
    "validation/",
)
SUFFIXES = (".py", ".md", ".txt", ".json")
# Every notebook runs on these. Any other counts only for the uploads that import it.
LIBRARIES = (
    *("hypothesis", "ipython", "libcst", "matplotlib"),
    *("numpy", "pandas", "scikit-learn", "scipy"),
)


def digest(value: object) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(value)).hexdigest()


def code_digest() -> str:
    """Covers the tests, answers, lesson and engine. A checkout and its wheel have the same one."""
    sources = _files(kgrade) | _files(kgrade.assignment) | _files(kgrade.solutions)
    deciding = {
        name: path.read_bytes()
        for name, path in sorted(sources.items())
        if path.suffix in SUFFIXES and not name.removeprefix("kgrade/").startswith(BYSTANDERS)
    }
    return digest([deciding, sys.version_info[:2], [version(library) for library in LIBRARIES]])


def reports_digest() -> str:
    """Covers the code and templates that turn a result into a page."""
    return digest(
        {name: path.read_bytes() for name, path in sorted(_files(kgrade.reports).items())}
    )


def _files(package: ModuleType) -> dict[str, Path]:
    """By their paths in the wheel, without what Python and editors leave beside them."""
    root, prefix = Path(package.__path__[0]), package.__name__.replace(".", "/")
    paths = {f"{prefix}/{path.relative_to(root).as_posix()}": path for path in root.rglob("*.*")}
    return {name: path for name, path in paths.items() if not re.search(r"/\.|__pycache__", name)}


def settings_digest(settings: Settings, confined: bool) -> str:
    return digest_as_written(_in_one_spelling(settings), confined)


def _in_one_spelling(settings: Settings) -> Settings:
    """A default of 3 comes back from a file as 3.0."""
    return msgspec.json.decode(msgspec.json.encode(settings.spelt_out), type=Settings)


def digest_as_written(settings: Settings, confined: bool) -> str:
    """Leaves out the settings that only change how a result is added up or shown."""
    judging = replace(settings.options, explanation_points=0, show_at_once=False, late=None)
    return digest([msgspec.json.encode(judging, order="sorted"), settings.seed, confined])


def all_settings_digest(settings: Settings) -> str:
    return digest(msgspec.json.encode(_in_one_spelling(settings), order="sorted"))
