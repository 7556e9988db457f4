"""Makes every version of a cell that differs from it by one small change.

Mutation libraries rewrite files and run pytest once for each mutant. We need source text, and
changes that suit array code: axes, reductions, slices and keywords.
"""

import ast
import copy
from collections.abc import Iterator

OPERATORS: dict[type[ast.AST], list[type[ast.AST]]] = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.Eq],
    ast.Eq: [ast.NotEq, ast.LtE, ast.GtE],
    ast.NotEq: [ast.Eq, ast.Lt, ast.Gt],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
}
NAMES = {
    "all": ["any"],
    "any": ["all"],
    "argmax": ["argmin"],
    "argmin": ["argmax"],
    "ceil": ["floor"],
    "comb": ["perm"],
    "floor": ["ceil", "round"],
    "max": ["min"],
    "maximum": ["minimum"],
    "mean": ["sum", "max"],
    "min": ["max"],
    "minimum": ["maximum"],
    "random": ["exponential"],
    "sqrt": ["abs"],
    "std": ["var"],
    "sum": ["mean", "max"],
}


def mutants_of(source: str) -> dict[str, str]:
    """Each mutant's source, with a description of its change."""
    tree = ast.parse(source)
    found = {}
    for parent in list(ast.walk(tree)):
        for field, value in ast.iter_fields(parent):
            holder, keys = (value, range(len(value))) if isinstance(value, list) else (None, [0])
            for key in keys:
                node = holder[key] if holder else value
                for change in _changes(node):
                    _put(parent, field, key, change)
                    text = f"`{_head(node)}` to `{_head(change)}` on line {node.lineno}"
                    found[ast.unparse(tree)] = text
                    _put(parent, field, key, node)
    found.pop(ast.unparse(tree), None)
    return found


def _put(parent: ast.AST, field: str, key: int, node: ast.AST) -> None:
    if isinstance(getattr(parent, field), list):
        getattr(parent, field)[key] = node
    else:
        setattr(parent, field, node)


def _head(node: ast.AST) -> str:
    return ast.unparse(node).splitlines()[0]


def _with(node: ast.AST, **fields: object) -> ast.AST:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _off_by_one(node: ast.expr) -> list[ast.expr]:
    return [ast.BinOp(node, operator, ast.Constant(1)) for operator in (ast.Add(), ast.Sub())]


def _changes(node: object) -> Iterator[ast.AST]:
    match node:
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value) | float(value)):
            yield from (ast.Constant(new) for new in (value + 1, value - 1))
            if isinstance(value, float) and value:
                yield ast.Constant(value * 1.01)
        case ast.BinOp() | ast.BoolOp() | ast.AugAssign():
            yield from (_with(node, op=new()) for new in OPERATORS.get(type(node.op), []))
            if isinstance(node, ast.BinOp):
                yield from (node.left, node.right)
            elif isinstance(node, ast.BoolOp):
                yield from node.values
            else:
                yield ast.Pass()
        case ast.Compare(ops=[operator]):
            yield from (_with(node, ops=[new()]) for new in OPERATORS.get(type(operator), []))
        case ast.UnaryOp():
            yield node.operand
        case ast.Attribute():
            yield from (_with(node, attr=new) for new in NAMES.get(node.attr, []))
        case ast.Name():
            yield from (ast.Name(new) for new in NAMES.get(node.id, []))
        case ast.Slice(upper=ast.expr() as upper):
            yield from (_with(node, upper=new) for new in _off_by_one(upper))
        case ast.Call():
            yield from _changed_calls(node)
        case ast.If():
            yield from (ast.Pass(), _with(node, test=ast.Constant(True)))
        case ast.IfExp():
            yield from (node.body, node.orelse)
        case ast.Assign() | ast.Expr() | ast.Break() | ast.Return():
            yield ast.Pass()


def _changed_calls(call: ast.Call) -> Iterator[ast.AST]:
    for keyword in call.keywords:
        yield _with(call, keywords=[each for each in call.keywords if each is not keyword])
    name = ast.unparse(call.func).rpartition(".")[2]
    if name == "len":
        yield from _off_by_one(call)
    elif name in ("range", "arange", "integers"):
        yield from (_with(call, args=[*call.args[:-1], new]) for new in _off_by_one(call.args[-1]))
        if len(call.args) == 1:
            yield _with(call, args=[ast.Constant(1), *call.args])
    elif call.args:
        yield call.args[0]
