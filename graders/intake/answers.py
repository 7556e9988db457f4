"""What a document answers, judged from its text alone, to choose between several files."""

import re
from collections.abc import Iterable

from kgrade.intake.documents import Document
from kgrade.lesson.source import Lesson
from kgrade.lesson.template import template_cells

MAX_EXPLANATION = 5_000
MAX_IMPORTS = 200

_LONG_STRING = re.compile(r"""(\'\'\'|\"\"\").*?\1""", re.DOTALL)  # such as our two modules' text
_SHORT_STRING = re.compile(r"""(['"]).{0,200}?\1""")
_BLANK = re.compile(r"_{4,}|(=|return)\s*\.\.\.")
_EMPTY_BODY = re.compile(
    r":(''|pass|\.\.\.|return(None)?|raiseNotImplementedError(\(.{0,80}\))?){1,4}$"
)
_IMPORT = re.compile(r"\bfrom +([\w.]{1,99}) +import +(\([^()]{0,999}\)|.{0,999})")
_MODULES = re.compile(
    r"""\bfrom +(\w+)[\w.]{0,99} +import\b|\bimport +([\w., ]{1,999})"""
    r"""|(?:__import__|import_module|load_ext)[ ('"]{1,3}(\w+)"""
)
_IN_ANY_TITLE = {"homework", "problem", "assignment", "exercise", "exercises", "week", "sheet"}
_DEFINITION = re.compile(r"(?:def|class) +(\w+)")
_RUN = re.compile(r"""(?:%run|_magic\(['"]run['"],) +(?:-\w+ +){0,9}['"]?([^\s'"]{1,999})""")
_EXPLANATION = re.compile(r"^[#*_ \t]{0,9}Explanation (\d{1,3})\b[.:*_ \t]*", re.MULTILINE | re.I)
_PLACEHOLDER = re.compile(r"[*_]?Write a few sentences here\.?[*_]?")


def _code_of(document: Document) -> str:
    """Without comments or long strings. The text is never parsed here, outside the sandbox."""
    code = "\n".join(_LONG_STRING.sub("''", cell.source) for cell in document.code)
    return re.sub("#.*", "", code)


def _blocks_of(document: Document) -> list[str]:
    """The top-level statements, found by indentation."""
    return re.split(r"\n(?=[^\s)\]}])", _code_of(document))


def definitions(document: Document, lesson: Lesson) -> dict[str, str]:
    """For each graded name, the text that last binds it, without spaces; "" if that is a blank."""
    names = "|".join(name for question in lesson.questions for name in question.names)
    binding = re.compile(rf"\b(?:def|as|import) +({names})\b|\b({names}) *(?::[^=]{{0,80}})?=(?!=)")
    found: dict[str, str] = {}
    for block in _blocks_of(document):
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


def imported_modules(documents: Iterable[Document]) -> list[str]:
    code = "\n".join(map(_code_of, documents))
    lists = ("".join(parts) for parts in _MODULES.findall(code))
    names = {name for each in lists for name in re.findall(r"(?:^|,)\s*(\w+)", each)}
    return sorted(names)[:MAX_IMPORTS]


def signs_of_other_work(document: Document, lesson: Lesson) -> int:
    """How much of it is about something else: functions that no answer uses, and its title.

    Nothing is, in a notebook that was begun from ours or that holds more than a few answers.
    """
    ours = {cell.source.strip() for cell in template_cells(lesson)}
    texts = [*filter(None, document.prose), *(cell.source for cell in document.code)]
    answers = definitions(document, lesson)
    if 4 * answer_count(answers, lesson) > len(lesson.questions) or any(
        text.strip() in ours for text in texts
    ):
        return 0
    blocks = _blocks_of(document)
    own = {found[1]: block for block in blocks if (found := _DEFINITION.match(block))}
    decorators = [block for block in blocks if block.startswith("@")]
    used = {word for text in decorators for word in re.findall(r"\w+", text)} | answers.keys()
    used |= {name for name, text in own.items() if any(f"def {n}(" in text for n in answers)}
    while more := {w for name in used & own.keys() for w in re.findall(r"\w+", own.pop(name))}:
        used |= more
    return len(own) + 2 * _is_titled_otherwise(document, lesson, set(answers))


def _is_titled_otherwise(document: Document, lesson: Lesson, answered: set[str]) -> bool:
    """Whether its title names a subject, while nothing in it names ours."""

    def words(text: str) -> set[str]:
        return set(re.findall(r"[a-z]{4,}", text.lower().replace("-", "").replace("_", " ")))

    prose = [text.strip() for text in document.prose if text and not document.is_script]
    title = next((text.partition("\n")[0] for text in prose if text.startswith("#")), "")
    subject = words(re.split(" [-–—] | by ", title)[0]) - _IN_ANY_TITLE
    ours = words(" ".join(q.title for q in lesson.questions if q.id not in answered))
    headline = words(lesson.blocks[0].text.partition("\n")[0].partition(":")[0])
    return bool(subject) and not (
        words(title) & ours or words(" ".join([*prose, *answered])) & headline
    )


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
