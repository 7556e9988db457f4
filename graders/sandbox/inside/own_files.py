"""`import`, `%run` and `%cd` for the files in a student's scratch folder."""

import builtins
import os
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

from . import magics
from .messages import file_to_run

RunFile = Callable[[Path, dict[str, Any]], None]


class OwnFiles:
    def __init__(self, scratch: str, provided: set[str], run: RunFile, names: dict[str, Any]):
        self._scratch, self._provided, self._run, self._names = scratch, provided, run, names

    def install(self) -> None:
        sys.path[:0] = [self._scratch, ""]  # as in Jupyter, where "" follows the working folder
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self)
        vars(builtins).update({magics.RUN: self._run_magic, magics.CD: _cd_magic})

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if path is None:  # the notebook may have written the module within this tick of the clock
            sys.path_importer_cache.pop(self._scratch, None)
        spec = PathFinder.find_spec(name, path)
        origin = (spec and spec.origin) or ""
        ours = origin.startswith(self._scratch) and origin.endswith(".py")
        if spec and ours and name not in self._provided:
            spec.loader = self  # type: ignore[assignment]
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        self._run(Path(str(module.__file__)), vars(module))

    def _run_magic(self, path: str) -> None:
        """Only for a file that was not handed in, such as one that the notebook wrote."""
        name = file_to_run(path, {str(file) for file in Path().rglob("*.py")})
        if name is None:
            raise ModuleNotFoundError(f"%run needs {path}, which was not handed in")
        self._run(Path(name).absolute(), self._names)


def _cd_magic(folder: str) -> None:
    """Only within the upload: the folders of the student's own machine are not here."""
    if os.path.isdir(folder) and not os.path.isabs(folder):
        os.chdir(folder)
