"""Every known answer, right or mistaken, as the source of a notebook cell."""

import ast
import inspect
import pkgutil
import textwrap
from functools import cache
from importlib import import_module

from kgrade.solutions import reference
from kgrade.solutions.entries import MISTAKES, RIGHT, WRONG, Band, Function, NamedMistake


def right_answers(question_id: str) -> dict[str, str]:
    """The reference and the other right answers, by name."""
    if not hasattr(reference, question_id):  # the readings are variables, in readings.py
        return {}
    _load("right")
    functions = {"reference": getattr(reference, question_id), **RIGHT[question_id]}
    return {name: as_cell(function, question_id) for name, function in functions.items()}


def mistaken_answers(question_id: str) -> dict[str, str]:
    """An answer that makes each named mistake, by the mistake's name."""
    cells: dict[str, str] = {}
    for mistake in named_mistakes(question_id):
        if mistake.name not in cells:  # a variant follows its original
            cells[mistake.name] = as_cell(mistake.function, question_id)
    return cells


def named_mistakes(question_id: str) -> list[NamedMistake]:
    _load("mistakes")
    return MISTAKES[question_id]


def unnamed_wrong_answers(question_id: str) -> list[tuple[Function, Band]]:
    _load("wrong")
    return WRONG[question_id]


@cache
def _load(folder: str) -> None:
    package = import_module(f"kgrade.solutions.{folder}")
    for module in pkgutil.iter_modules(package.__path__):
        import_module(f"{package.__name__}.{module.name}")


def as_cell(function: Function, name: str) -> str:
    """Source that defines `function` under `name`, after the modules and helpers that it uses.

    Helpers get names of their own, so that any cells can share a notebook. A reference that is
    called by its graded name is left for the notebook to define.
    """
    parts: dict[str, str] = {}
    _collect(function, name, f"_{name}_", parts)
    ordered = sorted(parts.values(), key=lambda part: not part.startswith("import"))
    return "\n\n".join(ordered) + "\n"


def _collect(function: Function, name: str, prefix: str, parts: dict[str, str]) -> None:
    (definition,) = ast.parse(textwrap.dedent(inspect.getsource(function))).body
    assert isinstance(definition, ast.FunctionDef)
    definition.name, definition.decorator_list = name, []
    if ast.get_docstring(definition):
        del definition.body[0]
    definition = _WithoutAnnotations().visit(definition)
    scope = function.__globals__ | dict(inspect.getclosurevars(function).nonlocals)
    own = function.__code__.co_varnames + function.__code__.co_cellvars
    for node in ast.walk(definition):
        if not isinstance(node, ast.Name) or node.id in own:
            continue
        value = scope.get(node.id)
        if inspect.ismodule(value):
            alias = "" if node.id == value.__name__ else f" as {node.id}"
            parts[node.id] = f"import {value.__name__}{alias}"
        elif inspect.isfunction(value) and value is not getattr(reference, node.id, None):
            node.id = prefix + node.id
            _collect(value, node.id, prefix, parts)
    parts[name] = ast.unparse(ast.fix_missing_locations(definition))


class _WithoutAnnotations(ast.NodeTransformer):
    """Annotations name types that a notebook has not imported."""

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        return self.generic_visit(node)

    def visit_arg(self, node: ast.arg) -> ast.AST:
        return ast.arg(node.arg)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        assert node.value
        return ast.Assign([node.target], self.visit(node.value))
