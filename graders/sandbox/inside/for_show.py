"""Finds the statements that are only there to print or draw, which must never cost any marks.

A quick run skips them: a random function is called thousands of times, and one plot takes as long
as a hundred of those calls. Any other run tries them, and goes on if they fail. So a statement that
is taken for one by mistake costs only a second run.
"""

import ast
from typing import NamedTuple

from .showing import Showing, called_but_unknown, is_library
from .syntax import (
    Function,
    assigned,
    at_this_level,
    blocks_of,
    changed_in_place,
    imports,
    names_in,
    path_of,
    read_outside_blocks,
)

# Two built-in names: whether such statements run just now, and the context in which they do.
SWITCH, FORGIVEN = "__shows__", "__forgiven__"

# A print that holds a call of one of these does more than print.
_CHANGES_ITS_OBJECT = {
    *("append", "appendleft", "extend", "insert", "pop", "popleft", "popitem", "remove"),
    *("discard", "setdefault", "sort", "reverse", "fill", "shuffle", "next"),
}
_LOOP_EXITS = (ast.Break, ast.Continue)
_FUNCTION_EXITS = (ast.Return, ast.Raise, ast.Assert)


def showing_in(code: list[ast.stmt], provided: set[str], has_pylab: bool) -> Showing:
    """`provided` names the lesson's own modules, whose functions change nothing."""
    statements = list(at_this_level(code))
    imported = list(imports(statements))
    lessons = {name for name, source in imported if source.partition(".")[0] in provided}
    has_star = has_pylab or any(name == "*" and is_library(source) for name, source in imported)
    unknown = called_but_unknown(code) if has_star or "*" in lessons else set()
    showing = Showing(functions=frozenset(lessons | unknown)).with_names_from(statements)
    return _with_functions_from(statements, showing)


def _with_functions_from(statements: list[ast.stmt], showing: Showing) -> Showing:
    functions = [node for node in statements if isinstance(node, Function)]
    showing = showing._replace(own=showing.own | {function.name for function in functions})
    for function in functions:
        if _could_only_show(function, showing) and _Scope(function, showing).only_shows():
            showing = showing._replace(functions=showing.functions | {function.name})
    return showing


def _could_only_show(function: Function, showing: Showing) -> bool:
    """A quick look, since most functions end by returning their result."""
    match function.body[-1]:
        case ast.Return(ast.expr() as value) if not isinstance(value, ast.Name | ast.Constant):
            return showing.shows(value)
    return True


def rewrite(code: list[ast.stmt], showing: Showing, skip: bool) -> bool:
    """Skip or forgive each such statement, in place. Returns whether there was one."""

    def visit(block: list[ast.stmt], scope: _Scope | None) -> bool:
        found = False
        for position, node in enumerate(block):
            # Outside functions a failure ends its cell, as in Jupyter, and prints are cheap.
            if node in scope.marked if scope else skip and _draws(node, showing):
                block[position], found = _skipped(node) if skip else _forgiven(node), True
                continue
            inner = scope
            if isinstance(node, Function):
                inner = _Scope(node, scope.showing if scope else showing)
            found |= any([visit(part, inner) for part in blocks_of(node)])
        return found

    return visit(code, None)


def _draws(node: ast.stmt, showing: Showing) -> bool:
    start = changed_in_place(node)
    match node:
        case ast.Expr(ast.Call(ast.Name(start))):
            pass
    return start in showing.objects and not _does_more(node)


def _does_more(node: ast.stmt, own_variable: str = "") -> bool:
    for part in ast.walk(node):
        if isinstance(part, ast.NamedExpr | ast.Yield | ast.YieldFrom | ast.Await):
            return True
        path = path_of(part) if isinstance(part, ast.Call) else [""]
        if path[-1] in _CHANGES_ITS_OBJECT and path[0] not in (own_variable, "np", "plt"):
            return True
    return False


def _skipped(node: ast.stmt) -> ast.stmt:
    """Still in place, so that the function's variables stay its own."""
    return _in_place_of(node, ast.If(ast.Constant(0), [node], []))


def _forgiven(node: ast.stmt) -> ast.stmt:
    context = ast.withitem(ast.Call(ast.Name(FORGIVEN, ast.Load()), [], []))
    tried = ast.With([context], [node])
    return _in_place_of(node, ast.If(ast.Name(SWITCH, ast.Load()), [tried], []))


def _in_place_of(old: ast.stmt, new: ast.stmt) -> ast.stmt:
    return ast.fix_missing_locations(ast.copy_location(new, old))


class _Later(NamedTuple):
    """The variables that are read further on."""

    by_work: set[str]
    for_show: set[str]

    def join(self, other: "_Later") -> "_Later":
        return _Later(self.by_work | other.by_work, self.for_show | other.for_show)


class _Scope:
    """One function, read from its end back to its start.

    A statement is marked if it prints or draws, or if it makes what only marked statements read.
    """

    def __init__(self, function: Function, showing: Showing) -> None:
        _split_assignments(function)
        self._function = function
        statements = list(at_this_level(function.body))
        declared = [node for node in statements if isinstance(node, ast.Global | ast.Nonlocal)]
        self._own = {name for node in statements for name in assigned(node)}
        self._own -= {name for node in declared for name in node.names}
        # Changing one of these in place changes nothing that the caller or the work can see.
        self._fresh = self._own - {a.arg for a in ast.walk(function.args) if isinstance(a, ast.arg)}
        for node in statements:
            if isinstance(node, ast.For) or isinstance(
                getattr(node, "value", None), ast.Name | ast.Subscript | ast.Attribute | ast.Tuple
            ):
                self._fresh -= assigned(node)
        known = Showing(showing.objects - self._own, showing.functions - self._own, showing.own)
        self.showing = _with_functions_from(statements, known.with_names_from(statements))

        # A function inside this one may read a variable at any time.
        self._always = _Later(set(), set(self.showing.objects))
        for inner in statements:
            if isinstance(inner, Function):
                reads = self._always[inner.name in self.showing.functions]
                reads |= names_in(inner, ast.Load)
        self.marked: set[ast.stmt] = set()
        self._read_back(function.body, self._always, self._always)

    def only_shows(self) -> bool:
        return self._all_marked(self._function.body, _FUNCTION_EXITS)

    def _read_back(self, block: list[ast.stmt], later: _Later, on_leaving: _Later) -> _Later:
        """What is read from the block's start on. `on_leaving` is for `break` and `continue`."""
        for node in reversed(block):
            if isinstance(node, Function):
                continue
            sets = assigned(node) - self._always.by_work
            if parts := blocks_of(node):
                is_loop = isinstance(node, ast.For | ast.While)
                keeps_variable = bool(sets & later.by_work)
                for _ in range(1 + is_loop):  # the end of a loop's body leads to its start
                    leaving = later if is_loop else on_leaving
                    for part in reversed(parts):
                        inner = self._read_back(part, later, leaving)
                        later = later.join(_Later(inner.by_work - sets, inner.for_show))
                for_show = not keeps_variable and self._only_holds_marked(node)
            else:
                for_show = self._is_for_show(node, later)
                later = _Later(later.by_work - sets, later.for_show)
                later = later.join(on_leaving) if isinstance(node, _LOOP_EXITS) else later
            (self.marked.add if for_show else self.marked.discard)(node)
            reads = read_outside_blocks(node)
            later = later.join(_Later(set(), reads) if for_show else _Later(reads, set()))
        return later

    def _is_for_show(self, node: ast.stmt, later: _Later) -> bool:
        changed = changed_in_place(node)
        shows = isinstance(node, ast.Expr) and self.showing.shows(node.value)
        if shows or changed in self.showing.objects:
            return not _does_more(node, changed)
        made = assigned(node) & self._own or {changed} & self._fresh
        return (
            made >= assigned(node)
            and made.isdisjoint(later.by_work)
            and not made.isdisjoint(later.for_show)
            and not _does_more(node, changed)
        )

    def _only_holds_marked(self, node: ast.stmt, exits: tuple[type, ...] = ()) -> bool:
        """`exits` are the ways out that stay within what is being judged, such as `continue`."""
        if not isinstance(node, ast.For | ast.If | ast.With | ast.Try):
            return False
        inside = [each for part in blocks_of(node) for each in part]
        return self._all_marked(inside, exits + _LOOP_EXITS * isinstance(node, ast.For))

    def _all_marked(self, block: list[ast.stmt], exits: tuple[type, ...]) -> bool:
        working = [node for node in block if not self._does_nothing(node, exits)]
        return bool(working) and all(
            node in self.marked or self._only_holds_marked(node, exits) for node in working
        )

    def _does_nothing(self, node: ast.stmt, exits: tuple[type, ...]) -> bool:
        match node:
            case ast.Pass() | ast.Expr(ast.Constant()):
                return True
            case ast.If(_, body, otherwise):
                return all(self._does_nothing(each, exits) for each in body + otherwise)
            case ast.Return(ast.Name(name)) if name not in self.showing.objects:
                return False
        return isinstance(node, exits)


def _split_assignments(function: Function) -> None:
    """`mine, theirs = f(x), g(x)` is two statements, of which one may be for show."""
    owners = [function, *at_this_level(function.body)]
    for block in [part for owner in owners for part in blocks_of(owner)]:
        for position, node in reversed(list(enumerate(block))):
            match node:
                case ast.Assign([ast.Tuple(targets)], ast.Tuple(values) as right) if (
                    len(targets) == len(values)
                    and all(isinstance(target, ast.Name) for target in targets)
                    and not any(isinstance(value, ast.Starred) for value in values)
                    and assigned(node).isdisjoint(names_in(right, ast.Load))
                ):
                    pairs = zip(targets, values, strict=True)
                    split = [_in_place_of(node, ast.Assign([t], v)) for t, v in pairs]
                    block[position : position + 1] = split
