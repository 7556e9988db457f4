"""IPython's own shell, with the few changes that a kernel with no screen and no processes needs."""

# mypy: allow-untyped-calls

import ast
import errno
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from hashlib import sha1
from pathlib import Path
from types import CodeType
from typing import Any

from IPython.core.compilerop import CachingCompiler
from IPython.core.interactiveshell import InteractiveShell
from IPython.core.profiledir import ProfileDir
from traitlets.config import Config

from .newer_python import in_this_python


def name_of_cell(source: str) -> str:
    """By content, not by position, so that the template's cells are compiled once per class."""
    return f"<cell {sha1(source.encode()).hexdigest()[:12]}>"


class _Compiler(CachingCompiler):
    rename: Callable[[str], str] = str

    def __call__(self, source: Any, filename: Any, symbol: str, **options: Any) -> CodeType:
        return super().__call__(source, self.rename(filename), symbol, **options)

    def get_code_name(self, raw_code: str, transformed_code: str, number: int) -> str:
        return name_of_cell(raw_code)


class Shell(InteractiveShell):
    compile: _Compiler
    error: BaseException | None = None  # the last that a kernel would have shown
    turns: Callable[[int], Iterator[int]] | None = None  # see `run_ast_nodes`
    run_file: Callable[[Path, dict[str, Any]], None]

    @classmethod
    def start(cls, folder: str) -> "Shell":
        """It starts no thread and writes no file, so the process can be forked."""
        config = Config(HistoryManager={"enabled": False, "hist_file": ":memory:"})
        shell: Shell = cls.instance(
            config=config, ipython_dir=folder, profile_dir=ProfileDir(), compiler_class=_Compiler
        )
        shell.display_formatter.active_types = ["text/plain"]  # type: ignore[union-attr]
        shell.input_transformers_post.append(_in_this_python)
        shell.builtin_trap.__enter__()
        return shell

    async def run_ast_nodes(
        self,
        nodelist: list[ast.stmt],
        cell_name: str,
        interactivity: str = "last_expr",
        compiler: Any = compile,
        result: Any = None,
    ) -> bool:
        """Runs the cell's statements at the positions that `turns` yields, so each can be timed."""
        turns, self.turns = self.turns, None  # the cell inside a magic is part of one statement
        if turns is None:
            return bool(await super().run_ast_nodes(nodelist, cell_name, interactivity, compiler))
        for position in turns(len(nodelist)):
            is_last = position == len(nodelist) - 1
            shown = interactivity if is_last or interactivity == "all" else "none"
            await super().run_ast_nodes([nodelist[position]], cell_name, shown, compiler)
        return False

    def is_bare_magic(self, source: str) -> bool:
        """Alone in a cell, a magic such as `pip install x` works without its `%`."""
        line = source.strip()
        return line[:1].isalpha() and "\n" not in line and self.prefilter(line) != line

    def showtraceback(self, *args: Any, **kwargs: Any) -> None:
        self.error = sys.exception() or self.error

    showsyntaxerror = showindentationerror = showtraceback

    def safe_execfile(self, fname: str, *where: dict[str, Any], **options: Any) -> None:
        """What `%run` calls."""
        with suppress(SystemExit):
            self.run_file(Path(fname).absolute(), where[0])

    def system(self, command: str) -> None:
        """`!pip install x` does nothing. In Jupyter too, a command that fails stops no cell."""

    def getoutput(self, command: str, *args: Any, **kwargs: Any) -> Any:  # type: ignore[override]
        raise PermissionError(errno.EPERM, os.strerror(errno.EPERM), f"!{command}")

    def enable_gui(self, gui: str | None = None) -> None:
        pass

    def ask_exit(self) -> None:
        raise SystemExit


def _in_this_python(lines: list[str]) -> list[str]:
    return in_this_python("".join(lines)).splitlines(keepends=True)
