"""The live page: the lesson as a static site that runs Python in the browser."""

import base64
import inspect
import json
import re
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin

from kgrade.assignment.kmeans_checks import FORMS
from kgrade.errors import GraderFault
from kgrade.lesson import template
from kgrade.lesson.libraries import library_urls
from kgrade.lesson.previews import run_boxes
from kgrade.lesson.source import READINGS, Block, Lesson, assignment_text
from kgrade.solutions import readings, reference

RUNNER_MODULES = ("box_runner.py", "box_backend.py")
OWN_OUTPUT = "Output of the original code."
SAMPLE_OUTPUT = "Sample output from right answers. Run the box to see yours."


def write_site(
    lesson: Lesson, folder: Path, *, solutions: bool = False, libraries: str | None = None
) -> None:
    """`libraries` is the URL of a hosted folder to use in place of the CDN."""
    (folder / "plots").mkdir(parents=True, exist_ok=True)
    for asset in files("kgrade.assignment").joinpath("live").iterdir():
        if asset.name.endswith((".js", ".css")):
            (folder / asset.name).write_bytes(asset.read_bytes())
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters.update(
        markdown=_markdown,
        folded_hints=template.folded_hints,
        explanation_label=template.explanation_label,
    )
    page = environment.from_string(assignment_text("live/page.html")).render(
        title=lesson.blocks[0].text.splitlines()[0].lstrip("# "),
        blocks=lesson.blocks,
        tasks=_tasks(lesson),
        fields={b.section: _fields(b) for b in lesson.blocks if _is_reading(b, "answer")},
        placeholder=template.PLACEHOLDER,
        previews=_write_previews(lesson, folder),
        solutions=_solutions(lesson) if solutions else {},
        data=_data(lesson, libraries),
    )
    (folder / "index.html").write_bytes(page.encode())


def _markdown(text: str) -> Markup:
    def typeset(latex: str, options: dict[str, Any]) -> str:
        return convert(latex, display="block" if options["display_mode"] else "inline")

    parser = MarkdownIt("commonmark").enable("table").use(dollarmath_plugin, renderer=typeset)
    # A wide formula scrolls, and the keyboard must be able to reach it.
    return Markup(parser.render(text).replace('"math block"', '"math block" tabindex="0"'))


def _is_reading(block: Block, kind: str) -> bool:
    return block.kind == kind and block.section.startswith("reading_")


def _tasks(lesson: Lesson) -> list[dict[str, str]]:
    """What the progress bar counts, in the page's order."""
    titles = {question.id: question.title for question in lesson.questions}
    titles |= {f"reading_{r.number}": f"Reading {r.number}: {r.title}" for r in lesson.readings}
    explanations = {block.section: block.id for block in lesson.blocks if block.kind == "explain"}
    return [
        {
            "id": b.section,
            "title": titles[b.section],
            "explanation": explanations.get(b.section, ""),
        }
        for b in lesson.blocks
        if b.kind == "answer"
    ]


def _fields(block: Block) -> list[dict[str, Any]]:
    """A reading's variables. The words to choose from leave the label, as a menu shows them."""
    return [
        {
            "name": name,
            "label": label.partition(': "')[0],
            "words": FORMS[name] if isinstance(FORMS[name], tuple) else (),
        }
        for name, label in re.findall(r"^(\w+) = \.\.\. +# (.*)", block.text, re.MULTILINE)
    ]


def _data(lesson: Lesson, libraries: str | None) -> dict[str, Any]:
    """What the scripts need. Python is inlined, as some hosts refuse to serve a .py file."""
    modules = {name: assignment_text(name) for name in template.MODULES}
    modules |= {name: assignment_text(f"live/{name}") for name in RUNNER_MODULES}
    return {
        "notebook": template.template_notebook(lesson),
        "fileName": template.NOTEBOOK_NAME,
        "setup": {"id": template.SETUP_ID, "title": template.SETUP_TITLE},
        "slots": [_slot(block) for block in lesson.blocks if block.kind not in ("prose", "hints")],
        "modules": modules,
        "urls": library_urls(libraries),
    }


def _slot(block: Block) -> dict[str, str]:
    """A cell that can be edited, and a pattern that finds it in a notebook without ids."""
    if block.kind == "explain":
        pattern = "^" + re.escape(template.explanation_label(block))
        return {"id": block.id, "kind": "markdown", "pattern": pattern}
    name = block.section
    patterns = {
        "answer": rf"^(def {name}\b|{name}(_\w+)? *=)",
        "imports": r"^from kmeans_tools import",
    }
    return {"id": block.id, "kind": "code", "pattern": patterns.get(block.kind, "")}


def _write_previews(lesson: Lesson, folder: Path) -> dict[str, dict[str, Any]]:
    """Each demonstration's output. One that belongs to a reading never sees a right answer."""
    functions = [question.id for question in lesson.questions if question.id != READINGS]
    imports = next(block.text for block in lesson.blocks if block.kind == "imports")
    skeletons = [b.text for b in lesson.blocks if b.kind == "answer" and b.section in functions]
    worked = [inspect.getsource(getattr(reference, name)) for name in functions]
    demos = [block for block in lesson.blocks if block.kind == "demo"]
    requests = []
    for demo in demos:
        sources = [demo.text, imports, *(skeletons if _is_reading(demo, "demo") else worked)]
        boxes = [{"label": f"box {n}", "source": source} for n, source in enumerate(sources)]
        requests.append(json.dumps({"boxes": boxes, "index": 0, "imports": 1}))

    previews = {}
    for demo, output in zip(demos, run_boxes(tuple(requests)), strict=True):
        pieces = [{**p, "file": f"plots/{demo.id}-{n}.png"} for n, p in enumerate(output)]
        for piece in pieces:
            if piece["kind"] == "error":
                raise GraderFault(f"the lesson's {demo.id} fails: {piece['text']}")
            if piece["kind"] == "plot":
                (folder / piece["file"]).write_bytes(base64.b64decode(piece["png"]))
        uses_answers = set(re.findall(r"\w+", demo.text)) & set(functions)
        is_sample = uses_answers and not _is_reading(demo, "demo")
        previews[demo.id] = {"note": SAMPLE_OUTPUT if is_sample else OWN_OUTPUT, "pieces": pieces}
    return previews


def _solutions(lesson: Lesson) -> dict[str, str]:
    """The text of each fold, by the id of the block that it follows."""
    folds = {
        f"{question.id}-answer": inspect.getsource(getattr(reference, question.id))
        for question in lesson.questions
        if question.id != READINGS
    }
    for reading in lesson.readings:
        lines = [f"{name} = {json.dumps(readings.ANSWERS[name])}" for name in reading.variables]
        folds[f"reading_{reading.number}-answer"] = "\n".join(lines)
        folds[f"reading_{reading.number}-explain"] = readings.EXPLANATIONS[reading.number]
    return folds
