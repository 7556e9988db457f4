"""Small questions about a piece of parsed code."""

import ast
from collections.abc import Iterable, Iterator

Function = ast.FunctionDef | ast.AsyncFunctionDef


def names_in(node: ast.AST, use: type[ast.expr_context]) -> set[str]:
    return {n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, use)}


def read_outside_blocks(node: ast.AST) -> set[str]:
    """What a statement reads itself, as in its condition. `x += 1` reads `x`."""
    if isinstance(node, ast.Name):
        return set() if isinstance(node.ctx, ast.Store) else {node.id}
    parts = [part for part in ast.iter_child_nodes(node) if not isinstance(part, ast.stmt)]
    changed = names_in(node.target, ast.Store) if isinstance(node, ast.AugAssign) else set()
    return changed.union(*map(read_outside_blocks, parts))


def assigned(node: ast.stmt) -> set[str]:
    """The variables that a statement sets, unless it also changes an object."""
    targets: list[ast.expr] = []
    match node:
        case ast.Assign(targets):
            pass
        case ast.AnnAssign(target, value=ast.expr()) | ast.For(target):
            targets = [target]
    if any(names_in(target, ast.Load) for target in targets):  # as in `table[i] = x`
        return set()
    stored = {name for target in targets for name in names_in(target, ast.Store)}
    return stored | dict(imports([node])).keys()


def changed_in_place(node: ast.stmt) -> str:
    """`x`, for such statements as `x.fit(y)`, `x[0] = y` and `x += y`; else empty."""
    match node:
        case (
            ast.Expr(ast.Call(ast.Attribute() as target))
            | ast.Assign([ast.Attribute() | ast.Subscript() as target])
            | ast.AugAssign(target)
        ):
            return path_of(target)[0]
    return ""


def imports(statements: Iterable[ast.stmt]) -> Iterator[tuple[str, str]]:
    """Each imported name, with its full dotted source."""
    for node in statements:
        if isinstance(node, ast.Import | ast.ImportFrom):
            start = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                yield alias.asname or alias.name.partition(".")[0], start + alias.name


def path_of(value: ast.expr) -> list[str]:
    """The names along `axes[0].plot(x)`, which are `axes` and `plot`."""
    match value:
        case ast.Name(name):
            return [name]
        case ast.Attribute(inner, name):
            return [*path_of(inner), name]
        case ast.Call(inner) | ast.Subscript(inner):
            return path_of(inner)
    return [""]


def blocks_of(node: ast.stmt) -> list[list[ast.stmt]]:
    owners = [node, *getattr(node, "handlers", ()), *getattr(node, "cases", ())]
    fields = ("body", "orelse", "finalbody")
    return [block for owner in owners for field in fields if (block := getattr(owner, field, []))]


def at_this_level(block: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Each statement, however nested, but for those inside functions."""
    for node in block:
        yield node
        if not isinstance(node, Function):
            for part in blocks_of(node):
                yield from at_this_level(part)
