"""The notebook that students fill in."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct

from kgrade.lesson.source import Block, Lesson, assignment_text

NOTEBOOK_NAME = "kmeans.ipynb"
MODULES = ("kmeans_tools.py", "kmeans_checks.py")
PLACEHOLDER = "*Write a few sentences here.*"
SETUP_ID = "setup"
SETUP_TITLE = "# @title Setup: run this cell once. There is no need to read or change it."
# The first is how Colab folds a cell, the second how Jupyter does.
FOLDED = {"cellView": "form", "jupyter": {"source_hidden": True}}


class TemplateCell(Struct, frozen=True):
    """`question` is a question's id or `reading_<n>` in a cell that takes an answer."""

    id: str
    kind: Literal["code", "markdown"]
    source: str
    question: str = ""


def template_cells(lesson: Lesson) -> list[TemplateCell]:
    return [cell for block in lesson.blocks for cell in _cells(block)]


def template_notebook(lesson: Lesson) -> dict[str, Any]:
    """The notebook's JSON, in nbformat 4.5."""
    return {
        "cells": [_cell_json(cell) for cell in template_cells(lesson)],
        "metadata": {
            "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
            "language_info": {"name": "python"},
        },
        "nbformat": 4,
        "nbformat_minor": 5,
    }


def write_template(lesson: Lesson, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    notebook = json.dumps(template_notebook(lesson), indent=1, sort_keys=True, ensure_ascii=False)
    (folder / NOTEBOOK_NAME).write_bytes(f"{notebook}\n".encode())
    for name in MODULES:
        (folder / name).write_bytes(assignment_text(name).encode())


def folded_hints(block: Block) -> str:
    """Markdown with one fold for each numbered hint."""
    hints = re.split(r"^\d+\. ", block.text, flags=re.MULTILINE)[1:]
    return "\n\n".join(
        f"<details>\n<summary>Hint for blank {number}</summary>\n\n"
        f"{' '.join(hint.split())}\n\n</details>"
        for number, hint in enumerate(hints, start=1)
    )


def explanation_label(block: Block) -> str:
    return f"**Explanation {block.section.removeprefix('reading_')}.**"


def _cells(block: Block) -> Iterator[TemplateCell]:
    match block.kind:
        case "prose":
            yield TemplateCell(block.id, "markdown", block.text)
        case "hints":
            yield TemplateCell(block.id, "markdown", folded_hints(block))
        case "imports":
            yield TemplateCell(SETUP_ID, "code", _setup_source())
            yield TemplateCell(block.id, "code", block.text)
        case "demo":
            yield TemplateCell(block.id, "code", block.text)
        case "answer":
            yield TemplateCell(block.id, "code", block.text, block.section)
            yield TemplateCell(f"{block.section}-check", "code", f'check("{block.section}")')
        case "explain":
            prompt = f"**In your own words.** {block.text} (Double-click the next cell to write.)"
            yield TemplateCell(f"{block.section}-prompt", "markdown", prompt)
            yield TemplateCell(block.id, "markdown", f"{explanation_label(block)} {PLACEHOLDER}")


def _setup_source() -> str:
    """A cell that carries both modules, so that the notebook works when it is uploaded alone."""
    modules = "".join(f"    (\"{name}\", r'''{assignment_text(name)}'''),\n" for name in MODULES)
    return (
        f"{SETUP_TITLE}\n"
        f"for _module_name, _module_text in [\n{modules}]:\n"
        "    try:\n"
        '        with open(_module_name, "x", encoding="utf-8") as _module_file:\n'
        "            _module_file.write(_module_text)\n"
        "    except FileExistsError:\n"
        "        pass"
    )


def _cell_json(cell: TemplateCell) -> dict[str, Any]:
    unrun: dict[str, Any] = {"execution_count": None, "outputs": []} if cell.kind == "code" else {}
    return {
        "cell_type": cell.kind,
        "id": cell.id,
        "metadata": FOLDED if cell.id == SETUP_ID else {},
        "source": cell.source.splitlines(keepends=True),
        **unrun,
    }
