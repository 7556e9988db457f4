"""IPython's syntax as plain Python: a magic's effect on names is kept, and the rest is dropped."""

import ast
import re
import shlex
from itertools import takewhile

from IPython.core.inputtransformer2 import TransformerManager

RUN, CD = "__run__", "__cd__"  # `%run x` and `%cd x` become calls of these names
_PYLAB = "from numpy import *; import numpy as np, matplotlib.pyplot as plt"
# Alone in a cell, these work without their `%`.
_AUTOMAGIC = re.compile(r"\s*(pip|conda|ls|pwd|cd|run|matplotlib)\b( +[^\s=(][^\n]*)?\s*")
_RUN_THEIR_BODY = {"time", "capture", "prun"}
_transformer = TransformerManager()  # type: ignore[no-untyped-call]


def parse(source: str) -> list[ast.stmt]:
    """A cell's statements, with their line numbers. Raises SyntaxError."""
    if _AUTOMAGIC.fullmatch(source):
        source = re.sub(r"(?=\S)", "%", source, count=1)
    try:
        tree = ast.parse(source)
    except SyntaxError:
        source = _without_ipython_syntax(source)
        tree = ast.parse(source)
    if "get_ipython" in source:
        tree = _Expander().visit(tree)
    return tree.body


def _without_ipython_syntax(source: str) -> str:
    # Colab allows comments above a cell magic, and IPython drops leading blank lines.
    lines = source.split("\n")
    preamble = len(list(takewhile(lambda line: line.strip()[:1] in ("", "#"), lines)))
    return "\n" * preamble + _transformer.transform_cell("\n".join(lines[preamble:]))


def _magic(node: ast.AST) -> list[str]:
    """The name, the line and any body of the magic that `node` calls; empty if it calls none."""
    match node:
        case ast.Call(
            func=ast.Attribute(
                value=ast.Call(func=ast.Name(id="get_ipython")),
                attr="run_line_magic" | "run_cell_magic",
            )
        ):
            words = [word.value for word in node.args if isinstance(word, ast.Constant)]
            return [str(word) for word in words] if len(words) in (2, 3) else []
    return []


def _parse_at(source: str, line: int) -> list[ast.stmt]:
    return parse("\n" * (line - 1) + source)


class _Expander(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.AST | list[ast.stmt]:
        match _magic(node.value):
            case [name, _, body] if name in _RUN_THEIR_BODY:
                return _parse_at(body, node.lineno + 1) or node
            case ["time" | "prun", line]:
                return _parse_at(line, node.lineno) or node
            case ["writefile" | "file", line, body] if words := shlex.split(line):
                mode = "a" if "-a" in words else "w"
                write = f"__builtins__.open({words[-1]!r}, {mode!r}).write({body!r})"
                return _parse_at(write, node.lineno)
            case ["run", line] if files := [w for w in shlex.split(line) if w[:1] != "-"]:
                return _parse_at(f"{RUN}({files[0]!r})", node.lineno)
            case ["cd", line] if words := shlex.split(line):
                return _parse_at(f"{CD}({words[-1]!r})", node.lineno)
            case ["pylab", _]:
                return _parse_at(_PYLAB, node.lineno)
            case ["reset", line] if all(word[0] == "-" for word in line.split()):
                forget = "[globals().pop(name) for name in list(globals()) if name[:2] != '__']"
                return _parse_at(forget, node.lineno)
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        match _magic(node):
            case ["time", line]:  # as in `labels = %time f(X)`
                match _parse_at(line, node.lineno):
                    case [ast.Expr(value)]:
                        return value
        return self.generic_visit(node)
