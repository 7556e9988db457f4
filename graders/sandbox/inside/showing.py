"""The names through which a notebook prints and draws, and the calls that do so."""

import ast
import builtins
import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from .syntax import assigned, imports, names_in, path_of

LIBRARIES = (
    *("matplotlib", "mpl_toolkits", "pylab", "seaborn", "plotly", "altair", "bokeh"),
    *("IPython.display", "ipywidgets", "tqdm", "rich", "pprint", "tabulate", "logging"),
)
# For what the code does not show the origin of, such as a parameter or a table's `.plot`.
_USUAL_OBJECTS = {"plt", "sns", "fig", "ax", "axs", "axes", *(f"ax{n}" for n in range(10))}
_USUAL_WORD = re.compile(
    r"\w*(plot|show|print|display)\w*|scatter|hist|stdout|stderr|info|debug|warn|warning"
)


class Showing(NamedTuple):
    objects: frozenset[str] = frozenset(_USUAL_OBJECTS)  # all that comes of them is for show too
    functions: frozenset[str] = frozenset()  # only calling them is
    own: frozenset[str] = frozenset()  # the notebook's other functions, whatever they are called

    def among(self, words: frozenset[str]) -> "Showing | None":
        """What matters to a cell with these words; None if the cell shows nothing."""
        part = Showing(*(names & words for names in self))
        shows = part.objects or part.functions or any(map(_USUAL_WORD.fullmatch, words))
        return part if shows else None

    def with_names_from(self, statements: list[ast.stmt]) -> "Showing":
        """After `fig, left = plt.subplots()`, these two are for show as `plt` is."""
        libraries = {name for name, source in imports(statements) if is_library(source)}
        known = self._replace(objects=self.objects | libraries)
        for node in statements:
            names: Iterable[str] = ()
            match node:
                case ast.Assign([ast.Name(name)], ast.Lambda(body=body)) if known.shows(body):
                    known = known._replace(functions=known.functions | {name})
                case ast.Assign(value=value) if path_of(value)[0] in known.objects:
                    names = assigned(node)
                case ast.With([ast.withitem(value, ast.Name(name))]) if known.shows(value):
                    names = [name]
            known = known._replace(objects=known.objects.union(names))
        return known

    def shows(self, value: ast.expr) -> bool:
        """Whether an expression whose value is not kept is there to print or draw."""
        match value:
            case ast.Call():
                start, *rest = path_of(value)
                words = rest if rest or start in self.own else [start]
                named = start in self.objects or start in self.functions
                return named or any(map(_USUAL_WORD.fullmatch, words))
            case ast.ListComp(inner) | ast.BoolOp(_, [*_, inner]) | ast.Tuple([*_, inner]):
                return self.shows(inner)
            case ast.IfExp(_, first, second):
                return self.shows(first) and (self.shows(second) or type(second) is ast.Constant)
        return False


def is_library(source: str) -> bool:
    return any(f"{source}.".startswith(f"{library}.") for library in LIBRARIES)


def called_but_unknown(code: list[ast.stmt]) -> set[str]:
    """The functions that a star import must have brought, but for NumPy's."""
    nodes = [node for statement in code for node in ast.walk(statement)]
    called = {path_of(node)[0] for node in nodes if isinstance(node, ast.Call)}
    known = {*dir(builtins), *dir(np), *dir(np.linalg), *dir(np.random), "np", "get_ipython"}
    known |= dict(imports(node for node in nodes if isinstance(node, ast.stmt))).keys()
    known |= {name for statement in code for name in names_in(statement, ast.Store)}
    known |= {getattr(node, field, "") for node in nodes for field in ("name", "arg")}
    return called - known
