"""Builds `autograder.zip` with Otter's generator, and puts our entry point in it."""

import shutil
import tempfile
from contextlib import chdir
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import msgspec
from msgspec.structs import replace
from otter.generate import main as otter_generate

from kgrade.lesson.source import load_lesson
from kgrade.reports.gradescope import gradescope_results
from kgrade.results.marks import final_marks
from kgrade.results.roster import Student
from kgrade.results.ungraded import fault
from kgrade.sandbox.confinement import our_folders
from kgrade.settings import CONFIG_NAME, PLUGIN, Settings

CODE_FOLDER = "kgrade_autograder"
_HERE = Path(__file__).parent
_SHIPPED = {".py", ".md", ".txt", ".html", ".css", ".js", ".json"}  # as in pyproject.toml
_PLACEHOLDER_TEST = '''"""Otter's generator needs a test file. The real ones are under files/."""

OK_FORMAT = False
name = "kgrade"
'''
_OTTERS_LAST_LINE = b"python /autograder/source/run_otter.py"
# Gradescope runs a copy that lies beside source/. Finding the tree from there allows a rehearsal.
_OUR_LAST_LINES = b"""here=$(dirname "$0")
[ -d "$here/source" ] && here=$here/source
exec python "$here/run_otter.py\""""


def autograder_zip(settings: Settings) -> bytes:
    """The same code and settings give the same bytes."""
    settings = replace(settings, plugins=[{PLUGIN: settings.options}])
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        _stage(settings)
        otter_generate(
            config=CONFIG_NAME,
            requirements=str(_HERE / "pins.txt"),
            overwrite_requirements=True,
            files=[CODE_FOLDER],
        )
        with ZipFile("autograder.zip") as generated:
            entries = {name: generated.read(name) for name in generated.namelist()}
    entries["run_otter.py"] = (_HERE / "run_otter.py").read_bytes()
    entries["run_autograder"] = entries["run_autograder"].replace(
        _OTTERS_LAST_LINE, _OUR_LAST_LINES
    )
    return _reproducible_zip(entries)


def _stage(settings: Settings) -> None:
    Path(CONFIG_NAME).write_bytes(msgspec.json.encode(settings))
    Path("tests").mkdir()
    Path("tests", "kgrade.py").write_text(_PLACEHOLDER_TEST)
    for folder, package in zip(our_folders(), ("", "solutions", "assignment"), strict=True):
        for file in folder.rglob("*"):
            if file.suffix in _SHIPPED and ".ipynb_checkpoints" not in file.parts:
                copy = Path(CODE_FOLDER, "kgrade", package, file.relative_to(folder))
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, copy)
    result = fault("it ended before it had a result; see its output", load_lesson(settings.options))
    report = gradescope_results(result, final_marks(result, Student(""), settings), settings)
    Path(CODE_FOLDER, "fault.json").write_bytes(msgspec.json.encode(report))


def _reproducible_zip(entries: dict[str, bytes]) -> bytes:
    buffer = BytesIO()
    with ZipFile(buffer, "w") as archive:
        for name, data in sorted(entries.items()):
            entry = ZipInfo(name)  # dated 1980
            entry.create_system = 3  # Unix, so that the mode counts
            entry.external_attr = (0o100755 if data.startswith(b"#!") else 0o100644) << 16
            archive.writestr(entry, data, ZIP_DEFLATED)
    return buffer.getvalue()
