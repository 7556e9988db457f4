"""Runs a real autograder zip as Gradescope would, in a scratch folder."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from kgrade.errors import GraderFault, UserError
from kgrade.gradescope.autograder import METADATA_NAME


def lay_out(tree: Path, autograder: Path, uploads: Sequence[Path]) -> None:
    """Gradescope's tree, for a submission made just now and on time."""
    try:
        with ZipFile(autograder) as archive:
            archive.extractall(tree / "source")
        shutil.copyfile(tree / "source" / "run_autograder", tree / "run_autograder")
    except (BadZipFile, FileNotFoundError) as error:
        raise UserError(f"{autograder} is not a zip made by `kgrade build`.") from error
    (tree / "results").mkdir()
    (tree / "submission").mkdir()
    for upload in uploads:
        if upload.is_dir():
            shutil.copytree(upload, tree / "submission", symlinks=True, dirs_exist_ok=True)
        else:
            shutil.copyfile(upload, tree / "submission" / upload.name)
    now = datetime.now(UTC).isoformat()
    metadata = {"created_at": now, "assignment": {"due_date": now}, "users": []}
    (tree / METADATA_NAME).write_text(json.dumps(metadata))


def run_autograder(tree: Path) -> dict[str, Any]:
    """Its `results.json`. This Python stands in for the environment that `setup.sh` builds."""
    with tempfile.TemporaryDirectory() as commands:
        for name, script in (("mamba", ""), ("python", f'exec "{sys.executable}" "$@"')):
            Path(commands, name).write_text(f"#!/bin/sh\n{script}\n")
            Path(commands, name).chmod(0o700)
        environment = os.environ | {"PATH": commands + os.pathsep + os.environ["PATH"]}
        subprocess.run(["bash", tree / "run_autograder"], cwd=tree, env=environment, check=False)
    try:
        results: dict[str, Any] = json.loads((tree / "results" / "results.json").read_bytes())
    except (OSError, ValueError) as error:
        raise GraderFault("the zip wrote no valid results.json") from error
    return results


def rehearse(autograder: Path, uploads: Sequence[Path]) -> dict[str, Any]:
    with tempfile.TemporaryDirectory(prefix="kgrade-") as tree:
        lay_out(Path(tree), autograder, uploads)
        return run_autograder(Path(tree))
