"""Filled-in notebooks, for the tests, the example class and the benchmarks."""

import inspect
import json
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from kgrade.lesson.source import load_lesson
from kgrade.lesson.template import PLACEHOLDER, template_cells, template_notebook
from kgrade.solutions import reference
from kgrade.solutions.readings import ANSWERS, EXPLANATIONS


def reference_cells():
    """The right answer for each answer cell, by question id or `reading_<n>`."""
    lesson = load_lesson()
    cells = {q.id: inspect.getsource(getattr(reference, q.id)) for q in lesson.questions[:-1]}
    for reading in lesson.readings:
        lines = (f"{name} = {ANSWERS[name]!r}" for name in reading.variables)
        cells[f"reading_{reading.number}"] = "\n".join(lines)
    return cells


def code_cell(source):
    return dict(cell_type="code", execution_count=None, metadata={}, outputs=[], source=source)


def filled_json(overrides=None, before=(), after=(), explanations=EXPLANATIONS):
    """An override of None leaves that cell as it is in the template."""
    lesson = load_lesson()
    answers = reference_cells() | (overrides or {})
    notebook = template_notebook(lesson)
    for cell, template in zip(notebook["cells"], template_cells(lesson), strict=True):
        if answers.get(template.question) is not None:
            cell["source"] = answers[template.question].splitlines(keepends=True)
        for number, text in explanations.items():
            if template.id == f"reading_{number}-explain":
                cell["source"] = [template.source.replace(PLACEHOLDER, text)]
    added = [code_cell(source) | {"id": f"added-{n}"} for n, source in enumerate([*before, *after])]
    notebook["cells"] = [*added[: len(before)], *notebook["cells"], *added[len(before) :]]
    return notebook


def as_bytes(notebook):
    return (json.dumps(notebook, indent=1, ensure_ascii=False) + "\n").encode()


def filled(overrides=None, before=(), after=(), explanations=EXPLANATIONS):
    """The template with the reference answers, as the bytes of an .ipynb file."""
    return as_bytes(filled_json(overrides, before, after, explanations))


def blank():
    return as_bytes(template_notebook(load_lesson()))


def zipped(files):
    buffer = BytesIO()
    with ZipFile(buffer, "w", ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()
