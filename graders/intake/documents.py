"""Notebooks and scripts as cells. A file is known by its content, whatever its name or metadata."""

import json
import re
from dataclasses import dataclass
from typing import Any

from kgrade.sandbox.inside.messages import Cell, Place

MAX_CODE_CHARACTERS = 1_000_000  # a filled-in notebook has about 40,000
MAX_CELLS = 5_000
MAX_JSON_CONTAINERS = 1_000_000  # each costs far more memory than its two bytes
MAX_JSON_VALUES = 5_000_000

_SCRIPT_CELL = re.compile(r"# ?(%%( .*)?|In ?\[[\d *]*\]:?|COMMAND -+)\s*")
_PASSED_CHECK = re.compile(r"^\N{CHECK MARK} (\w{1,80}) ", re.MULTILINE)
_NOTEBOOK_START = re.compile(r'(?=\{\s*"(cells|metadata|nbformat|worksheets)"\s*:)')
_COLAB_COMMENTED_OUT = "# Commented out IPython magic"


class Unreadable(Exception):
    """The message says what the file is, as in "a PDF"."""

    def __init__(self, what: str, may_be_the_work: bool = False) -> None:
        super().__init__(what)
        self.may_be_the_work = may_be_the_work


@dataclass(frozen=True)
class Document:
    name: str
    code: list[Cell]
    prose: list[str | None]  # the text cells in order, with None for each code cell
    is_script: bool = False
    passed_checks: frozenset[str] = frozenset()  # according to its saved output
    has_text_around: bool = False  # the notebook was found within other text


def read_document(name: str, data: bytes) -> Document:
    lower = name.lower()
    named_as_code = ".ipynb" in lower or lower.endswith((".py", ".py.txt"))
    encoding = json.detect_encoding(data)
    start = data[:1000].decode(encoding, "ignore").lstrip().lower()
    if not start and len(data) < 1000:
        raise Unreadable("an empty file", named_as_code)
    if start.startswith("%pdf"):
        raise Unreadable("a PDF")
    if start.startswith("<"):
        raise Unreadable("a web page (an HTML export)")
    has_cells = b'"cell_type"' in data
    if (start.startswith("{") and (named_as_code or has_cells)) or (
        has_cells and named_as_code and not lower.endswith(".py")
    ):
        document = _notebook(name, data, encoding)
    elif "\0" not in start and (named_as_code or lower.endswith(".txt")):
        if len(data) > MAX_CODE_CHARACTERS:
            raise Unreadable(f"text of more than {MAX_CODE_CHARACTERS:,} characters", named_as_code)
        document = _script(name, _tidy(data.decode(encoding, "replace")))
    else:
        raise Unreadable("neither a notebook nor a Python script", named_as_code)
    size = sum(len(cell.source) for cell in document.code)
    if size > MAX_CODE_CHARACTERS or len(document.prose) > MAX_CELLS:
        limits = f"{MAX_CELLS:,} cells or {MAX_CODE_CHARACTERS:,} characters of code"
        raise Unreadable(f"a notebook with more than {limits}", True)
    return document


def _notebook(name: str, data: bytes, encoding: str) -> Document:
    if data.count(b"[") + data.count(b"{") > MAX_JSON_CONTAINERS or (
        data.count(b",") > MAX_JSON_VALUES
    ):
        raise Unreadable("a notebook with millions of stored values: clear its outputs", True)
    # nbformat's reader is no use here: it rejects files that Jupyter opens, and keeps the outputs.
    code: list[Cell] = []
    prose: list[str | None] = []
    passed: set[str] = set()
    text = data.decode(encoding, "replace")
    found = re.match(r"\s*(?=\{)", text) or _NOTEBOOK_START.search(text)
    start = found.end() if found else 0
    try:
        root, end = json.JSONDecoder(object_hook=_slim, strict=False).raw_decode(text, start)
        sheets = root.get("worksheets") or [root]  # format 3 has worksheets
        cells = [cell for sheet in sheets for cell in sheet["cells"]]
        for number, cell in enumerate(cells[: MAX_CELLS + 1], 1):
            source = _tidy("".join(cell.get("source") or cell.get("input") or ""))
            if cell.get("cell_type", "code") == "code" and not source.startswith("%md"):
                # Databricks names each cell's language.
                code.append(Cell(Place(number, 1), re.sub(r"^%python\b", "", source)))
                passed.update(*cell.get("outputs", ()))
                prose.append(None)
            else:
                prose.append(source.removeprefix("%md"))
    except (ValueError, RecursionError, TypeError, KeyError, AttributeError) as error:
        raise Unreadable("a notebook that is damaged or cut short", True) from error
    around = text[:start].strip() or text[end:].strip()
    return Document(name, code, prose, False, frozenset(passed), bool(around))


def _slim(node: dict[str, Any]) -> dict[str, Any]:
    """Of all that a notebook stores besides its text, only the checks that passed are kept."""
    node.pop("attachments", None)
    outputs = node.pop("outputs", None)
    if isinstance(outputs, list):
        texts = (output.get("text") for output in outputs if isinstance(output, dict))
        pieces = (text if isinstance(text, list) else [text] for text in texts)
        node["outputs"] = [_PASSED_CHECK.findall("".join(map(str, each))) for each in pieces]
    return node


def _tidy(text: str) -> str:
    text = text.replace("\r\n", "\n").replace("\r", "\n").removeprefix("\ufeff")
    return text.encode(errors="replace").decode()


def _script(name: str, text: str) -> Document:
    """Split at the cell markers that Jupyter, VS Code and Databricks write, if there are any."""
    lines = _restore_colab_cells(text.split("\n"))
    starts = sorted({0, *(n for n, line in enumerate(lines) if _SCRIPT_CELL.fullmatch(line))})
    if len(starts) > MAX_CELLS:
        raise Unreadable(f"a script with more than {MAX_CELLS:,} cells", True)
    code, prose = [], []
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        source = "\n".join(lines[start:end])
        code.append(Cell(Place(0, start + 1), source))
        # Text cells are exported as comments, or by Colab as strings.
        for string, comments in re.findall(r'(?m)^"""((?s:.*?))"""|((?:^#.*\n?)+)', source):
            prose += [string or re.sub(r"(?m)^#( MAGIC)? ?", "", comments), None]
    return Document(name, code, prose[:MAX_CELLS], is_script=True)


def _restore_colab_cells(lines: list[str]) -> list[str]:
    """Colab's export comments out the whole of a cell that starts with `%%time`."""
    restoring = False
    for number, line in enumerate(lines):
        if number and lines[number - 1].startswith(_COLAB_COMMENTED_OUT):
            restoring = line.startswith(("# %%time", "# %%capture"))
        elif restoring and line.startswith("#"):
            lines[number] = line[2:]
        else:
            restoring = False
    return lines
