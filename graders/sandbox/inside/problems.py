"""An exception, as a problem with its place in the student's own cells."""

import errno
import re
import sys
from collections.abc import Iterable
from inspect import ismodule
from traceback import walk_tb
from types import CodeType, FrameType

from . import wire
from .messages import DENIED, Place, Problem
from .newer_python import NewerSyntax, another_python_has
from .statements import BLANK

DISK_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EIO, errno.EROFS)

_NEWER_THAN_COLABS = ("sklearn", "scipy", "matplotlib", "pandas")
# Idioms that Colab's NumPy accepts and a later one refuses, with no type of error of their own.
_DROPPED_BY_NUMPY = re.compile(
    r"truth value of an empty array|attribute 'tostring'"
    r"|integers.*not numpy\.bool|'numpy\.bool' object cannot be interpreted"
)
_QUICK_PACKAGES = {
    *("numpy", "scipy", "sklearn", "pandas", "joblib", "threadpoolctl", "narwhals"),
    *("inside", "public_checks", "IPython", "msgspec", "__main__"),  # always below student code
}
_ADDRESS = re.compile(r"0x[0-9a-fA-F]{8,}")


def within(start: Place, line: int) -> Place:
    return Place(start.cell, start.line + line - 1, start.file)


class Problems:
    def __init__(self, scratch: str) -> None:
        self._scratch = scratch
        self.starts: dict[str, Place] = {}  # of the student's code, by the name of its file

    def of(self, error: BaseException, default: Place | None = None) -> Problem:
        place = self.place_in(walk_tb(error.__traceback__)) or default
        if isinstance(error, NameError | AttributeError) and BLANK.fullmatch(str(error.name)):
            return Problem("blank", "A blank is not filled in.", place)
        try:
            text = str(error)
        except Exception:
            text = ""
        message = f"{type(error).__name__}: {text[:600]}" if text else type(error).__name__
        causes = _with_causes(error)
        if any(isinstance(cause, PermissionError) for cause in causes):
            message += f". {DENIED}"
        on_disk = any(isinstance(c, OSError) and c.errno in DISK_ERRORS for c in causes)
        kind = "disk" if on_disk else "error"
        return Problem(kind, self.tidy(message), place, any(map(_is_only_here, causes)))  # type: ignore[arg-type]

    def of_syntax(self, error: BaseException, place: Place) -> Problem:
        name = "SyntaxError" if isinstance(error, NewerSyntax) else type(error).__name__
        message = self.tidy(f"{name}: {getattr(error, 'msg', error)}")
        return Problem("syntax", message, place, isinstance(error, NewerSyntax))

    def place_in(self, frames: Iterable[tuple[FrameType, int]]) -> Place | None:
        """The last of `frames` that is in the student's own code."""
        places = [self.place_of(frame.f_code, line) for frame, line in frames]
        return next(filter(None, reversed(places)), None)

    def place_of(self, code: CodeType, line: int | None) -> Place | None:
        start = self.starts.get(code.co_filename)
        return within(start, max(line or code.co_firstlineno, 1)) if start else None

    def is_in_slow_library(self, frame: FrameType) -> bool:
        """Importing, compiling and drawing take seconds that are no sign of an endless loop."""
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        if frame.f_code.co_filename in self.starts or package in _QUICK_PACKAGES:
            return False
        return package == "importlib" or package not in sys.stdlib_module_names

    def tidy(self, message: str) -> str:
        """Without what differs from run to run."""
        return wire.clipped(_ADDRESS.sub("0x…", message.replace(self._scratch, ".")), 500)


def _with_causes(error: BaseException) -> list[BaseException]:
    causes = [error]
    while len(causes) < 10 and (cause := causes[-1].__cause__ or causes[-1].__context__):
        causes.append(cause)
    return causes


def _is_only_here(error: BaseException) -> bool:
    """Whether the same code may well have run where the student wrote it."""
    match error:
        case ImportError() | EOFError():  # the second is `input()`
            return True
        case OSError():
            return error.errno is not None or type(error) is not OSError
        case AttributeError(obj=owner, name=str(name)) if owner is not None:
            module = getattr(owner, "__name__", "") if ismodule(owner) else type(owner).__module__
            if str(module).startswith(_NEWER_THAN_COLABS) or another_python_has(owner, name):
                return True
        case TypeError() if error.__traceback__:  # such as a keyword that has been renamed
            *_, (frame, _) = walk_tb(error.__traceback__)
            if str(frame.f_globals.get("__name__")).startswith(_NEWER_THAN_COLABS):
                return True
    return any(_DROPPED_BY_NUMPY.search(each) for each in error.args if isinstance(each, str))
