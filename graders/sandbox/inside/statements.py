"""A program's cells as a list of compiled top-level statements."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from types import CodeType
from typing import Literal, NamedTuple

from . import magics
from .effects import Effects, effects_of
from .for_show import rewrite, showing_in
from .messages import Cell, Program, file_to_run
from .newer_python import LAZY_ANNOTATIONS
from .parsing import UNPARSABLE, Unparsed, parse, parse_cell
from .shell import name_of_cell
from .showing import Showing

BLANK = re.compile(r"_{4,}")  # IPython gives a meaning to one, two and three

Kind = Literal[
    "definition",  # makes a function that holds no state, and runs nothing
    "constant",  # binds names to arithmetic on literals and other names
    "import",
    "star",  # `from x import *`
    "other",
]

_FLAGS = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT | LAZY_ANNOTATIONS
_BOUND_IN_TEXT = re.compile(r"^[ \t]*(?:(?:def|class)[ \t]+(\w+)|(\w+)[ \t]*=)", re.MULTILINE)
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
    error: BaseException | None = None
    blank: int | None = None
    calls: str = ""  # the function's name, if the statement is just a call
    magic: magics.Magic | None = None  # the first in it that can change a name
    skips: bool = False  # some of it only prints or draws, and is skipped
    branches: bool = False  # it is an `if` or a `try`


class Located(NamedTuple):
    cell: Cell
    statement: Statement


def showing_of(cells: list[Cell], provided: set[str]) -> Showing:
    code = [node for cell in cells for node in _outline(cell.source, not cell.start.cell)]
    return showing_in(code, provided, any("pylab" in _words(cell.source) for cell in cells))


def statements_of(program: Program, showing: Showing, quick: bool = True) -> list[Located]:
    """In the order in which Jupyter would run them.

    For a `quick` run, a file that was handed in takes the place of the `%run` that names it, so
    that its demonstrations can be left out too.
    """

    def expand(cells: list[Cell], running: list[str]) -> Iterator[Located]:
        for cell in cells:
            for statement in compile_cell(cell.source, not cell.start.cell, showing, quick):
                path = statement.magic.file if statement.magic and quick else ""
                sibling = file_to_run(path, program.siblings)
                if sibling and sibling not in running:
                    yield from expand(program.siblings[sibling], [*running, sibling])
                else:
                    yield Located(cell, statement)

    return list(expand(program.cells, []))


def compile_cell(source: str, in_script: bool, showing: Showing, quick: bool) -> list[Statement]:
    return _compile_cell(source, in_script, showing.among(_words(source)), quick)


@cache
def _compile_cell(
    source: str, in_script: bool, showing: Showing | None, quick: bool
) -> list[Statement]:
    statements = []
    for node in parse_cell(source, in_script):
        try:
            if not isinstance(node, Unparsed):
                statements.append(_compile(node, source, showing, quick))
                continue
        except UNPARSABLE as error:
            assert isinstance(node, ast.stmt)
            node = Unparsed(f"def {getattr(node, 'name', '')}", error, node.lineno)
        line = getattr(node.error, "lineno", 0) or node.first_line
        statements.append(Statement(line, Effects(_bound_in(node.text)), error=node.error))
    return statements


@cache
def _words(source: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", source))


@cache
def _outline(source: str, in_script: bool) -> list[ast.stmt]:
    """The statements that can tell what is for show, those in a `%%time` cell included."""
    nodes = [node for node in parse_cell(source, in_script) if isinstance(node, ast.stmt)]
    for magic in [m for node in nodes for m in magics.magics_in(node)] if "%" in source else ():
        with suppress(*UNPARSABLE):
            nodes += parse(magic.body) if magic.runs_its_text else []
    return nodes


def _bound_in(text: str) -> set[str]:
    return {function or variable for function, variable in _BOUND_IN_TEXT.findall(text)}


def _compile(node: ast.stmt, source: str, showing: Showing | None, quick: bool) -> Statement:
    blank = min(_blank_lines(node), default=None) if "____" in source or "..." in source else None
    body = [node]
    skips = bool(showing and rewrite(body, showing, skip=quick)) and quick
    code = compile(ast.Module(body, []), name_of_cell(source), "exec", _FLAGS, dont_inherit=True)
    effects, found = effects_of(code), []
    if effects.attributes & magics.CALLS:
        found = magics.magics_in(node)
        effects.attributes -= magics.CALLS
        for magic in found:
            effects.add(_effects_of_magic(magic, showing, quick))
    calls = ""
    match node:
        case ast.Expr(ast.Call(ast.Name(calls))):
            pass
    first = found[0] if found else None
    branches = isinstance(node, ast.If | ast.Try)
    return Statement(
        node.lineno, effects, _kind(node), code, None, blank, calls, first, skips, branches
    )


def _effects_of_magic(magic: magics.Magic, showing: Showing | None, quick: bool) -> Effects:
    if not magic.runs_its_text:
        return Effects(attributes=set(magics.CALLS), packages={magic.name} & {"pylab"})
    # The line may open with options, so it is not parsed: any word in it may be read or set.
    words = set(_words(magic.line))
    effects = Effects(uses=set(words), attributes=set(words))
    effects.binds = words if magic.body or "=" in magic.line else set()
    for statement in _compile_cell(magic.body, False, showing, quick):
        effects.add(statement.effects)
    return effects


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
