"""Finds the statements that only print or draw, which must never cost an answer its marks.

A quick run skips them: a random function is called thousands of times, and one plot takes as long
as a hundred of those calls. Any other run tries them, and goes on if they fail. So a statement that
is taken for one by mistake costs only a second run.
"""

import ast
import builtins
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

LIBRARIES = (
    *("matplotlib", "mpl_toolkits", "pylab", "seaborn", "plotly", "altair", "bokeh"),
    *("IPython.display", "ipywidgets", "tqdm", "rich", "pprint", "tabulate", "logging"),
)
# Two built-in names: whether such statements run just now, and the context in which they do.
SWITCH, FORGIVEN = "__shows__", "__forgiven__"

# For objects whose origin the code does not show, such as a parameter or a table's `.plot`.
_USUAL_NAMES = {"plt", "sns", "fig", "ax", "axs", "axes", *(f"ax{n}" for n in range(10))}
_USUAL_ATTRIBUTES = {"plot", "scatter", "hist", "boxplot", "show", "display", "stdout", "stderr"}

Function = ast.FunctionDef | ast.AsyncFunctionDef


class Showing(NamedTuple):
    """The global names through which a notebook shows things."""

    objects: frozenset[str] = frozenset()  # such as `plt`: all that comes of them is for show too
    functions: frozenset[str] = frozenset({"print", "display"})  # only calling them is

    def among(self, words: frozenset[str]) -> "Showing | None":
        """What matters to a cell with these words; None if the cell shows nothing."""
        part = Showing(self.objects & words, self.functions & words)
        return part if any(part) or words & (_USUAL_NAMES | _USUAL_ATTRIBUTES) else None


def showing_in(code: list[ast.stmt], provided: set[str], has_pylab: bool) -> Showing:
    """`provided` names the lesson's own modules, whose functions change nothing."""
    objects, functions = set[str](), set(Showing().functions)
    statements = list(_at_this_level(code))
    for name, source in _imports(statements):
        if _is_library(source):
            objects.add(name)
        elif source.partition(".")[0] in provided:
            functions.add(name)
    if has_pylab or "*" in objects:
        objects |= _called_but_unknown(code)
    showing = Showing(_with_their_results(objects, statements), frozenset(functions))
    for function in statements:
        if isinstance(function, Function) and _Scope(function, showing).is_all_for_show():
            showing = showing._replace(functions=showing.functions | {function.name})
    return showing


def rewrite(code: list[ast.stmt], showing: Showing, skip: bool) -> list[int]:
    """Skip or forgive each such statement, in place. Returns the positions in `code` that changed.

    Outside functions, a failure is left to the rule for cells, and prints are cheap enough to run.
    """
    outside = _Scope(None, Showing(showing.objects, frozenset()))

    def visit(block: list[ast.stmt], scope: _Scope) -> list[int]:
        changed = []
        for position, node in enumerate(block):
            if (skip or scope is not outside) and scope.shows(node):
                block[position] = _skipped(node) if skip else _forgiven(node)
                changed.append(position)
                continue
            starts_scope = scope is outside and isinstance(node, Function)
            inner = _Scope(node, showing) if starts_scope else scope  # type: ignore[arg-type]
            if [each for part in _blocks(node) for each in visit(part, inner)]:
                changed.append(position)
        return changed

    return visit(code, outside)


def _skipped(node: ast.stmt) -> ast.stmt:
    """Still in place, so that the function's variables stay its own."""
    return ast.fix_missing_locations(ast.copy_location(ast.If(ast.Constant(0), [node], []), node))


def _forgiven(node: ast.stmt) -> ast.stmt:
    context = ast.withitem(ast.Call(ast.Name(FORGIVEN, ast.Load()), [], []))
    tried = ast.If(ast.Name(SWITCH, ast.Load()), [ast.With([context], [node])], [])
    return ast.fix_missing_locations(ast.copy_location(tried, node))


class _Scope:
    """One function, with those inside it; or None for the code outside all functions."""

    def __init__(self, function: Function | None, showing: Showing) -> None:
        self._function, self._objects, self._functions = function, *showing
        self._only_shown: set[str] = set()  # variables that nothing reads but for show
        self._wanted: set[str] = set()  # variables from which something shown is made
        self._fresh: set[str] = set()  # variables that hold nothing of the caller's
        if function:
            self._follow_variables(function)

    def _follow_variables(self, function: Function) -> None:
        nodes = list(ast.walk(function))
        statements = [node for node in nodes if isinstance(node, ast.stmt)]
        declarations = [node for node in nodes if isinstance(node, ast.Global | ast.Nonlocal)]
        shared = {name for node in declarations for name in node.names}
        parameters = {node.arg for node in nodes if isinstance(node, ast.arg)}
        imported = dict(_imports(statements))
        own = (_names(function, ast.Store) | imported.keys() | parameters) - shared
        libraries = {name for name, source in imported.items() if _is_library(source)}
        self._objects = _with_their_results(self._objects - own | libraries, statements)
        self._functions -= own
        for inner in _at_this_level(function.body):
            known = Showing(self._objects, self._functions)
            if isinstance(inner, Function) and _Scope(inner, known).is_all_for_show():
                self._functions |= {inner.name}
        self._fresh = own - parameters
        for statement in statements:
            if not _is_new_value(getattr(statement, "value", None)):
                self._fresh -= _assigned(statement)

        self._only_shown, self._wanted = own, set(self._objects)
        while not (read := self._read(function.body, for_show=True)) <= self._wanted:
            self._wanted |= read
        while not (read := self._read(function.body, for_show=False)).isdisjoint(self._only_shown):
            self._only_shown -= read

    def _read(self, block: list[ast.stmt], for_show: bool) -> set[str]:
        """The variables that are read by the statements that only show, or else by the others."""
        names: set[str] = set()
        for node in block:
            if self.shows(node):
                names |= _names(node, ast.Load) if for_show else set()
                continue
            inner = [statement for part in _blocks(node) for statement in part]
            names |= self._read(inner, for_show)
            if not for_show:
                names |= _names_outside_blocks(node)
        return names

    def is_all_for_show(self) -> bool:
        body = self._function.body if self._function else []
        return self._all_show(body, (ast.Return,))

    def shows(self, node: ast.stmt, exits: tuple[type, ...] = ()) -> bool:
        """`exits` are the ways out that stay within what is being judged, such as `continue`."""
        match node:
            case ast.For():
                shows = self._all_show(node.body + node.orelse, (*exits, ast.Break, ast.Continue))
            case ast.If() | ast.With() | ast.Try():
                shows = self._all_show([each for part in _blocks(node) for each in part], exits)
            case ast.Expr(value) if self._is_shown(value):
                shows = True
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(name)))) | ast.AugAssign(ast.Name(name)):
                shows = name in self._fresh & self._only_shown & self._wanted
            case ast.Assign([ast.Attribute() | ast.Subscript() as target]):
                shows = _comes_of(target, self._objects)
            case _:
                names = _assigned(node)
                shows = names <= self._only_shown and not names.isdisjoint(self._wanted)
        acts = ast.NamedExpr | ast.Yield | ast.YieldFrom | ast.Await
        return shows and not any(isinstance(part, acts) for part in ast.walk(node))

    def _all_show(self, block: list[ast.stmt], exits: tuple[type, ...]) -> bool:
        working = [node for node in block if not self._does_nothing(node, exits)]
        return bool(working) and all(self.shows(node, exits) for node in working)

    def _does_nothing(self, node: ast.stmt, exits: tuple[type, ...]) -> bool:
        match node:
            case ast.Pass() | ast.Expr(ast.Constant()):
                return True
            case ast.If(_, body, otherwise):
                return all(self._does_nothing(each, exits) for each in body + otherwise)
            case ast.Return(ast.expr() as value) if not _comes_of(value, self._objects):
                return False
        return isinstance(node, exits)

    def _is_shown(self, value: ast.expr) -> bool:
        match value:
            case ast.Call():
                return _path(value)[0] in self._functions or _comes_of(value, self._objects)
            case ast.ListComp(inner) | ast.BoolOp(_, [*_, inner]) | ast.Tuple([*_, inner]):
                return self._is_shown(inner)
        return False


def _is_library(source: str) -> bool:
    return any(f"{source}.".startswith(f"{library}.") for library in LIBRARIES)


def _imports(statements: Iterable[ast.stmt]) -> Iterator[tuple[str, str]]:
    """Each imported name, with its full dotted source."""
    for node in statements:
        if isinstance(node, ast.Import | ast.ImportFrom):
            start = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                yield alias.asname or alias.name.partition(".")[0], start + alias.name


def _called_but_unknown(code: list[ast.stmt]) -> set[str]:
    """What a star import from a plotting library must have brought."""
    nodes = [node for statement in code for node in ast.walk(statement)]
    called = {_path(node)[0] for node in nodes if isinstance(node, ast.Call)}
    known = {*dir(builtins), *dir(np), *dir(np.linalg), *dir(np.random), "np", "get_ipython"}
    known |= dict(_imports(node for node in nodes if isinstance(node, ast.stmt))).keys()
    known |= {name for statement in code for name in _names(statement, ast.Store)}
    known |= {getattr(node, field, "") for node in nodes for field in ("name", "arg")}
    return called - known


def _with_their_results(objects: Iterable[str], statements: list[ast.stmt]) -> frozenset[str]:
    """After `fig, ax = plt.subplots()`, these two are for show as `plt` is."""
    found = set(objects)
    for node in statements:
        match node:
            case ast.Assign(value=value) if _comes_of(value, found):
                found |= _assigned(node)
            case ast.With([ast.withitem(value, ast.Name(name))]) if _comes_of(value, found):
                found.add(name)
    return frozenset(found)


def _comes_of(value: ast.expr, objects: Iterable[str]) -> bool:
    start, *attributes = _path(value)
    return start in objects or start in _USUAL_NAMES or not _USUAL_ATTRIBUTES.isdisjoint(attributes)


def _path(value: ast.expr) -> list[str]:
    """The names along `axes[0].plot(x)`, which are `axes` and `plot`."""
    match value:
        case ast.Name(name):
            return [name]
        case ast.Attribute(inner, name):
            return [*_path(inner), name]
        case ast.Call(inner) | ast.Subscript(inner):
            return _path(inner)
    return [""]


def _assigned(node: ast.stmt) -> set[str]:
    """The variables that a statement sets, if that is all that it does."""
    targets: list[ast.expr] = []
    match node:
        case ast.Assign(targets):
            pass
        case ast.AnnAssign(target, value=ast.expr()) | ast.For(target):
            targets = [target]
    if any(_names(target, ast.Load) for target in targets):  # as in `table[i] = x`
        return set()
    return {name for target in targets for name in _names(target, ast.Store)} | {
        name for name, _ in _imports([node])
    }


def _is_new_value(value: ast.expr | None) -> bool:
    return isinstance(value, ast.List | ast.ListComp | ast.Dict | ast.Constant)


def _names(node: ast.AST, use: type[ast.expr_context]) -> set[str]:
    return {n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, use)}


def _names_outside_blocks(node: ast.AST) -> set[str]:
    """What a statement reads itself, as in its condition. `x += 1` reads `x`."""
    if isinstance(node, ast.Name):
        return set() if isinstance(node.ctx, ast.Store) else {node.id}
    parts = [part for part in ast.iter_child_nodes(node) if not isinstance(part, ast.stmt)]
    changed = _names(node.target, ast.Store) if isinstance(node, ast.AugAssign) else set()
    return changed.union(*map(_names_outside_blocks, parts))


def _blocks(node: ast.stmt) -> list[list[ast.stmt]]:
    owners = [node, *getattr(node, "handlers", ()), *getattr(node, "cases", ())]
    fields = ("body", "orelse", "finalbody")
    return [block for owner in owners for field in fields if (block := getattr(owner, field, []))]


def _at_this_level(block: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Each statement, however nested, but for those inside functions."""
    for node in block:
        yield node
        if not isinstance(node, Function):
            for part in _blocks(node):
                yield from _at_this_level(part)
