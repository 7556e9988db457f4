"""What a document answers, judged from its text alone, to choose between several files."""

import re

from kgrade.intake.documents import Document
from kgrade.lesson.source import Lesson
from kgrade.lesson.template import template_cells

MAX_EXPLANATION = 5_000

_BLANK = re.compile(r"_{4,}|(=|return)[ \t]*\.\.\.|^[ \t]*\.\.\.[ \t]*$", re.MULTILINE)
_LONG_STRING = re.compile(r"('''|\"\"\").*?\1", re.DOTALL)  # such as our two modules' text
_EXPLANATION = re.compile(r"^[#*_ \t]{0,9}Explanation (\d{1,3})\b[.:*_ \t]*", re.MULTILINE | re.I)
_PLACEHOLDER = re.compile(r"[*_]?Write a few sentences here\.?[*_]?")


def definitions(document: Document, lesson: Lesson) -> dict[str, str]:
    """For each graded name, the text that last binds it, without comments or spaces."""
    names = "|".join(name for question in lesson.questions for name in question.names)
    binding = re.compile(rf"\b(?:def|as|import) +({names})\b|\b({names}) *(?::[^=]{{0,80}})?=(?!=)")
    found: dict[str, list[str]] = {}
    for cell in document.code:
        block: list[str] = []
        for line in _LONG_STRING.sub("''", cell.source).split("\n"):
            line = line.partition("#")[0]
            if line[:1].strip():
                block = []
            block.append(line)
            # An exported `%%time` cell is one line, with its newlines spelt out.
            for function, variable in binding.findall(line.replace("\\n", " ")):
                if function or not line[:1].isspace():
                    found[function or variable] = block
    texts = {id(block): "\n".join(block) for block in found.values()}
    return {name: texts[id(block)] for name, block in found.items()}


def answered(found: dict[str, str]) -> dict[str, str]:
    """Those of `found` that hold no blank, in a form that ignores layout."""
    return {name: "".join(text.split()) for name, text in found.items() if not _BLANK.search(text)}


def answer_count(answers: dict[str, str], lesson: Lesson) -> int:
    """A reading counts once, however many variables it has."""
    reading_of = {name: each.number for each in lesson.readings for name in each.variables}
    return len({reading_of.get(name, name) for name in answers})


def explanations(document: Document, lesson: Lesson) -> dict[int, str]:
    """The text after each "Explanation n", with any cells that the student added below it."""
    ours = {cell.source.strip() for cell in template_cells(lesson) if cell.kind == "markdown"}
    written: dict[int, list[str]] = {}
    current: list[str] | None = None
    for text in document.prose:
        before, *rest = _EXPLANATION.split(text or "")
        if text is None or text.strip() in ours or before.lstrip().startswith("#"):
            current = None
        if current is not None:
            current.append(before)
        for number, body in zip(rest[::2], rest[1::2], strict=True):
            current = written.setdefault(int(number), [])
            current.append(re.split(r"\n#", body)[0] if document.is_script else body)
    return {reading.number: _joined(written.get(reading.number, [])) for reading in lesson.readings}


def _joined(pieces: list[str]) -> str:
    pieces = [_PLACEHOLDER.sub("", piece).strip() for piece in pieces]
    text = "\n\n".join(filter(None, pieces))
    return text if len(text) <= MAX_EXPLANATION else text[:MAX_EXPLANATION] + "… (cut short here)"
