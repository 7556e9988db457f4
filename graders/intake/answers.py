"""What a document answers, judged from its text alone, to choose between several files."""

import re

from kgrade.intake.documents import Document
from kgrade.lesson.source import Lesson
from kgrade.lesson.template import template_cells

MAX_EXPLANATION = 5_000

_LONG_STRING = re.compile(r"""(\'\'\'|\"\"\").*?\1""", re.DOTALL)  # such as our two modules' text
_SHORT_STRING = re.compile(r"""(['"]).{0,200}?\1""")
_BLANK = re.compile(r"_{4,}|(=|return)\s*\.\.\.")
_EMPTY_BODY = re.compile(
    r":(''|pass|\.\.\.|return(None)?|raiseNotImplementedError(\(.{0,80}\))?){1,4}$"
)
_IMPORT = re.compile(r"\bfrom +([\w.]{1,99}) +import +(\([^()]{0,999}\)|.{0,999})")
_RUN = re.compile(r"""(?:%run|_magic\(['"]run['"],) +(?:-\w+ +){0,9}['"]?([^\s'"]{1,999})""")
_EXPLANATION = re.compile(r"^[#*_ \t]{0,9}Explanation (\d{1,3})\b[.:*_ \t]*", re.MULTILINE | re.I)
_PLACEHOLDER = re.compile(r"[*_]?Write a few sentences here\.?[*_]?")


def _code_of(document: Document) -> str:
    """Without comments or long strings. The text is never parsed here, outside the sandbox."""
    code = "\n".join(_LONG_STRING.sub("''", cell.source) for cell in document.code)
    return re.sub("#.*", "", code)


def definitions(document: Document, lesson: Lesson) -> dict[str, str]:
    """For each graded name, the text that last binds it, without spaces; "" if that is a blank."""
    names = "|".join(name for question in lesson.questions for name in question.names)
    binding = re.compile(rf"\b(?:def|as|import) +({names})\b|\b({names}) *(?::[^=]{{0,80}})?=(?!=)")
    found: dict[str, str] = {}
    for block in re.split(r"\n(?=[^\s)\]}])", _code_of(document)):
        # An exported `%%time` cell is one line, with its newlines spelt out.
        bound = [
            function or variable
            for line in block.replace("\\n", "\n").split("\n")
            for function, variable in binding.findall(line)
            if function or not line[:1].isspace()
        ]
        if bound:
            text = "".join(block.split())
            unanswered = _BLANK.search(_SHORT_STRING.sub("", block)) or _EMPTY_BODY.search(
                text[-200:]
            )
            found |= dict.fromkeys(bound, "" if unanswered else text)
    return found


def borrowings(document: Document) -> list[tuple[str, set[str] | None]]:
    """Each file that the document takes names from, and which: None stands for all."""
    code = _code_of(document)
    imports = [
        (module.replace(".", "/") + ".py", None if "*" in names else set(re.findall(r"\w+", names)))
        for module, names in _IMPORT.findall(code)
    ]
    return [*imports, *((path, None) for path in _RUN.findall(code))]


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
