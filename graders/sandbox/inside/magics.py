"""What a statement with one of IPython's magics may read and change, so that it can be planned.

IPython itself runs every magic. One that is not named here is taken to reach any name.
"""

import ast
import re
from typing import NamedTuple

CALLS = {"run_line_magic", "run_cell_magic"}

_RUN_THEIR_TEXT = {"time", "timeit", "prun", "capture"}
_CHANGE_NO_NAME = {
    *("matplotlib", "config", "load_ext", "reload_ext", "autoreload", "pinfo", "pinfo2"),
    *("pip", "conda", "bash", "sh", "html", "markdown", "latex", "who", "whos", "ls", "pwd"),
}


class Magic(NamedTuple):
    name: str
    line: str
    body: str = ""

    @property
    def runs_its_text(self) -> bool:
        return self.name in _RUN_THEIR_TEXT

    @property
    def file(self) -> str:
        """The file that a plain `%run` names."""
        plain = re.fullmatch(r"""\s*(?:-i +)?['"]?([^-'"][^'"]*?)['"]?\s*""", self.line)
        return plain[1] if plain and self.name == "run" else ""


def magics_in(statement: ast.stmt) -> list[Magic]:
    """Those that can change a name."""
    found = []
    for node in ast.walk(statement):
        if isinstance(node, ast.Call) and getattr(node.func, "attr", "") in CALLS:
            words = [str(getattr(word, "value", "")) for word in node.args]
            found.append(Magic(*[*words, "", ""][:3]))
    return [magic for magic in found if magic.name not in _CHANGE_NO_NAME]
