"""Runs one code box of the live page: in the browser's worker, and when the page is built.

Every run starts from an empty namespace and first runs the boxes that define the names it uses. So
a result depends only on what the page shows, and a reload or a Stop loses no hidden state.
"""

import ast
import base64
import contextlib
import io
import json
import linecache
import os
import re
import symtable
import sys
import traceback
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from kmeans_checks import FORMS, run_check  # type: ignore[import-not-found]

# For each library that is downloaded on first use: its package, and what to import ahead of time.
ON_DEMAND = {
    "sklearn": ("scikit-learn", "sklearn.cluster"),
    "matplotlib": ("matplotlib", "matplotlib.pyplot"),
    "scipy": ("scipy", "scipy.spatial"),
}
MAX_CHARACTERS = 20_000
MAX_PLOTS = 20
os.environ["MPLBACKEND"] = "module://box_backend"


class NeedsPackage(BaseException):
    """Not an Exception, so that neither a check nor a student's `except` takes it for a fault."""


class LastResortFinder:
    """Asked only about modules that no other finder has."""

    def find_spec(self, name: str, *_: object) -> None:
        if name in ON_DEMAND:
            raise NeedsPackage(name)


sys.meta_path.append(LastResortFinder())


class Output(io.TextIOBase):
    """Passes on a bounded amount of what a box prints and draws, as it comes."""

    def __init__(self, send: Callable[[str], object]) -> None:
        self.send, self.characters, self.plots = send, 0, 0

    def emit(self, kind: str, text: str, **more: object) -> None:
        self.send(json.dumps({"kind": kind, "text": text, **more}))

    def write(self, text: str) -> int:
        room = MAX_CHARACTERS - self.characters
        self.characters += len(text)
        if text and room >= 0:
            cut = "\n[The rest of the output is left out.]\n" if len(text) > room else ""
            self.emit("text", text[:room] + cut)
        return len(text)

    def plot(self, figure: Any) -> None:
        self.plots += 1
        if self.plots > MAX_PLOTS:
            return
        png = io.BytesIO()
        figure.savefig(png, format="png", dpi=110, metadata={"Software": None})
        panels = [axis.get_title() or axis.get_ylabel() for axis in figure.axes]
        description = "; ".join(filter(None, [figure.get_suptitle(), *panels]))
        width, height = (round(inches * 110) for inches in figure.get_size_inches())
        data = base64.b64encode(png.getvalue()).decode()
        self.emit("plot", f"Plot: {description}", png=data, width=width, height=height)


def show_plots() -> None:
    """What `plt.show()` does here."""
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        try:
            if isinstance(sys.stdout, Output):
                for number in pyplot.get_fignums():
                    sys.stdout.plot(pyplot.figure(number))
        finally:
            pyplot.close("all")


class Piece(NamedTuple):
    """A box, or one statement of the imports."""

    label: str
    source: str
    defines: set[str]
    uses: set[str]


def run_box(request_json: str, send: Callable[[str], object]) -> str:
    """Run `boxes[index]`, then the public check `check` if there is one. `imports` is an index too.

    Each piece of output goes to `send` as JSON. The result is JSON as well: the check's verdict,
    or the package to download before trying again.
    """
    request = json.loads(request_json)
    output = Output(send)
    check = request.get("check")
    own = _piece(**request["boxes"][request["index"]])
    checks = {check, *re.findall(r"check\(.(\w+)", own.source)}
    checked = checks | {name for name in FORMS if "_".join(name.split("_")[:2]) in checks}
    namespace: dict[str, Any] = {"__name__": "__main__"}
    try:
        with contextlib.redirect_stdout(Output(lambda _: None)):
            for piece in _support(request, (own.uses | checked) - own.defines, own.defines):
                _run(piece, namespace, output)
                show_plots()
        with contextlib.redirect_stdout(output), contextlib.redirect_stderr(output):
            ran = _run(own, namespace, output)
            if not check:
                return "{}"
            if not ran:
                return json.dumps({"passed": False, "message": "Fix the error, then try again."})
            passed, message = run_check(check, namespace)
            return json.dumps({"passed": passed, "message": message})
    except NeedsPackage as needed:
        package, module = ON_DEMAND[needed.args[0]]
        return json.dumps({"package": package, "module": module})
    except (SystemExit, KeyboardInterrupt):
        return json.dumps({"passed": False, "message": "The code asked Python to exit."})
    finally:
        show_plots()  # drops any that a check left open


def _piece(label: str, source: str) -> Piece:
    try:
        ast.parse(source)
    except (SyntaxError, ValueError):
        # A notebook that was loaded in may hold Jupyter's own commands, such as %%time.
        source = re.sub(r"^[%!].*", "", source, flags=re.MULTILINE)
    try:
        table = symtable.symtable(source, label, "exec")
    except (SyntaxError, ValueError):
        return Piece(label, source, set(re.findall(r"^def (\w+)", source, re.MULTILINE)), set())
    defines = {s.get_name() for s in table.get_symbols() if s.is_assigned() or s.is_imported()}
    return Piece(label, source, defines, set(_globals_read(table)))


def _globals_read(table: symtable.SymbolTable) -> Iterator[str]:
    yield from (s.get_name() for s in table.get_symbols() if s.is_referenced() and s.is_global())
    for inner in table.get_children():
        yield from _globals_read(inner)


def _support(request: dict[str, Any], wanted: set[str], known: set[str]) -> list[Piece]:
    """The pieces that define the `wanted` names, and what those need, in the page's order."""
    imports: list[Piece] = []
    before: list[Piece] = []
    after: list[Piece] = []
    for index, box in enumerate(request["boxes"]):
        if index == request["index"]:
            continue
        if index == request["imports"]:
            imports = _statements(_piece(**box))
        else:
            (before if index < request["index"] else after).append(_piece(**box))
    # Later entries win: an import, else the nearest box above, else one below.
    definer = {name: piece for piece in after + before + imports for name in piece.defines}
    needed: list[Piece] = []
    waiting = list(wanted)
    while waiting:
        piece = definer.get(waiting.pop())
        if piece and piece not in needed:
            needed.append(piece)
            waiting += piece.uses - piece.defines - known
    return [piece for piece in imports + before + after if piece in needed]


def _statements(box: Piece) -> list[Piece]:
    """One piece for each, so that a box that needs only NumPy does not import scikit-learn."""
    try:
        return [_piece(box.label, ast.unparse(node)) for node in ast.parse(box.source).body]
    except (SyntaxError, ValueError):
        return [box._replace(defines=set(re.findall(r"\w+", box.source)))]


def _run(piece: Piece, namespace: dict[str, Any], output: Output) -> bool:
    """Run a piece as Jupyter would, showing the value of a last expression."""
    label = f"<{piece.label}>"
    linecache.cache[label] = (len(piece.source), None, piece.source.splitlines(True), label)
    try:
        tree = ast.parse(piece.source, label)
        last = tree.body[-1] if tree.body else None
        if isinstance(last, ast.Expr):
            tree.body.pop()
        exec(compile(tree, label, "exec"), namespace)
        if isinstance(last, ast.Expr):
            value = eval(compile(ast.Expression(last.value), label, "eval"), namespace)
            if value is not None:
                print(repr(value))
        show_plots()
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if frame.filename.startswith("<") and frame.line]
        lines = traceback.format_list(own[-5:]) + traceback.format_exception_only(error)
        output.emit("error", "".join(lines)[:2000])
        return False
    return True
