"""A cell's text as Python statements, after IPython has turned its own syntax into calls."""

import ast
import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from IPython.core.inputtransformer2 import TransformerManager

from .newer_python import in_this_python

UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)

_STARTS_A_STATEMENT = re.compile(r"(?!(?:else|elif|except|finally)\b)[^\s#)\]}]")
_transformer = TransformerManager()  # type: ignore[no-untyped-call]


class Unparsed(NamedTuple):
    text: str
    error: BaseException
    first_line: int


def parse_cell(source: str, in_script: bool) -> list[ast.stmt | Unparsed]:
    try:
        return [*parse(source)]
    except UNPARSABLE as error:
        return list(_parse_piecewise(source)) if in_script else [Unparsed(source, error, 1)]


def parse(source: str) -> list[ast.stmt]:
    """With the line numbers of `source`. Raises SyntaxError."""
    try:
        return ast.parse(source).body
    except SyntaxError:
        skipped, rest = without_preamble(source)
        return ast.parse(in_this_python("\n" * skipped + _transformer.transform_cell(rest))).body


def without_preamble(source: str) -> tuple[int, str]:
    """How many lines open the cell with no code, and the rest.

    Colab allows comments above a cell magic. IPython drops leading blank lines, so its line
    numbers count from the first line of the rest.
    """
    lines = source.split("\n")
    count = len(list(takewhile(lambda line: line.strip()[:1] in ("", "#"), lines)))
    return count, "\n".join(lines[count:])


def _parse_piecewise(source: str) -> Iterator[ast.stmt | Unparsed]:
    """A script has no cells to contain a syntax error, so it loses just the statement."""
    lines = source.split("\n")
    starts = [
        number
        for number, line in enumerate(lines)
        if number == 0 or (_STARTS_A_STATEMENT.match(line) and lines[number - 1][:1] != "@")
    ]
    ends = [*starts[1:], len(lines)]
    done = 0
    for position, start in enumerate(starts):
        if start >= done:
            parsed, done = _next_statement(lines, start, ends[position : position + 200])
            yield from parsed


def _next_statement(
    lines: list[str], start: int, ends: list[int]
) -> tuple[Sequence[ast.stmt | Unparsed], int]:
    """The statement that begins at `start`, and the one of `ends` at which it stops."""
    errors = []
    for end in ends:
        try:
            return parse("\n" * start + "\n".join(lines[start:end])), end
        except UNPARSABLE as error:
            if "unicode error" in str(error):  # a whole string, such as a text cell with LaTeX
                return [Unparsed("", error, start + 1)], end
            errors.append(error)
            # Only an open string or bracket can be mended by the lines that follow.
            if not re.search("never closed|unterminated triple", str(error)):
                break
    return [Unparsed("\n".join(lines[start : ends[0]]), errors[0], start + 1)], ends[0]
