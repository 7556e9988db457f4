"""A program's cells as a list of compiled top-level statements."""

import __future__

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from hashlib import sha1
from types import CodeType
from typing import Literal

from . import magics
from .effects import Effects, effects_of
from .messages import Cell, Place, Program, file_to_run

BLANK = re.compile(r"_{4,}")  # IPython gives a meaning to one, two and three

Kind = Literal[
    "definition",  # makes a function that holds no state, and runs nothing
    "constant",  # binds names to arithmetic on literals and other names
    "import",
    "star",  # `from x import *`
    "other",
]

_UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
_BOUND_IN_TEXT = re.compile(r"^[ \t]*(?:(?:def|class)[ \t]+(\w+)|(\w+)[ \t]*=)", re.MULTILINE)
_STARTS_A_STATEMENT = re.compile(r"(?!(?:else|elif|except|finally)\b)[^\s#)\]}]")
_ARITHMETIC = (
    *(ast.Constant, ast.Name, ast.Tuple, ast.BinOp, ast.UnaryOp, ast.Attribute),
    *(ast.operator, ast.unaryop, ast.expr_context),
)


@dataclass(frozen=True)
class Statement:
    line: int  # within its cell, as `blank` is
    effects: Effects
    kind: Kind = "other"
    code: CodeType | None = None  # None where the text is not Python, with the `error`
    error: str = ""
    blank: int | None = None
    calls: str = ""  # the function's name, if the statement is just a call
    runs: str = ""  # the file that `%run` names


def statements_of(program: Program) -> list[tuple[Place, Statement]]:
    """Each statement with the start of its cell, in the order in which Jupyter would run them."""
    lazy = any("__future__ import annotations" in cell.source for cell in program.cells)

    def expand(cells: list[Cell], running: list[str]) -> Iterator[tuple[Place, Statement]]:
        for cell in cells:
            for statement in compile_cell(cell.source, lazy, not cell.start.cell):
                sibling = file_to_run(statement.runs, program.siblings)
                if sibling and sibling not in running:
                    yield from expand(program.siblings[sibling], [*running, sibling])
                else:
                    yield cell.start, statement

    return list(expand(program.cells, []))


@cache
def compile_cell(source: str, lazy_annotations: bool, in_script: bool) -> list[Statement]:
    # Named by content, not by position, so that the template's cells are compiled once per class.
    filename = f"<cell {sha1(source.encode()).hexdigest()[:12]}>"
    flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    flags |= __future__.annotations.compiler_flag if lazy_annotations else 0
    may_hold_blank = "____" in source or "..." in source
    try:
        nodes: list[ast.stmt | Statement] = [*magics.parse(source)]
    except _UNPARSABLE as error:
        nodes = list(_parse_piecewise(source)) if in_script else [_lost(source, error, 1)]
    return [
        node if isinstance(node, Statement) else _compile(node, filename, flags, may_hold_blank)
        for node in nodes
    ]


def _lost(source: str, error: BaseException, first_line: int) -> Statement:
    names = {function or variable for function, variable in _BOUND_IN_TEXT.findall(source)}
    message = f"{type(error).__name__}: {getattr(error, 'msg', error)}"
    return Statement(getattr(error, "lineno", 0) or first_line, Effects(names), error=message)


def _parse_piecewise(source: str) -> Iterator[ast.stmt | Statement]:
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
) -> tuple[Sequence[ast.stmt | Statement], int]:
    """The statement that begins at `start`, and the one of `ends` at which it stops."""
    errors = []
    for end in ends:
        try:
            return magics.parse("\n" * start + "\n".join(lines[start:end])), end
        except _UNPARSABLE as error:
            if "unicode error" in str(error):  # a whole string, such as a text cell with LaTeX
                return [_lost("", error, start + 1)], end
            errors.append(error)
            # Only an open string or bracket can be mended by the lines that follow.
            if not re.search("never closed|unterminated triple", str(error)):
                break
    return [_lost("\n".join(lines[start : ends[0]]), errors[0], start + 1)], ends[0]


def _compile(node: ast.stmt, filename: str, flags: int, may_hold_blank: bool) -> Statement:
    try:
        code = compile(ast.Module([node], []), filename, "exec", flags, dont_inherit=True)
    except _UNPARSABLE as error:
        name = getattr(node, "name", "")
        return _lost(f"def {name}", error, node.lineno)
    calls = runs = ""
    match node:
        case ast.Expr(ast.Call(ast.Name(magics.RUN), [ast.Constant(str(runs))])):
            pass
        case ast.Expr(ast.Call(ast.Name(calls))):
            pass
    blank = min(_blank_lines(node), default=None) if may_hold_blank else None
    return Statement(node.lineno, effects_of(code), _kind(node), code, "", blank, calls, runs)


def _kind(node: ast.stmt) -> Kind:
    match node:
        case ast.ImportFrom(names=[ast.alias("*")]):
            return "star"
        case ast.Import() | ast.ImportFrom():
            return "import"
        case ast.FunctionDef(args=arguments, decorator_list=[]) | ast.Assign(
            [ast.Name()], ast.Lambda(arguments)
        ):
            defaults = [*arguments.defaults, *filter(None, arguments.kw_defaults)]
            parameters = [*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs]
            hints = [getattr(node, "returns", None), *(each.annotation for each in parameters)]
            calls = (isinstance(n, ast.Call) for h in hints if h for n in ast.walk(h))
            if all(map(_is_arithmetic, defaults)) and not any(calls):
                return "definition"
        case ast.Assign([ast.Name()], value) | ast.AnnAssign(ast.Name(), value=ast.expr() as value):
            if _is_arithmetic(value):
                return "constant"
    return "other"


def _is_arithmetic(node: ast.expr) -> bool:
    return all(isinstance(part, _ARITHMETIC) for part in ast.walk(node))


def _blank_lines(statement: ast.stmt) -> Iterator[int]:
    """Where `______` stands, or `...` stands for a value or for a function's whole body."""
    waiting: list[ast.AST] = [statement]
    while waiting:
        match node := waiting.pop():
            case ast.Name(name, ast.Load()) | ast.Attribute(attr=name) if BLANK.fullmatch(name):
                yield node.lineno
            case ast.Constant(value) if value is ...:
                yield node.lineno
            case ast.Subscript(inner, index):  # `X[..., 0]` is NumPy's own use
                parts = index.elts if isinstance(index, ast.Tuple) else [index]
                waiting += [inner, *(p for p in parts if not isinstance(p, ast.Constant))]
            case ast.Expr(ast.Constant()):
                pass
            case ast.FunctionDef(body=[*earlier, ast.Expr(ast.Constant() as last)]) if all(
                isinstance(getattr(each, "value", None), ast.Constant) for each in earlier
            ):
                waiting.append(last)
            case _:
                waiting.extend(ast.iter_child_nodes(node))
