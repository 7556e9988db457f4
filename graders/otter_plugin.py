"""Makes `otter run` use the zip's own grader, and keeps the upload out of Otter's kernel."""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import nbformat
from otter.plugins import AbstractOtterPlugin

from kgrade.gradescope.otter_results import fill


class Plugin(AbstractOtterPlugin):  # type: ignore[misc]
    def before_grading(self, config: Any) -> None:
        """Grades the upload, then leaves Otter an empty notebook in an empty folder."""
        tree = Path(config.autograder_dir).resolve()
        submission = tree / "submission"
        _remove(submission / "tests")  # this and the next two are Otter's additions
        _remove(submission / "kgrade_autograder")
        if not (submission / "__init__.py").stat().st_size:
            _remove(submission / "__init__.py")
        subprocess.run([sys.executable, tree / "source" / "run_otter.py"], cwd=tree, check=False)
        self._results = json.loads((tree / "results" / "results.json").read_bytes())
        # Otter would unpickle an uploaded .OTTER_LOG, and its kernel imports from this folder.
        for path in submission.iterdir():
            _remove(path)
        (submission / "tests").mkdir()
        nbformat.write(_empty_notebook(), self.submission_path)  # type: ignore[no-untyped-call]

    def before_execution(self, submission: Any) -> Any:
        Path(self.submission_path).unlink()
        return _empty_notebook()

    def after_grading(self, results: Any) -> None:
        fill(results, self._results)


def _empty_notebook() -> Any:
    return nbformat.v4.new_notebook()  # type: ignore[no-untyped-call]


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
