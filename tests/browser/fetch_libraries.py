"""Fills a folder with the browser libraries for the tests: `python fetch_libraries.py FOLDER`.

It needs npm and pip. A second run does nothing until a pin changes.
"""

import hashlib
import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from kgrade.lesson.libraries import CODEMIRROR, PYODIDE

PACKAGES = {"pyodide": PYODIDE, "codemirror": CODEMIRROR, "axe-core": "4.14.1"}
NUMPY = "2.6.0"
PINS = json.dumps([PACKAGES, NUMPY])


def unpack_from_npm(name, version, folder):
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run(["npm", "pack", "--silent", f"{name}@{version}"], cwd=scratch, check=True)
        with tarfile.open(Path(scratch) / f"{name}-{version}.tgz") as archive:
            for member in archive.getmembers():
                if member.isfile() and ".." not in Path(member.name).parts:
                    target = folder / name / Path(member.name).relative_to("package")
                    target.parent.mkdir(parents=True, exist_ok=True)
                    target.write_bytes(archive.extractfile(member).read())


def add_numpy(pyodide):
    """npm's package has no wheels, so NumPy's own wheel takes the place of Pyodide's build."""
    platform = ["--platform", "pyemscripten_2026_0_wasm32", "--python-version", "3.14"]
    download = ["download", "--quiet", "--no-deps", "--only-binary", ":all:", "--dest", pyodide]
    subprocess.run(
        [sys.executable, "-m", "pip", *download, *platform, f"numpy=={NUMPY}"], check=True
    )
    (wheel,) = pyodide.glob("numpy-*.whl")
    lock_file = pyodide / "pyodide-lock.json"
    lock = json.loads(lock_file.read_bytes())
    digest = hashlib.sha256(wheel.read_bytes()).hexdigest()
    lock["packages"]["numpy"].update(file_name=wheel.name, version=NUMPY, sha256=digest)
    lock_file.write_text(json.dumps(lock))


def fetch(folder):
    stamp = folder / "pins.json"
    if stamp.exists() and stamp.read_text() == PINS:
        return
    for name, version in PACKAGES.items():
        shutil.rmtree(folder / name, ignore_errors=True)
        unpack_from_npm(name, version, folder)
    add_numpy(folder / "pyodide")
    stamp.write_text(PINS)


if __name__ == "__main__":
    fetch(Path(sys.argv[1]))
