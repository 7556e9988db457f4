"""`import` for the files in a student's scratch folder, which run by the notebook's own rules."""

import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

RunFile = Callable[[Path, dict[str, Any]], None]


class OwnFiles:
    def __init__(self, scratch: str, provided: set[str], run: RunFile) -> None:
        self._scratch, self._provided, self._run = scratch, provided, run

    def install(self) -> None:
        sys.path[:0] = [self._scratch, ""]  # as in Jupyter, where "" follows the working folder
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self)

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
