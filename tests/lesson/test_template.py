"""The notebook, as students get it and as a real Jupyter kernel runs it."""

import csv
import json
import subprocess
import sys
from pathlib import Path

import nbclient
import nbformat
import pytest
from lesson_support import FILLINGS, filled_skeleton, secrets_in
from notebooks import blank, filled

from kgrade.lesson.source import load_lesson
from kgrade.lesson.template import MODULES, SETUP_ID, template_cells, write_template
from kgrade.sandbox.inside import ONE_THREAD

COMMITTED = Path(__file__).parents[2] / "student_template"


@pytest.fixture
def run_alone(tmp_path, monkeypatch):
    """Runs a notebook in an empty folder, as Colab does. An error or a warning fails the test."""
    for name, value in ONE_THREAD.items():
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("MPLBACKEND", raising=False)

    def run(data):
        notebook = nbformat.reads(data.decode(), as_version=4)
        nbclient.execute(notebook, cwd=str(tmp_path), timeout=300)
        outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
        assert [output.text for output in outputs if output.get("name") == "stderr"] == []
        return notebook

    return run


def printed(notebook, kind):
    cells = [cell for cell in notebook.cells if f"-{kind}" in cell.id]
    return {cell.id: "".join(output.get("text", "") for output in cell.outputs) for cell in cells}


def test_the_committed_template_is_what_the_lesson_generates(tmp_path):
    write_template(load_lesson(), tmp_path)
    committed = {path.name: path.read_bytes() for path in COMMITTED.iterdir() if path.is_file()}
    generated = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    assert committed == generated, "run `make template`"


def test_the_template_is_a_valid_notebook_with_no_answer():
    nbformat.validate(json.loads((COMMITTED / "kmeans.ipynb").read_bytes()))
    assert secrets_in(COMMITTED) == []


def test_the_search_for_answers_finds_them(tmp_path):
    (tmp_path / "kmeans.ipynb").write_bytes(filled())
    assert {"reading_1_elbow = 4", "reading_4_evidence = no"} < set(secrets_in(tmp_path))
    assert "X[rng.choice(len(X), size=k, replace=False)]" in secrets_in(tmp_path)


def test_the_setup_cell_writes_only_the_modules_that_are_missing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    kept, written = MODULES
    Path(kept).write_text("mine")
    exec(next(cell.source for cell in template_cells(load_lesson()) if cell.id == SETUP_ID), {})
    assert Path(kept).read_text() == "mine"
    assert Path(written).read_text() == (COMMITTED / written).read_text()


def test_the_modules_import_only_numpy():
    code = "import sys, kmeans_tools, kmeans_checks; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-B", "-c", code], cwd=COMMITTED, text=True)
    assert not {"sklearn", "matplotlib", "scipy", "kgrade"} & set(loaded.split())


def test_the_untouched_template_runs_to_its_end(run_alone):
    notebook = run_alone(blank())
    assert ["a blank is left" in text for text in printed(notebook, "check").values()] == [
        True
    ] * 20
    assert "waiting for your random_partition" in printed(notebook, "demo")["reading_8-demo"]


def test_the_filled_notebook_runs_clean_and_earns_100(run_alone, tmp_path):
    notebook = run_alone(filled())
    assert [text[0] for text in printed(notebook, "check").values()] == ["✓"] * 20
    assert not any("waiting" in text for text in printed(notebook, "demo").values())

    folder, out = tmp_path / "class", tmp_path / "out"
    folder.mkdir()
    nbformat.write(notebook, folder / "reference.ipynb")
    (folder / "hints.ipynb").write_bytes(filled({name: filled_skeleton(name) for name in FILLINGS}))
    (folder / "untouched.ipynb").write_bytes(blank())
    subprocess.run([sys.executable, "-m", "kgrade", "grade", folder, "--out", out], check=True)
    rows = csv.DictReader((out / "grades.csv").read_text("utf-8-sig").splitlines())
    totals = {row["student"]: float(row["total"]) for row in rows}
    assert totals == {"reference": 100, "hints": 100, "untouched": 0}
