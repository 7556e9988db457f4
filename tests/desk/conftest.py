from pathlib import Path

import pytest
from click.testing import CliRunner
from notebooks import zipped

from kgrade.cli import main
from kgrade.results import store
from kgrade.results.roster import Roster


@pytest.fixture
def export(tmp_path, monkeypatch):
    """Run the command on these rows and this gradebook. Gives all that it printed."""
    monkeypatch.chdir(tmp_path)

    def export(rows, gradebook, *options, code=0):
        for each in rows:
            page = store.student_folder(Path("out"), each.folder) / "feedback.html"
            page.parent.mkdir(parents=True, exist_ok=True)
            page.write_text(each.student.id, "utf-8")
        store.write_json(Path("out", store.ROSTER), Roster(store.FORMAT, rows))
        Path("in.csv").write_bytes(gradebook)
        usual = ["--gradebook", "in.csv", "--column", "K-means", "--out", "up.csv"]
        run = CliRunner().invoke(main, ["export", "out", *usual, *options], catch_exceptions=False)
        assert run.exit_code == code, run.output
        assert Path("in.csv").read_bytes() == gradebook
        assert Path("up.csv").exists() or code
        return run.output

    return export


@pytest.fixture
def lay_out(tmp_path):
    """Write `files`, or empty files of these names, as a folder or a zip."""

    def lay_out(files, name="class"):
        files = files if isinstance(files, dict) else {file: file.encode() for file in files}
        if name.endswith(".zip"):
            (tmp_path / name).write_bytes(zipped(files))
        else:
            for file, data in files.items():
                (tmp_path / name / file).parent.mkdir(parents=True, exist_ok=True)
                (tmp_path / name / file).write_bytes(data)
        return tmp_path / name

    return lay_out
